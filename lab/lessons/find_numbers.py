"""The places in a block of a lesson that look like measurements. Pure."""

import bisect
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product, zip_longest
from typing import Literal

from lab.core import i18n
from lab.core.limits import DEFAULT_STAND
from lab.core.observation import COUNTERS, SUMMARY
from lab.lessons import numerals
from lab.lessons.markers import Marker
from lab.lessons.page import Block, Page
from lab.scenario.load import Scenario

# A "cell" is a probe's value. A "number" is a host's in a table whose words the lab does not know.
Kind = Literal[
    "counter", "status", "count", "cell", "number", "stamp", "ms", "s", "ratio", "clean", "word"
]
# Each of these is a measurement, or else an example of one. The others may be anything.
SURE_KINDS = ("counter", "status", "count", "cell", "number", "ms", "s", "ratio")
TIMES = ("ms", "s")
NODE = re.compile(r"\bnode\d+\b")
_COUNTER = re.compile(rf"\b({'|'.join(COUNTERS)})=(\d+)\b")
_STATUS = re.compile(r"\b(ok|changed): +\[([\w.-]+)\]")
_TASK = re.compile(r"TASK \[(.*)\]")
_MS = re.compile(
    r"(?<![\w.,])(\d{1,3}(?:[ \u00a0\u202f,]\d{3})+|\d+)[*_]*\s?(мс|ms|миллисекунд\w*)\b"
)
# «с» is also a preposition, as in «урок 3.4 с примером».
_SECONDS = re.compile(
    r"(?<![\w.,])(\d+(?:[.,]\d+)?)[*_]*\s?"
    r"(?:s|secs?|seconds?|сек|секунд\w*|с(?!\s+\w)|с(?= против| вместо)|(?<=,\d\s)с)(?![\w-])"
)
# Two spaces, a tab or a bar end a table's cell.
_CELL = re.compile(r"[^\s|`*>]+(?: [^\s|`*]+)*")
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


def _names_by_label(scenarios: Iterable[Scenario]) -> dict[str, str]:
    """The probes' names, by what a lesson may call them in either language."""
    names: dict[str, str] = {}
    for scenario, language in product(scenarios, i18n.LANGUAGES):
        with i18n.speaking(language):
            for step in scenario.definition.steps:
                for name, label in (step.probe.labels if step.probe else {}).items():
                    names |= {name.casefold(): name, label.casefold(): name}
    return names


class Finder:
    def __init__(self, scenarios: Iterable[Scenario], hosts: Iterable[str] = ()) -> None:
        """`hosts`: those that an inventory names in its own way."""
        self.labels = _names_by_label(scenarios)
        self._host = "|".join([r"node\d+", *map(re.escape, hosts)])
        self.counts = {}
        for name in ("checked", "same", "drifted"):
            for words in _in_all_languages(f"result.count_{name}", count=""):
                self.counts[words.strip()] = name
        self._count = re.compile(rf"({'|'.join(self.counts)})\s+(\d+)\b", re.IGNORECASE)
        label = "|".join(map(re.escape, sorted(self.labels, key=len, reverse=True))) or "(?!)"
        self._labelled = re.compile(rf"\b(node\d+) ({label}):\s+([\w./-]*\w)", re.IGNORECASE)
        cleaned = _in_all_languages("stand.cleaned", stands=f"{DEFAULT_STAND}-*")
        self._clean = re.compile("|".join(map(re.escape, cleaned)))

    def find(self, block: Block) -> list[Spot]:
        spots: list[Spot] = []
        header: list[str] = []
        task = ""
        for line in re.finditer(r"[^\r\n]+", block.text):
            task = found[1] if (found := _TASK.search(line[0])) else task
            in_line = list(self._find_output(line, task))
            in_line += [
                each for each in self._find_cells(line, header) if not _overlaps(each, in_line)
            ]
            titles = _CELL.findall(line[0])
            if not in_line and len(titles) > 1 and any(map(self._is_title, titles)):
                header = titles
            if not block.is_code:
                in_line += [each for each in _find_words(line) if not _overlaps(each, in_line)]
            spots += sorted(in_line, key=lambda each: each.start)
        return spots

    def _is_host(self, cell: str) -> bool:
        return bool(re.fullmatch(self._host, cell))

    def _property(self, cell: str) -> str:
        """The counter or the probe that a cell names, if any."""
        label = cell.casefold()
        return label if label in COUNTERS else self.labels.get(label, "")

    def _is_title(self, cell: str) -> bool:
        return self._is_host(cell) or bool(self._property(cell))

    def _find_cells(self, line: re.Match[str], header: Sequence[str]) -> Iterator[Spot]:
        """In a table with a column for each host, or with a row for each."""
        cells = list(_CELL.finditer(line[0]))
        if header and self._is_title(header[0]):  # Its corner is empty.
            header = ["", *header]
        titles = header if len(cells) >= len(header) else []
        host_of_row = next((cell[0] for cell in cells if self._is_host(cell[0])), "")
        for title, cell in zip_longest(titles[1:], cells[1:]):
            host, name = host_of_row, self._property(title or "")
            if title and self._is_host(title):
                host, name = title, self._property(cells[0][0])
            if name in COUNTERS and cell[0].isdecimal():
                yield _spot("counter", line, cell, 0, host, name)
            elif host and name and name not in COUNTERS:
                yield _spot("cell", line, cell, 0, host, name)
            elif host and cell[0].isdecimal():
                yield _spot("number", line, cell, 0, host)

    def _find_output(self, line: re.Match[str], task: str) -> Iterator[Spot]:
        text = line[0]
        for match in self._labelled.finditer(text):
            if not _STAMP.match(match[3]):
                yield _spot("cell", line, match, 3, match[1], self.labels[match[2].casefold()])
        for match in _COUNTER.finditer(text):
            # In a recap the host stands right before its counters.
            in_front = rf"(?<![\w.-])({self._host})\s*:?\s*(\w+=\d+\s+)*$"
            host = re.search(in_front, text[: match.start()][-200:])
            yield _spot("counter", line, match, 2, host[1] if host else "", match[1])
        for match in _STATUS.finditer(text):
            yield _spot("status", line, match, 1, match[2], task)
        for match in self._count.finditer(text):
            yield _spot("count", line, match, 2, SUMMARY, self.counts[match[1].lower()])
        for match in _STAMP.finditer(text):
            for name in [name for label, name in self.labels.items() if label in text.lower()][:1]:
                yield _spot("stamp", line, match, 0, "".join(NODE.findall(text)[:1]), name)
        for match in _MS.finditer(text):
            yield _spot("ms", line, match, 1)
        in_seconds = list(_SECONDS.finditer(text))
        for match in in_seconds:
            # A whole number by itself is more often a setting, such as a timeout.
            if not match[1].isdecimal() or len(in_seconds) > 1 or _SPEED.search(text):
                yield _spot("s", line, match, 1)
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


def words_around(block: Block, spot: Spot) -> str:
    before = block.text[max(spot.line[0], spot.start - 200) : spot.start].split(" ")
    after = block.text[spot.end : min(spot.line[1], spot.end + 200)].split(" ")
    return (" ".join(before[-5:]) + spot.text + " ".join(after[:6])).strip()


def find_unmarked(page: Page, markers: Sequence[Marker], finder: Finder) -> list[tuple[int, str]]:
    """Each line that has a sure spot outside the markers, with the words around its first one."""
    lines: dict[int, str] = {}
    for block in page.blocks:
        for spot in finder.find(block):
            if spot.kind in SURE_KINDS and is_unwatched(page, markers, block, spot):
                number = page.line_number(block.in_file(spot.start, spot.end)[0])
                lines.setdefault(number, words_around(block, spot))
    return list(lines.items())
