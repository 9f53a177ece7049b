"""The files that an exercise's steps read, among whatever else its author keeps beside them.

They go into the zip, into the sandbox, and into the key of a stored grade.
"""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from lab.homework import archives, exercise
from lab.scenario import load
from lab.scenario.fields import WORK_PREFIX
from lab.scenario.load import Scenario
from lab.scenario.model import Step
from lab.scenario.places import STARTER

# Beside a playbook or an inventory, Ansible finds these without being told their files' names.
_ANSIBLES_FOLDERS = (
    *("group_vars", "host_vars", "roles", "tasks", "vars", "files", "templates", "collections"),
    *("library", "module_utils", "filter_plugins", "lookup_plugins", "action_plugins"),
)
_WORD = re.compile(r"[\w./+-]+")


def find(scenario: Scenario, with_hidden: bool = True) -> set[Path]:
    """Without scenario.yml and the starter."""
    steps = scenario.definition.steps
    shown = [step for step in steps if with_hidden or not step.hidden]
    listed = filter(None, [scenario.definition.image, *exercise.section(scenario).files])
    implied = [scenario.folder / name for name in listed]
    for step in shown:
        if not step.play:
            continue
        for path in _named_by(scenario, [step]):
            implied += [path.parent / name for name in _ANSIBLES_FOLDERS]
    named = _follow(scenario, _named_by(scenario, shown))
    private = _follow(scenario, _named_by(scenario, steps)) - named
    return named | (_follow(scenario, implied) - private)


def read(scenario: Scenario) -> dict[Path, bytes]:
    return {path: archives.clean(path.read_bytes()) for path in sorted(find(scenario))}


def _named_by(scenario: Scenario, steps: Sequence[Step]) -> list[Path]:
    paths = []
    for step in steps:
        names = list(step.action.files)
        words = " ".join(step.play.args if step.play else [])
        if step.local:
            words = " ".join([step.local.run or "", *step.local.args])
        names += [word.lstrip("/") for word in _WORD.findall(words)]
        for name in names:
            if not name.startswith((WORK_PREFIX, f"{STARTER}/")):
                paths.append(scenario.folder / name)
    return [path for path in paths if os.path.exists(path)]  # noqa: PTH110 (a word may be too long)


def _follow(scenario: Scenario, start: Iterable[Path]) -> set[Path]:
    """These files, those in these folders, and all that any of them names."""
    waiting, seen, files = list(start), {scenario.folder / load.FILE_NAME}, set()
    while waiting:
        path = Path(os.path.normpath(waiting.pop()))
        is_around = scenario.folder.is_relative_to(path)
        if path in seen or is_around or path.is_relative_to(scenario.folder / STARTER):
            continue
        seen.add(path)
        if path.is_dir():
            waiting += [each for each in path.iterdir() if not archives.is_clutter(each.name)]
        elif path.is_file():
            files.add(path)
            waiting += _named_in(path, scenario.folder)
    return files


def _named_in(path: Path, home: Path) -> list[Path]:
    content = path.read_bytes()
    code = "" if b"\0" in content else re.sub(r"(?m)^\s*#.*", "", content.decode(errors="replace"))
    places = {home, path.parent, *(path.parent / name for name in ("files", "templates", "vars"))}
    named: list[Path] = []
    for word in set(_WORD.findall(code)):
        name = word.lstrip("/")  # As after {{ playbook_dir }}.
        # A plain word may well be the name of a folder by chance.
        is_there = os.path.exists if "/" in name else os.path.isfile
        named += filter(is_there, [place / name for place in places])
        named += filter(os.path.isfile, [path.parent / f"{name}.py"])
        named += filter(os.path.isdir, [path.parent / "roles" / name] if name.strip(".") else [])
    return named
