"""`lab learn`."""

import os
import shlex
import sys
from pathlib import Path

import click

from lab.cli.parsing import command, os_option
from lab.core import terminal
from lab.core.i18n import t
from lab.core.result import Result
from lab.core.session import Session
from lab.homework import progress
from lab.learn import commands, course, watch
from lab.render import layout


@command("learn")
@click.argument("folder", metavar="[DIR]", type=Path, required=False)
@click.option("--course", "source", metavar="FOLDER|ZIP", type=Path, help="help.option_course")
@os_option
def learn_command(session: Session, folder: Path | None, source: Path | None) -> Result:
    folder = course.find_folder(folder or Path()) or folder or course.DEFAULT_FOLDER
    is_watched = sys.stdin.isatty() and terminal.is_watched() and os.environ.get("TERM") != "dumb"
    if session.json or not is_watched:
        return commands.learn_once(session, course.make_or_reopen(folder, source))

    strangers = [each for each in course.list_started(folder) if not progress.is_own(each)]
    if strangers and terminal.confirm(t("learn.is_yours", path=folder)):
        for each in strangers:
            progress.record_as_own(each)
    opened = course.make_or_reopen(folder, source)
    name = watch.run(opened, session.stand)
    path = os.path.relpath(opened.folder)
    is_found = course.find_folder(Path()) == opened.folder or Path(path) == course.DEFAULT_FOLDER
    words = t("learn.saved", command="lab learn" if is_found else f"lab learn {shlex.quote(path)}")
    return commands.InCourse(name, opened.folder / name, layout.wrap(words, terminal.width()))
