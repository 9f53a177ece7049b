"""For each exercise, a correct answer in another style, and wrong ones, replayed."""

from xml.etree import ElementTree

import pytest
from answers import CHEATS, OTHER_STYLE, replay
from support import too_wide

from lab.homework.report import Report
from lab.scenario import load
from lab.scenario.result import ScenarioResult


@pytest.fixture
def answer_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    return tmp_path


def grade(run):
    report = Report(ScenarioResult(run.scenario))
    for step in run.steps:
        report.run.steps.append(step)
        report.judge_last_step()
    return report


def test_every_exercise_is_covered():
    names = [each.name for each in load.listed("exercises")]
    assert names == list(OTHER_STYLE)
    assert all([cheat[0] for cheat in CHEATS].count(name) >= 2 for name in names)


@pytest.mark.parametrize("name", OTHER_STYLE)
def test_an_answer_in_another_style_passes(answer_folder, name):
    result = grade(replay(f"{name}.other-style", answer_folder))
    assert (result.verdict, result.not_reached) == ("match", [])


@pytest.mark.parametrize("number", range(len(CHEATS)))
def test_a_wrong_answer_ends_on_its_cause(answer_folder, number):
    name, _, caught_by, words = CHEATS[number]
    result = grade(replay(f"{name}.wrong-{number}", answer_folder))
    report = ElementTree.fromstring(result.junit(""))
    assert report.find("testcase[failure]").get("name") == caught_by
    lines = result.lines(80)
    assert words in " ".join(lines[-4:])
    assert len(result.run.steps) + len(lines) <= 40
    assert too_wide(lines) == []
