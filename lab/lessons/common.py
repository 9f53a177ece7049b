"""What the commands of `lab lesson` share: reading lessons, measuring, writing and reporting."""

import contextlib
import difflib
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lab.core import assets, terminal
from lab.core.errors import BadInput
from lab.core.files import TextFile, write_atomically
from lab.core.i18n import some_of, t
from lab.core.result import Result
from lab.core.saved import require_saveable
from lab.core.session import Session
from lab.core.verdict import Verdict
from lab.lessons import measurements
from lab.lessons.accept import Accepted, accept, is_acceptable
from lab.lessons.lesson import Lesson, Mention, read_lesson
from lab.lessons.match_steps import COMMAND
from lab.lessons.names import Names
from lab.lessons.renderer import Renderer
from lab.render import layout
from lab.scenario.commands import EXPERIMENTS
from lab.scenario.load import Scenario
from lab.scenario.result import ScenarioResult, StepResult
from lab.scenario.screen import step_lines

_MARKED = re.compile(rb"<!\S{1,6}\s*/?\s*lab\b", re.IGNORECASE)


@dataclass
class Sources:
    """What was read, what was ignored in it, and what measured it."""

    lessons: list[Lesson]
    scenarios: list[Scenario]

    def fields(self) -> dict[str, Any]:
        as_text, warnings = [], []
        for lesson in self.lessons:
            warnings += lesson.warnings
            for line in lesson.as_text:
                as_text.append({"file": str(lesson.source.path), "line": line})
        used = [{"name": each.name, "path": str(each.folder)} for each in self.scenarios]
        return {"used": used, "as_text": as_text, "warnings": warnings}

    def lines(self, width: int) -> list[str]:
        by_home: dict[str, list[str]] = {}
        for each in self.scenarios:
            is_built_in = each.folder.is_relative_to(assets.SHIPPED / "demo")
            home = t("lesson.built_in") if is_built_in else os.path.relpath(each.folder.parent)
            by_home.setdefault(home, []).append(each.name)
        lines = []
        for home, names in by_home.items():
            lines.append(t("lesson.used", home=home, names=", ".join(names)))
        if places := [f"{each['file']}:{each['line']}" for each in self.fields()["as_text"]]:
            lines.append(t("lesson.as_text", count=len(places), places=some_of(places)))
        return layout.fit(lines, width)


def diff_lines(texts: dict[TextFile, str]) -> list[str]:
    lines = []
    for file, text in texts.items():
        name, old, new = os.path.relpath(file.path), file.text.splitlines(), text.splitlines()
        moved = list(difflib.unified_diff(old, new, name, name, n=0, lineterm=""))
        lines += [*layout.diff(moved, len(moved), 1000), ""]
    return lines


def moved_json(moved: dict[Mention, str]) -> list[dict[str, Any]]:
    places = []
    for mention, task in moved.items():
        words = t("lesson.another_task", task=task)
        places.append(place_json(mention, mention.marker.line, mention.content.strip(), words))
    return places


def text_lines(heading: str, places: list[dict[str, Any]], width: int) -> list[str]:
    lines = layout.wrap(heading, width, style="yellow") if places else []
    for place in places:
        lines.append(layout.shorten(f"  {place['file']}:{place['line']}: {place['text']}", width))
    return lines


def place_json(mention: Mention, line: int, printed: str, measured: str) -> dict[str, Any]:
    where = {"file": str(mention.source.path), "line": line, "marker": mention.marker.name}
    return where | {"printed": printed, "measured": measured}


def place_lines(place: dict[str, Any]) -> list[str]:
    sides = [
        [t("lesson.printed"), place["printed"] or t("result.empty")],
        [t("lesson.measured"), place["measured"] or t("result.empty")],
    ]
    heading = f"{place['file']}:{place['line']}: {place['marker']}"
    return [heading, *layout.indent(layout.columns(sides), 2)]


@dataclass
class Unfit(Result):
    """A scenario did not go as expected, so its numbers are not fit to print."""

    run: ScenarioResult
    faults: list[StepResult]
    could_accept: bool

    @property
    def verdict(self) -> Verdict:
        return self.faults[0].verdict

    def fields(self) -> dict[str, Any]:
        return {"scenarios": [self.run.as_json()]}

    def lines(self, width: int) -> list[str]:
        lines = []
        for fault in self.faults:
            lines += step_lines(fault, width)
        words = t("lesson.scenario_failed", name=self.run.scenario.name)
        words += f" {t('lesson.try_accept')}" if self.could_accept else ""
        return lines + layout.verdict(self.verdict, words, width)


@dataclass(frozen=True)
class Options:
    paths: Sequence[Path]
    save: Path | None
    source: Path | None
    tolerance: int = 0
    repeat: int | None = None
    force: bool = False
    accept: bool = False
    skip_timings: bool = False
    unmarked: bool = False  # Files with no marker are read too.


def find_scenarios(lessons: Sequence[Lesson]) -> dict[str, Scenario]:
    """The five experiments and those that a command in the text runs, by their name in a marker."""
    resolver, scenarios = Names(), {}
    for each in lessons:
        commanded = [match["run"] for match in COMMAND.finditer(each.source.text)]
        for reference in [*EXPERIMENTS, *filter(None, commanded)]:
            with contextlib.suppress(BadInput):  # It may be a made-up name, or `lab run NAME`.
                name = resolver.resolve(reference, each.source.path.parent).scenario
                scenarios[reference] = resolver.scenarios[name]
    return scenarios


def saved_among(scenarios: dict[str, Scenario], source: Path | None) -> dict[str, Scenario]:
    if not source:
        return scenarios
    saved = measurements.saved_names(source)
    if missing := [name for name, each in scenarios.items() if each.name not in saved]:
        terminal.note(t("lesson.save_lacks", path=source, names=some_of(missing, 6)))
    return {name: each for name, each in scenarios.items() if name not in missing}


def all_mentions(lessons: Sequence[Lesson]) -> list[Mention]:
    mentions = []
    for each in lessons:
        mentions += each.mentions
    return mentions


def write_lessons(texts: dict[TextFile, str]) -> dict[TextFile, str]:
    """All or nothing. Returns those that changed."""
    for file in texts:
        if not file.path.is_file() or file.path.read_bytes() != file.raw:
            raise BadInput("lesson.edited", path=file.path)
    changed = {file: text for file, text in texts.items() if text != file.text}
    write_atomically({file.path: file.encode(text) for file, text in changed.items()})
    return changed


def read_lessons(options: Options) -> tuple[list[Lesson], dict[str, Scenario]]:
    if options.save:
        require_saveable(options.save, measurements.Measurements)
    if options.repeat and options.source:
        raise BadInput("lesson.repeat_from")
    resolver = Names()
    lessons: dict[Path, Lesson] = {}
    for given in options.paths:
        in_path = [read_lesson(path, resolver) for path in _markdown_files(given, options)]
        if not (all_mentions(in_path) or (options.unmarked and in_path)):
            raise BadInput("lesson.no_markers", path=given)
        for each in in_path:
            lessons.setdefault(each.source.path.resolve(), each)
    for each in lessons.values():
        for warning in each.warnings:
            terminal.note(warning)
    return list(lessons.values()), resolver.scenarios


def _markdown_files(given: Path, options: Options) -> list[Path]:
    """In a folder, those that may have markers. The others need not even be readable as text."""
    if not given.is_dir():
        return [given]
    files = []
    for path in sorted(given.rglob("*")):
        inside = path.relative_to(given).parts
        if any(part.startswith(".") or part == "node_modules" for part in inside):
            continue
        is_markdown = path.suffix.lower() in (".md", ".markdown") and path.is_file()
        if is_markdown and (
            options.unmarked or _MARKED.search(path.read_bytes().replace(b"\0", b""))
        ):
            files.append(path)
    return files


def measure(
    session: Session, scenarios: list[Scenario], options: Options
) -> tuple[Renderer, list[Accepted]] | Unfit:
    if options.source:
        measured = measurements.load(options.source, scenarios)
    else:
        measured = measurements.measure(session, scenarios, options.repeat)
    runs = [measurements.judge(measured, scenario, options.source) for scenario in scenarios]
    for run in runs:
        faults = _faults(run, options)
        refused = [step for step in faults if not is_acceptable(step)]
        if faults and (refused or not options.accept):
            return Unfit(run, refused if options.accept else faults, could_accept=not refused)

    accepted = []
    for place, scenario in enumerate(scenarios):
        if _faults(runs[place], options):
            accepted.append(accept(scenario, runs[place]))
            runs[place] = measurements.judge(measured, accepted[-1].scenario, None)
            if _faults(runs[place], options):  # Steps that share an anchor now need other numbers.
                raise BadInput("lesson.not_accepted", path=accepted[-1].file.path)
    if options.save:
        measurements.save(options.save, measured)
    return Renderer(measured, runs), accepted


def _faults(run: ScenarioResult, options: Options) -> list[StepResult]:
    faults = []
    for step in run.steps:
        is_excused = options.skip_timings and measurements.holds_apart_from_timing(step)
        if not (step.matches or is_excused):
            faults.append(step)
    return faults
