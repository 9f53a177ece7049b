"""`lab scale --nodes ... --repeat ...`."""

import importlib.util
import re
from pathlib import Path

from lab.base import terminal
from lab.base.errors import BadInput, CannotMeasure
from lab.base.files import require_writable, write_atomically
from lab.base.i18n import counted, t
from lab.base.limits import MAX_NODES
from lab.cli.base import Session
from lab.features.sweep import screen as render
from lab.features.sweep.rounds import SIDES, Size, rounds
from lab.render import layout
from lab.render.steps import step_json, step_lines
from lab.scenario import load
from lab.stand.access import FORKS, SSH_TUNING
from lab.stand.lifecycle import temporary_stand


def _sizes(text: str) -> list[Size]:
    words = [word.strip() for word in text.split(",")]
    if not all(re.fullmatch("[0-9]{1,3}", word) and 1 <= int(word) <= MAX_NODES for word in words):
        raise BadInput("sweep.bad_sizes", most=MAX_NODES)
    return [Size(nodes) for nodes in sorted(set(map(int, words)))]


def _require_plottable(path: Path) -> None:
    if path.suffix.lower() not in (".svg", ".png"):
        raise BadInput("sweep.bad_plot", path=path)
    require_writable(path)
    if not importlib.util.find_spec("matplotlib"):
        raise CannotMeasure("sweep.no_matplotlib")


def sweep(session: Session, nodes: str, repeat: int, plot: Path | None) -> str:
    sizes, scenario, width = _sizes(nodes), load.find("scale"), terminal.width()
    if plot:
        _require_plottable(plot)
    with temporary_stand(session.stand) as stand:
        for size in sizes:
            terminal.note(
                t("sweep.running", nodes=counted("result.nodes", size.nodes), repeat=repeat)
            )
            for result in rounds(stand, scenario, size, repeat, session.verbose):
                if result.verdict != "match":
                    session.document["steps"] = [step_json(result)]
                    session.show(step_lines(result, width))
                    return result.verdict

    states = set().union(*(size.states for size in sizes))
    session.document |= {
        "repeat": repeat,
        "forks": FORKS,
        "ssh": SSH_TUNING,
        "identical": len(states) == 1,
        "sizes": [
            {
                "nodes": size.nodes,
                "ratio": size.ratio,
                **{
                    side: {"median_ms": size.median(side), "ms": size.milliseconds[side]}
                    for side in SIDES
                },
            }
            for size in sizes
        ],
    }
    ssh = ", ".join(f"{name}={value}" for name, value in SSH_TUNING.items())
    method = layout.wrap(t("sweep.method", repeat=repeat, forks=FORKS, ssh=ssh), width)
    verdict = "match" if len(states) == 1 else "mismatch"
    proof = t(
        f"sweep.{verdict}", sizes=", ".join(str(size.nodes) for size in sizes), states=len(states)
    )
    session.show([*render.bars(sizes, width), *method, "", *layout.verdict(verdict, proof, width)])
    if plot:
        write_atomically({plot: render.chart(sizes, repeat, plot.suffix.lower()[1:])})
    return verdict
