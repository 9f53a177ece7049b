"""The diffs in a module's result, as text. Pure."""

import json
from collections.abc import Mapping
from typing import Any

from lab.core.diff import changed_lines
from lab.core.terminal import without_colour


def result_diff(result: Mapping[str, Any]) -> str:
    entries = result.get("diff") if result.get("changed") else None
    texts = []
    for entry in entries if isinstance(entries, list) else [entries]:
        if isinstance(entry, dict) and (text := _entry_diff(entry)):
            texts.append(text)
    return "\n".join(texts)


def sides(outcome: object) -> list[str]:
    """The whole texts that a result's diffs compare, those of a loop's items too."""
    texts, waiting = [], [outcome]
    while waiting:
        part = waiting.pop()
        if isinstance(part, list):
            waiting += part
        elif isinstance(part, dict):
            waiting += [part.get("results"), part.get("diff")]
            for key in ("before", "after", "prepared"):
                if key in part:
                    texts.append(str(part[key]))
    return texts


def _entry_diff(entry: Mapping[str, Any]) -> str:
    if entry.get("prepared"):
        return without_colour(str(entry["prepared"])).strip()
    before, after = entry.get("before") or "", entry.get("after") or ""
    path = entry.get("before_header") or (before.get("path") if isinstance(before, dict) else "")
    lines = changed_lines(_as_text(before), _as_text(after))
    return "\n".join([str(path), *lines] if path and lines else lines)


def _as_text(side: object) -> str:
    if isinstance(side, dict):
        return "\n".join(f"{key}: {value}" for key, value in sorted(side.items()))
    return side if isinstance(side, str) else json.dumps(side)
