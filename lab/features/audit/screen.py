"""An audit on the screen and in Markdown."""

from typing import TYPE_CHECKING

from lab.base.i18n import t
from lab.facts import drift
from lab.features.audit.baseline import Comparison
from lab.measure.probes.definition import labels
from lab.render import layout, markdown, properties
from lab.render.properties import brief, some_of

if TYPE_CHECKING:
    from lab.features.audit.report import Report


def _since_baseline(comparison: Comparison, names: dict[str, str]) -> list[str]:
    alike: dict[tuple[str, str, str], list[str]] = {}
    for move in comparison.moves:
        alike.setdefault((move.property, move.before, move.now), []).append(move.host)
    lines = []
    for (name, before, now), hosts in alike.items():
        lines.append(f"{names[name]}, {some_of(hosts)}: {brief(before)} -> {brief(now)}")
        if properties.is_long(before) or properties.is_long(now):
            lines += layout.indent(properties.difference(before, now), 2)
    lines = [
        t("audit.moved" if lines else "audit.unmoved"),
        *layout.indent(layout.at_most(lines, 40), 2),
    ]
    gaps: dict[tuple[str, str], list[str]] = {}
    for name, hosts in comparison.not_compared.items():
        unread = comparison.unread.get(name, [])
        new = [host for host in hosts if host not in unread]
        for key, affected in (("audit.not_compared", new), ("audit.unread_in_baseline", unread)):
            if affected:
                gaps.setdefault((key, some_of(affected)), []).append(names[name])
    lines += [t(key, hosts=hosts, names=some_of(what)) for (key, hosts), what in gaps.items()]
    if earlier := [names[name] for name in comparison.by_earlier_probes]:
        lines.append(t("audit.by_earlier_probes", names=some_of(earlier)))
    if comparison.missing_hosts:
        lines.append(t("audit.missing_hosts", hosts=some_of(comparison.missing_hosts)))
    return lines


def _details(report: "Report") -> list[list[str]]:
    names = labels(report.probes)
    return [
        properties.long_differences(report.seen, names),
        _since_baseline(report.baseline, names) if report.baseline else [],
        properties.unread(report.seen, names),
    ]


def text(report: "Report", width: int) -> list[str]:
    table = properties.table(
        report.seen, labels(report.probes), properties.marks(report.states), width
    )
    blocks = [table, *(layout.fit(block, width) for block in _details(report))]
    return [
        *layout.paragraphs(*blocks),
        *properties.counts(report.summary),
    ]


def as_markdown(report: "Report") -> list[str]:
    seen, names = report.seen, labels(report.probes)
    fits = len(seen.nodes) <= properties.MOST_NODE_COLUMNS
    hosts = seen.nodes if fits else [t("result.value")]
    rows = [[t("result.property"), *hosts, t("audit.result"), t("audit.explainable")]]
    for name, state in report.states.items():
        column = seen.column(name)
        grouped = "; ".join(
            f"{brief(value)} ({some_of(nodes)})" for value, nodes in drift.groups(column)
        )
        cells = [brief(value) for value in column.values()] if fits else [grouped]
        rows.append([names[name], *cells, t(f"audit.state_{state}"), ""])
    blocks = [
        [t("audit.command")],
        markdown.fenced(report.command.split("\n"), "sh"),
        markdown.table(rows),
        [f"- {line}" for line in properties.counts(report.summary)],
        *(markdown.fenced(block) for block in _details(report) if block),
    ]
    return layout.paragraphs(*blocks)[:-1]
