"""The paragraphs that may have become untrue when a value in their section changed. Pure."""

import bisect
import re
from collections.abc import Sequence

from lab.lessons import numerals
from lab.lessons.alignment import Stale
from lab.lessons.find_numbers import NODE
from lab.lessons.lesson import Lesson
from lab.lessons.page import Page

_VALUE = re.compile(r"(?<![\w.])\d+(?:[.,]\d+)*(?!\w)|[^\W\d]\w*")
_MARKED = re.compile(r"<!--.*?/\s*lab\s*-+>|<!--.*?-->", re.DOTALL)


def find_paragraphs(lesson: Lesson, changes: Sequence[Stale]) -> list[tuple[int, str]]:
    """Those that name the same node or the old value, each with its line and its text."""
    own = [each for each in changes if each.mention.source is lesson.source and each.printed]
    page = Page(lesson.source.text)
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
