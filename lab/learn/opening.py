"""Finding a course folder, making one, and taking an instructor's course into it."""

import contextlib
import shutil
from collections.abc import Callable
from pathlib import Path

from lab.core import terminal
from lab.core.errors import BadInput
from lab.core.files import read_tree, write_new
from lab.core.i18n import some_of, t
from lab.homework import exercise, outline, progress, trust
from lab.homework.course_progress import Progress, digest_each
from lab.homework.exercise import BUILT_IN_COURSES, PACKED_COURSE
from lab.learn import editions, records
from lab.learn.course import Course
from lab.scenario.load import FILE_NAME, Scenario

DEFAULT_FOLDER = Path("ansible-course")
EXAM_FOLDER = Path("ansible-exam")
Tell = Callable[[str], None]


def find_folder(place: Path) -> Path | None:
    """Find the course folder that holds this place, at any depth."""
    for folder in (place.resolve(), *place.resolve().parents):
        if records.is_course(folder):
            return folder
    return None


def has_own_exercise(folder: Path) -> bool:
    return any(map(progress.is_own, records.list_started(folder)))


def reopen(folder: Path, tell: Tell = terminal.note) -> Course:
    source = records.read(folder, tell).course
    # Any but a built-in course could run programs on this machine.
    if source not in ("", *BUILT_IN_COURSES) and not has_own_exercise(folder):
        raise BadInput("learn.not_own", path=folder)
    return _open(folder, _locate_saved(folder, source), tell)


def _locate_saved(folder: Path, source: str) -> Path:
    """Find the course that a progress file names."""
    if not source:
        return exercise.BUILT_IN
    return BUILT_IN_COURSES.get(source, folder / source)


def _open(folder: Path, source: Path, tell: Tell) -> Course:
    return Course(folder, _load(source), outline.read(source), tell)


def make_or_reopen(folder: Path, source: Path | None, tell: Tell = terminal.note) -> Course:
    folder = folder.resolve()
    if (folder / progress.PROGRESS_FILE).exists():
        raise BadInput("learn.one_exercise", path=folder)
    if folder.exists() and not folder.is_dir():
        raise BadInput("learn.not_a_folder", path=folder)
    if source == exercise.BUILT_IN:
        if records.read(folder, tell).course not in ("", str(source)):
            raise BadInput("learn.not_built_in", path=folder)
        source = None
    course = _take_source(folder, source, tell) if source else reopen(folder, tell)
    if course.read_progress().course:
        _follow_the_instructor(course)
    if not course.awaits_the_clock:  # No task may be read on free time.
        course.go_to(course.current)
    if source:
        for scenario in course.exercises.values():
            trust.forget_refusal(scenario)
    trust.ask_once(course.exercises.values())
    return course


def _take_source(folder: Path, source: Path, tell: Tell) -> Course:
    """Take an instructor's course, or its newer edition."""
    if not source.exists():
        raise BadInput("files.missing", path=source)
    is_packed = not source.is_dir()
    source = exercise.unpack(source) if is_packed else source.resolve()
    offered = _open(folder, source, tell)
    if folder.is_relative_to(source):
        raise BadInput("exercise.own_folder", path=folder)
    saved = records.read(folder, tell)
    earlier = _load_earlier_edition(folder, saved)
    _require_same_course(offered, saved, earlier)

    saved.course = PACKED_COURSE if is_packed else str(source)
    for name, built_in in BUILT_IN_COURSES.items():
        if source == built_in:  # Its name holds wherever the lab is installed.
            saved.course = name
    if is_packed:  # It is kept in the folder, so that the two travel together.
        if (folder / PACKED_COURSE).exists():
            shutil.rmtree(folder / PACKED_COURSE)
        for name, scenario in offered.exercises.items():
            write_new(folder / PACKED_COURSE / name, read_tree(scenario.folder))
        write_new(folder / PACKED_COURSE, {outline.FILE_NAME: offered.outline.write()})
    course = _open(folder, _locate_saved(folder, saved.course), tell)
    folder.mkdir(parents=True, exist_ok=True)
    records.save(folder, saved)
    dropped = _list_dropped(course, saved)
    if earlier:  # The student has been told of those that an earlier zip dropped.
        dropped = [name for name in dropped if name in earlier]
    if dropped:
        tell(t("learn.dropped", names=some_of(dropped)))
    return course


def _load_earlier_edition(folder: Path, saved: Progress) -> dict[str, Scenario]:
    """Load the packed course that is about to be replaced, and note what it gave the student.

    Release 0.3.0 did not record that, and afterwards nothing could tell what has changed.
    """
    earlier = {}
    if saved.course == PACKED_COURSE:
        with contextlib.suppress(BadInput):
            earlier = _load(folder / PACKED_COURSE)
    for name, record in saved.exercises.items():
        if name in earlier and not record.given_edition:
            record.given_edition = editions.find_edition(earlier[name])
            record.given_files = digest_each(exercise.read_starter(earlier[name]))
        if record.passed and not record.passed_edition:
            record.passed_edition = record.given_edition
    return earlier


def _require_same_course(offered: Course, saved: Progress, earlier: dict[str, Scenario]) -> None:
    """Refuse a course that has nothing in common with the one that the folder holds."""
    dropped = _list_dropped(offered, saved)
    shares_a_name = any(name in offered.exercises for name in earlier)
    shares_nothing = len(dropped) == len(saved.exercises) and not shares_a_name
    if dropped and (shares_nothing or not saved.course):  # The built-in one has no other edition.
        raise BadInput("learn.other_course", path=offered.folder, names=some_of(dropped))


def _find_renamed(course: Course, saved: Progress) -> dict[str, str]:
    free = {}
    for name in course.exercises:
        if name in saved.exercises or not (course.folder / name).exists():
            free[name] = course.edition(name)
    return editions.find_renamed(saved, free)


def _list_dropped(course: Course, saved: Progress) -> list[str]:
    """List the started exercises that the course has under no name."""
    renamed = _find_renamed(course, saved)
    return [name for name in saved.exercises if name not in (*course.exercises, *renamed)]


def _follow_the_instructor(course: Course) -> None:
    """Rename and update the started exercises, as the course's present edition has them."""
    current = course.read_progress().current
    for old_name, name in _find_renamed(course, course.read_progress()).items():
        folder = course.folder / name
        was_own = progress.is_own(course.folder / old_name)
        if (course.folder / old_name).is_dir():
            (course.folder / old_name).rename(folder)
            (folder / progress.PROGRESS_FILE).unlink(missing_ok=True)
        with course.changing() as saved:
            saved.exercises[name] = saved.exercises.pop(old_name)
        course.go_to(name)
        if was_own:
            progress.record_as_own(folder)
        if current == old_name:
            current = name
        course.tell(t("learn.renamed", old=old_name, new=name))
    with course.changing() as saved:
        saved.current = current
    for folder in records.list_started(course.folder):
        if folder.name in course.exercises:
            course.bring_up_to_date(folder.name)


def _load(source: Path) -> dict[str, Scenario]:
    scenarios = exercise.load_course(source)
    if (source / FILE_NAME).exists():
        scenarios = [exercise.find(str(source))]
    if not scenarios:
        raise BadInput("learn.no_exercises", path=source)
    return {scenario.name: scenario for scenario in scenarios}
