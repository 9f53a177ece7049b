"""`lab prove`: record a run for each phase that the claims need, and have them judged."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from lab.ansible import on_stand
from lab.core import terminal
from lab.core.errors import BadInput, CannotMeasure
from lab.core.i18n import t
from lab.core.limits import DEFAULT_NODES
from lab.core.parallel import in_parallel
from lab.core.result import carrying
from lab.core.session import Session
from lab.core.verdict import Verdict
from lab.nodes import access
from lab.nodes.container_options import Kind
from lab.nodes.names import node_names
from lab.nodes.snapshot.reading import Snapshots
from lab.nodes.stand import Stand, keepable_stand
from lab.playbook import project, screen
from lab.playbook.project import Project
from lab.playbook.scorecard import Scorecard
from lab.proof import claims, patterns, resume
from lab.proof.described import NodeState
from lab.proof.diagnosis.diagnose import LimitAtTask
from lab.proof.drift import planning, repairs
from lab.proof.record import Drift, InjectedFailure, Phase, Run, in_phase, set_up_state
from lab.proof.trial import Trial
from lab.render import layout
from lab.render.junit import reporting

MOST_SKIPPED = 10  # Each costs a new start.
_FOLLOWED = (Phase.DRY_RUN, Phase.FIRST, Phase.SECOND)  # By another play on the same nodes.


@dataclass
class Recorder:
    trial: Trial
    project: Project
    hosts: list[str]
    is_last_phase: bool = False

    def _warm_up(self) -> None:
        on_stand.warm_up(self.trial.stand, self.project.invocation(self.trial.stand, []))

    def start_blank_nodes(self) -> None:
        self.trial.stand.while_booting = self._warm_up
        kind = Kind.LIGHT if self.project.options.light else Kind.SYSTEMD
        with terminal.activity(t("stand.starting")):
            self.trial.stand.reset(self.hosts, kind, may_fall_back=True)

    def record(self, phase: Phase) -> Iterator[Run]:
        if phase is Phase.REPAIR:
            yield from self._repair()
        elif phase is Phase.RESTART:
            yield from self._restart()
        elif phase is Phase.RESUMED:
            yield from self._interrupt_and_resume()
        else:
            # Nothing happens between two runs, so one snapshot serves both.
            runs = self.trial.runs
            yield self._play(phase, runs[-1].after if runs else self.trial.snapshot())

    def _play(
        self, phase: Phase, before: Snapshots | None, fail_at: list[InjectedFailure] | None = None
    ) -> Run:
        invocation = self.project.invocation_for(self.trial.stand, phase)
        if phase is Phase.INTERRUPTED or (phase in _FOLLOWED and not self.is_last_phase):
            self._warm_up()
        failing = {failure.failing.host: failure.failing.source for failure in fail_at or []}
        with terminal.activity(t(f"prove.title_{phase}")):
            seconds = self.project.options.timeout
            return self.trial.play(replace(invocation, fail=failing), seconds, phase, before)

    def _repair(self) -> Iterator[Run]:
        invocation = self.project.invocation_for(self.trial.stand, Phase.REPAIR)
        rounds = self._plan_drift()
        for drift in rounds:
            if drift is not rounds[-1]:
                self._warm_up()
            with terminal.activity(t("prove.title_heals")):
                run = self.trial.repair(invocation, self.project.options.timeout, drift)
            yield run

    def _plan_drift(self) -> list[list[Drift]]:
        trial = self.trial
        blank, set_up = trial.runs[0].before, set_up_state(trial.runs)
        tasks = in_phase(trial.runs, Phase.FIRST)[0].observation.tasks

        def plan_node(name: str) -> list[Drift]:
            planned = planning.plan(NodeState(name, blank[name], set_up[name], tasks), trial.ignore)
            for drift in planned:
                if trial.secrets.covers(drift.target, set_up[name].text(drift.target)):
                    trial.secrets.paths.add(drift.target)
            removable = trial.find_removable_packages(name, planning.packages_to_remove(planned))
            planned = planning.keep_one_package_a_task(planned, removable)
            packaged_files = trial.find_packaged_files(name, planning.paths_to_remove(planned))
            return planning.keep_safe_removals(planned, set_up[name], packaged_files)

        return planning.split_into_runs(in_parallel(plan_node, self.hosts, trial.stand.verify))

    def _restart(self) -> Iterator[Run]:
        for report in self.trial.runs[-1].nodes.values():
            if report.no_systemd:
                raise CannotMeasure("prove.survives_no_systemd", reason=report.no_systemd)
            if report.is_light:
                return
        # What the lab's own changes have left behind must not be taken for the restart's doing.
        outcomes = [outcome for _, outcome in repairs.find_repairs(self.trial.runs)]
        if any(outcome != "healed" for outcome in outcomes):
            yield from self._set_up_new_nodes()
        with terminal.activity(t("prove.title_survives")):
            run = self.trial.restart()
        yield run

    def _set_up_new_nodes(self) -> Iterator[Run]:
        self.start_blank_nodes()
        run = self._play(Phase.UNDISTURBED, {})
        self.project.require_no_obstacle(self.trial.runs)
        for task in run.observation.fatal_tasks:
            raise CannotMeasure("prove.unsteady", task.message[-300:], task=task.name)
        yield run

    def _interrupt_and_resume(self) -> Iterator[Run]:
        tasks = in_phase(self.trial.runs, Phase.FIRST)[0].observation.tasks
        for planned in resume.split_into_runs(self.hosts, tasks):
            self.start_blank_nodes()
            interrupted = self._play(Phase.INTERRUPTED, None, planned)
            interrupted.injected_failures = resume.keep_reached(
                planned, interrupted.observation.tasks
            )
            yield interrupted
            if interrupted.observation.locked_out:
                continue
            resumed = self._play(Phase.RESUMED, {})
            resumed.injected_failures = interrupted.injected_failures
            yield resumed
        if resume.may_be_chance(resume.find_differences(self.trial.runs)):
            yield from self._set_up_new_nodes()


@dataclass(frozen=True)
class Options:
    nodes: int | None
    skip: Sequence[str]
    junit: Path | None
    ignore: Sequence[str]
    keep: bool
    thorough: bool


def prove(session: Session, project_options: project.Options, options: Options) -> Scorecard:
    card = Scorecard(project_options.path, is_thorough=options.thorough)
    with reporting(card, options.junit, card.junit):
        playbook = Project(project_options, with_its_inventory=True)
        if set(options.skip) >= set(claims.choose(options.thorough)):
            raise BadInput("prove.all_skipped")
        session.show(playbook.left_out())
        with keepable_stand(session, options.keep, card) as stand:
            with terminal.activity(t("prove.reading")):
                card.hosts = _choose_hosts(stand, playbook, options, card)
            card.skip, card.secrets = options.skip, playbook.secrets()
            trial = Trial(stand, session.verbose, card.secrets, options.ignore)
            record_within_limits(session, Recorder(trial, playbook, card.hosts), card)
            session.show([""])
    if card.verdict is Verdict.UNMEASURED:
        with carrying(card, is_whole=True):
            raise card.explain_limits()
    return card


def record_within_limits(session: Session, recorder: Recorder, card: Scorecard) -> None:
    """At a task that meets a limit of the lab, start again without it."""
    trial = recorder.trial
    while True:
        recorder.start_blank_nodes()
        try:
            _record_phases(session, recorder, card)
            return
        except LimitAtTask as limit:
            is_known = any(task.source == limit.task.source for task in trial.skipped_at_limit)
            if is_known:
                raise
            card.limits.append(limit)
            if len(card.limits) > MOST_SKIPPED:
                raise
            words = t("prove.skipping", task=limit.task.name, source=limit.task.place)
            session.show(["", *layout.wrap(words, terminal.width(), style="yellow"), ""])
            trial.skipped_at_limit.append(limit.task)
            trial.runs, card.runs, card.finished = [], [], []


def _choose_hosts(stand: Stand, playbook: Project, options: Options, card: Scorecard) -> list[str]:
    outline = playbook.outline(stand)
    if playbook.inventories:
        if options.nodes:
            terminal.note(t("prove.nodes_from_inventory", path=", ".join(playbook.inventories)))
        playbook.require_groups_among(outline.hosts)
        return outline.hosts
    # --thorough shares its failures out among the nodes, and with --keep the user may want them.
    needs_several = options.thorough or options.keep or playbook.tells_hosts_apart()
    hosts = node_names(options.nodes or (DEFAULT_NODES if needs_several else 1))
    playbook.require_groups_among(hosts)
    names = (*playbook.groups, *node_names(len(hosts) + 3))
    missing_groups = []
    for name in patterns.groups_in_patterns(outline.patterns):
        if name not in names:
            missing_groups.append(name)
    if set(missing_groups) - {access.GROUP}:
        playbook.groups |= dict.fromkeys(missing_groups, hosts)
        card.joined_groups = missing_groups
    return hosts


def _record_phases(session: Session, recorder: Recorder, card: Scorecard) -> None:
    phases = claims.phases_for(card.skip, card.is_thorough)
    for phase in phases:
        recorder.is_last_phase = phase is phases[-1]
        for run in recorder.record(phase):
            recorder.project.require_no_obstacle(recorder.trial.runs)
            card.runs.append(run)
            session.show(screen.run_lines(card.runs, card.secrets, terminal.width()))
            if claims.ends_the_proof(run, card.skip):
                card.finished.append(phase)
                return
        card.finished.append(phase)
