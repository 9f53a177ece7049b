"""Where to make a run fail, and how a node differs once a second run has finished the job. Pure.

Only what all undisturbed runs agree on is compared, so times, keys and salts never count.
"""

import itertools
import posixpath
import re
import stat
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from lab.core.observation import TaskResult
from lab.nodes.snapshot import compare
from lab.nodes.snapshot.background import writes_to
from lab.nodes.snapshot.reading import Entry, Snapshot
from lab.nodes.systems import DEBIAN_FAMILY
from lab.proof import services
from lab.proof.described import NodeState
from lab.proof.record import InjectedFailure, Phase, Run, in_phase

MOST_FAILURES = 3  # For each kind of node. Each costs a blank node and two runs.
DifferenceKind = Literal[
    "stale", "no_reboot", "stopped", "disabled", "port", "missing", "left", "changed"
]
SURE_KINDS = ("stale", "no_reboot")  # Chance cannot cause these.
_SCRATCH = (*compare.SCRATCH, "/tmp", "/var/tmp", "/run", "/dev", "*~", "/etc/*-", ".cache")
# Services keep their data here, so a file counts only if a task names it.
_DATA = re.compile("/var/(lib|log|cache|backups|mail|spool(?!/cron))/")
# A new node gets other ones.
_ADDRESS = re.compile(r"\b\d+\.\d+\.\d+\.\d+\b")
_HARDWARE_ADDRESS = re.compile(r"\b([0-9a-f]{2}:){5}[0-9a-f]{2}\b")


def find_failure_points(node: str, all_tasks: Sequence[TaskResult]) -> list[InjectedFailure]:
    """From the tasks of a first run."""
    tasks = [task for task in all_tasks if task.host == node and task.status != "skipped"]
    by_failing: dict[str, InjectedFailure] = {}
    for failure in [*_after_notifying(tasks), *_after_registering(tasks)]:
        by_failing.setdefault(failure.failing.source, failure)
    return list(by_failing.values())


def _after_notifying(tasks: Sequence[TaskResult]) -> Iterator[InjectedFailure]:
    """For each handler, after the last task that notifies it. Before it, nothing is lost."""
    for handler in tasks:
        notifying = [task for task in tasks if notifies(task, handler) and not task.answers_to]
        if not notifying:
            continue
        for task in tasks[tasks.index(notifying[-1]) + 1 :]:
            if task.answers_to:  # The handlers ran before anything else could fail.
                break
            if _can_fail(task, tasks):
                yield InjectedFailure(notifying[-1], task)
                break


def _after_registering(tasks: Sequence[TaskResult]) -> Iterator[InjectedFailure]:
    """At the last task that a result lets run, when those before it have changed the answer."""
    for place, task in enumerate(tasks):
        dependent: list[TaskResult] = []
        for later in tasks[place + 1 :]:
            only_tidies_up = any(each.get("state") == "absent" for each in later.arguments)
            if later.changed and depends_on(later, task) and not (only_tidies_up and dependent):
                dependent.append(later)
        failing = [each for each in dependent if _can_fail(each, tasks)]
        if failing and (task.changed or failing[-1] is not dependent[0]):
            yield InjectedFailure(task, failing[-1])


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


def split_into_runs(
    nodes: Sequence[str], tasks: Sequence[TaskResult]
) -> list[list[InjectedFailure]]:
    """One failure for each node in a run. Identical nodes try different ones, which saves runs."""
    runs: dict[int, list[InjectedFailure]] = {}
    for alike in _group_alike(nodes, tasks):
        for place in range(min(MOST_FAILURES, len(alike[0]))):
            run, node = divmod(place, len(alike))
            runs.setdefault(run, []).append(alike[node][place])
    return list(runs.values())


def keep_reached(
    planned: Sequence[InjectedFailure], tasks: Sequence[TaskResult]
) -> list[InjectedFailure]:
    """With `serial` or `any_errors_fatal`, one node's failure stops the others before theirs."""
    failed = set()
    for task in tasks:
        if task.status == "failed":
            failed.add((task.host, task.source))
    return [
        failure for failure in planned if (failure.failing.host, failure.failing.source) in failed
    ]


def count_failure_points(nodes: Sequence[str], tasks: Sequence[TaskResult]) -> int:
    return sum(len(alike[0]) for alike in _group_alike(nodes, tasks))


def _group_alike(
    nodes: Sequence[str], tasks: Sequence[TaskResult]
) -> list[list[list[InjectedFailure]]]:
    alike: dict[tuple[str, ...], list[list[InjectedFailure]]] = {}
    for node in nodes:
        failures = find_failure_points(node, tasks)
        alike.setdefault(tuple(failure.failing.source for failure in failures), []).append(failures)
    return list(alike.values())


class Difference(NamedTuple):
    kind: DifferenceKind
    failure: InjectedFailure
    target: str
    config: str = ""  # Of a stale service: the file that it has not read.


def find_differences(runs: Sequence[Run]) -> list[Difference]:
    differences = []
    for interrupted, resumed in itertools.pairwise(runs):
        if resumed.phase is not Phase.RESUMED:
            continue
        tasks = [*interrupted.observation.tasks, *resumed.observation.tasks]
        if not resumed.after:
            continue
        for failure in resumed.injected_failures:
            comparison = _Comparison(runs, failure, resumed.after[failure.failing.host], tasks)
            differences += [*comparison.compare_services(), *comparison.compare_files()]
    counted, ignore = [], runs[-1].ignore
    for each in differences:
        if not any(compare.is_excused(name, ignore) for name in (each.target, each.config) if name):
            counted.append(each)
    return counted


def may_be_chance(differences: Sequence[Difference]) -> bool:
    """Whether only one more undisturbed run can show that they come from the failure."""
    return bool(differences) and all(each.kind not in SURE_KINDS for each in differences)


class _Comparison:
    def __init__(
        self,
        runs: Sequence[Run],
        failure: InjectedFailure,
        now: Snapshot,
        tasks: Sequence[TaskResult],
    ) -> None:
        name, first = failure.failing.host, in_phase(runs, Phase.FIRST)[0]
        self.failure = failure
        self.first = NodeState(name, first.before[name], first.after[name], first.observation.tasks)
        self.resumed = NodeState(name, first.before[name], now, tasks)
        self.undisturbed: list[Snapshot] = []
        self.addresses: set[str] = set()
        for run in runs:
            if run.phase in (Phase.FIRST, Phase.SECOND, Phase.UNDISTURBED) and run.after:
                self.undisturbed.append(run.after[name])
            if name in run.nodes:
                self.addresses.update(run.nodes[name].stand_addresses)

    def compare_services(self) -> Iterator[Difference]:
        now, started = self.resumed.set_up, services.find_started(self.first.tasks)
        for name, unit in self.first.set_up.units.items():
            usual = [each.units.get(name) for each in self.undisturbed]
            is_wanted = unit.enablement == "enabled" or name in started
            if (
                unit.on_demand
                or not is_wanted
                or not all(each and each.is_active for each in usual)
            ):
                continue
            if name not in now.units or not now.units[name].is_active:
                yield Difference("stopped", self.failure, name)
            elif unit.enablement == "enabled" != now.units[name].enablement:
                yield Difference("disabled", self.failure, name)
        if now.boot.boots == 1 < self.first.set_up.boot.boots:
            yield Difference("no_reboot", self.failure, self.first.name)
        for name in self.first.set_up.boot.triggers:
            is_usual = all(name in each.boot.triggers for each in self.undisturbed)
            if is_usual and name not in now.boot.triggers:
                yield Difference("stopped", self.failure, name)
        for name in self.first.set_up.units.keys() & now.units.keys():
            for path in self._find_unread_configs(name):
                yield Difference("stale", self.failure, name, path)
        for port in sorted(self.first.set_up.ports().keys() - now.ports().keys()):
            if all(port in each.ports() for each in self.undisturbed):
                yield Difference("port", self.failure, port)

    def _find_unread_configs(self, name: str) -> Iterator[str]:
        """Those that the service reads in an undisturbed run, through a reload that was lost."""
        unit = self.resumed.set_up.units[name]
        reloading = [task for task in self.first.tasks if services.reloads(task, name, unit)]
        if unit.has_process:
            for path in self._find_configs(name, reloading):
                is_there = path in self.first.set_up.entries and path in self.resumed.set_up.entries
                was_read = is_there and not services.has_not_read(self.first, name, path)
                if was_read and services.has_not_read(self.resumed, name, path):
                    yield path

    def _find_configs(self, name: str, reloading: Sequence[TaskResult]) -> list[str]:
        unit, paths = self.resumed.set_up.units[name], []
        for described in self.first.described:
            task, path = described.task, described.path
            if described.state == "absent":
                path = posixpath.dirname(path)
            # A packaged service reads no settings outside /etc. A web page needs no reload.
            may_be_config = path.startswith("/etc/") or not unit.is_packaged
            if not (task.changed and may_be_config):
                continue
            for reload in reloading:
                if notifies(task, reload) or depends_on(reload, task):
                    paths.append(path)
        if reloading:
            for path, entry in self.resumed.set_up.entries.items():
                is_file = path.startswith("/etc/") and not stat.S_ISDIR(entry.mode)
                if is_file and services.is_config(path, name, unit) and not self._is_packages(path):
                    paths.append(path)
        return list(dict.fromkeys(paths))

    def compare_files(self) -> Iterator[Difference]:
        blank, usual, now = self.first.blank, self.first.set_up, self.resumed.set_up
        for path in sorted(blank.entries.keys() | usual.entries.keys() | now.entries.keys()):
            old, entry, found = (each.entries.get(path) for each in (blank, usual, now))
            if _look_alike(entry, found) or not self._counts(path):
                continue
            others = []
            for each in self.undisturbed:
                if path in each.entries:
                    others.append(each.entries[path])
            if not others:
                # What the failed run added, such as a report by `rescue`, is not a loss.
                if self._is_named(path):
                    yield Difference("left", self.failure, path)
            elif entry == old or len(others) < len(self.undisturbed):
                continue
            elif not found:
                yield Difference("missing", self.failure, path)
            elif self._has_changed(path, others, found):
                yield Difference("changed", self.failure, path)

    def _counts(self, path: str) -> bool:
        if compare.is_ignored(path, _SCRATCH) or _ADDRESS.search(path):
            return False
        usual_sources = {task.source for task in self.first.tasks}
        for task in self.resumed.tasks:
            if task.source not in usual_sources and task.command and writes_to(task, path):
                return False  # A log that `rescue` adds to.
        return not _DATA.match(path) or self._is_named(path)

    def _is_packages(self, path: str) -> bool:
        writer = compare.find_writer(path, self.first.set_up, self.first.tasks)
        return writer is not None and writer.short_module in DEBIAN_FAMILY.package_modules

    def _is_named(self, path: str) -> bool:
        return any(writes_to(task, path) for task in self.first.tasks)

    def _has_changed(self, path: str, usual: Sequence[Entry], found: Entry) -> bool:
        if (
            len({each.attributes for each in usual}) == 1
            and found.attributes != usual[0].attributes
        ):
            return True
        if self._is_packages(path):  # Such as its own key or certificate.
            return False
        if any(each.text is None for each in (*usual, found)):
            return len({each.digest for each in usual}) == 1 and found.digest != usual[0].digest
        texts = [self._count_lines(each) for each in usual]
        agreed, now = texts[0], self._count_lines(found)
        for text in texts:
            agreed = agreed & text
        has_more = len({text.total() for text in texts}) == 1 and now.total() > texts[0].total()
        return bool(agreed - now) or has_more

    def _count_lines(self, entry: Entry) -> Counter[str]:
        text = _HARDWARE_ADDRESS.sub("", entry.text or "")
        text = _ADDRESS.sub(lambda match: "" if match[0] in self.addresses else match[0], text)
        return Counter(text.splitlines())


def _look_alike(one: Entry | None, other: Entry | None) -> bool:
    if not (one and other):
        return one is other
    return (one.digest, one.attributes) == (other.digest, other.attributes)
