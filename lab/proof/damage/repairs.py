"""What became of each manual change. Pure."""

from collections.abc import Sequence
from typing import NamedTuple

from lab.base.i18n import t
from lab.base.terminal import one_line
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
                repairs.append(Repair(damage, kind.outcome(damage, set_up, run.after[damage.node])))
    return repairs


def _is_no_longer_needed(damage: Damage, run: Run) -> bool:
    """Whether it is a download or a build file whose task no longer runs, as with an installer."""
    if damage.task.short_module != "get_url" and not damage.target.startswith(_BUILD_FOLDERS):
        return False
    tasks = compare.ran_on(damage.node, run.observation.tasks)
    return all(task.source != damage.task.source for task in tasks)


def describe(damage: Damage, secrets: Secrets) -> str:
    target = one_line(secrets.mask(damage.target))
    if damage.kind == "edit" and secrets.covers(damage.target):
        return t("prove.damage_secret", target=target)
    old, new = _shortened(damage.old.strip()), _shortened(damage.new.strip())
    return t(f"prove.damage_{damage.kind}", target=target, old=old, new=new)


def _shortened(line: str) -> str:
    return line if len(line) <= LONGEST_LINE else f"{line[: LONGEST_LINE - 3]}..."
