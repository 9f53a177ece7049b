"""`lab scale --nodes ... --repeat ...`."""

import importlib.util
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lab.core import terminal
from lab.core.errors import BadInput, CannotMeasure
from lab.core.files import require_writable, write_atomically
from lab.core.i18n import counted, t
from lab.core.limits import MAX_NODES
from lab.core.result import Result, carrying
from lab.core.session import Session
from lab.core.verdict import Verdict
from lab.lessons import screen
from lab.lessons.rounds import SIDES, Size, rounds
from lab.nodes.access import FORKS, SSH_TUNING
from lab.nodes.stand import temporary_stand
from lab.proof.trial import Trial
from lab.render import layout
from lab.scenario import load, running
from lab.scenario.result import StepResult
from lab.scenario.screen import step_lines


@dataclass
class Sweep(Result):
    sizes: list[Size]
    repeat: int

    @property
    def state_count(self) -> int:
        return len(set().union(*(size.states for size in self.sizes)))

    @property
    def verdict(self) -> Verdict:
        return Verdict.of(self.state_count == 1)

    def fields(self) -> dict[str, Any]:
        sizes = []
        for size in self.sizes:
            entry: dict[str, Any] = {"nodes": size.nodes, "ratio": size.ratio}
            for side in SIDES:
                entry[side] = {"median_ms": size.median(side), "ms": size.milliseconds[side]}
            sizes.append(entry)
        return {
            "repeat": self.repeat,
            "forks": FORKS,
            "ssh": SSH_TUNING,
            "identical": self.state_count == 1,
            "sizes": sizes,
        }

    def lines(self, width: int) -> list[str]:
        ssh = ", ".join(f"{name}={value}" for name, value in SSH_TUNING.items())
        method = layout.wrap(t("sweep.method", repeat=self.repeat, forks=FORKS, ssh=ssh), width)
        key = "sweep.match" if self.state_count == 1 else "sweep.mismatch"
        sizes = ", ".join(str(size.nodes) for size in self.sizes)
        closing = layout.verdict(self.verdict, t(key, sizes=sizes, states=self.state_count), width)
        return [*screen.bars(self.sizes, width), *method, "", *closing]


@dataclass
class Stopped(Result):
    """A step went wrong, so the times would compare unequal work."""

    step: StepResult

    @property
    def verdict(self) -> Verdict:
        return self.step.verdict

    def fields(self) -> dict[str, Any]:
        return {"steps": [self.step.as_json()]}

    def lines(self, width: int) -> list[str]:
        return step_lines(self.step, width)


def sweep(session: Session, nodes: str, repeat: int, plot: Path | None) -> Sweep | Stopped:
    result, scenario = Sweep(_sizes(nodes), repeat), load.find("scale")
    if plot:
        _require_plottable(plot)
    with temporary_stand(session.stand) as stand:
        for size in result.sizes:
            amount = counted("result.nodes", size.nodes)
            terminal.note(t("sweep.running", nodes=amount, repeat=repeat))
            for one_round in rounds(scenario, size.nodes, repeat):
                trial = Trial(stand, session.verbose, is_users_playbook=False)
                for step in running.run(trial, one_round):
                    if not step.matches:
                        return Stopped(step)
                    size.record(step)
    if plot:
        with carrying(result, is_whole=True):
            write_atomically({plot: screen.chart(result.sizes, repeat, plot.suffix.lower()[1:])})
    return result


def _sizes(text: str) -> list[Size]:
    counts = set()
    for word in text.split(","):
        if not (re.fullmatch("[0-9]{1,3}", word.strip()) and 1 <= int(word) <= MAX_NODES):
            raise BadInput("sweep.bad_sizes", most=MAX_NODES)
        counts.add(int(word))
    return [Size(count) for count in sorted(counts)]


def _require_plottable(path: Path) -> None:
    if path.suffix.lower() not in (".svg", ".png"):
        raise BadInput("sweep.bad_plot", path=path)
    require_writable(path)
    if not importlib.util.find_spec("matplotlib"):
        raise CannotMeasure("sweep.no_matplotlib")
