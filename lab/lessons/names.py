"""What a marker's name stands for."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from lab.core import assets
from lab.core.errors import BadInput
from lab.core.limits import MAX_NODES
from lab.core.observation import COUNTERS, RUN, SUMMARY
from lab.core.suggest import nearest
from lab.lessons.sweep import lesson_scenario
from lab.nodes.names import is_numbered
from lab.scenario import load
from lab.scenario.fields import ALL
from lab.scenario.load import Scenario
from lab.scenario.model import Step

Kind = Literal[
    "versions",
    "clean",
    "text",
    "block",
    "tasks",
    "value",
    "seconds",
    "status",
    "ms",
    "s",
    "ratio",
    "times",
]
_SWEEP = re.compile(r"sweep\.([1-9]\d*)(\..*)")
_OF_A_HOST = re.compile(
    rf"\.(?P<step>[^.]+)\.(?P<host>\S+?)\."
    rf"(?:task\.(?!0+$)(?P<task>\S.*)|(?P<counter>{'|'.join(COUNTERS)}))"
)


@dataclass(frozen=True)
class Target:
    kind: Kind
    scenario: str = ""
    steps: tuple[str, ...] = ()
    cell: tuple[str, str] = ("", "")  # For a status: the node, and the task's name or number.

    @property
    def is_block(self) -> bool:
        return self.kind in ("block", "tasks")

    @property
    def is_timing(self) -> bool:
        return self.kind in ("ms", "s", "ratio", "times")


GLOBAL_TARGETS = {"versions": Target("versions"), "clean": Target("clean")}


def slug(task: str) -> str:
    """A task's name as a marker holds it."""
    return "-".join(re.findall(r"\w+", task.casefold()))


def value_name(step: str, row: str, name: str) -> str:
    """The part of a value's marker that follows the scenario's name."""
    return f".{step}.{name}" if row in (RUN, SUMMARY) else f".{step}.{row}.{name}"


def task_name(step: str, node: str, task: str) -> str:
    """The same for a task's status. `task` is its slug, or its number."""
    return f".{step}.{node}.task.{task}"


def targets(scenario: Scenario) -> dict[str, Target]:
    """By the part of the name that follows the scenario's."""
    steps, name = scenario.definition.steps, scenario.name
    bases = scenario.definition.timing_bases
    nodes = scenario.definition.nodes_by_step()
    # A ratio's block repeats the time that it is measured against.
    whole = tuple(step.id for step in steps if step.expect.is_stated and step.id not in bases)
    by_name = {"": Target("block", name, whole)}
    for step in steps:
        at, alone = f".{step.id}", (step.id,)
        if step.expect.is_stated or step.id in bases:
            by_name[at] = Target("block", name, alone)
        if step.play:
            by_name[f"{at}.tasks"] = Target("tasks", name, alone)
            for node in nodes[step.id]:
                by_name[task_name(step.id, node, "1")] = Target("status", name, alone, (node, "1"))
        if step.expect.slower_than or step.id in bases:
            by_name[f"{at}.ms"] = Target("ms", name, alone)
            by_name[f"{at}.s"] = Target("s", name, alone)
        if step.expect.slower_than:
            by_name[f"{at}.ratio"] = Target("ratio", name, alone)
            by_name[f"{at}.times"] = Target("times", name, alone)
        for row, each in _cells(step, nodes[step.id]):
            key = value_name(step.id, row, each)
            by_name[key] = Target("value", name, alone, (row, each))
            if step.varies(each):
                by_name[f"{key}.seconds"] = Target("seconds", name, alone, (row, each))
    return by_name


def _cells(step: Step, nodes: list[str]) -> list[tuple[str, str]]:
    """What was read from the nodes, and those counters that the scenario vouches for."""
    stated, cells = step.expect.equals, []
    for row, properties in step.action.measures(nodes).items():
        is_node = row not in (RUN, SUMMARY)
        vouched = {*(stated.get(ALL, {}) if is_node else {}), *stated.get(row, {})}
        for name in properties:
            if (step.probe and is_node) or step.fresh or name in vouched:
                cells.append((row, name))
    return cells


def _find_in_play(scenario: Scenario, rest: str) -> Target | None:
    """A play's tasks, and the hosts of its own inventory, are known only once it has run."""
    match = _OF_A_HOST.fullmatch(rest)
    if not match or scenario.swept_nodes:
        return None
    step, host = match["step"], match["host"]
    play = next((each.play for each in scenario.definition.steps if each.id == step), None)
    if not play:
        return None
    may_be_its_own = play.inventory and not is_numbered(host)
    if not (may_be_its_own or host in scenario.definition.nodes_by_step()[step]):
        return None
    if match["task"]:
        return Target("status", scenario.name, (step,), (host, match["task"]))
    return Target("value", scenario.name, (step,), (host, match["counter"]))


def sweep_targets(scenario: Scenario) -> dict[str, Target]:
    return {rest: target for rest, target in targets(scenario).items() if target.is_timing}


class Names:
    """Resolves names, and remembers the scenarios that they need."""

    def __init__(self) -> None:
        self.scenarios: dict[str, Scenario] = {}
        self._loaded: dict[tuple[str, Path], tuple[Scenario, dict[str, Target]]] = {}

    def resolve(self, name: str, beside: Path) -> Target:
        if name in GLOBAL_TARGETS:
            return GLOBAL_TARGETS[name]
        reference, rest = _split(name, beside)
        if (reference, beside) not in self._loaded:
            scenario = self._load(reference, rest, beside)
            by_name = sweep_targets(scenario) if scenario.swept_nodes else targets(scenario)
            self._loaded[reference, beside] = scenario, by_name
        scenario, by_name = self._loaded[reference, beside]
        target = by_name.get(rest) or _find_in_play(scenario, rest)
        if not target:
            raise BadInput("lesson.unknown", name=name, nearest=reference + nearest(rest, by_name))
        return target

    def _load(self, reference: str, rest: str, beside: Path) -> Scenario:
        # The lesson folder that holds the file, wherever the command is run from.
        home = assets.lesson_folder(beside.resolve()) or assets.lesson_folder()
        built_in = load.built_in("scenarios", home)
        size = reference.removeprefix("sweep.")
        if reference in built_in:
            scenario = load.load(built_in[reference])
        elif _is_scenario(beside / reference):
            scenario = load.load(beside / reference)
        elif size != reference and 1 <= int(size) <= MAX_NODES:
            scenario = lesson_scenario(load.load(built_in["scale"]), int(size))
        else:
            suggestion = nearest(reference, [*built_in, *GLOBAL_TARGETS])
            if suggestion in built_in and rest.removeprefix("."):
                suggestion += nearest(rest, targets(load.load(built_in[suggestion])))
            raise BadInput("lesson.unknown", name=reference + rest, nearest=suggestion)
        if self.scenarios.setdefault(scenario.name, scenario).folder != scenario.folder:
            raise BadInput("lesson.same_name", name=scenario.name)
        return scenario


def _is_scenario(folder: Path) -> bool:
    return os.path.isfile(folder / load.FILE_NAME)  # noqa: PTH113 (never raises on a long name)


def _split(name: str, beside: Path) -> tuple[str, str]:
    """The scenario is a built-in name or a path, whose last folder may have dots of its own."""
    folder, slash, last = name.rpartition("/")
    words = last.split(".")
    for count in range(len(words), 0, -1):
        reference = folder + slash + ".".join(words[:count])
        if _is_scenario(beside / reference):
            return reference, name.removeprefix(reference)
    if sweep := _SWEEP.fullmatch(name):
        return f"sweep.{sweep[1]}", sweep[2]
    return reference, name.removeprefix(reference)
