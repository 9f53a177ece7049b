"""`lab lesson mark`: put markers around the sure numbers, and offer choices for the rest."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Any

from lab.core.files import TextFile, require_writable
from lab.core.i18n import t
from lab.core.result import Result
from lab.core.session import Session
from lab.core.terminal import Styled
from lab.lessons import edits, find_numbers, match_steps
from lab.lessons.common import (
    Options,
    Unfit,
    find_scenarios,
    measure,
    read_lessons,
    saved_among,
    write_lessons,
)
from lab.lessons.edits import Named
from lab.lessons.find_numbers import Spot
from lab.lessons.lesson import Lesson
from lab.lessons.match_steps import Measured, Output
from lab.lessons.page import LINE_END, Block, Edit, looks_the_same, splice
from lab.render import layout
from lab.scenario.result import ScenarioResult

MOST_CANDIDATES = 6
MOST_SHOWN = 3


@dataclass
class Passage:
    line: int
    text: str
    # For a marked place: its markers' names. For one that is left: texts to put in its stead.
    choices: list[str]
    context: str = ""  # The words around it.


@dataclass
class Marking:
    text: str
    marked: list[Passage] = field(default_factory=list)
    left: list[Passage] = field(default_factory=list)


class LessonMarker:
    def __init__(self, lesson: Lesson, measured: Measured) -> None:
        self.lesson = lesson
        self.measured = measured
        self.page = lesson.page
        is_russian = len(re.findall("[а-я]", self.page.text)) > len(self.page.text) / 10
        self.language = lesson.language or ("ru" if is_russian else "en")
        self.newline = next((each[0] for each in LINE_END.finditer(self.page.text)), "\n")
        self.result = Marking(self.page.text)
        self._edits: list[Edit] = []

    def mark(self) -> Marking:
        outputs, in_sentences = match_steps.identify(self.page, self.measured)
        sections = {}
        for output in outputs:
            if output.parts[0].chosen:
                sections[output.block.section] = output.parts[0].chosen.scenario
        by_block: dict[Block, list[Spot]] = {}
        for block, spot in in_sentences:
            if find_numbers.is_unwatched(self.page, self.lesson.markers, block, spot):
                by_block.setdefault(block, []).append(spot)
        for output in outputs:
            beside = by_block.pop(output.block, []) if output.block.is_code else []
            self._mark_output(output, [(each, self._name_beside(output, each)) for each in beside])
        for block, found in by_block.items():
            for together in self._group(block, found):
                # A number in a sentence may be about anything. That line of `lab clean` is not.
                if together[0].kind == "clean" and self._write(block, [(together[0], "clean")]):
                    continue
                if guesses := self._guess(block, together, sections.get(block.section)):
                    self._leave(block, guesses)
        return self._finish()

    def _finish(self) -> Marking:
        text = splice(self.page.text, self._edits)
        # Numerals are read in the lesson's language. At the top it could displace front matter.
        if self._edits and not self.lesson.language:
            gap = self.newline * (1 if text.endswith(("\n", "\r")) else 2)
            text += f"{gap}<!-- lab-lang: {self.language} -->{self.newline}"
        self.result.text = text
        added_lines = {}
        for edit in self._edits:
            old = self.page.text[edit.start : edit.end]
            more = len(LINE_END.findall(edit.text)) - len(LINE_END.findall(old))
            added_lines[self.page.line_number(edit.start)] = more
        for places in (self.result.marked, self.result.left):
            places.sort(key=lambda place: place.line)
            for place in places:  # As the file has them once it is written.
                place.line += sum(more for line, more in added_lines.items() if line < place.line)
        return self.result

    def _mark_output(self, output: Output, beside: Named) -> None:
        block, named = output.block, list(beside)
        for part in output.parts:
            names = part.fits[part.chosen] if part.chosen else [""] * len(part.spots)
            named += zip(part.spots, names, strict=True)
        markers = self.lesson.markers
        if not all(find_numbers.is_unwatched(self.page, markers, block, spot) for spot, _ in named):
            return
        is_whole = output.is_tied and all(name for _, name in beside)
        if not (is_whole and self._write(block, named)):
            self._leave(block, self._alternatives(output, beside))

    def _alternatives(self, output: Output, beside: Named) -> list[Named]:
        """The steps that fit its values, or if none does, its shape: the lesson may be stale."""
        by_part = []
        for part in output.parts:
            fits = part.fits or self.measured.fits(part.spots, by_value=False)
            if output.commanded and all(key.scenario not in output.commanded for key in fits):
                fits = self.measured.fits(part.spots, by_value=False)
            keys = sorted(fits, key=lambda key: key.scenario not in (output.commanded or ()))
            names = [fits[key] for key in ([part.chosen] if part.chosen else keys)]
            by_part.append(names or [[""] * len(part.spots)])
        alternatives: list[Named] = []
        for turn in range(max(map(len, by_part))):
            named = list(beside)
            for part, names in zip(output.parts, by_part, strict=True):
                named += zip(part.spots, names[min(turn, len(names) - 1)], strict=True)
            alternatives.append(named)
        return alternatives

    def _name_beside(self, output: Output, spot: Spot) -> str:
        """For what else stands in a block of code, if it is a line that the lab prints there."""
        if spot.kind == "clean":
            return "clean"
        line = output.block.text[slice(*spot.line)]
        for part in output.parts:
            if spot.kind == "ratio" and part.chosen and self.measured.prints(part.chosen, [line]):
                return self.measured.name(part.chosen, "ratio")
        return ""

    def _group(self, block: Block, found: Sequence[Spot]) -> list[list[Spot]]:
        """Spots that one marker must hold, in code, and counters that stand side by side."""
        groups: list[list[Spot]] = []
        for spot in found:
            last = groups[-1][-1] if groups else None
            between = block.text[last.end : spot.start] if last else ""
            is_next_counter = spot.kind == "counter" and re.fullmatch(r",? +\w+=", between)
            code = edits.code_around(block, spot)
            if last and (is_next_counter or (code and code == edits.code_around(block, last))):
                groups[-1].append(spot)
            else:
                groups.append([spot])
        return groups

    def _guess(self, block: Block, together: Sequence[Spot], scenario: str | None) -> list[Named]:
        """Likeliest first: from the section's scenario, and about a node that is named."""
        by_cell: dict[str, list[str]] = {}
        for spot in together:
            for _, name in self.measured.guess(spot, self.language):
                cell = name.rpartition(".")[0] if len(together) > 1 else name
                by_cell.setdefault(cell, []).append(name)
        nearby = block.text[max(0, together[0].start - 60) : together[-1].end + 60]
        nodes = [together[0].row] if together[0].row else find_numbers.NODE.findall(nearby)
        noun = block.text[together[0].end :][:14]
        topic = "changed" if re.search("изменени|change", noun) else "drifted"

        def unlikeness(names: list[str]) -> tuple[bool, ...]:
            parts = names[0].split(".")
            is_off_topic = together[0].kind == "word" and parts[-1] != topic
            return is_off_topic, parts[0] != scenario, set(nodes).isdisjoint(parts)

        whole = [names for names in by_cell.values() if len(names) == len(together)]
        guesses: list[Named] = [
            list(zip(together, names, strict=True)) for names in sorted(whole, key=unlikeness)
        ]
        is_surely_measured = together[0].kind in find_numbers.SURE_KINDS
        return [*guesses, [(spot, "") for spot in together]] if is_surely_measured else guesses

    def _write(self, block: Block, named: Named) -> bool:
        new = edits.for_markers(block, named, self.newline)
        start, end = block.outer
        old = self.page.text[start:end]
        if not (new and looks_the_same(old, splice(old, new, start))):
            return False
        self._edits += new
        place = self._place(block, named)
        self.result.marked.append(place)
        place.choices = [name for _, name in named if name]
        place.context = block.text[slice(*named[0][0].line)].strip()
        return True

    def _span(self, block: Block, named: Named) -> tuple[int, int]:
        """In the file: the spots, with the code or the word that they stand in."""
        start, end = min(spot.start for spot, _ in named), max(spot.end for spot, _ in named)
        start -= len(re.split(r"[^\w=]", block.text[:start][-20:])[-1])
        for spot, _ in named:
            code = edits.code_around(block, spot) or (start, end)
            start, end = min(start, code[0]), max(end, code[1])
        return block.in_file(start, end)

    def _place(self, block: Block, named: Named) -> Passage:
        start, end = self._span(block, named)
        context = find_numbers.words_around(block, named[0][0])
        return Passage(self.page.line_number(start), self.page.text[start:end], [], context)

    def _leave(self, block: Block, alternatives: Sequence[Named]) -> None:
        place, start = self._place(block, alternatives[0]), self._span(block, alternatives[0])[0]
        starts_line = not re.search(
            r"[^\s>*+\d.)-]", self.page.text[self.page.line_around(start)[0] : start]
        )
        for named in alternatives[:MOST_CANDIDATES]:
            if new := edits.for_markers(block, named, self.newline):
                text = splice(place.text, new, start)
                # A comment that starts a line would turn the rest of it into HTML.
                needs_guard = starts_line and not block.is_code and text.startswith("<!--")
                place.choices.append(f"&#8203;{text}" if needs_guard else text)
        place.choices.append(edits.as_example(block, place.text, self.newline))
        place.choices = list(dict.fromkeys(place.choices))
        self.result.left.append(place)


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
        lines: list[str] = []
        fields = self.fields()
        for place in fields["left"]:
            *markers, example = place["candidates"]
            is_block = "\n" in place["text"]
            lines.append(
                Styled(
                    layout.shorten(f"{place['file']}:{place['line']}: {place['context']}", width),
                    "bold",
                )
            )
            # Never wrapped or indented, since they are to be pasted.
            for text in markers[:MOST_SHOWN] or [example]:
                lines += [*text.splitlines(), *([""] if is_block else [])]
        if fields["left"]:
            lines += ["", *layout.wrap(t("lesson.choose"), width)]
        lines += self._review_lines(width)
        words = t("lesson.marked", marked=len(fields["marked"]), left=len(fields["left"]))
        return lines + layout.wrap(words, width, style="bold")

    def _review_lines(self, width: int) -> list[str]:
        rows = []
        for source, marking in self.markings.items():
            for place in marking.marked:
                parts = zip(*(name.split(".") for name in place.choices), strict=False)
                shared = [each[0] for each in takewhile(lambda each: len({*each}) == 1, parts)]
                where = f"{source.path}:{place.line}"
                rows.append([where, ".".join(shared), " ".join(place.context.split())])
        if not rows:
            return []
        table = [layout.shorten(line, width) for line in layout.columns(rows)]
        return ["", *layout.wrap(t("lesson.review"), width), *table, ""]


def mark(session: Session, options: Options) -> Marked | Unfit:
    options = replace(options, unmarked=True, skip_timings=True)
    lessons, _ = read_lessons(options)
    for each in lessons:
        require_writable(each.source.path)
    scenarios = saved_among(find_scenarios(lessons), options.source)
    measured = measure(session, list(scenarios.values()), options)
    if isinstance(measured, Unfit):
        return measured
    runs = {}
    for reference, scenario in scenarios.items():
        runs[reference] = ScenarioResult(scenario, list(measured[0].steps[scenario.name].values()))
    everything = Measured(runs)
    markings = {each.source: LessonMarker(each, everything).mark() for each in lessons}
    changed = write_lessons({source: marking.text for source, marking in markings.items()})
    return Marked(markings, changed)
