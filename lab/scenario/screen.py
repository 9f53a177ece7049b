"""A scenario's steps on the screen. What went as expected is brief; a mismatch gets the room."""

from collections import defaultdict
from dataclasses import replace
from itertools import zip_longest

from lab.core import assets
from lab.core.i18n import some_of, t
from lab.core.observation import RUN, SUMMARY, Observation
from lab.core.terminal import Styled
from lab.render import commands, layout, plays, properties
from lab.scenario.judge import Check
from lab.scenario.lines import View, as_measured, contained, sides
from lab.scenario.load import Scenario
from lab.scenario.model import Step
from lab.scenario.result import ScenarioResult, StepResult

MARGIN = 2
GAP = 4
MOST_OUTPUT_LINES = 20


def title(scenario: Scenario, width: int, words: str = "") -> list[str]:
    """Draw the scenario's name with its title, or with these words in the title's place."""
    words = words or str(scenario.definition.title)
    lines = layout.wrap(f"{scenario.name}: {words}", width, style="bold")
    root = assets.lesson_root(scenario.folder)
    if root and root != assets.SHIPPED:
        lines += layout.wrap(t("scenario.own_files", path=root / "demo"), width)
    return lines


def heading(scenario: Scenario, step: Step, command_lines: list[str], width: int) -> list[str]:
    steps = scenario.definition.steps
    number = f"[{steps.index(step) + 1}/{len(steps)}] "
    lines = layout.wrap(str(step.title), width, number, "bold")
    for command in command_lines:
        lines += commands.shown(command, width)
    return lines


def step_lines(
    result: StepResult, screen_width: int, in_full: bool = False, shows_debug: bool = False
) -> list[str]:
    """Draw a step: its title and commands, and as much of its result as is worth reading."""
    width = screen_width - MARGIN
    command_lines = result.observation.commands
    if only_prepares(result) and not in_full:
        if result.scenario.definition.exercise:
            # A script that breaks the nodes would tell the student what they are meant to find.
            command_lines = [command for command in command_lines if "\n" not in command]
        return heading(result.scenario, result.step, command_lines, screen_width)

    lines = heading(result.scenario, result.step, command_lines, screen_width)
    step = result.step
    if step.show and result.matches and not (step.expect.is_stated or step.explain or in_full):
        return [*lines, *layout.indent(layout.fit(output(result), width), MARGIN)]

    details = evidence(result, width, shows_debug)
    body = [
        *_tasks(result, width, in_full, has_evidence=bool(details)),
        *output(result),
        *expected_and_actual(result, width, in_full),
        *details,
        *closing(result, width),
    ]
    lines += layout.indent(layout.fit(body, width), MARGIN)
    if in_full or not result.matches:
        lines.append("")
    return lines


def only_prepares(result: StepResult) -> bool:
    """Tell whether the step went well and is there only for the sake of later steps."""
    step = result.step
    definition = result.scenario.definition
    has_result = step.expect.is_stated or step.show or step.id in definition.timing_bases
    if has_result or not result.matches:
        return False
    # A probe that no later step compares with is there to be looked at.
    return not step.probe or definition.is_compared_with(step)


def _tasks(result: StepResult, width: int, in_full: bool, has_evidence: bool) -> list[str]:
    observation = result.observation
    if in_full:
        return plays.task_table(observation, width)
    says_no_more_than_the_recap = len({task.status for task in observation.tasks}) == 1
    if result.matches and (has_evidence or says_no_more_than_the_recap):
        return []
    return plays.brief_task_table(observation, width)


def output(result: StepResult) -> list[str]:
    lines = []
    if result.step.show:
        for row, values in result.observation.values.items():
            start = "| " if row == RUN else f"{row} | "
            for line in str(values.get("output") or "").splitlines():
                lines.append(start + line)
    return layout.at_most(lines, MOST_OUTPUT_LINES)


def expected_and_actual(result: StepResult, width: int, in_full: bool) -> list[str]:
    """Draw the expected and the actual lines, side by side where they fit."""
    view = sides(result, width - 2)
    equal_nodes = []
    if result.matches and not in_full:
        equal_nodes = nodes_like_the_first(result)
    if equal_nodes:
        view = sides(keep_row(result, result.observation.nodes[0]), width - 2)
    if not view.expected:
        return view.actual
    beside = side_by_side(view, width)
    if beside and not equal_nodes:
        return beside
    if not result.matches:
        return one_above_the_other(view)
    words = t("result.as_expected")
    if equal_nodes:
        words = t("result.as_expected_on_all", nodes=some_of(equal_nodes))
    if view.checks("slower_than"):
        words += f" ({view.expected[-1]})"
    return [Styled(f"{words}:", "dim"), *layout.indent(view.actual, 2)]


def unmet_checks(result: StepResult) -> list[str]:
    """Write one line for each wrong value, however many nodes share it."""
    result = replace(result, checks=_in_readers_words(result))
    view = sides(result, 100)
    rows_by_line: dict[str, list[str]] = {}
    in_long_texts = []
    for check in result.mismatches:
        if check.kind in ("module", "role", "claim"):  # These get a sentence.
            continue
        is_search = check.kind in ("contains", "lacks")
        if is_search and (properties.is_long(check.actual) or result.step.play):
            in_long_texts.append(check)
            continue
        actual, expected = _format_values(check)
        if check.kind == "differs_from":
            expected = t("result.other_than", value=expected)
        elif check.kind == "same_as" and check.actual is not None:
            expected = t("result.as_before", value=expected)
        elif is_search:
            key = "result.text_with" if check.kind == "contains" else "result.text_without"
            expected = t(key, text=expected)
        name = view.title(check.row, check.name).removeprefix(f"{check.row} ")
        line = f"{name}: {actual}   {t('result.wanted', value=expected)}"
        rows_by_line.setdefault(line, []).append(check.row)
    lines = []
    for line, rows in rows_by_line.items():
        lines.append(line if rows == [RUN] else f"{some_of(rows)}: {line}")
    texts = View(replace(result, checks=in_long_texts), 100, as_measured)
    contained(texts)
    return lines + list(dict.fromkeys(texts.actual))


def _in_readers_words(result: StepResult) -> list[Check]:
    """List the mismatches in the order of the readings, with a probe's own words translated."""
    readings = result.step.probe.read if result.step.probe else {}
    checks = []
    for name, reading in readings.items():
        for check in result.mismatches:
            if check.name == name:
                expected = properties.translate(check.expected, reading.shell_line)
                actual = properties.translate(check.actual, reading.shell_line)
                checks.append(replace(check, expected=expected, actual=actual))
    return checks + [check for check in result.mismatches if check.name not in readings]


def _format_values(check: Check) -> tuple[str, str]:
    """Format the actual and the expected value. Long ones are quoted, to show how they differ."""
    is_long = properties.is_long(check.actual) or properties.is_long(check.expected)
    if is_long and check.actual is not None:
        actual = layout.shorten(repr(check.actual), 160)
        expected = layout.shorten(repr(check.expected), 160)
        if actual != expected:
            return actual, expected
    return properties.brief(check.actual), properties.brief(check.expected)


def one_above_the_other(view: View) -> list[str]:
    expected = [Styled(t("result.expected"), "dim"), *layout.indent(view.expected, 2)]
    return [*expected, Styled(t("result.actual"), "dim"), *layout.indent(view.actual, 2)]


def side_by_side(view: View, width: int, gap: int = GAP) -> list[str]:
    """Draw the expected lines beside the actual ones, or nothing if they do not fit."""
    left = [Styled(t("result.expected"), "dim"), *view.expected]
    right = [Styled(t("result.actual"), "dim"), *view.actual]
    column = max(layout.widest(left) + gap, 28)
    if column + layout.widest(right) > width:
        return []
    lines = []
    for expected, actual in zip_longest(left, right, fillvalue=""):
        lines.append(layout.restyled(actual, (layout.pad(expected, column) + actual).rstrip()))
    return lines


def nodes_like_the_first(result: StepResult) -> list[str]:
    """List the other nodes, if each would only repeat the first node's lines."""
    step = result.step
    nodes = result.observation.nodes
    is_one_table = step.probe and (step.expect.equals or not step.expect.comparisons)
    is_one_count = step.expect.same_as and not step.expect.same_as.values
    if len(nodes) < 3 or is_one_table or is_one_count or step.expect.slower_than:
        return []
    checks: dict[str, list[object]] = defaultdict(list)
    for check in result.checks:
        # A value that varies between runs counts as the same on every node.
        value = step.varies(check.name) or check.actual
        checks[check.row].append((check.kind, check.name, value))
    first = checks[nodes[0]]
    if first and all(checks[node] == first for node in nodes):
        return nodes[1:]
    return []


def keep_row(result: StepResult, row: str) -> StepResult:
    """Copy the result with only the checks of one row and those that belong to no node."""
    kept = [check for check in result.checks if check.row in (row, RUN, SUMMARY)]
    return replace(result, checks=kept)


def closing(result: StepResult, width: int) -> list[str]:
    """Draw the step's verdict, with its explanation or its advice."""
    step = result.step
    observation = result.observation
    if result.matches:
        return layout.verdict(result.verdict, str(step.explain or ""), width)
    words = str(step.advice or t("result.default_advice"))
    if result.scenario.definition.exercise:
        words = result.authors_advice
    elif claim := result.failed_claim:
        return layout.verdict(result.verdict, claim.cure, width, is_crash=True)
    if observation.locked_out:
        words = t("play.locked_out", nodes=some_of(observation.locked_out))
    return layout.verdict(result.verdict, words, width, is_crash=result.has_crashed)


def takeaway(run: ScenarioResult, width: int) -> list[str]:
    """Repeat the lines that the scenario names as its result, which may have scrolled away."""
    results = {result.step.id: result for result in run.steps}
    lines = []
    for name in run.scenario.definition.takeaway:
        step_id, _, row = name.partition(".")
        result = results[step_id]
        if row:
            result = keep_row(result, row)
        if row == SUMMARY:
            lines.append(f"{result.step.label or result.step.title}:")
            lines += layout.indent(properties.counts(result.observation.values[row])[:3], 2)
        else:
            lines += sides(result, width - MARGIN).actual
    return layout.indent(layout.fit(lines, width - MARGIN), MARGIN)


def evidence(result: StepResult, width: int, shows_debug: bool = False) -> list[str]:
    """Show errors and the diffs that were asked for, and on a mismatch all that its nodes did."""
    step = result.step
    observation = result.observation
    if step.probe:
        return properties.unread(observation, step.probe.labels)
    if claim := result.failed_claim:
        if result.proof:
            return list(claim.evidence) or [claim.summary]
        return [t("result.claim_failed", summary=claim.summary), *claim.evidence]
    if wrong := _wrong_modules_and_roles(result):
        return wrong
    failed_rows = {check.row for check in result.mismatches}
    wants_diff = bool(step.play and "--diff" in step.play.args)
    tasks = []
    for task in observation.tasks:
        has_failed = task.status in ("failed", "unreachable")
        is_suspect = failed_rows & {task.host, RUN} and task.status != "ok"
        is_asked_for = (wants_diff and task.diff) or (shows_debug and task.is_debug_output)
        if has_failed or is_asked_for or (is_suspect and not result.has_crashed):
            tasks.append(task)
    changes = observation.changes if failed_rows or wants_diff else []
    errors = [] if step.show and result.matches else _errors(observation)
    return [*plays.task_details(tasks, width), *plays.file_changes(changes), *errors]


def _wrong_modules_and_roles(result: StepResult) -> list[str]:
    """Name what was required and not used, and the tasks that used a forbidden module."""
    if result.has_crashed:  # The play may have failed before it reached a required module.
        return []
    lines = []
    for check in result.mismatches:
        if check.kind == "role":
            lines.append(t("result.role_missing", name=check.name))
        if check.kind != "module":
            continue
        if check.expected == "yes":
            lines.append(t("result.module_missing", name=check.name))
            continue
        short_name = check.name.rpartition(".")[2]
        for task in result.observation.tasks:
            if task.short_module == short_name and task.status != "skipped":
                words = t("result.module_forbidden", task=task.name, name=check.name)
                lines.append(f"{task.place}: {words}")
    return list(dict.fromkeys(lines))


def _errors(observation: Observation) -> list[str]:
    nodes_by_error: dict[str, list[str]] = {}
    for row, problems in observation.problems.items():
        nodes_by_error.setdefault(problems["exit"], []).append(row)
    lines = []
    for error, rows in nodes_by_error.items():
        start = "" if rows == [RUN] else f"{some_of(rows)}: "
        lines += (start + error).splitlines()
    return layout.at_most(lines, 16)
