"""Spoiling the nodes, running the playbook again, and reading what came back."""

import json
import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from lab.base.deadlines import stretched
from lab.base.parallel import in_parallel
from lab.facts.observation import Observation
from lab.features.playbook.prove import planning
from lab.features.playbook.prove.damage import ROUNDS, Damage, Outcome
from lab.measure.snapshot import compare, reading
from lab.measure.snapshot.reading import Snapshots
from lab.stand.lifecycle import Stand

# All of a node's damage travels in one argument, which Linux caps at 128 KiB.
MOST_IN_A_ROUND = 150
_WORKBENCHES = ("/tmp/", "/var/tmp/", "/usr/src/", "/usr/local/src/")
Plans = dict[str, list[Damage]]


@dataclass(frozen=True)
class Spoiled:
    node: str
    damage: Damage
    outcome: Outcome

    @property
    def fails(self) -> bool:
        return self.outcome in ("stayed", "set_twice")


def plan(
    stand: Stand, blank: Snapshots, set_up: Snapshots, first: Observation, ignore: Sequence[str]
) -> Plans:
    def of_node(node: str) -> list[Damage]:
        tasks = compare.ran_on(node, first.tasks)
        found = planning.Planner(blank[node], set_up[node], tasks, ignore).plan()
        removed = [each.target for each in found if each.kind == "remove"]
        owned = _of_packages(stand, node, removed[:MOST_IN_A_ROUND]) + removed[MOST_IN_A_ROUND:]
        return planning.without_others_files(found, set_up[node], owned)

    return dict(zip(stand.nodes, in_parallel(of_node, stand.nodes, stand.verify), strict=True))


def _of_packages(stand: Stand, node: str, paths: list[str]) -> list[str]:
    if not paths:
        return []
    listed = stand.nodes[node].run(shlex.join(["dpkg-query", "--search", *paths]), 60).stdout
    return [line.partition(": ")[2] for line in listed.splitlines()]


def in_rounds(plans: Mapping[str, Sequence[Damage]]) -> list[Plans]:
    """Nodes that were set up alike share the kinds of damage out, and so need fewer runs."""
    alike: dict[tuple[Damage, ...], list[str]] = {}
    for node, damage in plans.items():
        alike.setdefault(tuple(damage), []).append(node)
    rounds: list[Plans] = [{} for _ in ROUNDS]
    for nodes in alike.values():
        needed = [kinds for kinds in ROUNDS if any(each.kind in kinds for each in plans[nodes[0]])]
        for place, kinds in enumerate(needed):
            turn, share = divmod(place, len(nodes))
            node = nodes[share]
            rounds[turn][node] = [each for each in plans[node] if each.kind in kinds][
                :MOST_IN_A_ROUND
            ]
    return [each for each in rounds if each]


def try_round(
    stand: Stand, plans: Plans, run_again: Callable[[], Observation]
) -> tuple[Observation, list[Spoiled]]:
    paths = {node: [each.path for each in damage] for node, damage in plans.items()}
    with stand.watched():
        in_parallel(lambda node: _spoil(stand, node, plans[node]), plans, stand.verify)
    spoiled = reading.take(stand, only=paths)
    seen = run_again()
    if seen.locked_out:
        return seen, []
    after = reading.take(stand, only=paths)
    found = []
    for node, damage in plans.items():
        for each in damage:
            # What did not take effect, or came back by itself, proves nothing about the playbook.
            if each.outcome(spoiled[node]) != "healed" and not _was_a_means(each, node, seen):
                found.append(Spoiled(node, each, each.outcome(after[node])))
    return seen, found


def _was_a_means(damage: Damage, node: str, again: Observation) -> bool:
    """An installer that is fetched only while it is needed is no part of the state."""
    task = damage.task
    if task.short_module != "get_url" and not damage.target.startswith(_WORKBENCHES):
        return False
    return all(each.source != task.source for each in compare.ran_on(node, again.tasks))


def _spoil(stand: Stand, node: str, damage: Sequence[Damage]) -> None:
    children_first = sorted(damage, key=lambda each: each.target, reverse=True)
    listed = [(each.kind, each.target, each.old, each.new) for each in children_first]
    agent = Path(__file__).with_name("spoil_agent.py")
    reading.run_as_root(stand.nodes[node], agent, json.dumps(listed), str(stretched(60)))
