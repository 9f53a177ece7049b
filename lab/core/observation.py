"""What an action measured. Nothing here knows what was expected."""

import os
import re
from dataclasses import dataclass, field
from typing import Any, Literal

# None is a value that could not be read. It is never equal to anything.
Value = str | int | None
Table = dict[str, dict[str, Value]]

# Rows that stand beside the nodes' rows.
RUN = "run"
SUMMARY = "summary"

COUNTERS = ("ok", "changed", "failed", "skipped", "ignored", "rescued", "unreachable")
IN_RECAP = "in_recap"
HIDDEN_CHANGES = "hidden_changes"
LOGIN = "login"
FILES_CHANGED = "files_changed"
_PROVE_NOTHING = {
    *("setup", "gather_facts", "package_facts", "service_facts", "mount_facts", "set_fact"),
    *("debug", "assert", "fail", "pause", "meta", "add_host", "group_by", "set_stats"),
    *("include_vars", "include_tasks", "include_role", "validate_argument_spec"),
}
COMMANDS = ("command", "shell", "raw", "script", "expect")
SERVICE_MODULES = ("service", "systemd", "systemd_service", "sysvinit")
TaskStatus = Literal["ok", "changed", "skipped", "failed", "ignored", "unreachable"]
ChangeKind = Literal[
    "created",
    "deleted",
    "content",
    "attributes",
    "rewritten",
    "started",
    "stopped",
    "restarted",
    "reloaded",
]


@dataclass
class TaskResult:
    """One task on one host. `key` tells apart tasks that share a name."""

    key: str
    name: str
    host: str
    status: TaskStatus
    module: str = ""
    source: str = ""
    message: str = ""
    diff: str = ""
    changed: bool = False
    secret: bool = False
    error_hidden: bool = False
    on_controller: bool = False
    delegate: str = ""
    started: float = 0
    # What it describes, once for each item of a loop. May hold secrets.
    arguments: list[dict[str, Any]] = field(default_factory=list, repr=False)
    unmasked: str = field(default="", repr=False)  # The message, for matching and never to show.
    has_changed_when: bool = False
    ignores_check: bool = False  # It has check_mode: false.
    becomes: bool = False
    login: str = ""
    become_user: str = ""
    given_login: dict[str, str] = field(default_factory=dict)  # The project's own user and port.
    conditions: list[str] = field(default_factory=list)  # Each `when` on it or around it.
    registers: list[str] = field(default_factory=list)
    notifies: list[str] = field(default_factory=list)
    answers_to: list[str] = field(default_factory=list)  # Of a handler: its name and its topics.
    handles_failure: bool = False  # It has ignore_errors or failed_when.
    is_detached: bool = False  # It has async with poll: 0.
    template: str = ""  # The one in which it failed, perhaps with a line.
    defined_for: list[str] = field(default_factory=list)  # Who has the variable that it lacked.

    @property
    def node(self) -> str:
        """Where it ran. Empty for the user's own machine."""
        return "" if self.on_controller else self.delegate or self.host

    @property
    def runs_as(self) -> str:
        return (self.become_user or "root") if self.becomes else self.login

    @property
    def place(self) -> str:
        """Its file and line, from the current folder."""
        return os.path.relpath(self.source or "?")

    @property
    def is_debug_output(self) -> bool:
        return self.module == "debug" and bool(self.message)

    @property
    def short_module(self) -> str:
        return self.module.rpartition(".")[2]

    @property
    def command(self) -> str:
        lines = []
        if self.short_module in COMMANDS:
            for each in self.arguments:
                words = each.get("_raw_params") or each.get("cmd") or each.get("argv") or ""
                lines.append(words if isinstance(words, str) else " ".join(map(str, words)))
        return "\n".join(lines)

    @property
    def paths(self) -> list[str]:
        """The paths that the task names, in its arguments or its command."""
        paths = re.findall(r"(?<![\w./])/[\w./@+-]+", self.command)
        for arguments in self.arguments:
            for key in ("dest", "path", "name", "creates"):
                if str(arguments.get(key)).startswith("/"):
                    paths.append(str(arguments[key]))
        return paths

    @property
    def may_write(self) -> bool:
        """Whether it could have written something. A module that reports `ok` has not."""
        return self.changed or self.has_changed_when or self.short_module in COMMANDS

    @property
    def has_succeeded(self) -> bool:
        return self.status in ("ok", "changed") and not self.error_hidden

    @property
    def is_evaluated(self) -> bool:
        """Whether the task really looked at a node, and so can vouch for something."""
        return self.has_succeeded and self.module not in _PROVE_NOTHING and not self.on_controller

    def as_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "host": self.host,
            "status": self.status,
            "module": self.module,
            "source": self.source,
            "message": self.message,
            "diff": self.diff,
        }


@dataclass
class FileChange:
    node: str
    path: str
    kind: ChangeKind
    task: str = ""
    diff: str = ""
    is_hidden: bool = False  # Its task may write, and reported no change.

    def as_json(self) -> dict[str, Any]:
        return {
            "node": self.node,
            "path": self.path,
            "kind": self.kind,
            "task": self.task,
            "diff": self.diff,
        }


@dataclass(frozen=True)
class DeadService:
    unit: str
    task: TaskResult  # The one that started it, with the unit's journal as its message.


@dataclass
class Observation:
    """A table of row by property. `problems` says why a row failed or a value is missing."""

    values: Table
    nodes: list[str]
    seconds: float = 0
    commands: list[str] = field(default_factory=list)
    tasks: list[TaskResult] = field(default_factory=list)
    changes: list[FileChange] = field(default_factory=list)
    plays_without_hosts: list[str] = field(default_factory=list)
    problems: dict[str, dict[str, str]] = field(default_factory=dict)
    patterns_without_hosts: list[str] = field(default_factory=list)
    error_output: str = ""  # Of a play that failed: what Ansible said outside any task.
    locked_out: list[str] = field(default_factory=list)  # Nodes that accept no new login.
    # All that a play printed, for matching and never to show.
    console: str | None = field(default=None, repr=False)
    left_out: list[str] = field(default_factory=list)  # The hosts outside --limit.
    # Names of tasks, each with its host, that a `meta: end_play` or the like kept from running.
    cut_off: list[tuple[str, str]] = field(default_factory=list)
    dead_services: list[DeadService] = field(default_factory=list)

    def get(self, row: str, name: str) -> Value:
        return self.values.get(row, {}).get(name)

    def column(self, name: str) -> dict[str, Value]:
        return {node: self.get(node, name) for node in self.nodes}

    @property
    def properties(self) -> list[str]:
        names: dict[str, Value] = {}
        for node in self.nodes:
            names |= self.values.get(node, {})
        return list(names)

    @property
    def hosts(self) -> list[str]:
        """Those that a play reached, by their names in its inventory."""
        return [row for row in self.values if self.get(row, IN_RECAP) == "yes"]

    @property
    def has_failed(self) -> bool:
        """Whether the play failed or locked a node."""
        return bool(self.get(RUN, "exit") or self.locked_out)

    @property
    def changed_tasks(self) -> list[TaskResult]:
        """The tasks that the recap counts as changed."""
        return [task for task in self.tasks if task.changed and task.status != "failed"]

    @property
    def fatal_tasks(self) -> list[TaskResult]:
        """The last failure of each host that failed. An earlier one was rescued."""
        last = {}
        for task in self.tasks:
            has_failed = self.get(task.host, "failed") or self.get(task.host, "unreachable")
            if has_failed and task.status in ("failed", "unreachable"):
                last[task.host] = task
        return list(last.values())

    @property
    def milliseconds(self) -> int:
        return max(1, round(self.seconds * 1000))

    def as_json(self) -> dict[str, Any]:
        return {
            "commands": self.commands,
            "ms": self.milliseconds,
            "actual": self.values,
            "problems": self.problems,
            "tasks": [task.as_json() for task in self.tasks],
            "changes": [change.as_json() for change in self.changes],
        }
