"""What the scenarios measured, as kept by --save, and each marker's lines made from it."""

from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from lab.base import i18n, terminal
from lab.base.errors import BadInput, BadLine
from lab.base.i18n import counted, number, t
from lab.facts.observation import Observation
from lab.features.markers.lesson import Mention
from lab.render import layout, markdown, plays, results
from lab.render.results.view import Figure, Write, as_measured
from lab.scenario.load import Scenario
from lab.scenario.running import StepResult, judged

# Fixed, so that a lesson does not depend on the terminal it was updated from.
WIDTH = 100


class Measurements(BaseModel):
    format: Literal[1]
    versions: dict[str, str]
    day: date
    scenarios: dict[str, dict[str, Observation]]

    def results(self, scenario: Scenario, path: Path | None) -> dict[str, StepResult]:
        """Judged anew, so that saved numbers are held to the scenario as it is now.

        Steps that it has gained since the save are left out, and so are comparisons with them.
        """
        observations = self.scenarios.get(scenario.name, {})
        steps = []
        for step in scenario.definition.steps:
            if step.id in observations:
                steps.append(step.model_copy(update={"expect": step.expect.within(observations)}))
        if not (steps and steps[0].fresh):
            raise BadInput("lesson.not_saved", path=path, name=scenario.name)
        if gained := [step.id for step in scenario.definition.steps if step.id not in observations]:
            terminal.note(
                t("lesson.steps_gained", path=path, name=scenario.name, steps=", ".join(gained))
            )
        saved = replace(
            scenario, definition=scenario.definition.model_copy(update={"steps": steps})
        )
        return {step.id: judged(saved, step, observations) for step in steps}


class Renderer:
    def __init__(
        self, measurements: Measurements, judged: dict[str, dict[str, StepResult]]
    ) -> None:
        self.measurements = measurements
        self.judged = judged

    def lines(self, mention: Mention, write: Write = as_measured) -> list[str]:
        with i18n.speaking(mention.language):
            target = mention.target
            if target.kind == "versions":
                versions = ", ".join(self.measurements.versions.values())
                return [markdown.escape(f"{versions}, {self.measurements.day}")]
            saved = self.judged[target.scenario]
            chosen = [saved[step] for step in target.steps if step in saved]
            lacks_ratio = target.kind in ("ratio", "times") and not (
                chosen and chosen[0].step.expect.slower_than
            )
            if not chosen or lacks_ratio:
                marker = mention.marker
                raise BadLine(
                    mention.source.path, marker.line, "lesson.marker_not_saved", name=marker.name
                )
            if target.kind == "tasks":
                return plays.task_table(chosen[0].observation, WIDTH) or [t("result.empty")]
            if target.kind == "block":
                blocks = [results.sides(each, WIDTH, write).actual for each in chosen]
                return layout.paragraphs(*blocks)[:-1]
            return [self._value(mention, chosen[0], write)]

    def _value(self, mention: Mention, result: StepResult, write: Write) -> str:
        kind, step, cell = mention.target.kind, result.step.id, mention.target.cell
        if kind == "ms":
            return write(Figure("ms", step, str(result.observation.milliseconds)))
        if kind == "value":
            text = markdown.escape(str(result.observation.get(*cell))) or t("result.empty")
            return write(Figure("stamp", step, text, cell)) if result.step.varies(cell[1]) else text
        ratio = self.ratio(mention.target.scenario, step)
        if kind == "ratio":
            return write(Figure("ratio", step, number(ratio)))
        return write(Figure("times", step, counted("result.times", ratio)))

    def ratios(self, scenario: str) -> dict[str, str]:
        """Each step that has a ratio, and the step that it is measured against."""
        pairs = (
            (step, each.step.expect.slower_than) for step, each in self.judged[scenario].items()
        )
        return {step: slower.step for step, slower in pairs if slower}

    def ratio(self, scenario: str, step: str) -> float:
        slow, fast = (
            self.judged[scenario][each].observation for each in (step, self.ratios(scenario)[step])
        )
        return slow.milliseconds / fast.milliseconds
