"""`lab exercise grade --class`."""

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from lab.core import i18n, terminal
from lab.core.errors import BadInput, CannotMeasure
from lab.core.files import require_writable
from lab.core.i18n import some_of, t
from lab.core.result import carrying
from lab.core.session import Session
from lab.homework import answer, archives, exercise, feedback, gradebook, inbox
from lab.homework.class_report import ClassReport
from lab.homework.exercise import SOLUTION
from lab.homework.inbox import Student
from lab.homework.ledger import Ledger
from lab.homework.points import Grade, Scale
from lab.homework.pool import Job, Pool, Settings, Store, as_lab_error
from lab.nodes.engine import EngineLost
from lab.render import layout
from lab.scenario import screen
from lab.scenario.load import Scenario
from lab.scenario.places import STARTER


@dataclass(frozen=True)
class Options:
    inbox: Path
    exercise: str
    layout: str | None
    jobs: int | None
    timeout: int | None
    csv: Path | None
    column: str | None
    feedback: Path | None
    shard: str | None
    results: Path | None


def grade(session: Session, options: Options) -> ClassReport:
    scenario, share = exercise.find(options.exercise), _parse_shard(options.shard)
    outputs = filter(None, (options.csv, options.feedback, options.results, scenario.folder))
    main_file = exercise.main_file(scenario)
    sent = inbox.read(
        options.inbox, main_file, options.layout, [path.resolve() for path in outputs]
    )
    settings = Settings(is_isolated=True, timeout=options.timeout, hides_values=True)
    # Beside the inbox, where no student can put a grade of their own.
    store = Store(options.results or Path(f"{options.inbox.resolve()}.results"), scenario, settings)
    report = ClassReport(
        sent.layout, sent.students[share], Scale(scenario.definition, Grade()), store
    )
    if options.csv:  # A sheet that cannot be filled in is refused before the grading.
        sheet = gradebook.open_sheet(options.csv, options.column, scenario.name)
        sheet.prepare(sent.students, report.scale)
    for folder in filter(None, (store.folder, options.feedback)):
        _make_folder(folder)
    if sent.others:
        terminal.note(t("exercise.not_answers", names=some_of(sent.others)))
    words = t("exercise.layout", name=sent.layout)
    session.show(
        [*screen.title(scenario, terminal.width()), *layout.wrap(words, terminal.width()), ""]
    )

    with carrying(report):
        _grade_students(Pool(session, scenario, options.jobs), report, settings)
    with carrying(report, is_whole=True):
        stored = store.read_all()
        if options.csv:  # Read anew, since the instructor may have typed into it meanwhile.
            sheet = gradebook.open_sheet(options.csv, options.column, scenario.name)
            ledger = Ledger(options.csv, scenario.name)
            report.changes = gradebook.fill(
                sheet, report.students, sent.students, report.scale, ledger, stored
            )
        if options.feedback:
            report.edited_feedback = feedback.write_files(
                options.feedback, report.students, scenario, report.scale, stored
            )
    return report


def _parse_shard(text: str | None) -> slice:
    match = re.fullmatch(r"(\d{1,4})/(\d{1,4})", text or "1/1", re.ASCII)
    if not (match and 1 <= int(match[1]) <= int(match[2])):
        raise BadInput("exercise.bad_shard", text=text)
    return slice(int(match[1]) - 1, None, int(match[2]))


def _make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput("exercise.no_output_folder", path=path, reason=error.strerror) from error
    require_writable(path / "file")


def _grade_students(pool: Pool, report: ClassReport, settings: Settings) -> None:
    scenario, store = pool.scenario, report.store
    waiting = _recall_or_queue(scenario, store, report.students)
    # A built-in exercise gives no points for what its starter meets, and is tested for that.
    if not exercise.is_built_in(scenario):
        starter = pool.grade_authors_own(store, STARTER, exercise.read_starter(scenario), settings)
        report.scale = Scale(scenario.definition, starter)
    if not waiting:
        return
    jobs = []
    for equals in waiting:
        name = some_of([student.name for student in equals])
        read = functools.partial(_read_files, equals[0], scenario)
        jobs.append(Job(name, read, settings, on_done=functools.partial(_hand_out, store, equals)))
    try:
        _require_full_marks(pool, store, settings)
        pool.grade_all(jobs, t("exercise.grading"))
    except EngineLost as error:  # The stored grades still make a table.
        for equals in waiting:
            for student in equals:
                student.problem = error


def _require_full_marks(pool: Pool, store: Store, settings: Settings) -> None:
    """What fails the solution would fail the whole class."""
    files = exercise.read_solution(pool.scenario)
    if not files:
        terminal.note(t("exercise.untried", path=pool.scenario.folder / SOLUTION))
        return
    grade = pool.grade_authors_own(store, SOLUTION, files, settings)
    if grade.causes:
        raise CannotMeasure("exercise.solution_fails", grade.cause, path=pool.scenario.folder)


def _read_files(student: Student, scenario: Scenario) -> archives.Files:
    return student.read_answer(scenario).files


def _hand_out(store: Store, equals: Sequence[Student], job: Job) -> None:
    if job.grade:
        store.remember(job.files_digest, job.grade)
    for student in equals:
        student.grade, student.problem, student.is_graded_now = (
            job.grade,
            job.error,
            bool(job.grade),
        )


def _recall_or_queue(
    scenario: Scenario, store: Store, students: list[Student]
) -> list[list[Student]]:
    """Returns those who have to be graded, the ones with equal answers together."""
    waiting: dict[str, list[Student]] = {}
    for student in students:
        try:
            found = student.read_answer(scenario)
        except answer.NoAnswer as error:
            student.grade = Grade(causes={i18n.language: str(error)})
        except Exception as error:  # Nothing in one answer may end the class.
            student.problem = as_lab_error(error)
        else:
            digest = archives.digest(found.files)
            student.grade, student.note = store.recall(digest), found.note
            if not student.grade:
                waiting.setdefault(digest, []).append(student)
    return list(waiting.values())
