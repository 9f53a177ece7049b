"""Running a scenario: each step acts, and only then is judged."""

import os
import shutil
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from lab.base import processes, terminal
from lab.base.errors import CannotMeasure
from lab.facts.observation import RUN, Observation
from lab.measure.ansible.on_stand import require_loaded
from lab.scenario.actions import Actions
from lab.scenario.judge import Check, Verdict, judge, worst
from lab.scenario.load import Scenario
from lab.scenario.model import Step
from lab.stand.lifecycle import Stand


@dataclass(frozen=True)
class StepResult:
    scenario: Scenario
    step: Step
    observations: Mapping[str, Observation]  # This step's, and those before it.
    checks: list[Check]

    @property
    def observation(self) -> Observation:
        return self.observations[self.step.id]

    @property
    def verdict(self) -> Verdict:
        return worst(check.verdict for check in self.checks)

    def node_count(self, step: str) -> int:
        """How many nodes the stand had at that step."""
        steps = self.scenario.definition.steps
        until = [each.id for each in steps].index(step)
        latest = next(each for each in reversed(steps[: until + 1]) if each.fresh)
        return int(self.observations[latest.id].get(RUN, "nodes") or 0)


def judged(scenario: Scenario, step: Step, observations: Mapping[str, Observation]) -> StepResult:
    checks = judge(step, observations[step.id], observations)
    return StepResult(scenario, step, dict(observations), checks)


def verdict_of(results: list[StepResult]) -> Verdict:
    """The first fault decides: a probe often fails only because an earlier step went wrong."""
    return next((each.verdict for each in results if each.verdict != "match"), "match")


def require_programs(scenario: Scenario) -> None:
    for need in scenario.definition.requires:
        if not any(shutil.which(name, path=processes.search_path()) for name in need.any_of):
            programs = " / ".join(need.any_of)
            raise CannotMeasure(
                "scenario.needs", str(need.install), name=scenario.name, programs=programs
            )


def run(stand: Stand, scenario: Scenario, stream: bool = False) -> Iterator[StepResult]:
    """Yields each result as it comes. A mismatch does not stop the run; a lost node does."""
    actions = Actions(stand, scenario, stream)
    observations: dict[str, Observation] = {}
    for step in scenario.definition.steps:
        deadline = time.monotonic() + (step.probe.wait if step.probe else 0)
        with terminal.activity(str(step.title)):
            while True:
                observations[step.id] = _act(actions, step)
                result = judged(scenario, step, observations)
                if result.verdict == "match" or time.monotonic() >= deadline:
                    break
                time.sleep(0.5)
        # In an exercise, a playbook that does not load is an answer to grade like any other.
        if step.play and result.verdict != "match" and not scenario.definition.exercise:
            require_loaded(result.observation)
        if step.local and result.verdict != "match":
            _require_available(step, result.observation)
        yield result


def _require_available(step: Step, seen: Observation) -> None:
    if seen.get(RUN, "exit") == os.EX_UNAVAILABLE:
        detail = f"{seen.problems[RUN]['exit']}\n{step.advice or ''}"
        raise CannotMeasure("scenario.unavailable", detail, step=step.title)


def _act(actions: Actions, step: Step) -> Observation:
    if step.fresh:
        return actions.fresh(step.fresh)
    if step.shell:
        return actions.shell(step.shell, step.timeout)
    if step.play:
        return actions.play(step.play, step.timeout)
    if step.probe:
        return actions.probe(step.probe, actions.scenario.probes[step.id])
    assert step.local
    return actions.local(step.local, step.timeout)
