"""Files that Ansible misreads while blaming something else. We name the cause first."""

import os
import stat
from pathlib import Path

from lab.core.errors import BadInput
from lab.core.files import MEBIBYTE, read_text, refuse_lookalikes


def require_playbook(path: Path) -> None:
    encoding = read_text(path, 16 * MEBIBYTE).encoding
    if encoding != "utf-8":
        raise BadInput("play.marked_file", path=path, encoding=encoding.upper())


def _is_program(path: Path) -> bool:
    """The mode does not tell: on a Windows drive in WSL, every file is executable."""
    if not (path.is_file() and os.access(path, os.X_OK)):
        return False
    with path.open("rb") as file:
        return file.read(2) in (b"#!", b"\x7fE")


def require_password_file(path: Path) -> None:
    if not path.is_file():
        raise BadInput("files.missing", path=path)
    if path.stat().st_mode & stat.S_IXUSR and not _is_program(path):
        raise BadInput("play.vault_file_executable", path=path)


def require_inventory(source: str) -> None:
    path = Path(source)
    if path.is_dir() or ("," in source and not path.exists()):
        return
    if _is_program(path):
        return
    saved = read_text(path, 16 * MEBIBYTE)
    is_yaml = path.suffix in (".yml", ".yaml") and saved.encoding == "utf-8"
    if saved.mark and not is_yaml:
        raise BadInput("play.marked_file", path=path, encoding=saved.encoding.upper())
    if not is_yaml:
        for number, line in enumerate(saved.unix_text.split("\n"), 1):
            if not line.lstrip().startswith(";"):
                # Only the name is checked, since a value may hold anything.
                refuse_lookalikes(path, number, line.partition("=")[0])
