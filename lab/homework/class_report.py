"""A class's grades: on the screen and as JSON."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any

from lab.core.i18n import counted, some_of, t
from lab.core.result import Result
from lab.core.terminal import one_line
from lab.core.verdict import Verdict
from lab.homework.gradebook import Changes
from lab.homework.inbox import Student
from lab.homework.points import Scale
from lab.homework.pool import Store
from lab.render import layout

MOST_ROWS = 12
MOST_MISSED = 3


@dataclass
class ClassReport(Result):
    layout: str
    students: list[Student]
    scale: Scale
    store: Store
    changes: Changes = field(default_factory=Changes)
    edited_feedback: list[str] = field(default_factory=list)

    @property
    def verdict(self) -> Verdict:
        is_whole = all(student.status is not Verdict.UNMEASURED for student in self.students)
        return Verdict.OK if is_whole else Verdict.UNMEASURED

    def fields(self) -> dict[str, Any]:
        students = []
        for student in self.students:
            students.append(
                {
                    "name": student.name,
                    "source": student.source,
                    "status": student.status,
                    "points": self.scale.count(student.grade) if student.grade else None,
                    "max_points": self.scale.most,
                    "cause": student.cause or None,
                    "note": student.note or None,
                    "requirements": student.grade.requirements if student.grade else {},
                }
            )
        kept = []
        for name, column, value, labs_value in self.changes.kept:
            kept.append({"name": name, "column": column, "value": value, "graded": labs_value})
        return {
            "layout": self.layout,
            "students": students,
            "graded_now": sum(student.is_graded_now for student in self.students),
            "results": str(self.store.folder),
            "kept": kept,
            "cleared": self.changes.cleared,
            "without_row": self.changes.without_row,
        }

    def lines(self, width: int) -> list[str]:
        summary = t(
            "exercise.class_summary",
            answers=counted("exercise.answers", len(self.students)),
            passed=sum(student.status is Verdict.MATCH for student in self.students),
            new=sum(student.is_graded_now for student in self.students),
        )
        blocks = layout.paragraphs(
            self._table(width), self._missed(width), self._remarks(width), self._changes(width)
        )
        return [*blocks, *layout.wrap(summary, width, style="bold")]

    def _table(self, width: int) -> list[str]:
        """A large class stands in up to three columns."""
        count = min(-(-len(self.students) // MOST_ROWS), max(1, width // 26)) or 1
        cells = []
        for student in self.students:
            is_refused = student.status is Verdict.INVALID
            mark = t("exercise.refused" if is_refused else "exercise.ungraded")
            if student.grade:
                mark = f"{self.scale.count(student.grade)}/{self.scale.most}"
            room = (width - 3 * (count - 1)) // count - len(mark) - 1
            if count == 1:
                room = min(room, 48 - len(mark))
            cells.append(f"{layout.pad(layout.cut(one_line(student.name), room), room)} {mark}")
        height = -(-len(cells) // count) or 1
        columns = [cells[start : start + height] for start in range(0, len(cells), height)]
        return ["   ".join(line).rstrip() for line in zip_longest(*columns, fillvalue="")]

    def _missed(self, width: int) -> list[str]:
        grades = [student.grade for student in self.students if student.grade]
        titles = {step.id: str(step.title) for step in self.scale.steps}
        missed: Counter[str] = Counter()
        for grade in grades:
            missed.update(name for name in titles if grade.state(name) == "unmet")
        lines = [t("exercise.most_missed")] if missed else []
        for name, count in missed.most_common(MOST_MISSED):
            lines.append(layout.cut(f"  {count}/{len(grades)}  {titles[name]}", width))
        return lines

    def _remarks(self, width: int) -> list[str]:
        """Students with the same problem or note share its lines."""
        names_by_remark: dict[str, list[str]] = {}
        for student in self.students:
            if remark := student.note if student.grade else student.cause:
                names_by_remark.setdefault(remark, []).append(one_line(student.name))
        lines = []
        for remark, names in names_by_remark.items():
            lines += layout.at_most(layout.wrap(f"{some_of(names)}: {remark}", width), 6)
        return lines

    def _changes(self, width: int) -> list[str]:
        changes = self.changes
        lines = layout.wrap(t("exercise.kept"), width, style="yellow") if changes.kept else []
        for name, column, value, labs_value in changes.kept:
            value, labs_value = (layout.cut(one_line(each), 16) for each in (value, labs_value))
            words = t("exercise.kept_cell", column=column, value=value, graded=labs_value or "-")
            lines += layout.wrap(f"{one_line(name)}: {words}", width, "  ")
        for key, names in (
            ("exercise.cleared", changes.cleared),
            ("exercise.not_in_worksheet", changes.without_row),
            ("exercise.not_in_inbox", changes.not_in_inbox),
            ("exercise.edited_feedback", self.edited_feedback),
        ):
            if names:
                listed = one_line(", ".join(dict.fromkeys(names)))
                lines += layout.wrap(t(key, names=listed), width, style="yellow")
        return lines
