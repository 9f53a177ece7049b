"""From ansible-runner's events to task results and recap counters. Pure."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from itertools import product
from typing import Any

from lab.core.diff import changed_lines
from lab.core.observation import COUNTERS, Table, TaskResult, TaskStatus
from lab.core.secrets import MASK, Secrets
from lab.core.terminal import one_line, without_colour

Event = dict[str, Any]
RESULT_EVENTS: dict[str, TaskStatus] = {
    "runner_on_ok": "ok",
    "runner_on_failed": "failed",
    "runner_on_skipped": "skipped",
    "runner_on_unreachable": "unreachable",
}
_STATS_KEYS = {"failed": "failures", "unreachable": "dark"}


def recap(events: Iterable[Event]) -> Table | None:
    """Counters by host, zeros included. None when Ansible never got as far as a recap."""
    recaps = [each["event_data"] for each in events if each["event"] == "playbook_on_stats"]
    counters: Table = {}
    for stats in recaps:  # Ad-hoc commands have one each.
        for host, name in product(stats.get("processed") or {}, COUNTERS):
            by_host = stats.get(_STATS_KEYS.get(name, name)) or {}
            row = counters.setdefault(host, {})
            row[name] = int(row.get(name) or 0) + by_host.get(host, 0)
    return counters if recaps else None


@dataclass
class _Noted:
    """What callback/lab_notes.py adds to the event of one task on one host."""

    changed: bool = False
    secret: bool = False
    cannot_fail: bool = False
    no_diff: bool = False
    uses_secret: bool = False
    ignores_check: bool = False
    defined_for: list[str] = field(default_factory=list)
    # One for the task, or one for each item of a loop.
    items: list[Event] = field(default_factory=list)

    def add(self, note: Event) -> None:
        if "on_controller" in note:
            self.items.append(note)
        self.defined_for = note.get("defined_for", self.defined_for)
        self.no_diff |= note.get("no_diff", False)
        self.uses_secret |= note.get("uses_secret", False)
        self.ignores_check |= note.get("ignores_check", False)
        if note.get("secret"):
            self.secret, self.changed, self.cannot_fail = True, note["changed"], note["cannot_fail"]


def task_results(events: Iterable[Event], notes: list[Event], secrets: Secrets) -> list[TaskResult]:
    """What the play makes secret is added to `secrets`, and none of that is in the results."""
    secrets.add_notes(notes)
    noted: dict[tuple[str, str], _Noted] = defaultdict(_Noted)
    for note in notes:
        if "task" in note:
            noted[note["task"], note["host"]].add(note)
    ran = []
    # Ansible prints an error once, for the first host and item that meet it.
    errors: dict[str, str] = defaultdict(str)
    for event in events:
        data = event.get("event_data", {})
        if event["event"] in ("runner_on_failed", "runner_item_on_failed"):
            errors[data["task_uuid"]] = event.get("stdout", "") + "\n" + errors[data["task_uuid"]]
        if event["event"] in RESULT_EVENTS:
            key = data.get("task_uuid")
            task = _task_result(event, noted[key, data["host"]], errors[key])
            ran.append((task, data.get("res")))
            if task.secret:
                secrets.paths.update(task.paths)
    for task, outcome in ran:
        _mask_secrets(task, outcome, secrets)
    return [task for task, _ in ran]


def _mask_secrets(task: TaskResult, outcome: object, secrets: Secrets) -> None:
    task.unmasked = task.message
    task.name, task.message = secrets.mask(task.name), secrets.mask(task.message)
    if task.diff:
        # The whole of both sides is searched: the lines that differ may not be the secret's.
        whole = "\n".join(sides(outcome))
        if task.secret or any(secrets.covers(path, whole) for path in [*task.paths, ""]):
            task.diff = ""


def _task_result(event: Event, noted: _Noted, console: str) -> TaskResult:
    data = event["event_data"]
    outcome = data.get("res") or {}
    parts = _loop_items(outcome) or [outcome]
    changed = bool(outcome.get("changed") or noted.changed)
    status = _status(event, changed)
    # Under no_log nobody can tell whether `failed_when: false` hid an error, so assume it.
    may_hide_error = noted.cannot_fail or all(map(_hides_error, parts))
    name, role = str(data.get("task", "")), data.get("role")  # `name: 1.1` is a number.
    first = noted.items[0] if noted.items else {}
    action = first.get("module") or data.get("task_action", "")  # The event's may be a template.
    module = re.sub(r"^ansible\.(builtin|legacy)\.", "", action)
    message = _joined(dict.fromkeys(_message(part, status, module) for part in parts))
    if noted.uses_secret and message and status in ("ok", "changed"):
        message = MASK  # It is the task's own argument, in whatever form.
    return TaskResult(
        key=data.get("task_uuid", ""),
        name=one_line(f"{role} : {name}" if role else name),
        host=data["host"],
        status=status,
        module=module,
        source=data.get("task_path") or "",
        message=_add_cause(message, console),
        diff=_joined(map(result_diff, parts)),
        changed=changed,
        secret=noted.secret or noted.no_diff or noted.uses_secret,
        error_hidden=status in ("ok", "changed") and may_hide_error,
        on_controller=bool(noted.items) and all(item["on_controller"] for item in noted.items),
        delegate=first.get("delegate", ""),
        arguments=[item["arguments"] for item in noted.items],
        has_changed_when=first.get("has_changed_when", False),
        defined_for=noted.defined_for,
        template=_find_template(console) if status == "failed" else "",
        ignores_check=noted.ignores_check,
        becomes=first.get("becomes", False),
        become_user=first.get("become_user") or "",
        login=first.get("login", ""),
        given_login=first.get("given_login", {}),
        conditions=first.get("conditions", []),
        registers=first.get("registers", []),
        notifies=first.get("notifies", []),
        answers_to=first.get("answers_to", []),
        handles_failure=first.get("handles_failure", False),
        is_detached=first.get("is_detached", False),
        started=datetime.fromisoformat(data["start"]).timestamp() if data.get("start") else 0,
    )


def _loop_items(outcome: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """The items of a loop that ran. A module may have `results` of its own, which are not."""
    results = outcome.get("results")
    items: list[Mapping[str, Any]] = []
    if isinstance(results, list):
        for item in results:
            if isinstance(item, dict) and "ansible_loop_var" in item and not item.get("skipped"):
                items.append(item)
    return items


def _status(event: Event, changed: bool) -> TaskStatus:
    status = RESULT_EVENTS[event["event"]]
    if status == "ok" and changed:
        return "changed"
    if status == "failed" and event["event_data"].get("ignore_errors"):
        return "ignored"
    return status


def _joined(texts: Iterable[str]) -> str:
    return "\n".join(filter(None, texts))


def plays_without_hosts(events: Iterable[Event], notes: list[Event]) -> list[tuple[str, str]]:
    """The name and the pattern of each, unless it was --limit that left it none."""
    limited = {note["play"] for note in notes if note.get("has_hosts")}
    unmatched = []
    for event in events:
        if event["event"] == "playbook_on_no_hosts_matched":
            data = event["event_data"]
            if data.get("play_uuid") in limited:
                continue
            unmatched.append(
                (one_line(str(data.get("play", ""))), str(data.get("play_pattern", "")))
            )
    return unmatched


def _hides_error(part: Mapping[str, Any]) -> bool:
    """Whether `failed_when` turned a failure into ok."""
    has_failed = part.get("rc") or part.get("failed_when_suppressed_exception")
    return "failed_when_result" in part and bool(has_failed)


def _message(part: Mapping[str, Any], status: TaskStatus, module: str) -> str:
    if status in ("failed", "ignored", "unreachable"):
        if part.get("failed") is False:  # A loop's item that went well.
            return ""
        if part.get("msg") == "Error executing command." and part.get("cmd") and part.get("rc"):
            # From 2.22 on, only the console names the program, and only once. This is its wording.
            command = part["cmd"]
            program = command.split()[0] if isinstance(command, str) else command[0]
            return f"Error executing command: {os.strerror(part['rc'])}: b'{program}'"
        lines = []
        for key in ("msg", "reason", "stderr", "module_stderr", "censored"):
            if part.get(key):
                lines.append(without_colour(str(part[key])).strip())
        return "\n".join(lines)
    if module == "debug" and status != "skipped":
        return _debug_output(part)
    if status == "changed" and (command := part.get("cmd")):
        return "$ " + (command if isinstance(command, str) else " ".join(map(str, command))).strip()
    return ""


def _add_cause(message: str, console: str) -> str:
    """A result may give only the first words of an error, and leave the reason to the console."""
    stem = message.partition("\n")[0].removesuffix(".")
    match = re.search(rf"^\[ERROR\]: .*?{re.escape(stem)}(: .+)", without_colour(console), re.M)
    return stem + match[1] + message[len(stem) :].removeprefix(".") if stem and match else message


def _find_template(console: str) -> str:
    """The template that an error points at, with its line if Ansible gives one."""
    origins = re.findall(r"^Origin: (/.+?)(:\d+)?(?::\d+)?\r?$", without_colour(console), re.M)
    if len(origins) < 2 or origins[-1][0].endswith((".yml", ".yaml")):
        return ""
    return "".join(origins[-1])


def _debug_output(part: Mapping[str, Any]) -> str:
    def text(value: object) -> str:
        if isinstance(value, list) and all(isinstance(line, str) for line in value):
            return "\n".join(value)
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=2)

    if "msg" in part:
        return text(part["msg"])
    about_the_task = {"changed", "failed", "censored", "ansible_loop_var"}
    about_the_task.add(part.get("ansible_loop_var", ""))
    lines = []
    for name, value in part.items():
        if name not in about_the_task and not name.startswith("_ansible"):
            lines.append(f"{name}: {text(value)}")
    return "\n".join(lines)


def result_diff(result: Mapping[str, Any]) -> str:
    entries = result.get("diff") if result.get("changed") else None
    texts = []
    if not isinstance(entries, list):
        entries = [entries]
    for entry in entries:
        if isinstance(entry, dict) and (text := _entry_diff(entry)):
            texts.append(text)
    return "\n".join(texts)


def sides(outcome: object) -> list[str]:
    """The whole texts that a result's diffs compare, those of a loop's items too."""
    texts, waiting = [], [outcome]
    while waiting:
        part = waiting.pop()
        if isinstance(part, list):
            waiting += part
        elif isinstance(part, dict):
            waiting += [part.get("results"), part.get("diff")]
            for key in ("before", "after", "prepared"):
                if key in part:
                    texts.append(str(part[key]))
    return texts


def _entry_diff(entry: Mapping[str, Any]) -> str:
    if entry.get("prepared"):
        return without_colour(str(entry["prepared"])).strip()
    before, after = entry.get("before") or "", entry.get("after") or ""
    path = entry.get("before_header") or (before.get("path") if isinstance(before, dict) else "")
    lines = changed_lines(_as_text(before), _as_text(after))
    return "\n".join([str(path), *lines] if path and lines else lines)


def _as_text(side: object) -> str:
    if isinstance(side, dict):
        return "\n".join(f"{key}: {value}" for key, value in sorted(side.items()))
    return side if isinstance(side, str) else json.dumps(side)
