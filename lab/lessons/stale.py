"""Which printed numbers no longer hold, and which markers an update has to rewrite. Pure.

A figure, such as a time, differs from run to run. So each measured line becomes a template with
its figures left open, and what the lesson prints in those places is collected, to be judged later.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations, zip_longest

from lab.lessons import numerals, wording
from lab.lessons.lesson import Mention
from lab.lessons.renderer import Renderer, is_exact, is_readable
from lab.lessons.wording import ROUNDING, Place, Ratio
from lab.scenario.lines import Figure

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
        return Alignment(stale=[] if is_exact(mention, figure) else stale)
    measured = [(mention.target.scenario, figure)]
    if not is_readable(mention, figure):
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
    """What found no match on either side belongs together: printed, and measured instead."""
    pairs = []
    for old, new in zip_longest(printed, measured):
        line, text = old or (mention.marker.line, "")
        pairs.append(Stale(mention, line, text, new or ""))
    return pairs


@dataclass
class _Group:
    """A scenario's timings, or its timestamps. They hold, and are rewritten, only together."""

    scenario: str
    is_timings: bool
    mentions: set[Mention] = field(default_factory=set)
    printed: list[PrintedFigure] = field(default_factory=list)


class Review:
    """`tolerance` is a fraction: 0.5 lets the larger of two ratios be half as much again."""

    def __init__(
        self,
        mentions: Sequence[Mention],
        renderer: Renderer,
        tolerance: float,
        skip_timings: bool = False,
    ) -> None:
        self.mentions = mentions
        self.stale: list[Stale] = []
        self._groups: dict[tuple[str, bool], _Group] = {}
        for mention in mentions:
            if mention.target.kind != "versions":
                self._read(mention, renderer)
        for group in self._groups.values():
            if not group.is_timings:
                self.stale += map(PrintedFigure.as_stale, _wrong_stamps(group.printed))
            elif not (skip_timings or _timings_hold(group, renderer, tolerance)):
                self.stale += map(PrintedFigure.as_stale, group.printed)
        self.stale.sort(key=lambda each: (mentions.index(each.mention), each.line))

    def _read(self, mention: Mention, renderer: Renderer) -> None:
        alignment = align(mention, renderer)
        self.stale += alignment.stale
        for scenario, figure in alignment.measured:
            self._group(scenario, figure).mentions.add(mention)
        for printed in alignment.printed:
            self._group(mention.target.scenario, printed.measured).printed.append(printed)

    def _group(self, scenario: str, figure: Figure) -> _Group:
        key = scenario, figure.kind != "stamp"
        return self._groups.setdefault(key, _Group(*key))

    def choose_rewrites(self, force: bool) -> list[Mention]:
        chosen = set(self.mentions) if force else {each.mention for each in self.stale}
        self._add_their_groups(chosen)
        versions = [each for each in self.mentions if each.target.kind == "versions"]
        if self._is_a_new_run(chosen) or not all(each.printed() for each in versions):
            chosen.update(versions)
        return [each for each in self.mentions if each in chosen]

    def _add_their_groups(self, chosen: set[Mention]) -> None:
        """A rewritten marker brings new figures, so its whole group must follow, and so on."""
        count = 0
        while count != len(chosen):
            count = len(chosen)
            for group in self._groups.values():
                if group.mentions & chosen:
                    chosen |= group.mentions

    def _is_a_new_run(self, chosen: set[Mention]) -> bool:
        """The versions say where the timings came from, so they stay while old timings stay."""
        timed: set[Mention] = set()
        for group in self._groups.values():
            if group.is_timings:
                timed |= group.mentions
        return bool(timed & chosen if timed else chosen)


def _timings_hold(group: _Group, renderer: Renderer, tolerance: float) -> bool:
    # The least and the most milliseconds that every mention of a step's time allows.
    times: dict[str, tuple[float, float]] = {}
    claims: dict[str, list[Ratio]] = {}
    for printed in group.printed:
        mention, step = printed.mention, printed.measured.step
        if printed.measured.kind in ("ms", "s"):
            numeral = numerals.read(printed.text, mention.language)
            if not numeral:
                return False
            low, high = _milliseconds(numeral, printed.measured.kind)
            least, most = times.get(step, (low, high))
            times[step] = max(least, low), min(most, high)
            if times[step][0] > times[step][1]:
                return False
            continue
        place = Place(mention.language) if mention.target.is_block else mention.place
        claim = wording.read_ratio(printed.text, place)
        if not (claim and claim.is_grammatical):
            return False
        claims.setdefault(step, []).append(claim)
    for step, base in renderer.ratios(group.scenario).items():
        ratios = claims.get(step, [])
        if step in times and base in times:
            ratios.append(Ratio(times[step][0] / times[base][1], times[step][1] / times[base][0]))
        if ratios and not _ratio_holds(ratios, renderer.ratio(group.scenario, step), tolerance):
            return False
    return True


def _milliseconds(numeral: numerals.Numeral, unit: str) -> tuple[float, float]:
    """Seconds stand for every time that rounds to them."""
    if unit == "ms":
        return numeral.amount, numeral.amount
    exact, half = round(numeral.amount * 1000, 6), 500 / 10**numeral.decimals
    return exact - half, exact + half


def _ratio_holds(ratios: Sequence[Ratio], measured: float, tolerance: float) -> bool:
    """Some ratio makes all of the mentions true, and is near the measured one."""
    low, high = max(each.low for each in ratios), min(each.high for each in ratios)
    printed = measured if low <= measured <= high else (low + high) / 2
    is_near = max(printed, measured) <= min(printed, measured) * (1 + tolerance) + ROUNDING
    return low <= high and is_near


def _wrong_stamps(printed: list[PrintedFigure]) -> list[PrintedFigure]:
    """Two mentions of one property must be equal exactly when their measurements are."""
    wrong = []
    for one, other in combinations(printed, 2):
        if one.measured.cell != other.measured.cell or other in wrong:
            continue
        if (one.text == other.text) != (one.measured.text == other.measured.text):
            wrong.append(other)
    return wrong
