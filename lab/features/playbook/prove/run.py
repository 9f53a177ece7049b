"""The order of the work: dry run, first run, second run, then damage and a run over it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from lab.base import terminal
from lab.base.errors import BadInput
from lab.base.i18n import t
from lab.base.limits import CLAIMS, DEFAULT_NODES
from lab.facts.observation import Observation, TaskResult
from lab.facts.verdict import Verdict
from lab.features.keeping import keepable_stand
from lab.features.playbook import blame, findings, patterns, project
from lab.features.playbook.applying import NOT_IN_A_SECOND_RUN, NOT_IN_A_TEST, Applier
from lab.features.playbook.findings import Note
from lab.features.playbook.project import Project
from lab.features.playbook.prove import causes, healing, screen, services
from lab.features.playbook.prove.result import Claim, Scorecard
from lab.features.reports import reporting
from lab.features.session import Session
from lab.measure.ansible import on_stand
from lab.measure.snapshot import compare, reading
from lab.measure.snapshot.reading import Snapshots
from lab.render import layout, plays
from lab.stand import access
from lab.stand.boot import Kind
from lab.stand.lifecycle import Stand
from lab.stand.names import node_names


@dataclass(frozen=True)
class Options:
    nodes: int | None
    skip: Sequence[str]
    junit: Path | None
    ignore: Sequence[str]
    keep: bool


def prove(session: Session, of_project: project.Options, options: Options) -> Scorecard:
    card = Scorecard(of_project.path)
    with reporting(card, options.junit, card.junit):
        _prove(session, Project(of_project, with_its_inventory=True), options, card)
    return card


def _prove(session: Session, own: Project, options: Options, card: Scorecard) -> None:
    if set(options.skip) >= set(CLAIMS):
        raise BadInput("prove.all_skipped")
    session.show(own.left_out())
    with keepable_stand(session, options.keep, card) as stand:
        with terminal.activity(t("prove.reading")):
            card.hosts = _choose_hosts(stand, own, options, card)
        with terminal.activity(t("stand.starting")):
            kind = Kind.LIGHT if own.options.light else Kind.SYSTEMD
            stand.reset(card.hosts, kind, may_fall_back=True)
        _Prover(session, stand, own, options, card).run()
        session.show([""])


def _choose_hosts(stand: Stand, own: Project, options: Options, card: Scorecard) -> list[str]:
    outline = own.outline(stand)
    if own.inventories:
        if options.nodes:
            terminal.note(t("prove.nodes_from_inventory", path=", ".join(own.inventories)))
        own.require_groups_among(outline.hosts)
        return outline.hosts
    hosts = node_names(options.nodes or DEFAULT_NODES)
    own.require_groups_among(hosts)
    asked = patterns.groups_asked_for(outline.patterns)
    joined = [name for name in asked if name not in (*own.groups, *node_names(len(hosts) + 3))]
    if set(joined) - {access.GROUP}:
        own.groups |= dict.fromkeys(joined, hosts)
        card.notes.append(Note("groups_joined", "", (), ", ".join(joined)))
    return hosts


class _Prover:
    def __init__(
        self, session: Session, stand: Stand, own: Project, options: Options, card: Scorecard
    ) -> None:
        self.session = session
        self.stand = stand
        self.options = options
        self.card = card
        self.applier = Applier(stand, own, session.verbose)
        card.secrets = self.applier.history.secrets

    def run(self) -> None:
        claims, skip = self.card.claims, self.options.skip
        for name in skip:
            claims[name] = Claim(Verdict.SKIPPED, t("prove.skipped_by_option"))
        blank = self._snapshot()
        dry = None if "dry_run" in skip else self._dry_run(blank)
        first = self._apply("runs")
        self._show(plays.task_details(_debugged(first), terminal.width() - 2))
        outcome = causes.runs(first)
        # The later claims stand on this run, so its failure counts even if the claim is skipped.
        if "runs" not in skip or causes.failure(first, ""):
            claims["runs"] = outcome
        self.card.notes += findings.unverified(first, [first])
        if dry:
            self.card.notes += findings.forced_not_reached(dry, first)
        if claims["runs"].verdict is Verdict.MISMATCH:
            self._not_reached()
            return

        set_up = self._snapshot()
        self._note_services(first, set_up)
        if "idempotent" not in skip:
            second, set_up = self._second_run(set_up)
            if causes.failure(second, ""):
                self._not_reached()
                return
        if "heals" not in skip:
            self._heal(blank, set_up, first)

    def _not_reached(self) -> None:
        for name, claim in self.card.claims.items():
            if claim.verdict is Verdict.UNMEASURED:
                self.card.claims[name] = Claim(Verdict.SKIPPED, t("prove.not_reached"))

    def _show(self, lines: Sequence[str]) -> None:
        self.session.show(layout.indent(lines, 2))

    def _snapshot(self) -> Snapshots:
        with terminal.activity(t("prove.snapshot")):
            return reading.take(self.stand)

    def _apply(self, claim: str, *flags: str) -> Observation:
        title = t(f"prove.title_{claim}")
        with terminal.activity(title):
            seen = self.applier.apply([*flags, NOT_IN_A_TEST], diffs=claim == "idempotent")
        self.card.runs.append((claim, seen))
        self.session.show([terminal.Styled(title, "bold")])
        self._show(layout.at_most(plays.recap(seen), 6))
        return seen

    def _record_changes(self, seen: Observation, before: Snapshots) -> Snapshots:
        after = self._snapshot()
        on_stand.record_changes(seen, before, after, self.applier.history, self.options.ignore)
        return after

    def _dry_run(self, blank: Snapshots) -> Observation:
        seen = self._apply("dry_run", "--check")
        self._record_changes(seen, blank)
        self.card.claims["dry_run"] = causes.dry_run(seen)
        self.card.notes += findings.grouped(
            ("dry_run_stopped", task.name, task.host) for task in seen.fatal_tasks
        )
        return seen

    def _note_services(self, first: Observation, set_up: Snapshots) -> None:
        found = []
        for node, snapshot in set_up.items():
            tasks = compare.ran_on(node, first.tasks)
            found += services.stale(node, snapshot, tasks)
            found += services.not_enabled(node, snapshot, tasks)
            found += services.not_kept_running(node, snapshot, tasks)
        self.card.notes += findings.grouped(found)

    def _second_run(self, before: Snapshots) -> tuple[Observation, Snapshots]:
        seen = self._apply("idempotent", NOT_IN_A_SECOND_RUN)
        after = before if seen.locked_out else self._record_changes(seen, before)
        blame.require_repeatable(seen)
        self.card.claims["idempotent"] = causes.idempotent(seen)
        self.card.notes += findings.repeated_changes(seen)
        return seen, after

    def _heal(self, blank: Snapshots, set_up: Snapshots, first: Observation) -> None:
        card = self.card
        plans = healing.plan(self.stand, blank, set_up, first, self.options.ignore)
        for node, plan in plans.items():
            for damage in plan:
                if card.secrets.covers(damage.target, set_up[node].text(damage.target)):
                    card.secrets.paths.add(damage.target)
        failed = None
        for one_round in healing.in_rounds(plans):
            seen, found = healing.try_round(self.stand, one_round, lambda: self._apply("heals"))
            card.spoiled += found
            self.session.show(screen.spoiled(found, card.secrets, terminal.width()))
            if failed := causes.failure(seen, t("prove.heals_run_failed")):
                break
        strays = [each for each in card.spoiled if each.outcome == "stray"]
        card.notes += findings.grouped(("stray_line", e.damage.task.name, e.node) for e in strays)
        if card.spoiled or failed:
            card.claims["heals"] = causes.heals(card.spoiled, failed, card.secrets)
        else:
            card.claims["heals"] = Claim(Verdict.SKIPPED, t("prove.nothing_to_spoil"))


def _debugged(seen: Observation) -> list[TaskResult]:
    return [task for task in seen.tasks if task.module == "debug" and task.message]
