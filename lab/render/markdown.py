"""Text put into Markdown so that it stays text."""

import re
from collections.abc import Sequence

from lab.core.terminal import printable


def escape(text: str) -> str:
    one_line = " ".join(printable(text).split("\n"))
    return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", one_line)


def fenced(lines: Sequence[str], language: str = "text") -> list[str]:
    longest = max(map(len, re.findall("`+", "\n".join(lines))), default=0)
    fence = "`" * max(3, longest + 1)
    return [fence + language, *map(printable, lines), fence]


def table(rows: Sequence[Sequence[str]]) -> list[str]:
    lines = ["| " + " | ".join(map(escape, row)) + " |" for row in rows]
    return [lines[0], "|" + "---|" * len(rows[0]), *lines[1:]]
