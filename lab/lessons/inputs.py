"""A fingerprint of what each step measures, so that a save can tell when it no longer applies.

Expectations and wording are left out: measurements are judged against those anew.
"""

import hashlib
import json
import os
import re
from pathlib import Path

from pydantic import BaseModel

from lab.scenario.fields import WORK_PREFIX
from lab.scenario.load import Scenario

MOST_FILES = 5000
_VARIABLES = ("group_vars", "host_vars")


def fingerprints(scenario: Scenario) -> dict[str, str]:
    by_step = {}
    for step in scenario.definition.steps:
        action = step.action
        assert isinstance(action, BaseModel)
        keys = action.model_dump(exclude_defaults=True, exclude={"read": {"__all__": {"label"}}})
        digest = hashlib.sha256(json.dumps(keys, sort_keys=True).encode())
        for name in action.files:
            if not name.startswith(WORK_PREFIX):
                for path in _find_used_files(scenario.places.file(name)):
                    digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
        by_step[step.id] = digest.hexdigest()[:16]
    return by_step


def _find_used_files(start: Path) -> list[Path]:
    """The file, the variables beside it, and the files and roles there that any of those names."""
    nearby = _files_under(start if start.is_dir() else start.parent)
    if start.is_dir():
        return nearby
    parts = {path: path.relative_to(start.parent).parts for path in nearby if path != start}
    used = [start, *(path for path in parts if parts[path][0] in _VARIABLES)]
    for path in used:  # It grows on the way.
        code = re.sub(r"(?m)^\s*#.*", "", path.read_text("utf-8", errors="replace"))
        words = set(re.findall(r"[\w.-]+", code))
        for other, (first, *rest) in parts.items():
            is_named = other.name in words or (first == "roles" and rest[:1] and rest[0] in words)
            if is_named and other not in used:
                used.append(other)
    return used


def _files_under(folder: Path) -> list[Path]:
    """Its files, apart from those of other scenarios, which have the same names."""
    files: list[Path] = []
    for root, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        if root != str(folder) and "scenario.yml" in names:
            folders.clear()
            continue
        for name in sorted(names):
            if Path(root, name).is_file():
                files.append(Path(root, name))
        if len(files) > MOST_FILES:
            break
    return files
