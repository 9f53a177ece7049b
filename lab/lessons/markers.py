"""Finding the markers in a lesson's text. Pure.

<!-- lab: NAME -->what the lab wrote<!-- /lab -->
<!-- lab-text: the author's own text with {{ NAME }} -->the same, filled in<!-- /lab -->
<!-- lab-lang: ru -->
<!-- lab-example -->
"""

import bisect
import re
from dataclasses import dataclass, field

from markdown_it import MarkdownIt

from lab.core.errors import BadLine
from lab.core.i18n import LANGUAGES

LINE_END = re.compile(r"\r\n|\r|\n")
TEXT = "lab-text"
_COMMENT = re.compile(
    r"<!--+\s*(?:(?P<close>/\s*lab)\s*|lab-lang\s*:(?P<language>[^\r\n]*?)|lab\s*:(?P<name>[^\r\n]*?)"
    r"|lab-text\s*:(?P<template>(?:(?!<!--)[\s\S])*?))--+>",
    re.IGNORECASE,
)
# Anything that was meant as a marker, also after a word processor has changed its dashes.
_ATTEMPT = re.compile(
    r"<![-\u2013\u2014]{1,5}\s*(?:/\s*lab\b|lab(?!-example)(?:-\w+)?\s*[:=]|lab\s+\S+\.\S+\s*--+>)",
    re.IGNORECASE,
)
_OPENING = re.compile(r"<!--+\s*lab(-text)?\s*:", re.IGNORECASE)
CODE_SPAN = re.compile(r"(?<![`\\])(`+)(?!`).+?(?<!`)\1(?!`)", re.DOTALL)
# A MkDocs admonition or tab. What is indented under it is Markdown, and not code.
_MKDOCS_BLOCK = re.compile(r"""(!!!|\?\?\?\+?)\s+\S|===[+!]*\s+["']""")


@dataclass(frozen=True)
class Marker:
    name: str
    line: int
    start: int  # The content lies between these two offsets.
    end: int
    before: str  # What stands on the opening's line in front of it,
    after: str  # and on the closing's line behind it.
    template: str | None = None


@dataclass
class Marked:
    markers: list[Marker] = field(default_factory=list)
    language: str | None = None
    # Lines where indentation made a marker into code, which the author may not have meant.
    indented: list[int] = field(default_factory=list)
    as_text: list[int] = field(default_factory=list)  # The lines of all markers that are code.


def parse(text: str, path: object) -> Marked:
    starts = [0, *(comment.end() for comment in LINE_END.finditer(text))]
    marked = Marked()
    code = _code_ranges(text, [*starts, len(text)], marked, path)
    opening: re.Match[str] | None = None

    def line_of(offset: int) -> int:
        return bisect.bisect(starts, offset)

    for attempt in _ATTEMPT.finditer(text):
        at, line = attempt.start(), line_of(attempt.start())
        nearest = bisect.bisect(code, (at, len(text) + 1)) - 1
        if (nearest >= 0 and at < code[nearest][1]) or text[at - 1 : at] == "\\":
            marked.as_text += [line] if _OPENING.match(text, at) else []
            continue
        comment = _COMMENT.match(text, at)
        if not comment:
            raise BadLine(path, line, "lesson.malformed")
        if comment["close"] and opening:
            first = line_of(opening.start())
            before = text[starts[first - 1] : opening.start()]
            after = LINE_END.split(text[comment.end() : comment.end() + 1000], 1)[0]
            marked.markers.append(
                Marker(_name(opening), first, opening.end(), at, before, after, opening["template"])
            )
            opening = None
        elif comment["close"]:
            raise BadLine(path, line, "lesson.never_opened")
        elif opening:
            first = line_of(opening.start())
            raise BadLine(path, line, "lesson.nested", name=_name(opening), first=first)
        elif comment["language"] is None:
            opening = comment
        else:
            language = comment["language"].strip().lower()
            if language not in LANGUAGES or marked.language not in (None, language):
                raise BadLine(path, line, "lesson.bad_language")
            marked.language = language
    if opening:
        raise BadLine(path, line_of(opening.start()), "lesson.unclosed", name=_name(opening))
    return marked


def _name(opening: re.Match[str]) -> str:
    return TEXT if opening["name"] is None else opening["name"].strip()


def as_commonmark(text: str) -> str:
    """Line for line, with the insides of MkDocs blocks moved out to the margin."""
    lines = []
    margins = [0]  # Where the text of each open block begins.
    for line in LINE_END.split(text):
        line = line.expandtabs(4)
        if not line.strip():
            lines.append("")
            continue
        indent = len(line) - len(line.lstrip(" "))
        while indent < margins[-1]:
            margins.pop()
        inside = line[4 * (len(margins) - 1) :]
        if _MKDOCS_BLOCK.match(line, indent):
            margins.append(indent + 4)
        lines.append(inside)
    return "\n".join(lines)


def _code_ranges(
    text: str, starts: list[int], marked: Marked, path: object
) -> list[tuple[int, int]]:
    """Where Markdown shows a comment instead of hiding it: code blocks and code spans."""
    ranges = []
    for token in MarkdownIt("commonmark").disable("inline").parse(as_commonmark(text)):
        if not token.map:
            continue
        start, end = starts[token.map[0]], starts[min(token.map[1], len(starts) - 1)]
        if token.type in ("inline", "html_block"):
            ranges += [span.span() for span in CODE_SPAN.finditer(text, start, end)]
        elif token.type in ("fence", "code_block"):
            ranges.append((start, end))
            if not _ATTEMPT.search(token.content):
                continue
            if token.type == "code_block":
                marked.indented.append(token.map[0] + 1)
            elif not text[start:end].rstrip().endswith(token.markup):
                raise BadLine(path, token.map[0] + 1, "lesson.open_fence")
    return ranges


def holds_prose(content: str) -> bool:
    """A heading, or more sentences than a placeholder has."""
    unindented = "\n".join(line.lstrip(" \t>") for line in LINE_END.split(content))
    tokens = MarkdownIt("commonmark").disable("inline").parse(unindented)
    kinds = {token.type for token in tokens}
    lengths = []
    for token in tokens:
        if token.type == "inline" and re.search(r"\w[.!?…:][*_»\"')]*$", token.content):
            lengths.append(len(token.content.split()))
    is_more_than_a_placeholder = len(lengths) > 1 or "fence" in kinds or sum(lengths) > 15
    return "heading_open" in kinds or (bool(lengths) and is_more_than_a_placeholder)
