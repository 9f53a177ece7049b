"""`lab play`: the user's playbook on the nodes as they are."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from lab.core import terminal
from lab.core.i18n import some_of, t
from lab.core.observation import RUN, Observation
from lab.core.result import Result, carrying
from lab.core.session import Session
from lab.core.verdict import Verdict
from lab.nodes.stand import locked_stand
from lab.playbook import screen
from lab.playbook.project import Project
from lab.proof.diagnosis import diagnose
from lab.proof.diagnosis.diagnose import LimitAtTask
from lab.proof.notes import note_play
from lab.proof.record import Phase
from lab.proof.trial import Trial
from lab.render import layout, plays


@dataclass
class Played(Result):
    stand: str
    observation: Observation
    is_dry_run: bool
    in_full: bool
    limit: LimitAtTask | None = None

    @property
    def _outcome(self) -> tuple[Verdict, str]:
        if self.observation.locked_out:
            return Verdict.MISMATCH, "play.locked_out"
        if self.observation.get(RUN, "exit"):
            return Verdict.MISMATCH, "play.failed"
        for task in self.observation.tasks:
            if task.status != "skipped" and task.module != "gather_facts":
                return Verdict.MATCH, "play.predicted" if self.is_dry_run else "play.applied"
        return Verdict.MISMATCH, "play.nothing_ran"

    @property
    def verdict(self) -> Verdict:
        return self._outcome[0]

    def fields(self) -> dict[str, Any]:
        notes = [note.as_json() for note in note_play(self.observation)]
        fields = {"stand": self.stand, **self.observation.as_json(), "notes": notes}
        return fields | {"not_tried": [self.limit.as_json()] if self.limit else []}

    def lines(self, width: int) -> list[str]:
        notable = [task for task in self.observation.tasks if task.diff or task.message]
        body = layout.paragraphs(
            (plays.task_table if self.in_full else plays.brief_task_table)(self.observation, width),
            plays.task_details(notable, width),
            plays.recap(self.observation),
            screen.note_lines(note_play(self.observation), width),
        )
        verdict, message = self._outcome
        words = t(message, nodes=some_of(self.observation.locked_out))
        closing = layout.verdict(verdict, words, width, is_crash=True)
        hint = layout.wrap(diagnose.advise(self.observation), width, style="bold")
        return [*layout.fit(body, width), *closing, *hint]


def play(session: Session, project: Project, flags: Sequence[str]) -> Played:
    """`flags` go to ansible-playbook as they are."""
    session.show(project.left_out())
    with locked_stand(session.stand) as stand, terminal.activity(t("play.running")):
        if project.inventories:
            hosts = project.outline(stand).hosts
            stand.fill(hosts, project.options.light)
            stand.nodes = {name: stand.nodes[name] for name in hosts}
        else:
            stand.attach()
            stand.verify()
            stand.claim()
        project.require_groups_among(list(stand.nodes))
        trial = Trial(stand, session.verbose, project.secrets())
        phase = Phase.DRY_RUN if "--check" in flags else Phase.PLAY
        run = trial.play(project.invocation(stand, flags), project.options.timeout, phase)
    played = Played(session.stand, run.observation, phase is Phase.DRY_RUN, session.verbose)
    # In a proof a real run follows a dry one, and shows the limit. Here none does.
    obstacle = diagnose.find_obstacle([replace(run, phase=Phase.PLAY)], project.paths)
    if isinstance(obstacle, LimitAtTask):
        played.limit = obstacle
        with carrying(played):
            raise obstacle
    project.require_no_obstacle(trial.runs)
    return played
