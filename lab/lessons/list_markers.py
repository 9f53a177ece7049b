"""`lab lesson markers`: the names, with their values where those were measured."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from lab.core import i18n
from lab.core.files import TextFile
from lab.core.i18n import t
from lab.core.result import Result
from lab.lessons import numerals
from lab.lessons.lesson import Mention
from lab.lessons.markers import Marker
from lab.lessons.names import Target, slug
from lab.lessons.renderer import Renderer
from lab.render import layout, markdown, plays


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
    for name, target in _with_named_tasks(targets, renderer).items():
        value = _measured_value(name, target, renderer)
        if wanted is None or (value and not target.is_block and _is_same(value, wanted)):
            result.targets[name] = target
            result.values |= {name: value} if value else {}
    return result


def _with_named_tasks(targets: dict[str, Target], renderer: Renderer) -> dict[str, Target]:
    expanded = {}
    for name, target in targets.items():
        step = renderer.steps.get(target.scenario, {}).get("".join(target.steps))
        if target.kind != "status" or not step:
            expanded[name] = target
            continue
        tasks = [slug(each[0].name) for each in plays.group_by_task(step.observation.tasks)]
        for place, task in enumerate(tasks, 1):
            part = task if tasks.count(task) == 1 and not task.isdecimal() else str(place)
            expanded[name.removesuffix("1") + part] = replace(target, cell=(target.cell[0], part))
    return expanded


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
