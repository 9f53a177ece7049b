"""Deciding which step a lesson's output comes from. Pure.

The nearest command, the values of the whole block, the order of the blocks in a section and its
heading choose a step. Where two steps fit equally, neither is chosen. Equal values alone may be a
coincidence, so `_tie` then asks for more.
"""

import itertools
import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

from lab.core import i18n
from lab.core.observation import COUNTERS, RUN, SUMMARY
from lab.lessons import names, numerals
from lab.lessons.find_numbers import TIMES, Finder, Spot
from lab.lessons.page import Block, Page
from lab.render import plays
from lab.scenario.lines import sides
from lab.scenario.result import ScenarioResult, StepResult

WIDTH = 100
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
MOST_PARAGRAPHS_BETWEEN = 2


class StepKey(NamedTuple):
    scenario: str  # As a marker names it.
    place: int


# For each step that fits: the marker's name for each spot, or "" for one that has no marker.
Fits = dict[StepKey, list[str]]


def _wording(line: str) -> str:
    return re.sub(r"\b\d[\d.,]*", "0", " ".join(line.lstrip("> \t").split()))


class Measured:
    def __init__(self, runs: Mapping[str, ScenarioResult]) -> None:
        self.steps: dict[StepKey, StepResult] = {}
        self.names: set[str] = set()
        self.titles = {name: run.scenario.definition.title for name, run in runs.items()}
        hosts = set()
        for reference, run in runs.items():
            self.names.update(reference + rest for rest in names.targets(run.scenario))
            for place, result in enumerate(run.steps):
                key = StepKey(reference, place)
                self.steps[key] = result
                for host, counter in product(result.observation.hosts, COUNTERS):
                    self.names.add(self.name(key, counter, host))
                    hosts.add(host)
        self.finder = Finder([run.scenario for run in runs.values()], hosts)

    def name(self, key: StepKey, name: str, row: str = RUN) -> str:
        return key.scenario + names.value_name(self.steps[key].step.id, row, name)

    def has_label(self, key: StepKey, line: str) -> bool:
        label = self.steps[key].step.label
        texts = filter(None, (label.en, label.ru)) if label else []
        return any(text.casefold() in line.casefold() for text in texts)

    def prints(self, key: StepKey, lines: Sequence[str]) -> bool:
        """Whether the lab itself prints these lines for the step, whatever their numbers."""
        wanted = set(map(_wording, lines))
        for language in i18n.LANGUAGES:
            with i18n.speaking(language):
                printed = sides(self.steps[key], WIDTH).actual
            if wanted <= set(map(_wording, printed)):
                return True
        return False

    def fits(self, spots: Sequence[Spot], by_value: bool = True) -> Fits:
        """The steps that all of the spots fit together. Without `by_value`, in shape alone."""
        fits = {}
        for key in self.steps:
            if spots[0].kind == "stamp":
                found = self._fit_stamps(key, spots)
            else:
                found = [self._fit(key, spot, spots, by_value) for spot in spots]
            if None not in found and any(found):
                fits[key] = list(map(str, found))
        return fits

    def _fit(
        self, key: StepKey, spot: Spot, together: Sequence[Spot], by_value: bool
    ) -> str | None:
        result = self.steps[key]
        if spot.kind == "status":
            return self._fit_status(key, spot, together, by_value)
        if spot.kind in TIMES:
            return name if (name := self.name(key, spot.kind)) in self.names else None
        value = result.observation.get(spot.row, spot.name)
        is_its_kind = bool(result.step.play) == (spot.kind == "counter")
        if value is None or not is_its_kind or (by_value and str(value) != spot.text):
            return None
        name = self.name(key, spot.name, spot.row)
        return name if name in self.names else ""

    def _fit_status(
        self, key: StepKey, spot: Spot, together: Sequence[Spot], by_value: bool
    ) -> str | None:
        """By the task's name, or else by its statuses on several nodes, if one task has those."""
        tasks = plays.group_by_task(self.steps[key].observation.tasks)
        printed = [each for each in together if (each.kind, each.name) == ("status", spot.name)]
        named = [each for each in tasks if names.slug(each[0].name) == names.slug(spot.name)]
        fitting = []
        if not named and len(printed) > 1:
            named = tasks
        for task in named:
            if not by_value or all(plays.status_on(e.row, task) == e.text for e in printed):
                fitting.append(names.slug(task[0].name))
        is_unique = (
            len(fitting) == 1 and [names.slug(e[0].name) for e in tasks].count(fitting[0]) == 1
        )
        if not is_unique or fitting[0].isdecimal():
            return None
        return key.scenario + names.task_name(self.steps[key].step.id, spot.row, fitting[0])

    def _fit_stamps(self, key: StepKey, spots: Sequence[Spot]) -> list[str | None]:
        """A pair, before and after, fits a step that found the same: a change, or none."""
        result = self.steps[key]
        if len(spots) != 2 or not result.step.varies(spots[0].name):
            return [None]
        expect = result.step.expect
        since = expect.same_as if spots[0].text == spots[1].text else expect.differs_from
        if not since or (since.values and spots[0].name not in since.values):
            return [None]
        found: list[str | None] = []
        for step, spot in zip((since.step, result.step.id), spots, strict=True):
            node = spot.row or result.observation.nodes[0]
            name = key.scenario + names.value_name(step, node, spot.name)
            name += "" if "." in spot.text else ".seconds"
            found.append(name if name in self.names else None)
        return found

    def guess(self, spot: Spot, language: str) -> list[tuple[StepKey, str]]:
        """For a spot in a sentence: every marker of its kind that has its value."""
        numeral, found = numerals.read(spot.text, language), []
        for key, result in self.steps.items():
            if spot.kind in (*TIMES, "ratio"):
                is_adverb = numeral and numerals.ADVERB in numeral.forms
                found.append((key, self.name(key, "times" if is_adverb else spot.kind)))
                continue
            for row, values in result.observation.values.items():
                if spot.row and row != spot.row:
                    continue
                properties = [spot.name]
                if spot.kind == "word" and (row == SUMMARY or result.step.play):
                    properties = ["drifted", "checked", "changed"]
                if spot.kind == "number":
                    properties = list(values)
                for name in properties:
                    if numeral and str(values.get(name)) == f"{numeral.amount:.12g}":
                        found.append((key, self.name(key, name, row)))
        return [(key, name) for key, name in found if name in self.names]


@dataclass(eq=False)
class Part:
    """Lines of output that come from one step."""

    spots: list[Spot]
    lines: list[str]
    fits: Fits = field(default_factory=dict)
    chosen: StepKey | None = None


class Command(NamedTuple):
    scenarios: frozenset[str]  # Those that it may have run.
    place: int
    is_set_apart: bool


@dataclass(eq=False)
class Output:
    """The output in one block."""

    block: Block
    parts: list[Part]
    command: Command | None  # The nearest one above it in its section.
    place: int  # Of its block in the section.
    is_tied: bool = False  # To its steps, by more than equal values.

    @property
    def commanded(self) -> frozenset[str] | None:
        return self.command.scenarios if self.command else None


def identify(page: Page, measured: Measured) -> tuple[list[Output], list[tuple[Block, Spot]]]:
    """Also returns the spots that stand in sentences."""
    outputs, in_sentences = [], []
    for _, blocks in itertools.groupby(page.blocks, lambda block: block.section):
        in_section, command = [], None
        for place, block in enumerate(blocks):
            command = _nearest_command(block, place, command, measured)
            printed = []
            for spot in measured.finder.find(block):
                if _is_output(block, spot):
                    printed.append(spot)
                else:
                    in_sentences.append((block, spot))
            if printed:
                in_section.append(Output(block, _split(block, printed, measured), command, place))
        for _, group in itertools.groupby(in_section, lambda output: output.commanded):
            _identify_together(list(group), measured)
        outputs += in_section
    return outputs, in_sentences


def _nearest_command(
    block: Block, place: int, earlier: Command | None, measured: Measured
) -> Command | None:
    """A command in a sentence may be only a mention, so one that is set apart comes first."""
    matches = list(COMMAND.finditer(block.text))
    is_set_apart = block.is_code or any(_fills_its_line(block, each) for each in matches)
    if not matches or (earlier and earlier.is_set_apart and not is_set_apart):
        return earlier
    scenarios: set[str] = set()
    for match in matches:
        scenarios |= _scenarios_run_by(match, measured)
    return Command(frozenset(scenarios), place, is_set_apart)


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
    if spot.kind in ("word", "number", "ratio", "clean") or (
        spot.kind == "counter" and not spot.row
    ):
        return False
    line = block.text[slice(*spot.line)].strip()
    words = re.findall(r"[^\W\d]{3,}(?![\w=])", line)
    is_sentence = len(words) > MOST_WORDS_IN_OUTPUT or line.endswith((".", "?", ",", ";"))
    is_bare_time = spot.kind in TIMES and not re.search(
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
        if part.spots[0].kind in TIMES:
            part.fits = _fit_time(part, bool(labelled), measured)
    times = [part for part in parts if part.spots[0].kind in TIMES]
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
    if len(part.spots) == 1:
        for key, markers in part.fits.items():
            result = measured.steps[key]
            is_same_size = not nodes or int(nodes[1]) == result.node_count(result.step.id)
            if is_same_size and (has_label or named == [result.step.id]):
                fits[key] = markers
    return fits


def _identify_together(outputs: Sequence[Output], measured: Measured) -> None:
    """The outputs that follow one command. They must be one scenario's steps, in its order."""
    commanded = outputs[0].commanded
    scenarios = list(measured.titles if commanded is None else commanded)
    fitting = [each for each in outputs if _scenarios_in_order([each], scenarios)]
    scenarios = _scenarios_in_order(fitting, scenarios)
    if len(scenarios) > 1:
        scenarios = _narrow_by_heading(scenarios, fitting, measured)
    if len(scenarios) == 1:
        _choose_steps(fitting, scenarios[0], measured)
        _tie([each for each in fitting if all(part.chosen for part in each.parts)], measured)


def _tie(outputs: Sequence[Output], measured: Measured) -> None:
    """Any playbook can print a recap, and any lesson can have a table.

    So a block needs the lab's own words. Or else it must show all of its step's hosts, and stand
    next to the command or to a block that is tied.
    """
    for output in outputs:
        output.is_tied = any(_has_the_labs_words(part, measured) for part in output.parts)
    for output in outputs:
        anchors = [each.place for each in outputs if each.is_tied]
        anchors += [output.command.place] if output.command else []
        is_near = any(abs(output.place - each) <= MOST_PARAGRAPHS_BETWEEN + 1 for each in anchors)
        if is_near and all(_shows_every_host(part, measured) for part in output.parts):
            output.is_tied = True


def _has_the_labs_words(part: Part, measured: Measured) -> bool:
    assert part.chosen
    if any(spot.kind in ("count", "stamp") for spot in part.spots):
        return True
    if measured.steps[part.chosen].step.probe:
        return measured.prints(part.chosen, part.lines)
    return measured.has_label(part.chosen, part.lines[0])


def _shows_every_host(part: Part, measured: Measured) -> bool:
    assert part.chosen
    result = measured.steps[part.chosen]
    hosts = result.observation.hosts if result.step.play else result.observation.nodes
    return part.spots[0].kind in TIMES or set(hosts) <= {spot.row for spot in part.spots}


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
