"""What can be claimed about a playbook, one class each. Pure.

`lab prove` asks a claim to judge the runs. A scenario's step names it under `expect: claims`, and
is then held to the same `requires`.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from lab.base.i18n import counted, some_of, t
from lab.facts.observation import (
    FILES_CHANGED,
    RUN,
    SERVICE_MODULES,
    FileChange,
    Observation,
    TaskResult,
)
from lab.facts.secrets import Secrets
from lab.facts.verdict import Verdict
from lab.proof import notes
from lab.proof.damage import repairs
from lab.proof.damage.kinds import KINDS
from lab.proof.damage.repairs import Repair
from lab.proof.diagnosis import diagnose
from lab.proof.run import Damage, Phase, Run, in_phase
from lab.stand.names import natural_order

_ONLY_LOOK = {"stat", "find", "slurp", "getent"}


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict = Verdict.UNMEASURED
    summary: str = ""
    # The first cause of a mismatch, in lines or as changes on the nodes, and what to do about it.
    evidence: Sequence[str] = ()
    changes: Sequence[FileChange] = ()
    cure: str = ""


class Claim(ABC):
    name: str  # Public: in the JSON, for --skip and in scenarios.
    phases: tuple[Phase, ...]  # Those that it needs. It is about the last.
    requires: Mapping[str, Mapping[str, str]] = {}  # Of that run: values by row, as in `equals`.

    @abstractmethod
    def judge(self, runs: Sequence[Run], secrets: Secrets) -> Judgement: ...

    def observation(self, runs: Sequence[Run]) -> Observation:
        return in_phase(runs, self.phases[-1])[-1].observation

    def is_met(self, observation: Observation) -> bool:
        for row, values in self.requires.items():
            for name, required in values.items():
                for each in observation.nodes if row == "all" else [row]:
                    if str(observation.get(each, name)) != required:
                        return False
        return True


class DryRun(Claim):
    """--check touches nothing. It may stop early, as it does on correct playbooks."""

    name, phases = "dry_run", (Phase.DRY_RUN,)
    requires = {"all": {FILES_CHANGED: "0"}}

    def judge(self, runs: Sequence[Run], secrets: Secrets) -> Judgement:
        observation = self.observation(runs)
        if self.is_met(observation):
            key = "prove.dry_run_in_part" if observation.has_failed else "prove.dry_run_holds"
            return Judgement(Verdict.MATCH, t(key))
        summary, cure = t("prove.dry_run_touched"), t("proof.dry-run_advice")
        return Judgement(Verdict.MISMATCH, summary, changes=observation.changes, cure=cure)


class Runs(Claim):
    """The playbook succeeds, does real work, and leaves the nodes open to a new login."""

    name, phases = "runs", (Phase.FIRST,)
    requires = {RUN: {"exit": "0", "evaluated": "yes"}}

    def is_met(self, observation: Observation) -> bool:
        """On blank nodes, a run that only looked and then skipped its tasks has set nothing up."""
        modules = {task.short_module for task in observation.tasks if task.is_evaluated}
        has_skipped = any(task.status == "skipped" for task in observation.tasks)
        return super().is_met(observation) and not (has_skipped and modules <= _ONLY_LOOK)

    def judge(self, runs: Sequence[Run], secrets: Secrets) -> Judgement:
        observation = self.observation(runs)
        if observation.has_failed:
            return _explain_failure(observation, t("prove.runs_failed"))
        if not self.is_met(observation):
            note = notes.explain_idle_run(observation)
            cure = f"{t(f'proof.note_{note.kind}')} {note.detail or some_of(note.hosts)}"
            return Judgement(Verdict.MISMATCH, t("prove.runs_idle"), cure=cure)
        done = [task for task in observation.tasks if task.is_evaluated]
        changed = [task for task in done if task.changed]
        tasks = counted("prove.tasks", _count(done))
        summary = t("prove.runs_holds", tasks=tasks, changed=_count(changed))
        return Judgement(Verdict.MATCH, summary)


class Idempotent(Claim):
    """A second run changes nothing, by Ansible's account and by the nodes'."""

    name, phases = "idempotent", (Phase.FIRST, Phase.SECOND)
    requires = {"all": {"changed": "0", FILES_CHANGED: "0"}, RUN: {"changed": "0"}}

    def judge(self, runs: Sequence[Run], secrets: Secrets) -> Judgement:
        observation = self.observation(runs)
        if observation.has_failed:
            return _explain_failure(observation, t("prove.second_failed"))
        if self.is_met(observation):
            return Judgement(Verdict.MATCH, t("prove.idempotent_holds"))
        if changed := observation.changed_tasks:
            task = changed[0]
            evidence = [_introduce(changed), *task.message.splitlines()[:3]]
            evidence += task.diff.splitlines()[:6]
            summary = counted("prove.reports_changes", _count(changed))
            return Judgement(Verdict.MISMATCH, summary, evidence, cure=t(self._cure(task)))
        paths = {change.path for change in observation.changes}
        summary, cure = counted("prove.hides_changes", len(paths)), t("prove.cure_hidden")
        return Judgement(Verdict.MISMATCH, summary, changes=observation.changes, cure=cure)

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
        if runs[-1].observation.has_failed:
            return self._explain_failed_run(runs[-1], tried, secrets)
        if not tried:
            return Judgement(Verdict.SKIPPED, t("prove.nothing_to_change"))
        unrepaired = [repair.damage for repair in tried if repair.has_failed()]
        changes = counted("prove.manual_changes", len(tried))
        if not unrepaired:
            summary = t("prove.heals_holds", repaired=len(tried), changes=changes)
            return Judgement(Verdict.MATCH, summary)
        summary = t("prove.heals_failed", unrepaired=len(unrepaired), changes=changes)
        return self._explain_damage(unrepaired[0], summary, secrets)

    def _explain_damage(self, damage: Damage, summary: str, secrets: Secrets) -> Judgement:
        what = t("prove.stayed", node=damage.node, what=repairs.describe(damage, secrets))
        evidence = [what, t("prove.described_by", task=damage.task.name, source=damage.task.place)]
        key = "prove.cure_guard" if damage.task.command else KINDS[damage.kind].cure(damage)
        cure = t(key, target=secrets.mask(damage.target))
        return Judgement(Verdict.MISMATCH, summary, evidence, cure=cure)

    def _explain_failed_run(self, run: Run, tried: Sequence[Repair], secrets: Secrets) -> Judgement:
        """The task that failed is the victim, if the damage on its node was still there."""
        summary = t("prove.heals_run_failed")
        fatal = run.observation.fatal_tasks
        damage = repairs.find_cause(fatal[0], run, tried) if fatal else None
        if not damage:
            return _explain_failure(run.observation, summary)
        task, judgement = fatal[0], self._explain_damage(damage, summary, secrets)
        evidence = [*judgement.evidence, t("prove.then_failed", task=task.name, source=task.place)]
        evidence += task.message[:300].splitlines()[-2:]
        was_reached = any(each.source == damage.task.source for each in run.observation.tasks)
        cure = judgement.cure if was_reached else t("prove.cure_order", task=task.name)
        return replace(judgement, evidence=evidence, cure=cure)


CLAIMS = {claim.name: claim for claim in (DryRun(), Runs(), Idempotent(), Heals())}


def phases_for(skip: Collection[str]) -> list[Phase]:
    """The first run is always among them: without it, nothing shows that the playbook works."""
    needed = {Phase.FIRST}
    for claim in CLAIMS.values():
        if claim.name not in skip:
            needed.update(claim.phases)
    return [phase for phase in Phase if phase in needed]


def ends_the_proof(run: Run, skip: Collection[str]) -> bool:
    """Whether the later phases would say nothing more."""
    if run.phase is Phase.DRY_RUN:
        return False
    must_do_work = run.phase is Phase.FIRST and Runs.name not in skip
    return run.observation.has_failed or (must_do_work and not Runs().is_met(run.observation))


def judge_all(
    runs: Sequence[Run], finished: Collection[Phase], skip: Collection[str], secrets: Secrets
) -> dict[str, Judgement]:
    """A claim whose phases have not all finished is unmeasured, unless the proof has ended."""
    has_ended = any(ends_the_proof(run, skip) for run in runs)
    judgements = {}
    for name, claim in CLAIMS.items():
        is_recorded = set(claim.phases) <= set(finished)
        # The other claims rest on the first run, so its failure counts even if skipped.
        if is_recorded and (name not in skip or claim.observation(runs).has_failed):
            judgements[name] = claim.judge(runs, secrets)
        elif name in skip:
            judgements[name] = Judgement(Verdict.SKIPPED, t("prove.skipped_by_option"))
        elif has_ended:
            judgements[name] = Judgement(Verdict.SKIPPED, t("prove.not_reached"))
        else:
            judgements[name] = Judgement()
    return judgements


def _explain_failure(observation: Observation, summary: str) -> Judgement:
    if observation.locked_out:
        cure = t("play.locked_out", nodes=some_of(observation.locked_out))
        return Judgement(Verdict.MISMATCH, t("prove.locked"), cure=cure)
    evidence, usual_cure = observation.error_output.splitlines(), "result.default_advice"
    if fatal := observation.fatal_tasks:
        evidence = [_introduce(fatal), *fatal[0].message[:2000].splitlines()]
        usual_cure = "prove.cure_failed"
    cure = diagnose.advise(observation) or t(usual_cure)
    return Judgement(Verdict.MISMATCH, summary, evidence, cure=cure)


def _introduce(results: Sequence[TaskResult]) -> str:
    """The first task among them, with its place and all its hosts."""
    first = results[0]
    hosts = sorted((task.host for task in results if task.key == first.key), key=natural_order)
    return t("prove.task", hosts=some_of(hosts), task=first.name, source=first.place)


def _count(results: Sequence[TaskResult]) -> int:
    """Tasks, however many hosts each ran on."""
    return len({task.key for task in results})
