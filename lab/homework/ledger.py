"""What the lab has written into a file that the instructor edits too. It lies beside that file."""

import hashlib
import re
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel

from lab.core.saved import read_saved


class Kept(NamedTuple):
    """A cell that somebody else wrote, and that the lab left as it was."""

    student: str
    column: str
    value: str
    labs_value: str


class _Saved(BaseModel):
    """A stored format."""

    format: Literal[1] = 1
    cells: dict[str, dict[str, dict[str, str]]] = {}  # A digest by exercise, row and column.


def _digest(text: str) -> str:
    """The same after a spreadsheet has opened and saved it."""
    plain = " ".join(text.split()).removeprefix("'")
    if re.fullmatch(r"\d{1,9}([.,]\d{1,9})?", plain, re.ASCII):
        plain = str(float(plain.replace(",", ".")))
    return hashlib.sha256(plain.encode(errors="replace")).hexdigest()[:16]


def is_same(one: str, other: str) -> bool:
    return _digest(one) == _digest(other)


class Ledger:
    def __init__(self, edited: Path, exercise: str) -> None:
        self.path = edited.with_name(f".{edited.name}.lab.json")
        self._saved = _Saved()
        if self.path.exists() and edited.exists() and edited.stat().st_size:
            self._saved = read_saved(self.path, _Saved, "lab exercise grade")
        names = list(self._saved.cells)
        self.other_exercise = names[0] if names and exercise not in names else ""
        self._rows = self._saved.cells.setdefault(exercise, {})

    def knows(self, row: str) -> bool:
        return row in self._rows

    def allows(self, row: str, column: str, current: str, new: str) -> bool:
        """Whether replacing the current text loses nothing that somebody typed."""
        is_labs = self._rows.get(row, {}).get(column) == _digest(current)
        return is_labs or not current.strip() or is_same(current, new)

    def record(self, row: str, column: str, text: str) -> None:
        self._rows.setdefault(row, {})[column] = _digest(text)

    def as_bytes(self) -> bytes:
        return self._saved.model_dump_json(indent=1).encode()
