"""A student's exercise folder: starting one, finding it again, and the hints shown so far."""

import os
import posixpath
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, NonNegativeInt

from lab.base.errors import BadInput
from lab.base.files import read_tree, write_new
from lab.base.i18n import t
from lab.base.saved import read_saved, write_saved
from lab.features.exercise import archives
from lab.features.result import Result
from lab.features.scaffold import Scaffold
from lab.features.scenarios import Listing
from lab.render import layout
from lab.scenario import load
from lab.scenario.load import Scenario
from lab.scenario.model import Exercise
from lab.scenario.places import STARTER

PROGRESS_FILE = ".lab-exercise.json"
TASK_FILE = "TASK.md"
# In a folder started from a zip, it holds the exercise.
PACKED_FOLDER = ".lab-exercise"
AUTHORS_FOLDERS = ("solution", "wrong")


class Progress(BaseModel):
    """A stored format."""

    format: Literal[1]
    exercise: str  # A built-in name, an absolute path, or a path in PACKED_FOLDER.
    hints_shown: NonNegativeInt = 0


@dataclass
class Started(Scaffold):
    task: str

    def fields(self) -> dict[str, Any]:
        return {"task": self.task, **super().fields()}

    def lines(self, width: int) -> list[str]:
        return [*layout.fit(self.task.splitlines(), width), "", *super().lines(width)]


@dataclass
class Hints(Result):
    shown: list[str]
    total: int
    last_is_new: bool

    def fields(self) -> dict[str, Any]:
        return {"hints": self.shown, "left": self.total - len(self.shown)}

    def lines(self, width: int) -> list[str]:
        numbered = list(enumerate(self.shown, 1))
        if self.last_is_new:
            lines, numbered = [], numbered[-1:]
        else:
            lines = [t("exercise.no_more_hints" if self.total else "exercise.no_hints")]
        for place, text in numbered:
            lines += layout.wrap(text, width, t("exercise.hint", place=place, count=self.total))
        return lines


def find(name: str) -> tuple[Scenario, Exercise]:
    if name.lower().endswith(".zip") and Path(name).is_file():
        name = str(_unpack(Path(name)))
    scenario = load.find(name, "exercises")
    if not scenario.definition.exercise:
        raise BadInput("exercise.not_one", name=name)
    return scenario, scenario.definition.exercise


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "cm-lab"


def _unpack(path: Path) -> Path:
    """Once for each content, where every later command finds it."""
    files = archives.read_all(archives.list_zip(path, str(path)))
    tops = [name for name in files if posixpath.basename(name) == load.FILE_NAME]
    if not tops:
        raise BadInput("exercise.not_packed", path=path)
    top = posixpath.dirname(min(tops, key=len))
    home = cache_folder() / archives.digest(files) / ("" if top else path.stem)
    write_new(home, files)
    return home / top


def public_files(scenario: Scenario) -> dict[str, bytes]:
    """All of an exercise that a student may see."""
    files = {}
    for name, content in read_tree(scenario.folder).items():
        if name.partition("/")[0] not in AUTHORS_FOLDERS and not archives.is_clutter(name):
            files[name] = content
    return files


def locate(folder: Path, reference: str) -> str:
    """What `find` takes, for the exercise that a folder's progress file names."""
    is_packed = reference.startswith(f"{PACKED_FOLDER}/") and ".." not in reference
    return str(folder / reference) if is_packed else reference


def read_progress(folder: Path) -> Progress:
    return read_saved(folder / PROGRESS_FILE, Progress, "lab exercise start")


def enclosing(start: Path) -> Path:
    """The exercise folder that `start` is in, at any depth."""
    for folder in (start.resolve(), *start.resolve().parents):
        if (folder / PROGRESS_FILE).is_file():
            return folder
    raise BadInput("exercise.not_started", path=start.resolve())


def list_all() -> Listing:
    return Listing("exercises", load.listed("exercises"), t("exercise.start_hint"))


def start(name: str, folder: Path | None) -> Started:
    scenario, exercise = find(name)
    folder = folder or Path(scenario.name)
    if folder.resolve() == scenario.folder:
        raise BadInput("exercise.own_folder", path=folder)
    reference = name if name in load.built_in("exercises") else str(scenario.folder)
    contents = read_tree(scenario.folder / STARTER)
    if scenario.folder.is_relative_to(cache_folder().resolve()):  # It came as a zip.
        reference = f"{PACKED_FOLDER}/{scenario.name}"
        for file_name, content in public_files(scenario).items():
            contents[f"{reference}/{file_name}"] = content
    if (folder / PROGRESS_FILE).exists():
        other = read_progress(folder).exercise
        if other != reference:
            raise BadInput("exercise.other", path=folder, name=other)
    task = f"# {scenario.definition.title}\n\n{exercise.task}\n\n{t('exercise.how')}\n"
    progress = Progress(format=1, exercise=reference).model_dump_json(indent=2)
    contents |= {TASK_FILE: task.encode(), PROGRESS_FILE: progress.encode()}
    next_step = f"cd {shlex.quote(str(folder))} && lab exercise try"
    return Started(folder, *write_new(folder, contents), next_step, task)


def hint(folder: Path) -> Hints:
    folder = enclosing(folder)
    progress = read_progress(folder)
    hints = [str(each) for each in find(locate(folder, progress.exercise))[1].hints]
    is_new = progress.hints_shown < len(hints)
    if is_new:
        progress.hints_shown += 1
        write_saved(folder / PROGRESS_FILE, progress.model_dump())
    return Hints(hints[: progress.hints_shown], len(hints), is_new)
