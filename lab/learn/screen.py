"""What the screen of `lab learn` shows. Pure: data in, lines out."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rich.cells import cell_len

from lab.core.i18n import some_of, t
from lab.core.terminal import Styled, printable
from lab.core.verdict import Verdict
from lab.homework import exercise
from lab.homework.causes import Explanation
from lab.homework.messages import Played
from lab.homework.points import State
from lab.homework.report import requirement_lines
from lab.learn.course import Course, Standing
from lab.render import layout, markdown, transcript
from lab.scenario.load import Scenario

FRAME_LINES = 4  # The heading, the status, and two lines of keys.
Standings = Mapping[str, Standing]
_STYLES = {"passed": "green", "changed": "yellow", "started": "yellow", "new": ""}


@dataclass
class Attempt:
    """What one round has reported so far."""

    states: dict[str, State] = field(default_factory=dict)
    doing: str = ""
    verdict: Verdict | None = None  # There is none while the round runs.
    explanation: Explanation = field(default_factory=Explanation)
    problem: str = ""  # Why the lab could not grade it.
    remarks: list[str] = field(default_factory=list)  # ansible-lint's.
    plays: list[Played] = field(default_factory=list)
    sandbox_reason: str = ""  # Empty if it runs on this machine.

    @property
    def is_over(self) -> bool:
        return self.verdict is not None

    @property
    def has_passed(self) -> bool:
        return self.verdict is Verdict.MATCH


def frame(
    heading: str, body: Sequence[str], top: int, footer: Sequence[str], width: int, height: int
) -> list[str]:
    """Fill the screen. `top` is the first line of the body that is in view."""
    shown = layout.window(body, top, height - FRAME_LINES)
    lines = []
    for line in [heading, *shown, *footer]:
        is_whole = cell_len(line) <= width and printable(line) == line
        lines.append(line if is_whole else layout.restyled(line, layout.shorten(line, width)))
    return lines


def key_lines(keys: str, width: int) -> list[str]:
    return [Styled(layout.pad(line, width), "reverse") for line in keys.splitlines()]


def heading(course: Course, name: str, tally: str, width: int) -> str:
    number = list(course.exercises).index(name) + 1
    place = f"{number}/{len(course.exercises)}"
    if course.outline.exam_minutes:  # There, 7/10 would be read as a score.
        place = t("exam.place", number=number, count=len(course.exercises))
    room = width - len(tally) - 2
    title = layout.shorten(f"{place} {name}: {course.exercises[name].definition.title}", room)
    return Styled(f"{layout.pad(title, room)}  {tally}", "bold reverse")


def show_path(path: Path) -> str:
    """Name a path from the current folder, which git may have removed and made anew."""
    try:
        return os.path.relpath(path)
    except FileNotFoundError:
        return str(path)


def count_passed(standings: Standings) -> int:
    return sum(standing.state == "passed" for standing in standings.values())


def word_change(name: str, standing: Standing) -> str:
    """Say why a pass no longer counts."""
    if standing.has_new_task:
        return t("learn.task_changed", name=name)
    return t("learn.answer_changed", name=name, files=some_of(standing.changed_files, 2))


def attempt_lines(scenario: Scenario, attempt: Attempt, width: int, room: int) -> list[str]:
    """Show the requirements and what follows. Those that are met give way when room is short."""
    if attempt.problem:
        return layout.wrap(f"{t('learn.not_graded')}\n\n{attempt.problem}", width, style="yellow")
    every = []
    unmet = []
    for step in scenario.definition.graded_steps:
        state = attempt.states.get(step.id, "not_reached")
        is_waiting = state == "not_reached" and not attempt.is_over
        lines = requirement_lines(state, step, width, is_waiting)
        every += lines
        if state == "unmet":
            unmet += lines

    blocks = [attempt.explanation.lines]
    if attempt.has_passed:
        blocks = [why_lines(scenario, width), _remark_lines(attempt.remarks, width)]
    blocks.append(layout.wrap(attempt.sandbox_reason, width, style="dim"))
    below = layout.paragraphs(*blocks)[:-1]
    if not below:
        return every
    if len(every) + 1 + len(below) <= room or not attempt.is_over:
        return [*every, "", *below]
    met = list(attempt.states.values()).count("met")
    key = "learn.all_met" if attempt.has_passed else "learn.met_so_far"
    summary = t(key, met=met, count=len(scenario.definition.graded_steps))
    return [Styled(summary, "green"), *unmet, "", *below]


def why_lines(scenario: Scenario, width: int) -> list[str]:
    why = exercise.section(scenario).why
    return [Styled(t("learn.why"), "bold"), *markdown.reflow(str(why), width)] if why else []


def _remark_lines(remarks: Sequence[str], width: int) -> list[str]:
    lines: list[str] = [Styled(t("learn.remarks"), "bold")] if remarks else []
    for remark in remarks:
        lines += layout.wrap(remark, width, "- ")
    return lines


def output_lines(plays: Sequence[Played], width: int) -> list[str]:
    """Show what Ansible printed, run by run, each under the command that made it."""
    lines: list[str] = []
    for number, played in enumerate(plays, 1):
        title = t("learn.run", number=number, count=len(plays), title=played.title)
        lines += transcript.draw(title, played.commands, played.output, width)
        lines.append("")
    return lines[:-1] or layout.wrap(t("learn.no_output"), width)


def list_lines(course: Course, standings: Standings, chosen: str, width: int) -> list[str]:
    sitting = course.read_progress().exam
    rows = []
    for number, (name, scenario) in enumerate(course.exercises.items(), 1):
        start = f"{'>' if name == chosen else ' '}{number:3}"
        state = t(f"learn.state_{standings[name].state}")
        mark = sitting.marks.get(name) if sitting else None
        if mark and mark.grade and standings[name].state == "started":
            state = t("exam.state_points", points=mark.points, most=mark.max_points)
        rows.append([start, state, name, str(scenario.definition.title)])
    titles = {chapter.starts_with: str(chapter.title) for chapter in course.outline.chapters}
    lines: list[str] = []
    for line, name in zip(layout.columns(rows), standings, strict=True):
        if name in titles:
            lines.append(Styled(layout.shorten(f" {titles[name]}", width), "bold underline"))
        style = _STYLES[standings[name].state]
        if name == chosen:
            style = f"bold {style}".strip()
        lines.append(Styled(layout.shorten(line, width), style))
    return lines


def ending_lines(course: Course, width: int) -> list[str]:
    """Sum up a course that is passed: where help was needed, and what to do next."""
    alone = []
    with_hints = []
    with_solution = []
    for name in course.exercises:
        record = course.record(name)
        if record.solution_shown:
            with_solution.append(name)
        elif record.hints_opened:
            with_hints.append(f"{name} ({record.hints_opened})")
        else:
            alone.append(name)
    lines = layout.wrap(t("learn.done", count=len(course.exercises)), width, style="bold green")
    for key, names in (
        ("learn.passed_alone", alone),
        ("learn.passed_with_hints", with_hints),
        ("learn.passed_with_solution", with_solution),
    ):
        if names:
            lines += layout.wrap(t(key, count=len(names), names=", ".join(names)), width)

    next_steps = []
    if with_solution:
        next_steps.append(t("learn.next_retake", names=some_of(with_solution)))
    source = course.read_progress().course
    if not source:
        next_steps.append(t("learn.next_exam"))
    elif source not in exercise.BUILT_IN_COURSES:
        next_steps.append(t("learn.next_hand_in"))
    next_steps += [t("learn.next_prove"), t("learn.next_experiments")]
    lines += ["", Styled(t("learn.what_next"), "bold")]
    for step in next_steps:
        lines += layout.wrap(step, width, "- ")
    return lines
