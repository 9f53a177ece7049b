"""From ansible-runner's events to task results and recap counters. Pure."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from lab.base.terminal import without_colour
from lab.facts.observation import COUNTERS, TaskResult, TaskStatus, Value
from lab.measure.ansible import diffs

Event = dict[str, Any]
RESULT_EVENTS: dict[str, TaskStatus] = {
    "runner_on_ok": "ok",
    "runner_on_failed": "failed",
    "runner_on_skipped": "skipped",
    "runner_on_unreachable": "unreachable",
}
_STATS_KEYS = {"failed": "failures", "unreachable": "dark"}


def recap(events: Iterable[Event]) -> dict[str, dict[str, Value]] | None:
    """Counters by host, zeros included. None when Ansible never got as far as a recap."""
    for event in events:
        if event["event"] == "playbook_on_stats":
            stats = event["event_data"]
            return {
                host: {
                    name: (stats.get(_STATS_KEYS.get(name, name)) or {}).get(host, 0)
                    for name in COUNTERS
                }
                for host in stats.get("processed") or {}
            }
    return None


@dataclass
class _Noted:
    """What callback/lab_notes.py adds to the event of one task on one host."""

    changed: bool = False
    secret: bool = False
    cannot_fail: bool = False
    delegate: str = ""
    on_controller: list[bool] = field(default_factory=list)  # One for each item of a loop.

    def add(self, note: Event) -> None:
        if "on_controller" in note:
            self.on_controller.append(note["on_controller"])
            self.delegate = self.delegate or note["delegate"]
        if note.get("secret"):
            self.secret, self.changed, self.cannot_fail = True, note["changed"], note["cannot_fail"]


def task_results(events: Iterable[Event], notes: Iterable[Event]) -> list[TaskResult]:
    noted: dict[tuple[str, str], _Noted] = defaultdict(_Noted)
    for note in notes:
        noted[note["task"], note["host"]].add(note)
    results = []
    for event in events:
        if event["event"] in RESULT_EVENTS:
            data = event["event_data"]
            results.append(_task_result(event, noted[data.get("task_uuid"), data["host"]]))
    return results


def _task_result(event: Event, noted: _Noted) -> TaskResult:
    data = event["event_data"]
    outcome = data.get("res") or {}
    parts = _loop_items(outcome) or [outcome]
    changed = bool(outcome.get("changed") or noted.changed)
    status = _status(event, changed)
    # Under no_log nobody can tell whether `failed_when: false` hid an error, so assume it.
    may_hide_error = noted.cannot_fail or all(map(_hides_error, parts))
    name, role = data.get("task", ""), data.get("role")
    return TaskResult(
        key=data.get("task_uuid", ""),
        name=f"{role} : {name}" if role else name,
        host=data["host"],
        status=status,
        module=re.sub(r"^ansible\.(builtin|legacy)\.", "", data.get("task_action", "")),
        source=data.get("task_path") or "",
        message=_joined(_message(part, status) for part in parts),
        diff=_joined(map(diffs.of_result, parts)),
        changed=changed,
        secret=noted.secret,
        error_hidden=status in ("ok", "changed") and may_hide_error,
        on_controller=bool(noted.on_controller) and all(noted.on_controller),
        delegate=noted.delegate,
        started=datetime.fromisoformat(data["start"]).timestamp() if data.get("start") else 0,
    )


def _loop_items(outcome: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """Those that ran. A loop's own result carries little, and a module may have `results` too."""
    results = outcome.get("results")
    items: list[Mapping[str, Any]] = []
    for item in results if isinstance(results, list) else []:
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


def plays_without_hosts(events: Iterable[Event]) -> list[str]:
    unmatched = (each for each in events if each["event"] == "playbook_on_no_hosts_matched")
    return [each["event_data"].get("play", "") for each in unmatched]


def _hides_error(part: Mapping[str, Any]) -> bool:
    """`failed_when: false` turns a failure into ok."""
    failed = part.get("rc") or part.get("failed_when_suppressed_exception")
    return "failed_when_result" in part and bool(failed)


def _message(part: Mapping[str, Any], status: TaskStatus) -> str:
    if status in ("failed", "ignored", "unreachable"):
        if part.get("failed") is False:  # A loop's item that went well.
            return ""
        words = (part.get(key) for key in ("msg", "reason", "stderr", "module_stderr", "censored"))
        return "\n".join(without_colour(str(word)).strip() for word in words if word)
    if status == "changed" and (command := part.get("cmd")):
        return "$ " + (command if isinstance(command, str) else " ".join(map(str, command))).strip()
    return ""


def loose_text(events: Iterable[Event]) -> str:
    """What Ansible said outside any task."""
    loose = (each for each in events if not each["event"].startswith(("runner", "playbook")))
    return without_colour("\n".join(each.get("stdout", "") for each in loose))


def complaints(events: Iterable[Event]) -> str:
    """Its errors, or else its warnings."""
    text = loose_text(events)
    start = re.search(r"^(\[ERROR\]|ERROR|.*: error: )", text, re.MULTILINE)
    return text[start.start() if start else 0 :].strip()
