"""What the scenarios measured, and the file that --save keeps it in."""

import hashlib
import json
import os
import re
import statistics
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from lab.core import terminal, versions
from lab.core.errors import BadInput
from lab.core.i18n import t
from lab.core.observation import Observation
from lab.core.saved import read_saved, write_saved
from lab.core.session import Session
from lab.lessons import sweep
from lab.nodes import engine
from lab.nodes.stand import Stand, temporary_stand
from lab.proof.trial import Trial
from lab.scenario import running
from lab.scenario.fields import WORK_PREFIX
from lab.scenario.load import Scenario
from lab.scenario.result import ScenarioResult, StepResult, judged

SWEEP_ROUNDS = 3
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
    "dead_services": {"__all__": {"unit": True, "task": _TASK_FIELDS}},
}
MOST_FILES = 5000
_VARIABLES = ("group_vars", "host_vars")


class Measurements(BaseModel):
    format: Literal[1]
    versions: dict[str, str]
    day: date
    scenarios: dict[str, dict[str, Observation]]
    inputs: dict[str, dict[str, str]] | None = None  # By scenario and step. Early saves have none.


def measure(session: Session, scenarios: Sequence[Scenario], repeat: int | None) -> Measurements:
    for scenario in scenarios:
        running.require_programs(scenario)
    prints = {scenario.name: fingerprints(scenario) for scenario in scenarios}
    measured = {}
    with temporary_stand(session.stand) as stand:
        for scenario in scenarios:
            terminal.note(t("lesson.running", name=scenario.name))
            measured[scenario.name] = _measure_medians(session, stand, _rounds(scenario, repeat))
        machine = versions.describe(engine.describe(stand.containers.api))
    return Measurements(
        format=1, versions=machine, day=date.today(), scenarios=measured, inputs=prints
    )


def _rounds(scenario: Scenario, repeat: int | None) -> list[Scenario]:
    if scenario.swept_nodes:
        return sweep.rounds(scenario, scenario.swept_nodes, repeat or SWEEP_ROUNDS)
    return [scenario] * ((repeat or 1) if scenario.definition.timing_bases else 1)


def holds_apart_from_timing(result: StepResult) -> bool:
    return all(check.kind == "slower_than" for check in result.mismatches)


def _measure_medians(
    session: Session, stand: Stand, scenarios: list[Scenario]
) -> dict[str, Observation]:
    """The last round's observations, with the median times of all. A fault ends the rounds."""
    seconds: dict[str, list[float]] = {}
    for scenario in scenarios:
        trial = Trial(stand, session.verbose, is_users_playbook=False)
        results = list(running.run(trial, scenario))
        for result in results:
            seconds.setdefault(result.step.id, []).append(result.observation.seconds)
        if not all(map(holds_apart_from_timing, results)):
            break
    for result in results:
        result.observation.seconds = statistics.median(seconds[result.step.id])
    return {result.step.id: result.observation for result in results}


def saved_names(path: Path) -> list[str]:
    return list(read_saved(path, Measurements, "lab lesson update --save").scenarios)


def load(path: Path, scenarios: Sequence[Scenario]) -> Measurements:
    saved = read_saved(path, Measurements, "lab lesson update --save")
    if saved.inputs is None:
        terminal.note(t("lesson.old_save", path=path))
        return saved
    for scenario in scenarios:
        then = saved.inputs.get(scenario.name, {})
        for step, now in fingerprints(scenario).items():
            if then.get(step, now) != now:
                raise BadInput("lesson.outdated", path=path, name=scenario.name, step=step)
    return saved


def save(path: Path, measurements: Measurements) -> None:
    document = measurements.model_dump(mode="json", exclude={"scenarios"}, exclude_none=True)
    steps: Any = {"scenarios": {"__all__": {"__all__": _STEP_FIELDS}}}
    document |= measurements.model_dump(mode="json", include=steps)
    for scenario in document["scenarios"].values():
        for step in scenario.values():
            if not step["dead_services"]:  # So that an earlier save is saved again as it was.
                del step["dead_services"]
    write_saved(path, document)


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


def fingerprints(scenario: Scenario) -> dict[str, str]:
    """Of what each step measures, so that a save can tell when it no longer applies.

    Expectations and wording are left out: measurements are judged against those anew.
    """
    by_step = {}
    for step in scenario.definition.steps:
        action = step.action
        assert isinstance(action, BaseModel)
        words = {"read": {"__all__": {"label", "advice"}}}
        keys = action.model_dump(exclude_defaults=True, exclude=words)
        digest = hashlib.sha256(json.dumps(keys, sort_keys=True).encode())
        for name in action.files:
            if not name.startswith(WORK_PREFIX):
                for path in _find_used_files(scenario.places.file(name)):
                    digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
        by_step[step.id] = digest.hexdigest()[:16]
    return by_step


def _find_used_files(start: Path) -> list[Path]:
    """The file, the variables beside it, and the files and roles there that any of those names."""
    nearby = _files_under(start if start.is_dir() else start.parent)
    if start.is_dir():
        return nearby
    parts = {path: path.relative_to(start.parent).parts for path in nearby if path != start}
    used = [start, *(path for path in parts if parts[path][0] in _VARIABLES)]
    for path in used:  # It grows on the way.
        code = re.sub(r"(?m)^\s*#.*", "", path.read_text("utf-8", errors="replace"))
        words = set(re.findall(r"[\w.-]+", code))
        for other, (first, *rest) in parts.items():
            is_named = other.name in words or (first == "roles" and rest[:1] and rest[0] in words)
            if is_named and other not in used:
                used.append(other)
    return used


def _files_under(folder: Path) -> list[Path]:
    """Its files, apart from those of other scenarios, which have the same names."""
    files: list[Path] = []
    for root, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        if root != str(folder) and "scenario.yml" in names:
            folders.clear()
            continue
        for name in sorted(names):
            if Path(root, name).is_file():
                files.append(Path(root, name))
        if len(files) > MOST_FILES:
            break
    return files
