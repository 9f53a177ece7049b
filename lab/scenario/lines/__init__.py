"""A step's result lines, expected and actual. The screen and the lessons both print these."""

from lab.core.observation import RUN, SUMMARY
from lab.scenario.lines import earlier, values
from lab.scenario.lines.view import View, Write, as_measured, mismatches
from lab.scenario.result import StepResult


def sides(result: StepResult, width: int, write: Write = as_measured) -> View:
    view, step = View(result, width, write), result.step
    on_nodes = view.checks("equals", result.observation.nodes)
    if step.expect.slower_than or step.id in result.scenario.definition.timing_bases:
        earlier.timing(view)
        on_nodes = on_nodes if mismatches(on_nodes) else []
    if step.probe:
        values.probe(view, on_nodes, view.checks("equals", [SUMMARY]))
    elif step.play:
        values.recap(view, on_nodes)
    else:
        values.plain(view, on_nodes)
    values.contained(view)
    earlier.comparison_lines(view, "same_as")
    earlier.comparison_lines(view, "differs_from")
    run_checks = view.checks("equals", [RUN])
    has_more_to_show = bool(view.actual) or len(run_checks) > 1
    for check in run_checks:
        is_success = check.name == "exit" and check.expected == check.actual == 0
        if not (is_success and has_more_to_show):
            values.plain(view, [check])
    return view
