"""The loop of `lab learn`: it draws the screen, and turns keys, saves and signals into events."""

import contextlib
import os
import shutil
import threading
from collections.abc import Iterator
from pathlib import Path

import watchfiles
from rich.console import Console
from rich.control import Control

from lab.core import interrupt, keyboard, terminal
from lab.core.errors import BadInput
from lab.core.i18n import t
from lab.core.session import Session
from lab.homework.course_progress import COURSE_FILE
from lab.homework.supervisor import CLEAN_UP_SECONDS
from lab.learn import opening
from lab.learn.course import Course
from lab.learn.exam_watch import ExamWatch
from lab.learn.watch import CannotWatch, LookAgain, Opened, Pressed, Saved, Watch

# Where watchfiles has to poll, as in WSL2, it misses a save within a second of the one before.
LOOK_AGAIN_SECONDS = 1.5


def run(opened: Course, session: Session, remarks: list[str]) -> Watch:
    """Show the screen until the student quits, and return it. Its course may have moved by then."""
    interrupt.allow_for_clean_up(CLEAN_UP_SECONDS)
    handle = os.open(opened.folder, os.O_RDONLY)  # It follows the folder wherever that is moved.
    session.at_exit.callback(os.close, handle)
    while True:
        kind = ExamWatch if opened.is_exam_open else Watch
        watch = kind(opened, session, remarks)
        with contextlib.closing(watch), _watching_files(watch):
            watch.handle(Opened(watch.name))
            while not watch.has_quit and _is_in_place(opened.folder, handle):
                _show_until_left(watch, handle)
                watch.run_errand()
            if kind is Watch:  # An exam's screen starts no nodes to grade on.
                terminal.note(t("learn.leaving"))
        if watch.has_quit:
            return watch
        folder = _find_moved_folder(opened.folder, handle)
        remarks[:] = [t("learn.moved", path=folder)]
        opened = opening.reopen(folder, remarks.append)


def _is_in_place(folder: Path, handle: int) -> bool:
    return folder.is_dir() and os.path.samestat(folder.stat(), os.fstat(handle))


def _find_moved_folder(old: Path, handle: int) -> Path:
    """Ask the system where the folder is now. After a move to another disk, it cannot say."""
    here = os.open(".", os.O_RDONLY)
    try:
        with contextlib.suppress(OSError):
            os.fchdir(handle)
            if Path(COURSE_FILE).is_file():
                return Path.cwd()
    finally:
        os.fchdir(here)
        os.close(here)
    raise BadInput("learn.gone", path=old)


@contextlib.contextmanager
def _watching_files(watch: Watch) -> Iterator[None]:
    stop = threading.Event()

    def follow() -> None:
        # An editor that saves by renaming takes a few steps, which come as one batch.
        for changes in watchfiles.watch(
            watch.course.folder, watch_filter=None, stop_event=stop, ignore_permission_denied=True
        ):
            watch.inputs.put(Saved({Path(path) for _, path in changes}))
            timer = threading.Timer(LOOK_AGAIN_SECONDS, watch.inputs.put, [LookAgain()])
            timer.daemon = True
            timer.start()

    def follow_or_tell() -> None:
        try:
            follow()
        except (OSError, RuntimeError) as error:
            watch.inputs.put(CannotWatch(str(error)))

    threading.Thread(target=follow_or_tell, daemon=True).start()
    try:
        yield
    finally:
        stop.set()


def _show_until_left(watch: Watch, handle: int) -> None:
    """Draw and react until the student quits, an errand needs the terminal, or the folder moves."""
    console = Console()
    size = None
    tally = ""
    is_stale = True
    with keyboard.catching_ctrl_z(watch.put_off), keyboard.key_by_key(), console.screen() as window:
        while not (watch.has_quit or watch.errand):
            if is_stale or size != shutil.get_terminal_size() or tally != watch.tally():
                tally = watch.tally()
                size = shutil.get_terminal_size()
                lines = watch.lines(max(20, size.columns), max(8, size.lines))
                console.control(Control.home())
                window.update(*map(terminal.as_rich_text, lines))
            for key in keyboard.read(0.03):
                watch.inputs.put(Pressed(key))
            if not _is_in_place(watch.course.folder, handle):
                return
            is_stale = not watch.inputs.empty()
            while not (watch.inputs.empty() or watch.errand):
                watch.handle(watch.inputs.get())
