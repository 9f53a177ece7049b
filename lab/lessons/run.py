"""`lab lesson mark`, `update`, `check` and `markers`."""

import contextlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from lab.core import terminal
from lab.core.errors import BadInput
from lab.core.files import TextFile, require_writable, write_atomically
from lab.core.i18n import some_of, t
from lab.core.saved import require_saveable
from lab.core.session import Session
from lab.lessons import (
    accepting,
    find_numbers,
    lesson,
    match_steps,
    measurements,
    moves,
    names,
    rereading,
    rounds,
)
from lab.lessons import list_markers as listing
from lab.lessons.accepting import Accepted
from lab.lessons.candidates import Measured
from lab.lessons.lesson import Lesson, Mention
from lab.lessons.list_markers import MarkerList
from lab.lessons.mark import LessonMarker
from lab.lessons.page import Page
from lab.lessons.renderer import Renderer
from lab.lessons.results import Checked, Marked, Sources, Unfit, Updated
from lab.lessons.staleness import Review
from lab.scenario import load
from lab.scenario.commands import EXPERIMENTS
from lab.scenario.load import Scenario
from lab.scenario.result import ScenarioResult, StepResult

_MARKED = re.compile(rb"<!\S{1,6}\s*/?\s*lab\b", re.IGNORECASE)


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


def update(session: Session, options: Options) -> Updated | Unfit:
    lessons, scenarios = _read(options)
    for each in lessons:
        require_writable(each.source.path)
    measured = _measure(session, list(scenarios.values()), options)
    if isinstance(measured, Unfit):
        return measured
    renderer, accepted = measured

    mentions = _all_mentions(lessons)
    moved = moves.find_moved(mentions, renderer, _recounted_steps(accepted))
    review = Review(
        [each for each in mentions if each not in moved], renderer, options.tolerance / 100
    )
    contents, left = {}, []
    for mention in review.choose_rewrites(options.force):
        content = renderer.content(mention)
        if content is None:
            left.append((mention, renderer.plainly(mention)))
        else:
            contents[mention] = content
    texts = {each.file: each.text for each in accepted}
    reread = []
    for each in lessons:
        texts[each.source] = lesson.rewritten(each.source, contents)
        for line, text in rereading.find_paragraphs(each, review.stale):
            reread.append({"file": str(each.source.path), "line": line, "text": text})
    changed = _write(texts)
    sources = Sources(lessons, list(scenarios.values()))
    return Updated(sources, changed, left, accepted, moved, reread)


def _recounted_steps(accepted: Sequence[Accepted]) -> set[moves.Step]:
    steps = set()
    for each in accepted:
        for result in each.steps:
            if any(check.name in ("ok", "skipped") for check in result.mismatches):
                steps.add((each.scenario.name, result.step.id))
    return steps


def mark(session: Session, options: Options) -> Marked | Unfit:
    options = replace(options, unmarked=True, skip_timings=True)
    lessons, _ = _read(options)
    for each in lessons:
        require_writable(each.source.path)
    scenarios = _scenarios_to_compare(lessons, options.source)
    measured = _measure(session, list(scenarios.values()), options)
    if isinstance(measured, Unfit):
        return measured
    runs = {}
    for reference, scenario in scenarios.items():
        runs[reference] = ScenarioResult(scenario, list(measured[0].steps[scenario.name].values()))
    everything = Measured(runs)
    markings = {each.source: LessonMarker(each, everything).mark() for each in lessons}
    changed = _write({source: marking.text for source, marking in markings.items()})
    return Marked(markings, changed)


def _scenarios_to_compare(lessons: Sequence[Lesson], source: Path | None) -> dict[str, Scenario]:
    """The five experiments and those that a command in the text runs, by their name in a marker."""
    resolver, scenarios = names.Names(), {}
    for each in lessons:
        commanded = [match["run"] for match in match_steps.COMMAND.finditer(each.source.text)]
        for reference in [*EXPERIMENTS, *filter(None, commanded)]:
            with contextlib.suppress(BadInput):  # It may be a made-up name, or `lab run NAME`.
                name = resolver.resolve(reference, each.source.path.parent).scenario
                scenarios[reference] = resolver.scenarios[name]
    return _saved_among(scenarios, source)


def _saved_among(scenarios: dict[str, Scenario], source: Path | None) -> dict[str, Scenario]:
    if not source:
        return scenarios
    saved = measurements.saved_names(source)
    if missing := [name for name, each in scenarios.items() if each.name not in saved]:
        terminal.note(t("lesson.save_lacks", path=source, names=some_of(missing, 6)))
    return {name: each for name, each in scenarios.items() if name not in missing}


def _all_mentions(lessons: Sequence[Lesson]) -> list[Mention]:
    mentions = []
    for each in lessons:
        mentions += each.mentions
    return mentions


def _write(texts: dict[TextFile, str]) -> dict[TextFile, str]:
    """All or nothing. Returns those that changed."""
    for file in texts:
        if not file.path.is_file() or file.path.read_bytes() != file.raw:
            raise BadInput("lesson.edited", path=file.path)
    changed = {file: text for file, text in texts.items() if text != file.text}
    write_atomically({file.path: file.encode(text) for file, text in changed.items()})
    return changed


def check(session: Session, options: Options) -> Checked | Unfit:
    lessons, scenarios = _read(options)
    mentions, needed = [], {}
    for mention in _all_mentions(lessons):
        if _is_checked(mention, options):
            mentions.append(mention)
            for each in mention.slots or [mention]:
                if each.target.scenario:
                    needed[each.target.scenario] = scenarios[each.target.scenario]
    sources, unmarked = Sources(lessons, list(needed.values())), []
    for file in lessons:
        for line, text in find_numbers.find_unmarked(Page(file.source.text), file.markers):
            unmarked.append({"file": str(file.source.path), "line": line, "text": text})
    checked = Checked(sources, len(mentions), [], options.tolerance, unmarked, options.unmarked)
    if not _all_mentions(lessons):
        return checked
    measured = _measure(session, list(needed.values()), options)
    if isinstance(measured, Unfit):
        return measured
    checked.moved = moves.find_moved(mentions, measured[0])
    in_place = [each for each in mentions if each not in checked.moved]
    checked.stale = Review(
        in_place, measured[0], options.tolerance / 100, options.skip_timings
    ).stale
    return checked


def _is_checked(mention: Mention, options: Options) -> bool:
    target = mention.target
    return target.kind != "versions" and not (options.skip_timings and target.is_timing)


def list_markers(
    session: Session, references: Sequence[str], source: Path | None, value: str | None
) -> MarkerList | Unfit:
    targets, scenarios = dict(names.GLOBAL_TARGETS), {}
    for reference in references or [each.name for each in load.listed("scenarios")]:
        start = reference.removesuffix(load.FILE_NAME).rstrip("/")
        scenarios[start] = load.find(reference)
        for rest, target in names.targets(scenarios[start]).items():
            targets[start + rest] = target
    if not references:
        sweep = rounds.lesson_scenario(load.find("scale"), 10)
        for rest, target in names.sweep_targets(sweep).items():
            targets[sweep.name + rest] = target
    if not (source or value):
        return MarkerList(targets)
    if not references:
        saved = measurements.saved_names(source) if source else EXPERIMENTS
        scenarios = {name: each for name, each in scenarios.items() if name in saved}
    options = Options([], None, source, skip_timings=True)
    measured = _measure(session, list(_saved_among(scenarios, source).values()), options)
    if isinstance(measured, Unfit):
        return measured
    return listing.with_values(targets, measured[0], value)


def _read(options: Options) -> tuple[list[Lesson], dict[str, Scenario]]:
    if options.save:
        require_saveable(options.save, measurements.Measurements)
    if options.repeat and options.source:
        raise BadInput("lesson.repeat_from")
    resolver = names.Names()
    lessons: dict[Path, Lesson] = {}
    for given in options.paths:
        in_path = [lesson.read(path, resolver) for path in _markdown_files(given, options)]
        if not (_all_mentions(in_path) or (options.unmarked and in_path)):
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


def _measure(
    session: Session, scenarios: list[Scenario], options: Options
) -> tuple[Renderer, list[Accepted]] | Unfit:
    if options.source:
        measured = measurements.load(options.source, scenarios)
    else:
        measured = measurements.measure(session, scenarios, options.repeat)
    runs = [measurements.judge(measured, scenario, options.source) for scenario in scenarios]
    for run in runs:
        faults = _faults(run, options)
        refused = [step for step in faults if not accepting.is_acceptable(step)]
        if faults and (refused or not options.accept):
            return Unfit(run, refused if options.accept else faults, could_accept=not refused)

    accepted = []
    for place, scenario in enumerate(scenarios):
        if _faults(runs[place], options):
            accepted.append(accepting.accept(scenario, runs[place]))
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
