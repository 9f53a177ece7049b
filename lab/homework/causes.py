"""Why a requirement is not met: what was found, where in the answer, and what to try. Pure."""

import re
from collections.abc import Sequence
from pathlib import Path

from lab.core.i18n import t
from lab.core.observation import FILES_CHANGED, HIDDEN_CHANGES, RUN, TaskResult
from lab.core.terminal import Styled
from lab.proof.diagnosis import diagnose
from lab.proof.diagnosis.modes import find_decimal_modes
from lab.render import layout, plays
from lab.scenario import screen
from lab.scenario.actions.probe import Reading
from lab.scenario.result import StepResult

MOST_EVIDENCE = 16
MOST_PLACES = 4


def explain_syntax_error(error: str, width: int) -> list[str]:
    words = diagnose.advise_on_load_error(error) or t("exercise.does_not_load")
    lines = error.replace(f"Origin: {Path.cwd()}/", "Origin: ").splitlines()
    return _cause(list(filter(str.strip, lines)), words, width)


def explain_step(unmet: StepResult, done: Sequence[StepResult], width: int) -> list[str]:
    observation, play, reading = unmet.observation, unmet.step.play, _first_wrong_reading(unmet)
    advice = str((reading and reading.advice) or unmet.step.advice or t("exercise.see_task"))
    if RUN in observation.problems and play:
        if play.commands or play.requirements:
            return _cause(observation.error_output.splitlines(), advice, width)
        return explain_syntax_error(observation.error_output, width)
    if observation.locked_out:
        return screen.closing(unmet, width)
    if claim := unmet.failed_claim:
        # The cures of a proof name options that grading lacks.
        cure = advice if unmet.proof and (unmet.step.advice or not claim.cure) else claim.cure
        return _cause(screen.evidence(unmet, width), cure, width)
    if unmet.has_crashed and observation.fatal_tasks:
        first = observation.fatal_tasks[0]
        same = [task for task in observation.fatal_tasks if task.key == first.key]
        usual = "" if play and play.commands else diagnose.advise(observation)
        if usual.endswith(t("mistake.template")):  # It has found only the place.
            usual += f" {advice}"
        words = usual or _locate(unmet, [first]) + advice
        return _cause(plays.task_details(same, width), words, width)
    if play and not observation.tasks:
        return _cause([t("exercise.nothing_ran")], t("exercise.see_task"), width)

    tasks = []
    for step in done:
        tasks += step.observation.tasks
    if unmet.step.probe and (modes := find_decimal_modes(tasks)):
        return _cause(_evidence(unmet, width), modes[0], width)
    suspects = _find_tasks_about(reading, tasks) if reading else _find_tasks_at_fault(unmet)
    evidence = _evidence(unmet, width)
    if unmet.step.probe and len(done) > 1:  # The run before it may have failed the wrong way.
        evidence += plays.task_details(done[-2].observation.fatal_tasks, width)
    return _cause(evidence, _locate(unmet, suspects) + advice, width)


def give_reason(unmet: StepResult, width: int) -> list[str]:
    """One line, for a requirement that is not the first unmet one."""
    lines = explain_step(unmet, [unmet], 1000)
    evidence = lines[: lines.index("")] if "" in lines[1:] else lines
    return [Styled(layout.shorten(f"  {' '.join(' '.join(evidence).split())}", width), "dim")]


def _first_wrong_reading(unmet: StepResult) -> Reading | None:
    """In the author's order, which puts a cause before its effects."""
    wrong = {check.name for check in unmet.mismatches}
    readings = unmet.step.probe.read if unmet.step.probe else {}
    return next((readings[name] for name in readings if name in wrong), None)


def _evidence(unmet: StepResult, width: int) -> list[str]:
    observation = unmet.observation
    if hidden := [change for change in observation.changes if change.is_hidden]:
        return [t("exercise.unreported"), *plays.file_changes(hidden)]
    details, first = screen.evidence(unmet, width), unmet.mismatches[0]
    if not unmet.step.play:
        return screen.unmet_checks(unmet) + details
    if any(check.name == "evaluated" for check in unmet.mismatches):
        return [t("exercise.nothing_real")]
    is_about_a_value = first.kind in ("contains", "lacks") or first.name == "exit"
    return details if details and not is_about_a_value else screen.unmet_checks(unmet)


def _find_tasks_about(reading: Reading, tasks: Sequence[TaskResult]) -> list[TaskResult]:
    """Those that name the file, user or package that the probe reads."""
    words, found = set(re.findall(r"[\w./@-]+", reading.shell_line)), []
    for task in tasks:
        if words & {*task.paths, *(str(each.get("name")) for each in task.arguments)}:
            found.append(task)
    return found


def _find_tasks_at_fault(unmet: StepResult) -> list[TaskResult]:
    """The first that printed or changed something, where that is the fault."""
    observation, first = unmet.observation, unmet.mismatches[0]
    if first.kind == "lacks":
        return [task for task in observation.tasks if f"[{task.name}]" in str(first.actual)][:1]
    if not any(
        each.name in ("changed", FILES_CHANGED, HIDDEN_CHANGES) for each in unmet.mismatches
    ):
        return []
    if writers := {change.task for change in observation.changes if change.is_hidden}:
        return [task for task in observation.tasks if task.name in writers][:1]
    return observation.changed_tasks[:1]


def _locate(unmet: StepResult, tasks: Sequence[TaskResult]) -> str:
    """How advice about these tasks starts. The exercise's own are nothing for a student to edit."""
    answer, places = unmet.scenario.places.answer, []
    for task in tasks:
        if (
            answer
            and Path(task.source).absolute().is_relative_to(answer)
            and task.place not in places
        ):
            places.append(task.place)
    return f"{', '.join(places)}: " if 0 < len(places) <= MOST_PLACES else ""


def _cause(evidence: Sequence[str], words: str, width: int) -> list[str]:
    shown = layout.at_most(layout.fit(evidence, width), MOST_EVIDENCE)
    return [*shown, "", *layout.wrap(words, width, style="bold")]
