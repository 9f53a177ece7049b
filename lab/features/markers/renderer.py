"""Each marker's lines, made from the measurements."""

from collections.abc import Iterable

from lab.base import i18n
from lab.base.errors import BadLine
from lab.base.i18n import counted, number, t
from lab.features.markers.lesson import Mention
from lab.features.markers.measurements import Measurements
from lab.render import layout, markdown, plays, results
from lab.render.results.view import Figure, Write, as_measured
from lab.scenario.result import ScenarioResult, StepResult

# Fixed, so that a lesson does not depend on the terminal it was updated from.
WIDTH = 100


class Renderer:
    def __init__(self, measurements: Measurements, runs: Iterable[ScenarioResult]) -> None:
        self.measurements = measurements
        self.steps: dict[str, dict[str, StepResult]] = {}
        for run in runs:
            self.steps[run.scenario.name] = {each.step.id: each for each in run.steps}

    def lines(self, mention: Mention, write: Write = as_measured) -> list[str]:
        with i18n.speaking(mention.language):
            kind = mention.target.kind
            if kind == "versions":
                versions = ", ".join(self.measurements.versions.values())
                return [markdown.escape(f"{versions}, {self.measurements.day}")]
            chosen = self._chosen(mention)
            if kind == "tasks":
                return plays.task_table(chosen[0].observation, WIDTH) or [t("result.empty")]
            if kind == "block":
                blocks = [results.sides(each, WIDTH, write).actual for each in chosen]
                return layout.paragraphs(*blocks)[:-1]
            return [self._value(mention, chosen[0], write)]

    def _chosen(self, mention: Mention) -> list[StepResult]:
        """An old save may lack a step, or the step that its ratio is measured against."""
        target, marker = mention.target, mention.marker
        saved = self.steps[target.scenario]
        usable = self.ratios(target.scenario) if target.kind in ("ratio", "times") else saved
        chosen = [saved[step] for step in target.steps if step in usable]
        if not chosen:
            path = mention.source.path
            raise BadLine(path, marker.line, "lesson.marker_not_saved", name=marker.name)
        return chosen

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
        bases = {}
        for name, result in self.steps[scenario].items():
            if slower := result.step.expect.slower_than:
                bases[name] = slower.step
        return bases

    def ratio(self, scenario: str, step: str) -> float:
        steps = self.steps[scenario]
        slow, fast = steps[step], steps[self.ratios(scenario)[step]]
        return slow.observation.milliseconds / fast.observation.milliseconds
