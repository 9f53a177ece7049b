"""Text put into Markdown so that it stays text, and Markdown put on the screen."""

import re
from collections.abc import Sequence

from lab.core.terminal import Styled, printable
from lab.render import layout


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


def reflow(text: str, width: int) -> list[str]:
    """A task for the terminal. Paragraphs and items are wrapped anew, and code stays as it is."""
    blocks: list[tuple[str, str | None]] = []  # How each starts, and its words unless it is code.
    is_code = False
    for line in text.splitlines():
        item = re.match(r"\s*(\d+[.)]|[-*]) +", line)
        if line.lstrip().startswith("```"):
            is_code = not is_code
        elif is_code:
            blocks.append((f"    {line}".rstrip(), None))
        elif item:
            blocks.append((item[0], line[item.end() :]))
        elif line.strip() and blocks and blocks[-1][1] and not line.startswith(("#", "|")):
            blocks[-1] = (blocks[-1][0], f"{blocks[-1][1]} {line.strip()}")
        elif line.startswith(("#", "|", "    ")) or not line.strip():
            blocks.append((Styled(line.lstrip("# "), "bold") if line[:1] == "#" else line, None))
        else:
            blocks.append(("", line.strip()))
    lines = []
    for start, words in blocks:
        if words is None:
            lines += layout.fit([start], width)
            continue
        # What a student may have to copy stays on one line.
        glued = re.sub(r"`[^`]{1,50}`", lambda code: code[0].replace(" ", "\0"), words)
        lines += [line.replace("\0", " ") for line in layout.wrap(glued, width, start)]
    return lines
