"""A lesson as its reader sees it: blocks of code and prose, in sections. Pure."""

import bisect
import re
from dataclasses import dataclass, field

from markdown_it import MarkdownIt

from lab.lessons.markers import CODE_SPAN, LINE_END, as_commonmark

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
        for comment in [] if self.is_code else _COMMENT.finditer(raw):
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


class Page:
    def __init__(self, text: str) -> None:
        self.text = text
        self._line_starts = [0, *(each.end() for each in LINE_END.finditer(text)), len(text)]
        self.blocks: list[Block] = []
        section, heading, outer, follows_example = 0, "", (0, 0), False
        tokens = MarkdownIt("commonmark").disable("inline").parse(as_commonmark(text))
        for place, token in enumerate(tokens):
            if not token.map:
                continue
            start, end = (self._line_starts[min(n, len(self._line_starts) - 1)] for n in token.map)
            if token.level == 0:  # What is indented may belong to a MkDocs block above it.
                outer = (outer[0] if text.startswith(("    ", "\t"), start) else start, end)
            if token.type not in ("inline", "html_block", "fence", "code_block"):
                continue
            is_code = token.type in ("fence", "code_block")
            is_heading = token.type == "inline" and tokens[place - 1].type == "heading_open"
            if is_heading or (not is_code and _PLAIN_HEADING.match(token.content)):
                section, heading = section + 1, token.content.partition("\n")[0]
            block = Block(start, end, is_code, section, heading, outer, is_example=follows_example)
            block.read(text)
            is_blank = not block.text.strip(" \t\r\n>-*")
            follows_example = is_blank and (follows_example or bool(_EXAMPLE.search(token.content)))
            self.blocks += [] if is_blank else [block]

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
        html = MarkdownIt("commonmark").enable("table").render(as_commonmark(text))
        around_blocks = r"\s*(</?(li|p|pre|blockquote|ul|ol|h\d)\b[^>]*>)\s*"
        return re.sub(around_blocks, r"\1", _COMMENT.sub("", html)).strip()

    return render(old) == render(new)
