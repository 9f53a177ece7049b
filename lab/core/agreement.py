"""Do the nodes agree? Pure arithmetic on an observation."""

from collections import Counter
from collections.abc import Mapping
from typing import Literal, TypeVar

from lab.core.observation import Observation, Value

T = TypeVar("T")
State = Literal["same", "drifted", "unknown"]
COUNTS = ("checked", "same", "drifted", "unknown")


def state(column: dict[str, Value]) -> State:
    """Drift among the readable nodes is drift; agreement needs every node."""
    if len(set(column.values()) - {None}) > 1:
        return "drifted"
    return "unknown" if None in column.values() else "same"


def states(observation: Observation) -> dict[str, State]:
    return {name: state(observation.column(name)) for name in observation.properties}


def summarise(by_property: dict[str, State]) -> dict[str, Value]:
    tally = Counter[str](by_property.values())
    return {"checked": len(by_property), **{name: tally[name] for name in COUNTS[1:]}}


def group_by_value(by_node: Mapping[str, T]) -> dict[T, list[str]]:
    nodes: dict[T, list[str]] = {}
    for node, value in by_node.items():
        nodes.setdefault(value, []).append(node)
    return nodes


def groups(column: dict[str, Value]) -> list[tuple[Value, list[str]]]:
    """Nodes by value: the commonest value first, the unreadable last."""
    by_value = group_by_value(column)
    return sorted(by_value.items(), key=lambda group: (group[0] is None, -len(group[1])))
