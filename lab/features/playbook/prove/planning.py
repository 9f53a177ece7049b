"""What to spoil on a node, worked out from what the first run did. Pure, and so repeatable.

Only what a task described is spoiled. Where that is in doubt, it is left alone: a false
accusation is worse than a miss.
"""

import hashlib
import re
import stat
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from lab.base.errors import CannotMeasure
from lab.facts.observation import TaskResult
from lab.facts.secrets import REDACTED
from lab.features.playbook.limits import SERVICE_MODULES
from lab.features.playbook.prove import lines
from lab.features.playbook.prove.damage import NOBODY, Damage, accounts
from lab.measure.snapshot import units
from lab.measure.snapshot.background import FIRST_LOGIN_UID, writes_to
from lab.measure.snapshot.compare import is_ignored
from lab.measure.snapshot.reading import Entry, Snapshot

WHOLE_FILE = ("copy", "template", "assemble")
SOME_LINES = ("lineinfile", "blockinfile", "replace", "ini_file")
_LEFT_ALONE = (
    # The lab's way in, and what a playbook needs before it can repair anything.
    *("/etc/ssh", ".ssh", "/etc/sudoers*", "/etc/pam.d", "/etc/security", "/etc/passwd*"),
    *("/etc/shadow*", "/etc/group*", "/etc/nsswitch.conf", "/etc/resolv.conf", "/etc/apt"),
    *("/usr/share/keyrings", "/etc/environment", "/etc/profile*", "/etc/bash.bashrc"),
    *("/home/student/.*", "/root/.*", "/etc/ufw", "/etc/nftables*", "/etc/iptables"),
    *("/etc/firewall*", "/etc/hosts.*", "/etc/systemd/system/ssh*", "/etc/default/ssh"),
    # Services' data.
    *("/var/lib", "/var/log", "/var/cache", "/var/spool", "/run", "/var/run", "/dev", "/proc"),
)
_NEEDED_FOLDERS = ("/home/student", "/root", "/tmp", "/etc", "/home", "/usr", "/var", "/")
_NEEDED_UNITS = re.compile(r"(ssh|dbus|systemd-.*|ufw|nftables|netfilter.*|firewall.*)\.service")

Described = tuple[TaskResult, dict[str, Any]]


def describing(tasks: Sequence[TaskResult]) -> Iterator[Described]:
    """Each task that did its job, with its arguments, item by item."""
    for task in tasks:
        if task.is_evaluated:
            for arguments in task.arguments:
                yield task, arguments


def path_of(arguments: dict[str, Any]) -> str:
    named = str(arguments.get("dest") or arguments.get("path") or arguments.get("name") or "")
    return named.rstrip("/")


def service_of(task: TaskResult, arguments: dict[str, Any], snapshot: Snapshot) -> str | None:
    name = arguments.get("name") or arguments.get("service") or arguments.get("unit")
    if task.short_module not in SERVICE_MODULES or not name:
        return None
    return units.find(snapshot.units, str(name))


def is_true(value: object) -> bool:
    return str(value).lower() in ("true", "yes", "on", "1")


class Planner:
    def __init__(
        self, blank: Snapshot, set_up: Snapshot, tasks: Sequence[TaskResult], ignore: Sequence[str]
    ) -> None:
        self.blank = blank
        self.set_up = set_up
        self.tasks = tasks
        self.ignore = ignore

    def plan(self) -> list[Damage]:
        found: dict[tuple[str, str, str], Damage] = {}
        for task, arguments in describing(self.tasks):
            path = path_of(arguments)
            if REDACTED in path and path not in self.set_up.entries:
                raise CannotMeasure("prove.masked_target", task=task.name)
            for damage in self._of_task(task, arguments):
                if not self._is_ignored(damage.target):
                    line = damage.old if damage.kind == "edit" else ""
                    found[damage.kind, damage.target, line] = damage  # The last word counts.
        users = [each for each in found.values() if each.kind == "user"]
        # Only the newest, since it is the one that gets its old number back.
        newest = max(users, key=lambda each: accounts(self.set_up)[each.target], default=None)
        return [each for each in found.values() if each.kind != "user" or each is newest]

    def _is_ignored(self, target: str) -> bool:
        if not target.startswith("/"):
            names = (target, target.removesuffix(".service"))
            return any(is_ignored(f"/{name}", self.ignore) for name in names)
        return target in _NEEDED_FOLDERS or is_ignored(target, [*_LEFT_ALONE, *self.ignore])

    def _of_task(self, task: TaskResult, arguments: dict[str, Any]) -> Iterator[Damage]:
        module = task.short_module
        if task.command:
            yield from self._of_command(task)
        elif unit := service_of(task, arguments, self.set_up):
            yield from self._of_service(task, arguments, unit)
        elif arguments.get("state") == "absent":
            return
        elif module == "user":
            name = str(arguments.get("name") or arguments.get("user"))
            yield from self._of_user(task, name, is_true(arguments.get("system")))
        elif module in (*WHOLE_FILE, *SOME_LINES, "file", "get_url"):
            path = path_of(arguments)
            if entry := self.set_up.entries.get(path):
                yield from self._of_content(task, arguments, path, entry)
                yield from _of_attributes(task, arguments, path, entry)

    def _of_content(
        self, task: TaskResult, arguments: dict[str, Any], path: str, entry: Entry
    ) -> Iterator[Damage]:
        module = task.short_module
        if module in SOME_LINES:
            yield from _of_lines(task, path, entry, _described_lines(arguments, entry))
            # With other lines in it, something else made the file, such as a package's script.
            makes_it = is_true(arguments.get("create")) and self._is_all_described(path, entry)
        elif module == "file":
            makes_it = arguments.get("state") in ("directory", "link")
            makes_it |= arguments.get("state") == "touch" and entry.text == ""
        else:
            makes_it = stat.S_ISREG(entry.mode)
            if module in WHOLE_FILE and makes_it and entry.text is not None:
                yield _of_whole_file(task, path, entry)
        if makes_it and path not in self.blank.entries:
            yield Damage("remove", path, task)

    def _is_all_described(self, path: str, entry: Entry) -> bool:
        described = set()
        for _, arguments in describing(self.tasks):
            if path_of(arguments) == path:
                described.update(_described_lines(arguments, entry))
        present = (entry.text or "?").splitlines()
        return all(line in described or not line.strip() or "ANSIBLE" in line for line in present)

    def _of_command(self, task: TaskResult) -> Iterator[Damage]:
        """A command describes what it spells out. A key or an archive that it made is its own."""
        for path in dict.fromkeys(task.paths):
            entry = self.set_up.entries.get(path)
            if not (entry and stat.S_ISREG(entry.mode) and writes_to(task, path)):
                continue
            earlier = self.blank.text(path).splitlines()
            new = [line for line in (entry.text or "").splitlines() if line not in earlier]
            spelt_out = [line for line in new if line.strip() and line.strip() in task.command]
            edits = list(_of_lines(task, path, entry, spelt_out))
            yield from edits
            if edits and path not in self.blank.entries and len(spelt_out) == len(new):
                yield Damage("remove", path, task)
        if re.search(r"\b(useradd|adduser)\b", task.command):
            for word in task.command.split():
                yield from self._of_user(task, word, is_system=False)

    def _of_user(self, task: TaskResult, name: str, is_system: bool) -> Iterator[Damage]:
        """A package's account, which a task only adjusts, has a low number too."""
        uid = accounts(self.set_up).get(name)
        if uid and name not in accounts(self.blank) and (uid > FIRST_LOGIN_UID or is_system):
            yield Damage("user", name, task)

    def _of_service(
        self, task: TaskResult, arguments: dict[str, Any], name: str
    ) -> Iterator[Damage]:
        unit = self.set_up.units[name]
        if _NEEDED_UNITS.fullmatch(name) or unit.on_demand:
            return
        state = arguments.get("state")
        # A package starts its own service, so a handler that restarts it promises nothing more.
        if unit.is_active and (
            state == "started" or (state == "restarted" and not unit.is_packaged)
        ):
            yield Damage("stop", name, task)
        if is_true(arguments.get("enabled")) and unit.enablement == "enabled":
            yield Damage("disable", name, task)


def _described_lines(arguments: dict[str, Any], entry: Entry) -> list[str]:
    present = (entry.text or "").splitlines()
    if option := arguments.get("option"):
        setting = [line for line in present if lines.key_of(line) == option]
        return setting if len(setting) == 1 else []
    text = arguments.get("line") or arguments.get("block") or arguments.get("replace") or ""
    return [line for line in str(text).splitlines() if line in present]


def _edit(task: TaskResult, path: str, entry: Entry, old: str, new: str | None) -> Damage | None:
    """Neither line may stand elsewhere in the file, or the outcome could not be told."""
    present = (entry.text or "").splitlines()
    if not new or new in present or present.count(old) != 1 or "\ufffd" in old:
        return None
    return Damage("edit", path, task, old, new)


def _of_lines(task: TaskResult, path: str, entry: Entry, chosen: Sequence[str]) -> Iterator[Damage]:
    for way in (lines.harmless_edit, lines.any_edit):
        for line in chosen:
            if damage := _edit(task, path, entry, line, way(line)):
                yield damage
                return


def _of_whole_file(task: TaskResult, path: str, entry: Entry) -> Damage:
    text = entry.text or ""
    for line in filter(lines.key_of, text.splitlines()):
        if damage := _edit(task, path, entry, line, lines.harmless_edit(line)):
            return damage
    # No format minds a blank line at its end.
    return Damage("append", path, task, new=hashlib.sha256(f"{text}\n".encode()).hexdigest())


def _of_attributes(
    task: TaskResult, arguments: dict[str, Any], path: str, entry: Entry
) -> Iterator[Damage]:
    # Where a whole folder is copied, the mode is that of the files in it.
    if not (stat.S_ISREG(entry.mode) or (stat.S_ISDIR(entry.mode) and task.short_module == "file")):
        return
    # u+x names one bit, and says nothing about the one that we would change.
    if re.fullmatch(r"\d+|u=\w*,g=\w*,o=\w*", str(arguments.get("mode"))):
        mode = stat.S_IMODE(entry.mode)
        yield Damage("mode", path, task, f"{mode:04o}", f"{mode ^ stat.S_IROTH:04o}")
    uid, _, gid = entry.owner.partition(":")
    if "owner" in arguments and uid != NOBODY:
        yield Damage("owner", path, task, uid, NOBODY)
    if "group" in arguments and gid != NOBODY:
        yield Damage("group", path, task, gid, NOBODY)


def without_others_files(
    plan: Sequence[Damage], set_up: Snapshot, of_packages: Collection[str]
) -> list[Damage]:
    """Nothing is removed that a package owns, and no folder that holds anything else."""
    removable = {each.target for each in plan if each.kind == "remove"} - set(of_packages)
    for path in sorted(removable, reverse=True):  # Children first.
        inside = (each for each in set_up.entries if each.startswith(f"{path}/"))
        if not removable.issuperset(inside):
            removable.discard(path)
    return [each for each in plan if each.kind != "remove" or each.target in removable]
