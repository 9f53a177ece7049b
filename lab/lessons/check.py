"""`lab lesson check`: say which printed numbers no longer hold."""

from dataclasses import dataclass, field
from typing import Any

from lab.core.i18n import t
from lab.core.result import Result
from lab.core.session import Session
from lab.core.verdict import Verdict
from lab.lessons import find_numbers, moves
from lab.lessons.common import (
    Options,
    Sources,
    Unfit,
    all_mentions,
    find_scenarios,
    measure,
    moved_json,
    place_json,
    place_lines,
    read_lessons,
    text_lines,
)
from lab.lessons.lesson import Mention
from lab.lessons.stale import Review, Stale
from lab.render import layout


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
        stale = [place_json(e.mention, e.line, e.printed, e.measured) for e in self.stale]
        return stale + moved_json(self.moved)

    def fields(self) -> dict[str, Any]:
        fields = {"checked": self.count, "stale": self._stale_json(), "unmarked": self.unmarked}
        return fields | self.sources.fields()

    def lines(self, width: int) -> list[str]:
        lines = self.sources.lines(width)
        for place in self._stale_json():
            lines += place_lines(place)
        if any(each.is_timing for each in self.stale):
            lines += layout.wrap(t("lesson.timings_group", percent=self.tolerance), width)
        if self.fails_on_unmarked:
            lines += text_lines(t("lesson.unmarked_list"), self.unmarked, width)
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


def check(session: Session, options: Options) -> Checked | Unfit:
    lessons, scenarios = read_lessons(options)
    mentions, needed = [], {}
    for mention in all_mentions(lessons):
        if _is_checked(mention, options):
            mentions.append(mention)
            for each in mention.slots or [mention]:
                if each.target.scenario:
                    needed[each.target.scenario] = scenarios[each.target.scenario]
    sources, unmarked = Sources(lessons, list(needed.values())), []
    finder = find_numbers.Finder([*find_scenarios(lessons).values(), *scenarios.values()])
    for file in lessons:
        for line, text in find_numbers.find_unmarked(file.page, file.markers, finder):
            unmarked.append({"file": str(file.source.path), "line": line, "text": text})
    checked = Checked(sources, len(mentions), [], options.tolerance, unmarked, options.unmarked)
    if not all_mentions(lessons):
        return checked
    measured = measure(session, list(needed.values()), options)
    if isinstance(measured, Unfit):
        return measured
    checked.moved = moves.find_moved(mentions, measured[0])
    in_place = [each for each in mentions if each not in checked.moved]
    checked.stale = Review(
        in_place, measured[0], options.tolerance / 100, options.skip_timings
    ).stale
    return checked


def _is_checked(mention: Mention, options: Options) -> bool:
    target = mention.target
    return target.kind != "versions" and not (options.skip_timings and target.is_timing)
