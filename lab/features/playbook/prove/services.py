"""A beginner's commonest faults with a service, seen after the first run. Pure."""

import re
from collections.abc import Sequence

from lab.facts.observation import TaskResult
from lab.features.playbook.findings import Finding
from lab.features.playbook.prove import planning
from lab.measure.snapshot.reading import Snapshot
from lab.measure.snapshot.units import Unit

# They read their settings anew by themselves.
_WATCHFUL = re.compile(r"(cron|dbus|systemd-.*)\.service")


def not_enabled(node: str, snapshot: Snapshot, tasks: Sequence[TaskResult]) -> list[Finding]:
    started, meant = {}, set()
    for task, arguments in planning.describing(tasks):
        name = planning.service_of(task, arguments, snapshot)
        if name and "enabled" in arguments:
            meant.add(name)
        elif name and arguments.get("state") in ("started", "restarted"):
            started[name] = snapshot.units[name]
    found: list[Finding] = []
    for name, unit in started.items():
        # A unit with no [Install] section is static, and does not start at boot either.
        if unit.is_active and unit.enablement in ("disabled", "static") and name not in meant:
            found.append(("not_enabled", name, node))
    return found


def not_kept_running(node: str, snapshot: Snapshot, tasks: Sequence[TaskResult]) -> list[Finding]:
    states: dict[str, set[object]] = {}
    for task, arguments in planning.describing(tasks):
        if name := planning.service_of(task, arguments, snapshot):
            states.setdefault(name, set()).add(arguments.get("state"))
    found: list[Finding] = []
    for name, asked in states.items():
        is_ours = name == "ssh.service" or _WATCHFUL.fullmatch(name)
        if snapshot.units[name].is_packaged and not (is_ours or asked & {"started", "stopped"}):
            found.append(("not_kept_running", name, node))
    return found


def stale(node: str, snapshot: Snapshot, tasks: Sequence[TaskResult]) -> list[Finding]:
    found: list[Finding] = []
    for task, arguments in planning.describing(tasks):
        path = planning.path_of(arguments)
        writes = task.short_module in (*planning.WHOLE_FILE, *planning.SOME_LINES) and task.changed
        entry = snapshot.entries.get(path)
        if not (writes and entry):
            continue
        later = " ".join(each.command for each in tasks if each.started > task.started)
        for name, unit in snapshot.units.items():
            is_older = max(unit.started, unit.reloaded) < entry.mtime / 1e9
            if not (unit.is_active and is_older and _configures(path, name, unit)):
                continue
            # `nginx -s reload` and the like go past systemd.
            if not (_stem(name) in later and re.search("reload|restart|graceful|HUP", later)):
                found.append(("stale_service", f"{name}: {path}", node))
    return found


def _stem(unit: str) -> str:
    """redis of redis-server.service, postgresql of postgresql@15-main.service."""
    return re.sub(r"(-server|@.*)?\.service$", "", unit)


def _configures(path: str, name: str, unit: Unit) -> bool:
    if _WATCHFUL.fullmatch(name) or unit.on_demand or not unit.has_process:
        return False
    if name == "ssh.service":
        return path.startswith("/etc/ssh/sshd_config")
    stem = re.escape(_stem(name))
    own = rf"/etc/({stem}/.*|{stem}\.\w+|default/{stem}|systemd/system/{re.escape(name)}\.d/.*)"
    return path in unit.files or bool(re.fullmatch(own, path))
