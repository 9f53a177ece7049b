"""Users' text files: read as they were saved, written whole or not at all."""

import codecs
import errno
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from lab.base.errors import BadInput, BadLine

MEBIBYTE = 1 << 20
# UTF-32 comes first: its little-endian mark starts like that of UTF-16.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


@dataclass(frozen=True)
class TextFile:
    path: Path
    raw: bytes
    mark: bytes
    encoding: str
    text: str

    @property
    def unix_text(self) -> str:
        return self.text.replace("\r\n", "\n").replace("\r", "\n")

    def encode(self, text: str) -> bytes:
        """`text` as this file's editor would have saved it."""
        return self.mark + text.encode(self.encoding)


def read_text(path: Path, limit: int = MEBIBYTE) -> TextFile:
    if not path.exists():
        raise BadInput("files.missing", path=path)
    if not path.is_file():  # Also keeps us from blocking on a pipe or a device.
        raise BadInput("files.not_a_file", path=path)
    try:
        with path.open("rb") as file:
            raw = file.read(limit + 1)
    except OSError as error:
        raise BadInput("files.unreadable", path=path, reason=error.strerror) from error
    if len(raw) > limit:
        raise BadInput("files.too_big", path=path, limit=limit // 1024)
    mark = next((mark for mark in _MARKS if raw.startswith(mark)), b"")
    encoding = _MARKS.get(mark, "utf-8")
    try:
        text = raw[len(mark) :].decode(encoding)
    except UnicodeDecodeError as error:
        raise BadLine(path, raw.count(b"\n", 0, error.start) + 1, "files.encoding") from error
    if "\0" in text:
        raise BadLine(path, text.count("\n", 0, text.index("\0")) + 1, "files.encoding")
    return TextFile(path, raw, mark, encoding, text)


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            error.filename = path  # A failed write does not say where.
            raise
        raise BadInput("files.unwritable", path=path, reason=error.strerror) from error


def require_writable(path: Path) -> None:
    """Refuse a bad output path before minutes of measuring, not after."""
    folder = path.resolve().parent
    if path.is_dir() or not folder.is_dir() or not os.access(folder, os.W_OK):
        raise BadInput("files.bad_output", path=path)


def write_atomically(contents: dict[Path, bytes]) -> None:
    """Stage every file first, so that a full disk changes none. Modes and symlinks stay."""
    staged: dict[Path, Path] = {}
    try:
        for path, content in contents.items():
            target = path.resolve()
            draft = staged[target] = target.with_name(f".lab-{secrets.token_hex(4)}.tmp")
            with _writing(path):
                draft.touch(exist_ok=False)
                if target.exists():
                    shutil.copymode(target, draft)
                draft.write_bytes(content)
        for target, draft in staged.items():
            with _writing(target):
                draft.replace(target)
    finally:
        for draft in staged.values():
            draft.unlink(missing_ok=True)


def read_tree(folder: Path) -> dict[str, bytes]:
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in sorted(folder.rglob("*"))
        if path.is_file() and "__pycache__" not in path.parts
    }


def write_new(folder: Path, contents: dict[str, bytes]) -> tuple[list[str], list[str]]:
    """Write the files that do not exist yet. Returns the names written and the names kept."""
    written, kept = [], []
    for name, content in contents.items():
        path = folder / name
        if os.path.lexists(path):
            kept.append(name)
            continue
        with _writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically({path: content})
            if content.startswith(b"#!"):
                mode = path.stat().st_mode
                path.chmod(mode | (mode & 0o444) >> 2)
        written.append(name)
    return written, kept
