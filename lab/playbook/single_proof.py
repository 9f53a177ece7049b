"""`lab idempotent|check|converge --playbook`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lab.core import terminal
from lab.core.errors import BadInput
from lab.core.i18n import t
from lab.core.limits import DEFAULT_NODES
from lab.core.result import Result, carrying
from lab.core.session import Session
from lab.core.verdict import Verdict
from lab.nodes.keeping import keepable_stand
from lab.nodes.names import node_names
from lab.playbook import plans, screen
from lab.playbook.project import Project
from lab.proof import notes, predictions
from lab.proof.diagnosis import diagnose
from lab.proof.notes import Note
from lab.proof.predictions import Prediction
from lab.proof.record import Run, tasks_of
from lab.proof.trial import Trial
from lab.render import layout
from lab.scenario import running
from lab.scenario.result import StepResult, first_fault
from lab.scenario.screen import step_lines


@dataclass
class Proof(Result):
    kind: str
    playbook: Path
    steps: list[StepResult] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    predictions: list[Prediction] = field(default_factory=list)
    kept_stand: str | None = None

    @property
    def verdict(self) -> Verdict:
        if any(note.kind in notes.FATAL for note in self.notes):
            return Verdict.MISMATCH
        return first_fault(self.steps)

    def fields(self) -> dict[str, Any]:
        fields: dict[str, Any] = {
            "proof": self.kind,
            "playbook": str(self.playbook),
            "steps": [step.as_json() for step in self.steps],
        }
        if self.kept_stand:
            fields["stand"] = self.kept_stand
        if self.kind == "check":
            fields["predictions"] = [each.as_json() for each in self.predictions]
        return fields | {"notes": [note.as_json() for note in self.notes]}

    def lines(self, width: int) -> list[str]:
        table = screen.prediction_table(self.predictions, width)
        has_passed = self.verdict is Verdict.MATCH
        words = t(f"proof.{self.kind}_passed" if has_passed else f"proof.{self.kind}_failed")
        if has_passed and any(note.kind == "forced_not_reached" for note in self.notes):
            words = t("proof.check_passed_in_part")
        crashes = [each.observation for each in self.steps if each.has_crashed]
        hint = diagnose.advise(crashes[0]) if crashes else ""
        return [
            *([""] if self.steps[-1].matches else []),
            *layout.paragraphs(table, screen.note_lines(self.notes, width)),
            *layout.verdict(self.verdict, words, width, is_crash=bool(crashes)),
            *layout.wrap(hint, width, style="bold"),
        ]


def prove(
    session: Session, kind: str, project: Project, keep: bool, ignore: Sequence[str]
) -> Proof:
    proof = Proof(kind, project.path)
    if not project.inventories:
        project.require_groups_among(node_names(DEFAULT_NODES))
    title = layout.wrap(
        t(f"proof.{kind}_title", playbook=project.path), terminal.width(), "", "bold"
    )
    session.show([*title, *project.left_out(), ""])
    with carrying(proof), keepable_stand(session, keep, proof) as stand:
        hosts = project.outline(stand).hosts if project.inventories else node_names(DEFAULT_NODES)
        project.require_groups_among(hosts)
        if kind == "converge" and len(hosts) < 2:
            raise BadInput("audit.too_few", count=len(hosts))
        trial = Trial(stand, session.verbose, project.secrets(), ignore)
        for step in running.run(trial, plans.plan(kind, project, hosts)):
            proof.steps.append(step)
            shows_debug = step.step.id in ("first", "apply")
            session.show(step_lines(step, terminal.width(), session.verbose, shows_debug))
            if step.step.id == "first" and not (step.matches and step.observation.tasks):
                break  # A second run would say nothing about idempotence.
    _add_notes(proof, trial.runs)
    return proof


def _add_notes(proof: Proof, runs: Sequence[Run]) -> None:
    first, last, last_step = runs[0].observation, runs[-1].observation, proof.steps[-1]
    if proof.kind == "check" and len(runs) == 2:
        proof.predictions = predictions.compare(first, last)
        proof.notes += notes.note_surprises(proof.predictions)
        proof.notes += notes.note_forced_tasks(first, last)
    if last_step.step.id == "after":
        proof.notes += notes.note_wiped_nodes(last_step.observation)
    if last_step.step.id == "second":
        proof.notes += notes.note_repeated_changes(last)
    proof.notes += notes.note_if_idle(last) + notes.note_unverified(last, tasks_of(runs))
