"""A step on the screen, and in JSON."""

from dataclasses import asdict
from itertools import zip_longest
from typing import Any

from lab.base.i18n import t
from lab.base.terminal import Styled
from lab.facts.observation import RUN, Observation
from lab.measure.probes.definition import labels
from lab.render import layout, plays, properties, results
from lab.render.results.view import View
from lab.scenario.load import Scenario
from lab.scenario.running import StepResult, verdict_of

MARGIN = 6
GAP = 4


def heading(number: int, total: int, title: str, commands: list[str]) -> list[str]:
    # Commands are never wrapped or indented inside, so that they can be pasted.
    shown = layout.indent([Styled(f"$ {command}", "cyan") for command in commands], MARGIN)
    return [Styled(f"[{number}/{total}] {title}", "bold"), *shown, ""]


def side_by_side(sides: View, width: int) -> list[str]:
    left = [Styled(t("result.expected"), "dim"), *sides.expected]
    right = [Styled(t("result.actual"), "dim"), *sides.actual]
    column = max(layout.widest(left) + GAP, 28)
    if column + layout.widest(right) > width:
        return [left[0], *layout.indent(left[1:], 2), right[0], *layout.indent(right[1:], 2)]
    return [
        layout.restyled(actual, (layout.pad(expected, column) + actual).rstrip())
        for expected, actual in zip_longest(left, right, fillvalue="")
    ]


def step_lines(result: StepResult, screen_width: int) -> list[str]:
    step, seen, steps = result.step, result.observation, result.scenario.definition.steps
    width = screen_width - MARGIN
    words = step.explain if result.verdict == "match" else step.advice
    fallback = "" if result.verdict == "match" else t("result.default_advice")
    body = layout.paragraphs(
        plays.task_table(seen, width),
        side_by_side(results.sides(result, width - 2), width),
        evidence(result, width),
        layout.verdict(result.verdict, str(words or fallback), width),
    )
    top = heading(steps.index(step) + 1, len(steps), str(step.title), seen.commands)
    return top + layout.indent(body, MARGIN)


def evidence(result: StepResult, width: int) -> list[str]:
    """Errors and asked-for diffs always; on a mismatch, all that the odd nodes did."""
    step, seen = result.step, result.observation
    if step.probe:
        return properties.unread(seen, labels(result.scenario.probes[step.id]))
    odd = {check.row for check in result.checks if check.verdict != "match"}
    wants_diff = bool(step.play and "--diff" in step.play.args)
    tasks = [
        task
        for task in seen.tasks
        if task.status in ("failed", "unreachable")
        or (odd & {task.host, RUN} and task.status != "ok")
        or (wants_diff and task.diff)
    ]
    changes = seen.changes if odd or wants_diff else []
    return [*plays.task_details(tasks, width), *plays.file_changes(changes), *_errors(seen)]


def _errors(seen: Observation) -> list[str]:
    lines = [line for row in seen.problems.values() for line in row["exit"].splitlines()]
    return layout.at_most(lines, 16)


def observation_json(seen: Observation) -> dict[str, Any]:
    task_keys = ("name", "host", "status", "module", "source", "message", "diff")
    return {
        "commands": seen.commands,
        "ms": seen.milliseconds,
        "actual": seen.values,
        "problems": seen.problems,
        "tasks": [{key: getattr(task, key) for key in task_keys} for task in seen.tasks],
        "changes": [asdict(change) for change in seen.changes],
    }


def step_json(result: StepResult) -> dict[str, Any]:
    return {
        "id": result.step.id,
        "action": result.step.action,
        "status": result.verdict,
        **observation_json(result.observation),
        "checks": [asdict(check) for check in result.checks],
    }


def scenario_json(scenario: Scenario, done: list[StepResult]) -> dict[str, Any]:
    is_complete = len(done) == len(scenario.definition.steps)
    return {
        "name": scenario.name,
        "path": str(scenario.folder),
        "status": verdict_of(done) if is_complete else "unmeasured",
        "steps": [step_json(result) for result in done],
    }
