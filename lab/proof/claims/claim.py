"""What all claims share: their shape, and the wording of a failed run."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from lab.core.i18n import some_of, t
from lab.core.observation import (
    FileChange,
    Observation,
    TaskResult,
)
from lab.core.secrets import Secrets
from lab.core.verdict import Verdict
from lab.nodes.names import natural_order
from lab.proof import skipped_tasks
from lab.proof.diagnosis import diagnose
from lab.proof.record import Phase, Run, in_phase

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


def explain_failure(run: Run, summary: str) -> Judgement:
    observation = run.observation
    if observation.locked_out:
        cure = t("play.locked_out", nodes=some_of(observation.locked_out))
        return Judgement(Verdict.MISMATCH, t("prove.locked"), cure=cure)
    evidence, usual_cure = observation.error_output.splitlines(), "result.default_advice"
    if fatal := observation.fatal_tasks:
        evidence = [introduce(fatal), *fatal[0].message[:2000].splitlines()]
        usual_cure = "prove.cure_failed"
    cure = diagnose.advise(observation) or t(usual_cure)
    is_certain = skipped_tasks.is_certain_failure(run)
    return Judgement(Verdict.MISMATCH, summary, evidence, (), cure, is_certain)


def explain_death(run: Run, summary: str, secrets: Secrets) -> Judgement:
    dead = run.observation.dead_services[0]
    unit, task = secrets.mask(dead.unit), dead.task
    evidence = [introduce([task]), t("prove.died", unit=unit), *task.message[-600:].splitlines()]
    return Judgement(Verdict.MISMATCH, summary, evidence, cure=t("prove.cure_dead", unit=unit))


def introduce(results: Sequence[TaskResult]) -> str:
    """The first task among them, with its place and all its hosts."""
    first = results[0]
    hosts = sorted((task.host for task in results if task.key == first.key), key=natural_order)
    return t("prove.task", hosts=some_of(hosts), task=first.name, source=first.place)


def count_tasks(results: Sequence[TaskResult]) -> int:
    """Tasks, however many hosts each ran on."""
    return len({task.key for task in results})
