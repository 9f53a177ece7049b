"""The files of a folder or a zip from a stranger, read within limits and never unpacked by name."""

import functools
import hashlib
import io
import os
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from lab.base.errors import BadInput
from lab.base.files import MEBIBYTE

MOST_FILES = 2000
MOST_MEBIBYTES = 50
# What systems, editors and tools leave in a folder.
_CLUTTER = (
    *("__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini", ".git", ".idea", ".vscode"),
    *(".venv", "venv", "__pycache__", "node_modules", ".tox", ".ansible", ".vagrant"),
)
_UTF8_FLAG = 0x800
Files = dict[str, bytes]


@dataclass(frozen=True)
class Member:
    name: str  # With / between its parts.
    size: int
    read: Callable[[], bytes]
    is_link: bool = False


def readable_name(raw: bytes) -> str:
    """Russian Windows writes names in cp866, and marks no encoding. Nor does macOS for UTF-8."""
    try:
        return unicodedata.normalize("NFC", raw.decode())
    except UnicodeDecodeError:
        return raw.decode("cp866")


def is_clutter(name: str) -> bool:
    return any(part in _CLUTTER or part.startswith("._") for part in name.split("/"))


def digest(files: Files) -> str:
    whole = hashlib.sha256()
    for name in sorted(files):
        whole.update(ascii(name).encode() + hashlib.sha256(files[name]).digest())
    return whole.hexdigest()[:24]


def list_path(path: Path) -> Iterable[Member]:
    return _list_folder(path) if path.is_dir() else list_zip(path, path.name)


def _list_folder(folder: Path) -> Iterator[Member]:
    """A link to a file of the same folder stands for that file, as git may have them."""
    for root, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not is_clutter(name))
        linked_folders = [name for name in folders if Path(root, name).is_symlink()]
        for path in [Path(root, name) for name in sorted(names) + linked_folders]:
            name = "/".join(readable_name(bytes(Path(p))) for p in path.relative_to(folder).parts)
            is_own = path.is_file() and path.resolve().is_relative_to(folder.resolve())
            size = path.stat().st_size if is_own else 0
            yield Member(name, size, path.read_bytes, is_link=not is_own)


def list_zip(source: Path | bytes, label: str) -> list[Member]:
    try:
        archive = zipfile.ZipFile(io.BytesIO(source) if isinstance(source, bytes) else source)
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise BadInput("exercise.bad_zip", name=label) from error
    members = []
    for entry in archive.infolist():
        raw = entry.filename.encode("utf-8" if entry.flag_bits & _UTF8_FLAG else "cp437")
        name = readable_name(raw).replace("\\", "/").removeprefix("./")
        if name and not name.endswith("/"):
            read = functools.partial(_read_entry, archive, entry, label)
            is_link = stat.S_ISLNK(entry.external_attr >> 16)
            members.append(Member(name, entry.file_size, read, is_link))
    return members


def _read_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, label: str) -> bytes:
    try:
        with archive.open(entry) as file:
            return file.read(entry.file_size)  # Never more than was declared.
    except (zipfile.BadZipFile, RuntimeError, zlib.error, EOFError, OSError) as error:
        raise BadInput("exercise.bad_zip", name=label) from error


def read_all(members: Iterable[Member], beside: Files | None = None) -> Files:
    """All are checked before any is read. The limits also count the files `beside` them."""
    wanted, files = [], dict(beside or {})
    size = sum(map(len, files.values()))
    for member in members:
        parts = member.name.split("/")
        if {"", ".", ".."} & set(parts) or parts[0].endswith(":"):
            raise BadInput("exercise.escapes", name=member.name)
        if is_clutter(member.name):
            continue
        if member.is_link:
            raise BadInput("exercise.link", name=member.name)
        wanted.append(member)
        size += member.size
        if len(files) + len(wanted) > MOST_FILES or size > MOST_MEBIBYTES * MEBIBYTE:
            raise BadInput("exercise.too_big", files=MOST_FILES, megabytes=MOST_MEBIBYTES)
    for member in wanted:
        try:
            files[member.name] = member.read()
        except OSError as error:
            raise BadInput("files.unreadable", path=member.name, reason=error.strerror) from error
    return files
