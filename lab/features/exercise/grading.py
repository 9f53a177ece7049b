"""Running an exercise's steps on one answer, and telling its faults from the lab's."""

import functools
import shlex
from collections.abc import Callable
from dataclasses import dataclass

from lab.base import processes, terminal
from lab.base.errors import BadInput, CannotMeasure, LabError
from lab.base.files import read_tree
from lab.base.i18n import t
from lab.facts.observation import RUN
from lab.features.exercise import answers, causes
from lab.features.exercise.folder import public_files
from lab.features.exercise.grade import Grade
from lab.features.playbook import settings
from lab.measure.ansible import console, runner
from lab.measure.ansible.readable import require_playbook
from lab.proof.diagnosis import diagnose
from lab.proof.diagnosis.problem import ProjectPaths
from lab.proof.trial import Trial
from lab.render import layout, steps
from lab.scenario import load, running
from lab.scenario.load import Scenario
from lab.scenario.places import STARTER
from lab.scenario.result import StepResult
from lab.stand import access
from lab.stand.controller import Controller
from lab.stand.lifecycle import Stand

SYNTAX_SECONDS = 60
NO_SUCH_PROGRAM = 127
_TOO_SLOW = ("play.too_slow", "stand.local_too_slow")
_ANSWERS_FAULTS = (*_TOO_SLOW, "play.no_snapshot", "play.vars_prompt", "play.pause_prompt")


@dataclass(frozen=True)
class Settings:
    is_isolated: bool = False
    timeout: int | None = None  # For each step that runs the answer.
    last_step: str | None = None


def run(
    stand: Stand,
    result: Grade,
    chosen: Settings,
    on_step: Callable[[StepResult], None] = lambda _: None,
    stream: bool = False,
) -> None:
    """Fills the result in. Raises only where the answer cannot be graded."""
    scenario = result.run.scenario = _with_timeout(result.run.scenario, chosen.timeout)
    answer = scenario.places.workdir
    config = settings.find(answer, is_trusted=not chosen.is_isolated)
    # The controller has no collections from this machine's home folder.
    collections = config.collections_path or (str(answer) if chosen.is_isolated else None)
    paths = ProjectPaths([answer], collections)
    access.write_settings(stand.folder, {})
    if chosen.is_isolated:
        _isolate(stand, scenario)
    else:
        running.require_programs(scenario)
    try:
        if error := _find_syntax_error(stand, scenario, config, chosen.timeout):
            _require_within_limits(diagnose.explain_load_error(error, paths), stand)
            result.explain = functools.partial(causes.explain_syntax_error, error)
            return
        trial = Trial(stand, stream)
        for step in running.run(trial, scenario, config.sections):
            _judge_step(step, result, trial, paths)
            on_step(step)
            # After a failed run, what follows would only fail for the same reason.
            if (step.step.play and step.has_crashed) or step.step.id == chosen.last_step:
                return
    except LabError as error:
        if not _blame_the_answer(error, result, chosen.timeout):
            raise


def _with_timeout(scenario: Scenario, seconds: int | None) -> Scenario:
    limited = []
    for step in scenario.definition.steps:
        is_limited = seconds and step.action.uses_answer
        limited.append(step.model_copy(update={"timeout": seconds}) if is_limited else step)
    return scenario.with_steps(limited)


def _isolate(stand: Stand, scenario: Scenario) -> None:
    """The controller gets the answer and the exercise's own files, but not what is expected."""
    answer, files = scenario.places.workdir, {}
    for name, content in public_files(scenario).items():
        if name != load.FILE_NAME and not name.startswith(f"{STARTER}/"):
            files[scenario.folder / name] = answers.clean(content)
    files[scenario.folder / ".keep"] = b""  # Commands run in this folder.
    for name, content in {".keep": b"", **read_tree(answer)}.items():
        files[answer / name] = content
    stand.controller = Controller(stand.containers, stand.folder, files)
    for need in scenario.definition.requires:
        script = " || ".join(f"command -v {shlex.quote(name)}" for name in need.any_of)
        if stand.run_program(["sh", "-c", script], answer, {}, SYNTAX_SECONDS).exit:
            raise CannotMeasure("exercise.no_program", detail=" / ".join(need.any_of))


def _find_syntax_error(
    stand: Stand, scenario: Scenario, answer_config: settings.Settings, timeout: int | None
) -> str:
    places = scenario.places
    plays = []
    for step in scenario.definition.steps:
        if step.play and step.play.uses_answer:
            plays.append(step.play)
    if not plays:
        return ""
    playbook = places.file(plays[0].playbook)
    require_playbook(playbook)
    config = access.write_project_config(stand.folder, answer_config.sections)
    variables = {"ANSIBLE_CONFIG": str(config)} | (
        {} if stand.controller else processes.FOR_ANSIBLE
    )
    program = ["ansible-playbook"] if stand.controller else runner.command()
    argv = [*program, "--syntax-check", places.shown(playbook), *plays[0].args]
    output = stand.run_program(argv, places.workdir, variables, timeout or SYNTAX_SECONDS)
    return console.extract_errors(output.stderr or output.stdout) if output.exit else ""


def _judge_step(step: StepResult, result: Grade, trial: Trial, paths: ProjectPaths) -> None:
    result.run.steps.append(step)
    if step.step.play and step.has_crashed:
        _require_within_limits(diagnose.find_obstacle(trial.runs, paths), trial.stand)
    lacks_program = step.step.local and step.observation.get(RUN, "exit") == NO_SUCH_PROGRAM
    is_students = step.step.local and (step.step.local.script or "").startswith(f"{STARTER}/")
    if lacks_program and trial.stand.controller and not (step.matches or is_students):
        raise CannotMeasure("exercise.no_program", step.observation.problems[RUN]["exit"])
    _require_prepared(result.run.steps, terminal.width())
    if not step.matches and not result.explain:
        result.explain = functools.partial(causes.explain_step, step, list(result.run.steps))


def _blame_the_answer(error: LabError, result: Grade, timeout: int | None) -> bool:
    """Whether the error is a hang, a prompt or a broken node, in a step that ran the answer."""
    waiting = result.not_reached
    is_syntax_check = not result.run.steps and error.key == "stand.local_too_slow"
    step = next((each for each in waiting if each.action.uses_answer), None)
    if error.key not in _ANSWERS_FAULTS or not step or not (is_syntax_check or step is waiting[0]):
        return False
    result.cut_short_at = step
    if error.key in _TOO_SLOW:
        result.timeout = timeout or 0
        key = "exercise.hung_at" if error.values.get("task") else "exercise.hung"
        error = BadInput(key, "", **error.values)
    if not result.explain:
        result.explain = lambda width: layout.wrap(str(error), width, style="bold")
    return True


def _require_within_limits(obstacle: LabError | None, stand: Stand) -> None:
    """An answer that cannot be used is graded like any other. A limit of ours is not graded."""
    if not isinstance(obstacle, CannotMeasure):
        return
    if stand.controller and obstacle.key in ("limit.collection", "limit.role", "limit.library"):
        raise CannotMeasure("exercise.not_in_controller", name=obstacle.values["name"])
    # The usual advice names options that grading lacks.
    if obstacle.hint and obstacle.key != "limit.network":
        obstacle.hint = t("exercise.beyond_limit")
    raise obstacle


def _require_prepared(done: list[StepResult], width: int) -> None:
    """A step that only prepares, and fails before the answer is touched, says nothing about it."""
    last = done[-1]
    # A local program can read the answer without naming it.
    may_be_the_answer = any(each.step.local or each.step.action.uses_answer for each in done)
    if last.matches or last.step.expect.is_stated or may_be_the_answer:
        return
    evidence = steps.evidence(last, width - 2) or steps.unmet_checks(last)
    raise CannotMeasure("exercise.not_set_up", "\n".join(evidence), step=last.step.title)
