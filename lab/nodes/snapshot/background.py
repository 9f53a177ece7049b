"""Telling a running service's writes from the playbook's. Pure.

A node cannot say who wrote a file, so this goes by evidence, file by file: a whole folder is never
excused, and neither is a file that a task's own command writes to.
"""

import posixpath
import re
from collections.abc import Sequence

from lab.core.observation import TaskResult
from lab.nodes.snapshot.reading import Snapshot
from lab.nodes.snapshot.units import SYSTEMD_UNIT_PREFIXES

_STATE_FOLDERS = ("/var/lib/", "/var/log/", "/var/cache/", "/var/spool/", "/var/tmp/")
_SCRATCH_FOLDERS = ("/run/", "/tmp/", "/dev/shm/")
_SCHEDULES = ("/etc/cron.d/", "/etc/crontab", "/var/spool/cron/")
FIRST_LOGIN_UID = 1000
_BLANK_NODE_PROCESSES = re.compile(
    r"systemd|sd-pam|dbus-daemon|/cron\b|node-entrypoint|^sleep 86400|^$"
)
_WRITES = r"(>|\b(tee|touch|truncate|cp|mv|rm|ln|install|dd|sed +-\w*i)\b[^|;&\n]*?)"


def writes_to(task: TaskResult, path: str) -> bool:
    """Whether the task's arguments or command say that it writes to the path."""
    if task.command:
        folders = re.findall(r"\bcd +(/[\w./@-]+)", task.command)
        for each in task.arguments:
            if "chdir" in each:
                folders.append(str(each["chdir"]))
        for folder in folders:
            if _says_it_writes(task.command, posixpath.relpath(path, folder)):
                return True
        return _says_it_writes(task.command, path)
    return task.changed and path in task.paths


def _says_it_writes(command: str, path: str) -> bool:
    return bool(
        re.search(rf"{_WRITES}[\s'\"=]*(?<![\w./-])(\./)?{re.escape(path)}(?![\w./-])", command)
    )


class Background:
    """The daemons that ran from before a play to after it, and the jobs on a schedule."""

    def __init__(self, before: Snapshot, after: Snapshot, tasks: Sequence[TaskResult]) -> None:
        self._tasks = tasks
        self._entries = before.entries | after.entries
        self._open: set[str] = set()
        self._accounts = set()
        commands = []
        for key in before.daemons.keys() & after.daemons.keys():
            daemon = after.daemons[key]
            self._open.update(before.daemons[key].writes_to, daemon.writes_to)
            command = " ".join(daemon.words)
            if not _BLANK_NODE_PROCESSES.search(command):
                commands.append(command)
                self._accounts.add(daemon.uid)
        self._accounts -= {0, FIRST_LOGIN_UID}
        commands += _scheduled(after)
        self.is_busy = bool(commands)
        scripts = [after.text(path) for path in _find_paths("\n".join(commands))]
        self._words = "\n".join([*commands, *scripts])
        self._mentioned = _find_paths(self._words)

    def wrote(self, path: str, writer: TaskResult | None) -> bool:
        # A new pid file is how a restart shows on a light node.
        if path.startswith("/etc/") or path.endswith(".pid"):
            return False
        if any(writes_to(task, path) for task in self._tasks):
            return False
        if path in self._open:
            return True
        if path.startswith(_STATE_FOLDERS + _SCRATCH_FOLDERS):
            entry = self._entries[path]
            if entry.uid in self._accounts or self._is_mentioned(path):
                return True
        # Elsewhere, a file that is only named is more likely its program or its config.
        elif path in self._mentioned and (
            path.endswith(".log") or _says_it_writes(self._words, path)
        ):
            return True
        return self.is_busy and not (writer and writer.may_write)

    def _is_mentioned(self, path: str) -> bool:
        """Whether a daemon or a job names the file, or the folder that it keeps files in."""
        folder = posixpath.dirname(path)
        is_shared = f"{folder}/" in _STATE_FOLDERS + _SCRATCH_FOLDERS
        return path in self._mentioned or (folder in self._mentioned and not is_shared)


def is_at_rest(snapshot: Snapshot) -> bool:
    """Whether nothing runs on the node that could change it. systemd always has timers."""
    return not (snapshot.units or Background(snapshot, snapshot, []).is_busy)


def _scheduled(snapshot: Snapshot) -> list[str]:
    commands = []
    for path, entry in snapshot.entries.items():
        if path.startswith(_SCHEDULES) and entry.text and path != "/etc/cron.d/e2scrub_all":
            for line in entry.text.splitlines():
                if re.match(r"\s*[\d*@]", line) and "run-parts" not in line:
                    commands.append(line)
    for name, unit in snapshot.units.items():
        if unit.on_demand and not name.startswith(SYSTEMD_UNIT_PREFIXES) and unit.started:
            commands += unit.files
    return commands


def _find_paths(text: str) -> set[str]:
    return {path.rstrip("/") for path in re.findall(r"/[\w./@-]+", text)}
