from lab.lessons.sweep import Size, rounds
from lab.scenario import load


def test_the_sides_take_turns_to_go_first_and_each_starts_on_blank_nodes():
    sides = ["script", "playbook"]
    orders = [sides, sides[::-1], sides]
    for scenario, order in zip(rounds(load.find("scale"), 7, repeat=3), orders, strict=True):
        steps = scenario.definition.steps
        assert [step.id for step in steps[1::3]] == order
        assert [step.fresh.nodes for step in steps[::3]] == [7, 7]
        assert [step.action_name for step in steps[2::3]] == ["probe", "probe"]


def test_the_ratio_is_of_medians():
    assert Size(3, {"script": [100, 900, 200], "playbook": [1000, 1100, 50]}).ratio == 5
