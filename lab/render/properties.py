"""Properties across nodes: the lesson's table, or groups of equal values when that does not fit."""

import hashlib
from collections.abc import Mapping
from itertools import chain

from lab.core import agreement
from lab.core.diff import changed_lines
from lab.core.i18n import counted, some_of, t
from lab.core.observation import Observation, Value
from lab.core.terminal import Styled, printable
from lab.render import layout

MOST_NODE_COLUMNS = 6
MOST_GROUPS = 4
CELL_WIDTH = 40


def is_long(value: Value | float) -> bool:
    return "\n" in str(value) or len(printable(str(value))) > CELL_WIDTH


def brief(value: Value | float) -> str:
    """A value in one short line. Two that differ never look alike."""
    if value is None:
        return "?"
    text = str(value)
    if not is_long(text):
        return text.replace("\t", "\\t") or t("result.empty")
    digest = hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:6]
    lines = text.count("\n") + 1
    return f"{counted('result.lines', lines) if lines > 1 else layout.shorten(text, 31)} #{digest}"


def values_with_nodes(column: dict[str, Value]) -> str:
    """As in "8080 (node1, node2); 8081 (node3)"."""
    return "; ".join(
        f"{brief(value)} ({some_of(nodes)})" for value, nodes in agreement.groups(column)
    )


def marks(states: Mapping[str, agreement.State]) -> dict[str, str]:
    marks = {}
    for name, state in states.items():
        if state != "same":
            marks[name] = t(f"result.mark_{state}")
    return marks


def table(
    observation: Observation, labels: Mapping[str, str], marked: Mapping[str, str], width: int
) -> list[str]:
    """A column for each node where that fits, or else a row for each value."""
    rows = _node_rows(observation, labels, marked, span=False)
    if layout.widest(layout.columns(rows)) > width:
        rows = _node_rows(observation, labels, marked, span=True)
    if layout.widest(layout.columns(rows)) > width or len(observation.nodes) > MOST_NODE_COLUMNS:
        rows = _value_rows(observation, labels, marked)
    lines = []
    for line, row in zip(layout.columns(rows), rows, strict=True):
        lines.append(Styled(line, "yellow") if row[-1] in marked.values() else line)
    return lines


def _node_rows(
    observation: Observation, labels: Mapping[str, str], marked: Mapping[str, str], span: bool
) -> list[list[str]]:
    """With `span`, a value that all nodes share is written once, across their columns."""
    rows = [[t("result.property"), *observation.nodes, ""]]
    for name in observation.properties:
        cells = []
        for node, value in observation.column(name).items():
            cells.append(brief(value) if name in observation.values[node] else "-")
        if span and len(set(cells)) == 1 and name not in marked:
            rows.append([labels.get(name, name), t("result.on_all", value=cells[0])])
        else:
            rows.append([labels.get(name, name), *cells, marked.get(name, "")])
    return rows


def _value_rows(
    observation: Observation, labels: Mapping[str, str], marked: Mapping[str, str]
) -> list[list[str]]:
    rows = [[t("result.property"), t("result.value"), t("result.where"), ""]]
    for name in observation.properties:
        column = {}
        for node in observation.nodes:
            if name in observation.values[node]:
                column[node] = observation.get(node, name)
        groups = agreement.groups(column)
        # A dead host would add a row to every property; the lines below the table name it once.
        groups = [group for group in groups if group[0] is not None] or groups
        for place, (value, nodes) in enumerate(groups[:MOST_GROUPS]):
            is_majority = place == 0 and len(nodes) > max(2, len(observation.nodes) / 2)
            where = counted("result.nodes", len(nodes)) if is_majority else some_of(nodes)
            # The mark stands once, beside the first odd one out.
            mark = marked.get(name, "") if place == min(1, len(groups) - 1) else ""
            rows.append(["" if place else labels.get(name, name), brief(value), where, mark])
        if rest := list(chain(*dict(groups[MOST_GROUPS:]).values())):
            rows.append(["", t("result.other_values"), some_of(rest), ""])
    return rows


def counts(summary: Mapping[str, Value]) -> list[str]:
    lines = []
    for name in agreement.COUNTS:
        if name in summary and (summary[name] or name != "unknown"):
            lines.append(t(f"result.count_{name}", count=summary[name]))
    if summary.get("drifted") == 0 and not summary.get("unknown"):
        lines.append(t("result.no_drift"))
    return lines


def difference(before: Value, after: Value) -> list[str]:
    lines = changed_lines(str(before), str(after))
    # Lines that only moved, or differ in characters that a terminal hides, still need showing.
    return layout.diff(lines or [f"-{before!a}", f"+{after!a}"], 6)


def long_differences(observation: Observation, labels: Mapping[str, str]) -> list[str]:
    """For values too long for the table: each odd group against the commonest value."""
    lines = []
    for name in observation.properties:
        groups = [
            group for group in agreement.groups(observation.column(name)) if group[0] is not None
        ]
        for value, nodes in groups[1:3]:
            usual, usual_nodes = groups[0]
            if is_long(value) or is_long(usual):
                label = labels.get(name, name)
                lines.append(
                    t("result.against", label=label, odd=some_of(nodes), usual=usual_nodes[0])
                )
                lines += layout.indent(difference(usual, value), 2)
    return lines


def unread(observation: Observation, labels: Mapping[str, str]) -> list[str]:
    """Why values are missing: one line a cause, however many hosts share it."""
    causes: dict[tuple[str, str], list[str]] = {}
    for node, problems in observation.problems.items():
        whole_node = (
            len(problems) == len(observation.properties) > 1 and len({*problems.values()}) == 1
        )
        shown = list(problems.items())[: 1 if whole_node else None]
        for name, reason in shown:
            what = "" if whole_node else f", {labels.get(name, name)}"
            causes.setdefault((what, " ".join(reason.split())), []).append(node)
    lines = []
    for (what, why), nodes in causes.items():
        lines.append(layout.shorten(f"? {some_of(nodes)}{what}: {why}", 400))
    return [Styled(line, "yellow") for line in layout.at_most(lines, 12)]
