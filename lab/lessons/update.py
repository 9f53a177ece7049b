"""`lab lesson update`: write what was measured between the markers."""

import bisect
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from lab.core.files import TextFile, require_writable
from lab.core.i18n import t
from lab.core.result import Result
from lab.core.session import Session
from lab.core.verdict import Verdict
from lab.lessons import moves, numerals
from lab.lessons.accept import Accepted
from lab.lessons.common import (
    Options,
    Sources,
    Unfit,
    all_mentions,
    diff_lines,
    measure,
    moved_json,
    place_json,
    place_lines,
    read_lessons,
    text_lines,
    write_lessons,
)
from lab.lessons.find_numbers import NODE
from lab.lessons.lesson import Lesson, Mention
from lab.lessons.page import Edit, splice
from lab.lessons.stale import Review, Stale
from lab.render import layout
from lab.scenario.screen import unmet_checks

_VALUE = re.compile(r"(?<![\w.])\d+(?:[.,]\d+)*(?!\w)|[^\W\d]\w*")
_MARKED = re.compile(r"<!--.*?/\s*lab\s*-+>|<!--.*?-->", re.DOTALL)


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
                place_json(mention, mention.marker.line, mention.content.strip(), measured)
            )
        return places + moved_json(self.moved)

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
        lines += [*diff_lines(self.texts), *self.sources.lines(width)]
        lines += text_lines(t("lesson.reread"), self.reread, width)
        for place in self._left_json():
            lines += layout.fit(place_lines(place), width)
        files = ", ".join(os.path.relpath(file.path) for file in self.texts)
        words = t("lesson.updated" if self.texts else "lesson.unchanged", files=files)
        if self.left:
            words = t("lesson.left", count=len(self.left))
        if self.moved:
            words = t("lesson.moved", count=len(self.moved))
        return lines + layout.verdict(self.verdict, words, width)


def update(session: Session, options: Options) -> Updated | Unfit:
    lessons, scenarios = read_lessons(options)
    for each in lessons:
        require_writable(each.source.path)
    measured = measure(session, list(scenarios.values()), options)
    if isinstance(measured, Unfit):
        return measured
    renderer, accepted = measured

    mentions = all_mentions(lessons)
    moved = moves.find_moved(mentions, renderer, _recounted_steps(accepted))
    review = Review(
        [each for each in mentions if each not in moved], renderer, options.tolerance / 100
    )
    contents, left = {}, []
    for mention in review.choose_rewrites(options.force):
        content = renderer.content(mention)
        if content is None:
            left.append((mention, renderer.plainly(mention)))
        else:
            contents[mention] = content
    texts = {each.file: each.text for each in accepted}
    reread = []
    for each in lessons:
        edits = []
        for mention in each.mentions:
            if mention in contents:
                edits.append(Edit(mention.marker.start, mention.marker.end, contents[mention]))
        texts[each.source] = splice(each.source.text, edits)
        for line, text in find_paragraphs(each, review.stale):
            reread.append({"file": str(each.source.path), "line": line, "text": text})
    changed = write_lessons(texts)
    sources = Sources(lessons, list(scenarios.values()))
    return Updated(sources, changed, left, accepted, moved, reread)


def _recounted_steps(accepted: Sequence[Accepted]) -> set[moves.Step]:
    steps = set()
    for each in accepted:
        for result in each.steps:
            if any(check.name in ("ok", "skipped") for check in result.mismatches):
                steps.add((each.scenario.name, result.step.id))
    return steps


def find_paragraphs(lesson: Lesson, changes: Sequence[Stale]) -> list[tuple[int, str]]:
    """Those that name the same node or the old value, each with its line and its text."""
    own = [each for each in changes if each.mention.source is lesson.source and each.printed]
    page = lesson.page
    by_section: dict[int, set[str]] = {}
    for change in own:
        place = bisect.bisect(page.blocks, change.mention.marker.end, key=lambda each: each.start)
        section = page.blocks[max(0, place - 1)].section
        by_section.setdefault(section, set()).update(_find_clues(change))
    paragraphs = []
    for block in page.blocks:
        clues = by_section.get(block.section)
        if clues and not block.is_code and block.text.strip("#* \r\n") != block.heading:
            words = set(_VALUE.findall(_MARKED.sub("", page.text[block.start : block.end])))
            if words & clues or _spells_any(words, clues, own[0].mention.language):
                paragraphs.append((page.line_number(block.start), " ".join(block.text.split())))
    return paragraphs


def _find_clues(change: Stale) -> set[str]:
    target = change.mention.target
    nodes = set(NODE.findall(f"{target.cell[0]} {change.printed}"))
    old, new = _VALUE.findall(change.printed), _VALUE.findall(change.measured)
    if numeral := numerals.read(change.printed, change.mention.language):
        return nodes | {change.printed, f"{numeral.amount:g}"}
    if len(old) == len(new):  # Of a block's line, only what differs.
        return nodes | {was for was, now in zip(old, new, strict=True) if was != now}
    return nodes | (set(old) - set(new))


def _spells_any(words: set[str], clues: set[str], language: str) -> bool:
    for clue in clues:
        is_small = clue.isdecimal() and int(clue) <= numerals.LARGEST_WORD
        if is_small and any(numerals.spells(word, int(clue), language) for word in words):
            return True
    return False
