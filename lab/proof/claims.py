"""What can be claimed about a playbook, one class each. Pure.

`lab prove` asks a claim to judge all the runs. A claim about one run can also be named by a step,
under `expect: claims`, and both then call its `judge_run`.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from lab.core.i18n import counted, some_of, t
from lab.core.observation import (
    FILES_CHANGED,
    RUN,
    SERVICE_MODULES,
    FileChange,
    Observation,
    TaskResult,
)
from lab.core.secrets import Secrets
from lab.core.terminal import one_line
from lab.core.verdict import Verdict
from lab.nodes.names import natural_order
from lab.proof import notes, reboot, resume, skipped_tasks
from lab.proof.diagnosis import diagnose
from lab.proof.drift import repairs
from lab.proof.drift.kinds import KINDS
from lab.proof.drift.repairs import Repair
from lab.proof.record import Drift, InjectedFailure, Phase, Run, in_phase, tasks_of
from lab.proof.resume import Difference

_ONLY_LOOK = {"stat", "find", "slurp", "getent"}
MOST_LOSSES = 3


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict = Verdict.UNMEASURED
    summary: str = ""
    # The first cause of a mismatch, in lines or as changes on the nodes, and what to do about it.
    evidence: Sequence[str] = ()
    changes: Sequence[FileChange] = ()
    cure: str = ""
    is_certain: bool = False  # It cannot come from a task that was skipped at a limit.


class Claim(ABC):
    name: str  # Public: in the JSON, for --skip and in scenarios.
    phases: tuple[Phase, ...]  # Those that it needs. It is about the last.
    is_thorough = False  # Tried only with --thorough.

    @abstractmethod
    def judge(self, runs: Sequence[Run], secrets: Secrets) -> Judgement: ...

    def last_run(self, runs: Sequence[Run]) -> Run:
        return in_phase(runs, self.phases[-1])[-1]


class RunClaim(Claim):
    """A claim about one run."""

    requires: Mapping[str, Mapping[str, str]]  # Values by row, which a step also prints.

    @abstractmethod
    def judge_run(self, run: Run, earlier: Sequence[Run], secrets: Secrets) -> Judgement: ...

    def judge(self, runs: Sequence[Run], secrets: Secrets) -> Judgement:
        return self.judge_run(self.last_run(runs), [], secrets)

    def has_required_values(self, observation: Observation) -> bool:
        for row, values in self.requires.items():
            for name, required in values.items():
                rows = observation.nodes if row == "all" else [row]
                for each in rows:
                    if str(observation.get(each, name)) != required:
                        return False
        return True


class DryRun(RunClaim):
    """--check touches nothing. It may stop early, as it does on correct playbooks."""

    name, phases = "dry_run", (Phase.DRY_RUN,)
    requires = {"all": {FILES_CHANGED: "0"}}

    def judge_run(self, run: Run, earlier: Sequence[Run], secrets: Secrets) -> Judgement:
        observation = run.observation
        if self.has_required_values(observation):
            key = "prove.dry_run_in_part" if observation.has_failed else "prove.dry_run_holds"
            return Judgement(Verdict.MATCH, t(key))
        summary, cure = t("prove.dry_run_touched"), t("proof.dry-run_advice")
        return Judgement(Verdict.MISMATCH, summary, (), observation.changes, cure, is_certain=True)


class Runs(RunClaim):
    """The playbook succeeds and does real work, its services stay up, and a new login works."""

    name, phases = "runs", (Phase.FIRST,)
    requires = {RUN: {"exit": "0", "evaluated": "yes"}}

    def judge(self, runs: Sequence[Run], secrets: Secrets) -> Judgement:
        judgement = super().judge(runs, secrets)
        # A service that takes its time to die shows only after the second run.
        for run in in_phase(runs, Phase.SECOND):
            if judgement.verdict is Verdict.MATCH and run.observation.dead_services:
                return _explain_death(run, t("prove.runs_dead"), secrets)
        return judgement

    def judge_run(self, run: Run, earlier: Sequence[Run], secrets: Secrets) -> Judgement:
        observation = run.observation
        if observation.has_failed:
            return _explain_failure(run, t("prove.runs_failed"))
        if observation.dead_services:
            return _explain_death(run, t("prove.runs_dead"), secrets)
        if not self.has_required_values(observation) or _has_only_looked(run, earlier):
            note = notes.explain_idle_run(observation)
            cure = f"{t(f'proof.note_{note.kind}')} {note.detail or some_of(note.hosts)}"
            return Judgement(Verdict.MISMATCH, t("prove.runs_idle"), cure=cure)
        done = [task for task in observation.tasks if task.is_evaluated]
        changed = [task for task in done if task.changed]
        tasks = counted("prove.tasks", _count(done))
        summary = t("prove.runs_holds", tasks=tasks, changed=_count(changed))
        return Judgement(Verdict.MATCH, summary)


def _has_only_looked(run: Run, earlier: Sequence[Run]) -> bool:
    """Whether it read the nodes and then skipped its tasks, which no earlier run has done."""
    tasks = run.observation.tasks
    modules = {task.short_module for task in tasks if task.is_evaluated}
    skipped = {task.source for task in tasks if task.status == "skipped"}
    was_done = any(task.is_evaluated and task.source in skipped for task in tasks_of(earlier))
    return bool(skipped) and modules <= _ONLY_LOOK and not was_done


class Idempotent(RunClaim):
    """A second run changes nothing, by Ansible's account and by the nodes'."""

    name, phases = "idempotent", (Phase.FIRST, Phase.SECOND)
    requires = {"all": {"changed": "0", FILES_CHANGED: "0"}, RUN: {"changed": "0"}}

    def judge_run(self, run: Run, earlier: Sequence[Run], secrets: Secrets) -> Judgement:
        observation = run.observation
        if observation.has_failed:
            return _explain_failure(run, t("prove.second_failed"))
        if self.has_required_values(observation):
            return Judgement(Verdict.MATCH, t("prove.idempotent_holds"))
        certain = []
        for task in observation.tasks:
            if skipped_tasks.is_certain_repetition(task, run.skipped_at_limit):
                certain.append(task)
        if changed := observation.changed_tasks:
            if run.skipped_at_limit:
                changed.sort(key=lambda task: task not in certain)
            task = changed[0]
            evidence = [_introduce(changed), *task.message.splitlines()[:3]]
            evidence += task.diff.splitlines()[:6]
            summary, cure = counted("prove.reports_changes", _count(changed)), t(self._cure(task))
            return Judgement(Verdict.MISMATCH, summary, evidence, (), cure, task in certain)
        paths = {change.path for change in observation.changes}
        summary, cure = counted("prove.hides_changes", len(paths)), t("prove.cure_hidden")
        writers = {change.task for change in observation.changes if change.is_hidden}
        is_certain = any(task.name in writers for task in certain)
        return Judgement(Verdict.MISMATCH, summary, (), observation.changes, cure, is_certain)

    def _cure(self, task: TaskResult) -> str:
        if task.command:
            return "prove.cure_command"
        if task.short_module == "reboot":
            return "prove.cure_reboot"
        if task.short_module == "apt" and not any("name" in each for each in task.arguments):
            return "prove.cure_cache"
        return "prove.cure_restart" if task.short_module in SERVICE_MODULES else "prove.cure_varies"


class Heals(Claim):
    """After manual changes to what the playbook described, a further run puts it all back."""

    name, phases = "heals", (Phase.FIRST, Phase.REPAIR)

    def judge(self, runs: Sequence[Run], secrets: Secrets) -> Judgement:
        tried = repairs.find_repairs(runs)
        for run in in_phase(runs, Phase.REPAIR):
            if run.observation.has_failed:
                return self._explain_failed_run(run, tried, secrets)
        if not tried:
            return Judgement(Verdict.SKIPPED, t("prove.nothing_to_change"))
        unrepaired = [repair.drift for repair in tried if repair.has_failed()]
        changes = counted("prove.manual_changes", len(tried))
        if not unrepaired:
            summary = t("prove.heals_holds", repaired=len(tried), changes=changes)
            return Judgement(Verdict.MATCH, summary)
        summary = t("prove.heals_failed", unrepaired=len(unrepaired), changes=changes)
        for drift in unrepaired:
            if not any(
                skipped_tasks.is_tied_to(drift.task, each) for each in runs[-1].skipped_at_limit
            ):
                return replace(self._explain_drift(drift, summary, secrets), is_certain=True)
        return self._explain_drift(unrepaired[0], summary, secrets)

    def _explain_drift(self, drift: Drift, summary: str, secrets: Secrets) -> Judgement:
        what = t("prove.stayed", node=drift.node, what=repairs.describe(drift, secrets))
        evidence = [what, t("prove.described_by", task=drift.task.name, source=drift.task.place)]
        key = "prove.cure_guard" if drift.task.command else KINDS[drift.kind].cure(drift)
        cure = t(key, target=secrets.mask(drift.target))
        return Judgement(Verdict.MISMATCH, summary, evidence, cure=cure)

    def _explain_failed_run(self, run: Run, tried: Sequence[Repair], secrets: Secrets) -> Judgement:
        """The task that failed is the victim, if the drift on its node was still there."""
        summary = t("prove.heals_run_failed")
        fatal = run.observation.fatal_tasks
        drift = repairs.find_cause(fatal[0], run, tried) if fatal else None
        if not drift:
            return _explain_failure(run, summary)
        task, judgement = fatal[0], self._explain_drift(drift, summary, secrets)
        evidence = [*judgement.evidence, t("prove.then_failed", task=task.name, source=task.place)]
        evidence += task.message[:300].splitlines()[-2:]
        was_reached = any(each.source == drift.task.source for each in run.observation.tasks)
        cure = judgement.cure if was_reached else t("prove.cure_order", task=task.name)
        return replace(judgement, evidence=evidence, cure=cure)


class Survives(Claim):
    """After a restart, and with no further run, all that it set up is back."""

    name, phases, is_thorough = "survives", (Phase.FIRST, Phase.RESTART), True

    def judge(self, runs: Sequence[Run], secrets: Secrets) -> Judgement:
        if not in_phase(runs, Phase.RESTART):
            return Judgement(Verdict.SKIPPED, t("prove.survives_light"))
        run = in_phase(runs, Phase.RESTART)[-1]
        if run.observation.locked_out:
            return replace(_explain_failure(run, ""), summary=t("prove.survives_locked"))
        losses = reboot.find_losses(runs)
        if not losses:
            return Judgement(Verdict.MATCH, t("prove.survives_holds"))
        first, evidence = losses[0], []
        for loss in [each for each in losses if each.node == first.node][:MOST_LOSSES]:
            target = one_line(secrets.mask(loss.target))
            evidence.append(t(f"prove.lost_{loss.kind}", node=loss.node, target=target))
            if loss is not first:
                continue
            for dead in run.observation.dead_services:
                if (dead.task.node, dead.unit) == (loss.node, loss.target):
                    evidence += dead.task.message[-300:].splitlines()
        # A file that is gone is the likelier reason for a service that does not start.
        files = [each for each in losses if each.kind == "file" and each.node == first.node]
        cause = files[0] if files and first.kind == "service" else first
        if cause.task:
            evidence.append(t("prove.set_up_by", task=cause.task.name, source=cause.task.place))
        cure = t(f"prove.keep_{cause.kind}", target=secrets.mask(cause.target))
        is_certain = cause.kind in ("not_enabled", "no_install", "trigger", "file") and not any(
            cause.task and skipped_tasks.is_tied_to(cause.task, each)
            for each in run.skipped_at_limit
        )
        return Judgement(
            Verdict.MISMATCH, t("prove.survives_failed"), evidence, (), cure, is_certain
        )


class Resumes(Claim):
    """A run that fails midway, followed by a full run, ends like an undisturbed one."""

    name, phases, is_thorough = "resumes", (Phase.FIRST, Phase.RESUMED), True

    def judge(self, runs: Sequence[Run], secrets: Secrets) -> Judgement:
        tried = []
        for run in in_phase(runs, Phase.RESUMED):
            tried += run.injected_failures
            if run.injected_failures and (
                run.observation.has_failed or run.observation.dead_services
            ):
                return self._explain_failed_run(run, secrets)
        if not tried:
            return Judgement(Verdict.SKIPPED, t("prove.nowhere_to_fail"))
        if differences := resume.find_differences(runs):
            return self._explain_differences(differences, runs[-1], secrets)
        first = in_phase(runs, Phase.FIRST)[0].observation
        points = counted("prove.points", resume.count_failure_points(first.nodes, first.tasks))
        return Judgement(Verdict.MATCH, t("prove.resumes_holds", tried=len(tried), points=points))

    def _explain_failed_run(self, run: Run, secrets: Secrets) -> Judgement:
        summary = t("prove.resumes_run_failed")
        judgement, failed = _explain_failure(run, summary), run.observation.fatal_tasks
        if run.observation.dead_services:
            judgement = _explain_death(run, summary, secrets)
            failed = [run.observation.dead_services[0].task]
        hosts = [task.host for task in failed]
        failure = next(
            (each for each in run.injected_failures if each.failing.host in hosts),
            run.injected_failures[0],
        )
        evidence = [self._introduce_failure(failure), *judgement.evidence]
        return Judgement(Verdict.MISMATCH, summary, evidence, cure=self._cure(failure))

    def _explain_differences(
        self, differences: Sequence[Difference], run: Run, secrets: Secrets
    ) -> Judgement:
        first = min(differences, key=lambda each: each.kind not in resume.SURE_KINDS)
        evidence = [self._introduce_failure(first.failure)]
        same_cause = []
        for each in differences:
            # A stale service is proof enough, so nothing has ruled out chance for the files.
            is_confirmed = first.kind not in resume.SURE_KINDS or each.kind in (
                *resume.SURE_KINDS,
                "port",
            )
            if each.failure is first.failure and is_confirmed:
                same_cause.append(each)
        for kind, _, target, config in same_cause[:MOST_LOSSES]:
            words = t(f"prove.differs_{kind}", target=target, config=config)
            evidence.append(one_line(secrets.mask(words)))
        is_certain = not any(
            e.notifies or e.answers_to or e.registers for e in run.skipped_at_limit
        )
        summary, cure = t("prove.resumes_failed"), self._cure(first.failure)
        return Judgement(Verdict.MISMATCH, summary, evidence, (), cure, is_certain)

    def _introduce_failure(self, failure: InjectedFailure) -> str:
        after, failing = failure.after, failure.failing
        return t(
            "prove.injected",
            node=failing.host,
            after=after.name,
            after_source=after.place,
            task=failing.name,
            source=failing.place,
        )

    def _cure(self, failure: InjectedFailure) -> str:
        if not resume.depends_on(failure.failing, failure.after):
            return t("prove.cure_lost_handler")
        return t("prove.cure_lost_result" if failure.after.changed else "prove.cure_lost_guard")


_ALL = (DryRun(), Runs(), Idempotent(), Heals(), Survives(), Resumes())
CLAIMS = {claim.name: claim for claim in _ALL}
STEP_CLAIMS = {claim.name: claim for claim in _ALL if isinstance(claim, RunClaim)}


def choose(is_thorough: bool) -> dict[str, Claim]:
    chosen: dict[str, Claim] = {}
    for name, each in CLAIMS.items():
        if is_thorough or not each.is_thorough:
            chosen[name] = each
    return chosen


def phases_for(skip: Collection[str], is_thorough: bool = False) -> list[Phase]:
    """The first run is always among them: without it, nothing shows that the playbook works."""
    needed = {Phase.FIRST}
    for claim in choose(is_thorough).values():
        if claim.name not in skip:
            needed.update(claim.phases)
    return [phase for phase in Phase if phase in needed]


def ends_the_proof(run: Run, skip: Collection[str]) -> bool:
    """Whether the later phases would say nothing more."""
    if run.phase in (Phase.DRY_RUN, Phase.RESTART, Phase.INTERRUPTED):
        return False
    if run.phase is Phase.FIRST and Runs.name not in skip:
        return Runs().judge_run(run, [], Secrets()).verdict is Verdict.MISMATCH
    return run.observation.has_failed


def judge_all(
    runs: Sequence[Run],
    finished: Collection[Phase],
    skip: Collection[str],
    secrets: Secrets,
    is_thorough: bool = False,
) -> dict[str, Judgement]:
    """A claim whose phases have not all finished is unmeasured, unless the proof has ended."""
    has_ended = any(ends_the_proof(run, skip) for run in runs)
    judgements = {}
    for name, claim in choose(is_thorough).items():
        is_recorded = set(claim.phases) <= set(finished)
        # The other claims rest on the first run, so its failure counts even if skipped.
        if is_recorded and (name not in skip or claim.last_run(runs).observation.has_failed):
            judgement = claim.judge(runs, secrets)
            is_in_doubt = runs[-1].skipped_at_limit and not judgement.is_certain
            if judgement.verdict is Verdict.MISMATCH and is_in_doubt:
                summary = t("prove.in_doubt", summary=judgement.summary)
                judgement = replace(judgement, verdict=Verdict.UNMEASURED, summary=summary)
            judgements[name] = judgement
        elif name in skip:
            judgements[name] = Judgement(Verdict.SKIPPED, t("prove.skipped_by_option"))
        elif has_ended:
            judgements[name] = Judgement(Verdict.SKIPPED, t("prove.not_reached"))
        else:
            judgements[name] = Judgement()
    return judgements


def _explain_failure(run: Run, summary: str) -> Judgement:
    observation = run.observation
    if observation.locked_out:
        cure = t("play.locked_out", nodes=some_of(observation.locked_out))
        return Judgement(Verdict.MISMATCH, t("prove.locked"), cure=cure)
    evidence, usual_cure = observation.error_output.splitlines(), "result.default_advice"
    if fatal := observation.fatal_tasks:
        evidence = [_introduce(fatal), *fatal[0].message[:2000].splitlines()]
        usual_cure = "prove.cure_failed"
    cure = diagnose.advise(observation) or t(usual_cure)
    is_certain = skipped_tasks.is_certain_failure(run)
    return Judgement(Verdict.MISMATCH, summary, evidence, (), cure, is_certain)


def _explain_death(run: Run, summary: str, secrets: Secrets) -> Judgement:
    dead = run.observation.dead_services[0]
    unit, task = secrets.mask(dead.unit), dead.task
    evidence = [_introduce([task]), t("prove.died", unit=unit), *task.message[-600:].splitlines()]
    return Judgement(Verdict.MISMATCH, summary, evidence, cure=t("prove.cure_dead", unit=unit))


def _introduce(results: Sequence[TaskResult]) -> str:
    """The first task among them, with its place and all its hosts."""
    first = results[0]
    hosts = sorted((task.host for task in results if task.key == first.key), key=natural_order)
    return t("prove.task", hosts=some_of(hosts), task=first.name, source=first.place)


def _count(results: Sequence[TaskResult]) -> int:
    """Tasks, however many hosts each ran on."""
    return len({task.key for task in results})
