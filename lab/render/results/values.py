"""Results that are held against stated values: plain ones, a recap, a probe's table."""

from collections.abc import Iterable, Mapping

from lab.base.i18n import some_of, t
from lab.facts import drift
from lab.facts.observation import (
    COUNTERS,
    FILES_CHANGED,
    HIDDEN_CHANGES,
    IN_RECAP,
    LOGIN,
    SUMMARY,
    Observation,
    Value,
)
from lab.render import layout, plays, properties
from lab.render.results.view import View, flagged, wrong
from lab.scenario.judge import Check


def plain(view: View, checks: Iterable[Check]) -> None:
    for check in checks:
        both = [check.expected, check.actual]
        if check.name in ("evaluated", LOGIN) and not view.result.step.probe:
            both = [t(f"result.{value}") for value in both]
        expected, actual = (_named(view.title(check.row, check.name), value) for value in both)
        if not check.matches:
            actual[0] = flagged(actual[0], [properties.brief(str(both[0]))])
        view.add(expected, actual)


def contained(view: View) -> None:
    for check in view.checks("contains"):
        start = f"{view.title(check.row, check.name)} "
        wanted = t("result.has", text=properties.brief(str(check.expected)))
        found = (
            wanted
            if check.matches
            else t("result.lacks", text=properties.brief(str(check.expected)))
        )
        view.add([start + wanted], [start + found])
        if not (check.matches or view.result.step.show):
            view.add([], layout.indent(_named("", check.actual)[1:] or [str(check.actual)], 2))


def _named(name: str, value: Value | float) -> list[str]:
    lines = [layout.cut(line, 200) for line in str("?" if value is None else value).splitlines()]
    if len(lines) > 1:
        return [f"{name}:", *layout.indent(layout.at_most(lines, 30), 2)]
    return [f"{name}: {lines[0] if lines else t('result.empty')}"]


def recap(view: View, checks: list[Check]) -> None:
    label, seen = view.result.step.label, view.result.observation
    for node in seen.nodes:
        if mine := [c for c in checks if c.row == node and c.name in (*COUNTERS, IN_RECAP)]:
            start = f"{label}:  {node}: " if label else f"{node} : "
            stated = {check.name: check.expected for check in mine}
            expected = plays.counters(stated) or f"{IN_RECAP}={stated[IN_RECAP]}"
            actual = plays.counters(plays.telling(seen.values[node], stated))
            instead = (f"{check.name}={check.expected}" for check in wrong(mine))
            view.add([start + expected], [flagged(start + actual, instead)])
    plain(view, (check for check in checks if check.name in (FILES_CHANGED, HIDDEN_CHANGES, LOGIN)))


def probe(view: View, cells: list[Check], totals: list[Check]) -> None:
    expect = view.result.step.expect
    if totals:
        _agreement(view, cells, totals)
    elif any(properties.is_long(str(side)) for c in cells for side in (c.expected, c.actual)):
        plain(view, cells)
    elif cells:
        actual = _table(view, _side(cells, "actual"), _flags(cells))
        view.add(_table(view, _side(cells, "expected"), {}), actual)
    elif not (expect.same_as or expect.differs_from):
        view.add([], _readings(view, {}))


def _agreement(view: View, cells: list[Check], totals: list[Check]) -> None:
    seen = view.result.observation
    states = drift.states(seen)
    # Nodes that agree on the stated values need no table, and the lesson prints none.
    if wrong(view.result.checks) or not cells or {*states.values()} != {"same"}:
        wanted = _side(cells, "expected")
        expected = _table(view, wanted, properties.marks(drift.states(wanted)))
        actual = _readings(view, properties.marks(states) | _flags(cells))
        view.add([*expected, ""] if expected else [], [*actual, ""])
    instead = {
        t(f"result.count_{check.name}", count=check.actual): [str(check.expected)]
        for check in wrong(totals)
    }
    view.add(
        properties.counts({check.name: int(check.expected or 0) for check in totals}),
        [flagged(line, instead.get(line, [])) for line in properties.counts(seen.values[SUMMARY])],
    )


def _side(cells: list[Check], side: str) -> Observation:
    table = Observation({}, list(dict.fromkeys(check.row for check in cells)))
    for check in cells:
        table.values.setdefault(check.row, {})[check.name] = getattr(check, side)
    return table


def _table(view: View, seen: Observation, marked: Mapping[str, str]) -> list[str]:
    return properties.table(seen, view.labels, marked, view.width) if seen.properties else []


def _readings(view: View, marked: Mapping[str, str]) -> list[str]:
    """Values that vary stand below the table, whose layout must be the same in every run."""
    step, seen = view.result.step, view.result.observation
    steady = {
        node: {name: value for name, value in seen.values[node].items() if not step.varies(name)}
        for node in seen.nodes
    }
    varying = [
        [f"{view.title(node, name)}:", view.value(step.id, node, name)]
        for name in filter(step.varies, seen.properties)
        for node in seen.nodes
    ]
    return _table(view, Observation(steady, seen.nodes), marked) + layout.columns(varying)


def _flags(cells: list[Check]) -> dict[str, str]:
    flags = {}
    for name in {check.name for check in wrong(cells)}:
        wanted = drift.groups({c.row: str(c.expected) for c in wrong(cells) if c.name == name})
        parts = (f"{properties.brief(value)} ({some_of(on)})" for value, on in wanted)
        flags[name] = t("result.wanted", value="; ".join(parts))
    return flags
