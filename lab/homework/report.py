"""One answer's grade: on the screen, as JSON and as a JUnit report."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from lab.core import i18n, terminal
from lab.core.i18n import t
from lab.core.result import Result
from lab.core.terminal import Styled
from lab.core.verdict import Verdict
from lab.homework import exercise
from lab.homework.causes import explain_step
from lab.homework.points import Grade, Scale, State
from lab.render import junit, layout
from lab.scenario.model import Step
from lab.scenario.result import ScenarioResult

STORED_WIDTH = 78
_STYLES = {"met": "green", "unmet": "red", "not_reached": "dim"}


@dataclass
class Report(Result):
    run: ScenarioResult
    # The first cause at a given width, in the language of the moment. None while all is well.
    explain: Callable[[int], list[str]] | None = None
    cut_short_at: Step | None = None  # The answer hung there, or left nothing to measure.
    timeout: int | None = None
    starter: Grade = field(default_factory=Grade)
    is_isolated: bool = False
    kept_stand: str | None = None

    def judge_last_step(self) -> bool:
        """Returns whether grading goes on. After a failed run, the rest would only fail again."""
        step = self.run.steps[-1]
        if not (step.matches or self.explain):
            self.explain = functools.partial(explain_step, step, list(self.run.steps))
        return not (step.step.play and (step.has_crashed or (step.proof and not step.matches)))

    def hide_private_values(self) -> None:
        """Once a hidden step has run, the evidence of any failure may hold its values."""
        steps, failed = self.run.scenario.definition.steps, self.failed_step
        if failed and any(step.hidden for step in steps[: steps.index(failed) + 1]):
            self.explain = lambda width: layout.wrap(
                f"{t('exercise.hidden')} {failed.advice or ''}", width
            )

    @property
    def cause(self) -> list[str]:
        return self.explain(terminal.width()) if self.explain else []

    @property
    def verdict(self) -> Verdict:
        # A probe that cannot read what a wrong answer left is that answer's fault, not the lab's.
        return Verdict.of(not self.explain)

    @property
    def not_reached(self) -> list[Step]:
        return self.run.scenario.definition.steps[len(self.run.steps) :]

    @property
    def failed_step(self) -> Step | None:
        return next((each.step for each in self.run.steps if not each.matches), self.cut_short_at)

    @property
    def states(self) -> dict[str, State]:
        states: dict[str, State] = {}
        matches = {each.step.id: each.matches for each in self.run.steps}
        if self.cut_short_at:
            matches[self.cut_short_at.id] = False
        is_owed_a_failure = False
        for step in self.run.scenario.definition.steps:
            if not step.expect.is_stated:
                is_owed_a_failure |= matches.get(step.id) is False
                continue
            states[step.id] = "met" if matches.get(step.id) else "unmet"
            # A run that only prepares a requirement, and fails, fails that requirement.
            if step.id not in matches and not is_owed_a_failure:
                states[step.id] = "not_reached"
            is_owed_a_failure = False
        return states

    def grade(self) -> Grade:
        words = {}
        for language in i18n.LANGUAGES:
            with i18n.speaking(language):
                if self.explain:
                    lines = [
                        *layout.wrap(self.heading(), STORED_WIDTH),
                        *self.explain(STORED_WIDTH),
                    ]
                    words[language] = "\n".join(lines)
        return Grade(requirements=self.states, causes=words, timeout=self.timeout)

    def _points(self) -> tuple[int, int]:
        scale = Scale(self.run.scenario.definition, self.starter)
        return scale.count(self.grade()), scale.most

    def fields(self) -> dict[str, Any]:
        scenario = self.run.scenario
        run = self.run.as_json()
        if self.explain and self.not_reached:
            run["status"] = Verdict.MISMATCH
        is_graded = self.explain or (self.run.verdict is Verdict.MATCH)
        points, most = self._points()
        fields = {
            "scenarios": [run],
            "grader": {"path": str(scenario.folder), "built_in": exercise.is_built_in(scenario)},
            "not_reached": [step.id for step in self.not_reached],
            "cause": "\n".join(self.cause) or None,
            "points": points if is_graded else None,
            "max_points": most,
            "isolated": self.is_isolated,
        }
        return fields | ({"stand": self.kept_stand} if self.kept_stand else {})

    def heading(self) -> str:
        step = self.failed_step
        return t("exercise.mismatch", title=step.title) if step else t("exercise.not_loaded")

    def lines(self, width: int) -> list[str]:
        lines, states = [], self.states
        for step in self.not_reached:
            if step.id in states:
                lines += requirement_lines(states[step.id], step, width)
            if states.get(step.id) == "unmet" and step is not self.failed_step:
                lines.append(Styled(f"  {t('exercise.run_before_failed')}", "dim"))
        points, most = self._points()
        lines += [t("exercise.points", points=points, most=most), ""]
        if not self.explain:
            return [*lines, *layout.verdict(self.verdict, t("exercise.match"), width)]
        return [*lines, *layout.wrap(self.heading(), width, style="bold red"), *self.cause]

    def junit(self, error: str) -> bytes:
        """A case for each requirement, and one for a failure that belongs to none."""
        definition, states, detail = self.run.scenario.definition, self.states, self.cause
        seconds = {each.step.id: each.observation.seconds for each in self.run.steps}
        points, cases = Scale(definition, self.starter).worth, []
        if self.explain and "unmet" not in states.values():
            name = self.failed_step.id if self.failed_step else "syntax"
            cases.append(junit.Case(name, Verdict.MISMATCH, self.heading(), detail))
        for step in definition.graded_steps:
            verdict, summary = Verdict.of(states[step.id] == "met"), str(step.title)
            if states[step.id] == "not_reached":
                verdict, summary = Verdict.SKIPPED, t("exercise.not_reached")
            elif verdict is Verdict.MATCH and not points[step.id]:
                verdict, summary = Verdict.SKIPPED, t("exercise.worth_nothing")
            if error and states[step.id] != "met" and not (self.explain and step.id in seconds):
                verdict, summary = Verdict.UNMEASURED, error
            is_first_failure = verdict is Verdict.MISMATCH and detail
            shown = detail if is_first_failure else []
            cases.append(junit.Case(step.id, verdict, summary, shown, seconds.get(step.id, 0)))
            detail = [] if is_first_failure else detail
        return junit.report(self.run.scenario.name, cases)


def requirement_lines(state: State, step: Step, width: int, is_waiting: bool = False) -> list[str]:
    words = {name: t(f"exercise.{name}") for name in _STYLES}
    start = layout.pad("..." if is_waiting else words[state], layout.widest(words.values()) + 2)
    return layout.wrap(str(step.title), width, start, _STYLES[state])
