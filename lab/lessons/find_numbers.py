"""The places in a block of a lesson that look like measurements. Pure."""

import bisect
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from lab.core import i18n
from lab.core.limits import DEFAULT_STAND
from lab.core.observation import COUNTERS, SUMMARY
from lab.lessons import numerals
from lab.lessons.markers import Marker
from lab.lessons.page import Block, Page

Kind = Literal["counter", "status", "count", "cell", "stamp", "ms", "ratio", "clean", "word"]
# Each of these is a measurement, or else an example of one. The others may be anything.
SURE_KINDS = ("counter", "status", "count", "ms", "ratio")
NODE = re.compile(r"\bnode\d+\b")
_COUNTER = re.compile(rf"\b({'|'.join(COUNTERS)})=(\d+)\b")
_STATUS = re.compile(r"\b(ok|changed): +\[(node\d+)\]")
_TASK = re.compile(r"TASK \[(.*)\]")
_MS = re.compile(
    r"(?<![\w.,])(\d{1,3}(?:[ \u00a0\u202f,]\d{3})+|\d+)[*_]*\s?(мс|ms|миллисекунд\w*)\b"
)
_STAMP = re.compile(r"(?<![\w.])\d{10}(\.\d+)?(?![\w.])")
_NUMBER = r"(?<![\w.,])(\d+(?:[.,]\d+)?|[^\W\d_]+)"
_RATIOS = (
    re.compile(rf"\b[вВ]о? [*_]*{_NUMBER}[*_]* раза?\b"),
    re.compile(r"\b([вВ](?:двое|трое|\w+еро)|twice)\b"),
    re.compile(rf"{_NUMBER}[*_]*(?: times|[x×])(?!\w)"),
)
_SPEED = re.compile(r"медленн|быстр|дольше|slow|fast|quick|as long|longer", re.IGNORECASE)
_NOUNS = r"(?:свойств|расхожден|изменени|propert|differences?\b|changes?\b)"
_COUNTED = (
    re.compile(rf"{_NUMBER}[*_]* (?={_NOUNS})"),
    re.compile(rf"\b{_NOUNS}\w* (?:из |of )?(?:the )?[*_]*{_NUMBER}"),
)


@dataclass(frozen=True)
class Spot:
    kind: Kind
    start: int  # Of the value alone, in the block's text.
    end: int
    text: str
    line: tuple[int, int]
    row: str = ""  # A node, or the summary.
    name: str = ""  # A counter, a property or a task.


def _in_all_languages(key: str, **values: object) -> list[str]:
    texts = []
    for language in i18n.LANGUAGES:
        with i18n.speaking(language):
            texts.append(i18n.t(key, **values))
    return texts


class Finder:
    def __init__(self, labels: Mapping[str, str]) -> None:
        """`labels`: the names of probes, by each of their labels."""
        self.labels = {label.casefold(): name for label, name in labels.items()}
        self.counts = {}
        for name in ("checked", "same", "drifted"):
            for words in _in_all_languages(f"result.count_{name}", count=""):
                self.counts[words.strip()] = name
        self._count = re.compile(rf"({'|'.join(self.counts)})\s+(\d+)\b", re.IGNORECASE)
        label = "|".join(map(re.escape, sorted(self.labels, key=len, reverse=True))) or "(?!)"
        self._labelled = re.compile(rf"\b(node\d+) ({label}):\s+([\w./-]*\w)", re.IGNORECASE)
        self._row = re.compile(rf"[\s>|]*({label})(?=[\s|])", re.IGNORECASE)
        cleaned = _in_all_languages("stand.cleaned", stands=f"{DEFAULT_STAND}-*")
        self._clean = re.compile("|".join(map(re.escape, cleaned)))

    def find(self, block: Block) -> list[Spot]:
        spots: list[Spot] = []
        columns: list[str] = []
        task = ""
        for line in re.finditer(r"[^\r\n]+", block.text):
            task = header[1] if (header := _TASK.search(line[0])) else task
            in_line = [*self._find_cells(line, columns), *self._find_output(line, task)]
            if not in_line and len(nodes := NODE.findall(line[0])) > 1:
                columns = nodes
            if not block.is_code:
                in_line += [each for each in _find_words(line) if not _overlaps(each, in_line)]
            spots += sorted(in_line, key=lambda each: each.start)
        return spots

    def _find_cells(self, line: re.Match[str], columns: Sequence[str]) -> Iterator[Spot]:
        if row := self._row.match(line[0]):
            cells = list(re.compile(r"[^\s|`*]+").finditer(line[0], row.end()))
            for node, cell in zip(columns, cells, strict=False):
                yield _spot("cell", line, cell, 0, node, self.labels[row[1].casefold()])
        for match in self._labelled.finditer(line[0]):
            if not _STAMP.match(match[3]):
                yield _spot("cell", line, match, 3, match[1], self.labels[match[2].casefold()])

    def _find_output(self, line: re.Match[str], task: str) -> Iterator[Spot]:
        text = line[0]
        for match in _COUNTER.finditer(text):
            # In a recap the node stands right before its counters.
            node = re.search(r"\b(node\d+)\s*:?\s*(\w+=\d+\s+)*$", text[: match.start()][-200:])
            yield _spot("counter", line, match, 2, node[1] if node else "", match[1])
        for match in _STATUS.finditer(text):
            yield _spot("status", line, match, 1, match[2], task)
        for match in self._count.finditer(text):
            yield _spot("count", line, match, 2, SUMMARY, self.counts[match[1].lower()])
        for match in _STAMP.finditer(text):
            for name in [name for label, name in self.labels.items() if label in text.lower()][:1]:
                yield _spot("stamp", line, match, 0, "".join(NODE.findall(text)[:1]), name)
        for match in _MS.finditer(text):
            yield _spot("ms", line, match, 1)
        for pattern in _RATIOS:
            for match in pattern.finditer(text):
                is_of_speed = _SPEED.search(text[max(0, match.start() - 40) : match.end() + 25])
                if is_of_speed and _is_number(match[1]):
                    yield _spot("ratio", line, match, 1)
        for match in self._clean.finditer(text):
            yield _spot("clean", line, match, 0)


def _find_words(line: re.Match[str]) -> Iterator[Spot]:
    """Such as «все четыре свойства», which only the author can tie to a step."""
    found = {}
    for pattern in _COUNTED:
        for match in pattern.finditer(line[0]):
            if re.fullmatch(r"[^.,]+", match[1]) and _is_number(match[1]):
                found[match.start(1)] = _spot("word", line, match, 1)
    yield from found.values()


def _is_number(text: str) -> bool:
    numeral = numerals.read(text, "ru" if re.search("[а-я]", text.lower()) else "en")
    return bool(numeral and not (numeral.forms and all(f[0] == "ordinal" for f in numeral.forms)))


def _spot(kind: Kind, line: re.Match[str], match: re.Match[str], group: int, *cell: str) -> Spot:
    start, end = (line.start() + each for each in match.span(group))
    return Spot(kind, start, end, match[group], line.span(), *cell)


def _overlaps(spot: Spot, others: Sequence[Spot]) -> bool:
    return any(each.start < spot.end and spot.start < each.end for each in others)


def is_unwatched(page: Page, markers: Sequence[Marker], block: Block, spot: Spot) -> bool:
    """Whether it stands outside all markers, and is not called an example."""
    offset = block.in_file(spot.start, spot.end)[0]
    place = bisect.bisect(markers, offset, key=lambda marker: marker.start) - 1
    is_marked = place >= 0 and offset < markers[place].end
    return not (is_marked or page.is_example(block, offset))


def find_unmarked(page: Page, markers: Sequence[Marker]) -> list[tuple[int, str]]:
    """Each line that has a sure spot outside the markers, with the words around its first one."""
    finder = Finder({})
    lines: dict[int, str] = {}
    for block in page.blocks:
        for spot in finder.find(block):
            if spot.kind in SURE_KINDS and is_unwatched(page, markers, block, spot):
                number = page.line_number(block.in_file(spot.start, spot.end)[0])
                start, end = max(spot.line[0], spot.start - 30), min(spot.line[1], spot.end + 30)
                lines.setdefault(number, block.text[start:end].strip())
    return list(lines.items())
