"""Turns ansible-runner's events into task results and recap counters. The functions are pure."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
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
    """Return each host's counters, zeros included, or None if Ansible never reached a recap."""
    recaps = [event["event_data"] for event in events if event["event"] == "playbook_on_stats"]
    if not recaps:
        return None
    counters: Table = {}
    for stats in recaps:  # Every ad-hoc command has a recap of its own, so they are added up.
        for host in stats.get("processed") or {}:
            row = counters.setdefault(host, {})
            for name in COUNTERS:
                by_host = stats.get(_STATS_KEYS.get(name, name)) or {}
                row[name] = int(row.get(name) or 0) + by_host.get(host, 0)
    return counters


@dataclass
class _Noted:
    """Collects what callback/lab_notes.py adds to the event of one task on one host."""

    changed: bool = False
    secret: bool = False
    cannot_fail: bool = False
    no_diff: bool = False
    uses_secret: bool = False
    ignores_check: bool = False
    defined_for: list[str] = field(default_factory=list)
    similar_variable: str = ""
    # There is one note for the task, or one for each item of its loop.
    items: list[Event] = field(default_factory=list)

    def add(self, note: Event) -> None:
        if "on_controller" in note:
            self.items.append(note)
        self.defined_for = note.get("defined_for", self.defined_for)
        self.similar_variable = note.get("similar_variable", self.similar_variable)
        self.no_diff |= note.get("no_diff", False)
        self.uses_secret |= note.get("uses_secret", False)
        self.ignores_check |= note.get("ignores_check", False)
        if note.get("secret"):
            self.secret = True
            self.changed = note["changed"]
            self.cannot_fail = note["cannot_fail"]


def task_results(events: Iterable[Event], notes: list[Event], secrets: Secrets) -> list[TaskResult]:
    """Build a result for each task on each host, with all secrets masked.

    Whatever the play has made secret is also added to `secrets`.
    """
    secrets.add_notes(notes)
    noted: dict[tuple[str, str], _Noted] = defaultdict(_Noted)
    for note in notes:
        if "task" in note:
            noted[note["task"], note["host"]].add(note)
    tasks_with_outcomes = []
    # Ansible prints an error once, for the first host and item that meet it.
    errors: dict[str, str] = defaultdict(str)
    for event in events:
        data = event.get("event_data", {})
        if event["event"] in ("runner_on_failed", "runner_item_on_failed"):
            errors[data["task_uuid"]] = event.get("stdout", "") + "\n" + errors[data["task_uuid"]]
        if event["event"] in RESULT_EVENTS:
            key = data.get("task_uuid")
            task = _task_result(event, noted[key, data["host"]], errors[key])
            tasks_with_outcomes.append((task, data.get("res")))
            if task.secret:
                secrets.paths.update(task.paths)
    # Masking comes last, because only now are all the secret files known.
    for task, outcome in tasks_with_outcomes:
        _mask_secrets(task, outcome, secrets)
    return [task for task, _ in tasks_with_outcomes]


def _mask_secrets(task: TaskResult, outcome: object, secrets: Secrets) -> None:
    task.unmasked = task.message
    task.name = secrets.mask(task.name)
    task.message = secrets.mask(task.message)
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
    name = str(data.get("task", ""))  # YAML reads `name: 1.1` as a number.
    role = data.get("role")
    first = noted.items[0] if noted.items else {}
    # The note is preferred, because the action in the event may still be a template.
    action = first.get("module") or data.get("task_action", "")
    module = re.sub(r"^ansible\.(builtin|legacy)\.", "", action)
    messages = [_message(part, status, module) for part in parts]
    message = _join_lines(dict.fromkeys(messages))  # A loop's items often say the same.
    if noted.uses_secret and message and status in ("ok", "changed"):
        message = MASK  # The message repeats the task's argument, which may be made from a secret.
    return TaskResult(
        key=data.get("task_uuid", ""),
        name=one_line(f"{role} : {name}" if role else name),
        host=data["host"],
        status=status,
        module=module,
        role=role or "",
        source=data.get("task_path") or "",
        message=_add_cause(message, console),
        diff=_join_lines(map(result_diff, parts)),
        changed=changed,
        secret=noted.secret or noted.no_diff or noted.uses_secret,
        error_hidden=status in ("ok", "changed") and may_hide_error,
        on_controller=bool(noted.items) and all(item["on_controller"] for item in noted.items),
        delegate=first.get("delegate", ""),
        arguments=[item["arguments"] for item in noted.items],
        has_changed_when=first.get("has_changed_when", False),
        defined_for=noted.defined_for,
        similar_variable=noted.similar_variable,
        bare_variables=first.get("bare_variables", []),
        argument_names=first.get("argument_names", []) if status == "failed" else [],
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
        tags=first.get("tags", []),
        handles_failure=first.get("handles_failure", False),
        is_detached=first.get("is_detached", False),
        started=datetime.fromisoformat(data["start"]).timestamp() if data.get("start") else 0,
    )


def _loop_items(outcome: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """List the results of a loop's items that were not skipped.

    Some modules return `results` of their own, and those are not items.
    """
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


def _join_lines(texts: Iterable[str]) -> str:
    return "\n".join(filter(None, texts))


def plays_without_hosts(events: Iterable[Event], notes: list[Event]) -> list[tuple[str, str]]:
    """List the name and the pattern of each play that matched no host.

    A play that has hosts, and lost them only to --limit, is left out.
    """
    plays_with_hosts = {note["play"] for note in notes if note.get("has_hosts")}
    unmatched = []
    for event in events:
        if event["event"] != "playbook_on_no_hosts_matched":
            continue
        data = event["event_data"]
        if data.get("play_uuid") not in plays_with_hosts:
            name = one_line(str(data.get("play", "")))
            pattern = str(data.get("play_pattern", ""))
            unmatched.append((name, pattern))
    return unmatched


def _hides_error(part: Mapping[str, Any]) -> bool:
    """Tell whether `failed_when` turned a failure into ok."""
    has_failed = part.get("rc") or part.get("failed_when_suppressed_exception")
    return "failed_when_result" in part and bool(has_failed)


def _message(part: Mapping[str, Any], status: TaskStatus, module: str) -> str:
    """Choose what to show for a task or a loop's item: its error, debug output or command."""
    if status in ("failed", "ignored", "unreachable"):
        return _error_message(part)
    if module == "debug" and status != "skipped":
        return _debug_output(part)
    if status == "changed" and (command := part.get("cmd")):
        if not isinstance(command, str):
            command = " ".join(map(str, command))
        return f"$ {command.strip()}"
    return ""


def _error_message(part: Mapping[str, Any]) -> str:
    if part.get("failed") is False:  # This item went well, and another one failed the loop.
        return ""
    if part.get("msg") == "Error executing command." and part.get("cmd") and part.get("rc"):
        # From ansible-core 2.22 on, only the console names the program, and only once. So the
        # message is rebuilt here in the console's words.
        command = part["cmd"]
        program = command.split()[0] if isinstance(command, str) else command[0]
        return f"Error executing command: {os.strerror(part['rc'])}: b'{program}'"
    lines = []
    for key in ("msg", "reason", "stderr", "module_stderr", "censored"):
        if part.get(key):
            lines.append(without_colour(str(part[key])).strip())
    return "\n".join([*lines, *_list_failed_conditions(part)])


def _list_failed_conditions(part: Mapping[str, Any]) -> list[str]:
    """Tell of a condition that failed a task, since the module's own message may be just "OK"."""
    lines = []
    for keyword in ("changed_when", "failed_when"):
        error = part.get(f"{keyword}_result")
        if isinstance(error, str) and error not in str(part.get("msg")):
            lines.append(f"{keyword}: {error}")
    if part.get("msg") == "Assertion failed":
        lines.append(f"assertion: {part.get('assertion')}")
    if part.get("attempts") and not part.get("failed_when_result"):
        lines.append(f"attempts: {part['attempts']}")
    return lines


def _add_cause(message: str, console: str) -> str:
    """Add the cause that the console gives for an error, if the message lacks it.

    A result may hold only the first words of an error.
    """
    stem = message.partition("\n")[0].removesuffix(".")
    match = re.search(rf"^\[ERROR\]: .*?{re.escape(stem)}(: .+)", without_colour(console), re.M)
    if not (stem and match):
        return message
    cause = match[1]
    rest = message[len(stem) :].removeprefix(".")
    return stem + cause + rest


def _find_template(console: str) -> str:
    """Return the template that an error points at, with its line if Ansible gives one."""
    origins = re.findall(r"^Origin: (/.+?)(:\d+)?(?::\d+)?\r?$", without_colour(console), re.M)
    if len(origins) < 2:  # The first origin is the task itself.
        return ""
    path, line = origins[-1]
    if path.endswith((".yml", ".yaml")):
        return ""
    return f"{path}{line}"


def _format_value(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list) and all(isinstance(line, str) for line in value):
        return "\n".join(value)
    return json.dumps(value, ensure_ascii=False, indent=2)


def _debug_output(part: Mapping[str, Any]) -> str:
    """Return what a `debug` task printed: its message, or else its variable."""
    if "msg" in part:
        return _format_value(part["msg"])
    about_the_task = {"changed", "failed", "censored", "ansible_loop_var"}
    about_the_task.add(part.get("ansible_loop_var", ""))
    lines = []
    for name, value in part.items():
        if name not in about_the_task and not name.startswith("_ansible"):
            lines.append(f"{name}: {_format_value(value)}")
    return "\n".join(lines)


def result_diff(result: Mapping[str, Any]) -> str:
    """Return the diff of a result as text, or "" if it reports no change."""
    if not result.get("changed"):
        return ""
    entries = result.get("diff")
    if not isinstance(entries, list):
        entries = [entries]
    texts = []
    for entry in entries:
        if isinstance(entry, dict) and (text := _entry_diff(entry)):
            texts.append(text)
    return "\n".join(texts)


def sides(outcome: object) -> list[str]:
    """List the whole texts that a result's diffs compare, including those of a loop's items."""
    texts = []
    waiting = [outcome]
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
    before = entry.get("before") or ""
    after = entry.get("after") or ""
    path = entry.get("before_header")
    if not path and isinstance(before, dict):
        path = before.get("path")
    lines = changed_lines(_as_text(before), _as_text(after))
    if path and lines:
        lines = [str(path), *lines]
    return "\n".join(lines)


def _as_text(side: object) -> str:
    if isinstance(side, dict):
        return "\n".join(f"{key}: {value}" for key, value in sorted(side.items()))
    return side if isinstance(side, str) else json.dumps(side)
