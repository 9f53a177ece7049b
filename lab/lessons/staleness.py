"""Which printed numbers no longer hold, and which markers an update has to rewrite. Pure."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations

from lab.lessons import numerals, wording
from lab.lessons.alignment import PrintedFigure, Stale, align
from lab.lessons.lesson import Mention
from lab.lessons.renderer import Renderer
from lab.lessons.wording import ROUNDING, Place, Ratio
from lab.scenario.lines.view import Figure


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
    milliseconds: dict[str, float] = {}
    claims: dict[str, list[Ratio]] = {}
    for printed in group.printed:
        mention, step = printed.mention, printed.measured.step
        if printed.measured.kind == "ms":
            numeral = numerals.read(printed.text, mention.language)
            if not numeral or milliseconds.setdefault(step, numeral.amount) != numeral.amount:
                return False
            continue
        place = Place(mention.language) if mention.target.is_block else mention.place
        claim = wording.read_ratio(printed.text, place)
        if not (claim and claim.is_grammatical):
            return False
        claims.setdefault(step, []).append(claim)
    for step, base in renderer.ratios(group.scenario).items():
        ratios = claims.get(step, [])
        if step in milliseconds and base in milliseconds:
            implied = milliseconds[step] / milliseconds[base]
            ratios.append(Ratio(implied, implied))
        if ratios and not _ratio_holds(ratios, renderer.ratio(group.scenario, step), tolerance):
            return False
    return True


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
