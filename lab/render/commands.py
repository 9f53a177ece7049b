"""Commands on the screen, which have to stay fit to paste."""

from lab.core import terminal
from lab.core.terminal import Styled

_SHORTEST = 20


def shown(command: str, width: int, start: str = "  $ ") -> list[str]:
    """A terminal would split a word at its margin, so there it is continued with a backslash."""
    line = start + command
    lines = continued(line, width) if terminal.is_watched() and "\n" not in line else [line]
    return [Styled(each, "cyan") for each in lines]


def continued(line: str, width: int) -> list[str]:
    """Broken after spaces. A continuation is not indented, since it may be inside quotes."""
    breaks = _breaks(line)
    lines, start, reopened = [], 0, ""
    while len(reopened + line[start:]) > width:
        fitting = [each for each in breaks if _SHORTEST <= each[0] - start <= width - 3]
        if not fitting:
            break
        place, quote = fitting[-1]
        # In single quotes a backslash is only text, so they are closed around it.
        closed = "'" if quote == "'" else ""
        lines.append(f"{reopened}{line[start:place]}{closed}\\")
        start, reopened = place, closed
    return [*lines, reopened + line[start:]]


def _breaks(line: str) -> list[tuple[int, str]]:
    """The place after each space, and the quote that is open there."""
    breaks, quote, is_escaped = [], "", False
    for place, sign in enumerate(line, 1):
        if is_escaped:
            is_escaped = False
        elif sign == "\\" and quote != "'":
            is_escaped = True
        elif sign in "'\"" and quote in ("", sign):
            quote = "" if quote else sign
        elif sign == " ":
            breaks.append((place, quote))
    return breaks
