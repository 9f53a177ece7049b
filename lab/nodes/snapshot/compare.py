"""What a play changed on a node, from a snapshot before it and one after. Pure."""

import fnmatch
import posixpath
import re
import stat
from collections.abc import Sequence

from lab.core.diff import changed_lines
from lab.core.observation import (
    FILES_CHANGED,
    HIDDEN_CHANGES,
    RUN,
    ChangeKind,
    FileChange,
    Observation,
    TaskResult,
)
from lab.core.secrets import Secrets
from lab.nodes.snapshot import units
from lab.nodes.snapshot.background import Background, writes_to
from lab.nodes.snapshot.reading import Entry, Snapshot, Snapshots
from lab.nodes.systems import DEBIAN_FAMILY

# What Ansible, and the tools that its modules call, write even when there is nothing to do.
SCRATCH = (
    *("*/.ansible/tmp", "*/.ansible_async", "/tmp/ansible-tmp-*", "/var/tmp/ansible-tmp-*"),
    *("/tmp/ansible_*_payload_*", "/tmp/.ansible", "/tmp/.ansible-*", "*/__pycache__"),
    *DEBIAN_FAMILY.scratch,
    *("/var/cache/ldconfig", "/var/cache/debconf", "/etc/.pwd.lock", "/run/sudo", "/var/lib/sudo"),
    *("/run/utmp", "/var/log/wtmp", "/var/log/btmp", "/var/log/lastlog", "*/.cache/pip"),
    *("/var/log/wtmp.db*", "/var/lib/wtmpdb", "/var/lib/lastlog", "/run/motd.dynamic*"),
    *("*/.git/FETCH_HEAD", "*/.git/ORIG_HEAD", "*/.git/index", "*/.git/logs"),
    *("/run/ufw.lock", "/run/xtables.lock", "/var/lib/aptitude", "/run/lock/aptitude"),
    # The journal and systemd's own records. Its services are compared by their state instead.
    *("/run/log/journal", "/var/log/journal", "/run/systemd", "/var/lib/systemd/timers"),
    *("/tmp/systemd-private-*", "/var/tmp/systemd-private-*", "/run/user"),
)
# They report a change, and change only Ansible's own inventory.
_BOOKKEEPING = ("group_by", "add_host")
_COPIES = re.compile(r"\b(cp|rsync|install|tar|unzip|cpio|mv|rm)\b")
_SETS_ATTRIBUTES = re.compile(r"\b(chmod|chown|chgrp|setfacl|setcap)\b")


def is_ignored(path: str, patterns: Sequence[str]) -> bool:
    """Whether a glob matches the path or a folder above it. A relative one fits at any depth."""
    for pattern in patterns:
        rooted = (pattern if pattern.startswith(("/", "*")) else f"*/{pattern}").rstrip("/")
        if fnmatch.fnmatchcase(path, rooted) or fnmatch.fnmatchcase(path, f"{rooted}/*"):
            return True
    return False


def is_excused(target: str, ignore: Sequence[str]) -> bool:
    """Whether --ignore names a path, a user or a service. `.service` may be left off."""
    if target.startswith("/"):
        return is_ignored(target, ignore)
    short_name = target.removesuffix(".service")
    return is_ignored(f"/{target}", ignore) or is_ignored(f"/{short_name}", ignore)


def ran_on(node: str, tasks: Sequence[TaskResult]) -> list[TaskResult]:
    return [task for task in tasks if task.node == node and task.status != "skipped"]


def add_changes(
    observation: Observation,
    before: Snapshots,
    after: Snapshots,
    ignore: Sequence[str],
    secrets: Secrets,
) -> None:
    """Add the nodes' own account of a play to Ansible's."""
    for node in observation.nodes:
        comparison = Comparison(node, before[node], after[node], observation.tasks)
        changes = comparison.changes(ignore, secrets)
        observation.changes += changes
        observation.values[node][FILES_CHANGED] = len(changes)
        observation.values[node][HIDDEN_CHANGES] = sum(change.is_hidden for change in changes)
    for task in observation.changed_tasks:
        if task.module in _BOOKKEEPING:
            task.status, task.changed = "ok", False
            for row in (task.host, RUN):
                observation.values[row]["changed"] = int(observation.get(row, "changed") or 0) - 1


def remember_secret_files(
    before: Snapshots, after: Snapshots, tasks_so_far: Sequence[TaskResult], secrets: Secrets
) -> None:
    """Of the files about to be compared, those that an earlier play's secret task wrote."""
    for node, snapshot in before.items():
        tasks = ran_on(node, tasks_so_far)
        for path, entry in snapshot.entries.items():
            if entry.text and entry != after[node].entries.get(path):
                task = find_writer(path, snapshot, tasks)
                if task and task.secret:
                    secrets.paths.add(path)


class Comparison:
    def __init__(
        self, node: str, before: Snapshot, after: Snapshot, tasks: Sequence[TaskResult]
    ) -> None:
        self.node = node
        self.before = before
        self.after = after
        self.tasks = ran_on(node, tasks)

    def changes(self, ignore: Sequence[str], secrets: Secrets) -> list[FileChange]:
        return self._service_changes(ignore) + self._file_changes([*SCRATCH, *ignore], secrets)

    def _service_changes(self, ignore: Sequence[str]) -> list[FileChange]:
        changes = []
        for name in sorted(self.before.units.keys() | self.after.units.keys()):
            old, new = self.before.units.get(name), self.after.units.get(name)
            kind = units.change(old, new)
            if not kind or is_excused(name, ignore):
                continue
            writer = None
            if new and kind != "stopped":
                writer = _running_at(max(new.started, new.reloaded), self.after, self.tasks)
            if any(task.may_write for task in self.tasks):
                changes.append(self._change(name, kind, writer))
        return changes

    def _file_changes(self, ignore: Sequence[str], secrets: Secrets) -> list[FileChange]:
        background = Background(self.before, self.after, self.tasks)
        changes = []
        for path in sorted(self.before.entries.keys() | self.after.entries.keys()):
            old, new = self.before.entries.get(path), self.after.entries.get(path)
            if old == new or is_ignored(path, ignore) or self._was_missed(path):
                continue
            # Made only to hold Ansible's scratch folder.
            if not old and posixpath.basename(path) == ".ansible":
                continue
            writer = find_writer(path, self.after, self.tasks)
            kind = _kind_of_change(old, new) or self._kind_of_touch(path, writer)
            if not kind or background.wrote(path, writer):
                continue
            if writer and writer.secret:
                secrets.paths.add(path)
            is_secret = secrets.covers(path, self.before.text(path), self.after.text(path))
            diff = "" if is_secret else "\n".join(_diff(kind, old, new))
            changes.append(self._change(secrets.mask(path), kind, writer, diff))
        return changes

    def _was_missed(self, path: str) -> bool:
        """Whether one snapshot only missed the file, as happens on fuse-overlayfs.

        A file that is really created or deleted also changes the times of its folder.
        """
        before, after = self.before.entries, self.after.entries
        folder = path
        while not (folder in before and folder in after) and folder != "/":
            folder = posixpath.dirname(folder)
        return folder != path and before.get(folder) == after.get(folder)

    def _change(
        self, path: str, kind: ChangeKind, writer: TaskResult | None, diff: str = ""
    ) -> FileChange:
        is_hidden = bool(writer and writer.may_write and not writer.changed)
        return FileChange(self.node, path, kind, writer.name if writer else "", diff, is_hidden)

    def _kind_of_touch(self, path: str, writer: TaskResult | None) -> ChangeKind | None:
        """For a path that is as it was, apart from its times."""
        old, new = self.before.entries[path], self.after.entries[path]
        if stat.S_ISDIR(new.mode):
            return None  # Its time moves with every temporary file; changes show as its children.
        if writer and not writer.may_write:
            return None  # A module's own way to find out that there is nothing to do.
        command = writer.command if writer else ""
        if old.mtime == new.mtime and not _COPIES.search(command):
            # Only the ctime moved. So it does when a mode is set to what it was, but a file that
            # is put back with its old time also moves the ctime of its folder.
            folder = posixpath.dirname(path)
            is_put_back = self.before.entries.get(folder) != self.after.entries.get(folder)
            if _SETS_ATTRIBUTES.search(command) or not is_put_back:
                return None
        # With no old digest, this is its first write, and the old content is not known.
        return "content" if new.digest and not old.digest else "rewritten"


def _kind_of_change(old: Entry | None, new: Entry | None) -> ChangeKind | None:
    if not old:
        return "created"
    if not new:
        return "deleted"
    if old.digest and new.digest and old.digest != new.digest:
        return "content"
    if old.attributes != new.attributes:
        return "attributes"
    return "content" if new.digest and not old.digest and old.mtime != new.mtime else None


def _diff(kind: ChangeKind, old: Entry | None, new: Entry | None) -> list[str]:
    if old and new and kind == "attributes":
        return changed_lines(old.attributes, new.attributes)
    before = old.text if old else ""
    after = new.text if new else ""
    if before is None or after is None:  # Binary, large, or never read.
        return []
    return changed_lines(before, after)


def find_writer(path: str, snapshot: Snapshot, tasks: Sequence[TaskResult]) -> TaskResult | None:
    """The task that says that it writes there, or else the one running at the last write."""
    surviving = path
    while surviving not in snapshot.entries and surviving != "/":
        surviving = posixpath.dirname(surviving)
    running = _running_at(snapshot.entries[surviving].ctime / 1e9, snapshot, tasks)
    for task in [running, *reversed(tasks)]:
        if task and writes_to(task, path):
            return task
    return running


def _running_at(
    moment: float, snapshot: Snapshot, tasks: Sequence[TaskResult]
) -> TaskResult | None:
    earlier = [task for task in tasks if task.started <= moment + snapshot.clock_offset]
    return max(earlier, key=lambda task: task.started, default=None)
