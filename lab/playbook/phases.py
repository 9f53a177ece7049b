"""The runs that make up each phase of `lab prove`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from lab.core import terminal
from lab.core.errors import CannotMeasure
from lab.core.i18n import t
from lab.core.parallel import in_parallel
from lab.nodes.container_options import Kind
from lab.nodes.snapshot.reading import Snapshots
from lab.playbook.project import Project
from lab.proof import cuts, resume
from lab.proof.described import NodeState
from lab.proof.drift import planning, repairs
from lab.proof.record import Cut, Damage, Phase, Run, in_phase, set_up_state
from lab.proof.trial import Trial


@dataclass
class Recorder:
    trial: Trial
    project: Project
    hosts: list[str]

    def start_blank_nodes(self) -> None:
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

    def _play(self, phase: Phase, before: Snapshots | None, cut_at: list[Cut] | None = None) -> Run:
        invocation = self.project.invocation_for(self.trial.stand, phase)
        failing = {cut.failing.host: cut.failing.source for cut in cut_at or []}
        with terminal.activity(t(f"prove.title_{phase}")):
            seconds = self.project.options.timeout
            return self.trial.play(replace(invocation, fail=failing), seconds, phase, before)

    def _repair(self) -> Iterator[Run]:
        invocation = self.project.invocation_for(self.trial.stand, Phase.REPAIR)
        for damage in self._plan_damage():
            with terminal.activity(t("prove.title_heals")):
                run = self.trial.repair(invocation, self.project.options.timeout, damage)
            yield run

    def _plan_damage(self) -> list[list[Damage]]:
        trial = self.trial
        blank, set_up = trial.runs[0].before, set_up_state(trial.runs)
        tasks = in_phase(trial.runs, Phase.FIRST)[0].observation.tasks

        def plan_node(name: str) -> list[Damage]:
            planned = planning.plan(NodeState(name, blank[name], set_up[name], tasks), trial.ignore)
            for damage in planned:
                if trial.secrets.covers(damage.target, set_up[name].text(damage.target)):
                    trial.secrets.paths.add(damage.target)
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
        for planned in cuts.split_into_runs(self.hosts, tasks):
            self.start_blank_nodes()
            interrupted = self._play(Phase.INTERRUPTED, None, planned)
            interrupted.cuts = cuts.keep_reached(planned, interrupted.observation.tasks)
            yield interrupted
            if interrupted.observation.locked_out:
                continue
            resumed = self._play(Phase.RESUMED, {})
            resumed.cuts = interrupted.cuts
            yield resumed
        if resume.may_be_chance(resume.find_differences(self.trial.runs)):
            yield from self._set_up_new_nodes()
