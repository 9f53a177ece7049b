"""The rounds of a sweep at one size, and their times."""

import statistics
import sys
from dataclasses import dataclass, field, replace
from itertools import chain

from lab.core.errors import BadInput
from lab.scenario.actions.fresh import FreshAction
from lab.scenario.load import Scenario
from lab.scenario.model import SlowerThan, Step
from lab.scenario.result import StepResult

SIDES = ("script", "playbook")


@dataclass
class Size:
    nodes: int
    milliseconds: dict[str, list[int]] = field(default_factory=lambda: {side: [] for side in SIDES})
    # Each distinct state that a probe found on any node, after either side, in any round.
    states: set[tuple[object, ...]] = field(default_factory=set)

    def median(self, side: str) -> int:
        return round(statistics.median(self.milliseconds[side]))

    @property
    def ratio(self) -> float:
        return self.median("playbook") / self.median("script")

    def record(self, result: StepResult) -> None:
        observation = result.observation
        if result.step.id in SIDES:
            self.milliseconds[result.step.id].append(observation.milliseconds)
        elif result.step.probe:
            for node in observation.nodes:
                self.states.add(tuple(observation.values[node].items()))


def _resize(scenario: Scenario, nodes: int, playbook_first: bool) -> Scenario:
    """Each side is the run of steps from one `fresh` to the next."""
    halves: list[list[Step]] = []
    for step in scenario.definition.steps:
        # A sweep reports the ratio; what it should be on many nodes is not ours to say.
        changes: dict[str, object] = {
            "expect": step.expect.model_copy(update={"slower_than": None})
        }
        if step.fresh:
            halves.append([])
            changes["fresh"] = FreshAction(nodes=nodes)
        if step.play:  # The static inventory names three nodes; the generated one has them all.
            changes["play"] = step.play.model_copy(update={"inventory": []})
        changes["timeout"] = max(step.timeout, 10 * nodes)
        halves[-1].append(step.model_copy(update=changes))
    steps = list(chain(*(reversed(halves) if playbook_first else halves)))
    if not {*SIDES} <= {step.id for step in steps}:
        raise BadInput("sweep.no_sides", path=scenario.folder)
    return scenario.with_steps(steps)


def rounds(scenario: Scenario, nodes: int, repeat: int) -> list[Scenario]:
    """Alternating, so that neither side always meets the warmer machine."""
    return [_resize(scenario, nodes, playbook_first=turn % 2 == 1) for turn in range(repeat)]


def lesson_scenario(scale: Scenario, nodes: int) -> Scenario:
    """One round, with a ratio to print and no bound on it."""
    steps = []
    for step in _resize(scale, nodes, playbook_first=False).definition.steps:
        if step.id == SIDES[1]:
            unbound = SlowerThan(step=SIDES[0], times=sys.float_info.min)
            step = step.model_copy(
                update={"expect": step.expect.model_copy(update={"slower_than": unbound})}
            )
        steps.append(step)
    return replace(scale.with_steps(steps), swept_nodes=nodes)
