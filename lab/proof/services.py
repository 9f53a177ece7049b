"""A beginner's commonest faults with a service, as the first run leaves them. Pure."""

import re

from lab.measure.snapshot.units import Unit
from lab.proof.described import LINE_MODULES, WHOLE_FILE_MODULES, Described, NodeState

# They read their settings anew by themselves.
_RELOAD_THEMSELVES = re.compile(r"(cron|dbus|systemd-.*)\.service")


def _tasks_by_unit(node: NodeState) -> dict[str, list[Described]]:
    by_unit: dict[str, list[Described]] = {}
    for described in node.described:
        if described.unit_name:
            by_unit.setdefault(described.unit_name, []).append(described)
    return by_unit


def find_not_enabled(node: NodeState) -> list[str]:
    """Services that a task started, and that will not start at boot."""
    names = []
    for name, tasks in _tasks_by_unit(node).items():
        unit = node.set_up.units[name]
        is_started = any(each.state in ("started", "restarted") for each in tasks)
        is_on_purpose = any("enabled" in each.arguments for each in tasks)
        # A unit with no [Install] section is static, and does not start at boot either.
        is_disabled = unit.enablement in ("disabled", "static")
        if is_started and unit.is_active and is_disabled and not is_on_purpose:
            names.append(name)
    return names


def find_not_kept_running(node: NodeState) -> list[str]:
    """Services that run only because their package started them."""
    names = []
    for name, tasks in _tasks_by_unit(node).items():
        came_with_node = name == "ssh.service" or _RELOAD_THEMSELVES.fullmatch(name)
        has_state = any(each.state in ("started", "stopped") for each in tasks)
        if node.set_up.units[name].is_packaged and not (came_with_node or has_state):
            names.append(name)
    return names


def find_stale(node: NodeState) -> list[str]:
    """Each service whose config was written after it last started or reloaded, with that file."""
    stale = []
    for described in node.described:
        writes = described.module in (*WHOLE_FILE_MODULES, *LINE_MODULES) and described.task.changed
        if not (writes and described.file):
            continue
        for name, unit in node.set_up.units.items():
            is_older = max(unit.started, unit.reloaded) < described.file.mtime / 1e9
            is_affected = unit.is_active and is_older and _is_config(described.path, name, unit)
            if is_affected and not _is_reloaded_by_command(name, described):
                stale.append(f"{name}: {described.path}")
    return stale


def _is_reloaded_by_command(unit: str, config: Described) -> bool:
    """Whether a later command, such as `nginx -s reload`, reloads it without systemd."""
    later_commands = ""
    for task in config.node.tasks:
        if task.started > config.task.started:
            later_commands += f"{task.command}\n"
    reloads = re.search("reload|restart|graceful|HUP", later_commands)
    return bool(reloads) and _program_of(unit) in later_commands


def _program_of(unit: str) -> str:
    """redis for redis-server.service, postgresql for postgresql@15-main.service."""
    return re.sub(r"(-server|@.*)?\.service$", "", unit)


def _is_config(path: str, name: str, unit: Unit) -> bool:
    if _RELOAD_THEMSELVES.fullmatch(name) or unit.on_demand or not unit.has_process:
        return False
    if name == "ssh.service":
        return path.startswith("/etc/ssh/sshd_config")
    program = re.escape(_program_of(name))
    usual = rf"{program}/.*|{program}\.\w+|default/{program}|systemd/system/{re.escape(name)}\.d/.*"
    return path in unit.files or bool(re.fullmatch(f"/etc/({usual})", path))
