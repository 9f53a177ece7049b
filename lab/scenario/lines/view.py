"""What the parts of a step's result are drawn with."""

from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass, field
from typing import Literal

from lab.core.i18n import t
from lab.core.observation import COUNTERS, IN_RECAP, RUN
from lab.core.terminal import Styled
from lab.render.properties import brief
from lab.scenario.judge import Check
from lab.scenario.result import StepResult


@dataclass(frozen=True)
class Figure:
    """A printed value. Unless exact, it differs from run to run, and lessons allow for that."""

    kind: Literal["exact", "ms", "ratio", "times", "stamp"]
    step: str
    text: str
    cell: tuple[str, str] = ("", "")
    amount: float = 0  # Of a ratio, before it was rounded.


Write = Callable[[Figure], str]


def as_measured(figure: Figure) -> str:
    return figure.text


@dataclass
class View:
    result: StepResult
    width: int
    write: Write
    expected: list[str] = field(default_factory=list)
    actual: list[str] = field(default_factory=list)

    def add(self, expected: Iterable[str], actual: Iterable[str]) -> None:
        self.expected += expected
        self.actual += actual

    def checks(self, kind: str, rows: Container[str] | None = None) -> list[Check]:
        checks = []
        for check in self.result.checks:
            if check.kind == kind and (rows is None or check.row in rows):
                checks.append(check)
        return checks

    @property
    def labels(self) -> dict[str, str]:
        probe = self.result.step.probe
        return probe.labels if probe else {}

    def title(self, row: str, name: str) -> str:
        keeps_name = self.result.step.probe or (row != RUN and name in (*COUNTERS, IN_RECAP))
        label = self.labels.get(name, name) if keeps_name else t(f"result.name_{name}")
        return label if row == RUN else f"{row} {label}"

    def value(self, step: str, row: str, name: str) -> str:
        value = self.result.observations[step].get(row, name)
        if value is None or not self.result.step.varies(name):
            return brief(value)
        return self.write(Figure("stamp", step, brief(value), (row, name)))


def mismatches(checks: Iterable[Check]) -> list[Check]:
    return [check for check in checks if not check.matches]


def flagged(line: str, wanted: Iterable[str]) -> str:
    """The line, marked with what was expected instead, if anything."""
    instead = ", ".join(wanted)
    return Styled(f"{line}   {t('result.wanted', value=instead)}", "red") if instead else line
