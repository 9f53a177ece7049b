"""Which manual changes to make on each node, and in which run. Pure, and so repeatable."""

from collections.abc import Collection, Sequence

from lab.core.errors import CannotMeasure
from lab.core.secrets import REDACTED
from lab.nodes.snapshot.compare import is_excused, is_ignored
from lab.nodes.snapshot.reading import Snapshot
from lab.proof.described import NodeState
from lab.proof.drift.kinds import KINDS, Round
from lab.proof.record import Damage

_LEFT_ALONE = (
    # The lab's way in, and what a playbook needs before it can repair anything.
    *("/etc/ssh/*_key*", "/etc/ssh/moduli", "/etc/ssh/sshd_config.d/lab.conf"),
    *("/etc/sudoers*", "/etc/pam.d", "/etc/security", "/etc/passwd*"),
    *("/etc/shadow*", "/etc/group*", "/etc/nsswitch.conf", "/etc/resolv.conf", "/etc/apt"),
    *("/usr/share/keyrings", "/etc/environment", "/etc/profile*", "/etc/bash.bashrc"),
    *("/home/student/.profile", "/home/student/.bash*", "/root/.profile", "/root/.bash*"),
    *(".ansible", "/etc/ufw", "/etc/nftables*", "/etc/iptables"),
    *("/etc/firewall*", "/etc/hosts.*", "/etc/systemd/system/ssh*", "/etc/default/ssh"),
    # Services' data.
    *("/var/lib", "/var/log", "/var/cache", "/var/spool", "/run", "/var/run", "/dev", "/proc"),
)
_NEEDED_FOLDERS = (
    *("/", "/etc", "/etc/ssh", "/etc/ssh/sshd_config.d"),
    *("/home", "/home/student", "/root", "/tmp", "/usr", "/var"),
)


def plan(node: NodeState, ignore: Sequence[str]) -> list[Damage]:
    planned: dict[tuple[str, str, str], Damage] = {}
    for described in node.described:
        if REDACTED in described.path and described.path not in node.set_up.entries:
            raise CannotMeasure("prove.masked_target", task=described.task.name)
        for kind in KINDS.values():
            for damage in kind.find(described):
                is_safe = kind.is_safe_anywhere or not _is_needed(damage.target, node)
                if is_safe and not is_excused(damage.target, ignore):
                    # Of two tasks about one thing, the later one counts.
                    planned[damage.kind, damage.target, damage.old] = damage
    # Only the newest user is removed, since it is the one that gets its old number back.
    users = [damage for damage in planned.values() if damage.kind == "user"]
    users.sort(key=lambda damage: node.set_up.accounts()[damage.target])
    return [damage for damage in planned.values() if damage not in users[:-1]]


def _is_needed(target: str, node: NodeState) -> bool:
    for home in map(node.set_up.home, node.logins):
        if target in (home, f"{home}/.ssh") or target.startswith(f"{home}/.ssh/authorized_keys"):
            return True
    return target in _NEEDED_FOLDERS or is_ignored(target, _LEFT_ALONE)


def packages_to_remove(planned: Sequence[Damage]) -> list[str]:
    return [damage.target for damage in planned if damage.kind == "package"]


def keep_one_package_a_task(planned: Sequence[Damage], removable: Sequence[str]) -> list[Damage]:
    """The first of `removable` that each task names. What installs one again installs them all."""
    chosen: dict[str, Damage] = {}
    for name in removable:
        for damage in planned:
            if damage.kind == "package" and damage.target == name:
                chosen.setdefault(damage.task.source, damage)
    kept = []
    for each in planned:
        if each.kind != "package" or each in chosen.values():
            kept.append(each)
    return kept


def paths_to_remove(planned: Sequence[Damage]) -> list[str]:
    return [damage.target for damage in planned if damage.kind == "remove"]


def keep_safe_removals(
    planned: Sequence[Damage], set_up: Snapshot, packaged_files: Collection[str]
) -> list[Damage]:
    """Nothing is removed that a package owns, and no folder that holds anything else."""
    removable = set(paths_to_remove(planned)) - set(packaged_files)
    for path in set_up.entries.keys() - removable:
        while path := path.rpartition("/")[0]:
            removable.discard(path)
    kept = []
    for each in planned:
        if each.kind != "remove" or each.target in removable:
            kept.append(each)
    return kept


def split_into_runs(plans: Sequence[Sequence[Damage]]) -> list[list[Damage]]:
    """`plans` has one for each node. Nodes with equal plans share the rounds, to save runs."""
    alike: dict[tuple[Damage, ...], list[Sequence[Damage]]] = {}
    for planned in plans:
        alike.setdefault(tuple(planned), []).append(planned)
    runs: dict[int, list[Damage]] = {}
    for equal_plans in alike.values():
        needed = [each for each in Round if _select_round(equal_plans[0], each)]
        for place, damage_round in enumerate(needed):
            run, node = divmod(place, len(equal_plans))
            runs.setdefault(run, []).extend(_select_round(equal_plans[node], damage_round))
    return list(runs.values())


def _select_round(planned: Sequence[Damage], damage_round: Round) -> list[Damage]:
    return [each for each in planned if KINDS[each.kind].round is damage_round]
