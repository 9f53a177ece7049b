"""Where to make a run fail, so that a later run may not make up for it. Pure."""

import re
from collections.abc import Iterator, Sequence

from lab.core.observation import TaskResult
from lab.proof.record import Cut

MOST_CUTS = 3  # For each kind of node. Each costs a blank node and two runs.


def find_cuts(node: str, all_tasks: Sequence[TaskResult]) -> list[Cut]:
    """From the tasks of a first run."""
    tasks = [task for task in all_tasks if task.host == node and task.status != "skipped"]
    by_failing: dict[str, Cut] = {}
    for cut in [*_after_notifying(tasks), *_after_registering(tasks)]:
        by_failing.setdefault(cut.failing.source, cut)
    return list(by_failing.values())


def _after_notifying(tasks: Sequence[TaskResult]) -> Iterator[Cut]:
    """For each handler, after the last task that notified it. An earlier cut leaves it that one."""
    for handler in tasks:
        notifying = [task for task in tasks if notifies(task, handler) and not task.answers_to]
        for task in tasks[tasks.index(notifying[-1]) + 1 :] if notifying else []:
            if task.answers_to:  # The handlers ran before anything else could fail.
                break
            if _can_fail(task, tasks):
                yield Cut(notifying[-1], task)
                break


def _after_registering(tasks: Sequence[TaskResult]) -> Iterator[Cut]:
    """At the last task that a result lets run, when those before it have changed the answer."""
    for place, task in enumerate(tasks):
        dependent: list[TaskResult] = []
        for later in tasks[place + 1 :]:
            only_tidies_up = any(each.get("state") == "absent" for each in later.arguments)
            if later.changed and depends_on(later, task) and not (only_tidies_up and dependent):
                dependent.append(later)
        failing = [each for each in dependent if _can_fail(each, tasks)]
        if failing and (task.changed or failing[-1] is not dependent[0]):
            yield Cut(task, failing[-1])


def notifies(task: TaskResult, handler: TaskResult) -> bool:
    """A handler may be named with its role, as in `web : restart`."""
    names = {name.rpartition(" : ")[2] for name in task.notifies} | set(task.notifies)
    return task.changed and not names.isdisjoint(handler.answers_to)


def depends_on(task: TaskResult, earlier: TaskResult) -> bool:
    """Whether the task's `when` uses the earlier one's result."""
    words = re.findall(r"\w+", " ".join(task.conditions))
    return not set(words).isdisjoint(earlier.registers)


def _can_fail(task: TaskResult, tasks: Sequence[TaskResult]) -> bool:
    # A task is known by its source, so of one that is included twice only the first can be failed.
    is_first = next(each for each in tasks if each.source == task.source) is task
    return is_first and task.is_evaluated and not (task.handles_failure or task.answers_to)


def split_into_runs(nodes: Sequence[str], tasks: Sequence[TaskResult]) -> list[list[Cut]]:
    """A node takes one cut a run. Nodes with the same cuts share them out."""
    runs: dict[int, list[Cut]] = {}
    for alike in _group_alike(nodes, tasks):
        for place in range(min(MOST_CUTS, len(alike[0]))):
            run, node = divmod(place, len(alike))
            runs.setdefault(run, []).append(alike[node][place])
    return list(runs.values())


def keep_reached(planned: Sequence[Cut], tasks: Sequence[TaskResult]) -> list[Cut]:
    """With `serial` or `any_errors_fatal`, one node's failure keeps the others from their cuts."""
    failed = set()
    for task in tasks:
        if task.status == "failed":
            failed.add((task.host, task.source))
    return [cut for cut in planned if (cut.failing.host, cut.failing.source) in failed]


def count_cuts(nodes: Sequence[str], tasks: Sequence[TaskResult]) -> int:
    return sum(len(alike[0]) for alike in _group_alike(nodes, tasks))


def _group_alike(nodes: Sequence[str], tasks: Sequence[TaskResult]) -> list[list[list[Cut]]]:
    alike: dict[tuple[str, ...], list[list[Cut]]] = {}
    for node in nodes:
        cuts = find_cuts(node, tasks)
        alike.setdefault(tuple(cut.failing.source for cut in cuts), []).append(cuts)
    return list(alike.values())
