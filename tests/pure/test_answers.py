"""Each exercise's starter, a correct answer in another style, and wrong ones, replayed."""

from xml.etree import ElementTree

import pytest
from answers import CHEATS, OTHER_STYLE, replay
from support import too_wide

from lab.base import i18n
from lab.features.exercise import causes
from lab.features.exercise.grading import Grade
from lab.scenario import load


@pytest.fixture
def answer_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def grade(run):
    *met, last = run.steps
    assert all(step.matches for step in met)
    return Grade(run, [] if last.matches else causes.explain_step(last, run.steps, 80))


def test_every_exercise_is_covered():
    names = [each.name for each in load.listed("exercises")]
    assert names == list(OTHER_STYLE)
    assert all([cheat[0] for cheat in CHEATS].count(name) >= 2 for name in names)


@pytest.mark.parametrize("language", i18n.LANGUAGES)
@pytest.mark.parametrize("name", OTHER_STYLE)
def test_the_starter_fails(answer_folder, name, language):
    with i18n.speaking(language):
        result = grade(replay(f"{name}.starter", answer_folder))
        lines = result.lines(80)
    assert result.verdict == "mismatch"
    assert len(result.run.steps) + len(lines) <= 40
    assert too_wide(lines) == []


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
