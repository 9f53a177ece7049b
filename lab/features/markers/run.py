"""`lab lesson update`, `check` and `markers`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from lab.base.errors import BadInput
from lab.base.files import require_writable, write_atomically
from lab.base.saved import require_saveable
from lab.features.markers import lesson, measurements, names
from lab.features.markers.lesson import Mention
from lab.features.markers.renderer import Renderer
from lab.features.markers.results import Checked, MarkerList, Unfit, Updated
from lab.features.markers.staleness import Review
from lab.features.session import Session
from lab.scenario import load
from lab.scenario.load import Scenario
from lab.scenario.result import StepResult


@dataclass(frozen=True)
class Options:
    paths: Sequence[Path]
    save: Path | None
    source: Path | None
    tolerance: int
    force: bool = False
    skip_timings: bool = False


def update(session: Session, options: Options) -> Updated | Unfit:
    mentions, scenarios = _read(options)
    files = list(dict.fromkeys(each.source for each in mentions))
    for file in files:
        require_writable(file.path)
    renderer = _measured(session, list(scenarios.values()), options)
    if isinstance(renderer, Unfit):
        return renderer

    chosen = Review(mentions, renderer, options.tolerance / 100).to_rewrite(options.force)
    contents = {each: each.filled(renderer.lines(each)) for each in chosen}
    texts = {}
    for file in files:
        if not file.path.is_file() or file.path.read_bytes() != file.raw:
            raise BadInput("lesson.edited", path=file.path)
        text = lesson.rewritten(file, contents)
        if text != file.text:
            texts[file] = text
    write_atomically({file.path: file.encode(text) for file, text in texts.items()})
    return Updated(texts)


def check(session: Session, options: Options) -> Checked | Unfit:
    every_mention, scenarios = _read(options)
    mentions, needed = [], {}
    for mention in every_mention:
        target = mention.target
        if target.scenario and not (options.skip_timings and target.is_timing):
            mentions.append(mention)
            needed[target.scenario] = scenarios[target.scenario]
    renderer = _measured(session, list(needed.values()), options)
    if isinstance(renderer, Unfit):
        return renderer
    review = Review(mentions, renderer, options.tolerance / 100, options.skip_timings)
    return Checked(len(mentions), review.stale, options.tolerance)


def list_markers(references: Sequence[str]) -> MarkerList:
    found = {names.VERSIONS: names.Target("versions")}
    for reference in references or [each.name for each in load.listed("scenarios")]:
        start = reference.removesuffix(load.FILE_NAME).rstrip("/")
        for rest, target in names.targets(load.find(reference)).items():
            found[start + rest] = target
    return MarkerList(found)


def _read(options: Options) -> tuple[list[Mention], dict[str, Scenario]]:
    if options.save:
        require_saveable(options.save, measurements.Measurements)
    known = names.Names()
    mentions = []
    for path in {path.resolve(): path for path in options.paths}.values():
        mentions += lesson.read(path, known)
    return mentions, known.scenarios


def _measured(session: Session, scenarios: list[Scenario], options: Options) -> Renderer | Unfit:
    if options.source:
        measured = measurements.load(options.source)
    else:
        measured = measurements.measure(session, scenarios)
    runs = [measurements.judge(measured, scenario, options.source) for scenario in scenarios]
    for run in runs:
        if faults := [step for step in run.steps if _is_fault(step, options.skip_timings)]:
            return Unfit(run, faults)
    if options.save:
        measurements.save(options.save, measured)
    return Renderer(measured, runs)


def _is_fault(step: StepResult, skip_timings: bool) -> bool:
    for check in step.checks:
        if not check.matches and not (skip_timings and check.kind == "slower_than"):
            return True
    return False
