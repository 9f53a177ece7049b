"""`lab learn`."""

from pathlib import Path

import click

from lab.cli.parsing import command, os_option
from lab.core import keyboard, terminal
from lab.core.errors import BadInput
from lab.core.i18n import t
from lab.core.result import Result
from lab.core.session import Session
from lab.homework import authoring, exercise, progress
from lab.learn import commands, exam, loop, opening, records
from lab.learn.course import Course
from lab.learn.exam_watch import ExamWatch
from lab.render import layout


@command("learn")
@click.argument("folder", metavar="[DIR]", type=Path, required=False)
@click.option("--course", metavar="NAME|PATH", help="help.option_course")
@os_option
def learn_command(session: Session, folder: Path | None, course: str | None) -> Result:
    source = exercise.locate_course(course) if course else None
    is_exam = source == exercise.BUILT_IN_COURSES["exam"]
    usual_folder = opening.EXAM_FOLDER if is_exam else opening.DEFAULT_FOLDER
    folder = opening.find_folder(folder or Path()) or folder or usual_folder
    if session.json or not keyboard.has_screen():
        return commands.learn_once(session, opening.make_or_reopen(folder, source))

    strangers = [path for path in records.list_started(folder) if not progress.is_own(path)]
    if strangers and terminal.confirm(t("learn.is_yours", path=folder)):
        for path in strangers:
            progress.record_as_own(path)
    remarks: list[str] = []
    opened = opening.make_or_reopen(folder, source, remarks.append)
    if opened.awaits_the_clock:
        _wait_for_the_start(session, opened)
    watch = loop.run(opened, session, remarks)
    if isinstance(watch, ExamWatch) and watch.is_handing_in:
        return commands.finish_exam(session, watch.course)
    return commands.take_leave(session, watch.course)


def _wait_for_the_start(session: Session, opened: Course) -> None:
    """Download all that the exam needs, so that it costs none of its time, and ask to begin."""
    session.show([*layout.wrap(exam.word_rules(opened), terminal.width()), ""])
    authoring.build_images(session, opened.exercises.values())
    if not terminal.confirm(t("exam.confirm_start")):
        raise BadInput("exam.put_off")
