"""A node's whole file system before and after a play, read without Ansible."""

import fnmatch
import json
import posixpath
import shlex
import stat
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from lab.base.errors import CannotMeasure
from lab.base.parallel import in_parallel
from lab.facts.diff import changed_lines
from lab.facts.observation import ChangeKind, FileChange, TaskResult
from lab.stand.lifecycle import Stand
from lab.stand.ssh import Node

SNAPSHOT_SECONDS = 120
PASSWORD_FILES = ("/etc/shadow", "/etc/gshadow")
# What Ansible, and the tools that its modules call, write even when there is nothing to do.
SCRATCH = (
    *("*/.ansible/tmp", "*/.ansible_async", "/tmp/ansible-tmp-*", "/var/tmp/ansible-tmp-*"),
    *("/tmp/ansible_*_payload_*", "/tmp/.ansible", "/tmp/.ansible-*", "*/__pycache__"),
    *("/var/cache/apt", "/var/lib/apt/lists", "/var/lib/apt/periodic", "/var/lib/dpkg/lock*"),
    *("/var/cache/ldconfig", "/var/cache/debconf", "/etc/.pwd.lock", "/run/sudo", "/var/lib/sudo"),
    *("/run/utmp", "/var/log/wtmp", "/var/log/lastlog", "*/.cache/pip"),
    *("*/.git/FETCH_HEAD", "*/.git/ORIG_HEAD", "*/.git/index", "*/.git/logs"),
)


class Entry(NamedTuple):
    mode: int
    owner: str
    mtime: int
    ctime: int
    digest: str  # Empty for a file untouched since the image was built.
    text: str | None

    @property
    def attributes(self) -> str:
        return f"{stat.filemode(self.mode)} {self.owner}"


@dataclass
class Snapshot:
    entries: dict[str, Entry]
    # Our clock minus the node's: on Docker Desktop the nodes live in a virtual machine.
    clock_offset: float = 0


Snapshots = dict[str, Snapshot]


def take(stand: Stand) -> Snapshots:
    agent = Path(__file__).with_name("snapshot_agent.py").read_text("utf-8")

    def read(node: Node) -> Snapshot:
        output = node.run(f"sudo -n /usr/bin/python3 -IB -c {shlex.quote(agent)}", SNAPSHOT_SECONDS)
        if output.exit:
            raise CannotMeasure("play.no_snapshot", output.stderr[-500:], node=node.name)
        asked = time.time()
        clock = float(node.run("date +%s.%N", SNAPSHOT_SECONDS).stdout)
        # The node read its clock between our two readings; if ours fits there, they are one clock.
        offset = min(max(clock, asked), time.time()) - clock
        entries = json.loads(output.stdout)
        return Snapshot({path: Entry(*entry) for path, entry in entries.items()}, offset)

    with stand.watched():
        snapshots = in_parallel(read, stand.nodes.values(), stand.verify)
    return dict(zip(stand.nodes, snapshots, strict=True))


def is_ignored(path: str, patterns: Sequence[str]) -> bool:
    """A pattern covers what is below it too, and one without a leading / matches at any depth."""
    rooted = (each.rstrip("/") if each.startswith(("/", "*")) else f"*/{each}" for each in patterns)
    return any(fnmatch.fnmatchcase(path, p) or fnmatch.fnmatchcase(path, f"{p}/*") for p in rooted)


def changes(
    node: str,
    before: Snapshot,
    after: Snapshot,
    tasks: Sequence[TaskResult],
    ignore: Sequence[str] = (),
) -> list[FileChange]:
    ran_here = [
        task
        for task in tasks
        if (task.delegate or task.host) == node
        and task.status != "skipped"
        and not task.on_controller
    ]
    found = []
    for path in sorted(before.entries.keys() | after.entries.keys()):
        old, new = before.entries.get(path), after.entries.get(path)
        if old == new or is_ignored(path, [*SCRATCH, *ignore]):
            continue
        # Made only to hold Ansible's scratch folder.
        if not old and posixpath.basename(path) == ".ansible":
            continue
        if kind := _kind_of_change(old, new):
            culprit = _culprit(path, after, ran_here)
            is_secret = (culprit and culprit.secret) or path.startswith(PASSWORD_FILES)
            diff = "" if is_secret else "\n".join(_diff(kind, old, new))
            found.append(FileChange(node, path, kind, culprit.name if culprit else "", diff))
    return found


def _kind_of_change(old: Entry | None, new: Entry | None) -> ChangeKind | None:
    if not old:
        return "created"
    if not new:
        return "deleted"
    if old.digest and new.digest and old.digest != new.digest:
        return "content"
    if old.attributes != new.attributes:
        return "attributes"
    if stat.S_ISDIR(new.mode):
        return None  # Its time moves with every temporary file; real changes show as its children.
    if new.digest and not old.digest:
        return "content"  # Written for the first time, so there is no old content to compare.
    return "rewritten" if old.mtime != new.mtime else None


def _diff(kind: ChangeKind, old: Entry | None, new: Entry | None) -> list[str]:
    if old and new and kind == "attributes":
        return changed_lines(old.attributes, new.attributes)
    before = old.text if old else ""
    after = new.text if new else ""
    if before is None or after is None:  # Binary, large, or never read.
        return []
    return changed_lines(before, after)


def _culprit(path: str, after: Snapshot, tasks: Sequence[TaskResult]) -> TaskResult | None:
    """The task that was running when the path, or the folder that it left, was last written."""
    while path not in after.entries:
        path = posixpath.dirname(path)
    moment = after.entries[path].ctime / 1e9 + after.clock_offset
    earlier = [task for task in tasks if task.started <= moment]
    return max(earlier, key=lambda task: task.started, default=None)
