"""Markers that name a task by its position, where another task now stands. Pure."""

from collections.abc import Collection, Sequence

from lab.lessons.lesson import Mention
from lab.lessons.names import slug
from lab.lessons.page import LINE_END
from lab.lessons.renderer import Renderer
from lab.render import plays

Step = tuple[str, str]  # With its scenario.
MOST_LINES_ABOVE = 12


def find_moved(
    mentions: Sequence[Mention], renderer: Renderer, recounted: Collection[Step] = ()
) -> dict[Mention, str]:
    """Each with the name of the task that is there now. `recounted` steps gained or lost tasks."""
    groups: dict[tuple[object, ...], list[Mention]] = {}
    for mention in mentions:
        target = mention.target
        if target.kind == "status" and target.cell[1].isdecimal():
            key = (mention.source.path, target.scenario, target.steps, target.cell[1])
            groups.setdefault(key, []).append(mention)
    moved = {}
    for group in groups.values():
        target = group[0].target
        renderer.figure(group[0])  # It raises if the step or the position is not there.
        result = renderer.steps[target.scenario][target.steps[0]]
        tasks = plays.group_by_task(result.observation.tasks)
        now = tasks[int(target.cell[1]) - 1]
        printed = {each.target.cell[0]: each.content.strip() for each in group}
        fitting = []
        for task in tasks:
            if printed == {n: plays.status_on(n, task) for n in printed}:
                fitting.append(task)
        is_recounted = (target.scenario, target.steps[0]) in recounted
        is_anothers = len(printed) > 1 and bool(fitting)
        is_in_doubt = all(printed.values()) and now not in fitting and (is_recounted or is_anothers)
        for mention in group:
            named = _tasks_named_beside(mention, [task[0].name for task in tasks])
            if now[0].name not in named and (named or is_in_doubt):
                moved[mention] = now[0].name
    return moved


def _tasks_named_beside(mention: Mention, names: Sequence[str]) -> list[str]:
    """In its own line, or in the nearest `TASK [...]` line above it."""
    marker = mention.marker
    above = LINE_END.split(mention.source.text[max(0, marker.start - 4000) : marker.start])
    lines = [f"{mention.place.before} {mention.place.after}"]
    for line in reversed(above[-MOST_LINES_ABOVE:-1]):
        if "TASK [" in line or not line.strip(" >") or "```" in line:
            lines += [line] if "TASK [" in line else []
            break
    for line in lines:
        if named := [name for name in names if f"-{slug(name)}-" in f"-{slug(line)}-"]:
            return named
    return []
