"""The steps and the inventories that an exercise's practice nodes start with."""

from answers import find

from lab.core.session import Session
from lab.homework import exercise, trying


def test_an_inventory_that_grading_writes_is_not_offered_for_practice(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scenario = exercise.with_answer(find("config"), tmp_path)
    assert trying._list_inventories(scenario) == []
    assert trying._how_to_play(Session([]), scenario) == "lab play site.yml"


def test_practice_leaves_out_the_reading_that_grading_compares_with():
    steps = trying.plan(find("adopt")).scenario.definition.steps
    assert [step.id for step in steps] == ["fresh", "prepare"]
