"""Results that are held against stated values: plain ones, a recap, a probe's table."""

from collections.abc import Iterable, Mapping
from itertools import product

from lab.core import agreement
from lab.core.i18n import t
from lab.core.observation import COUNTERS, IN_RECAP, LOGIN, SUMMARY, Observation, Table, Value
from lab.render import layout, plays, properties
from lab.scenario.judge import Check
from lab.scenario.lines.view import View, flagged, mismatches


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
    for check in view.checks("contains"):
        start = f"{view.title(check.row, check.name)} "
        text = properties.brief(check.expected)
        wanted = t("result.has", text=text)
        outcome = wanted if check.matches else t("result.lacks", text=text)
        view.add([start + wanted], [start + outcome])
        if not (check.matches or view.result.step.show):
            view.add([], layout.indent(_named("", check.actual)[1:] or [str(check.actual)], 2))


def _named(name: str, value: Value | float) -> list[str]:
    lines = []
    for line in str("?" if value is None else value).splitlines():
        lines.append(layout.cut(line, 200))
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
    for name in [] if step.expect.comparisons else view.result.observation.properties:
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
