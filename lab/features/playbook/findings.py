"""What a proof did not verify, and where a dry run and the real one parted. Pure."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from lab.facts.observation import RUN, Observation, TaskResult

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
]
Finding = tuple[NoteKind, str, str]  # With its task and host.


@dataclass(frozen=True)
class Note:
    kind: NoteKind
    task: str
    hosts: tuple[str, ...]

    def as_json(self) -> dict[str, Any]:
        return {"kind": self.kind, "task": self.task, "hosts": list(self.hosts)}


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


def _grouped(found: Iterable[Finding]) -> list[Note]:
    hosts: dict[tuple[NoteKind, str], list[str]] = {}
    for kind, task, host in found:
        hosts.setdefault((kind, task), []).append(host)
    return [Note(kind, task, tuple(sorted(set(names)))) for (kind, task), names in hosts.items()]


def on_controller(tasks: Sequence[TaskResult]) -> list[Note]:
    return _grouped(("on_controller", task.name, task.host) for task in tasks if task.on_controller)


def unmatched_plays(seen: Observation) -> list[Note]:
    """Where nothing ran at all, the verdict already says so."""
    return [Note("play_unmatched", name, ()) for name in seen.plays_without_hosts if seen.tasks]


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
            reached.add(task.delegate or task.host)
    for node in last.nodes:
        if reached and node not in reached:
            gaps.append(("untouched", "", node))
    all_tasks = [task for seen in every for task in seen.tasks]
    return unmatched_plays(last) + _grouped(gaps) + on_controller(all_tasks)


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
    return _grouped((each.surprise, each.task, each.host) for each in compared if each.surprise)


def emptiness(seen: Observation) -> list[Note]:
    if any(task.is_evaluated or task.status == "failed" for task in seen.tasks):
        return []
    return [Note("nothing_evaluated" if seen.tasks else "no_hosts", "", tuple(seen.nodes))]


def repeated_changes(second: Observation) -> list[Note]:
    found: list[Finding] = []
    for task in second.tasks:
        if task.changed and task.status != "failed":
            found.append(("reports_change", task.name, task.host))
    owned_up = {task for _, task, _ in found}
    for change in second.changes:
        if change.task not in owned_up:
            found.append(("hides_change", change.task or change.path, change.node))
    return _grouped(found)
