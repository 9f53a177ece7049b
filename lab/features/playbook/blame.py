"""Whose fault a failed play is. What would fail on a real server too is left to the judge."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from lab.base.errors import BadInput, CannotMeasure, LabError
from lab.base.i18n import t
from lab.facts.observation import RUN, Observation, TaskResult
from lab.features.playbook import limits, mistakes, requirements
from lab.features.playbook.limits import Limit
from lab.features.playbook.settings import Settings
from lab.measure.ansible import complaints
from lab.stand.boot import Kind, NoSystemd
from lab.stand.lifecycle import Stand

if TYPE_CHECKING:
    from lab.features.playbook.project import Project


class BeyondLimit(CannotMeasure):
    def __init__(self, limit: Limit, detail: str = "", **values: str) -> None:
        super().__init__(f"limit.{limit}", detail, **values)
        self.hint = t(f"limit.{limit}_next")


def load_failure(complaint: str, project: "Project") -> LabError:
    """Ansible gave up before any task."""
    if error := unusable_input(complaint, project.settings, project.folders):
        return error
    if complaints.is_about_inventory(complaint):
        return complaints.bad_inventory(
            complaint, project.inventories, "lab exec ansible-inventory"
        )
    words = complaints.from_the_error(complaint)
    unusable = BadInput("play.unusable", words)
    unusable.hint = mistakes.after_load_failure(words)
    return unusable


def unusable_input(complaint: str, settings: Settings, folders: Sequence[Path]) -> LabError | None:
    search_path = settings.sections.get("defaults", {}).get("collections_path")
    if missing := requirements.missing(complaint, folders, search_path):
        return missing
    return BadInput("play.vault") if complaints.lacks_vault_password(complaint) else None


def require_loaded(seen: Observation, project: "Project") -> None:
    if RUN in seen.problems:
        raise load_failure(seen.last_words, project)
    if seen.get(RUN, "exit"):  # An include, a template or group_vars is read only when needed.
        failed = [task.message for task in seen.fatal_tasks if not task.command]
        words = "\n".join(failed or [seen.last_words])
        if error := unusable_input(words, project.settings, project.folders):
            raise error


def require_systemd_where_needed(
    stand: Stand, seen: Observation, tasks_so_far: Sequence[TaskResult]
) -> None:
    """On nodes that are light only because systemd did not boot, no service is judged."""
    suspects = list(filter(limits.needs_systemd, seen.tasks))
    if seen.get(RUN, "exit"):
        suspects += filter(limits.may_start_services, tasks_so_far)
    containers = stand.containers.find() if suspects else {}
    for task in suspects:
        if task.node in containers and (reason := containers[task.node].fallback_reason):
            raise NoSystemd(stand.containers.platform, reason)


def require_within_limits(stand: Stand, seen: Observation, began: float) -> None:
    """Raises if a limit of ours is why the play failed, did nothing, or locked a node."""
    for node in seen.locked_out:
        _require_own_login(stand, node, seen)
    if seen.get(RUN, "evaluated") == "no" and not seen.get(RUN, "exit"):
        for task in filter(limits.is_for_another_system, seen.tasks):
            raise limit_error("other_system", task)
    fatal = seen.fatal_tasks if seen.get(RUN, "exit") else []
    if not fatal:
        return
    containers = stand.containers.find()
    starved = stand.containers.ran_out_of_memory(since=began)
    for task in fatal:
        is_light = task.node in containers and containers[task.node].kind is Kind.LIGHT
        if task.node in starved:
            raise limit_error("memory", task)
        if limit := limits.behind(task, is_light):
            raise limit_error(limit, task)
        if limits.lacks_package(task) and not _has_index(stand, task.node):
            raise limit_error("network", task)


def require_repeatable(second: Observation) -> None:
    """Raises if all that a second run changed is what a node cannot keep."""
    changed = [task for task in second.tasks if task.changed]
    if changed and all(map(limits.cannot_take_effect, changed)):
        raise limit_error("kernel", changed[0])


def limit_error(limit: Limit, task: TaskResult) -> BeyondLimit:
    words = "\n".join(task.message.splitlines()[-6:])[-600:]
    return BeyondLimit(limit, words, task=task.name, node=task.node or task.host)


def _has_index(stand: Stand, node: str) -> bool:
    if node not in stand.nodes:
        return True
    return stand.nodes[node].run("ls /var/lib/apt/lists/*_Packages*", 10).exit == 0


def _require_own_login(stand: Stand, node: str, seen: Observation) -> None:
    """An sshd set up for the user or the port that we replaced would let the project in."""
    given = next((task.given_login for task in reversed(seen.tasks) if task.node == node), {})
    user, port = given.get("user"), given.get("port")
    settings = stand.containers.sshd_settings(stand.containers.find()[node]).splitlines()
    by_name = f"allowusers {user}" in settings
    by_group = any(line.startswith("allowgroups ") for line in settings)
    allows_user = user not in (None, "", "root", "student") and (by_name or by_group)
    if allows_user or (port != "22" and f"port {port}" in settings):
        raise BeyondLimit("login", node=node)
