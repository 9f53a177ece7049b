"""`lab exercise try`: the student's own stand, as the task describes it."""

import contextlib
import os
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import Any

from lab.core import terminal
from lab.core.i18n import t
from lab.core.result import Result, carrying
from lab.core.session import Session
from lab.core.verdict import Verdict
from lab.homework import exercise, isolation, outline, practice, progress, trust
from lab.homework.practice import Practice
from lab.nodes.stand import Stand, locked_stand
from lab.proof.trial import Trial
from lab.render import layout
from lab.scenario import running, screen
from lab.scenario.actions.play import PlayAction
from lab.scenario.commands import confirm_replacing
from lab.scenario.fields import WORK_PREFIX
from lab.scenario.load import Scenario
from lab.scenario.model import Step
from lab.scenario.places import STARTER
from lab.scenario.result import ScenarioResult, StepResult


@dataclass
class Prepared(Result):
    stand: str
    run: ScenarioResult
    next_step: str

    @property
    def verdict(self) -> Verdict:
        return Verdict.OK if self.run.verdict is Verdict.MATCH else Verdict.UNMEASURED

    def fields(self) -> dict[str, Any]:
        return {"stand": self.stand, "scenarios": [self.run.as_json()]}

    def lines(self, width: int) -> list[str]:
        if self.verdict is not Verdict.OK:
            return layout.verdict(self.verdict, t("exercise.not_prepared"), width)
        return [
            "",
            *layout.wrap(t("exercise.prepared"), width),
            t("scenario.next", command=self.next_step),
        ]


def prepare(session: Session, folder: Path) -> Prepared:
    scenario = progress.find_exercise(folder, None)
    trust.ask_once([scenario])
    run = plan(scenario)
    result = Prepared(session.stand, run, _how_to_play(session, scenario))

    def show(step: StepResult) -> None:
        session.show(screen.step_lines(step, terminal.width(), session.verbose))

    with carrying(result), locked_stand(session.stand) as stand:
        confirm_replacing(session, stand)
        session.show(screen.title(scenario, terminal.width()))
        if not trust.is_trusted(scenario):
            session.show(layout.wrap(t("exercise.not_trusted"), terminal.width()))
        set_up(stand, scenario, run, show, session.verbose)
    return result


def plan(scenario: Scenario) -> ScenarioResult:
    """Make an empty result for the steps that come before the first use of the answer."""
    if trust.is_trusted(scenario):
        running.require_programs(scenario)
    return ScenarioResult(scenario.with_steps(_list_preparing_steps(scenario)))


def _list_preparing_steps(scenario: Scenario) -> list[Step]:
    steps = list(takewhile(lambda step: not step.action.uses_answer, scenario.definition.steps))
    # A last reading is there for grading to compare with, and may show what is to be found.
    while steps[-1].probe and scenario.definition.is_compared_with(steps[-1]):
        steps.pop()
    return steps


def set_up(
    stand: Stand,
    scenario: Scenario,
    run: ScenarioResult,
    on_step: Callable[[StepResult], None],
    stream: bool = False,
) -> None:
    """Run the planned steps, and leave the stand to the student as their practice nodes."""
    with contextlib.ExitStack() as removal:
        if not trust.is_trusted(scenario):
            removal.callback(stand.containers.remove_sandbox)
            isolation.start_sandbox(stand, run.scenario, {})
        for step in running.run(Trial(stand, stream, is_users_playbook=False), run.scenario):
            run.steps.append(step)
            on_step(step)
    stand.claim()
    if run.verdict is Verdict.MATCH:
        found = Practice(answer=scenario.places.workdir, inventories=_list_inventories(scenario))
        for task in _find_tasks_with_the_same_nodes(scenario):
            found.shared_with[task.places.workdir] = _list_inventories(task)
        practice.record(stand.folder, found)


def _find_tasks_with_the_same_nodes(scenario: Scenario) -> list[Scenario]:
    """Find the tasks of this one's exam whose nodes are set up as its own are."""
    course = scenario.folder.parent
    if not outline.read(course).exam_minutes:
        return []
    tasks = []
    for task in exercise.load_course(course):
        if _sum_up_nodes(task) == _sum_up_nodes(scenario):
            tasks.append(exercise.with_answer(task, scenario.places.workdir.parent / task.name))
    return tasks


def _sum_up_nodes(scenario: Scenario) -> list[object]:
    summary: list[object] = [scenario.image]
    for step in _list_preparing_steps(scenario):
        summary.append(step.action)
        if step.action.files:  # Two tasks may have different files under one name.
            summary.append(scenario.folder)
    return summary


def _list_inventories(scenario: Scenario) -> list[Path]:
    """List the inventories of the answer's first play, or the student's own copies of them.

    Beside such a copy, the exercise's other inventories are those that test it on a newcomer.
    """
    for step in scenario.definition.steps:
        if step.play and step.play.uses_answer and not step.hidden:
            names = _name_inventories(step.play)
            own = []
            for name in names:
                in_starter = f"{STARTER}/{name.removeprefix(f'{STARTER}/')}"
                if (scenario.folder / in_starter).exists():
                    own.append(scenario.places.file(in_starter))
            return own or [scenario.places.file(name) for name in names]
    return []


def _name_inventories(play: PlayAction) -> list[str]:
    """Leave out an inventory that a step writes while grading, since practice has no such file."""
    return [name for name in play.inventory if not name.startswith(WORK_PREFIX)]


def _how_to_play(session: Session, scenario: Scenario) -> str:
    for step in scenario.definition.steps:
        play = step.play
        if play and play.uses_answer and play.playbook and not play.requirements:
            # The student has a copy of the playbook, even where grading takes the original.
            answer = scenario.places.workdir
            words = [os.path.relpath(answer / play.playbook.removeprefix(f"{STARTER}/"))]
            for name in _name_inventories(play):
                words += ["-i", os.path.relpath(scenario.places.file(name))]
            return f"lab play{session.stand_option} {shlex.join(words)}"
    return "lab exercise grade"
