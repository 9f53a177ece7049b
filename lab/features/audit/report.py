"""An audit's result, whatever form it is printed in."""

from dataclasses import dataclass
from typing import Any

from lab.facts import drift
from lab.facts.observation import Observation, Value
from lab.facts.verdict import Verdict
from lab.features.audit import screen
from lab.features.audit.baseline import Comparison
from lab.features.result import Result
from lab.measure.probes.definition import Probes


@dataclass(frozen=True)
class Report(Result):
    """Its JSON is also what --save stores."""

    seen: Observation
    probes: Probes
    command: str
    baseline: Comparison | None = None
    in_markdown: bool = False

    @property
    def states(self) -> dict[str, drift.State]:
        moves = self.baseline.moves if self.baseline else []
        return drift.states(self.seen) | {move.property: "drifted" for move in moves}

    @property
    def summary(self) -> dict[str, Value]:
        return drift.summarise(self.states)

    @property
    def verdict(self) -> Verdict:
        return Verdict.UNMEASURED if self.seen.problems else Verdict.of(not self.summary["drifted"])

    def lines(self, width: int) -> list[str]:
        return screen.as_markdown(self) if self.in_markdown else screen.text(self, width)

    def fields(self) -> dict[str, Any]:
        return {
            "command": self.command,
            "hosts": self.seen.nodes,
            "summary": self.summary,
            "properties": {name: self.seen.column(name) for name in self.probes},
            "states": self.states,
            "probes": {name: probe.command for name, probe in self.probes.items()},
            "problems": self.seen.problems,
            "baseline": self.baseline.as_json() if self.baseline else None,
        }
