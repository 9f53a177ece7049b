"""Columns, wrapping and cutting, by the cells that text takes on a terminal."""

import textwrap
from collections.abc import Iterable, Sequence

from rich.cells import cell_len, set_cell_size

from lab.core.i18n import t
from lab.core.terminal import Styled, printable
from lab.core.verdict import Verdict


def pad(text: str, width: int) -> str:
    return text + " " * (width - cell_len(text))


def shorten(text: str, width: int) -> str:
    text = printable(text).replace("\t", " ")
    return text if cell_len(text) <= width else set_cell_size(text, width - 3) + "..."


def widest(lines: Iterable[str]) -> int:
    return max(map(cell_len, lines), default=0)


def columns(rows: Sequence[Sequence[str]], gap: int = 2) -> list[str]:
    """A row's last cell widens no column, so that it may span several."""
    widths = [gap] * max(map(len, rows), default=0)
    for row in rows:
        for column, cell in enumerate(row[:-1]):
            widths[column] = max(widths[column], cell_len(printable(cell)) + gap)
    return ["".join(map(pad, map(printable, row), widths)).rstrip() for row in rows]


def indent(lines: Iterable[str], spaces: int) -> list[str]:
    return [restyled(line, " " * spaces + line if line else "") for line in lines]


def paragraphs(*blocks: Sequence[str]) -> list[str]:
    """The blocks that have lines, each followed by a blank one."""
    lines: list[str] = []
    for block in filter(None, blocks):
        lines += [*block, ""]
    return lines


def restyled(original: str, text: str) -> str:
    return Styled(text, original.style) if isinstance(original, Styled) else text


def wrap(text: str, width: int, first: str = "", style: str = "") -> list[str]:
    lines: list[str] = []
    for paragraph in text.splitlines():
        lines += textwrap.wrap(
            paragraph,
            width,
            initial_indent=" " * len(first) if lines else first,
            subsequent_indent=" " * len(first),
            break_long_words=False,
            break_on_hyphens=False,
        ) or [""]
    return [Styled(line, style) for line in lines] if style else lines


def fit(lines: Iterable[str], width: int) -> list[str]:
    """Lines that are too long are broken at their last column, or else between words."""
    fitted = []
    for line in lines:
        if cell_len(line) <= width:
            fitted.append(line)
            continue
        deeper = " " * (len(line) - len(line.lstrip()) + 2)
        pieces = textwrap.wrap(
            line, width, subsequent_indent=deeper, break_long_words=False, break_on_hyphens=False
        )
        head, _, last_column = line.rpartition("  ")
        if head.strip() and max(cell_len(head), cell_len(deeper + last_column)) <= width:
            pieces = [head.rstrip(), deeper + last_column]
        fitted += [restyled(line, piece) for piece in pieces]
    return fitted


def at_most(lines: Sequence[str], count: int) -> list[str]:
    if len(lines) <= count + 1:
        return list(lines)
    return [*lines[:count], t("result.more", count=len(lines) - count)]


def diff(lines: Sequence[str], count: int = 12, width: int = 160) -> list[str]:
    styles = {"+": "green", "-": "red"}
    return [
        Styled(shorten(line, width), styles.get(line[:1], "")) for line in at_most(lines, count)
    ]


def verdict_word(outcome: Verdict, is_crash: bool = False) -> Styled:
    """A mismatch `is_crash` where there are no two values to differ: something just failed."""
    key, style = {
        Verdict.MATCH: ("result.match", "green"),
        Verdict.MISMATCH: ("result.failed" if is_crash else "result.mismatch", "bold red"),
        Verdict.UNMEASURED: ("result.unmeasured", "bold yellow"),
        Verdict.SKIPPED: ("result.skipped", "dim"),
    }[outcome]
    return Styled(t(key), style)


def verdict(outcome: Verdict, words: str, width: int, is_crash: bool = False) -> list[str]:
    """A closing line: the verdict's word, then the sentence that goes with it."""
    word = verdict_word(outcome, is_crash)
    return wrap(words, width, f"{word}  ", word.style) or [word]
