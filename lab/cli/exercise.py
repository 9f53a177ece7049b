"""`lab exercise list|start|hint|grade`."""

import shlex
from dataclasses import replace
from pathlib import Path
from typing import Literal

import click
from pydantic import BaseModel, NonNegativeInt

from lab.base import terminal
from lab.base.errors import BadInput
from lab.base.files import read_tree
from lab.base.i18n import t
from lab.base.saved import read_saved, write_saved
from lab.cli.base import Group, Session, command, shared_options
from lab.cli.folders import write_folder
from lab.cli.scenarios import show_list, show_run, show_title
from lab.render import layout
from lab.scenario import load, running
from lab.scenario.load import Scenario
from lab.scenario.model import STARTER, Exercise
from lab.stand.lifecycle import temporary_stand

PROGRESS_FILE = ".lab-exercise.json"
TASK_FILE = "TASK.md"

exercise_command = Group("exercise", params=shared_options())


class Progress(BaseModel):
    format: Literal[1]
    exercise: str  # A built-in name, or the absolute path of an instructor's own.
    hints_shown: NonNegativeInt = 0


def _find(name: str) -> tuple[Scenario, Exercise]:
    scenario = load.find(name, "exercises")
    if not scenario.definition.exercise:
        raise BadInput("exercise.not_one", name=name)
    return scenario, scenario.definition.exercise


def _progress(folder: Path) -> Progress:
    return read_saved(folder / PROGRESS_FILE, Progress, "lab exercise start")


def _started(start: Path) -> Path:
    for folder in (start.resolve(), *start.resolve().parents):
        if (folder / PROGRESS_FILE).is_file():
            return folder
    raise BadInput("exercise.not_started", path=start.resolve())


@command("list")
def list_all(session: Session) -> str:
    show_list(session, "exercises", t("exercise.start_hint"))
    return "ok"


@command("start")
@click.argument("name", metavar="NAME")
@click.argument("folder", metavar="[DIR]", type=Path, required=False)
def start(session: Session, name: str, folder: Path | None) -> str:
    scenario, exercise = _find(name)
    folder = folder or Path(scenario.name)
    if folder.resolve() == scenario.folder:
        raise BadInput("exercise.own_folder", path=folder)
    reference = name if name in load.built_in("exercises") else str(scenario.folder)
    if (folder / PROGRESS_FILE).exists() and (other := _progress(folder).exercise) != reference:
        raise BadInput("exercise.other", path=folder, name=other)
    task = f"# {scenario.definition.title}\n\n{exercise.task}\n\n{t('exercise.how')}\n"
    progress = Progress(format=1, exercise=reference).model_dump_json(indent=2)
    contents = read_tree(scenario.folder / STARTER) | {
        TASK_FILE: task.encode(),
        PROGRESS_FILE: progress.encode(),
    }
    session.document["task"] = task
    session.show([*task.splitlines(), ""])
    write_folder(session, folder, contents, f"cd {shlex.quote(str(folder))} && lab exercise grade")
    return "ok"


@command("hint")
@click.argument("folder", metavar="[DIR]", type=Path, default=".")
def hint(session: Session, folder: Path) -> str:
    folder = _started(folder)
    progress = _progress(folder)
    hints = [str(each) for each in _find(progress.exercise)[1].hints]
    is_new = progress.hints_shown < len(hints)
    if is_new:
        progress.hints_shown += 1
        write_saved(folder / PROGRESS_FILE, progress.model_dump())
    shown = list(enumerate(hints[: progress.hints_shown], 1))
    session.document |= {"hints": [text for _, text in shown], "left": len(hints) - len(shown)}
    if not is_new:
        session.show([t("exercise.no_more_hints" if hints else "exercise.no_hints")])
    for place, text in shown[-1:] if is_new else shown:
        session.show(
            layout.wrap(text, terminal.width(), t("exercise.hint", place=place, count=len(hints)))
        )
    return "ok"


@command("grade")
@click.argument("folder", metavar="[DIR]", type=Path, default=".")
def grade(session: Session, folder: Path) -> str:
    folder = _started(folder)
    scenario = replace(_find(_progress(folder).exercise)[0], answer=folder)
    running.require_programs(scenario)
    show_title(session, scenario)
    with temporary_stand(session.stand) as stand:
        done = show_run(session, scenario, running.run(stand, scenario, session.verbose))
    unmet = [f"- {each.step.title}" for each in done if each.verdict != "match"]
    # A probe that cannot read what a wrong answer left is that answer's fault, not the lab's.
    verdict = "mismatch" if unmet else "match"
    session.show(
        [
            *layout.verdict(verdict, t(f"exercise.{verdict}"), terminal.width()),
            *layout.indent(unmet, 2),
        ]
    )
    return verdict


for subcommand in (list_all, start, hint, grade):
    exercise_command.add_command(subcommand)
