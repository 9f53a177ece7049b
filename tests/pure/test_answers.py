"""For each exercise, a correct answer in another style, and wrong ones, replayed."""

from xml.etree import ElementTree

import pytest
from answers import CHEATS, OTHER_STYLE, list_own_answers, replay_grade
from support import too_wide

from lab.homework import authoring
from lab.scenario import load


def test_every_exercise_is_covered():
    names = [each.name for each in load.listed("exercises")]
    assert names == list(OTHER_STYLE)
    assert all([cheat[0] for cheat in CHEATS].count(name) >= 2 for name in names)


@pytest.mark.parametrize("name", OTHER_STYLE)
def test_a_built_in_exercise_passes_its_own_test(in_process, monkeypatch, name):
    jobs = list_own_answers(name)
    for recording, job in jobs.items():
        job.grade = replay_grade(recording, in_process / recording, monkeypatch).grade()
    cases = authoring.judge(load.find(name, "exercises"), list(jobs.values())).cases
    assert [case.name.partition("/")[0] for case in cases] == ["starter", "solution", "wrong"]
    assert [case.words for case in cases if not case.holds] == []


@pytest.mark.parametrize("name", OTHER_STYLE)
def test_an_answer_in_another_style_passes(in_process, monkeypatch, name):
    result = replay_grade(f"{name}.other-style", in_process, monkeypatch)
    assert (result.verdict, result.not_reached) == ("match", [])


@pytest.mark.parametrize("number", range(len(CHEATS)))
def test_a_wrong_answer_ends_on_its_cause(in_process, monkeypatch, number):
    name, _, caught_by, words = CHEATS[number]
    result = replay_grade(f"{name}.wrong-{number}", in_process, monkeypatch)
    report = ElementTree.fromstring(result.junit(""))
    assert report.find("testcase[failure]").get("name") == caught_by
    lines = result.lines(80)
    assert words in " ".join(lines[-4:])
    assert len(result.run.steps) + len(lines) <= 40
    assert too_wide(lines) == []
