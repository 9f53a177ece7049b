"""Files that Ansible misreads while blaming something else. We name the cause first."""

import os
from pathlib import Path

from lab.base.errors import BadInput
from lab.base.files import MEBIBYTE, read_text, refuse_lookalikes


def require_playbook(path: Path) -> None:
    encoding = read_text(path, 16 * MEBIBYTE).encoding
    if encoding != "utf-8":
        raise BadInput("play.marked_file", path=path, encoding=encoding.upper())


def require_inventory(source: str) -> None:
    path = Path(source)
    if path.is_dir() or ("," in source and not path.exists()):
        return
    if os.access(path, os.X_OK) and path.is_file():  # A program, or a file on a Windows drive.
        with path.open("rb") as file:
            if file.read(2) in (b"#!", b"\x7fE"):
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
