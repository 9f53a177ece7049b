"""A playbook applied to the stand, as an observation."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lab.base.errors import BadInput
from lab.base.limits import PLAY_SECONDS
from lab.facts.observation import COUNTERS, FILES_CHANGED, IN_RECAP, RUN, Observation, Table
from lab.measure import snapshot
from lab.measure.ansible import events
from lab.measure.ansible.runner import run_playbook
from lab.stand.lifecycle import Stand

CALLBACKS = str(Path(__file__).with_name("callback"))


@dataclass(frozen=True)
class Invocation:
    """One call of ansible-playbook. `settings` are variables on top of the stand's own."""

    arguments: Sequence[str]
    cwd: Path
    settings: dict[str, str] = field(default_factory=dict)


def play(
    stand: Stand,
    invocation: Invocation,
    *,
    seconds: float = PLAY_SECONDS,
    diffs: bool = True,
    stream: bool = False,
) -> Observation:
    """`diffs` collects them in case they are needed, at the cost of a round trip a file."""
    arguments, cwd = invocation.arguments, invocation.cwd
    environment = stand.environment() | invocation.settings | {"ANSIBLE_DIFF_ALWAYS": str(diffs)}
    with stand.watched():
        run = run_playbook(arguments, cwd, environment, seconds, stand.verify, stream, [CALLBACKS])
        tasks = events.task_results(run.events, run.notes)
        # Ansible also says "unreachable" for a playbook's own wrong user or address, so ask the
        # node: if it does not answer us either, nothing was measured.
        for name in {task.host for task in tasks if task.status == "unreachable"} & {*stand.nodes}:
            stand.nodes[name].close()
            stand.nodes[name].connect()
    recap = events.recap(run.events)
    counters = recap or {}
    values: Table = {
        host: counters.get(host, dict.fromkeys(COUNTERS, 0))
        | {IN_RECAP: "yes" if host in counters else "no"}
        for host in dict.fromkeys([*stand.nodes, *counters])
    }
    values[RUN] = {
        "exit": run.exit,
        "changed": sum(int(host["changed"] or 0) for host in counters.values()),
        "evaluated": "yes" if any(task.is_evaluated for task in tasks) else "no",
    }
    observation = Observation(values, list(stand.nodes), run.seconds, tasks=tasks)
    observation.commands = [shlex.join(["ansible-playbook", *arguments])]
    observation.plays_without_hosts = events.plays_without_hosts(run.events)
    if run.exit and recap is None:
        observation.problems[RUN] = {"exit": events.complaints(run.events)}
    return observation


def record_changes(
    observation: Observation,
    before: snapshot.Snapshots,
    after: snapshot.Snapshots,
    ignore: Sequence[str] = (),
) -> None:
    """Add the nodes' own account of a play to Ansible's."""
    for node in observation.nodes:
        found = snapshot.changes(node, before[node], after[node], observation.tasks, ignore)
        observation.changes += found
        observation.values[node][FILES_CHANGED] = len(found)


def load_failure(observation: Observation) -> BadInput | None:
    """Ansible gave up with no recap, so the fault is in the files and not on a node."""
    complaint = observation.problems.get(RUN)
    return BadInput("play.unusable", complaint["exit"]) if complaint else None
