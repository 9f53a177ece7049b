"""`lab lesson markers`: the names, with their values where those were measured."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lab.core import i18n
from lab.core.files import TextFile
from lab.core.i18n import t
from lab.core.result import Result
from lab.core.session import Session
from lab.lessons import measurements, names, numerals
from lab.lessons.common import Options, Unfit, measure, saved_among
from lab.lessons.lesson import Mention
from lab.lessons.markers import Marker
from lab.lessons.names import Target, slug, task_name
from lab.lessons.renderer import Renderer
from lab.lessons.sweep import lesson_scenario
from lab.render import layout, markdown, plays
from lab.scenario import load
from lab.scenario.commands import EXPERIMENTS
from lab.scenario.result import StepResult


@dataclass
class MarkerList(Result):
    targets: dict[str, Target]
    values: dict[str, str] = field(default_factory=dict)

    def fields(self) -> dict[str, Any]:
        markers = []
        for name, target in self.targets.items():
            markers.append({"name": name, "block": target.is_block, "value": self.values.get(name)})
        return {"markers": markers}

    def lines(self, width: int) -> list[str]:
        rows = []
        for name, target in self.targets.items():
            value = "" if target.is_block else markdown.escape(self.values.get(name, ""))
            kind = "" if value else t(f"lesson.kind_{target.kind}")
            rows.append([f"<!-- lab: {name} -->{value}<!-- /lab -->", kind])
        hint = t("lesson.markers_hint" if rows else "lesson.no_such_value")
        return [*layout.columns(rows), "", *layout.wrap(hint, width)]


def with_values(targets: dict[str, Target], renderer: Renderer, wanted: str | None) -> MarkerList:
    """With `wanted`, only the single values that equal it."""
    result = MarkerList({})
    for name, target in _with_measured_names(targets, renderer).items():
        value = _measured_value(name, target, renderer)
        if wanted is None or (value and not target.is_block and _is_same(value, wanted)):
            result.targets[name] = target
            result.values |= {name: value} if value else {}
    return result


def _with_measured_names(targets: dict[str, Target], renderer: Renderer) -> dict[str, Target]:
    """A play that has run shows the names of its hosts and tasks."""
    expanded = {}
    for name, target in targets.items():
        result = renderer.steps.get(target.scenario, {}).get("".join(target.steps))
        if not (result and target.kind == "status"):
            expanded[name] = target
        if result and target.kind == "tasks":
            reference = name.removesuffix(f".{result.step.id}.tasks")
            for rest, found in _targets_of_hosts(result).items():
                expanded[reference + rest] = found
    return expanded


def _targets_of_hosts(result: StepResult) -> dict[str, Target]:
    scenario, step, by_name = result.scenario.name, result.step.id, {}
    tasks = [slug(each[0].name) for each in plays.group_by_task(result.observation.tasks)]
    for host in result.observation.hosts:
        for counter in ("ok", "changed"):
            target = Target("value", scenario, (step,), (host, counter))
            by_name[names.value_name(step, host, counter)] = target
        for place, task in enumerate(tasks, 1):
            part = task if tasks.count(task) == 1 and not task.isdecimal() else str(place)
            by_name[task_name(step, host, part)] = Target("status", scenario, (step,), (host, part))
    return by_name


def _measured_value(name: str, target: Target, renderer: Renderer) -> str:
    saved = renderer.steps.get(target.scenario, {})
    if target.scenario and not (target.steps and saved.keys() >= set(target.steps)):
        return ""
    nowhere = TextFile(Path(), b"", "utf-8", "", "")
    mention = Mention(nowhere, i18n.language, Marker(name, 0, 0, 0, "", ""), target)
    return "\n".join(renderer.lines(mention)) if target.is_block else renderer.figure(mention).text


def _is_same(value: str, wanted: str) -> bool:
    """A number may be asked for as the lesson has it: in groups, or as a word."""
    for language in i18n.LANGUAGES:
        numeral = numerals.read(wanted.strip(), language)
        if numeral and value.replace(",", ".") == f"{numeral.amount:.12g}":
            return True
    return value.casefold() == wanted.strip().casefold()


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
        sweep = lesson_scenario(load.find("scale"), 10)
        for rest, target in names.sweep_targets(sweep).items():
            targets[sweep.name + rest] = target
    if not (source or value):
        return MarkerList(targets)
    if not references:
        saved = measurements.saved_names(source) if source else EXPERIMENTS
        scenarios = {name: each for name, each in scenarios.items() if name in saved}
    options = Options([], None, source, skip_timings=True)
    measured = measure(session, list(saved_among(scenarios, source).values()), options)
    if isinstance(measured, Unfit):
        return measured
    return with_values(targets, measured[0], value)
