"""What `lab lesson mark`, `update` and `check` return."""

import difflib
import os
from dataclasses import dataclass, field
from typing import Any

from lab.core import assets
from lab.core.files import TextFile
from lab.core.i18n import some_of, t
from lab.core.result import Result
from lab.core.terminal import Styled
from lab.core.verdict import Verdict
from lab.lessons.accepting import Accepted
from lab.lessons.alignment import Stale
from lab.lessons.lesson import Lesson, Mention
from lab.lessons.mark import Marking
from lab.render import layout
from lab.scenario.load import Scenario
from lab.scenario.result import ScenarioResult, StepResult
from lab.scenario.screen import step_lines, unmet_checks

MOST_CANDIDATES = 3


@dataclass
class Sources:
    """What was read, what was passed over in it, and what measured it."""

    lessons: list[Lesson]
    scenarios: list[Scenario]

    def fields(self) -> dict[str, Any]:
        as_text, warnings = [], []
        for lesson in self.lessons:
            warnings += lesson.warnings
            for line in lesson.as_text:
                as_text.append({"file": str(lesson.source.path), "line": line})
        used = [{"name": each.name, "path": str(each.folder)} for each in self.scenarios]
        return {"used": used, "as_text": as_text, "warnings": warnings}

    def lines(self, width: int) -> list[str]:
        by_home: dict[str, list[str]] = {}
        for each in self.scenarios:
            is_built_in = each.folder.is_relative_to(assets.SHIPPED / "demo")
            home = t("lesson.built_in") if is_built_in else os.path.relpath(each.folder.parent)
            by_home.setdefault(home, []).append(each.name)
        lines = []
        for home, names in by_home.items():
            lines.append(t("lesson.used", home=home, names=", ".join(names)))
        if places := [f"{each['file']}:{each['line']}" for each in self.fields()["as_text"]]:
            lines.append(t("lesson.as_text", count=len(places), places=some_of(places)))
        return layout.fit(lines, width)


def _diff_lines(texts: dict[TextFile, str]) -> list[str]:
    lines = []
    for file, text in texts.items():
        name, old, new = os.path.relpath(file.path), file.text.splitlines(), text.splitlines()
        moved = list(difflib.unified_diff(old, new, name, name, n=0, lineterm=""))
        lines += [*layout.diff(moved, len(moved), 1000), ""]
    return lines


def _moved_json(moved: dict[Mention, str]) -> list[dict[str, Any]]:
    places = []
    for mention, task in moved.items():
        words = t("lesson.another_task", task=task)
        places.append(_place_json(mention, mention.marker.line, mention.content.strip(), words))
    return places


def _text_lines(heading: str, places: list[dict[str, Any]], width: int) -> list[str]:
    lines = layout.wrap(heading, width, style="yellow") if places else []
    for place in places:
        lines.append(layout.cut(f"  {place['file']}:{place['line']}: {place['text']}", width))
    return lines


def _place_json(mention: Mention, line: int, printed: str, measured: str) -> dict[str, Any]:
    where = {"file": str(mention.source.path), "line": line, "marker": mention.marker.name}
    return where | {"printed": printed, "measured": measured}


def _place_lines(place: dict[str, Any]) -> list[str]:
    sides = [
        [t("lesson.printed"), place["printed"] or t("result.empty")],
        [t("lesson.measured"), place["measured"] or t("result.empty")],
    ]
    heading = f"{place['file']}:{place['line']}: {place['marker']}"
    return [heading, *layout.indent(layout.columns(sides), 2)]


@dataclass
class Unfit(Result):
    """A scenario did not go as expected, so its numbers are not fit to print."""

    run: ScenarioResult
    faults: list[StepResult]
    could_accept: bool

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
        words += f" {t('lesson.try_accept')}" if self.could_accept else ""
        return lines + layout.verdict(self.verdict, words, width)


@dataclass
class Updated(Result):
    sources: Sources
    texts: dict[TextFile, str]  # The files that changed, with their new text.
    left: list[tuple[Mention, str]]  # For their author to word, with what was measured.
    accepted: list[Accepted]
    moved: dict[Mention, str]
    reread: list[dict[str, Any]]

    @property
    def verdict(self) -> Verdict:
        return Verdict.of(not (self.left or self.moved))

    def _left_json(self) -> list[dict[str, Any]]:
        places = []
        for mention, measured in self.left:
            places.append(
                _place_json(mention, mention.marker.line, mention.content.strip(), measured)
            )
        return places + _moved_json(self.moved)

    def fields(self) -> dict[str, Any]:
        accepted = []
        for each in self.accepted:
            for step in each.steps:
                where = {"scenario": each.scenario.name, "step": step.step.id}
                accepted += [where | check.as_json() for check in step.mismatches]
        updated = [str(file.path) for file in self.texts]
        return {
            "updated": updated,
            "left": self._left_json(),
            "accepted": accepted,
            "reread": self.reread,
            **self.sources.fields(),
        }

    def lines(self, width: int) -> list[str]:
        lines = []
        for each in self.accepted:
            for step in each.steps:
                lines.append(t("lesson.accepted", name=f"{each.scenario.name}.{step.step.id}"))
                lines += layout.indent(unmet_checks(step), 2)
        lines += [*_diff_lines(self.texts), *self.sources.lines(width)]
        lines += _text_lines(t("lesson.reread"), self.reread, width)
        for place in self._left_json():
            lines += layout.fit(_place_lines(place), width)
        files = ", ".join(os.path.relpath(file.path) for file in self.texts)
        words = t("lesson.updated" if self.texts else "lesson.unchanged", files=files)
        if self.left:
            words = t("lesson.left", count=len(self.left))
        if self.moved:
            words = t("lesson.moved", count=len(self.moved))
        return lines + layout.verdict(self.verdict, words, width)


@dataclass
class Checked(Result):
    sources: Sources
    count: int
    stale: list[Stale]
    tolerance: int
    unmarked: list[dict[str, Any]]
    fails_on_unmarked: bool
    moved: dict[Mention, str] = field(default_factory=dict)

    @property
    def verdict(self) -> Verdict:
        return Verdict.of(
            not (self.stale or self.moved or (self.unmarked and self.fails_on_unmarked))
        )

    def _stale_json(self) -> list[dict[str, Any]]:
        stale = [_place_json(e.mention, e.line, e.printed, e.measured) for e in self.stale]
        return stale + _moved_json(self.moved)

    def fields(self) -> dict[str, Any]:
        fields = {"checked": self.count, "stale": self._stale_json(), "unmarked": self.unmarked}
        return fields | self.sources.fields()

    def lines(self, width: int) -> list[str]:
        lines = self.sources.lines(width)
        for place in self._stale_json():
            lines += _place_lines(place)
        if any(each.is_timing for each in self.stale):
            lines += layout.wrap(t("lesson.timings_group", percent=self.tolerance), width)
        if self.fails_on_unmarked:
            lines += _text_lines(t("lesson.unmarked_list"), self.unmarked, width)
        elif self.unmarked:
            lines += layout.wrap(t("lesson.unmarked_count", count=len(self.unmarked)), width)
        if self.moved:
            words = t("lesson.moved", count=len(self.moved))
        elif self.stale:
            words = t("lesson.stale", count=len(self.stale))
        elif self.unmarked and self.fails_on_unmarked:
            words = t("lesson.unmarked", count=len(self.unmarked))
        else:
            words = t("lesson.fresh", count=self.count)
        return lines + layout.verdict(self.verdict, words, width)


@dataclass
class Marked(Result):
    markings: dict[TextFile, Marking]
    texts: dict[TextFile, str]  # The files that changed, with their new text.

    def fields(self) -> dict[str, Any]:
        marked, left = [], []
        for source, marking in self.markings.items():
            for place in marking.marked:
                where = {"file": str(source.path), "line": place.line, "text": place.text}
                marked.append(where | {"markers": place.choices})
            for place in marking.left:
                where = {"file": str(source.path), "line": place.line, "text": place.text}
                left.append(where | {"context": place.context, "candidates": place.choices})
        return {"updated": [str(file.path) for file in self.texts], "marked": marked, "left": left}

    def lines(self, width: int) -> list[str]:
        lines, fields = _diff_lines(self.texts), self.fields()
        for place in fields["left"]:
            *markers, example = place["candidates"]
            is_block = "\n" in place["text"]
            lines.append(
                Styled(
                    layout.cut(f"{place['file']}:{place['line']}: {place['context']}", width),
                    "bold",
                )
            )
            # Never wrapped or indented, since they are to be pasted.
            for text in markers[:MOST_CANDIDATES] or [example]:
                lines += [*text.splitlines(), *([""] if is_block else [])]
        if fields["left"]:
            lines += ["", *layout.wrap(t("lesson.choose"), width)]
        words = t("lesson.marked", marked=len(fields["marked"]), left=len(fields["left"]))
        return lines + layout.wrap(words, width, style="bold")
