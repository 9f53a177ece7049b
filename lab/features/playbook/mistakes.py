"""Beginners' errors, known by Ansible's words, and what to try for each."""

import contextlib
import os
import re
from collections.abc import Sequence
from pathlib import Path

from lab.base.errors import BadInput
from lab.base.files import read_text
from lab.base.i18n import t
from lab.facts.observation import Observation, TaskResult
from lab.measure.ansible import complaints

# The first that fits wins.
TABLE = {
    "tab": r"Tabs are usually invalid|found a tab character|found character '\\t'",
    "braces": r"missing quotes around a template|found unhashable key",
    "handler": r"requested handler '(?P<name>[^']*)' was not found",
    "module": r"couldn't resolve module/action '(?P<name>[^']*)'",
    "argument": r"Unsupported parameters for \((?:\w+\.)*(?P<name>\w+)\)",
    "variable": r"'(?P<name>[^']*)' is undefined",
    "colon": r"Colons in unquoted values",
    "indentation": r"did not find expected|[Mm]apping values are not allowed"
    r"|could not find expected|conflicting action statements|is not a valid attribute for"
    r"|no module/action detected|must be a list of plays|malformed block",
    "become": r"Permission denied|not writable|Operation not permitted|are you root"
    r"|cannot lock /etc|Interactive authentication required|Access denied|Failed to lock apt",
}
# 0644 and the like reach us as 420, and look no different. These are nobody's octal.
_DECIMAL_MODE = re.compile(r"[67][0-7]{2}|5[5-7][0-7]|400|44[04]|500|1777")


def hint(words: str, task: TaskResult | None = None) -> str:
    """Empty for an error that is not in the table."""
    reasons = complaints.reasons(words)
    for mistake, pattern in TABLE.items():
        found = re.search(pattern, reasons)
        if found and (mistake != "become" or (task and not task.becomes)):
            return t(f"mistake.{mistake}", **found.groupdict())
    return ""


def after_load_failure(complaint: str) -> str:
    place = complaints.origin(complaint)
    words = hint(complaint)
    return f"{os.path.relpath(place)}: {words}" if place and words else words


def after_failure(seen: Observation) -> str:
    """Where the first task that failed is, and what to try, if the table knows."""
    for task in seen.fatal_tasks:
        if words := hint(task.message, task):
            return f"{place_of(task)}: {words}"
    return after_load_failure(seen.last_words)


def place_of(task: TaskResult) -> str:
    return os.path.relpath(task.source or "?")


def decimal_modes(tasks: Sequence[TaskResult]) -> list[str]:
    """Ansible sets such a mode without a word, so nothing fails until something reads the file."""
    found = []
    for task in tasks:
        for arguments in task.arguments:
            mode = arguments.get("mode")
            if isinstance(mode, int) and _DECIMAL_MODE.fullmatch(str(mode)):
                words = t("mistake.decimal_mode", mode=mode, octal=f"{mode:04o}")
                found.append(f"{_line_with(task, rf'mode: *{mode}')}: {words}")
    return list(dict.fromkeys(found))


def _line_with(task: TaskResult, pattern: str) -> str:
    file, _, first = place_of(task).rpartition(":")
    with contextlib.suppress(BadInput, ValueError):
        lines = read_text(Path(file)).unix_text.split("\n")
        for number in range(int(first), min(int(first) + 15, len(lines)) + 1):
            if re.search(pattern, lines[number - 1]):
                return f"{file}:{number}"
    return place_of(task)
