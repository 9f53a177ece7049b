"""What the scenarios measured, and the file that --save keeps it in."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from lab.base import terminal, versions
from lab.base.errors import BadInput
from lab.base.i18n import t
from lab.base.saved import read_saved, write_saved
from lab.facts.observation import Observation
from lab.features.session import Session
from lab.scenario import running
from lab.scenario.load import Scenario
from lab.scenario.result import ScenarioResult, judged
from lab.stand import engine
from lab.stand.lifecycle import temporary_stand

# The stored format. A field that Observation gains is not saved unless it is named here.
_TASK_FIELDS = {
    *("key", "name", "host", "status", "module", "source", "message", "diff", "changed"),
    *("secret", "error_hidden", "on_controller", "delegate", "started"),
}
_STEP_FIELDS = {
    **dict.fromkeys(("values", "nodes", "seconds", "commands"), True),
    **dict.fromkeys(("plays_without_hosts", "problems"), True),
    "tasks": {"__all__": _TASK_FIELDS},
    "changes": {"__all__": {"node", "path", "kind", "task", "diff"}},
}


class Measurements(BaseModel):
    format: Literal[1]
    versions: dict[str, str]
    day: date
    scenarios: dict[str, dict[str, Observation]]


def measure(session: Session, scenarios: Sequence[Scenario]) -> Measurements:
    for scenario in scenarios:
        running.require_programs(scenario)
    measured = {}
    with temporary_stand(session.stand) as stand:
        for scenario in scenarios:
            terminal.note(t("lesson.running", name=scenario.name))
            results = running.run(stand, scenario, session.verbose)
            measured[scenario.name] = {result.step.id: result.observation for result in results}
        found = versions.describe(engine.describe(stand.containers.api))
    return Measurements(format=1, versions=found, day=date.today(), scenarios=measured)


def load(path: Path) -> Measurements:
    return read_saved(path, Measurements, "lab lesson update --save")


def save(path: Path, measurements: Measurements) -> None:
    document = measurements.model_dump(mode="json", exclude={"scenarios"})
    steps: Any = {"scenarios": {"__all__": {"__all__": _STEP_FIELDS}}}
    write_saved(path, document | measurements.model_dump(mode="json", include=steps))


def judge(measurements: Measurements, scenario: Scenario, path: Path | None) -> ScenarioResult:
    """Judged anew, so that saved numbers are held to the scenario as it is now.

    Steps that it has gained since the save are left out, and so are comparisons with them.
    """
    observations = measurements.scenarios.get(scenario.name, {})
    steps, gained = [], []
    for step in scenario.definition.steps:
        if step.id in observations:
            steps.append(step.model_copy(update={"expect": step.expect.within(observations)}))
        else:
            gained.append(step.id)
    if not (steps and steps[0].fresh):
        raise BadInput("lesson.not_saved", path=path, name=scenario.name)
    if gained:
        names = ", ".join(gained)
        terminal.note(t("lesson.steps_gained", path=path, name=scenario.name, steps=names))
    as_saved = scenario.with_steps(steps)
    return ScenarioResult(as_saved, [judged(as_saved, step, observations) for step in steps])
