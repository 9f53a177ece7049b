"""`lab exercise grade`."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lab.base import processes, terminal
from lab.base.errors import CannotMeasure, LabError
from lab.base.i18n import t
from lab.facts.verdict import Verdict
from lab.features.exercise import causes, grader
from lab.features.keeping import keepable_stand
from lab.features.playbook import settings
from lab.features.reports import reporting
from lab.features.result import Result
from lab.features.session import Session
from lab.measure.ansible import console, runner
from lab.measure.ansible.readable import require_playbook
from lab.proof.diagnosis import diagnose
from lab.proof.diagnosis.problem import ProjectPaths
from lab.proof.trial import Trial
from lab.render import junit, layout, steps
from lab.scenario import running
from lab.scenario.load import Scenario
from lab.scenario.model import Step
from lab.scenario.result import ScenarioResult, StepResult
from lab.stand import access
from lab.stand.lifecycle import Stand

SYNTAX_SECONDS = 60


@dataclass(frozen=True)
class Options:
    folder: Path
    exercise: str | None
    keep: bool
    junit: Path | None


@dataclass
class Grade(Result):
    run: ScenarioResult
    cause: list[str] = field(default_factory=list)
    kept_stand: str | None = None

    @property
    def verdict(self) -> Verdict:
        # A probe that cannot read what a wrong answer left is that answer's fault, not the lab's.
        return Verdict.of(not self.cause)

    @property
    def not_reached(self) -> list[Step]:
        return self.run.scenario.definition.steps[len(self.run.steps) :]

    def fields(self) -> dict[str, Any]:
        scenario = self.run.scenario
        run = self.run.as_json()
        if self.cause and self.not_reached:
            run["status"] = Verdict.MISMATCH
        fields = {
            "scenarios": [run],
            "grader": {"path": str(scenario.folder), "built_in": grader.is_built_in(scenario)},
            "not_reached": [step.id for step in self.not_reached],
            "cause": "\n".join(self.cause) or None,
        }
        return fields | ({"stand": self.kept_stand} if self.kept_stand else {})

    def lines(self, width: int) -> list[str]:
        if not self.cause:
            return ["", *layout.verdict(self.verdict, t("exercise.match"), width)]
        lines = []
        for step in self.not_reached:
            if step.expect.is_stated:
                lines += _requirement("exercise.not_reached", step, width, "dim")
        unmet = next((each.step.title for each in self.run.steps if not each.matches), None)
        heading = t("exercise.mismatch", title=unmet) if unmet else t("exercise.not_loaded")
        return [*lines, "", *layout.wrap(heading, width, style="bold red"), *self.cause]

    def junit(self, error: str) -> bytes:
        loads = Verdict.of(bool(self.run.steps or not self.cause))
        cases = [junit.Case("syntax", loads, t("exercise.not_loaded"), self.cause)]
        detail = self.cause
        for each in self.run.steps:
            verdict, summary = Verdict.of(each.matches), str(each.step.title)
            if not (each.matches or self.cause):  # It ended in an error that is not the answer's.
                verdict, summary = Verdict.UNMEASURED, error
            seconds = each.observation.seconds
            cases.append(junit.Case(each.step.id, verdict, summary, detail, seconds))
            detail = detail if each.matches else []  # The cause is that of the first.
        for step in self.not_reached:
            verdict = Verdict.UNMEASURED if error else Verdict.SKIPPED
            cases.append(junit.Case(step.id, verdict, error or t("exercise.not_reached")))
        return junit.report(self.run.scenario.name, cases)


def _requirement(word: str, step: Step, width: int, style: str) -> list[str]:
    words = [t(key) for key in ("exercise.met", "exercise.unmet", "exercise.not_reached")]
    return layout.wrap(str(step.title), width, layout.pad(t(word), layout.widest(words) + 2), style)


def grade(session: Session, options: Options) -> Grade:
    scenario = grader.find_scenario(options.folder, options.exercise)
    running.require_programs(scenario)
    session.show(steps.title(scenario, terminal.width()))
    if not grader.is_built_in(scenario):
        session.show(layout.wrap(t("exercise.grader", path=scenario.folder), terminal.width()))
    for warning in scenario.warnings:
        terminal.note(str(warning))
    result = Grade(ScenarioResult(scenario))
    with (
        reporting(result, options.junit, result.junit),
        keepable_stand(session, options.keep, result) as stand,
    ):
        config = settings.find(scenario.places.workdir)
        result.cause = _syntax_error(stand, scenario, config)
        if not result.cause:
            _run(session, stand, config, result)
    return result


def _syntax_error(stand: Stand, scenario: Scenario, answer_config: settings.Settings) -> list[str]:
    places = scenario.places
    plays = [step.play for step in scenario.definition.steps if step.play and step.play.uses_answer]
    if not plays or not places.answer:
        return []
    playbook = places.file(plays[0].playbook)
    require_playbook(playbook)
    access.write_settings(stand.folder, {})
    config = access.write_project_config(stand.folder, answer_config.sections)
    environment = stand.environment() | processes.FOR_ANSIBLE | {"ANSIBLE_CONFIG": str(config)}
    argv = [*runner.command(), "--syntax-check", places.shown(playbook), *plays[0].args]
    output = processes.run(argv, places.answer, environment, SYNTAX_SECONDS)
    if not output.exit:
        return []
    error = console.extract_errors(output.stderr or output.stdout)
    paths = ProjectPaths([places.answer], answer_config.collections_path)
    _require_within_limits(diagnose.explain_load_error(error, paths))
    return causes.explain_syntax_error(error, terminal.width())


def _run(session: Session, stand: Stand, config: settings.Settings, result: Grade) -> None:
    scenario, width = result.run.scenario, terminal.width()
    trial = Trial(stand, session.verbose)
    paths = ProjectPaths([scenario.places.workdir], config.collections_path)
    for step in running.run(trial, scenario, config.sections):
        result.run.steps.append(step)
        if step.step.play and step.has_crashed:
            _require_within_limits(diagnose.find_obstacle(trial.runs, paths))
        _require_prepared(result.run.steps, width)
        session.show(_lines(step, width, session.verbose))
        if not step.matches and not result.cause:
            result.cause = causes.explain_step(step, result.run.steps, width)
        if step.step.play and step.has_crashed:
            return  # What follows would only fail for the same reason.


def _require_within_limits(obstacle: LabError | None) -> None:
    """An answer that cannot be used is graded like any other. A limit of ours is not graded."""
    if isinstance(obstacle, CannotMeasure):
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


def _lines(step: StepResult, width: int, in_full: bool) -> list[str]:
    if in_full:
        return steps.step_lines(step, width, in_full)
    if not step.matches:
        return _requirement("exercise.unmet", step.step, width, "red")
    return (
        _requirement("exercise.met", step.step, width, "green")
        if step.step.expect.is_stated
        else []
    )
