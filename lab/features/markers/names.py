"""What a marker's name stands for."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from lab.base.errors import BadInput
from lab.base.suggest import nearest
from lab.facts.observation import RUN, SUMMARY
from lab.scenario import load
from lab.scenario.fields import ALL
from lab.scenario.load import Scenario

VERSIONS = "versions"
Kind = Literal["versions", "block", "tasks", "value", "ms", "ratio", "times"]


@dataclass(frozen=True)
class Target:
    kind: Kind
    scenario: str = ""
    steps: tuple[str, ...] = ()
    cell: tuple[str, str] = ("", "")

    @property
    def is_block(self) -> bool:
        return self.kind in ("block", "tasks")

    @property
    def is_timing(self) -> bool:
        return self.kind in ("ms", "ratio", "times")


def targets(scenario: Scenario) -> dict[str, Target]:
    """By the part of the name that follows the scenario's."""
    steps, name = scenario.definition.steps, scenario.name
    bases = scenario.definition.timing_bases
    nodes = scenario.definition.nodes_by_step()
    # A ratio's block repeats the time that it is measured against.
    whole = tuple(step.id for step in steps if step.expect.is_stated and step.id not in bases)
    found = {"": Target("block", name, whole)}
    for step in steps:
        at, alone = f".{step.id}", (step.id,)
        if step.expect.is_stated or step.id in bases:
            found[at] = Target("block", name, alone)
        if step.play:
            found[f"{at}.tasks"] = Target("tasks", name, alone)
        if step.expect.slower_than or step.id in bases:
            found[f"{at}.ms"] = Target("ms", name, alone)
        if step.expect.slower_than:
            found[f"{at}.ratio"] = Target("ratio", name, alone)
            found[f"{at}.times"] = Target("times", name, alone)
        stated = step.expect.equals
        for row, properties in step.action.measures(nodes[step.id]).items():
            is_node = row not in (RUN, SUMMARY)
            for each in properties:
                # Of the counters, only those that the scenario vouches for.
                if (step.probe and is_node) or each in {
                    **(stated.get(ALL, {}) if is_node else {}),
                    **stated.get(row, {}),
                }:
                    key = f"{at}.{row}.{each}" if is_node else f"{at}.{each}"
                    found[key] = Target("value", name, alone, (row, each))
    return found


class Names:
    """Resolves names, and remembers the scenarios that they need."""

    def __init__(self) -> None:
        self.scenarios: dict[str, Scenario] = {}
        self._targets: dict[tuple[str, Path], dict[str, Target]] = {}

    def resolve(self, name: str, beside: Path) -> Target:
        if name == VERSIONS:
            return Target("versions")
        # The scenario is a built-in name or a path; dots after the last slash start the rest.
        folder, slash, last = name.rpartition("/")
        first, dot, rest = last.partition(".")
        reference = folder + slash + first
        if (reference, beside) not in self._targets:
            self._targets[reference, beside] = targets(self._load(reference, dot + rest, beside))
        known = self._targets[reference, beside]
        if dot + rest not in known:
            raise BadInput(
                "lesson.unknown", name=name, nearest=reference + nearest(dot + rest, known)
            )
        return known[dot + rest]

    def _load(self, reference: str, rest: str, beside: Path) -> Scenario:
        built_in = load.built_in("scenarios")
        if reference not in built_in and not (beside / reference / load.FILE_NAME).is_file():
            like = nearest(reference, [*built_in, VERSIONS])
            if like != VERSIONS and rest.removeprefix("."):
                like += nearest(rest, targets(load.find(like)))
            raise BadInput("lesson.unknown", name=reference + rest, nearest=like)
        scenario = load.find(reference, beside=beside)
        if self.scenarios.setdefault(scenario.name, scenario).folder != scenario.folder:
            raise BadInput("lesson.same_name", name=scenario.name)
        return scenario
