"""All of a host's probes as one sh script, and its output taken apart again."""

import secrets
import shlex
import time
from collections.abc import Mapping
from dataclasses import dataclass

from lab.base.i18n import t
from lab.base.limits import PROBE_SECONDS
from lab.base.parallel import Watch, in_parallel
from lab.facts.observation import Observation, Value
from lab.measure.probes.definition import Probes
from lab.stand.ssh import Node, NodeLost

VALUE_LIMIT = 256 << 10
CONNECTION_SECONDS = 20

# Prints the probe's capped stdout, then a mark, the end of its stderr, a mark and its exit code.
# Nothing is written to disk, and built-ins do what they can, since starting programs is most of
# an audit's time. It all runs under one `timeout`, which therefore also ends a background child
# that keeps the output open.
_ONE_PROBE = """\
{{ {{ {{ (eval "set --; $1") 3>&-; printf '\\n{mark}:%s' $? >&2; }} | head -c {limit} >&3; }} 2>&1 |
  {{ last=; while read -r line; do last=${{line:-$last}}; done
    printf '{mark}:%.400s%s' "$last" "$line"; }}; }} 3>&1"""
_SCRIPT = """\
LC_ALL=C; export LC_ALL
limit=; command -v timeout >/dev/null && limit='timeout -s KILL {seconds}'
for command in {commands}; do
  printf '{mark}['; $limit sh -c {one_probe} probe "$command" </dev/null; printf '{mark}]'
done 2>/dev/null"""


@dataclass(frozen=True)
class Unread:
    reason: str


class Batch:
    def __init__(self, probes: Probes, seconds: int = PROBE_SECONDS) -> None:
        self.probes = probes
        self.seconds = seconds
        self.host_seconds = CONNECTION_SECONDS + seconds * len(probes)
        # Random, so that no probe's output can pass for the frame around it.
        self.mark = secrets.token_hex(8)

    @property
    def command(self) -> str:
        script = _SCRIPT.format(
            mark=self.mark,
            seconds=self.seconds,
            commands=" ".join(shlex.quote(probe.command) for probe in self.probes.values()),
            one_probe=shlex.quote(_ONE_PROBE.format(mark=self.mark, limit=VALUE_LIMIT + 1)),
        )
        return f"sh -c {shlex.quote(script)}"

    def _parse(self, frame: str) -> str | Unread:
        body, closed, _ = frame.partition(f"{self.mark}]")
        parts = body.split(f"{self.mark}:")
        if not closed:
            return Unread(t("probe.cut_off"))
        if len(parts[0].encode(errors="replace")) > VALUE_LIMIT:
            return Unread(t("probe.flood", limit=VALUE_LIMIT >> 10))
        if len(parts) != 3:
            return Unread(t("probe.timed_out", seconds=self.seconds))
        value, complaint, status = (part.strip() for part in parts)
        # `cat missing | sort` succeeds and prints nothing, yet nothing was read.
        if status != "0" or (complaint and not value):
            return Unread(t("probe.failed", status=status, words=complaint).rstrip(": "))
        return value

    def observation(self, outputs: Mapping[str, str | Unread]) -> Observation:
        observation = Observation({}, list(outputs))
        for host, output in outputs.items():
            readings = dict.fromkeys(self.probes, output)
            if isinstance(output, str):
                # Ansible may ask for a terminal, which ends lines with CRLF.
                frames = output.replace("\r\n", "\n").split(f"{self.mark}[")[1:]
                frames += [""] * len(self.probes)
                readings = dict(zip(self.probes, map(self._parse, frames), strict=False))
            row: dict[str, Value] = {}
            for name, reading in readings.items():
                row[name] = reading if isinstance(reading, str) else None
                if isinstance(reading, Unread):
                    observation.problems.setdefault(host, {})[name] = reading.reason
            observation.values[host] = row
        return observation

    def read(
        self,
        nodes: Mapping[str, Node],
        *,
        watch: Watch | None = None,
        become: bool = False,
        lost: Mapping[str, NodeLost] | None = None,
    ) -> Observation:
        """One round trip a node, nodes in parallel. A node that does not answer is unread."""

        def ask(node: Node) -> str | Unread:
            if lost and node.name in lost:
                return Unread(str(lost[node.name]))
            try:
                output = node.run(("sudo -n " if become else "") + self.command, self.host_seconds)
            except NodeLost as error:
                return Unread(str((lost or {}).get(node.name, error)))
            return output.stdout or Unread(output.stderr.strip() or t("probe.cut_off"))

        began = time.monotonic()
        outputs = in_parallel(ask, nodes.values(), watch)
        observation = self.observation(dict(zip(nodes, outputs, strict=True)))
        observation.seconds = time.monotonic() - began
        return observation
