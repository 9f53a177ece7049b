"""Why an answer did not pass: the evidence, then the place and what to try."""

from collections.abc import Sequence

from lab.core.i18n import t
from lab.core.observation import RUN
from lab.proof.diagnosis import diagnose
from lab.proof.diagnosis.modes import find_decimal_modes
from lab.render import layout, plays
from lab.scenario import screen
from lab.scenario.result import StepResult

MOST_EVIDENCE = 16


def explain_syntax_error(error: str, width: int) -> list[str]:
    words = diagnose.advise_on_load_error(error) or t("exercise.does_not_load")
    return _cause([line for line in error.splitlines() if line.strip()], words, width)


def explain_step(unmet: StepResult, done: Sequence[StepResult], width: int) -> list[str]:
    observation = unmet.observation
    advice = str(unmet.step.advice or t("exercise.see_task"))
    if RUN in observation.problems and unmet.step.play:
        return explain_syntax_error(observation.error_output, width)
    if observation.locked_out:
        return screen.closing(unmet, width)
    if claim := unmet.failed_claim:
        return _cause(screen.evidence(unmet, width), claim.cure, width)
    if unmet.has_crashed and observation.fatal_tasks:
        first = observation.fatal_tasks[0]
        same = [task for task in observation.fatal_tasks if task.key == first.key]
        words = diagnose.advise(observation) or f"{first.place}: {advice}"
        return _cause(plays.task_details(same, width), words, width)

    evidence = _evidence(unmet, width)
    tasks = []
    for step in done:
        tasks += step.observation.tasks
    if unmet.step.probe and (modes := find_decimal_modes(tasks)):
        return _cause(evidence, modes[0], width)
    if place := _place(unmet):
        advice = f"{place}: {advice}"
    return _cause(evidence, advice, width)


def _evidence(unmet: StepResult, width: int) -> list[str]:
    observation = unmet.observation
    if hidden := [change for change in observation.changes if change.is_hidden]:
        return plays.file_changes(hidden)
    if unmet.step.play and observation.get(RUN, "evaluated") == "no":
        return [t("exercise.nothing_ran" if not observation.tasks else "exercise.nothing_real")]
    details = screen.evidence(unmet, width)
    return details if unmet.step.play and details else screen.unmet_checks(unmet) + details


def _place(unmet: StepResult) -> str:
    """Of the first task that changed something, where that is the fault."""
    observation = unmet.observation
    writers = {change.task for change in observation.changes if change.is_hidden}
    for task in observation.tasks:
        if task.name in writers or (task.changed and not writers):
            return task.place
    return ""


def _cause(evidence: Sequence[str], words: str, width: int) -> list[str]:
    shown = layout.at_most(layout.fit(evidence, width), MOST_EVIDENCE)
    return [*shown, "", *layout.wrap(words, width, style="bold")]
