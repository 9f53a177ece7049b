"""Laying a marker's printed lines beside the measured ones. Pure.

A figure, such as a time, differs from run to run. So each measured line becomes a template with
its figures left open, and what the lesson prints in those places is collected, to be judged later.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

from lab.lessons import values
from lab.lessons.lesson import Mention
from lab.lessons.renderer import Renderer
from lab.scenario.lines.view import Figure

# In a rendered line, a figure stands as one private-use character.
_FIRST_SLOT = 0xF0000
_DECIMAL = r"\d{1,9}(?:[.,]\d{1,9})?"
_PATTERNS = {
    "ms": r"[1-9]\d{0,2}(?:[ \u00a0\u202f]\d{3})+|[1-9]\d{0,11}",
    "times": rf"{_DECIMAL}\s+\w+",
    "stamp": r".+?",
}

NumberedLine = tuple[int, str]


@dataclass(frozen=True)
class Stale:
    mention: Mention
    line: int
    printed: str
    measured: str
    is_timing: bool = False


@dataclass(frozen=True)
class PrintedFigure:
    mention: Mention
    line: int
    measured: Figure
    text: str

    def as_stale(self) -> Stale:
        is_timing = self.measured.kind != "stamp"
        return Stale(self.mention, self.line, self.text, self.measured.text, is_timing)


@dataclass
class Alignment:
    measured: list[tuple[str, Figure]] = field(default_factory=list)  # With their scenarios.
    printed: list[PrintedFigure] = field(default_factory=list)
    stale: list[Stale] = field(default_factory=list)


class _Template:
    def __init__(self, line: str, slots: dict[str, Figure]) -> None:
        self.figures = [slots[sign] for sign in line if sign in slots]
        self.as_measured = "".join(slots[sign].text if sign in slots else sign for sign in line)
        words = []
        for word in line.split():
            pattern = ""
            for sign in word:
                pattern += f"({_PATTERNS[slots[sign].kind]})" if sign in slots else re.escape(sign)
            words.append(pattern)
        # Spacing is free, since columns move with the width of a figure.
        self._pattern = re.compile(r"\s+".join(words))

    def find(self, lines: Sequence[NumberedLine]) -> tuple[int, Sequence[str]] | None:
        """The place of the first line that fits, and its figures as printed."""
        for place, (_, line) in enumerate(lines):
            if match := self._pattern.fullmatch(line):
                return place, match.groups()
        return None


def align(mention: Mention, renderer: Renderer) -> Alignment:
    if mention.target.is_block:
        return _align_block(mention, renderer)
    line, printed = mention.marker.line, " ".join(mention.content.split())
    stale = [Stale(mention, line, printed, renderer.plainly(mention))]
    if mention.slots:
        alignment = Alignment(stale=stale)
        for slot in mention.slots:
            if (figure := renderer.figure(slot)).kind != "exact":
                alignment.measured.append((slot.target.scenario, figure))
        return alignment
    figure = renderer.figure(mention)
    if figure.kind == "exact":
        return Alignment(stale=[] if values.is_exact(mention, figure) else stale)
    measured = [(mention.target.scenario, figure)]
    if not values.is_readable(mention, figure):
        return Alignment(measured, stale=stale)
    return Alignment(measured, [PrintedFigure(mention, line, figure, mention.content.strip())])


def _align_block(mention: Mention, renderer: Renderer) -> Alignment:
    slots: dict[str, Figure] = {}

    def leave_open(figure: Figure) -> str:
        slot = chr(_FIRST_SLOT + len(slots))
        slots[slot] = figure
        return slot

    rendered = renderer.lines(mention, leave_open)
    alignment = Alignment([(mention.target.scenario, figure) for figure in slots.values()])
    remaining = mention.printed()
    not_found: list[str] = []
    for line in filter(str.strip, rendered):
        template = _Template(line, slots)
        match = template.find(remaining)
        if not match:
            not_found.append(template.as_measured.strip())
            continue
        place, texts = match
        alignment.stale += _pair_lines(mention, remaining[:place], not_found)
        for figure, text in zip(template.figures, texts, strict=True):
            alignment.printed.append(PrintedFigure(mention, remaining[place][0], figure, text))
        remaining, not_found = remaining[place + 1 :], []
    alignment.stale += _pair_lines(mention, remaining, not_found)
    return alignment


def _pair_lines(mention: Mention, printed: list[NumberedLine], measured: list[str]) -> list[Stale]:
    """What was passed over on both sides belongs together: printed, and measured instead."""
    pairs = []
    for old, new in zip_longest(printed, measured):
        line, text = old or (mention.marker.line, "")
        pairs.append(Stale(mention, line, text, new or ""))
    return pairs
