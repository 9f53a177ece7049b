"""A lesson file with its markers resolved, and the text that goes between them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from lab.base import i18n, terminal
from lab.base.errors import BadInput, BadLine
from lab.base.files import MEBIBYTE, TextFile, read_text
from lab.base.i18n import t
from lab.features.markers import syntax
from lab.features.markers.names import Names, Target
from lab.features.markers.syntax import LINE_END, Marker
from lab.render import markdown

# What may stand in front of a block: indentation, quote signs and list bullets.
_CONTAINERS = re.compile(r"(?:[ \t>]|(?:[-*+]|\d+[.)])[ \t])*")


@dataclass(frozen=True, eq=False)
class Mention:
    source: TextFile
    language: str
    marker: Marker
    target: Target

    @property
    def content(self) -> str:
        return self.source.text[self.marker.start : self.marker.end]

    def printed(self) -> list[tuple[int, str]]:
        """The lines that a reader sees, with their numbers in the file."""
        if not self.target.is_block:
            return [(self.marker.line, self.content.strip())] if self.content.strip() else []
        quotes = re.compile(rf"(?:\s*>){{0,{self.marker.before.count('>')}}}")
        numbered = enumerate(LINE_END.split(self.content), self.marker.line)
        lines = [(number, quotes.sub("", line, 1).strip()) for number, line in numbered]
        lines = [(number, line) for number, line in lines if line]
        return lines[1:-1] if len(lines) > 1 and lines[0][1].startswith(("```", "~~~")) else lines

    def filled(self, lines: Sequence[str]) -> str:
        """New content, in the line ends and indentation of the place."""
        if not self.target.is_block:
            words = self.content.strip()
            return self.content.replace(words, lines[0], 1) if words else lines[0]
        found = LINE_END.search(self.source.text, self.marker.start) or LINE_END.search(
            self.source.text
        )
        newline = found[0] if found else "\n"
        margin = re.sub(r"[^\s>]", " ", self.marker.before)
        body = [(margin + line).rstrip() for line in markdown.fenced(lines)]
        # The closing marker keeps the indentation that its author gave it.
        *earlier, last = LINE_END.split(self.content)
        return newline.join(["", *body, last if earlier and not last.strip(" \t>") else margin])


def read(path: Path, names: Names) -> list[Mention]:
    source = read_text(path, 8 * MEBIBYTE)
    marked = syntax.parse(source.text, path)
    for line in marked.indented:
        terminal.note(f"{path}:{line}: {t('lesson.indented')}")
    if not marked.markers:
        raise BadInput("lesson.no_markers", path=path)
    mentions = []
    for marker in marked.markers:
        try:
            target = names.resolve(marker.name, path.parent)
            if target.is_block and (
                marker.after.strip() or not _CONTAINERS.fullmatch(marker.before)
            ):
                target = _in_a_sentence(marker.name, names, path.parent)
            elif not target.is_block and re.search(
                r"\S[ \t]*(\r\n|\r|\n)[\s>]*\S", source.text[marker.start : marker.end]
            ):
                # Most likely its own closing is missing, and we would write over the author's text.
                raise BadInput("lesson.value_spans_lines", name=marker.name)
        except BadInput as error:
            if isinstance(error, BadLine):  # A fault in the scenario's own file.
                raise
            raise BadLine(path, marker.line, error.key, **error.values) from error
        mentions.append(Mention(source, marked.language or i18n.language, marker, target))
    return mentions


def _in_a_sentence(name: str, names: Names, beside: Path) -> Target:
    """A timed step stands for its milliseconds there. No other block has a single value."""
    try:
        return names.resolve(f"{name}.ms", beside)
    except BadInput as error:
        raise BadInput(
            "lesson.block_in_sentence", name=name, nearest=error.values["nearest"]
        ) from error


def rewritten(source: TextFile, contents: Mapping[Mention, str]) -> str:
    """The file's text with these markers' contents replaced, and all else as it was."""
    pieces, position = [], 0
    for mention in sorted(contents, key=lambda each: each.marker.start):
        if mention.source is source:
            pieces += [source.text[position : mention.marker.start], contents[mention]]
            position = mention.marker.end
    return "".join([*pieces, source.text[position:]])
