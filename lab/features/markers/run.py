"""`lab lesson update`, `check` and `markers`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from lab.base import terminal
from lab.base.errors import BadInput
from lab.base.files import TextFile, require_writable, write_atomically
from lab.base.saved import require_saveable
from lab.features.markers import accepting, lesson, measurements, names
from lab.features.markers.accepting import Accepted
from lab.features.markers.lesson import Lesson, Mention
from lab.features.markers.renderer import Renderer
from lab.features.markers.results import Checked, MarkerList, Sources, Unfit, Updated
from lab.features.markers.staleness import Review
from lab.features.session import Session
from lab.features.sweep import rounds
from lab.scenario import load
from lab.scenario.load import Scenario
from lab.scenario.result import ScenarioResult, StepResult

_MARKED = re.compile(rb"<!\S{1,6}\s*/?\s*lab\b", re.IGNORECASE)


@dataclass(frozen=True)
class Options:
    paths: Sequence[Path]
    save: Path | None
    source: Path | None
    tolerance: int
    repeat: int | None
    force: bool = False
    accept: bool = False
    skip_timings: bool = False


def update(session: Session, options: Options) -> Updated | Unfit:
    lessons, scenarios = _read(options)
    for each in lessons:
        require_writable(each.source.path)
    measured = _measure(session, list(scenarios.values()), options)
    if isinstance(measured, Unfit):
        return measured
    renderer, accepted = measured

    mentions = _all_mentions(lessons)
    contents, left = {}, []
    for mention in Review(mentions, renderer, options.tolerance / 100).choose_rewrites(
        options.force
    ):
        content = renderer.content(mention)
        if content is None:
            left.append((mention, renderer.plainly(mention)))
        else:
            contents[mention] = content
    texts = {each.file: each.text for each in accepted}
    for each in lessons:
        texts[each.source] = lesson.rewritten(each.source, contents)
    changed = _write(texts)
    return Updated(Sources(lessons, list(scenarios.values())), changed, left, accepted)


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
    measured = _measure(session, list(needed.values()), options)
    if isinstance(measured, Unfit):
        return measured
    review = Review(mentions, measured[0], options.tolerance / 100, options.skip_timings)
    sources = Sources(lessons, list(needed.values()))
    return Checked(sources, len(mentions), review.stale, options.tolerance)


def _is_checked(mention: Mention, options: Options) -> bool:
    target = mention.target
    return target.kind != "versions" and not (options.skip_timings and target.is_timing)


def list_markers(references: Sequence[str]) -> MarkerList:
    targets = dict(names.GLOBAL_TARGETS)
    for reference in references or [each.name for each in load.listed("scenarios")]:
        start = reference.removesuffix(load.FILE_NAME).rstrip("/")
        for rest, target in names.targets(load.find(reference)).items():
            targets[start + rest] = target
    if not references:
        sweep = rounds.lesson_scenario(load.find("scale"), 10)
        for rest, target in names.sweep_targets(sweep).items():
            targets[sweep.name + rest] = target
    return MarkerList(targets)


def _read(options: Options) -> tuple[list[Lesson], dict[str, Scenario]]:
    if options.save:
        require_saveable(options.save, measurements.Measurements)
    if options.repeat and options.source:
        raise BadInput("lesson.repeat_from")
    resolver = names.Names()
    lessons: dict[Path, Lesson] = {}
    for given in options.paths:
        in_path = [lesson.read(path, resolver) for path in _markdown_files(given)]
        if not _all_mentions(in_path):
            raise BadInput("lesson.no_markers", path=given)
        for each in in_path:
            lessons.setdefault(each.source.path.resolve(), each)
    for each in lessons.values():
        for warning in each.warnings:
            terminal.note(warning)
    return list(lessons.values()), resolver.scenarios


def _markdown_files(given: Path) -> list[Path]:
    """In a folder, those that may have markers. The others need not even be readable as text."""
    if not given.is_dir():
        return [given]
    files = []
    for path in sorted(given.rglob("*")):
        inside = path.relative_to(given).parts
        if any(part.startswith(".") or part == "node_modules" for part in inside):
            continue
        is_markdown = path.suffix.lower() in (".md", ".markdown") and path.is_file()
        if is_markdown and _MARKED.search(path.read_bytes().replace(b"\0", b"")):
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
