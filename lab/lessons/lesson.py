"""A lesson file with its markers resolved, and the text that goes between them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from lab.core import i18n
from lab.core.errors import BadInput, BadLine
from lab.core.files import MEBIBYTE, TextFile, read_text
from lab.core.i18n import t
from lab.lessons import markers
from lab.lessons.markers import Marker
from lab.lessons.names import Names, Target
from lab.lessons.page import LINE_END, Page
from lab.lessons.wording import Place
from lab.render import markdown

# What may stand in front of a block: indentation, quote signs and list bullets.
_CONTAINERS = re.compile(r"(?:[ \t>]|(?:[-*+]|\d+[.)])[ \t])*")
_SLOT = re.compile(r"\{\{\s*(.*?)\s*\}\}")
_COMMENT = re.compile(r"<!--.*?-->")


@dataclass(frozen=True, eq=False)
class Mention:
    """A marker, or one value in a lab-text marker."""

    source: TextFile
    language: str
    marker: Marker
    target: Target
    is_code: bool = False
    # Of a lab-text whose content is not its template: the values that it has yet to be given.
    slots: Sequence["Mention"] = ()

    @property
    def content(self) -> str:
        return self.source.text[self.marker.start : self.marker.end]

    @property
    def place(self) -> Place:
        marker = self.marker
        return Place(self.language, _COMMENT.sub("", marker.before), _COMMENT.sub("", marker.after))

    def printed(self) -> list[tuple[int, str]]:
        """The lines that a reader sees, with their numbers in the file."""
        if not self.target.is_block:
            return [(self.marker.line, self.content.strip())] if self.content.strip() else []
        quotes = re.compile(rf"(?:\s*>){{0,{self.marker.before.count('>')}}}")
        lines = []
        for number, line in enumerate(LINE_END.split(self.content), self.marker.line):
            if text := quotes.sub("", line, 1).strip():
                lines.append((number, text))
        return lines[1:-1] if len(lines) > 1 and lines[0][1].startswith(("```", "~~~")) else lines

    def with_value(self, text: str) -> str:
        words = self.content.strip()
        return self.content.replace(words, text, 1) if words else text

    def with_values(self, texts: Sequence[str]) -> str:
        """The template, filled in."""
        waiting = iter(texts)
        filled = _SLOT.sub(lambda _: next(waiting), self.marker.template or "")
        return filled if LINE_END.search(filled) else filled.strip()

    def with_lines(self, lines: Sequence[str]) -> str:
        """A new block, in the line ends and indentation of the place."""
        text = self.source.text
        line_end = LINE_END.search(text, self.marker.start) or LINE_END.search(text)
        newline = line_end[0] if line_end else "\n"
        margin = re.sub(r"[^\s>]", " ", self.marker.before)
        body = [(margin + line).rstrip() for line in markdown.fenced(lines)]
        # The closing marker keeps the indentation that its author gave it.
        *earlier, last = LINE_END.split(self.content)
        return newline.join(["", *body, last if earlier and not last.strip(" \t>") else margin])


@dataclass
class Lesson:
    source: TextFile
    page: Page
    mentions: list[Mention] = field(default_factory=list)
    as_text: list[int] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    markers: list[Marker] = field(default_factory=list)
    language: str | None = None  # If the file states it.


def read_lesson(path: Path, names: Names) -> Lesson:
    source = read_text(path, 8 * MEBIBYTE)
    page = Page(source.text)
    parsed = markers.parse(page, path)
    lesson = Lesson(
        source, page, as_text=parsed.as_text, markers=parsed.markers, language=parsed.language
    )
    for line in parsed.indented:
        lesson.warnings.append(f"{path}:{line}: {t('lesson.indented')}")
    for marker in parsed.markers:
        mention = Mention(source, parsed.language or i18n.language, marker, Target("text"))
        try:
            lesson.mentions += _resolve(mention, names)
        except BadInput as error:
            if isinstance(error, BadLine):  # A fault in the scenario's own file.
                raise
            raise BadLine(path, marker.line, error.key, **error.values) from error
        is_in_a_line = not (lesson.mentions[-1].target.is_block or LINE_END.search(mention.content))
        if is_in_a_line and marker.after.strip() and _CONTAINERS.fullmatch(marker.before):
            lesson.warnings.append(f"{path}:{marker.line}: {t('lesson.starts_a_line')}")
    return lesson


def _resolve(mention: Mention, names: Names) -> list[Mention]:
    marker, beside = mention.marker, mention.source.path.parent
    if marker.template is not None:
        return _resolve_text(mention, marker.template, names)
    target = names.resolve(marker.name, beside)
    if target.is_block and (marker.after.strip() or not _CONTAINERS.fullmatch(marker.before)):
        target = _resolve_value(marker.name, names, beside)
    # In both cases its own closing is most likely lost, and we would write over the author's text.
    if target.is_block and markers.holds_prose(mention.content):
        raise BadInput("lesson.holds_prose", name=marker.name)
    if not target.is_block and re.search(r"\S[ \t]*(\r\n|\r|\n)[\s>]*\S", mention.content):
        raise BadInput("lesson.value_spans_lines", name=marker.name)
    return [replace(mention, target=target)]


def _resolve_value(name: str, names: Names, beside: Path) -> Target:
    """A marker inside a sentence. A timed step stands for its milliseconds there."""
    target = names.resolve(name, beside)
    if not target.is_block:
        return target
    try:
        return names.resolve(f"{name}.ms", beside)
    except BadInput as error:
        suggestion = error.values["nearest"]
        raise BadInput("lesson.block_in_sentence", name=name, nearest=suggestion) from error


def _resolve_text(whole: Mention, template: str, names: Names) -> list[Mention]:
    """While the content is the template filled in, each value is a mention of its own."""
    slots = list(_SLOT.finditer(template))
    if not slots:
        raise BadInput("lesson.no_values")
    spans = _find_values(template, whole.content)
    own_lines = set(map(str.strip, LINE_END.split(template)))
    other = [line for line in LINE_END.split(whole.content) if line.strip() not in own_lines]
    is_longer = len(LINE_END.split(whole.content)) > len(LINE_END.split(template)) + 1
    if not spans and is_longer and markers.holds_prose("\n\n".join(other)):
        raise BadInput("lesson.holds_prose", name=markers.TEXT)

    mentions = []
    for place, slot in enumerate(slots):
        text, (start, end) = (whole.content, spans[place]) if spans else (template, slot.span())
        earlier, later = LINE_END.split(text[:start]), LINE_END.split(text[end:])
        offset = whole.marker.start
        marker = Marker(
            slot[1],
            line=len(LINE_END.split(whole.source.text[: offset + start])),
            start=offset + start if spans else offset,
            end=offset + end if spans else offset,
            before=earlier[-1] if earlier[1:] else whole.marker.before + earlier[0],
            after=later[0] if later[1:] else later[0] + whole.marker.after,
        )
        is_fenced = sum(bool(re.match(r"[\s>]*(```|~~~)", line)) for line in earlier) % 2
        is_code = bool(is_fenced or earlier[-1].count("`") % 2)
        target = _resolve_value(slot[1], names, whole.source.path.parent)
        mentions.append(Mention(whole.source, whole.language, marker, target, is_code))
    return mentions if spans else [replace(whole, slots=mentions)]


def _find_values(template: str, content: str) -> list[tuple[int, int]] | None:
    """Where each value stands in the content. Spacing within a line is free."""

    def lines(text: str) -> list[re.Match[str]]:
        return [each for each in re.finditer(r"[^\r\n]+", text) if each[0].strip(" \t>")]

    if len(lines(template)) != len(lines(content)):
        return None
    spans = []
    for wanted, printed in zip(lines(template), lines(content), strict=True):
        pieces = _SLOT.split(wanted[0].strip())[::2]
        literal = []
        for piece in pieces:
            words = re.split(r"[ \t]+", piece)
            literal.append(r"[ \t]+".join(map(re.escape, words)))
        # A number in groups is tried first, or the space in it could pass for the template's.
        value = r"(\d{1,3}(?: \d{3})+|\S(?:.{0,200}?\S)??)"
        pattern = re.compile(rf"\s*{value.join(literal)}\s*")
        if not (match := pattern.fullmatch(content, *printed.span())):
            return None
        spans += [match.span(group) for group in range(1, len(pieces))]
    return spans
