from lab.features.sweep.rounds import Size, resized
from lab.scenario import load


def test_either_side_can_go_first_and_each_starts_on_blank_nodes():
    for playbook_first, order in ((False, ["script", "playbook"]), (True, ["playbook", "script"])):
        steps = resized(load.find("scale"), 7, playbook_first).definition.steps
        assert [step.id for step in steps[1::3]] == order
        assert [step.fresh.nodes for step in steps[::3]] == [7, 7]
        assert [step.action for step in steps[2::3]] == ["probe", "probe"]


def test_the_ratio_is_of_medians():
    assert Size(3, {"script": [100, 900, 200], "playbook": [1000, 1100, 50]}).ratio == 5
