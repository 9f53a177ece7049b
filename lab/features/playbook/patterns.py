"""The groups that a play's `hosts:` asks for. Pure."""

import re
from collections.abc import Iterable

_ALWAYS_THERE = ("all", "ungrouped", "localhost", "127.0.0.1")


def groups_asked_for(patterns: Iterable[str]) -> list[str]:
    """`web*:&prod:!db[0]` asks for web and prod."""
    groups: list[str] = []
    for pattern in patterns:
        for term in re.split(r"[,:\s]+", re.sub(r"\[[^]]*\]", "", pattern)):
            name = term.lstrip("&").replace("*", "")
            if re.fullmatch(r"\w[\w.-]*", name) and name not in (*_ALWAYS_THERE, *groups):
                groups.append(name)
    return groups
