"""Each marker's lines, made from the measurements."""

from collections.abc import Iterable

from lab.core import i18n
from lab.core.errors import BadLine
from lab.core.i18n import counted, number, some_of, t
from lab.core.limits import DEFAULT_STAND
from lab.lessons import numerals, wording
from lab.lessons.lesson import Mention
from lab.lessons.measurements import Measurements
from lab.lessons.names import slug
from lab.render import layout, markdown, plays
from lab.scenario.lines import Figure, Write, as_measured, sides
from lab.scenario.result import ScenarioResult, StepResult

# Fixed, so that a lesson does not depend on the terminal it was updated from.
WIDTH = 100


class Renderer:
    def __init__(self, measurements: Measurements, runs: Iterable[ScenarioResult]) -> None:
        self.measurements = measurements
        self.steps: dict[str, dict[str, StepResult]] = {}
        for run in runs:
            self.steps[run.scenario.name] = {each.step.id: each for each in run.steps}

    def content(self, mention: Mention) -> str | None:
        """What belongs between its comments. None where only its author can word that."""
        if mention.target.is_block:
            return mention.with_lines(self.lines(mention))
        texts = []
        for each in mention.slots or [mention]:
            text = reword(each, self.figure(each))
            if text is None:
                return None
            texts.append(text)
        return mention.with_values(texts) if mention.slots else mention.with_value(texts[0])

    def plainly(self, mention: Mention) -> str:
        """Its measured values, on one line."""
        if not mention.slots:
            return self.figure(mention).text
        texts = [self.figure(slot).text for slot in mention.slots]
        return " ".join(mention.with_values(texts).split())

    def lines(self, block: Mention, write: Write = as_measured) -> list[str]:
        chosen = self._find_steps(block)
        with i18n.speaking(block.language):
            if block.target.kind == "tasks":
                return plays.task_table(chosen[0].observation, WIDTH) or [t("result.empty")]
            blocks = [sides(each, WIDTH, write).actual for each in chosen]
            return layout.paragraphs(*blocks)[:-1]

    def figure(self, value: Mention) -> Figure:
        with i18n.speaking(value.language):
            if value.target.kind == "versions":
                versions = ", ".join(self.measurements.versions.values())
                return Figure("exact", "", f"{versions}, {self.measurements.day}")
            if value.target.kind == "clean":
                return Figure("exact", "", t("stand.cleaned", stands=f"{DEFAULT_STAND}-*"))
            return self._step_figure(value, self._find_steps(value)[0])

    def _find_steps(self, mention: Mention) -> list[StepResult]:
        """An old save may lack a step, or the step that its ratio is measured against."""
        target, marker = mention.target, mention.marker
        saved = self.steps[target.scenario]
        usable = self.ratios(target.scenario) if target.kind in ("ratio", "times") else saved
        chosen = [saved[step] for step in target.steps if step in usable]
        if not chosen:
            path = mention.source.path
            raise BadLine(path, marker.line, "lesson.marker_not_saved", name=marker.name)
        return chosen

    def _step_figure(self, mention: Mention, result: StepResult) -> Figure:
        kind, step, (row, name) = mention.target.kind, result.step.id, mention.target.cell
        if kind == "ms":
            return Figure("ms", step, str(result.observation.milliseconds))
        if kind == "s":
            seconds = result.observation.milliseconds / 1000
            return Figure("s", step, number(seconds), amount=seconds)
        if row and row not in result.observation.values:
            marker, hosts = mention.marker, some_of(sorted(result.observation.hosts))
            raise BadLine(
                mention.source.path, marker.line, "lesson.no_host", name=marker.name, hosts=hosts
            )
        if kind == "status":
            return Figure("exact", step, _status(mention, result))
        if kind in ("ratio", "times"):
            ratio = self.ratio(mention.target.scenario, step)
            text = number(ratio) if kind == "ratio" else counted("result.times", ratio)
            return Figure(kind, step, text, amount=ratio)
        text = " ".join(str(result.observation.get(row, name)).split("\n")) or t("result.empty")
        if kind == "seconds":
            return Figure("stamp", step, text.partition(".")[0], (row, f"{name}.seconds"))
        return Figure("stamp" if result.step.varies(name) else "exact", step, text, (row, name))

    def ratios(self, scenario: str) -> dict[str, str]:
        """Each step that has a ratio, and the step that it is measured against."""
        bases = {}
        for name, result in self.steps[scenario].items():
            if slower := result.step.expect.slower_than:
                bases[name] = slower.step
        return bases

    def ratio(self, scenario: str, step: str) -> float:
        steps = self.steps[scenario]
        slow, fast = steps[step], steps[self.ratios(scenario)[step]]
        return slow.observation.milliseconds / fast.observation.milliseconds


def _status(mention: Mention, result: StepResult) -> str:
    """By the task's name, or by its number in the table of the marker STEP.tasks."""
    (node, wanted), marker, path = mention.target.cell, mention.marker, mention.source.path
    tasks = plays.group_by_task(result.observation.tasks)
    if wanted.isdecimal():
        if int(wanted) > len(tasks):
            raise BadLine(path, marker.line, "lesson.no_task", name=marker.name, count=len(tasks))
        return plays.status_on(node, tasks[int(wanted) - 1])
    named = [each for each in tasks if slug(each[0].name) == slug(wanted)]
    if len(named) != 1:
        known = ", ".join(slug(each[0].name) for each in tasks)
        raise BadLine(path, marker.line, "lesson.no_task_named", name=marker.name, names=known)
    return plays.status_on(node, named[0])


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
    if measured.kind in ("ms", "s"):
        numeral = numerals.read(printed, mention.language)
        return bool(numeral and numeral.amount and (measured.kind == "s" or not numeral.decimals))
    if measured.kind == "stamp":
        return bool(printed)
    return wording.read_ratio(printed, mention.place) is not None


def reword(mention: Mention, measured: Figure) -> str | None:
    """The value in its author's form. None if the words around it might no longer agree."""
    old, place = mention.content.strip(), mention.place
    if measured.kind in ("ratio", "times"):
        return wording.ratio(old, measured.amount, measured.kind == "times", place)
    if measured.kind == "s":
        return wording.seconds(old or measured.text, measured.amount, place)
    if measured.kind == "stamp" and old.isdecimal():
        return measured.text.partition(".")[0]
    if measured.kind != "stamp" and (amount := _whole_number(measured.text)) is not None:
        return wording.count(old, amount, place)
    if mention.is_code or old == measured.text:
        return measured.text
    return markdown.escape(measured.text)
