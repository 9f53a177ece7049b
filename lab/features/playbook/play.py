"""`lab play`: the user's playbook on the nodes as they are."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from lab.base import terminal
from lab.base.i18n import t
from lab.facts.observation import RUN, Observation
from lab.facts.verdict import Verdict
from lab.features.playbook import findings, screen
from lab.features.playbook.findings import Note
from lab.features.playbook.project import Project
from lab.features.result import Result
from lab.features.session import Session
from lab.measure.ansible import on_stand
from lab.render import layout, plays
from lab.stand.lifecycle import locked_stand


@dataclass
class Played(Result):
    stand: str
    seen: Observation
    is_dry_run: bool

    @property
    def notes(self) -> list[Note]:
        return findings.unmatched_plays(self.seen) + findings.on_controller(self.seen.tasks)

    @property
    def _outcome(self) -> tuple[Verdict, str]:
        if self.seen.get(RUN, "exit"):
            return Verdict.MISMATCH, "play.failed"
        if all(
            each.status == "skipped" or each.module == "gather_facts" for each in self.seen.tasks
        ):
            return Verdict.MISMATCH, "play.nothing_ran"
        return Verdict.MATCH, "play.predicted" if self.is_dry_run else "play.applied"

    @property
    def verdict(self) -> Verdict:
        return self._outcome[0]

    def fields(self) -> dict[str, Any]:
        notes = [note.as_json() for note in self.notes]
        return {"stand": self.stand, **self.seen.as_json(), "notes": notes}

    def lines(self, width: int) -> list[str]:
        telling = [task for task in self.seen.tasks if task.diff or task.message]
        body = layout.paragraphs(
            plays.task_table(self.seen, width),
            plays.task_details(telling, width),
            plays.recap(self.seen),
            screen.notes(self.notes, width),
        )
        verdict, message = self._outcome
        return body + layout.verdict(verdict, t(message), width)


def play(session: Session, project: Project, flags: Sequence[str]) -> Played:
    """`flags` go to ansible-playbook as they are."""
    with locked_stand(session.stand) as stand, terminal.activity(t("play.running")):
        stand.attach()
        stand.verify()
        invocation = project.invocation(stand, flags)
        seen = on_stand.play(
            stand, invocation, seconds=project.timeout, diffs=False, stream=session.verbose
        )
    if failure := on_stand.load_failure(seen):
        raise failure
    return Played(session.stand, seen, "--check" in flags)
