"""A step's result lines, expected and actual. The screen and the lessons both print these."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from lab import drift
from lab.i18n import counted, number, t
from lab.observation import COUNTERS, FILES_CHANGED, IN_RECAP, RUN, SUMMARY, Observation, Value
from lab.probes.definition import labels as probe_labels
from lab.render import layout, plays, properties
from lab.scenario.engine import StepResult
from lab.scenario.judge import Check
from lab.terminal import Styled


@dataclass(frozen=True)
class Figure:
    """A printed value that is not the same in every run, so lessons compare it in their own way."""

    kind: Literal["ms", "ratio", "times", "stamp"]
    step: str
    text: str
    cell: tuple[str, str] = ("", "")


Write = Callable[[Figure], str]


def as_measured(figure: Figure) -> str:
    return figure.text


@dataclass
class Sides:
    expected: list[str] = field(default_factory=list)
    actual: list[str] = field(default_factory=list)

    def add(self, expected: Iterable[str], actual: Iterable[str]) -> None:
        self.expected += expected
        self.actual += actual


def varies(result: StepResult, name: str) -> bool:
    probe = result.step.probe
    return bool(probe and name in probe.read and probe.read[name].varies)


def timed_steps(result: StepResult) -> set[str]:
    ratios = [(s.id, s.expect.slower_than) for s in result.scenario.definition.steps]
    return {each for step, slower in ratios if slower for each in (step, slower.step)}


def sides(result: StepResult, width: int, write: Write = as_measured) -> Sides:
    """Paragraph by paragraph, so that the two sides can stand next to each other."""
    return _Renderer(result, width, write).render()


def _flag(line: str, wrong: Iterable[str]) -> str:
    wanted = ", ".join(wrong)
    return Styled(f"{line}   {t('result.wanted', value=wanted)}", "red") if wanted else line


def _wrong(checks: Iterable[Check]) -> list[Check]:
    return [check for check in checks if check.verdict != "match"]


class _Renderer:
    def __init__(self, result: StepResult, width: int, write: Write) -> None:
        self.result = result
        self.step = result.step
        self.seen = result.observation
        self.width = width
        self.write = write
        self.labels = probe_labels(result.scenario.probes[self.step.id])
        self.out = Sides()

    def render(self) -> Sides:
        equals = self._checks("equals")
        on_nodes = [check for check in equals if check.row in self.seen.nodes]
        if self.step.id in timed_steps(self.result):
            self._timing()
            on_nodes = on_nodes if _wrong(on_nodes) else []
        if self.step.probe:
            self._probe(on_nodes, [check for check in equals if check.row == SUMMARY])
        elif self.step.play:
            self._recap(on_nodes)
        else:
            self._plain(on_nodes)
        self._since("same_as")
        self._since("differs_from")
        # Success goes without saying where there is something better to show.
        of_run = [check for check in equals if check.row == RUN]
        has_more = bool(self.out.actual) or len(of_run) > 1
        self._plain(
            c for c in of_run if not (has_more and c.name == "exit" and c.expected == c.actual == 0)
        )
        return self.out

    def _checks(self, kind: str) -> list[Check]:
        return [check for check in self.result.checks if check.kind == kind]

    def _label(self, name: str) -> str:
        if self.step.probe or (name in (*COUNTERS, IN_RECAP) and name != "changed"):
            return self.labels.get(name, name)
        return t(f"result.name_{name}")

    def _plain(self, checks: Iterable[Check]) -> None:
        for check in checks:
            name = (
                self._label(check.name)
                if check.row == RUN
                else f"{check.row} {self._label(check.name)}"
            )
            both = [check.expected, check.actual]
            if check.name == "evaluated" and not self.step.probe:
                both = [t(f"result.{value}") for value in both]
            expected, actual = (_named(name, value) for value in both)
            if check.verdict != "match":
                actual[0] = _flag(actual[0], [properties.brief(str(both[0]))])
            self.out.add(expected, actual)

    def _recap(self, checks: list[Check]) -> None:
        label = f"{self.step.label}:  " if self.step.label else ""
        for node in self.seen.nodes:
            mine = [c for c in checks if c.row == node and c.name in (*COUNTERS, IN_RECAP)]
            if mine:
                start = f"{label}{node}: " if label else f"{node} : "
                stated = {check.name: check.expected for check in mine}
                actual = start + plays.counters(plays.telling(self.seen.values[node], stated))
                wrong = (f"{check.name}={check.expected}" for check in _wrong(mine))
                expected = plays.counters(stated) or f"{IN_RECAP}={stated[IN_RECAP]}"
                self.out.add([start + expected], [_flag(actual, wrong)])
        self._plain(check for check in checks if check.name == FILES_CHANGED)

    def _probe(self, cells: list[Check], totals: list[Check]) -> None:
        wanted = Observation({}, list(dict.fromkeys(check.row for check in cells)))
        for check in cells:
            wanted.values.setdefault(check.row, {})[check.name] = str(check.expected)
        compared = self.step.expect.same_as or self.step.expect.differs_from
        if totals:
            # Nodes that agree as expected need no table, and the lesson prints none.
            states = drift.states(self.seen)
            if _wrong(self.result.checks) or not cells or {*states.values()} != {"same"}:
                expected = self._table(wanted, properties.marks(drift.states(wanted)))
                actual = self._table(
                    self._readings(), properties.marks(states) | self._flags(cells)
                )
                self.out.add([*expected, ""] if expected else [], [*actual, ""])
            stated = {check.name: _whole(check.expected) for check in totals}
            lines = properties.counts(self.seen.values[SUMMARY])
            for check in _wrong(totals):
                line = t(f"result.count_{check.name}", count=check.actual)
                lines = [
                    _flag(each, [str(check.expected)]) if each == line else each for each in lines
                ]
            self.out.add(properties.counts(stated), lines)
        elif any(
            properties.is_long(_whole(side)) for c in cells for side in (c.expected, c.actual)
        ):
            self._plain(cells)
        elif cells:
            shown = Observation({}, wanted.nodes)
            for node, values in wanted.values.items():
                shown.values[node] = {name: self.seen.get(node, name) for name in values}
            self.out.add(self._table(wanted, {}), self._table(shown, self._flags(cells)))
        elif not compared:
            self.out.add([t("result.any_value")], self._table(self._readings(), {}))

    def _readings(self) -> Observation:
        values = {
            node: {name: self._figure(self.step.id, node, name) for name in self.seen.values[node]}
            for node in self.seen.nodes
        }
        return Observation(values, self.seen.nodes)

    def _figure(self, step: str, row: str, name: str) -> Value:
        value = self.result.observations[step].get(row, name)
        if value is None or not varies(self.result, name):
            return value
        return self.write(Figure("stamp", step, properties.brief(value), (row, name)))

    def _table(self, seen: Observation, marked: Mapping[str, str]) -> list[str]:
        return properties.table(seen, self.labels, marked, self.width) if seen.nodes else []

    def _flags(self, cells: list[Check]) -> dict[str, str]:
        nodes: dict[str, dict[str, list[str]]] = {}
        for check in _wrong(cells):
            value = properties.brief(str(check.expected))
            nodes.setdefault(check.name, {}).setdefault(value, []).append(check.row)
        return {
            name: t(
                "result.wanted",
                value="; ".join(f"{v} ({properties.some_of(n)})" for v, n in by_value.items()),
            )
            for name, by_value in nodes.items()
        }

    def _since(self, kind: str) -> None:
        checks, since = self._checks(kind), getattr(self.step.expect, kind)
        if not checks:
            return
        if not since.values and kind == "same_as":  # Everything is compared: show only what moved.
            moved = _wrong(checks)
            line = t("result.compared", count=len(checks), moved=len(moved))
            self.out.add(
                [t("result.compared", count=len(checks), moved=0)],
                [_flag(line, ["0"] if moved else [])],
            )
            checks = moved
        expected, actual = [], []
        for check in checks:
            name = (
                self._label(check.name)
                if check.row == RUN
                else f"{check.row} {self._label(check.name)}"
            )
            changed = str(since.means or t("result.changed"))
            stayed = t("result.stayed_rightly" if kind == "same_as" else "result.stayed")
            outcome = stayed if str(check.expected) == str(check.actual) else changed
            outcome = t("result.not_read") if check.verdict == "unmeasured" else outcome
            before, after = (
                properties.brief(self._figure(step, check.row, check.name))
                for step in (since.step, self.step.id)
            )
            if kind == "same_as" and not varies(self.result, check.name):
                expected.append([f"{name}:", before])
                actual.append([f"{name}:", after, f"({outcome})"])
            else:
                expected.append([f"{name}:", t("result.stayed") if kind == "same_as" else changed])
                actual.append([t("result.before", name=name), before])
                actual.append([t("result.after", name=name), after, f"({outcome})"])
        self.out.add(layout.columns(expected), layout.columns(actual))

    def _timing(self) -> None:
        slower = self.step.expect.slower_than
        steps = {step.id: step for step in self.result.scenario.definition.steps}
        rows = []
        for name in [slower.step, self.step.id] if slower else [self.step.id]:
            seen = self.result.observations[name]
            nodes = counted("result.nodes", self.result.node_count(name))
            figure = self.write(Figure("ms", name, str(seen.milliseconds)))
            rows.append(
                [f"{steps[name].label or steps[name].title}, {nodes}:", t("result.ms", ms=figure)]
            )
        self.out.add([] if slower else [t("result.any_time")], layout.columns(rows, 3))
        for check in self._checks("slower_than"):
            least = t("result.at_least", times=counted("result.times", float(check.expected or 0)))
            figure = self.write(
                Figure("times", self.step.id, counted("result.times", float(check.actual or 0)))
            )
            self.out.add(
                [least],
                [_flag(t("result.slower", times=figure), [least] if _wrong([check]) else [])],
            )


def _whole(value: Value | float) -> Value:
    return number(value) if isinstance(value, float) else value


def _named(name: str, value: Value | float) -> list[str]:
    lines = str(value).splitlines() if value is not None else ["?"]
    if len(lines) > 1:
        return [
            f"{name}:",
            *layout.indent(layout.at_most([layout.cut(x, 200) for x in lines], 30), 2),
        ]
    return [f"{name}: {layout.cut(lines[0], 200) if lines else t('result.empty')}"]
