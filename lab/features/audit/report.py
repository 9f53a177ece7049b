"""An audit's result, whatever form it is printed in."""

from dataclasses import asdict, dataclass
from typing import Any

from lab.facts import drift
from lab.facts.observation import Observation, Value
from lab.features.audit.baseline import Comparison
from lab.measure.probes.definition import Probes


@dataclass(frozen=True)
class Report:
    seen: Observation
    probes: Probes
    command: str
    baseline: Comparison | None = None

    @property
    def states(self) -> dict[str, drift.State]:
        moves = self.baseline.moves if self.baseline else []
        return drift.states(self.seen) | {move.property: "drifted" for move in moves}

    @property
    def summary(self) -> dict[str, Value]:
        return drift.summarise(self.states)

    @property
    def status(self) -> str:
        if self.seen.problems:
            return "unmeasured"
        return "mismatch" if self.summary["drifted"] else "match"

    def as_json(self) -> dict[str, Any]:
        return {
            "command": self.command,
            "hosts": self.seen.nodes,
            "summary": self.summary,
            "properties": {name: self.seen.column(name) for name in self.probes},
            "states": self.states,
            "probes": {name: probe.command for name, probe in self.probes.items()},
            "problems": self.seen.problems,
            "baseline": asdict(self.baseline) if self.baseline else None,
        }
