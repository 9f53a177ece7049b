"""A play's recap, its tasks by node, and the files that it changed."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain

from lab.core.i18n import some_of, t
from lab.core.observation import COUNTERS, IN_RECAP, FileChange, Observation, TaskResult, Value
from lab.core.terminal import one_line
from lab.render import layout
from lab.render.properties import MOST_NODE_COLUMNS

MOST_TASKS = 8


def counters(values: Mapping[str, Value | float]) -> str:
    if values.get(IN_RECAP) == "no":
        return t("result.not_in_recap")
    return "  ".join(f"{name}={values[name]}" for name in COUNTERS if name in values)


def notable(values: Mapping[str, Value], also: Iterable[str] = ()) -> dict[str, Value]:
    """ok and changed, the counters asked for, and any other that is not zero."""
    wanted = {"ok", "changed", IN_RECAP, *also}
    shown = {}
    for name, value in values.items():
        if value or name in wanted:
            shown[name] = value
    return shown


def recap(observation: Observation) -> list[str]:
    lines = []
    for host, values in observation.values.items():
        if IN_RECAP in values:
            lines.append(f"{host} : {counters(notable(values))}")
    return lines


def group_by_task(tasks: Iterable[TaskResult]) -> list[list[TaskResult]]:
    """In playbook order. With `serial`, a task's batches come together again."""
    groups: dict[tuple[str, str], list[TaskResult]] = {}
    for task in tasks:
        groups.setdefault((task.source or task.key, task.name), []).append(task)
    for results in groups.values():
        results.sort(key=lambda task: (len(task.host), task.host))
    return list(groups.values())


def status_on(host: str, results: Iterable[TaskResult]) -> str:
    """Of one task. It has several if its file was included more than once."""
    statuses = [task.status for task in results if task.host == host]
    return "/".join(dict.fromkeys(statuses)) or "-"


def hosts_by_status(results: Iterable[TaskResult]) -> str:
    hosts: dict[str, list[str]] = {}
    for task in results:
        hosts.setdefault(task.status, []).append(task.host)
    return "; ".join(f"{status}: {some_of(names)}" for status, names in hosts.items())


def task_table(observation: Observation, width: int) -> list[str]:
    if not observation.tasks:
        return []
    hosts = list(dict.fromkeys([*observation.nodes, *(task.host for task in observation.tasks)]))
    is_narrow = len(hosts) <= MOST_NODE_COLUMNS
    name_width = max(24, width - 9 * len(hosts) - 2) if is_narrow else 40
    rows = [[t("result.task"), *(hosts if is_narrow else [])]]
    for results in group_by_task(observation.tasks):
        cells = [hosts_by_status(results)]
        if is_narrow:
            cells = [status_on(host, results) for host in hosts]
        rows.append([layout.shorten(results[0].name, name_width), *cells])
    return layout.columns(rows)


def brief_task_table(observation: Observation, width: int) -> list[str]:
    """A long table shows what changed or failed, and counts the rest."""
    tasks = group_by_task(observation.tasks)
    if len(tasks) <= MOST_TASKS:
        return task_table(observation, width)
    shown, left_out = [], 0
    for results in tasks:
        if all(task.status in ("ok", "skipped") for task in results):
            left_out += 1
        else:
            shown += results
    table = task_table(replace(observation, tasks=shown), width)
    return [*table, t("result.other_tasks", count=left_out)] if left_out else table


def task_details(tasks: Iterable[TaskResult], width: int) -> list[str]:
    """Node, task, and its diff or error. Nodes with the same result share one entry."""
    groups: dict[tuple[str, str, str, str], list[str]] = {}
    for task in chain(*group_by_task(tasks)):
        groups.setdefault((task.name, task.status, task.message, task.diff), []).append(task.host)
    lines = []
    for (name, status, message, diff), hosts in groups.items():
        lines.append(t("result.task_story", nodes=some_of(hosts), task=name, status=status))
        # What `debug` prints was asked for, so it gets more room than an error.
        room = 60 if status == "ok" else 8
        words = layout.at_most(layout.wrap(message[: 500 * room], width - 2), room)
        lines += layout.indent([*words, *layout.diff(diff.splitlines())], 2)
    return lines


def file_changes(changes: Sequence[FileChange]) -> list[str]:
    groups: dict[tuple[str, str, str], list[FileChange]] = {}
    for change in changes:
        groups.setdefault((change.path, change.kind, change.task), []).append(change)
    lines = []
    for (path, kind, task), same in list(groups.items())[:10]:
        nodes = some_of([change.node for change in same])
        during = t("result.during", task=task) if task else ""
        lines.append(f"{nodes}: {one_line(path)} {t(f'result.file_{kind}')}{during}")
        diff = layout.diff(same[0].diff.splitlines(), 8)
        if any(change.diff != same[0].diff for change in same):
            diff.insert(0, f"({same[0].node})")
        lines += layout.indent(diff, 2)
    return lines + ([t("result.more", count=len(groups) - 10)] if len(groups) > 10 else [])
