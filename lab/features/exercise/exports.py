"""A class's grades as files: a table, Moodle's grading worksheet, and a note for each student."""

import csv
import html
import io
import re
from pathlib import Path

from lab.base import i18n
from lab.base.errors import BadInput
from lab.base.files import MEBIBYTE, TextFile, read_text, require_writable, write_atomically
from lab.base.i18n import t
from lab.base.terminal import printable
from lab.features.exercise.grade import STORED_WIDTH, requirement_lines
from lab.features.exercise.gradebook import Gradebook, Row

_HEADER = ["name", "source", "status", "points", "max_points"]
# Moodle writes them in the teacher's language.
_MOODLE_COLUMNS = {
    "identifier": ("identifier", "идентификатор"),
    "name": ("full name", "полное имя"),
    "grade": ("grade", "оценка"),
    "maximum": ("maximum grade", "максимальная оценка"),
    "feedback": ("feedback comments", "отзыв в виде комментария"),
}


class Worksheet:
    """Moodle's own. Only grades and comments change, since Moodle skips what it cannot match."""

    def __init__(self, source: TextFile) -> None:
        self.source = source
        self.delimiter = max(",;\t", key=source.text.partition("\n")[0].count)
        self.rows = list(csv.reader(io.StringIO(source.text, newline=""), delimiter=self.delimiter))
        self.columns = {}
        for place, heading in enumerate(self.rows[0] if self.rows else []):
            for name, headings in _MOODLE_COLUMNS.items():
                if heading.strip().casefold() in headings:
                    self.columns[name] = place

    def fill(self, book: Gradebook) -> list[str]:
        """Returns the students who have no row in it."""
        missing = []
        for row in book.rows:
            found = [cells for cells in self.rows[1:] if self._belongs_to(cells, row)]
            if len(found) != 1:
                missing.append(row.student.name)
            elif (points := book.points(row)) is not None:
                self._fill_row(found[0], points, book, row)
        text, line_end = io.StringIO(), "\r\n" if "\r\n" in self.source.text else "\n"
        csv.writer(text, delimiter=self.delimiter, lineterminator=line_end).writerows(self.rows)
        write_atomically({self.source.path: self.source.encode(text.getvalue())})
        return missing

    def _belongs_to(self, cells: list[str], row: Row) -> bool:
        if len(cells) <= max(self.columns.values()):
            return False
        if row.student.id:
            return re.sub(r"\D", "", cells[self.columns["identifier"]]) == row.student.id
        return "name" in self.columns and cells[self.columns["name"]] == row.student.name

    def _fill_row(self, cells: list[str], points: int, book: Gradebook, row: Row) -> None:
        """On the assignment's own scale, with its decimal sign."""
        maximum = cells[self.columns["maximum"]] if "maximum" in self.columns else ""
        grade = str(points)
        if re.fullmatch(r"\d+([.,]\d+)?", maximum) and book.max_points:
            grade = f"{float(maximum.replace(',', '.')) * points / book.max_points:.2f}"
        cells[self.columns["grade"]] = grade.replace(".", ",") if "," in maximum else grade
        if "feedback" in self.columns:  # Moodle takes it as HTML.
            cells[self.columns["feedback"]] = f"<pre>{html.escape(feedback(book, row))}</pre>"


def open_table(path: Path) -> Worksheet | None:
    """Before any grading. A file that is neither a worksheet nor an earlier table is refused."""
    require_writable(path)
    if not (path.exists() and path.stat().st_size):
        return None
    sheet = Worksheet(read_text(path, 16 * MEBIBYTE))
    if {"identifier", "grade"} <= sheet.columns.keys():
        return sheet
    if sheet.rows and sheet.rows[0][: len(_HEADER)] == _HEADER:
        return None
    raise BadInput("exercise.csv_over", path=path)


def write_table(path: Path, book: Gradebook) -> None:
    text = io.StringIO()
    # Excel splits by the list separator of its own language, and needs the mark to see UTF-8.
    writer = csv.writer(text, delimiter=";" if i18n.language == "ru" else ",")
    writer.writerow([*_HEADER, *book.worth, "cause"])
    for row in book.rows:
        cells: list[object] = [_as_text(row.student.name), _as_text(row.student.source), row.status]
        cells += [book.points(row), book.max_points]
        for name, points in book.worth.items():
            cells.append(points * (row.outcome.state(name) == "met") if row.outcome else None)
        writer.writerow([*cells, _as_text(row.cause)])
    write_atomically({path: text.getvalue().encode("utf-8-sig")})


def _as_text(cell: str) -> str:
    """A spreadsheet would take it for a formula."""
    cell = printable(cell)
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def feedback(book: Gradebook, row: Row) -> str:
    lines = []
    if row.outcome:
        for step in book.scenario.definition.graded_steps:
            lines += requirement_lines(row.outcome.state(step.id), step, STORED_WIDTH)
        lines += [t("exercise.points", points=book.points(row), most=book.max_points), ""]
    return printable("\n".join([*lines, row.cause or t("exercise.match")]))


def write_feedback(folder: Path, book: Gradebook) -> None:
    contents = {}
    for row in book.rows:
        stem = re.sub(r'[\0-\x1f<>:"/\\|?*]|^\.', "_", row.student.name)[:100]
        while (folder / f"{stem}.txt") in contents:
            stem += "_"
        title = printable(f"{row.student.name}: {book.scenario.definition.title}")
        contents[folder / f"{stem}.txt"] = f"{title}\n\n{feedback(book, row)}\n".encode()
    write_atomically(contents)
