"""An audit's result, whatever form it is printed in."""

from dataclasses import dataclass
from typing import Any

from lab.audit.baseline import Comparison
from lab.core import agreement
from lab.core.observation import Observation, Value
from lab.core.result import Result
from lab.core.verdict import Verdict
from lab.nodes.probes.definition import Probes


@dataclass(frozen=True)
class Report(Result):
    """Its JSON is also what --save stores. screen.py adds the forms in which it is printed."""

    observation: Observation
    probes: Probes
    command: str
    masked: dict[str, list[str]]  # By property, the hosts whose value holds a secret.
    baseline: Comparison | None = None

    @property
    def states(self) -> dict[str, agreement.State]:
        states = agreement.states(self.observation)
        if self.baseline:
            for name in self.baseline.unread:
                if states[name] == "same":
                    states[name] = "unknown"
            for move in self.baseline.moves:
                states[move.property] = "drifted"
        return states

    @property
    def summary(self) -> dict[str, Value]:
        return agreement.summarise(self.states)

    @property
    def verdict(self) -> Verdict:
        drifted, unknown = self.summary["drifted"], self.summary["unknown"]
        if self.observation.problems or (unknown and not drifted):
            return Verdict.UNMEASURED
        return Verdict.of(not drifted)

    def fields(self) -> dict[str, Any]:
        return {
            "command": self.command,
            "hosts": self.observation.nodes,
            "summary": self.summary,
            "properties": {name: self.observation.column(name) for name in self.probes},
            "masked": self.masked,
            "states": self.states,
            "probes": {name: probe.command for name, probe in self.probes.items()},
            "problems": self.observation.problems,
            "baseline": self.baseline.as_json() if self.baseline else None,
        }
