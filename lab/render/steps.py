"""A scenario's steps on the screen."""

from itertools import zip_longest

from lab.base import assets
from lab.base.i18n import t
from lab.base.terminal import Styled
from lab.facts.observation import RUN, Observation
from lab.render import layout, plays, properties, results
from lab.render.results.view import View
from lab.scenario.fields import Text
from lab.scenario.load import Scenario
from lab.scenario.result import StepResult

MARGIN = 6
GAP = 4


def title(scenario: Scenario, width: int) -> list[str]:
    lines = layout.wrap(f"{scenario.name}: {scenario.definition.title}", width, style="bold")
    root = assets.lesson_root(scenario.folder)
    if root and root != assets.SHIPPED:
        lines.append(t("scenario.own_files", path=root / "demo"))
    return lines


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


def step_lines(result: StepResult, screen_width: int, shows_debug: bool = False) -> list[str]:
    step, seen, steps = result.step, result.observation, result.scenario.definition.steps
    width = screen_width - MARGIN
    words = step.explain if result.matches else step.advice
    if seen.locked_out:
        words = Text.of_message("play.locked_out", nodes=properties.some_of(seen.locked_out))
    fallback = "" if result.matches else t("result.default_advice")
    body = layout.paragraphs(
        plays.task_table(seen, width),
        side_by_side(results.sides(result, width - 2), width),
        evidence(result, width, shows_debug),
        layout.verdict(result.verdict, str(words or fallback), width),
    )
    top = heading(steps.index(step) + 1, len(steps), str(step.title), seen.commands)
    return top + layout.indent(body, MARGIN)


def evidence(result: StepResult, width: int, shows_debug: bool) -> list[str]:
    """Errors and asked-for diffs always; on a mismatch, all that the odd nodes did."""
    step, seen = result.step, result.observation
    if step.probe:
        return properties.unread(seen, step.probe.labels)
    odd = {check.row for check in result.checks if not check.matches}
    wants_diff = bool(step.play and "--diff" in step.play.args)
    tasks = [
        task
        for task in seen.tasks
        if task.status in ("failed", "unreachable")
        or (odd & {task.host, RUN} and task.status != "ok")
        or (wants_diff and task.diff)
        or (shows_debug and task.module == "debug" and task.message)
    ]
    changes = seen.changes if odd or wants_diff else []
    return [*plays.task_details(tasks, width), *plays.file_changes(changes), *_errors(seen)]


def _errors(seen: Observation) -> list[str]:
    lines = [line for row in seen.problems.values() for line in row["exit"].splitlines()]
    return layout.at_most(lines, 16)
