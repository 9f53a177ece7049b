"""The changes of text that put markers around spots, or call them examples. Pure."""

import re
from collections.abc import Sequence

from lab.lessons.find_numbers import Spot
from lab.lessons.page import CODE_SPAN, Block, Edit, splice

END, EXAMPLE = "<!-- /lab -->", "<!-- lab-example -->"
Named = Sequence[tuple[Spot, str]]  # Spots of one block, each with its marker's name.


def code_around(block: Block, spot: Spot) -> tuple[int, int] | None:
    if block.is_code:
        return 0, len(block.text.rstrip("\r\n"))
    for span in CODE_SPAN.finditer(block.text):
        if span.start() < spot.start < span.end():
            return span.span()
    return None


def for_markers(block: Block, named: Named, newline: str) -> list[Edit]:
    """In code a comment would show, so there the whole of it becomes a lab-text."""
    edits = []
    in_code: dict[tuple[int, int], list[tuple[Spot, str]]] = {}
    for spot, name in sorted(named, key=lambda pair: pair[0].start):
        if name and (code := code_around(block, spot)):
            in_code.setdefault(code, []).append((spot, name))
        elif name:
            marked = f"<!-- lab: {name} -->{spot.text}{END}"
            edits.append(Edit(*block.in_file(spot.start, spot.end), marked))
    for (start, end), inside in in_code.items():
        text = block.text[start:end]
        if re.search(r"<!--|-->|\{\{", text):  # No comment or template can hold these.
            return []
        slots = [Edit(spot.start, spot.end, f"{{{{ {name} }}}}") for spot, name in inside]
        template = splice(text, slots, start)
        marked = f"<!-- lab-text: {template} -->{text}{END}"
        if block.is_code:
            marked = _as_text_block(text, template, newline)
        edits.append(Edit(*block.in_file(start, end), marked))
    return edits


def _as_text_block(text: str, template: str, newline: str) -> str:
    start, margin = _margins(text)
    bodies = [margin + each[len(start) :] for each in (template, text)]
    lines = [f"{start}<!-- lab-text:", bodies[0], f"{margin}-->", bodies[1], margin + END]
    return newline.join(lines)


def as_example(block: Block, text: str, newline: str) -> str:
    if not block.is_code:
        return re.sub(r"(?<=\S)(?=[\r\n]|\Z)", EXAMPLE, text)
    start, margin = _margins(text)
    return f"{start}{EXAMPLE}{newline}{margin}{text[len(start) :]}"


def _margins(code: str) -> tuple[str, str]:
    """What stands before a block of code: on its first line, which may have a bullet, and below."""
    fence = re.match(r"([^\r\n`~]*)(```|~~~)", code)
    start = fence[1] if fence else code[: len(code) - len(code.lstrip(" >"))][:-4]
    return start, re.sub(r"[^\s>]", " ", start)
