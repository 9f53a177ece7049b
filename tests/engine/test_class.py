"""A class of answers, each in a container of its own."""

import json
import signal
from pathlib import Path

import pytest
from homework import ANSWERS, HANGING, SECRET_VARIABLE, TRACE, write_inbox
from support import playbook, wait_for

from lab.stand import image

GRADE = ("exercise", "grade", "--class", "inbox", "--exercise")


@pytest.fixture(scope="module", autouse=True)
def controller_image(api, tmp_path_factory):
    """Built beforehand, since one test's environment names a proxy that is not there."""
    image.ensure_controller(api, tmp_path_factory.mktemp("build"))


def assert_graded_as_written_down(lab, names):
    wanted = write_inbox(lab.cwd / "inbox", names)
    env = {SECRET_VARIABLE: "http://127.0.0.1:1", "NO_PROXY": "*"}
    running = lab.start(*GRADE, "first-playbook", "--timeout", "90", "--json", env=env)
    students = json.loads(lab.finish(running, seconds=1800).stdout)["students"]
    assert {each["name"]: each["points"] for each in students} == wanted
    assert not Path(TRACE).exists()


def test_an_answer_reaches_nothing_of_the_graders(lab, api):
    assert_graded_as_written_down(lab, ["snoops", "tab", "imports the solution", "link.zip"])
    assert lab.leftovers(api) == []


@pytest.mark.slow
def test_a_whole_weeks_homework(lab):
    assert_graded_as_written_down(lab, ANSWERS)


def test_a_hang_is_the_answers_failure_and_ctrl_c_loses_nothing(lab, api):
    lab("new", "--exercise", "own")
    lab.edit("own/scenario.yml", "{nodes: 2}", "{nodes: 1}")
    lab.write("inbox/a/site.yml", playbook("- command: 'true'") + "- hosts: [")
    lab.write("inbox/b/site.yml", HANGING)
    options = (*GRADE, "./own", "--jobs", "1", "--timeout", "15")
    running = lab.start(*options)
    assert wait_for(running.stderr.readline).startswith("[1/2] a")
    wait_for(lambda: api.containers(filters={"name": f"{lab.stand}-tmp.*-node1"}))
    running.send_signal(signal.SIGINT)
    lab.finish(running, exit=130)
    assert lab.leftovers(api) == []

    document = lab.json(*options)
    assert (document["graded_now"], document["students"][1]["status"]) == (1, "mismatch")
    assert 'ended at the task "for ever"' in " ".join(document["students"][1]["cause"].split())
