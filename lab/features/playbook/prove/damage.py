"""One piece of damage to a node, and whether it is still there. Pure."""

import stat
from dataclasses import dataclass, field
from typing import Literal

from lab.facts.observation import TaskResult
from lab.features.playbook.prove import lines
from lab.measure.snapshot.reading import Snapshot

Kind = Literal["edit", "append", "mode", "owner", "group", "remove", "user", "stop", "disable"]
Outcome = Literal["healed", "stayed", "set_twice", "stray"]
ACCOUNTS = "/etc/passwd"
NOBODY = "65534"
# One can hide another: a removed file is made anew whatever an edit would have shown, and a
# repaired config notifies the handler that starts a stopped service. So each has its own run.
ROUNDS: tuple[tuple[Kind, ...], ...] = (
    ("edit", "append", "mode", "owner", "group"),
    ("remove", "user"),
    ("stop", "disable"),
)


@dataclass(frozen=True)
class Damage:
    kind: Kind
    target: str  # A path, a user or a unit.
    task: TaskResult = field(compare=False)  # The one that described it.
    old: str = field(default="", compare=False)
    new: str = field(default="", compare=False)

    @property
    def path(self) -> str:
        """What a snapshot has to read, to see it."""
        return self.target if self.target.startswith("/") else ACCOUNTS

    def outcome(self, now: Snapshot) -> Outcome:
        if self.kind == "edit":
            return self._of_edit(now.text(self.target).splitlines())
        return "stayed" if self._is_there(now) else "healed"

    def _of_edit(self, now: list[str]) -> Outcome:
        if self.new not in now:
            return "healed"
        if self.old not in now:
            return "stayed"
        return "set_twice" if lines.key_of(self.old) else "stray"

    def _is_there(self, now: Snapshot) -> bool:
        if self.kind == "user":
            return self.target not in accounts(now)
        if self.kind in ("stop", "disable"):
            unit = now.units.get(self.target)
            if self.kind == "stop":
                return not (unit and unit.is_active)
            # A disabled unit that does not run either is not loaded, and so not listed.
            return not unit or unit.enablement == "disabled"
        entry = now.entries.get(self.target)
        if not entry:
            return self.kind == "remove"
        uid, _, gid = entry.owner.partition(":")
        found = {"mode": f"{stat.S_IMODE(entry.mode):04o}", "owner": uid, "group": gid}
        if self.kind == "append":
            return entry.digest == self.new
        return self.kind in found and found[self.kind] == self.new


def accounts(snapshot: Snapshot) -> dict[str, int]:
    found = {}
    for line in snapshot.text(ACCOUNTS).splitlines():
        name, _, uid, *_ = [*line.split(":"), "", ""]
        if uid.isdecimal():
            found[name] = int(uid)
    return found
