"""A student's course folder: a folder for each exercise that was reached, and how each stands."""

import contextlib
import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Literal

from lab.core import terminal
from lab.core.errors import BadInput
from lab.core.files import write_atomically, write_new
from lab.core.i18n import some_of, t
from lab.homework import archives, editors, exercise, progress
from lab.homework.archives import Files
from lab.homework.course_progress import COURSE_FILE, Progress, Record, digest_each
from lab.homework.exercise import PACKED_COURSE
from lab.homework.outline import Chapter, Outline
from lab.learn import editions, records
from lab.scenario.load import Scenario

State = Literal["passed", "changed", "started", "new"]


@dataclass(frozen=True)
class Standing:
    """How an exercise stands. One that is `changed` was passed, but not as it is now."""

    state: State
    changed_files: Sequence[str] = ()
    has_new_task: bool = False


@dataclass
class Course:
    folder: Path
    exercises: dict[str, Scenario]
    outline: Outline = field(default_factory=Outline)
    tell: Callable[[str], None] = terminal.note  # It gets what the lab has done to the folder.
    _editions: dict[str, str] = field(default_factory=dict)
    _last_read: Progress | None = None

    def read_progress(self) -> Progress:
        """Read the file anew, since another lab command may have written it."""
        if not self._last_read or (self.folder / COURSE_FILE).exists():
            self._last_read = records.read(self.folder, self.tell)
        return self._last_read

    @contextlib.contextmanager
    def changing(self) -> Iterator[Progress]:
        saved = self.read_progress()
        yield saved
        records.save(self.folder, saved)

    @contextlib.contextmanager
    def _changing_record(self, name: str) -> Iterator[Record]:
        with self.changing() as saved:
            yield saved.exercises.setdefault(name, Record())

    @property
    def current(self) -> str:
        name = self.read_progress().current
        return name if name in self.exercises else next(iter(self.exercises))

    @property
    def chapters(self) -> dict[str, Chapter]:
        return self.outline.map_chapters(list(self.exercises))

    @property
    def is_exam_open(self) -> bool:
        """Tell whether this is an exam that has not been handed in, and so gives no help."""
        sitting = self.read_progress().exam
        return bool(self.outline.exam_minutes) and not (sitting and sitting.handed_in)

    @property
    def awaits_the_clock(self) -> bool:
        return self.is_exam_open and not self.read_progress().exam

    def require_no_open_exam(self) -> None:
        if self.is_exam_open:
            raise BadInput("exam.not_before_hand_in")

    def take_new_page(self, name: str) -> Chapter | None:
        """Return the exercise's chapter if it has a page that was not shown yet, and note that."""
        chapter = self.chapters.get(name)
        shown = self.read_progress().pages_shown
        if not (chapter and chapter.page) or chapter.starts_with in shown:
            return None
        with self.changing() as saved:
            saved.pages_shown.append(chapter.starts_with)
        return chapter

    def record(self, name: str) -> Record:
        return self.read_progress().exercises.get(name, Record())

    def edition(self, name: str) -> str:
        if name not in self._editions:
            self._editions[name] = editions.find_edition(self.exercises[name])
        return self._editions[name]

    def standings(self) -> dict[str, Standing]:
        saved = self.read_progress()
        standings = {}
        for name in self.exercises:
            standings[name] = self._find_standing(name, saved.exercises.get(name, Record()))
        return standings

    def _find_standing(self, name: str, record: Record) -> Standing:
        if not record.passed:
            return Standing("started" if (self.folder / name).is_dir() else "new")
        # A newer release of the lab takes no pass away.
        is_instructors = not exercise.is_built_in(self.exercises[name])
        if is_instructors and record.passed_edition not in ("", self.edition(name)):
            return Standing("changed", has_new_task=True)
        try:
            files = self.read_answer(name)
        except BadInput as error:
            return Standing("changed", [str(error.values.get("name", name))])
        if archives.digest(files) == record.passed:
            return Standing("passed")
        if not record.passed_files:  # Release 0.3.0 kept only the digest of the whole.
            return Standing("changed", [f"{name}/"])
        differences = digest_each(files).items() ^ record.passed_files.items()
        return Standing("changed", sorted({file_name for file_name, _ in differences}))

    def name_at(self, place: Path) -> str:
        """Name the exercise whose folder holds that place, or else the current one."""
        first = (*place.resolve().relative_to(self.folder).parts, "")[0]
        return first if first in self.exercises else self.current

    def following(self, name: str) -> str | None:
        """Name the next exercise that is not passed. Those that were skipped come last."""
        names = list(self.exercises)
        standings = self.standings()
        place = names.index(name)
        for other in names[place + 1 :] + names[:place]:
            if standings[other].state != "passed":
                return other
        return None

    def go_to(self, name: str) -> Path:
        """Make the exercise the current one, and write its folder if it has none."""
        folder = self.folder / name
        # Files that were there before are somebody's answer, unless `exercise start` wrote them.
        is_own = progress.is_own(folder) or not any(folder.glob("*"))
        mark = self._read_mark(name)
        if not (mark and (folder / progress.TASK_FILE).exists()):
            files = self._read_given_files(name)
            if any(folder.glob("*")):  # A file that was given and is gone was deleted on purpose.
                for given in self.record(name).given_files.keys() - {progress.TASK_FILE}:
                    files.pop(given, None)
            written, _ = write_new(folder, files)
            with self._changing_record(name) as record:
                record.hints_shown = max(record.hints_shown, mark.hints_shown if mark else 0)
                record.given_files |= digest_each({new: files[new] for new in written})
                if progress.TASK_FILE in written:
                    record.given_edition = self.edition(name)
        reference = self._refer_to(name)
        if not mark or mark.exercise != reference:
            content = progress.Progress(format=1, exercise=reference).model_dump_json(indent=2)
            (folder / progress.PROGRESS_FILE).unlink(missing_ok=True)  # It may be a link.
            write_atomically({folder / progress.PROGRESS_FILE: content.encode()})
        if is_own:
            progress.record_as_own(folder)
        with self.changing() as saved:
            saved.current = name
            saved.exercises.setdefault(name, Record(hints_shown=mark.hints_shown if mark else 0))
        self.bring_up_to_date(name)
        return folder

    def _read_mark(self, name: str) -> progress.Progress | None:
        """Read the file that says which exercise a folder holds. A damaged one is as none."""
        try:
            mark = progress.read_progress(self.folder / name)
        except BadInput as error:
            if error.key == "files.newer_format":
                raise
            return None
        if PurePath(mark.exercise).name != name:
            raise BadInput("exercise.other", path=self.folder / name, name=mark.exercise)
        return mark

    def _refer_to(self, name: str) -> str:
        source = self.read_progress().course
        if source == PACKED_COURSE:
            return f"../{PACKED_COURSE}/{name}"
        return str(self.exercises[name].folder) if source else name

    def _read_given_files(self, name: str) -> Files:
        how = t("exam.how" if self.outline.exam_minutes else "learn.how")
        return progress.read_new_files(self.exercises[name], how)

    def bring_up_to_date(self, name: str) -> None:
        """Give a started exercise the task and the starter of the course's present edition."""
        if self.record(name).given_edition == self.edition(name):
            return
        files = self._read_given_files(name)
        is_built_in = exercise.is_built_in(self.exercises[name])
        with self._changing_record(name) as record:
            is_known = bool(record.given_edition)
            if not is_known:  # Release 0.3.0 recorded nothing, so take the starter for given.
                record.passed_edition = record.passed_edition or self.edition(name)
                record.given_files |= digest_each(files)
                del record.given_files[progress.TASK_FILE]
            if is_built_in and record.passed:  # A newer starter must not take the pass away.
                files = {progress.TASK_FILE: files[progress.TASK_FILE]}
            withheld = editions.deliver(self.folder / name, files, record)
            record.given_edition = self.edition(name)
        if is_known and not is_built_in:
            self.tell(t("learn.updated", name=name))
        if withheld and not is_built_in:
            self.tell(t("learn.starter_withheld", name=name, files=some_of(withheld)))

    def read_answer(self, name: str) -> Files:
        folder = self.folder / name
        if not folder.is_dir():
            return {}
        return editors.read_answer(archives.list_path(folder))

    def is_untouched(self, name: str, files: Files) -> bool:
        starter = exercise.read_starter(self.exercises[name])
        return files in (starter, *exercise.list_translations(self.exercises[name], starter))

    def record_pass(self, name: str, files: Files) -> None:
        with self._changing_record(name) as record:
            record.passed = archives.digest(files)
            record.passed_files = digest_each(files)
            record.passed_edition = self.edition(name)

    def take_hint(self, name: str) -> progress.Hints:
        self.require_no_open_exam()
        hints = [str(hint) for hint in exercise.section(self.exercises[name]).hints]
        with self._changing_record(name) as record:
            is_new = record.hints_shown < len(hints)
            record.hints_shown += is_new
        return progress.Hints(hints[: record.hints_shown], len(hints), is_new)

    def read_solution(self, name: str) -> Files:
        """Read those files of the solution that differ from the starter's."""
        self.require_no_open_exam()
        folder = self.exercises[name].folder / exercise.SOLUTION
        if not folder.is_dir():
            raise BadInput("learn.no_solution", name=name)
        return exercise.translate(self.exercises[name], exercise.read_folder(folder))

    def record_look_at_solution(self, name: str) -> None:
        with self._changing_record(name) as record:
            if record.passed:
                record.solution_shown_after_pass = True
            else:
                record.solution_shown = True

    def start_over(self, name: str) -> Path:
        """Write the starter anew. Return the folder into which the student's files were moved."""
        folder = self.go_to(name)
        aside = editions.make_folder_aside(self.folder, name)
        for path in list(folder.iterdir()):  # The folder stays, since a shell may be in it.
            if path.name != progress.PROGRESS_FILE:
                shutil.move(path, aside / path.name)
        earlier = self.record(name)
        with self.changing() as saved:
            saved.exercises[name] = Record(
                hints_before_reset=earlier.hints_opened,
                solution_shown=earlier.solution_shown,
                solution_shown_after_pass=earlier.solution_shown_after_pass,
            )
        self.go_to(name)
        progress.record_as_own(folder)
        return aside
