"""What the scenarios measured, as kept by --save, and each marker's lines made from it."""

from datetime import date
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from lab import i18n
from lab.errors import BadInput
from lab.i18n import counted, number, t
from lab.lessons.lesson import Mention
from lab.observation import Observation
from lab.render import layout, markdown, plays, results
from lab.render.results.view import Figure, Write, as_measured
from lab.scenario.engine import StepResult, judged
from lab.scenario.load import Scenario

# Fixed, so that a lesson does not depend on the terminal it was updated from.
WIDTH = 100


class Measurements(BaseModel):
    format: Literal[1]
    versions: dict[str, str]
    day: date
    scenarios: dict[str, dict[str, Observation]]

    def results(self, scenario: Scenario, path: Path | None) -> dict[str, StepResult]:
        """Judged anew, so that saved numbers are held to the scenario as it is now."""
        observations = self.scenarios.get(scenario.name, {})
        steps = scenario.definition.steps
        try:
            return {step.id: judged(scenario, step, observations) for step in steps}
        except KeyError as error:
            raise BadInput("lesson.not_saved", path=path, name=scenario.name) from error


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
            chosen = [self.judged[target.scenario][step] for step in target.steps]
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
