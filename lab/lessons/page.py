"""A lesson as its reader sees it: blocks of code and prose, in sections. Pure."""

import bisect
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

LINE_END = re.compile(r"\r\n|\r|\n")
CODE_SPAN = re.compile(r"(?<![`\\])(`+)(?!`).+?(?<!`)\1(?!`)", re.DOTALL)
# A MkDocs admonition or tab. What is indented under it is Markdown, and not code.
_MKDOCS_BLOCK = re.compile(r"""(!!!|\?\?\?\+?)\s+\S|===[+!]*\s+["']""")
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_EXAMPLE = re.compile(r"<!--+\s*lab-example\b", re.IGNORECASE)
# A step or a numbered part, set as an ordinary paragraph.
_PLAIN_HEADING = re.compile(r"[*_]*((Шаг|Step) \d+|\d+\.\d+\.?\s)[^\r\n]*\s*")


@dataclass(eq=False)
class Block:
    start: int  # In the file. It covers whole lines.
    end: int
    is_code: bool
    section: int
    heading: str
    outer: tuple[int, int]  # The list, quote or other top-level block that holds it.
    text: str = ""  # Without comments.
    is_example: bool = False
    # Where each piece between comments starts: in `text`, and in the file.
    _starts: list[tuple[int, int]] = field(default_factory=list)

    def read(self, source: str) -> None:
        raw, position = source[self.start : self.end], 0
        spans = [each.span() for each in CODE_SPAN.finditer(raw)]
        if not self.is_code:
            for comment in _COMMENT.finditer(raw):
                if not any(start < comment.start() < end for start, end in spans):
                    self._starts.append((len(self.text), self.start + position))
                    self.text += raw[position : comment.start()]
                    position = comment.end()
        self._starts.append((len(self.text), self.start + position))
        self.text += raw[position:]

    def in_file(self, start: int, end: int) -> tuple[int, int]:
        """Where a piece of `text` stands."""
        return self._offset(start), self._offset(end - 1) + 1

    def _offset(self, position: int) -> int:
        place = bisect.bisect(self._starts, position, key=lambda pair: pair[0]) - 1
        in_text, in_file = self._starts[place]
        return in_file + position - in_text


class Code(NamedTuple):
    start: int
    end: int
    kind: Literal["span", "fence", "open fence", "indented"]


class Page:
    def __init__(self, text: str) -> None:
        self.text = text
        self._line_starts = [0, *(each.end() for each in LINE_END.finditer(text)), len(text)]
        self.blocks: list[Block] = []
        # Where Markdown shows a comment instead of hiding it.
        self.code: list[Code] = []
        section, heading, outer, follows_example = 0, "", (0, 0), False
        tokens = MarkdownIt("commonmark").disable("inline").parse(_as_commonmark(text))
        for place, token in enumerate(tokens):
            if not token.map:
                continue
            start, end = (self._line_starts[min(n, len(self._line_starts) - 1)] for n in token.map)
            if token.level == 0:  # What is indented may belong to a MkDocs block above it.
                outer = (outer[0] if text.startswith(("    ", "\t"), start) else start, end)
            if token.type not in ("inline", "html_block", "fence", "code_block"):
                continue
            is_code = token.type in ("fence", "code_block")
            self._note_code(token, start, end)
            is_heading = token.type == "inline" and tokens[place - 1].type == "heading_open"
            if is_heading or (not is_code and _PLAIN_HEADING.match(token.content)):
                section, heading = section + 1, token.content.partition("\n")[0]
            block = Block(start, end, is_code, section, heading, outer, is_example=follows_example)
            block.read(text)
            is_blank = not block.text.strip(" \t\r\n>-*")
            follows_example = is_blank and (follows_example or bool(_EXAMPLE.search(token.content)))
            self.blocks += [] if is_blank else [block]

    def _note_code(self, token: Token, start: int, end: int) -> None:
        if token.type == "code_block":
            self.code.append(Code(start, end, "indented"))
        elif token.type == "fence":
            is_closed = self.text[start:end].rstrip().endswith(token.markup)
            self.code.append(Code(start, end, "fence" if is_closed else "open fence"))
        else:
            for span in CODE_SPAN.finditer(self.text, start, end):
                self.code.append(Code(*span.span(), "span"))

    def is_in_code(self, offset: int) -> bool:
        place = bisect.bisect(self.code, offset, key=lambda each: each.start) - 1
        return place >= 0 and offset < self.code[place].end

    def line_number(self, offset: int) -> int:
        return min(bisect.bisect(self._line_starts, offset), len(self._line_starts) - 1)

    def line_around(self, offset: int) -> tuple[int, int]:
        number = self.line_number(offset)
        return self._line_starts[number - 1], self._line_starts[number]

    def is_example(self, block: Block, offset: int) -> bool:
        """The comment stands on a line of its own above the block, or in this line of prose."""
        return block.is_example or bool(_EXAMPLE.search(self.text, *self.line_around(offset)))


def looks_the_same(old: str, new: str) -> bool:
    """Whether the two render alike, apart from comments."""

    def render(text: str) -> str:
        html = MarkdownIt("commonmark").enable("table").render(_as_commonmark(text))
        around_blocks = r"\s*(</?(li|p|pre|blockquote|ul|ol|h\d)\b[^>]*>)\s*"
        return re.sub(around_blocks, r"\1", _COMMENT.sub("", html)).strip()

    return render(old) == render(new)


def _as_commonmark(text: str) -> str:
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


@dataclass(frozen=True)
class Edit:
    start: int
    end: int
    text: str


def splice(text: str, edits: Sequence[Edit], offset: int = 0) -> str:
    """`offset` is where the text starts in the file."""
    pieces, position = [], 0
    for edit in sorted(edits, key=lambda each: (each.start, each.end)):
        pieces += [text[position : edit.start - offset], edit.text]
        position = edit.end - offset
    return "".join([*pieces, text[position:]])
