"""The scale scenario at several sizes, several times over."""

import statistics
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from lab.base.errors import BadInput
from lab.scenario import running
from lab.scenario.load import Scenario
from lab.scenario.model import Fresh, Step
from lab.scenario.running import StepResult
from lab.stand.lifecycle import Stand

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
        seen = result.observation
        if result.step.id in SIDES:
            self.milliseconds[result.step.id].append(seen.milliseconds)
        elif result.step.probe:
            self.states |= {tuple(seen.values[node].items()) for node in seen.nodes}


def resized(scenario: Scenario, nodes: int, playbook_first: bool) -> Scenario:
    """Each side is the run of steps from one `fresh` to the next."""
    halves: list[list[Step]] = []
    for step in scenario.definition.steps:
        # A sweep reports the ratio; what it should be on many nodes is not ours to say.
        changes: dict[str, object] = {
            "expect": step.expect.model_copy(update={"slower_than": None})
        }
        if step.fresh:
            halves.append([])
            changes["fresh"] = Fresh(nodes=nodes)
        if step.play:  # The static inventory names three nodes; the generated one has them all.
            changes["play"] = step.play.model_copy(update={"inventory": []})
        changes["timeout"] = max(step.timeout, 10 * nodes)
        halves[-1].append(step.model_copy(update=changes))
    steps = [step for half in (halves[::-1] if playbook_first else halves) for step in half]
    if not {*SIDES} <= {step.id for step in steps}:
        raise BadInput("sweep.no_sides", path=scenario.folder)
    return replace(scenario, definition=scenario.definition.model_copy(update={"steps": steps}))


def rounds(
    stand: Stand, scenario: Scenario, size: Size, repeat: int, stream: bool
) -> Iterator[StepResult]:
    for turn in range(repeat):
        # Alternating, so that neither side always meets the warmer machine.
        for result in running.run(stand, resized(scenario, size.nodes, turn % 2 == 1), stream):
            size.record(result)
            yield result
