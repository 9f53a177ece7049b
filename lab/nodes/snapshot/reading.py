"""Taking a snapshot."""

import functools
import io
import json
import re
import shlex
import stat
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from lab.core.errors import CannotMeasure
from lab.core.parallel import in_parallel
from lab.nodes.snapshot import units
from lab.nodes.snapshot.units import Unit
from lab.nodes.ssh import Node
from lab.nodes.stand import Stand

SNAPSHOT_SECONDS = 120
ACCOUNTS = "/etc/passwd"
GROUPS = "/etc/group"
# The kernel hands out those above, so they differ from one start of a program to the next.
LAST_FIXED_PORT = 32767


class NoSnapshot(CannotMeasure):
    """The node lacks sudo or Python, as a playbook may leave it."""


class Entry(NamedTuple):
    mode: int
    owner: str
    mtime: int
    ctime: int
    digest: str  # Empty for a file untouched since the image was built.
    text: str | None
    acl: str = ""

    @property
    def attributes(self) -> str:
        return f"{stat.filemode(self.mode)} {self.owner}" + (
            f" ACL #{self.acl}" if self.acl else ""
        )

    @property
    def uid(self) -> int:
        return int(self.owner.partition(":")[0])


# Nearly all files are the same in every snapshot, and a proof keeps a dozen snapshots.
_shared_entry = functools.lru_cache(maxsize=30_000)(Entry)


class Daemon(NamedTuple):
    uid: int
    words: list[str]
    writes_to: list[str]
    ports: Sequence[int] = ()  # The TCP ports that it listens on.
    unit: str = ""
    udp_ports: Sequence[int] = ()


@dataclass
class BootState:
    """What a systemd node holds only in memory."""

    boots: int = 0  # Since its container started.
    triggers: list[str] = field(default_factory=list)  # Active timers, sockets and paths.
    firewall: str = ""  # As nft and iptables-save list it.
    network_settings: dict[str, str] = field(default_factory=dict)


@dataclass
class Snapshot:
    entries: dict[str, Entry]
    # Our clock minus the node's: on Docker Desktop the nodes live in a virtual machine.
    clock_offset: float = 0
    units: dict[str, Unit] = field(default_factory=dict)
    daemons: dict[str, Daemon] = field(default_factory=dict)
    boot: BootState = field(default_factory=BootState)

    def text(self, path: str) -> str:
        entry = self.entries.get(path)
        return (entry and entry.text) or ""

    def lines(self, path: str) -> list[str]:
        return self.text(path).splitlines()

    def accounts(self) -> dict[str, int]:
        """Each user's number."""
        accounts = {}
        for name, uid in re.findall(
            r"^([^:\n]+):[^:\n]*:(\d+)\b", self.text(ACCOUNTS), re.MULTILINE
        ):
            accounts[name] = int(uid)
        return accounts

    def home(self, user: str) -> str:
        for line in self.lines(ACCOUNTS):
            if line.startswith(f"{user}:"):
                return line.split(":")[-2]
        return ""

    def members(self, group: str) -> list[str]:
        for line in self.lines(GROUPS):
            if line.startswith(f"{group}:"):
                return line.rpartition(":")[2].split(",")
        return []

    def ports(self) -> dict[str, Daemon]:
        """The fixed ports that daemons listen on, such as 80 and 53/udp."""
        by_port: dict[str, Daemon] = {}
        for daemon in self.daemons.values():
            for ending, ports in (("", daemon.ports), ("/udp", daemon.udp_ports)):
                for port in ports:
                    if port <= LAST_FIXED_PORT:
                        by_port.setdefault(f"{port}{ending}", daemon)
        return by_port


Snapshots = dict[str, Snapshot]


def take(stand: Stand, only: Mapping[str, Sequence[str]] | None = None) -> Snapshots:
    """Of every node, or of `only` these paths and units on these nodes."""
    paths = only or dict.fromkeys(stand.nodes, ())
    with stand.watched():
        taken = in_parallel(lambda name: _read(stand.nodes[name], paths[name]), paths, stand.verify)
    # Parsed here, since each thread would keep the memory that it has once needed.
    return {name: _parse(*reading) for name, reading in zip(paths, taken, strict=True)}


def _read(node: Node, paths: Sequence[str]) -> tuple[bytes, float]:
    """What the agent printed, and the offset of the node's clock."""
    agent = Path(__file__).with_name("agent.py").read_text("utf-8")
    python = ["sudo", "-n", "/usr/bin/python3", "-ISB", "-c", agent]
    output = node.run(shlex.join([*python, *paths]), SNAPSHOT_SECONDS)
    if output.exit:
        raise NoSnapshot("play.no_snapshot", output.stderr[-500:], node=node.name)
    asked = time.time()
    clock = float(node.run("date +%s.%N", SNAPSHOT_SECONDS).stdout)
    # The node read its clock between our two readings; if ours fits there, they are one clock.
    return output.raw_stdout, min(max(clock, asked), time.time()) - clock


def _parse(printed: bytes, offset: float) -> Snapshot:
    lines = io.BytesIO(printed)
    state, entries = json.loads(next(lines)), {}
    for line in lines:
        path, fields = json.loads(line)
        entries[sys.intern(path)] = _shared_entry(*fields)
    daemons = {key: Daemon(*daemon) for key, daemon in state["daemons"].items()}
    return Snapshot(
        entries, offset, units.parse(state["units"]), daemons, BootState(**state.get("boot", {}))
    )
