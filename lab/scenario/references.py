"""Checks across a scenario's steps, so that a typo is an error with a line and not a verdict."""

from collections.abc import Collection

from lab.base.suggest import nearest
from lab.facts.drift import COUNTS
from lab.facts.observation import COUNTERS, FILES_CHANGED, IN_RECAP, RUN, SUMMARY
from lab.measure.probes.definition import Probes
from lab.scenario.document import Document, Location
from lab.scenario.judge import named_cells
from lab.scenario.model import ALL, ANY_EXIT, STARTER, Definition, Step
from lab.stand.ssh import node_names

Shape = dict[str, tuple[str, ...]]


def _shape(step: Step, nodes: list[str], probes: Probes) -> Shape:
    """The rows and properties that the step's action measures."""
    if step.fresh:
        return {RUN: ("nodes",)}
    if step.local:
        return {RUN: ("exit", "output")}
    if step.shell:
        return dict.fromkeys(nodes if ALL in step.shell else step.shell, ("exit", "output"))
    if step.probe:
        return dict.fromkeys(step.probe.nodes or nodes, tuple(probes)) | {SUMMARY: COUNTS}
    counted = [FILES_CHANGED] if step.play and step.play.snapshot else []
    return dict.fromkeys(nodes, (*COUNTERS, IN_RECAP, *counted)) | {
        RUN: ("exit", "changed", "evaluated")
    }


def _impossible(name: str, value: str) -> str | None:
    """Why one of the lab's own properties could never have this value."""
    if name in (IN_RECAP, "evaluated"):
        return None if value in ("yes", "no") else "need_yes_or_no"
    is_possible = name == "output" or value.isdecimal() or (name, value) == ("exit", ANY_EXIT)
    return None if is_possible else "need_number"


def _nodes_by_step(definition: Definition) -> dict[str, list[str]]:
    count, found = 0, {}
    for step in definition.steps:
        if step.fresh:
            count = max(step.fresh.nodes, count if step.fresh.keep else 0)
        found[step.id] = node_names(count)
    return found


def shapes(definition: Definition, probes: dict[str, Probes]) -> dict[str, Shape]:
    nodes = _nodes_by_step(definition)
    return {step.id: _shape(step, nodes[step.id], probes[step.id]) for step in definition.steps}


def check(source: Document, definition: Definition, probes: dict[str, Probes]) -> None:
    def require(name: str, known: Collection[str], location: Location, key: str) -> None:
        if name not in known:
            raise source.error(location, key, name=name, nearest=nearest(name, known) or "-")

    first = definition.steps[0].fresh
    if not first or first.keep:
        raise source.error(("steps", 0), "starts_fresh")
    if definition.exercise and not (source.path.parent / STARTER).is_dir():
        raise source.error(("exercise",), "no_file", value=STARTER)
    if definition.image and not (source.path.parent / definition.image / "Dockerfile").is_file():
        raise source.error(("image",), "no_file", value=f"{definition.image}/Dockerfile")
    if not any(step.expect.is_stated for step in definition.steps):
        raise source.error(("steps",), "no_expectation")
    ids = [step.id for step in definition.steps]
    for index, name in enumerate(ids):
        if name in ids[:index]:
            raise source.error(("steps", index, "id"), "key_twice", name=name)

    stand, measured = _nodes_by_step(definition), shapes(definition, probes)
    for index, step in enumerate(definition.steps):
        here: Location = ("steps", index)
        nodes, shape = stand[step.id], measured[step.id]
        for node in step.shell or {}:
            require(node, [ALL, *nodes], (*here, "shell", node), "unknown_row")
        for node in step.probe.nodes if step.probe else []:
            require(node, nodes, (*here, "probe", "nodes"), "unknown_row")
        first_row = next(iter(shape))
        rows = shape | ({ALL: shape[first_row]} if first_row in nodes else {})
        for row, values in step.expect.equals.items():
            require(row, rows, (*here, "expect", "equals", row), "unknown_row")
            if not values:
                raise source.error((*here, "expect", "equals", row), "need_something", name=row)
            for name, value in values.items():
                cell = (*here, "expect", "equals", row, name)
                if step.play and name == FILES_CHANGED and not step.play.snapshot:
                    raise source.error(cell, "needs_snapshot")
                require(name, rows[row], cell, "unknown_property")
                if (not step.probe or row == SUMMARY) and (fault := _impossible(name, value)):
                    raise source.error(cell, fault, name=name)
        for kind in ("same_as", "differs_from", "slower_than"):
            if not (comparison := getattr(step.expect, kind)):
                continue
            where = (*here, "expect", kind)
            require(comparison.step, ids[:index], (*where, "step"), "unknown_step")
            cells = [] if kind == "slower_than" else named_cells(comparison.values, shape)
            for row, name in cells:
                for side in (shape, measured[comparison.step]):
                    require(row, side, (*where, "values"), "unknown_row")
                    require(name, side[row], (*where, "values"), "unknown_property")
