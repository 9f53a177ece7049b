"""Which exercise a folder is graded by. A handed-in folder must not get to choose in secret."""

from dataclasses import replace
from pathlib import Path

from lab.base import assets
from lab.base.errors import BadInput
from lab.features.exercise import archives
from lab.features.exercise.folder import PROGRESS_FILE, enclosing, find, locate, read_progress
from lab.scenario import load
from lab.scenario.load import Scenario
from lab.scenario.places import Places


def find_scenario(folder: Path, chosen: str | None) -> Scenario:
    """With the student's folder in place of starter/. `chosen` is the caller's own choice."""
    if (chosen or folder.suffix) and not folder.exists():
        raise BadInput("exercise.no_folder", path=folder)
    chosen = chosen or (_built_in_named_inside(folder) if folder.is_file() else None)
    folder = folder.resolve() if chosen else enclosing(folder)
    name = chosen or locate(folder, read_progress(folder).exercise)
    built_in = load.built_in("exercises")
    if name in built_in and built_in[name].is_relative_to(folder):
        # The folder poses as a lesson folder, with an exercise of that name in it.
        name = str(assets.SHIPPED / "demo/exercises" / name)
    elif not (chosen or name in built_in or Path(name).is_absolute()):
        raise BadInput("exercise.relative_grader", path=folder / PROGRESS_FILE, name=name)
    scenario, _ = find(name)
    return with_answer(scenario, folder)


def with_answer(scenario: Scenario, folder: Path) -> Scenario:
    return replace(scenario, places=Places(scenario.folder, workdir=folder, answer=folder))


def _built_in_named_inside(path: Path) -> str:
    """A zip of a started folder may name a built-in exercise, and no other."""
    files = archives.read_all(archives.list_zip(path, str(path)))
    for name, content in files.items():
        for exercise in load.built_in("exercises") if name.endswith(PROGRESS_FILE) else []:
            if f'"{exercise}"'.encode() in content:
                return exercise
    raise BadInput("exercise.name_it")


def is_built_in(scenario: Scenario) -> bool:
    return scenario.folder.parent == assets.SHIPPED / "demo/exercises"
