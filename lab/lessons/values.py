"""A value marker's content against its measurement: does it hold, and what should it say? Pure."""

from lab.lessons import numerals, wording
from lab.lessons.lesson import Mention
from lab.render import markdown
from lab.scenario.lines.view import Figure


def _whole_number(text: str) -> int | None:
    """The number that the text spells. 0644 is a mode and no number."""
    return int(text) if text.isascii() and text.isdecimal() and str(int(text)) == text else None


def is_exact(mention: Mention, measured: Figure) -> bool:
    printed = mention.content.strip()
    if printed in (measured.text, markdown.escape(measured.text)):
        return True
    amount = _whole_number(measured.text)
    return amount is not None and wording.count(printed, amount, mention.place) == printed


def is_readable(mention: Mention, measured: Figure) -> bool:
    """For a figure that differs from run to run: whether what is printed is one at all."""
    printed = mention.content.strip()
    if measured.kind == "ms":
        numeral = numerals.read(printed, mention.language)
        return bool(numeral and numeral.amount and not numeral.decimals)
    if measured.kind == "stamp":
        return bool(printed)
    return wording.read_ratio(printed, mention.place) is not None


def reword(mention: Mention, measured: Figure) -> str | None:
    """The value in its author's form. None if the words around it might no longer agree."""
    old, place = mention.content.strip(), mention.place
    if measured.kind in ("ratio", "times"):
        return wording.ratio(old, measured.amount, measured.kind == "times", place)
    if measured.kind == "stamp" and old.isdecimal():
        return measured.text.partition(".")[0]
    if measured.kind != "stamp" and (amount := _whole_number(measured.text)) is not None:
        return wording.count(old, amount, place)
    if mention.is_code or old == measured.text:
        return measured.text
    return markdown.escape(measured.text)
