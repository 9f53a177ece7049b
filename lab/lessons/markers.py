"""Finding the markers in a lesson's text. Pure.

<!-- lab: NAME -->what the lab wrote<!-- /lab -->
<!-- lab-text: the author's own text with {{ NAME }} -->the same, filled in<!-- /lab -->
<!-- lab-lang: ru -->
<!-- lab-example -->
"""

import re
from dataclasses import dataclass, field

from markdown_it import MarkdownIt

from lab.core.errors import BadLine
from lab.core.i18n import LANGUAGES
from lab.lessons.page import LINE_END, Page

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
class Parsed:
    markers: list[Marker] = field(default_factory=list)
    language: str | None = None
    # Lines where indentation made a marker into code, which the author may not have meant.
    indented: list[int] = field(default_factory=list)
    as_text: list[int] = field(default_factory=list)  # The lines of all markers that are code.


def parse(page: Page, path: object) -> Parsed:
    text, line_of, parsed = page.text, page.line_number, Parsed()
    for code in page.code:
        if code.kind == "open fence" and _ATTEMPT.search(text, code.start, code.end):
            raise BadLine(path, line_of(code.start), "lesson.open_fence")
        if code.kind == "indented" and _ATTEMPT.search(text, code.start, code.end):
            parsed.indented.append(line_of(code.start))
    opening: re.Match[str] | None = None
    for attempt in _ATTEMPT.finditer(text):
        at, line = attempt.start(), line_of(attempt.start())
        if page.is_in_code(at) or text[at - 1 : at] == "\\":
            parsed.as_text += [line] if _OPENING.match(text, at) else []
            continue
        comment = _COMMENT.match(text, at)
        if not comment:
            raise BadLine(path, line, "lesson.malformed")
        if comment["close"] and opening:
            first = line_of(opening.start())
            before = text[page.line_around(opening.start())[0] : opening.start()]
            after = LINE_END.split(text[comment.end() : comment.end() + 1000], 1)[0]
            parsed.markers.append(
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
            if language not in LANGUAGES or parsed.language not in (None, language):
                raise BadLine(path, line, "lesson.bad_language")
            parsed.language = language
    if opening:
        raise BadLine(path, line_of(opening.start()), "lesson.unclosed", name=_name(opening))
    return parsed


def _name(opening: re.Match[str]) -> str:
    return TEXT if opening["name"] is None else opening["name"].strip()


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
