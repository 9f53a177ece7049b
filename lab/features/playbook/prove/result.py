"""What `lab prove` found, as JSON and as a JUnit report."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lab.base.limits import CLAIMS
from lab.facts.observation import Observation
from lab.facts.secrets import Secrets
from lab.facts.verdict import Verdict
from lab.features.playbook.findings import Note
from lab.features.playbook.prove import screen
from lab.features.playbook.prove.healing import Spoiled
from lab.features.result import Result
from lab.render import junit


@dataclass
class Claim:
    verdict: Verdict = Verdict.UNMEASURED
    summary: str = ""
    cause: list[str] = field(default_factory=list)  # Of a mismatch: what, where, and the cure.


@dataclass
class Scorecard(Result):
    playbook: Path
    secrets: Secrets = field(default_factory=Secrets)
    hosts: list[str] = field(default_factory=list)
    claims: dict[str, Claim] = field(default_factory=lambda: {name: Claim() for name in CLAIMS})
    runs: list[tuple[str, Observation]] = field(default_factory=list)
    spoiled: list[Spoiled] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    kept_stand: str | None = None

    @property
    def first_failed(self) -> Claim | None:
        return next((c for c in self.claims.values() if c.verdict is Verdict.MISMATCH), None)

    @property
    def verdict(self) -> Verdict:
        return Verdict.of(not self.first_failed)

    def fields(self) -> dict[str, Any]:
        failed = self.first_failed
        fields = {
            "playbook": str(self.playbook),
            "hosts": self.hosts,
            "claims": {name: claim.verdict for name, claim in self.claims.items()},
            "cause": "\n".join(failed.cause) if failed else None,
            "notes": [note.as_json() for note in self.notes],
            "spoiled": [self._spoiled_json(each) for each in self.spoiled],
            "runs": [{"claim": claim, **seen.as_json()} for claim, seen in self.runs],
        }
        return fields | ({"stand": self.kept_stand} if self.kept_stand else {})

    def _spoiled_json(self, spoiled: Spoiled) -> dict[str, Any]:
        damage = spoiled.damage
        return {
            "node": spoiled.node,
            "kind": damage.kind,
            "target": self.secrets.mask(damage.target),
            "what": screen.damage_in_words(damage, self.secrets),
            "outcome": spoiled.outcome,
            "task": damage.task.name,
            "source": damage.task.source,
        }

    def lines(self, width: int) -> list[str]:
        return screen.scorecard(self, width)

    def junit(self, error: str) -> bytes:
        cases = []
        for name, claim in self.claims.items():
            seconds = sum(seen.seconds for tried, seen in self.runs if tried == name)
            summary = claim.summary or error
            cases.append(junit.Case(name, claim.verdict, summary, claim.cause, seconds))
        return junit.report(str(self.playbook), cases)
