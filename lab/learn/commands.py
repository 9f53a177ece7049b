"""A course without the screen: `lab learn` in a pipe, and `lab exercise` inside a course."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from lab.core import terminal
from lab.core.errors import BadInput
from lab.core.i18n import t
from lab.core.result import Result
from lab.core.session import Session
from lab.core.verdict import Verdict
from lab.homework import grade, progress, trust
from lab.homework.report import Report
from lab.learn import control, exam, opening, screen, solution
from lab.learn.course import Course
from lab.learn.exam_result import Marks, word_clock
from lab.render import layout, markdown


@dataclass
class InCourse(Result):
    exercise: str
    folder: Path
    shown: Sequence[str]
    more: dict[str, Any] = field(default_factory=dict)
    report: Report | None = None

    @property
    def verdict(self) -> Verdict:
        return self.report.verdict if self.report else Verdict.OK

    def fields(self) -> dict[str, Any]:
        graded = self.report.fields() if self.report else {}
        return {**graded, "exercise": self.exercise, "folder": str(self.folder), **self.more}

    def lines(self, width: int) -> list[str]:
        return [*(self.report.lines(width) if self.report else []), *self.shown]


@dataclass
class Listing(Result):
    course: Course

    def fields(self) -> dict[str, Any]:
        standings = self.course.standings()
        chapters = self.course.chapters
        entries = []
        for name, scenario in self.course.exercises.items():
            entries.append(
                {
                    "name": name,
                    "title": str(scenario.definition.title),
                    "path": str(scenario.folder),
                    "state": standings[name].state,
                    "changed_files": list(standings[name].changed_files),
                }
            )
            if name in chapters:
                entries[-1]["topic"] = str(chapters[name].title)
        return {"exercises": entries}

    def lines(self, width: int) -> list[str]:
        standings = self.course.standings()
        lines = screen.list_lines(self.course, standings, self.course.current, width)
        for name, standing in standings.items():
            if standing.state == "changed":
                lines += layout.wrap(screen.word_change(name, standing), width, style="yellow")
        return lines


def find(place: Path) -> Course | None:
    folder = opening.find_folder(place)
    return opening.reopen(folder) if folder else None


def _require(place: Path, usual: Path = opening.DEFAULT_FOLDER) -> Course:
    folder = opening.find_folder(place) or opening.find_folder(place / usual)
    if not folder:
        raise BadInput("learn.no_course", path=place.resolve())
    return opening.reopen(folder)


def _name_at(opened: Course, place: Path) -> str:
    return opened.name_at(place if place.resolve().is_relative_to(opened.folder) else opened.folder)


def find_own_exercise(place: Path) -> tuple[Course, str] | None:
    """Find the course and the exercise that a place belongs to. A copy kept aside has none."""
    folder = opening.find_folder(place) if place.is_dir() else None
    if not (folder and opening.has_own_exercise(folder)):
        return None
    opened = opening.reopen(folder)
    name = opened.name_at(place)
    is_inside = place.resolve() == folder or place.resolve().is_relative_to(folder / name)
    return (opened, name) if is_inside and (folder / name).is_dir() else None


def grade_once(session: Session, opened: Course, name: str, options: grade.Options) -> InCourse:
    opened.require_no_open_exam()
    folder = opened.folder / name
    options = replace(options, folder=folder, exercise=str(opened.exercises[name].folder))
    if folder.is_dir():
        opened.bring_up_to_date(name)
    files = opened.read_answer(name)
    if not options.isolated:
        trust.ask_once(opened.exercises.values())
    report = grade.grade(session, options)
    if report.verdict is not Verdict.MATCH:
        return InCourse(name, folder, [], report=report)
    opened.record_pass(name, files)
    why = screen.why_lines(opened.exercises[name], terminal.width())
    shown = ["", *layout.paragraphs(why), *_say_what_follows(opened, name)]
    return InCourse(name, folder, shown, report=report)


def _say_what_follows(opened: Course, name: str) -> list[str]:
    following = opened.following(name)
    if not following:
        return screen.ending_lines(opened, terminal.width())
    command = "lab exercise next"
    if not Path.cwd().is_relative_to(opened.folder):
        command += f" {shlex.quote(os.path.relpath(opened.folder))}"
    return layout.fit([t("learn.next_is", name=following, command=command)], terminal.width())


def take_leave(session: Session, opened: Course) -> InCourse:
    """Say what is left once the screen has closed: how to go on, or how the course went."""
    width = terminal.width()
    if screen.count_passed(opened.standings()) == len(opened.exercises):
        lines = screen.ending_lines(opened, width)
    else:
        path = screen.show_path(opened.folder)
        is_inside = set(Path(path).parts) <= {".."}
        is_found = is_inside or Path(path) == opening.DEFAULT_FOLDER
        command = "lab learn" if is_found else f"lab learn {shlex.quote(path)}"
        lines = layout.wrap(t("learn.saved", command=command), width)
    sitting = opened.read_progress().exam
    if sitting and not sitting.handed_in:
        lines += layout.wrap(t("exam.clock_runs", clock=word_clock(sitting)), width)
    if control.has_nodes_for_course(session.stand, opened.folder):
        lines += layout.wrap(t("learn.practice_left", option=session.stand_option), width)
    return InCourse(opened.current, opened.folder / opened.current, lines)


def hand_in(session: Session, place: Path) -> Marks:
    opened = _require(place, opening.EXAM_FOLDER)
    is_running = opened.is_exam_open and opened.read_progress().exam
    if is_running and terminal.can_ask() and not session.json:
        question = f"{exam.word_question(opened)} {t('exam.confirm_hand_in')}"
        if not terminal.confirm(question):
            raise BadInput("exam.not_handed_in")
    return finish_exam(session, opened)


def finish_exam(session: Session, opened: Course) -> Marks:
    marks = exam.hand_in(session, opened)
    if control.has_nodes_for_course(session.stand, opened.folder):
        control.remove_nodes(session.stand)
    return marks


def learn_once(session: Session, opened: Course) -> Result:
    if opened.is_exam_open:
        return exam.Paper(opened, exam.start(opened))
    name = opened.current
    if opened.is_untouched(name, opened.read_answer(name)):
        session.show([*_introduce(opened, name), ""])
    return grade_once(session, opened, name, grade.Options(opened.folder))


def _introduce(opened: Course, name: str) -> list[str]:
    task = markdown.reflow(progress.write_task(opened.exercises[name]), terminal.width())
    if chapter := opened.take_new_page(name):
        task = [*markdown.reflow(chapter.write_page(), terminal.width()), "", *task]
    words = t("learn.files_are_in", path=os.path.relpath(opened.folder / name))
    return [*task, "", *layout.wrap(words, terminal.width())]


def go_on(session: Session, place: Path) -> InCourse:
    opened = _require(place)
    opened.require_no_open_exam()
    name = opened.following(opened.current)
    if not name:
        lines = [t("learn.last_left")]
        if opened.standings()[opened.current].state == "passed":
            lines = screen.ending_lines(opened, terminal.width())
        return InCourse(opened.current, opened.folder / opened.current, lines)
    if control.has_nodes_for_course(session.stand, opened.folder):
        control.remove_nodes(session.stand)
    return InCourse(name, opened.go_to(name), _introduce(opened, name))


def reset(session: Session, place: Path) -> InCourse:
    opened = _require(place)
    name = _name_at(opened, place)
    aside = opened.start_over(name)
    if control.has_nodes_for(session.stand, opened.folder / name):
        control.remove_nodes(session.stand)
    words = layout.wrap(t("learn.kept_aside", path=os.path.relpath(aside)), terminal.width())
    return InCourse(name, opened.folder / name, words, {"kept_in": str(aside)})


def show_solution(session: Session, place: Path) -> InCourse:
    opened = _require(place)
    name = _name_at(opened, place)
    files = opened.read_solution(name)
    is_early = not (opened.record(name).passed or session.json)
    if is_early and terminal.can_ask() and not terminal.confirm(t("learn.peek")):
        raise BadInput("learn.not_shown")
    opened.record_look_at_solution(name)
    lines = solution.solution_lines(opened.read_answer(name), files, terminal.width())
    texts = {path: content.decode(errors="replace") for path, content in files.items()}
    return InCourse(name, opened.folder / name, lines, {"files": texts})
