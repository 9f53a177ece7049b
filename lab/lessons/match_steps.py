"""Deciding which step a lesson's output comes from. Pure.

The evidence, strongest first: the nearest command; the values of the whole block; the order of the
blocks in a section; the heading. Where two steps fit equally, neither is chosen.
"""

import itertools
import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from lab.lessons.candidates import Fits, Measured, StepKey
from lab.lessons.find_numbers import Finder, Spot
from lab.lessons.page import Block, Page

COMMAND = re.compile(
    r"(?:(?<![\w-])(?:cm-)?lab|lab-cm-concepts\.sh) +(?:--lang[ =]\w+ +)?"
    r"(?:run +(?P<run>[\w./-]*\w)"
    r"|(?P<name>drift|converge|idempotent|check|scale)\b(?P<own> +--play)?"
    r"|(?P<other>play|prove|audit|exec)\b)"
    r"|ansible-playbook\b[^`\n]*?(?P<playbook>[\w./-]+\.ya?ml)"
)
# What a heading about each experiment starts with.
_TOPICS = {
    "drift": "drift|дрейф",
    "converge": "converge|сходимост",
    "idempotent": "idempoten|идемпотент",
    "check": "check mode|dry run|режим проверки|пробный прогон",
    "scale": "scale|price|цена",
}
_FAMILIES = {"counter": "play", "status": "play", "count": "probe", "cell": "probe"}
_TIMED = {"script": "script|скрипт", "playbook": "playbook|ansible|плейбук|описани"}
MOST_WORDS_IN_OUTPUT = 9


@dataclass(eq=False)
class Part:
    """Lines of output that come from one step."""

    spots: list[Spot]
    lines: list[str]
    fits: Fits = field(default_factory=dict)
    chosen: StepKey | None = None


@dataclass(eq=False)
class Output:
    """The output in one block."""

    block: Block
    parts: list[Part]
    commanded: frozenset[str] | None  # The scenarios that the nearest command may have run.

    @property
    def is_identified(self) -> bool:
        return all(part.chosen for part in self.parts)


def identify(page: Page, measured: Measured) -> tuple[list[Output], list[tuple[Block, Spot]]]:
    """Also returns the spots that stand in sentences."""
    finder, outputs, in_sentences = Finder(measured.probe_labels), [], []
    for _, blocks in itertools.groupby(page.blocks, lambda block: block.section):
        in_section = []
        for block, commanded in _with_commands(list(blocks), measured):
            spots = finder.find(block)
            printed = [spot for spot in spots if _is_output(block, spot)]
            for spot in spots:
                if spot not in printed:
                    in_sentences.append((block, spot))
            if printed:
                in_section.append(Output(block, _split(block, printed, measured), commanded))
        _identify_section(in_section, measured)
        outputs += in_section
    return outputs, in_sentences


def _with_commands(
    blocks: Sequence[Block], measured: Measured
) -> Iterator[tuple[Block, frozenset[str] | None]]:
    """A command in a sentence may be only a mention, so one that is set apart comes first."""
    commanded, is_set_apart = None, False
    for block in blocks:
        matches = list(COMMAND.finditer(block.text))
        is_apart = block.is_code or any(_fills_its_line(block, each) for each in matches)
        if matches and (is_apart or not is_set_apart):
            scenarios: set[str] = set()
            for match in matches:
                scenarios |= _scenarios_run_by(match, measured)
            commanded, is_set_apart = frozenset(scenarios), is_apart
        yield block, commanded


def _fills_its_line(block: Block, match: re.Match[str]) -> bool:
    return not re.search(r"\w", block.text[: match.start()].rpartition("\n")[2])


def _scenarios_run_by(command: re.Match[str], measured: Measured) -> set[str]:
    if not command["playbook"]:
        return set() if command["own"] else {command["run"] or command["name"]} & {*measured.titles}
    scenarios = set()
    for key, result in measured.steps.items():
        play = result.step.play
        if play and posixpath.basename(play.playbook) == posixpath.basename(command["playbook"]):
            scenarios.add(key.scenario)
    return scenarios


def _is_output(block: Block, spot: Spot) -> bool:
    """Whether it is part of a line that the lab printed, and not of the author's sentence."""
    if spot.kind in ("word", "ratio", "clean") or (spot.kind == "counter" and not spot.row):
        return False
    line = block.text[slice(*spot.line)].strip()
    words = re.findall(r"[^\W\d]{3,}(?![\w=])", line)
    is_sentence = len(words) > MOST_WORDS_IN_OUTPUT or line.endswith((".", "?", ",", ";"))
    is_bare_time = spot.kind == "ms" and not re.search(
        "[:|]", block.text[spot.line[0] : spot.start]
    )
    return block.is_code or not (is_sentence or is_bare_time)


def _split(block: Block, spots: Sequence[Spot], measured: Measured) -> list[Part]:
    """A new part starts with another kind of output, or where a value comes a second time."""
    parts: list[Part] = []
    for span, in_line in itertools.groupby(spots, lambda spot: spot.line):
        new, line = list(in_line), block.text[slice(*span)]
        if parts and _continues(parts[-1].spots, new[0]):
            parts[-1].spots += new
            parts[-1].lines.append(line)
        else:
            parts.append(Part(new, [line]))
    for part in parts:
        part.fits = measured.fits(part.spots)
        if labelled := [key for key in measured.steps if measured.has_label(key, part.lines[0])]:
            part.fits = {key: part.fits[key] for key in labelled if key in part.fits}
        if part.spots[0].kind == "ms":
            part.fits = _fit_time(part, bool(labelled), measured)
    times = [part for part in parts if part.spots[0].kind == "ms"]
    if len(times) == 1:  # A time has no value to confirm it by, so it needs its partner.
        times[0].fits = {}
    return parts


def _continues(earlier: Sequence[Spot], spot: Spot) -> bool:
    if spot.kind == "stamp":
        return len(earlier) == 1 and earlier[0].kind == "stamp"
    is_alike = _FAMILIES.get(earlier[0].kind, "") == _FAMILIES.get(spot.kind)
    cells = {(each.kind, each.row, each.name) for each in earlier}
    return is_alike and (spot.kind, spot.row, spot.name) not in cells


def _fit_time(part: Part, has_label: bool, measured: Measured) -> Fits:
    """By the step's label or a word for it, and only for the same number of nodes."""
    line = part.lines[0]
    named = [step for step, words in _TIMED.items() if re.search(words, line, re.IGNORECASE)]
    nodes, fits = re.search(r"(\d+) (узл|узел|node|сервер|server)", line), {}
    for key, markers in part.fits.items() if len(part.spots) == 1 else []:
        result = measured.steps[key]
        is_same_size = not nodes or int(nodes[1]) == result.node_count(result.step.id)
        if is_same_size and (has_label or named == [result.step.id]):
            fits[key] = markers
    return fits


def _identify_section(outputs: Sequence[Output], measured: Measured) -> None:
    for commanded, group in itertools.groupby(outputs, lambda output: output.commanded):
        scenarios = list(measured.titles if commanded is None else commanded)
        fitting = [each for each in group if _scenarios_in_order([each], scenarios)]
        together = _scenarios_in_order(fitting, scenarios)
        if len(together) > 1:
            together = _narrow_by_heading(together, fitting, measured)
        if len(together) == 1:
            _choose_steps(fitting, together[0], measured)
            continue
        for output in fitting:
            alone = _scenarios_in_order([output], scenarios)
            if len(alone) > 1 and len(fitting) == 1:
                alone = _narrow_by_heading(alone, [output], measured)
            if len(alone) == 1:
                _choose_steps([output], alone[0], measured)


def _parts_of(outputs: Sequence[Output]) -> list[Part]:
    return list(itertools.chain.from_iterable(output.parts for output in outputs))


def _scenarios_in_order(outputs: Sequence[Output], scenarios: Sequence[str]) -> list[str]:
    """Those whose steps give all of this output, in this order."""
    return [name for name in scenarios if all(_possible_steps(_parts_of(outputs), name))]


def _possible_steps(parts: Sequence[Part], scenario: str) -> list[list[StepKey]]:
    """For each part, the steps that fit it and leave room for the parts before and after."""
    possible = [sorted(key for key in part.fits if key.scenario == scenario) for part in parts]
    for earlier, later in itertools.pairwise(possible):
        later[:] = [key for key in later if earlier and key >= earlier[0]]
    for later, earlier in itertools.pairwise(reversed(possible)):
        earlier[:] = [key for key in earlier if later and key <= later[-1]]
    return possible


def _choose_steps(outputs: Sequence[Output], scenario: str, measured: Measured) -> None:
    parts = _parts_of(outputs)
    for part, keys in zip(parts, _possible_steps(parts, scenario), strict=True):
        if len(keys) > 1:
            keys = [key for key in keys if measured.prints(key, part.lines)]
        part.chosen = keys[0] if len(keys) == 1 else None


def _narrow_by_heading(
    scenarios: list[str], outputs: Sequence[Output], measured: Measured
) -> list[str]:
    """The one whose topic the heading starts with, unless it also has words of another's title."""
    heading = outputs[0].block.heading.lower() if outputs else ""
    heading = re.sub(
        r"^(шаг|step|часть|part|опыт)?[\W\d_]*(\d* ?(мин|min)\w*\W*)?(the )?", "", heading
    )
    topics = [name for name in scenarios if re.match(_TOPICS.get(name, re.escape(name)), heading)]
    stems = _stems(heading.partition(" ")[2])
    for other in set(scenarios) - set(topics):
        title = measured.titles[other]
        if stems & _stems(f"{title.en} {title.ru}"):
            return scenarios
    return topics or scenarios


def _stems(text: str) -> set[str]:
    return {word[:5] for word in re.findall(r"\w{5,}", text.lower())}
