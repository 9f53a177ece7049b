"""A step's result lines, expected and actual. The screen and the lessons both print these."""

from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import product
from typing import Literal

from lab.core import agreement
from lab.core.i18n import counted, t
from lab.core.observation import COUNTERS, IN_RECAP, LOGIN, RUN, SUMMARY, Observation, Table, Value
from lab.core.terminal import Styled
from lab.core.verdict import Verdict
from lab.render import layout, plays, properties
from lab.render.properties import brief
from lab.scenario.judge import Check
from lab.scenario.result import StepResult


@dataclass(frozen=True)
class Figure:
    """A printed value. Unless exact, it differs from run to run, and lessons allow for that."""

    kind: Literal["exact", "ms", "s", "ratio", "times", "stamp"]
    step: str
    text: str
    cell: tuple[str, str] = ("", "")
    amount: float = 0  # Of a ratio or of seconds, before it was rounded.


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


def plain(view: View, checks: Iterable[Check]) -> None:
    for check in checks:
        expected, actual = check.expected, check.actual
        if check.name in ("evaluated", LOGIN) and not view.result.step.probe:
            expected, actual = t(f"result.{expected}"), t(f"result.{actual}")
        title = view.title(check.row, check.name)
        lines = _named(title, actual)
        if not check.matches:
            lines[0] = flagged(lines[0], [properties.brief(str(expected))])
        view.add(_named(title, expected), lines)


def contained(view: View) -> None:
    for check in [*view.checks("contains"), *view.checks("lacks")]:
        start = f"{view.title(check.row, check.name)} "
        keys = ("result.has", "result.lacks")
        if check.kind == "lacks":
            keys = ("result.is_without", "result.is_with")
        wanted, unwanted = (t(key, text=properties.brief(check.expected)) for key in keys)
        view.add([start + wanted], [start + (wanted if check.matches else unwanted)])
        if not (check.matches or view.result.step.show) and check.actual != "":
            view.add([], layout.indent(_named("", check.actual)[1:] or [str(check.actual)], 2))


def _named(name: str, value: Value | float) -> list[str]:
    lines = []
    text = "?" if value is None else str(value)
    for line in text.splitlines():
        lines.append(layout.shorten(line, 200))
    if len(lines) > 1:
        return [f"{name}:", *layout.indent(layout.at_most(lines, 30), 2)]
    return [f"{name}: {lines[0] if lines else t('result.empty')}"]


def recap(view: View, checks: list[Check]) -> None:
    label, observation = view.result.step.label, view.result.observation
    counters: dict[str, list[Check]] = {}
    others = []
    for check in checks:
        if check.name in (*COUNTERS, IN_RECAP):
            counters.setdefault(check.row, []).append(check)
        else:
            others.append(check)
    for node, node_checks in counters.items():
        start = f"{label}:  {node}: " if label else f"{node} : "
        stated = {check.name: check.expected for check in node_checks}
        expected = plays.counters(stated) or f"{IN_RECAP}={stated[IN_RECAP]}"
        actual = plays.counters(plays.notable(observation.values[node], stated))
        instead = [f"{check.name}={check.expected}" for check in mismatches(node_checks)]
        view.add([start + expected], [flagged(start + actual, instead)])
    plain(view, others)


def probe(view: View, cells: list[Check], totals: list[Check]) -> None:
    expect = view.result.step.expect
    if totals:
        _agreement(view, cells, totals)
    elif any(
        properties.is_long(cell.expected) or properties.is_long(cell.actual) for cell in cells
    ):
        plain(view, cells)
    elif cells:
        actual = _table(view, _side(cells, "actual"), _flags(cells))
        view.add(_table(view, _side(cells, "expected"), {}), actual + _varying(view, cells))
    elif not (expect.same_as or expect.differs_from):
        view.add([], _readings(view, {}))


def _varying(view: View, cells: list[Check]) -> list[str]:
    """Values such as a duration, which nothing can expect, of the nodes in the table."""
    step, lines = view.result.step, []
    if not step.expect.comparisons:
        for name in view.result.observation.properties:
            if step.varies(name):
                nodes = dict.fromkeys(cell.row for cell in cells)
                values = ", ".join(f"{node} {view.value(step.id, node, name)}" for node in nodes)
                lines.append(f"{view.labels.get(name, name)}: {values}")
    return lines


def _agreement(view: View, cells: list[Check], totals: list[Check]) -> None:
    observation = view.result.observation
    states = agreement.states(observation)
    # Nodes that agree on the stated values need no table, and the lesson prints none.
    if view.result.mismatches or not cells or {*states.values()} != {"same"}:
        wanted = _side(cells, "expected")
        expected = _table(view, wanted, properties.marks(agreement.states(wanted)))
        actual = _readings(view, properties.marks(states) | _flags(cells))
        view.add([*expected, ""] if expected else [], [*actual, ""])
    expected_counts, instead = {}, {}
    for check in totals:
        expected_counts[check.name] = int(check.expected or 0)
        if not check.matches:
            instead[t(f"result.count_{check.name}", count=check.actual)] = [str(check.expected)]
    view.add(properties.counts(expected_counts), [])
    for line in properties.counts(observation.values[SUMMARY]):
        view.add([], [flagged(line, instead.get(line, []))])


def _side(cells: list[Check], side: str) -> Observation:
    """The expected or the actual values, as a table."""
    values: Table = {}
    for check in cells:
        values.setdefault(check.row, {})[check.name] = getattr(check, side)
    return Observation(values, list(values))


def _table(view: View, observation: Observation, marked: Mapping[str, str]) -> list[str]:
    return (
        properties.table(observation, view.labels, marked, view.width)
        if observation.properties
        else []
    )


def _readings(view: View, marked: Mapping[str, str]) -> list[str]:
    """Values that vary stand below the table, whose layout must be the same in every run."""
    step, observation = view.result.step, view.result.observation
    steady = Observation({}, observation.nodes)
    varying = []
    for name, node in product(observation.properties, observation.nodes):
        row = steady.values.setdefault(node, {})
        if step.varies(name):
            varying.append([f"{view.title(node, name)}:", view.value(step.id, node, name)])
        else:
            row[name] = observation.get(node, name)
    return _table(view, steady, marked) + layout.columns(varying)


def _flags(cells: list[Check]) -> dict[str, str]:
    """For each property with a wrong value: what was expected, and on which nodes."""
    expected: dict[str, dict[str, Value]] = {}
    for check in mismatches(cells):
        expected.setdefault(check.name, {})[check.row] = str(check.expected)
    flags = {}
    for name, column in expected.items():
        flags[name] = t("result.wanted", value=properties.values_with_nodes(column))
    return flags


def comparison_lines(view: View, kind: str) -> None:
    step, checks = view.result.step, view.checks(kind)
    if not checks:
        return
    comparison, should_stay = getattr(step.expect, kind), kind == "same_as"
    if should_stay and not comparison.values:  # Everything is compared: show only what moved.
        moved = mismatches(checks)
        wanted = t("result.compared", count=len(checks), moved=0)
        line = t("result.compared", count=len(checks), moved=len(moved))
        view.add([wanted], [flagged(line, ["0"] if moved else [])])
        checks = moved
    changed = str(comparison.means or t("result.changed"))
    stayed = t("result.stayed_rightly" if should_stay else "result.stayed")
    expected, actual = [], []
    for check in checks:
        name = view.title(check.row, check.name)
        outcome = stayed if str(check.expected) == str(check.actual) else changed
        outcome = t("result.not_read") if check.verdict is Verdict.UNMEASURED else outcome
        before = view.value(comparison.step, check.row, check.name)
        after = view.value(step.id, check.row, check.name)
        if should_stay and not step.varies(check.name):
            expected.append([f"{name}:", before])
            actual.append([f"{name}:", after, f"({outcome})"])
        else:
            expected.append([f"{name}:", t("result.stayed") if should_stay else changed])
            actual.append([t("result.before", name=name), before])
            actual.append([t("result.after", name=name), after, f"({outcome})"])
    view.add(layout.columns(expected), layout.columns(actual))


def timing(view: View) -> None:
    result, slower = view.result, view.result.step.expect.slower_than
    rows = []
    for step in result.scenario.definition.steps:
        if step.id in (result.step.id, slower and slower.step):
            nodes = counted("result.nodes", result.node_count(step.id))
            figure = Figure("ms", step.id, str(result.observations[step.id].milliseconds))
            time = t("result.ms", ms=view.write(figure))
            rows.append([f"{step.label or step.title}, {nodes}:", time])
    view.add([], layout.columns(rows, 3))
    for check in view.checks("slower_than"):
        times = counted("result.times", float(check.actual or 0))
        wanted = t("result.at_least", times=counted("result.times", float(check.expected or 0)))
        line = t("result.slower", times=view.write(Figure("times", result.step.id, times)))
        view.add([wanted], [flagged(line, [wanted] if mismatches([check]) else [])])


def sides(result: StepResult, width: int, write: Write = as_measured) -> View:
    view, step = View(result, width, write), result.step
    on_nodes = view.checks("equals", set(result.observation.values) - {RUN, SUMMARY})
    if step.expect.slower_than or step.id in result.scenario.definition.timing_bases:
        timing(view)
        on_nodes = on_nodes if mismatches(on_nodes) else []
    if step.probe:
        probe(view, on_nodes, view.checks("equals", [SUMMARY]))
    elif step.play:
        recap(view, on_nodes)
    else:
        plain(view, on_nodes)
    contained(view)
    comparison_lines(view, "same_as")
    comparison_lines(view, "differs_from")
    run_checks = view.checks("equals", [RUN])
    has_more_to_show = bool(view.actual) or len(run_checks) > 1
    for check in run_checks:
        is_success = check.name == "exit" and check.expected == check.actual == 0
        if not (is_success and has_more_to_show):
            plain(view, [check])
    return view
