"""Filling in the grades: Moodle's worksheet, Canvas's gradebook, or the lab's own table.

The instructor types into these files too, so the lab replaces only the cells that it wrote.
"""

import csv
import html
import io
import itertools
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from lab.core import i18n
from lab.core.errors import BadInput
from lab.core.files import MEBIBYTE, TextFile, read_text, require_writable, write_atomically
from lab.core.i18n import some_of
from lab.core.terminal import printable
from lab.core.verdict import Verdict
from lab.homework import feedback
from lab.homework.inbox import Student
from lab.homework.ledger import Kept, Ledger, is_same
from lab.homework.points import Grade, Scale

MOST_BYTES = 16 * MEBIBYTE
MOST_TITLE_ROWS = 20
Row = list[str]
csv.field_size_limit(MOST_BYTES)


@dataclass
class Changes:
    """What the instructor should look at. All but `kept` are names of students."""

    kept: list[Kept] = field(default_factory=list)
    cleared: list[str] = field(default_factory=list)
    without_row: list[str] = field(default_factory=list)
    not_in_inbox: list[str] = field(default_factory=list)


class Sheet(ABC):
    def __init__(self, source: TextFile, delimiter: str, rows: list[Row], top: int) -> None:
        self.source = source
        self.delimiter = delimiter
        self.above, self.header, self.rows = rows[:top], rows[top], rows[top + 1 :]

    @abstractmethod
    def find_rows(self, student: Student) -> list[Row]: ...

    @abstractmethod
    def identify(self, row: Row) -> str:
        """What the ledger knows the row by."""

    @abstractmethod
    def cells(self, row: Row, student: Student, scale: Scale) -> dict[int, str]:
        """What the lab has to say, by column. The first is the grade."""

    def prepare(self, students: Sequence[Student], scale: Scale) -> None:
        """Raises unless their grades can go in."""
        matched = [row for student in students for row in self.find_rows(student)]
        if students and not matched:
            names = some_of([student.name for student in students])
            raise BadInput("exercise.other_class", path=self.source.path, names=names)
        for row in matched:
            self.cells(row, students[0], scale)

    def place(self, *headings: str) -> int | None:
        for place, heading in enumerate(self.header):
            if heading.strip().casefold() in headings:
                return place
        return None

    def read(self, row: Row, *headings: str) -> str:
        return _cell(row, self.place(*headings)).strip()

    def rescale(self, student: Student, scale: Scale, maximum: str, name: str) -> str:
        """On the assignment's own scale, with its decimal sign."""
        most = float(maximum.replace(",", ".")) if re.fullmatch(r"\d+([.,]\d\d?)?", maximum) else 0
        if not most:
            raise BadInput("exercise.no_maximum", path=self.source.path, name=name, value=maximum)
        if not student.grade:
            return ""
        grade = f"{most * scale.count(student.grade) / (scale.most or 1):.2f}"
        return grade.replace(".", ",") if "," in maximum else grade

    def as_bytes(self) -> bytes:
        text = io.StringIO()
        line_end = "\r\n" if "\r\n" in self.source.text or not self.source.text else "\n"
        writer = csv.writer(text, delimiter=self.delimiter, lineterminator=line_end)
        writer.writerows([*self.above, self.header, *self.rows])
        return self.source.encode(text.getvalue())


def _cell(row: Row, place: int | None) -> str:
    return row[place] if place is not None and place < len(row) else ""


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def _is_called(student: Student, name: str) -> bool:
    """A site drops punctuation from a file's name, and may turn the words around or add a login."""
    words = re.findall(r"[^\W_]+", name.casefold())
    if student.id:
        return bool(words) and all(word in _letters(student.name) for word in words)
    return bool(words) and sorted(words) == sorted(re.findall(r"[^\W_]+", student.name.casefold()))


class MoodleWorksheet(Sheet):
    """Moodle writes its headings in the teacher's language."""

    IDENTIFIER = ("identifier", "идентификатор")
    NAME = ("full name", "полное имя")
    GROUP = ("group", "группа")
    GRADE = ("grade", "оценка")
    MAXIMUM = ("maximum grade", "максимальная оценка")
    COMMENT = ("feedback comments", "отзыв в виде комментария")

    def identify(self, row: Row) -> str:
        return self.read(row, *self.IDENTIFIER)

    def find_rows(self, student: Student) -> list[Row]:
        members, own = [], []
        for row in self.rows:
            if _letters(self.read(row, *self.GROUP)) == _letters(student.name) != "":
                members.append(row)
            # A group's id may well be some participant's, so the name has to agree too. With
            # anonymous submissions, both have the word for Participant in its place.
            has_id = re.sub(r"\D", "", self.identify(row)) == student.id
            name = self.read(row, *self.NAME) or re.sub(r"\d", "", self.identify(row))
            if (has_id or not student.id) and _is_called(student, name):
                own.append(row)
        return members or (own if len(own) == 1 else [])

    def cells(self, row: Row, student: Student, scale: Scale) -> dict[int, str]:
        grade = self.rescale(student, scale, self.read(row, *self.MAXIMUM), "Maximum Grade")
        cells = {self.place(*self.GRADE) or 0: grade}
        if (place := self.place(*self.COMMENT)) is not None:  # Moodle takes it as HTML.
            comment = html.escape(feedback.explain(student, scale))
            cells[place] = f"<pre>{comment}</pre>" if student.grade else ""
        return cells


class CanvasGradebook(Sheet):
    """It has a column for each assignment, called as in `Homework 1 (1234)`."""

    column = 0

    @property
    def points_possible(self) -> Row:
        return next((row for row in self.rows if _letters(_cell(row, 0)) == "pointspossible"), [])

    def choose(self, name: str | None) -> None:
        titles = {}
        for place, heading in enumerate(self.header):
            if match := re.fullmatch(r"(.*) \(\d+\)", heading.strip(), re.DOTALL):
                titles[place] = (match[0], match[1])
        chosen = []
        for place, spellings in titles.items():
            if name and name.strip().casefold() in map(str.casefold, spellings):
                chosen.append(place)
        if len(chosen) != 1:
            names = some_of([titles[place][0] for place in chosen or titles], 8) or "-"
            raise BadInput("exercise.which_column", path=self.source.path, names=names)
        self.column = chosen[0]

    def identify(self, row: Row) -> str:
        return self.read(row, "id")

    def find_rows(self, student: Student) -> list[Row]:
        own = []
        for row in filter(self.identify, self.rows):
            name = " ".join(self.read(row, each) for each in ("student", "lastname", "firstname"))
            has_id = self.identify(row) == student.id
            has_login = self.read(row, "sis login id").casefold() == student.name.casefold()
            if (has_id or not student.id) and (_is_called(student, name) or has_login):
                own.append(row)
        return own if len(own) == 1 else []

    def cells(self, row: Row, student: Student, scale: Scale) -> dict[int, str]:
        maximum = _cell(self.points_possible, self.column).strip()
        return {self.column: self.rescale(student, scale, maximum, "Points Possible")}


class Table(Sheet):
    """The lab's own. It gains a row for each new student and a column for each new requirement."""

    HEADINGS = ("name", "source", "status", "points", "max_points")
    LAST_HEADINGS = ("cause", "note")

    def identify(self, row: Row) -> str:
        return self.read(row, "name").removeprefix("'")

    def find_rows(self, student: Student) -> list[Row]:
        name = printable(student.name).strip().removeprefix("'")
        return [row for row in self.rows if self.identify(row) == name]

    def _heading_of(self, requirement: str) -> str:
        is_taken = requirement.casefold() in (*self.HEADINGS, *self.LAST_HEADINGS)
        return f"{requirement} (step)" if is_taken else requirement

    def prepare(self, students: Sequence[Student], scale: Scale) -> None:
        width = max(map(len, [self.header, *self.rows]))  # A typed column may have no heading.
        for heading in (*map(self._heading_of, scale.worth), *self.LAST_HEADINGS):
            if self.place(heading.casefold()) is None:
                self.header += [*[""] * (width - len(self.header)), heading]
        for student in students:
            if not self.find_rows(student):
                self.rows.append([""] * len(self.header))
                self.rows[-1][self.place("name") or 0] = _as_text(student.name)

    def cells(self, row: Row, student: Student, scale: Scale) -> dict[int, str]:
        grade = student.grade
        values = {"points": scale.count(grade) if grade else "", "status": student.status}
        for name, points in scale.worth.items():
            values[self._heading_of(name)] = points * (grade.state(name) == "met") if grade else ""
        values |= {"source": student.source, "max_points": scale.most}
        values |= {"cause": student.cause, "note": student.note}
        cells = {}
        for heading, value in values.items():
            cells[self.place(heading.casefold()) or 0] = _as_text(str(value))
        return cells


def _as_text(cell: str) -> str:
    """A spreadsheet would take it for a formula."""
    cell = printable(cell)
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def open_sheet(path: Path, column: str | None, exercise: str) -> Sheet:
    require_writable(path)
    if path.exists() and path.stat().st_size:
        sheet = _recognise(read_text(path, MOST_BYTES))
        other = Ledger(path, exercise).other_exercise
        if isinstance(sheet, Table) and other:
            raise BadInput("exercise.other_table", path=path, name=other)
    else:
        # Excel splits by the list separator of its own language, and needs the mark to see UTF-8.
        empty = TextFile(path, b"", "utf-8", "\ufeff", "")
        sheet = Table(empty, ";" if i18n.language == "ru" else ",", [list(Table.HEADINGS)], 0)
    if isinstance(sheet, CanvasGradebook):
        sheet.choose(column)
    elif column:
        raise BadInput("exercise.not_canvas", path=path)
    return sheet


def _recognise(source: TextFile) -> Sheet:
    """By its header, which may stand below a title or Excel's `sep=;`."""
    for delimiter, has_spaces in itertools.product(",;\t", (False, True)):
        text = io.StringIO(source.text, newline="")
        rows = list(csv.reader(text, delimiter=delimiter, skipinitialspace=has_spaces))
        for top, row in enumerate(rows[:MOST_TITLE_ROWS]):
            if any(cell.startswith(" ") for cell in row) and not has_spaces:
                continue
            headings = {cell.strip().casefold() for cell in row}
            if headings >= set(Table.HEADINGS):
                return Table(source, delimiter, rows, top)
            if headings & set(MoodleWorksheet.IDENTIFIER) and headings & set(MoodleWorksheet.GRADE):
                return MoodleWorksheet(source, delimiter, rows, top)
            if "id" in headings and headings & {"student", "lastname"}:
                return CanvasGradebook(source, delimiter, rows, top)
    raise BadInput("exercise.csv_over", path=source.path)


def fill(
    sheet: Sheet,
    graded: Sequence[Student],
    everyone: Sequence[Student],
    scale: Scale,
    ledger: Ledger,
    stored: Sequence[Grade],
) -> Changes:
    """`graded` are those of this shard. The rows of the others stay as they are."""
    changes = Changes()
    sheet.prepare(graded if isinstance(sheet, Table) else everyone, scale)
    owners = [id(row) for student in everyone for row in sheet.find_rows(student)]
    for student in graded:
        rows = [row for row in sheet.find_rows(student) if owners.count(id(row)) == 1]
        if not rows:
            changes.without_row.append(student.name)
        for row in rows:
            cells = sheet.cells(row, student, scale)
            if any(_cell(row, place) for place in cells) and not ledger.knows(sheet.identify(row)):
                _recognise_earlier_cells(sheet, row, student, scale, ledger, stored)
            _fill_row(sheet, row, student, cells, ledger, changes)
    for row in sheet.rows:
        if id(row) not in owners and ledger.knows(sheet.identify(row)):
            changes.not_in_inbox.append(sheet.identify(row))
    write_atomically({sheet.source.path: sheet.as_bytes(), ledger.path: ledger.as_bytes()})
    return changes


def _fill_row(
    sheet: Sheet,
    row: Row,
    student: Student,
    cells: dict[int, str],
    ledger: Ledger,
    changes: Changes,
) -> None:
    row += [""] * (max(cells) + 1 - len(row))
    key, grade_place = sheet.identify(row), next(iter(cells))
    for place, text in cells.items():
        heading = sheet.header[place].strip()
        if not ledger.allows(key, heading, row[place], text):
            changes.kept.append(Kept(student.name, heading, row[place], text))
            continue
        if place == grade_place and row[place].strip() and not text:
            changes.cleared.append(student.name)
        row[place] = text
        ledger.record(key, heading, text)


def _recognise_earlier_cells(
    sheet: Sheet, row: Row, student: Student, scale: Scale, ledger: Ledger, stored: Sequence[Grade]
) -> None:
    """In a sheet with no ledger, a row is the lab's if it says just what a stored grade would.

    A number alone could as well have been typed.
    """
    known = {}
    for grade in stored:
        cells = sheet.cells(row, replace(student, grade=grade, note=""), scale)
        if len(cells) > 1 and all(is_same(_cell(row, at), text) for at, text in cells.items()):
            known = cells
    is_ungraded = sheet.read(row, "status") in (Verdict.INVALID, Verdict.UNMEASURED)
    if isinstance(sheet, Table) and is_ungraded:
        known = {sheet.place(name) or 0: sheet.read(row, name) for name in ("status", "source")}
    for place, text in known.items():
        ledger.record(sheet.identify(row), sheet.header[place].strip(), text)
