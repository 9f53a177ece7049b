"""What became of each manual change. Pure."""

from collections.abc import Sequence
from typing import NamedTuple

from lab.base.i18n import t
from lab.base.terminal import one_line
from lab.facts.observation import TaskResult
from lab.facts.secrets import Secrets
from lab.measure.snapshot import compare
from lab.proof.damage.kinds import KINDS, Outcome
from lab.proof.run import Damage, Phase, Run, in_phase, set_up_state

LONGEST_LINE = 40
_BUILD_FOLDERS = ("/tmp/", "/var/tmp/", "/usr/src/", "/usr/local/src/")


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
            if took_effect and not _is_no_longer_needed(damage, run):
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


def _is_no_longer_needed(damage: Damage, run: Run) -> bool:
    """Whether it is a download or a build file whose task no longer runs, as with an installer."""
    is_temporary = damage.task.short_module == "get_url" or damage.target.startswith(_BUILD_FOLDERS)
    return is_temporary and not reruns(damage, run)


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
    old, new = _shortened(damage.old.strip()), _shortened(damage.new.strip())
    return t(f"prove.damage_{damage.kind}", target=target, old=old, new=new)


def _shortened(line: str) -> str:
    return line if len(line) <= LONGEST_LINE else f"{line[: LONGEST_LINE - 3]}..."
