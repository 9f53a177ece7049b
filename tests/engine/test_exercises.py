"""Each exercise's solution on real nodes. pure/test_answers.py replays the other answers."""

import shutil
from xml.etree import ElementTree

import pytest
from answers import OTHER_STYLE, write_answer
from released import unpack
from support import ROOT, playbook, too_wide


@pytest.mark.parametrize("name", OTHER_STYLE)
def test_the_solution_passes(lab, api, name):
    write_answer(lab.cwd, name, [])
    if name == "first-playbook":  # In a folder that a release wrote.
        unpack("exercise-folder", lab.cwd)
        shutil.copy(ROOT / "demo/exercises" / name / "solution/site.yml", lab.cwd)
    assert lab("exercise", "grade").stdout.endswith("the nodes meet every requirement.\n")
    assert lab.leftovers(api) == []


def test_a_wrong_answer_ends_on_its_cause(lab):
    write_answer(lab.cwd, "first-playbook", "first-playbook.no-become.yml")
    options = ("--junit", "r.xml")
    lines = lab("exercise", "grade", *options, env={"COLUMNS": "80"}, exit=1).stdout.splitlines()
    assert ElementTree.parse(lab.cwd / "r.xml").find("testcase[failure]").get("name") == "apply"
    assert "site.yml:5: This task needs root" in " ".join(lines[-4:])
    assert len(lines) <= 40
    assert too_wide(lines) == []


def test_try_sets_the_stand_up_for_a_correct_answer(lab):
    write_answer(lab.cwd, "script-to-playbook", "script-to-playbook.correct.yml")
    assert lab("exercise", "try").stdout.endswith("Next: lab play site.yml\n")
    lab("play", "site.yml", "--limit", "node2")
    assert lab.on("node2", "sudo service app status") == "app is running"


def test_a_new_exercise_works_and_its_commands_see_the_answer(lab):
    lab("new", "--exercise", "own")
    shutil.copytree(lab.cwd / "own/solution", lab.cwd / "handed in")
    document = lab.json("exercise", "grade", "handed in", "--exercise", "./own", "--keep")
    assert document["grader"] == {"path": str(lab.cwd / "own"), "built_in": False}
    assert lab("ssh", "--stand", document["stand"], "node1", "cat /etc/motd").stdout == "welcome\n"


@pytest.mark.parametrize(
    ("action", "exit", "tag"),
    [
        ("shell: {all: echo no mirror >&2; false}", 3, "error"),
        ("play: {playbook: prepare.yml}", 3, "error"),
        ("local: {script: lint.sh}", 1, "failure"),
    ],
    ids=["shell", "play", "local"],
)
def test_a_failure_before_the_answer_is_used_is_not_the_students(lab, action, exit, tag):
    lab("new", "--exercise", "own")
    shutil.copytree(lab.cwd / "own/solution", lab.cwd / "answer")
    lab.write("own/prepare.yml", playbook("- fail: {msg: no mirror}"))
    lab.write("own/lint.sh", "grep -q name: site.yml && echo no mirror >&2; false")
    prepare = f"  - id: prepare\n    title: {{en: Prepare}}\n    {action}\n"
    lab.edit("own/scenario.yml", "{nodes: 2}\n", "{nodes: 1}\n" + prepare)
    ended = lab("exercise", "grade", "answer", "--exercise", "./own", "--junit", "r.xml", exit=exit)
    assert "no mirror" in ended.stdout + ended.stderr
    assert ("not graded" in ended.stderr) == (exit == 3)
    case = ElementTree.parse(lab.cwd / "r.xml").find("testcase[@name='prepare']")
    assert [each.tag for each in case] == [tag]


def test_a_limit_of_the_lab_is_an_error_with_advice_that_grading_can_take(lab):
    lab("new", "--exercise", "own")
    lab.edit("own/scenario.yml", "{nodes: 2}", "{nodes: 1}")
    lab.write("answer/site.yml", playbook("- command: mount -t tmpfs none /mnt"))
    options = ("answer", "--exercise", "./own", "--junit", "r.xml")
    error = lab.error("exercise", "grade", *options, exit=3)
    assert error["code"] == "limit.kernel"
    assert "Do without it" in error["message"]
    assert "--skip-tags" not in error["message"]
    case = ElementTree.parse(lab.cwd / "r.xml").find("testcase[@name='apply']")
    assert [each.tag for each in case] == ["error"]
