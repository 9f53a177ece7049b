"""`lab lesson update --accept`: changed counters become a scenario's new expectations."""

from dataclasses import dataclass

import yaml

from lab.core import assets
from lab.core.errors import BadInput
from lab.core.files import TextFile, read_text
from lab.core.observation import RUN
from lab.core.verdict import Verdict
from lab.lessons.page import LINE_END, Edit, splice
from lab.scenario import load
from lab.scenario.fields import ALL
from lab.scenario.judge import Check
from lab.scenario.load import Scenario
from lab.scenario.result import ScenarioResult, StepResult

_COUNTERS = ("ok", "changed", "skipped")


@dataclass(frozen=True)
class Accepted:
    file: TextFile
    text: str
    scenario: Scenario  # As that text defines it.
    steps: list[StepResult]  # Those whose counters changed.


def is_acceptable(result: StepResult) -> bool:
    """Only a count of tasks may move. A failure, an unread value or a broken claim may not."""
    observation = result.observation
    if result.verdict is not Verdict.MISMATCH or observation.get(RUN, "evaluated") != "yes":
        return False
    for check in result.mismatches:
        if not _is_only_a_count(check, result):
            return False
    for task in observation.tasks:
        if task.status in ("failed", "ignored", "unreachable"):
            return "exit" in result.step.expect.equals.get(RUN, {})
    return True


def _is_only_a_count(check: Check, result: StepResult) -> bool:
    if check.kind != "equals" or check.name not in _COUNTERS:
        return False
    if check.name == "changed" and "idempotent" in result.step.expect.claims:
        return False
    # "Something changes" and "a second run changes nothing" are claims, however they are counted.
    return check.name != "changed" or (
        check.actual != 0 and not (check.expected == 0 and _repeats(result))
    )


def _repeats(result: StepResult) -> bool:
    """Whether the same play has just been applied, with only readings since."""
    steps = result.scenario.definition.steps
    earlier = [step for step in steps[: steps.index(result.step)] if not step.probe]
    last, play = earlier[-1].play, result.step.play
    return bool(last and play and last.playbook == play.playbook and "--check" not in last.args)


def accept(scenario: Scenario, run: ScenarioResult) -> Accepted:
    path = scenario.folder / load.FILE_NAME
    if scenario.folder.is_relative_to(assets.SHIPPED / "demo") or scenario.swept_nodes:
        raise BadInput("lesson.shipped", name=scenario.name)
    file = read_text(path)
    root = yaml.compose(file.text, yaml.BaseLoader)
    assert root
    written = {_child(step, "id").value: step for step in _child(root, "steps").value}
    mismatches = [result for result in run.steps if not result.matches]
    edits: dict[tuple[int, int], str] = {}
    for result in mismatches:
        edits |= _edits(_child(_child(written[result.step.id], "expect"), "equals"), result, file)
    text = splice(file.text, [Edit(*span, words) for span, words in edits.items()])
    return Accepted(file, text, load.load(path, text), mismatches)


def _child(mapping: yaml.Node, name: str) -> yaml.Node:
    node: yaml.Node = next(value for key, value in mapping.value if key.value == name)
    return node


def _edits(equals: yaml.Node, result: StepResult, file: TextFile) -> dict[tuple[int, int], str]:
    """By the span of text that each replaces, so that comments and layout stay."""
    stated = result.step.expect.equals
    edits = {}
    new_rows: dict[str, list[str]] = {}
    for check in result.mismatches:
        row = check.row if check.name in stated.get(check.row, {}) else ALL
        values_under_all = set()
        for node in result.observation.nodes:
            if check.name not in stated.get(node, {}):
                values_under_all.add(result.observation.get(node, check.name))
        if row != ALL or len(values_under_all) == 1:
            scalar = _child(_child(equals, row), check.name)
            edits[scalar.start_mark.index, scalar.end_mark.index] = str(check.actual)
        else:
            new_rows.setdefault(check.row, []).append(f"{check.name}: {check.actual}")
    # A node that now differs from the others gets a row of its own, above the first.
    first = equals.value[0][0].start_mark
    newline = next(LINE_END.finditer(file.text))[0]
    separator = ", " if getattr(equals, "flow_style", False) else newline + " " * first.column
    inserted = ""
    for row, cells in new_rows.items():
        if row not in stated:
            inserted += f"{row}: {{{', '.join(cells)}}}{separator}"
    return edits | {(first.index, first.index): inserted}
