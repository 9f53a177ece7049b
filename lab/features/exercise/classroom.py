"""`lab exercise grade --class`."""

import re
from dataclasses import dataclass
from pathlib import Path

from lab.base import i18n, interrupt, terminal
from lab.base.errors import BadInput, LabError
from lab.base.files import require_writable
from lab.base.i18n import some_of, t
from lab.base.parallel import in_parallel
from lab.features.exercise import answers, exports, folder, inbox, jobs
from lab.features.exercise.gradebook import Gradebook, Row
from lab.features.exercise.grading import Settings
from lab.features.exercise.outcome import Outcome
from lab.features.result import carrying
from lab.features.session import Session
from lab.render import steps


@dataclass(frozen=True)
class Options:
    inbox: Path
    exercise: str
    jobs: int | None
    timeout: int | None
    csv: Path | None
    feedback: Path | None
    shard: str | None
    results: Path | None


def grade(session: Session, options: Options) -> Gradebook:
    scenario, _ = folder.find(options.exercise)
    share = _parse_shard(options.shard)
    main_file = next(iter(answers.wanted_names(scenario)), "site.yml")
    students, others = inbox.find_students(options.inbox, main_file)
    # Beside the inbox, where no student can put a grade of their own.
    store = options.results or Path(f"{options.inbox.resolve()}.results")
    worksheet = exports.open_table(options.csv) if options.csv else None
    for directory in filter(None, (store, options.feedback)):
        _make_folder(directory)
    students = [each for each in students if not _is_output(each.source, options)]
    others = [name for name in others if not _is_output(name, options)]
    if others:
        terminal.note(t("exercise.not_answers", names=some_of(others)))
    session.show([*steps.title(scenario, terminal.width()), ""])

    book = Gradebook(scenario, store, [Row(student) for student in students[share]])
    pool = jobs.Pool(session, scenario, store, Settings(is_isolated=True, timeout=options.timeout))
    with carrying(book):
        _grade_rows(pool, book, options.jobs or jobs.default_jobs())
    with carrying(book, is_whole=True):
        if worksheet and (missing := worksheet.fill(book)):
            terminal.note(t("exercise.not_in_worksheet", names=some_of(missing, 12)))
        elif options.csv and not worksheet:
            exports.write_table(options.csv, book)
        if options.feedback:
            exports.write_feedback(options.feedback, book)
    return book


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


def _is_output(name: str, options: Options) -> bool:
    """An instructor may well keep the table or the feedback in the inbox."""
    outputs = filter(None, (options.csv, options.feedback, options.results))
    return (options.inbox / name).resolve() in [path.resolve() for path in outputs]


def _grade_rows(pool: jobs.Pool, book: Gradebook, workers: int) -> None:
    waiting = _recall_or_queue(pool, book.rows)
    try:
        if waiting:
            pool.build_images()
        book.starter = pool.grade_starter()
    except LabError as error:  # Without these, no points can be trusted or none measured.
        is_starter = not waiting or error.key == "exercise.not_graded"
        for row in book.rows:
            if not row.is_refused and (is_starter or not row.outcome):
                row.outcome, row.problem = None, str(error)
        return

    with pool.supervised(), terminal.progress_bar(t("exercise.grading"), len(waiting)) as advance:

        def grade_equal_answers(rows: list[Row]) -> None:
            outcome, problem = None, None
            try:
                outcome = pool.grade(answers.read(rows[0].student.members(), pool.scenario))
            except (LabError, OSError) as error:
                problem = error
            if interrupt.requested and not outcome:  # It was ended, and has not failed.
                return
            for row in rows:
                row.outcome, row.problem, row.is_new = outcome, str(problem or ""), bool(outcome)
                row.is_refused = isinstance(problem, BadInput)
            advance(some_of([row.student.name for row in rows]))

        in_parallel(grade_equal_answers, waiting, workers=workers)


def _recall_or_queue(pool: jobs.Pool, rows: list[Row]) -> list[list[Row]]:
    """Returns the rows that have to be graded, those with equal answers together."""
    waiting: dict[str, list[Row]] = {}
    for row in rows:
        try:
            key = pool.key(answers.read(row.student.members(), pool.scenario))
        except answers.NoAnswer as error:
            row.outcome = Outcome(causes={i18n.language: str(error)})
        except BadInput as error:
            row.problem, row.is_refused = str(error), True
        else:
            row.outcome = pool.recall(key)
            if not row.outcome:
                row.problem = t("exercise.not_yet")
                waiting.setdefault(key, []).append(row)
    return list(waiting.values())
