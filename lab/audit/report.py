"""An audit's result: as JSON, on the screen and in Markdown."""

from dataclasses import dataclass
from typing import Any

from lab.audit.baseline import Comparison
from lab.core import agreement
from lab.core.i18n import some_of, t
from lab.core.observation import Observation, Value
from lab.core.result import Result
from lab.core.verdict import Verdict
from lab.nodes.probes.definition import Probes, labels
from lab.render import layout, markdown, properties
from lab.render.properties import brief, values_with_nodes


@dataclass(frozen=True)
class Report(Result):
    """Its JSON is also what --save stores. screen.py adds the forms in which it is printed."""

    observation: Observation
    probes: Probes
    command: str
    masked: dict[str, list[str]]  # By property, the hosts whose value holds a secret.
    baseline: Comparison | None = None

    @property
    def states(self) -> dict[str, agreement.State]:
        states = agreement.states(self.observation)
        if self.baseline:
            for name in self.baseline.unread:
                if states[name] == "same":
                    states[name] = "unknown"
            for move in self.baseline.moves:
                states[move.property] = "drifted"
        return states

    @property
    def summary(self) -> dict[str, Value]:
        return agreement.summarise(self.states)

    @property
    def verdict(self) -> Verdict:
        drifted, unknown = self.summary["drifted"], self.summary["unknown"]
        if self.observation.problems or (unknown and not drifted):
            return Verdict.UNMEASURED
        return Verdict.of(not drifted)

    def fields(self) -> dict[str, Any]:
        return {
            "command": self.command,
            "hosts": self.observation.nodes,
            "summary": self.summary,
            "properties": {name: self.observation.column(name) for name in self.probes},
            "masked": self.masked,
            "states": self.states,
            "probes": {name: probe.command for name, probe in self.probes.items()},
            "problems": self.observation.problems,
            "baseline": self.baseline.as_json() if self.baseline else None,
        }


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
