"""`lab exercise grade`."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from lab.base import terminal
from lab.base.i18n import t
from lab.facts.verdict import Verdict
from lab.features.exercise.folder import enclosing, find, read_progress
from lab.features.result import Result, carrying
from lab.features.scenarios import show_steps
from lab.features.session import Session
from lab.render import layout, steps
from lab.scenario import running
from lab.scenario.places import Places
from lab.scenario.result import ScenarioResult
from lab.stand.lifecycle import temporary_stand


@dataclass
class Grade(Result):
    run: ScenarioResult

    @property
    def verdict(self) -> Verdict:
        # A probe that cannot read what a wrong answer left is that answer's fault, not the lab's.
        return Verdict.of(all(step.matches for step in self.run.steps))

    def fields(self) -> dict[str, Any]:
        return {"scenarios": [self.run.as_json()]}

    def lines(self, width: int) -> list[str]:
        unmet = [f"- {each.step.title}" for each in self.run.steps if not each.matches]
        words = t("exercise.mismatch" if unmet else "exercise.match")
        return [*layout.verdict(self.verdict, words, width), *layout.indent(unmet, 2)]


def grade(session: Session, folder: Path) -> Grade:
    folder = enclosing(folder)
    scenario, _ = find(read_progress(folder).exercise)
    scenario = replace(scenario, places=Places(scenario.folder, workdir=folder, answer=folder))
    running.require_programs(scenario)
    session.show([*steps.title(scenario, terminal.width()), ""])
    result = Grade(ScenarioResult(scenario))
    with carrying(result), temporary_stand(session.stand) as stand:
        show_steps(session, stand, result.run)
    return result
