"""An audit on the screen and in Markdown."""

from lab.audit.baseline import Comparison
from lab.audit.report import Report
from lab.core.i18n import some_of, t
from lab.nodes.probes.definition import labels
from lab.render import layout, markdown, properties
from lab.render.properties import brief, values_with_nodes


def _baseline_lines(comparison: Comparison, names: dict[str, str]) -> list[str]:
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
    for (key, where), labels_there in gaps.items():
        lines.append(t(key, hosts=where, names=some_of(labels_there)))
    if earlier := [names[name] for name in comparison.by_earlier_probes]:
        lines.append(t("audit.by_earlier_probes", names=some_of(earlier)))
    if comparison.missing_hosts:
        lines.append(t("audit.missing_hosts", hosts=some_of(comparison.missing_hosts)))
    return lines


def _details(report: Report) -> list[list[str]]:
    names = labels(report.probes)
    return [
        properties.long_differences(report.observation, names),
        _baseline_lines(report.baseline, names) if report.baseline else [],
        properties.unread(report.observation, names),
    ]


class TextReport(Report):
    def lines(self, width: int) -> list[str]:
        table = properties.table(
            self.observation, labels(self.probes), properties.marks(self.states), width
        )
        blocks = [table, *(layout.fit(block, width) for block in _details(self))]
        return [
            *layout.paragraphs(*blocks),
            *properties.counts(self.summary),
        ]


class MarkdownReport(Report):
    def lines(self, width: int) -> list[str]:
        observation, names = self.observation, labels(self.probes)
        fits = len(observation.nodes) <= properties.MOST_NODE_COLUMNS
        hosts = observation.nodes if fits else [t("result.value")]
        rows = [[t("result.property"), *hosts, t("audit.result"), t("audit.explainable")]]
        for name, state in self.states.items():
            column = observation.column(name)
            cells = [*map(brief, column.values())] if fits else [values_with_nodes(column)]
            rows.append([names[name], *cells, t(f"audit.state_{state}"), ""])
        blocks = [
            [t("audit.command")],
            markdown.fenced(self.command.split("\n"), "sh"),
            markdown.table(rows),
            [f"- {line}" for line in properties.counts(self.summary)],
            *(markdown.fenced(block) for block in _details(self) if block),
        ]
        return layout.paragraphs(*blocks)[:-1]
