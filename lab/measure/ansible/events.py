"""From ansible-runner's events to task results and recap counters. Pure."""

import json
import re
from collections import ChainMap
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

from lab.base.terminal import without_colour
from lab.facts.diff import changed_lines
from lab.facts.observation import COUNTERS, TaskResult, TaskStatus, Value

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


def task_results(events: Iterable[Event], notes: Iterable[Event]) -> list[TaskResult]:
    noted: dict[tuple[str, str], list[Event]] = {}
    for note in notes:
        noted.setdefault((note["task"], note["host"]), []).append(note)
    return [
        _task_result(event, noted.get((data.get("task_uuid"), data["host"]), []))
        for event in events
        if event["event"] in RESULT_EVENTS and (data := event["event_data"])
    ]


def _task_result(event: Event, notes: list[Event]) -> TaskResult:
    data, note = event["event_data"], ChainMap(*notes)
    outcome = data.get("res") or {}
    # A loop's own result carries little; its items have the details.
    items = found if isinstance(found := outcome.get("results"), list) else []
    parts = [
        item
        for item in items
        if isinstance(item, dict) and "ansible_loop_var" in item and not item.get("skipped")
    ] or [outcome]
    changed = bool(outcome.get("changed") or note.get("changed"))
    status = RESULT_EVENTS[event["event"]]
    if status == "ok" and changed:
        status = "changed"
    elif status == "failed" and data.get("ignore_errors"):
        status = "ignored"
    # Under no_log nobody can tell whether `failed_when: false` hid an error, so assume it.
    hidden = note.get("cannot_fail") or all(map(_hides_error, parts))
    places = [each["on_controller"] for each in notes if "on_controller" in each]
    name, role = data.get("task", ""), data.get("role")
    return TaskResult(
        key=data.get("task_uuid", ""),
        name=f"{role} : {name}" if role else name,
        host=data["host"],
        status=status,
        module=re.sub(r"^ansible\.(builtin|legacy)\.", "", data.get("task_action", "")),
        source=data.get("task_path") or "",
        message="\n".join(filter(None, (_message(part, status) for part in parts))),
        diff="\n".join(filter(None, map(_diffs, parts))),
        changed=changed,
        secret=bool(note.get("secret")),
        error_hidden=status in ("ok", "changed") and bool(hidden),
        on_controller=bool(places) and all(places),
        delegate=note.get("delegate", ""),
        started=datetime.fromisoformat(data["start"]).timestamp() if data.get("start") else 0,
    )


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


def _diffs(part: Mapping[str, Any]) -> str:
    found = part.get("diff") if part.get("changed") else None
    entries = found if isinstance(found, list) else [found]
    return "\n".join(filter(None, (_diff(each) for each in entries if isinstance(each, dict))))


def _diff(entry: Mapping[str, Any]) -> str:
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


def loose_text(events: Iterable[Event]) -> str:
    """What Ansible said outside any task."""
    loose = (each for each in events if not each["event"].startswith(("runner", "playbook")))
    return without_colour("\n".join(each.get("stdout", "") for each in loose))


def complaints(events: Iterable[Event]) -> str:
    """Its errors, or else its warnings."""
    text = loose_text(events)
    start = re.search(r"^(\[ERROR\]|ERROR|.*: error: )", text, re.MULTILINE)
    return text[start.start() if start else 0 :].strip()
