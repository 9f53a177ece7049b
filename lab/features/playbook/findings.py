"""What a proof did not verify, and where a dry run and the real one parted. Pure."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from lab.facts.observation import RUN, Observation, TaskResult
from lab.features.playbook import mistakes
from lab.features.playbook.patterns import groups_asked_for

Surprise = Literal["not_reached", "not_predicted", "dry_run_failed", "mispredicted"]
NoteKind = Literal[
    Surprise,
    "reports_change",
    "hides_change",
    "no_hosts",
    "nothing_evaluated",
    "play_unmatched",
    "skipped",
    "error_ignored",
    "on_controller",
    "untouched",
    "wiped",
    "decimal_mode",
    "forced_not_reached",
    "dry_run_stopped",
    "groups_joined",
    "stale_service",
    "not_enabled",
    "stray_line",
    "not_kept_running",
]
# These fail a proof although each of its steps went as expected.
FATAL = ("no_hosts", "wiped")
Finding = tuple[NoteKind, str, str]  # With its task and host.


@dataclass(frozen=True)
class Note:
    kind: NoteKind
    task: str
    hosts: tuple[str, ...]
    detail: str = ""

    def as_json(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "task": self.task,
            "hosts": list(self.hosts),
            "detail": self.detail,
        }


@dataclass(frozen=True)
class Prediction:
    """A status is None where that run never reached the task on that host."""

    task: str
    host: str
    predicted: str | None
    real: str | None

    @property
    def surprise(self) -> Surprise | None:
        if self.predicted == self.real or (self.real is None and self.predicted == "skipped"):
            return None
        if self.predicted is None:
            return "not_reached"
        if self.predicted == "skipped":
            return "not_predicted"
        return "dry_run_failed" if self.predicted in ("failed", "ignored") else "mispredicted"

    def as_json(self) -> dict[str, Any]:
        return {
            "task": self.task,
            "host": self.host,
            "predicted": self.predicted,
            "real": self.real,
        }


def grouped(found: Iterable[Finding]) -> list[Note]:
    hosts: dict[tuple[NoteKind, str], list[str]] = {}
    for kind, task, host in found:
        hosts.setdefault((kind, task), []).append(host)
    return [Note(kind, task, tuple(sorted(set(names)))) for (kind, task), names in hosts.items()]


def on_controller(tasks: Sequence[TaskResult]) -> list[Note]:
    return grouped(("on_controller", task.name, task.host) for task in tasks if task.on_controller)


def unmatched_plays(seen: Observation) -> list[Note]:
    """Where nothing ran at all, the verdict already says so."""
    plays = zip(seen.plays_without_hosts, seen.patterns_without_hosts, strict=True)
    notes = [Note("play_unmatched", name, (), group_options([each], seen)) for name, each in plays]
    return notes if seen.tasks else []


def group_options(patterns: Sequence[str], seen: Observation) -> str:
    """What to add to the command, for the nodes to match these patterns."""
    members = ",".join(seen.nodes)
    return " ".join(f"--group {name}={members}" for name in groups_asked_for(patterns))


def unverified(last: Observation, every: Sequence[Observation]) -> list[Note]:
    """The gaps in the run that a verdict rests on."""
    # In a run that succeeded, a failed task is one that a `rescue` caught.
    passed_over = ("ignored",) if last.get(RUN, "exit") else ("ignored", "failed")
    gaps: list[Finding] = []
    reached = set()
    for task in last.tasks:
        if task.status == "skipped":
            gaps.append(("skipped", task.name, task.host))
        elif task.status in passed_over or task.error_hidden:
            gaps.append(("error_ignored", task.name, task.host))
        if task.is_evaluated:
            reached.add(task.node)
    for node in last.nodes:
        if reached and node not in reached:
            gaps.append(("untouched", "", node))
    all_tasks = [task for seen in every for task in seen.tasks]
    return unmatched_plays(last) + grouped(gaps) + on_controller(all_tasks) + decimal_modes(last)


def predictions(dry: Observation, real: Observation) -> list[Prediction]:
    def statuses(seen: Observation) -> dict[tuple[str, str, str, int], str]:
        # Task ids differ between runs. A file included twice repeats its lines, hence the turn.
        found: dict[tuple[str, str, str, int], str] = {}
        for task in seen.tasks:
            turn = 0
            while (task.source, task.name, task.host, turn) in found:
                turn += 1
            found[task.source, task.name, task.host, turn] = task.status
        return found

    predicted, happened = statuses(dry), statuses(real)
    order = list(dict.fromkeys((key[0], key[1], key[3]) for key in [*happened, *predicted]))
    keys = sorted({*happened, *predicted}, key=lambda k: (order.index((k[0], k[1], k[3])), k[2]))
    return [Prediction(key[1], key[2], predicted.get(key), happened.get(key)) for key in keys]


def surprises(compared: Iterable[Prediction]) -> list[Note]:
    return grouped((each.surprise, each.task, each.host) for each in compared if each.surprise)


def emptiness(seen: Observation) -> list[Note]:
    if any(task.is_evaluated or task.status == "failed" for task in seen.tasks):
        return []
    if seen.tasks:
        return [Note("nothing_evaluated", "", tuple(seen.nodes))]
    return [
        Note("no_hosts", "", tuple(seen.nodes), group_options(seen.patterns_without_hosts, seen))
    ]


def decimal_modes(seen: Observation) -> list[Note]:
    return [Note("decimal_mode", "", (), words) for words in mistakes.decimal_modes(seen.tasks)]


def wiped(after: Observation) -> list[Note]:
    """Nodes that have all lost the application agree, and are not repaired."""
    gone = []
    for node in after.nodes:
        settings = {after.get(node, name) for name in after.properties if name != "owner"}
        if settings <= {"absent", ""}:
            gone.append(node)
    return [Note("wiped", "", tuple(gone))] if gone else []


def forced_not_reached(dry: Observation, real: Observation) -> list[Note]:
    """Tasks with `check_mode: false` that may write, and that the dry run stopped short of."""
    reached = {(task.source, task.host) for task in dry.tasks}
    found: list[Finding] = []
    for task in real.tasks:
        is_forced = task.ignores_check and task.may_write and task.status != "skipped"
        if is_forced and (task.source, task.host) not in reached:
            found.append(("forced_not_reached", task.name, task.host))
    return grouped(found)


def repeated_changes(second: Observation) -> list[Note]:
    found: list[Finding] = []
    for task in second.tasks:
        if task.changed and task.status != "failed":
            found.append(("reports_change", task.name, task.host))
    owned_up = {task for _, task, _ in found}
    for change in second.changes:
        if change.task not in owned_up:
            found.append(("hides_change", change.task or change.path, change.node))
    return grouped(found)
