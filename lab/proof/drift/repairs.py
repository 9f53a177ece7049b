"""What became of each manual change. Pure."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from lab.core.i18n import t
from lab.core.observation import SERVICE_MODULES, TaskResult
from lab.core.secrets import Secrets
from lab.core.terminal import one_line
from lab.nodes.snapshot import compare
from lab.proof.described import Described, NodeState
from lab.proof.drift.kinds import KINDS, Outcome
from lab.proof.record import Damage, Phase, Run, in_phase, set_up_state

LONGEST_LINE = 40
_BUILD_FOLDERS = ("/tmp/", "/var/tmp/", "/usr/src/", "/usr/local/src/")
_BUILD_MODULES = ("get_url", "unarchive", "git", "make", "pip")
_BUILD_COMMAND = re.compile(r"\b(make|configure|build|install|wget|curl)\b")
# They leave no state to describe.
_ACTIONS = (
    *("stat", "find", "slurp", "getent", "ping", "uri", "fetch", "tempfile", "reboot"),
    *("wait_for", "wait_for_connection", "async_status"),
)


class Repair(NamedTuple):
    damage: Damage
    outcome: Outcome

    def has_failed(self) -> bool:
        return self.outcome in ("stayed", "set_twice")


def find_repairs(runs: Sequence[Run]) -> list[Repair]:
    repairs = []
    for run in in_phase(runs, Phase.REPAIR):
        for damage in run.damage:
            kind, set_up = KINDS[damage.kind], set_up_state(runs)[damage.node]
            # What did not take effect, or came back by itself, proves nothing about the playbook.
            took_effect = not kind.is_restored(damage, set_up, run.before[damage.node])
            if took_effect and not _is_no_longer_needed(damage, run, runs):
                outcome = kind.outcome(damage, set_up, run.after[damage.node])
                if outcome == "stayed" and _was_written_anew(damage, run):
                    outcome = "healed"
                repairs.append(Repair(damage, outcome))
    return repairs


def find_cause(failed_task: TaskResult, run: Run, tried: Sequence[Repair]) -> Damage | None:
    """The damage that was still on the node when the task failed, unless the task is its own."""
    left = []
    for damage, outcome in tried:
        if outcome != "healed" and damage.node == failed_task.node and damage in run.damage:
            if damage.task.source == failed_task.source:
                return None
            left.append(damage)
    # A task that ran and left its damage is a likelier cause than one that never ran.
    return max(left, key=lambda damage: bool(reruns(damage, run)), default=None)


def reruns(damage: Damage, run: Run) -> list[TaskResult]:
    """The results of the task that described the target, in the run that should repair it."""
    tasks = compare.ran_on(damage.node, run.observation.tasks)
    return [task for task in tasks if task.source == damage.task.source]


def _is_no_longer_needed(damage: Damage, run: Run, runs: Sequence[Run]) -> bool:
    """Whether it is a download, a build file or a build tool whose task no longer runs."""
    is_temporary = damage.task.short_module == "get_url" or damage.target.startswith(_BUILD_FOLDERS)
    if damage.kind == "package":
        for task in in_phase(runs, Phase.FIRST)[0].observation.tasks:
            builds = task.short_module in _BUILD_MODULES or _BUILD_COMMAND.search(task.command)
            if builds and set(task.conditions) & set(damage.task.conditions):
                is_temporary = True
    return is_temporary and not reruns(damage, run)


def find_untested(runs: Sequence[Run]) -> list[Described]:
    """What a task set up, and no manual change has put to the test."""
    tested = set()
    for damage, _ in find_repairs(runs):
        tested |= {damage.target, damage.task.source}
    first, untested = in_phase(runs, Phase.FIRST)[0], []
    for name, set_up in set_up_state(runs).items():
        node = NodeState(name, first.before[name], set_up, first.observation.tasks)
        for described in filter(_sets_something_up, node.described):
            is_excused = described.subject and compare.is_excused(described.subject, first.ignore)
            if (described.subject or described.task.source) not in tested and not is_excused:
                untested.append(described)
    return untested


def _sets_something_up(described: Described) -> bool:
    task = described.task
    if task.answers_to or described.module in _ACTIONS:
        return False
    if described.module in ("apt", *SERVICE_MODULES):  # They may only refresh or restart.
        has_subject = described.argument("name", "pkg", "package", "deb", "service", "unit")
        return bool(has_subject) and described.state not in ("restarted", "reloaded")
    return task.changed or not task.command


def _was_written_anew(damage: Damage, run: Run) -> bool:
    """Whether its own module replaced the edit with other text, such as the time of this run."""
    damaged, now = run.before[damage.node], run.after[damage.node]
    text = now.text(damage.target)
    if damage.kind not in ("edit", "append") or text in ("", damaged.text(damage.target)):
        return False
    if damage.kind == "edit" and damage.new in text.splitlines():
        return False
    return any(task.changed and not task.command for task in reruns(damage, run))


def describe(damage: Damage, secrets: Secrets) -> str:
    target = one_line(secrets.mask(damage.target))
    if damage.kind == "edit" and secrets.covers(damage.target):
        return t("prove.damage_secret", target=target)
    old, new = (_shortened(secrets.mask(each.strip())) for each in (damage.old, damage.new))
    return t(f"prove.damage_{damage.kind}", target=target, old=old, new=new)


def _shortened(line: str) -> str:
    return line if len(line) <= LONGEST_LINE else f"{line[: LONGEST_LINE - 3]}..."
