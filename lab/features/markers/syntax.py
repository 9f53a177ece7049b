"""Finding the markers in a lesson's text. Pure.

<!-- lab: NAME -->what the lab wrote<!-- /lab -->
<!-- lab-lang: ru -->
"""

import bisect
import re
from dataclasses import dataclass, field

from markdown_it import MarkdownIt

from lab.base.errors import BadLine
from lab.base.i18n import LANGUAGES

LINE_END = re.compile(r"\r\n|\r|\n")
_COMMENT = re.compile(
    r"<!--\s*(?:(?P<close>/\s*lab)|lab-lang\s*:(?P<language>[^\r\n]*?)|lab\s*:(?P<name>[^\r\n]*?))\s*-->",
    re.IGNORECASE,
)
# Anything that was meant as a marker, also after a word processor has changed its dashes.
_ATTEMPT = re.compile(
    r"<![-\u2013\u2014]{1,2}\s*(?:/\s*lab\b|lab(?:-\w+)?\s*[:=]|lab\s+\S+\.\S+\s*-->)", re.I
)
_CODE_SPAN = re.compile(r"(?<![`\\])(`+)(?!`).+?(?<!`)\1(?!`)", re.DOTALL)


@dataclass(frozen=True)
class Marker:
    name: str
    line: int
    start: int  # The content lies between these two offsets.
    end: int
    before: str  # What stands on the opening's line in front of it,
    after: str  # and on the closing's line behind it.


@dataclass
class Marked:
    markers: list[Marker] = field(default_factory=list)
    language: str | None = None
    # Lines where indentation made a marker into code, which the author may not have meant.
    indented: list[int] = field(default_factory=list)


def parse(text: str, path: object) -> Marked:
    starts = [0, *(found.end() for found in LINE_END.finditer(text))]
    marked = Marked()
    code = _code_ranges(text, [*starts, len(text)], marked, path)
    opened: re.Match[str] | None = None

    def line_of(offset: int) -> int:
        return bisect.bisect(starts, offset)

    for attempt in _ATTEMPT.finditer(text):
        at, line = attempt.start(), line_of(attempt.start())
        if any(start <= at < end for start, end in code) or text[at - 1 : at] == "\\":
            continue
        found = _COMMENT.match(text, at)
        if not found:
            raise BadLine(path, line, "lesson.malformed")
        if found["close"]:
            if not opened:
                raise BadLine(path, line, "lesson.never_opened")
            first = line_of(opened.start())
            before = text[starts[first - 1] : opened.start()]
            after = LINE_END.split(
                text[found.end() : starts[line] if line < len(starts) else None]
            )[0]
            marked.markers.append(
                Marker(opened["name"].strip(), first, opened.end(), at, before, after)
            )
            opened = None
        elif opened:
            raise BadLine(
                path,
                line,
                "lesson.nested",
                name=opened["name"].strip(),
                first=line_of(opened.start()),
            )
        elif found["name"] is not None:
            opened = found
        else:
            language = found["language"].strip().lower()
            if language not in LANGUAGES or marked.language not in (None, language):
                raise BadLine(path, line, "lesson.bad_language")
            marked.language = language
    if opened:
        raise BadLine(path, line_of(opened.start()), "lesson.unclosed", name=opened["name"].strip())
    return marked


def _code_ranges(
    text: str, starts: list[int], marked: Marked, path: object
) -> list[tuple[int, int]]:
    """Where Markdown shows a comment instead of hiding it: code blocks and code spans."""
    ranges = []
    for token in MarkdownIt("commonmark").disable("inline").parse(text):
        if not token.map:
            continue
        start, end = starts[token.map[0]], starts[min(token.map[1], len(starts) - 1)]
        if token.type in ("inline", "html_block"):
            ranges += [span.span() for span in _CODE_SPAN.finditer(text, start, end)]
        elif token.type in ("fence", "code_block"):
            ranges.append((start, end))
            if not _ATTEMPT.search(token.content):
                continue
            if token.type == "code_block":
                marked.indented.append(token.map[0] + 1)
            elif not text[start:end].rstrip().endswith(token.markup):
                raise BadLine(path, token.map[0] + 1, "lesson.open_fence")
    return ranges
