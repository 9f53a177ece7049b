"""`lab exercise grade`, for one answer."""

import contextlib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from lab.base import terminal
from lab.base.errors import BadInput, LabError
from lab.base.i18n import t
from lab.features.exercise import answers, archives, grader, grading, jobs
from lab.features.exercise.folder import PROGRESS_FILE, cache_folder
from lab.features.exercise.grade import Grade, requirement_lines
from lab.features.exercise.outcome import Outcome, State
from lab.features.keeping import keepable_stand
from lab.features.reports import reporting
from lab.features.session import Session
from lab.render import layout, steps
from lab.scenario.load import Scenario
from lab.scenario.result import ScenarioResult, StepResult


@dataclass(frozen=True)
class Options:
    folder: Path
    exercise: str | None
    keep: bool
    junit: Path | None
    isolated: bool
    timeout: int | None


def grade(session: Session, options: Options) -> Grade:
    scenario = grader.find_scenario(options.folder, options.exercise)
    if options.isolated and not (options.exercise or grader.is_built_in(scenario)):
        raise BadInput("exercise.name_it")  # The folder's own could build an image on this machine.
    session.show(steps.title(scenario, terminal.width()))
    if not grader.is_built_in(scenario):
        session.show(layout.wrap(t("exercise.grader", path=scenario.folder), terminal.width()))
    for warning in scenario.warnings:
        terminal.note(str(warning))

    def show(step: StepResult) -> None:
        if session.verbose:
            session.show(steps.step_lines(step, terminal.width(), in_full=True))
        elif step.step.expect.is_stated or not step.matches:
            state: State = "met" if step.matches else "unmet"
            session.show(requirement_lines(state, step.step, terminal.width()))

    result = Grade(ScenarioResult(scenario))
    with reporting(result, options.junit and options.junit.absolute(), result.junit):
        with _clean_answer(scenario, options) as folder:
            result.run.scenario = grader.with_answer(scenario, folder)
            with keepable_stand(session, options.keep, result) as stand:
                settings = grading.Settings(options.isolated, options.timeout)
                grading.run(stand, result, settings, show, session.verbose)
            if folder != scenario.places.workdir and result.explain:
                cause = result.cause  # It names files from the current folder, which is to go.
                result.explain = lambda _: cause
        if result.run.steps:
            result.starter = _grade_starter(session, scenario)
    return result


def _grade_starter(session: Session, scenario: Scenario) -> Outcome:
    """The answer has been judged, so a fault here costs only the exactness of its points."""
    try:
        with terminal.activity(t("exercise.trying_starter")):
            return jobs.Pool(session, scenario, cache_folder() / "starters").grade_starter()
    except (LabError, OSError) as error:
        terminal.note(t("exercise.starter_not_graded", reason=error))
        return Outcome()


@contextlib.contextmanager
def _clean_answer(scenario: Scenario, options: Options) -> Iterator[Path]:
    """The folder itself, if it can be graded as it is, or else a clean copy."""
    source = scenario.places.workdir
    must_be_copied = options.isolated or not source.is_dir()
    try:
        files = answers.read(archives.list_path(source), scenario)
    except BadInput as error:
        # One's own folder may hold anything beside the answer: links, big files, older copies.
        is_own = (source / PROGRESS_FILE).is_file() and not options.exercise
        is_in_doubt = error.key == "exercise.two_answers" and not is_own
        has_answer = all((source / name).exists() for name in answers.wanted_names(scenario))
        if must_be_copied or is_in_doubt or not has_answer:
            raise
        files = {}
    if not must_be_copied and all(_is_as_clean(source / name, files[name]) for name in files):
        yield source
        return
    with answers.written(files) as folder, contextlib.chdir(folder):
        yield folder


def _is_as_clean(path: Path, content: bytes) -> bool:
    if not path.is_file() or path.read_bytes() != content:
        return False
    return content.startswith((b"#!", b"\x7fELF")) or not os.access(path, os.X_OK)
