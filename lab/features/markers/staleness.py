"""Which printed numbers no longer hold, and which markers an update has to rewrite. Pure."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, zip_longest

from lab.base import i18n
from lab.features.markers.lesson import Mention
from lab.features.markers.measurements import Renderer
from lab.render.results.view import Figure

# A figure stands in a rendered line as one private-use character, and is read back by pattern.
_FIRST_SLOT = 0xF0000
_DECIMAL = r"\d{1,9}(?:[.,]\d{1,9})?"
_PATTERNS = {
    "ms": r"[1-9]\d{0,11}",
    "ratio": _DECIMAL,
    "times": rf"{_DECIMAL}\s+\w+",
    "stamp": r".+?",
}

Group = tuple[str, str]  # A scenario, and "timings" or "stamps".


@dataclass(frozen=True)
class Stale:
    mention: Mention
    line: int
    printed: str
    measured: str
    is_timing: bool = False


@dataclass(frozen=True)
class _Printed:
    mention: Mention
    line: int
    figure: Figure
    text: str

    @property
    def amount(self) -> float:
        return float(self.text.split()[0].replace(",", "."))

    @property
    def stale(self) -> Stale:
        return Stale(
            self.mention, self.line, self.text, self.figure.text, self.figure.kind != "stamp"
        )


def _group(mention: Mention, figure: Figure) -> Group:
    return mention.target.scenario, "stamps" if figure.kind == "stamp" else "timings"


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
        self.renderer = renderer
        self.stale: list[Stale] = []
        self._members: dict[Group, set[Mention]] = {}
        self._printed: dict[Group, list[_Printed]] = {}
        for mention in mentions:
            if mention.target.kind != "versions":
                self._read(mention)
        for (scenario, kind), printed in self._printed.items():
            if kind == "stamps":
                self.stale += [each.stale for each in dict.fromkeys(_wrong_stamps(printed))]
            elif not (skip_timings or self._timings_hold(scenario, printed, tolerance)):
                self.stale += [each.stale for each in printed]
        self.stale.sort(key=lambda each: (mentions.index(each.mention), each.line))

    def _read(self, mention: Mention) -> None:
        figures: list[Figure] = []

        def slot(figure: Figure) -> str:
            figures.append(figure)
            self._members.setdefault(_group(mention, figure), set()).add(mention)
            return chr(_FIRST_SLOT + len(figures) - 1)

        wanted = [line for line in self.renderer.lines(mention, slot) if line.strip()]
        slots = {chr(_FIRST_SLOT + index): figure for index, figure in enumerate(figures)}
        printed = mention.printed()
        unmatched: list[str] = []
        for template in [*wanted, None]:
            found, place = None, len(printed)
            if template is not None:
                pattern = _pattern(template, slots)
                matches = ((pattern.fullmatch(line), i) for i, (_, line) in enumerate(printed))
                found, place = next((pair for pair in matches if pair[0]), (None, 0))
                if not found:
                    unmatched.append("".join(slots[c].text if c in slots else c for c in template))
                    continue
            # What was passed over on both sides belongs together: printed, and measured instead.
            for old, new in zip_longest(printed[:place], unmatched):
                line, text = old or (mention.marker.line, "")
                self.stale.append(Stale(mention, line, text, (new or "").strip()))
            if found and template:
                for figure, text in zip(
                    (slots[c] for c in template if c in slots), found.groups(), strict=True
                ):
                    entry = _Printed(mention, printed[place][0], figure, text)
                    self._printed.setdefault(_group(mention, figure), []).append(entry)
            printed, unmatched = printed[place + 1 :], []

    def _timings_hold(self, scenario: str, printed: list[_Printed], tolerance: float) -> bool:
        agreed: dict[tuple[str, bool], float] = {}
        for each in printed:
            if (
                agreed.setdefault((each.figure.step, each.figure.kind == "ms"), each.amount)
                != each.amount
            ):
                return False
            if each.figure.kind == "times":
                with i18n.speaking(each.mention.language):
                    if each.text.split()[1] != i18n.counted("result.times", each.amount).split()[1]:
                        return False
        for step, base in self.renderer.ratios(scenario).items():
            ratio = agreed.get((step, False))
            if (step, True) in agreed and (base, True) in agreed:
                implied = agreed[step, True] / agreed[base, True]
                if ratio is not None and abs(ratio - implied) > 0.0501:  # One decimal is printed.
                    return False
                ratio = implied
            measured = self.renderer.ratio(scenario, step)
            if (
                ratio is not None
                and max(ratio, measured) > min(ratio, measured) * (1 + tolerance) + 0.05
            ):
                return False
        return True

    def to_rewrite(self, force: bool) -> list[Mention]:
        chosen = set(self.mentions) if force else {each.mention for each in self.stale}
        # A rewritten marker brings new figures, so its whole group must follow, and so on.
        while more := [
            group for group in self._members.values() if group & chosen and group - chosen
        ]:
            chosen = chosen.union(*more)
        # The versions say where the timings came from, so they stay while old timings stay.
        timings = [group for (_, kind), group in self._members.items() if kind == "timings"]
        is_new_run = any(group & chosen for group in timings) if timings else bool(chosen)
        versions = [each for each in self.mentions if each.target.kind == "versions"]
        if is_new_run or not all(each.printed() for each in versions):
            chosen.update(versions)
        return [each for each in self.mentions if each in chosen]


def _pattern(template: str, slots: dict[str, Figure]) -> re.Pattern[str]:
    """Spacing is free, since columns move with the width of a figure."""
    words = (
        "".join(f"({_PATTERNS[slots[c].kind]})" if c in slots else re.escape(c) for c in word)
        for word in template.split()
    )
    return re.compile(r"\s+".join(words))


def _wrong_stamps(printed: list[_Printed]) -> Iterator[_Printed]:
    """Two mentions of one property must be equal exactly when their measurements are."""
    for one, other in combinations(printed, 2):
        same_cell = one.figure.cell == other.figure.cell
        if same_cell and (one.text == other.text) != (one.figure.text == other.figure.text):
            yield other
