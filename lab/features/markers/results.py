"""What `lab lesson update`, `check` and `markers` return."""

import difflib
from dataclasses import dataclass
from typing import Any

from lab.base.files import TextFile
from lab.base.i18n import t
from lab.facts.verdict import Verdict
from lab.features.markers.alignment import Stale
from lab.features.markers.names import Target
from lab.features.result import Result
from lab.render import layout
from lab.render.steps import step_lines
from lab.scenario.result import ScenarioResult, StepResult


@dataclass
class Unfit(Result):
    """A scenario did not go as expected, so its numbers are not fit to print."""

    run: ScenarioResult
    faults: list[StepResult]

    @property
    def verdict(self) -> Verdict:
        return self.faults[0].verdict

    def fields(self) -> dict[str, Any]:
        return {"scenarios": [self.run.as_json()]}

    def lines(self, width: int) -> list[str]:
        lines = []
        for fault in self.faults:
            lines += step_lines(fault, width)
        words = t("lesson.scenario_failed", name=self.run.scenario.name)
        return lines + layout.verdict(self.verdict, words, width)


@dataclass
class Updated(Result):
    texts: dict[TextFile, str]  # The files that changed, with their new text.

    @property
    def verdict(self) -> Verdict:
        return Verdict.MATCH

    def fields(self) -> dict[str, Any]:
        return {"updated": [str(file.path) for file in self.texts]}

    def lines(self, width: int) -> list[str]:
        lines = []
        for file, text in self.texts.items():
            name, old, new = str(file.path), file.text.splitlines(), text.splitlines()
            moved = list(difflib.unified_diff(old, new, name, name, n=0, lineterm=""))
            lines += [*layout.diff(moved, len(moved), 1000), ""]
        files = ", ".join(str(file.path) for file in self.texts)
        words = t("lesson.updated" if self.texts else "lesson.unchanged", files=files)
        return lines + layout.verdict(self.verdict, words, width)


@dataclass
class Checked(Result):
    count: int
    stale: list[Stale]
    tolerance: int

    @property
    def verdict(self) -> Verdict:
        return Verdict.of(not self.stale)

    def fields(self) -> dict[str, Any]:
        stale = []
        for each in self.stale:
            stale.append(
                {
                    "file": str(each.mention.source.path),
                    "line": each.line,
                    "marker": each.mention.marker.name,
                    "printed": each.printed,
                    "measured": each.measured,
                }
            )
        return {"checked": self.count, "stale": stale}

    def lines(self, width: int) -> list[str]:
        lines = []
        for each in self.stale:
            sides = [
                [t("lesson.printed"), each.printed or t("result.empty")],
                [t("lesson.measured"), each.measured or t("result.empty")],
            ]
            lines.append(f"{each.mention.source.path}:{each.line}: {each.mention.marker.name}")
            lines += layout.indent(layout.columns(sides), 2)
        if any(each.is_timing for each in self.stale):
            lines += layout.wrap(t("lesson.timings_group", percent=self.tolerance), width)
        if self.stale:
            words = t("lesson.stale", count=len(self.stale))
        else:
            words = t("lesson.fresh", count=self.count)
        return lines + layout.verdict(self.verdict, words, width)


@dataclass
class MarkerList(Result):
    targets: dict[str, Target]

    def fields(self) -> dict[str, Any]:
        markers = [{"name": name, "block": each.is_block} for name, each in self.targets.items()]
        return {"markers": markers}

    def lines(self, width: int) -> list[str]:
        rows = []
        for name, target in self.targets.items():
            rows.append([f"<!-- lab: {name} --><!-- /lab -->", t(f"lesson.kind_{target.kind}")])
        return [*layout.columns(rows), "", *layout.wrap(t("lesson.markers_hint"), width)]
