"""Checks across a scenario's steps, so that a typo is an error with a line and not a verdict."""

from collections.abc import Collection

from lab.drift import COUNTS
from lab.observation import COUNTERS, FILES_CHANGED, IN_RECAP, RUN, SUMMARY
from lab.probes.definition import Probes
from lab.scenario.document import Document, Location
from lab.scenario.judge import named_cells
from lab.scenario.model import ALL, STARTER, Definition, Step
from lab.ssh import node_names
from lab.suggest import nearest

Shape = dict[str, list[str]]


def _shape(step: Step, nodes: list[str], probes: Probes) -> Shape:
    """The rows and properties that the step's action measures."""
    if step.fresh:
        return {RUN: ["nodes"]}
    if step.local:
        return {RUN: ["exit", "output"]}
    if step.shell:
        return dict.fromkeys(nodes if ALL in step.shell else step.shell, ["exit", "output"])
    if step.probe:
        return dict.fromkeys(step.probe.nodes or nodes, list(probes)) | {SUMMARY: list(COUNTS)}
    counted = [FILES_CHANGED] if step.play and step.play.snapshot else []
    return dict.fromkeys(nodes, [*COUNTERS, IN_RECAP, *counted]) | {
        RUN: ["exit", "changed", "evaluated"]
    }


def check(source: Document, definition: Definition, probes: dict[str, Probes]) -> None:
    def require(name: str, known: Collection[str], location: Location, key: str) -> None:
        if name not in known:
            raise source.error(location, key, name=name, nearest=nearest(name, known) or "-")

    first = definition.steps[0].fresh
    if not first or first.keep:
        raise source.error(("steps", 0), "starts_fresh")
    if definition.exercise and not (source.path.parent / STARTER).is_dir():
        raise source.error(("exercise",), "no_file", value=STARTER)
    shapes: dict[str, Shape] = {}
    count = 0
    for index, step in enumerate(definition.steps):
        here: Location = ("steps", index)
        if step.id in shapes:
            raise source.error((*here, "id"), "key_twice", name=step.id)
        if step.fresh:
            count = max(step.fresh.nodes, count if step.fresh.keep else 0)
        nodes = node_names(count)
        for node in step.shell or {}:
            require(node, [ALL, *nodes], (*here, "shell", node), "unknown_row")
        for node in step.probe.nodes if step.probe else []:
            require(node, nodes, (*here, "probe", "nodes"), "unknown_row")
        shape = _shape(step, nodes, probes[step.id])
        measured = [row for row in shape if row in nodes]
        rows = shape | ({ALL: shape[measured[0]]} if measured else {})
        for row, values in step.expect.equals.items():
            require(row, rows, (*here, "expect", "equals", row), "unknown_row")
            for name in values:
                require(name, rows[row], (*here, "expect", "equals", row, name), "unknown_property")
        for kind in ("same_as", "differs_from", "slower_than"):
            if comparison := getattr(step.expect, kind):
                where = (*here, "expect", kind)
                require(comparison.step, shapes, (*where, "step"), "unknown_step")
                if kind == "slower_than":
                    continue
                for row, name in named_cells(comparison.values, shape):
                    for side in (shape, shapes[comparison.step]):
                        require(row, side, (*where, "values"), "unknown_row")
                        require(name, side[row], (*where, "values"), "unknown_property")
        shapes[step.id] = shape
    if not any(step.expect.model_dump(exclude_defaults=True) for step in definition.steps):
        raise source.error(("steps",), "no_expectation")
