"""A step's result lines, expected and actual. The screen and the lessons both print these."""

from lab.facts.observation import RUN, SUMMARY
from lab.render.results import earlier, values
from lab.render.results.view import View, Write, as_measured, wrong
from lab.scenario.result import StepResult


def sides(result: StepResult, width: int, write: Write = as_measured) -> View:
    view, step = View(result, width, write), result.step
    equals = view.checks("equals")
    on_nodes = [check for check in equals if check.row in result.observation.nodes]
    if step.expect.slower_than or step.id in result.scenario.definition.timing_bases:
        earlier.timing(view)
        on_nodes = on_nodes if wrong(on_nodes) else []
    if step.probe:
        values.probe(view, on_nodes, [check for check in equals if check.row == SUMMARY])
    elif step.play:
        values.recap(view, on_nodes)
    else:
        values.plain(view, on_nodes)
    values.contained(view)
    earlier.since(view, "same_as")
    earlier.since(view, "differs_from")
    of_run = [check for check in equals if check.row == RUN]
    if view.actual or len(of_run) > 1:  # Success goes without saying where there is more to show.
        of_run = [c for c in of_run if not (c.name == "exit" and c.expected == c.actual == 0)]
    values.plain(view, of_run)
    return view
