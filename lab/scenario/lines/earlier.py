"""Results that are held against an earlier step: what stayed, what changed, how much slower."""

from lab.core.i18n import counted, t
from lab.core.verdict import Verdict
from lab.render import layout
from lab.scenario.lines.view import Figure, View, flagged, mismatches


def comparison_lines(view: View, kind: str) -> None:
    step, checks = view.result.step, view.checks(kind)
    if not checks:
        return
    comparison, should_stay = getattr(step.expect, kind), kind == "same_as"
    if should_stay and not comparison.values:  # Everything is compared: show only what moved.
        moved = mismatches(checks)
        wanted = t("result.compared", count=len(checks), moved=0)
        line = t("result.compared", count=len(checks), moved=len(moved))
        view.add([wanted], [flagged(line, ["0"] if moved else [])])
        checks = moved
    changed = str(comparison.means or t("result.changed"))
    stayed = t("result.stayed_rightly" if should_stay else "result.stayed")
    expected, actual = [], []
    for check in checks:
        name = view.title(check.row, check.name)
        outcome = stayed if str(check.expected) == str(check.actual) else changed
        outcome = t("result.not_read") if check.verdict is Verdict.UNMEASURED else outcome
        before = view.value(comparison.step, check.row, check.name)
        after = view.value(step.id, check.row, check.name)
        if should_stay and not step.varies(check.name):
            expected.append([f"{name}:", before])
            actual.append([f"{name}:", after, f"({outcome})"])
        else:
            expected.append([f"{name}:", t("result.stayed") if should_stay else changed])
            actual.append([t("result.before", name=name), before])
            actual.append([t("result.after", name=name), after, f"({outcome})"])
    view.add(layout.columns(expected), layout.columns(actual))


def timing(view: View) -> None:
    result, slower = view.result, view.result.step.expect.slower_than
    rows = []
    for step in result.scenario.definition.steps:
        if step.id in (result.step.id, slower and slower.step):
            nodes = counted("result.nodes", result.node_count(step.id))
            figure = Figure("ms", step.id, str(result.observations[step.id].milliseconds))
            time = t("result.ms", ms=view.write(figure))
            rows.append([f"{step.label or step.title}, {nodes}:", time])
    view.add([], layout.columns(rows, 3))
    for check in view.checks("slower_than"):
        times = counted("result.times", float(check.actual or 0))
        wanted = t("result.at_least", times=counted("result.times", float(check.expected or 0)))
        line = t("result.slower", times=view.write(Figure("times", result.step.id, times)))
        view.add([wanted], [flagged(line, [wanted] if mismatches([check]) else [])])
