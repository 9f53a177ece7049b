"""The groups that a play's `hosts:` asks for. Pure."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import Any

_ALWAYS_THERE = ("all", "ungrouped", "localhost", "127.0.0.1")


def static_patterns(plays: Iterable[dict[str, Any]]) -> list[str]:
    """The plays' patterns, without the groups that an earlier `group_by` or `add_host` fills."""
    patterns: list[str] = []
    dynamic_groups: list[str] = []
    for play in plays:
        for pattern in play["patterns"]:
            if not any(fnmatchcase(pattern, glob) for glob in dynamic_groups):
                patterns.append(pattern)
        for names in play["makes"]:
            dynamic_groups += re.findall(r"[\w*.-]+", re.sub(r"\{\{.*?\}\}", "*", names))
    return patterns


def groups_in_patterns(patterns: Iterable[str]) -> list[str]:
    """`web*:&prod:!db[0]` asks for web and prod."""
    groups: list[str] = []
    for pattern in patterns:
        for term in re.split(r"[,:\s]+", re.sub(r"\[[^]]*\]", "", pattern)):
            name = term.lstrip("&").replace("*", "")
            if re.fullmatch(r"\w[\w.-]*", name) and name not in (*_ALWAYS_THERE, *groups):
                groups.append(name)
    return groups
