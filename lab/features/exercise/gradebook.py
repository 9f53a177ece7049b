"""A class's grades: on the screen and as JSON."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path
from typing import Any

from lab.base.i18n import counted, some_of, t
from lab.base.terminal import one_line
from lab.facts.verdict import Verdict
from lab.features.exercise.inbox import Student
from lab.features.exercise.outcome import Outcome, count_points, worth
from lab.features.result import Result
from lab.render import layout
from lab.scenario.load import Scenario

MOST_ROWS = 12
MOST_MISSED = 3
MOST_PROBLEMS = 5


@dataclass
class Row:
    """With no outcome, `problem` says why: the files were refused, or the lab is at fault."""

    student: Student
    outcome: Outcome | None = None
    problem: str = ""
    is_refused: bool = False
    is_new: bool = False

    @property
    def status(self) -> Verdict:
        if self.outcome:
            return Verdict.of(not self.outcome.causes)
        return Verdict.INVALID if self.is_refused else Verdict.UNMEASURED

    @property
    def cause(self) -> str:
        return self.outcome.cause if self.outcome else self.problem


@dataclass
class Gradebook(Result):
    scenario: Scenario
    store: Path
    rows: list[Row] = field(default_factory=list)
    starter: Outcome = field(default_factory=Outcome)

    @property
    def verdict(self) -> Verdict:
        is_whole = all(row.status is not Verdict.UNMEASURED for row in self.rows)
        return Verdict.OK if is_whole else Verdict.UNMEASURED

    @property
    def worth(self) -> dict[str, int]:
        return worth(self.scenario.definition, self.starter)

    @property
    def max_points(self) -> int:
        return sum(self.worth.values())

    def points(self, row: Row) -> int | None:
        return count_points(row.outcome, self.worth) if row.outcome else None

    def fields(self) -> dict[str, Any]:
        students = []
        for row in self.rows:
            students.append(
                {
                    "name": row.student.name,
                    "source": row.student.source,
                    "status": row.status,
                    "points": self.points(row),
                    "max_points": self.max_points,
                    "cause": row.cause or None,
                    "requirements": row.outcome.requirements if row.outcome else {},
                }
            )
        graded_now = sum(row.is_new for row in self.rows)
        return {"students": students, "graded_now": graded_now, "results": str(self.store)}

    def lines(self, width: int) -> list[str]:
        passed = sum(row.status is Verdict.MATCH for row in self.rows)
        summary = t(
            "exercise.class_summary",
            answers=counted("exercise.answers", len(self.rows)),
            passed=passed,
            new=sum(row.is_new for row in self.rows),
        )
        blocks = layout.paragraphs(self._table(width), self._missed(width), self._problems(width))
        return [*blocks, *layout.wrap(summary, width, style="bold")]

    def _table(self, width: int) -> list[str]:
        """A large class stands in up to three columns."""
        count = min(-(-len(self.rows) // MOST_ROWS), max(1, width // 26)) or 1
        cells = []
        for row in self.rows:
            mark = f"{self.points(row)}/{self.max_points}"
            if not row.outcome:
                mark = t("exercise.refused" if row.is_refused else "exercise.ungraded")
            room = (width - 3 * (count - 1)) // count - len(mark) - 1
            if count == 1:
                room = min(room, 48 - len(mark))
            cells.append(f"{layout.pad(layout.cut(one_line(row.student.name), room), room)} {mark}")
        height = -(-len(cells) // count) or 1
        columns = [cells[start : start + height] for start in range(0, len(cells), height)]
        return ["   ".join(line).rstrip() for line in zip_longest(*columns, fillvalue="")]

    def _missed(self, width: int) -> list[str]:
        outcomes = [row.outcome for row in self.rows if row.outcome]
        titles = {step.id: str(step.title) for step in self.scenario.definition.graded_steps}
        missed: Counter[str] = Counter()
        for outcome in outcomes:
            missed.update(name for name in titles if outcome.state(name) == "unmet")
        lines = [t("exercise.most_missed")] if missed else []
        for name, count in missed.most_common(MOST_MISSED):
            lines.append(layout.cut(f"  {count}/{len(outcomes)}  {titles[name]}", width))
        return lines

    def _problems(self, width: int) -> list[str]:
        """Students with the same problem share its lines."""
        names_by_problem: dict[str, list[str]] = {}
        for row in self.rows:
            if not row.outcome:
                names_by_problem.setdefault(row.problem, []).append(one_line(row.student.name))
        lines = []
        for problem, names in list(names_by_problem.items())[:MOST_PROBLEMS]:
            lines += layout.at_most(layout.wrap(f"{some_of(names)}: {problem}", width), 4)
        left_out = len(names_by_problem) - MOST_PROBLEMS
        return lines + ([t("result.more", count=left_out)] if left_out > 0 else [])
