"""`lab lesson update|check|markers`."""

import difflib
from collections.abc import Callable
from datetime import date
from pathlib import Path

import click

from lab.base import terminal, versions
from lab.base.errors import BadInput
from lab.base.files import require_writable, write_atomically
from lab.base.i18n import t
from lab.base.saved import read_saved, require_saveable, write_saved
from lab.cli.base import Group, Session, command, shared_options
from lab.features.markers import lesson, names
from lab.features.markers.lesson import Mention
from lab.features.markers.measurements import Measurements, Renderer
from lab.features.markers.staleness import Review
from lab.render import layout
from lab.render.steps import scenario_json, step_lines
from lab.scenario import load, running
from lab.scenario.judge import Verdict
from lab.scenario.load import Scenario
from lab.scenario.running import StepResult
from lab.stand import engine as container_engine
from lab.stand.lifecycle import temporary_stand

lesson_command = Group("lesson", params=shared_options())


def _common(function: Callable[..., str]) -> Callable[..., str]:
    for parameter in (
        click.option(
            "--tolerance",
            metavar="PERCENT",
            type=click.IntRange(0, 1000),
            default=50,
            help="tolerance",
        ),
        click.option("--from", "source", metavar="FILE", type=Path, help="from"),
        click.option("--save", metavar="FILE", type=Path, help="save"),
        click.argument("paths", metavar="FILE...", nargs=-1, required=True, type=Path),
    ):
        function = parameter(function)
    return function


def _read(paths: tuple[Path, ...], save: Path | None) -> tuple[list[Mention], dict[str, Scenario]]:
    known = names.Names()
    distinct = {path.resolve(): path for path in paths}
    if save:
        require_saveable(save)
    return [
        each for path in distinct.values() for each in lesson.read(path, known)
    ], known.scenarios


def _measure(session: Session, scenarios: list[Scenario]) -> Measurements:
    for scenario in scenarios:
        running.require_programs(scenario)
    measured = {}
    with temporary_stand(session.stand) as stand:
        for scenario in scenarios:
            terminal.note(t("lesson.running", name=scenario.name))
            results = running.run(stand, scenario, session.verbose)
            measured[scenario.name] = {result.step.id: result.observation for result in results}
        found = versions.describe(container_engine.describe(stand.containers.api))
    return Measurements(format=1, versions=found, day=date.today(), scenarios=measured)


def _renderer(
    session: Session,
    scenarios: list[Scenario],
    source: Path | None,
    save: Path | None,
    skip_timings: bool = False,
) -> Renderer | Verdict:
    """Or the verdict, shown already, of a scenario whose numbers are not fit to print."""
    measurements = (
        read_saved(source, Measurements, "lab lesson update --save")
        if source
        else _measure(session, scenarios)
    )

    def is_fault(result: StepResult) -> bool:
        counted = (c for c in result.checks if not (skip_timings and c.kind == "slower_than"))
        return any(check.verdict != "match" for check in counted)

    judged = {scenario.name: measurements.results(scenario, source) for scenario in scenarios}
    for scenario in scenarios:
        results = list(judged[scenario.name].values())
        if faults := list(filter(is_fault, results)):
            session.document["scenarios"] = [scenario_json(scenario, results)]
            session.show(line for fault in faults for line in step_lines(fault, terminal.width()))
            _close(session, faults[0].verdict, t("lesson.scenario_failed", name=scenario.name))
            return faults[0].verdict
    if save:
        write_saved(save, measurements.model_dump(mode="json"))
    return Renderer(measurements, judged)


def _close(session: Session, verdict: str, words: str) -> str:
    session.show(layout.verdict(verdict, words, terminal.width()))
    return verdict


@command("update")
@_common
@click.option("--force", is_flag=True, help="force")
def update(
    session: Session,
    paths: tuple[Path, ...],
    save: Path | None,
    source: Path | None,
    tolerance: int,
    force: bool,
) -> str:
    mentions, scenarios = _read(paths, save)
    files = list(dict.fromkeys(each.source for each in mentions))
    for file in files:
        require_writable(file.path)
    renderer = _renderer(session, list(scenarios.values()), source, save)
    if not isinstance(renderer, Renderer):
        return renderer
    chosen = Review(mentions, renderer, tolerance / 100).to_rewrite(force)
    contents = {each: each.filled(renderer.lines(each)) for each in chosen}
    texts = {
        file: text for file in files if (text := lesson.rewritten(file, contents)) != file.text
    }
    for file in files:
        if not file.path.is_file() or file.path.read_bytes() != file.raw:
            raise BadInput("lesson.edited", path=file.path)
    write_atomically({file.path: file.encode(text) for file, text in texts.items()})

    session.document["updated"] = [str(file.path) for file in texts]
    for file, text in texts.items():
        name = str(file.path)
        moved = list(
            difflib.unified_diff(
                file.text.splitlines(), text.splitlines(), name, name, n=0, lineterm=""
            )
        )
        session.show([*layout.diff(moved, len(moved), 1000), ""])
    changed = ", ".join(session.document["updated"])
    return _close(
        session, "match", t("lesson.updated" if texts else "lesson.unchanged", files=changed)
    )


@command("check")
@_common
@click.option("--skip-timings", is_flag=True, help="skip_timings")
def check(
    session: Session,
    paths: tuple[Path, ...],
    save: Path | None,
    source: Path | None,
    tolerance: int,
    skip_timings: bool,
) -> str:
    mentions, scenarios = _read(paths, save)
    mentions = [
        m for m in mentions if m.target.scenario and not (skip_timings and m.target.is_timing)
    ]
    needed = [scenarios[name] for name in dict.fromkeys(each.target.scenario for each in mentions)]
    renderer = _renderer(session, needed, source, save, skip_timings)
    if not isinstance(renderer, Renderer):
        return renderer
    stale = Review(mentions, renderer, tolerance / 100, skip_timings).stale
    session.document["checked"] = len(mentions)
    session.document["stale"] = [
        {
            "file": str(each.mention.source.path),
            "line": each.line,
            "marker": each.mention.marker.name,
            "printed": each.printed,
            "measured": each.measured,
        }
        for each in stale
    ]
    for entry in session.document["stale"]:
        sides = [
            [t(f"lesson.{side}"), entry[side] or t("result.empty")]
            for side in ("printed", "measured")
        ]
        session.show(
            [
                f"{entry['file']}:{entry['line']}: {entry['marker']}",
                *layout.indent(layout.columns(sides), 2),
            ]
        )
    if any(each.is_timing for each in stale):
        session.show(layout.wrap(t("lesson.timings_group", percent=tolerance), terminal.width()))
    if stale:
        return _close(session, "mismatch", t("lesson.stale", count=len(stale)))
    return _close(session, "match", t("lesson.fresh", count=len(mentions)))


@command("markers")
@click.argument("references", metavar="[NAME|PATH]...", nargs=-1)
def markers(session: Session, references: tuple[str, ...]) -> str:
    found = {names.VERSIONS: names.Target("versions")}
    for reference in references or [each.name for each in load.listed("scenarios")]:
        start = reference.removesuffix(load.FILE_NAME).rstrip("/")
        found |= {
            start + rest: target for rest, target in names.targets(load.find(reference)).items()
        }
    session.document["markers"] = [
        {"name": name, "block": each.is_block} for name, each in found.items()
    ]
    rows = [
        [f"<!-- lab: {name} --><!-- /lab -->", t(f"lesson.kind_{each.kind}")]
        for name, each in found.items()
    ]
    session.show(
        [*layout.columns(rows), "", *layout.wrap(t("lesson.markers_hint"), terminal.width())]
    )
    return "ok"


for subcommand in (update, check, markers):
    lesson_command.add_command(subcommand)
