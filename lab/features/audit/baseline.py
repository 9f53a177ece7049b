"""A saved audit, and what has moved since. It catches all nodes drifting together."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from lab.base.errors import BadInput
from lab.base.saved import read_saved
from lab.facts.observation import Observation
from lab.measure.probes.definition import Probes


@dataclass
class Saved:
    """The part of an audit's JSON that a later audit reads."""

    format: Literal[1]
    probes: dict[str, str]
    properties: dict[str, dict[str, str | None]]


@dataclass(frozen=True)
class Move:
    property: str
    host: str
    before: str
    now: str


@dataclass
class Comparison:
    moves: list[Move] = field(default_factory=list)
    # By property, the hosts for which the baseline has no value from the same command.
    not_compared: dict[str, list[str]] = field(default_factory=dict)
    missing_hosts: list[str] = field(default_factory=list)

    def as_json(self) -> dict[str, Any]:
        moves = []
        for move in self.moves:
            moves.append(
                {
                    "property": move.property,
                    "host": move.host,
                    "before": move.before,
                    "now": move.now,
                }
            )
        return {
            "moves": moves,
            "not_compared": self.not_compared,
            "missing_hosts": self.missing_hosts,
        }


def load(path: Path) -> Saved:
    return read_saved(path, Saved, "lab audit --save")


def compare(saved: Saved, seen: Observation, probes: Probes, path: Path) -> Comparison:
    comparison = Comparison()
    comparable = 0
    for name, probe in probes.items():
        earlier = saved.properties.get(name, {}) if saved.probes.get(name) == probe.command else {}
        for host, now in seen.column(name).items():
            before = earlier.get(host)
            if before is None:
                comparison.not_compared.setdefault(name, []).append(host)
                continue
            comparable += 1
            if now is not None and now != before:
                comparison.moves.append(Move(name, host, before, str(now)))
    if not comparable:
        raise BadInput("audit.foreign_baseline", path=path)
    known = dict.fromkeys(host for column in saved.properties.values() for host in column)
    comparison.missing_hosts = [host for host in known if host not in seen.nodes]
    return comparison
