"""The claim `resumes`."""

from collections.abc import Sequence

from lab.core.i18n import counted, t
from lab.core.secrets import Secrets
from lab.core.terminal import one_line
from lab.core.verdict import Verdict
from lab.proof import resume
from lab.proof.claims.claim import MOST_LOSSES, Claim, Judgement, explain_death, explain_failure
from lab.proof.record import InjectedFailure, Phase, Run, in_phase
from lab.proof.resume import Difference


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
        judgement, failed = explain_failure(run, summary), run.observation.fatal_tasks
        if run.observation.dead_services:
            judgement = explain_death(run, summary, secrets)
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
