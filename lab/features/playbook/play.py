"""`lab play`: the user's playbook on the nodes as they are."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from lab.base import terminal
from lab.base.i18n import t
from lab.facts.observation import RUN, Observation
from lab.facts.verdict import Verdict
from lab.features.playbook import findings, mistakes, screen
from lab.features.playbook.applying import Applier
from lab.features.playbook.findings import Note
from lab.features.playbook.project import Project
from lab.features.result import Result
from lab.features.session import Session
from lab.render import layout, plays
from lab.render.properties import some_of
from lab.stand.lifecycle import locked_stand


@dataclass
class Played(Result):
    stand: str
    seen: Observation
    is_dry_run: bool
    in_full: bool

    @property
    def notes(self) -> list[Note]:
        no_hosts = [] if self.seen.tasks else findings.emptiness(self.seen)
        return (
            no_hosts
            + findings.unmatched_plays(self.seen)
            + findings.on_controller(self.seen.tasks)
            + findings.decimal_modes(self.seen)
        )

    @property
    def _outcome(self) -> tuple[Verdict, str]:
        if self.seen.locked_out:
            return Verdict.MISMATCH, "play.locked_out"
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
            (plays.task_table if self.in_full else plays.brief_task_table)(self.seen, width),
            plays.task_details(telling, width),
            plays.recap(self.seen),
            screen.notes(self.notes, width),
        )
        verdict, message = self._outcome
        words = t(message, nodes=some_of(self.seen.locked_out))
        closing = layout.verdict(verdict, words, width, is_crash=True)
        hint = layout.wrap(mistakes.after_failure(self.seen), width, style="bold")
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
        seen = Applier(stand, project, session.verbose).apply(flags)
    return Played(session.stand, seen, "--check" in flags, session.verbose)
