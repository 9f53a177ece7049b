"""Grades one answer in a process of its own, and prints the grade as JSON. pool.py starts it."""

import contextlib
import functools
import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from lab.core import i18n, interrupt
from lab.core.errors import BadInput, LabError
from lab.homework import exercise, grade
from lab.homework.pool import Settings
from lab.homework.report import Report
from lab.nodes.stand import temporary_stand
from lab.render import layout
from lab.scenario import load
from lab.scenario.result import ScenarioResult


def new_report(exercise_folder: str) -> Report:
    return Report(
        ScenarioResult(exercise.with_answer(load.load(Path(exercise_folder)), Path.cwd()))
    )


@contextlib.contextmanager
def blaming_unusable_files(report: Report) -> Iterator[None]:
    """An answer whose files cannot be used is graded like any other."""
    try:
        yield
    except BadInput as error:
        if not _is_about_the_answer(error):
            raise
        report.explain = report.explain or functools.partial(_explain, error)


def grade_current_folder(exercise_folder: str, stand_name: str, settings: Settings) -> Report:
    report = new_report(exercise_folder)
    with blaming_unusable_files(report), temporary_stand("", name=stand_name) as stand:
        grade.run_steps(stand, report, settings)
    if settings.hides_values:
        report.hide_private_values()
    return report


def _is_about_the_answer(error: BadInput) -> bool:
    """Such as a file that is missing, or is not text. A setting of this machine is not."""
    place = str(error.values.get("path") or error.heading)
    return place.startswith(str(Path.cwd()))


def _explain(error: BadInput, width: int) -> list[str]:
    return layout.wrap(str(error).replace(f"{Path.cwd()}/", ""), width)


if __name__ == "__main__":
    interrupt.install()
    exercise_folder, answer, stand_name, i18n.language, settings = json.loads(sys.argv[1])
    os.chdir(answer)  # Not from the start, or a relative PYTHONPATH would import from there.
    try:
        report = grade_current_folder(exercise_folder, stand_name, Settings(**settings))
        print(report.grade().model_dump_json())
    except LabError as error:
        print(error)
        sys.exit(1)
