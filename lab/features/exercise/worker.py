"""Grades one answer in a process of its own, and prints the outcome as JSON. jobs.py starts it."""

import json
import os
import sys
from pathlib import Path

from lab.base import i18n, interrupt
from lab.base.errors import BadInput, LabError
from lab.features.exercise import grader, grading
from lab.features.exercise.grade import Grade
from lab.render import layout
from lab.scenario import load
from lab.scenario.result import ScenarioResult
from lab.stand.lifecycle import temporary_stand


def grade(exercise: str, stand_name: str, settings: grading.Settings) -> Grade:
    """The answer is the current folder."""
    result = Grade(ScenarioResult(grader.with_answer(load.load(Path(exercise)), Path.cwd())))
    try:
        with temporary_stand("", name=stand_name) as stand:
            grading.run(stand, result, settings)
    except BadInput as error:
        if not _is_about_the_answer(error):
            raise
        unusable = error
        result.explain = result.explain or (lambda width: _explain(unusable, width))
    return result


def _is_about_the_answer(error: BadInput) -> bool:
    """Such as a file that is missing, or is not text. A setting of this machine is not."""
    place = str(error.values.get("path") or error.heading)
    return place.startswith(str(Path.cwd()))


def _explain(error: BadInput, width: int) -> list[str]:
    return layout.wrap(str(error).replace(f"{Path.cwd()}/", ""), width)


if __name__ == "__main__":
    interrupt.install()
    exercise, answer, stand_name, i18n.language, settings = json.loads(sys.argv[1])
    os.chdir(answer)  # Not from the start, or a relative PYTHONPATH would import from there.
    try:
        print(grade(exercise, stand_name, grading.Settings(**settings)).outcome().model_dump_json())
    except LabError as error:
        print(error)
        sys.exit(1)
