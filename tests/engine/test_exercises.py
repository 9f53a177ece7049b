"""Exercises on real nodes. pure/test_answers.py replays more answers, for their causes."""

import json
import os
import shutil
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from answers import ANSWERS, EXERCISES, SCENARIOS, find
from homework import GOOD, GREETING, SOLUTION, write_files
from released import unpack
from support import ROOT, playbook, run, step, too_wide

from lab.homework import exercise

# The other solutions need what their exercise has put on the nodes, or are no playbook.
WHOLE_PLAYBOOKS = (
    *("broken-playbook", "packages", "users", "layers", "facts", "conditions", "templates"),
    *("unit", "schedule", "web-server", "own-role", "vault", "capstone"),
)
# These hand in ad-hoc commands and a vault.
NOT_ONLY_A_PLAYBOOK = ("ad-hoc", "vault")
HEALS = """\
  - id: heals
    title: {en: Manual changes are repaired}
    play: {playbook: starter/site.yml}
    expect: {claims: [heals]}
"""


@pytest.mark.parametrize("name", NOT_ONLY_A_PLAYBOOK)
def test_a_solution_passes_as_a_class_is_graded(lab, name):
    """The slow test below runs every solution."""
    write_files(lab.cwd / "answer", exercise.read_solution(find(name)))
    document = lab.json("exercise", "grade", "answer", "--exercise", name)
    assert (document["isolated"], document["points"]) == (True, document["max_points"])


def test_a_step_finds_that_an_answer_does_not_heal(lab):
    shutil.copytree(GREETING, lab.cwd / "hw")
    lab.write("hw/scenario.yml", (GREETING / "scenario.yml").read_text() + HEALS)
    lab.write(
        "answer/site.yml", GOOD + playbook("- copy: {dest: /etc/once, content: a=1, force: no}")
    )
    document = lab.json("exercise", "grade", "answer", "--exercise", "./hw", exit=1)
    assert [step(document, name)["status"] for name in ("state", "heals")] == ["match", "mismatch"]
    assert "/etc/once" in document["cause"]


@pytest.mark.slow
@pytest.mark.parametrize("name", SCENARIOS)
def test_a_built_in_exercise_passes_its_own_test_with_no_survivor(lab, api, name):
    running = lab.start("exercise", "test", find(name).folder, "--thorough", "--json")
    document = json.loads(lab.finish(running, seconds=3 * 3600).stdout)
    assert len(document["answers"]) >= (6 if name in EXERCISES else 4)
    assert {"caught"} <= {each["status"] for each in document["mutants"]} <= {"caught", "allowed"}
    assert lab.leftovers(api) == []


@pytest.mark.slow
@pytest.mark.parametrize("name", SCENARIOS)
def test_each_solution_has_habits_worth_copying(lab, name):
    lint = Path(sys.executable).with_name("ansible-lint")
    write_files(lab.cwd, exercise.read_solution(find(name)))
    if name == "galaxy":  # Its role exists only on a node.
        lab.write(".ansible-lint", "mock_roles: [banner]\n")
    if name == "collections":  # So does its collection.
        lab.write(".ansible-lint", "mock_modules: [local.bakery.price]\n")
    env = os.environ | {"PATH": f"{lint.parent}:{os.environ['PATH']}"}
    run(lint, "--offline", "--profile", "production", cwd=lab.cwd, env=env)
    if name in WHOLE_PLAYBOOKS:
        hosts = ("-i", "inventory.ini") if (lab.cwd / "inventory.ini").exists() else ("--nodes", 1)
        lab("prove", "site.yml", "--thorough", *hosts)


def test_an_answer_that_names_one_node_is_graded_on_all(lab):
    lab("exercise", "start", "first-playbook", ".")
    lab.write("site.yml", SOLUTION.replace("hosts: web", "hosts: node1"))
    document = lab.json("exercise", "grade", exit=1)
    assert step(document, "state")["actual"]["node3"]["directory"] == "absent"
    assert document["cause"].startswith("node2, node3: ")


@pytest.mark.slow
def test_an_exercise_fails_its_test_for_a_free_point_and_a_wrong_answer_that_passes(lab):
    lab("new", "--exercise", "own")
    lab.edit("own/scenario.yml", "{nodes: 2}", "{nodes: 1}")
    lab.write("own/starter/NOTES.md", "Written already.")
    lab.edit(
        "own/scenario.yml", "        run: {exit: 0}\n", "        run: {exit: 0}\n    points: 3\n"
    )
    shutil.copy(lab.cwd / "own/solution/site.yml", lab.cwd / "own/wrong/state.yml")
    tried = lab.json("exercise", "test", "./own", exit=1)["answers"]
    assert [each["status"] for each in tried] == ["mismatch", "match", "match", "mismatch"]
    assert "have points: notes" in tried[0]["detail"]


def test_a_wrong_answer_ends_on_its_cause(lab):
    unpack("exercise-folder", lab.cwd)  # As a release wrote it.
    shutil.copy(ANSWERS / "first-playbook.no-become.yml", lab.cwd / "site.yml")
    options = ("--junit", "r.xml")
    lines = lab("exercise", "grade", *options, env={"COLUMNS": "80"}, exit=1).stdout.splitlines()
    assert ElementTree.parse(lab.cwd / "r.xml").find("testcase[failure]").get("name") == "apply"
    assert "site.yml:5: This task needs root" in " ".join(lines[-4:])
    assert len(lines) <= 40
    assert too_wide(lines) == []


@pytest.mark.slow
def test_try_sets_the_stand_up_for_a_correct_answer(lab):
    lab("exercise", "start", "script-to-playbook", ".")
    write_files(lab.cwd, exercise.read_solution(find("script-to-playbook")))
    assert lab("exercise", "try").stdout.endswith("Next: lab play site.yml\n")
    lab("play", "site.yml", "--limit", "node2")
    assert lab.on("node2", "sudo service app status") == "app is running"


def test_a_new_exercise_works_and_its_commands_see_the_answer(lab):
    lab("new", "--exercise", "own")
    shutil.copytree(lab.cwd / "own/solution", lab.cwd / "handed in")
    lab.edit("own/scenario.yml", "{nodes: 2}", "{nodes: 1}")
    lab.trust("own")
    document = lab.json("exercise", "grade", "handed in", "--exercise", "./own", "--keep")
    assert document["grader"] == {"path": str(lab.cwd / "own"), "built_in": False}
    assert (document["points"], document["max_points"]) == (5, 5)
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
    lab.trust("own")
    ended = lab("exercise", "grade", "answer", "--exercise", "./own", "--junit", "r.xml", exit=exit)
    assert "no mirror" in ended.stdout + ended.stderr
    assert ("not graded" in ended.stderr) == (exit == 3)
    assert ElementTree.parse(lab.cwd / "r.xml").find(f"testcase/{tag}") is not None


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


def test_ready_probes_read_what_is_there_and_what_is_not(lab):
    cases = {
        "file: /etc/shadow, get: mode": "640",
        "file: /etc/shadow, get: group": "shadow",
        "file: /no such, get: content": "absent",
        "file: /bin, get: linked_to": "/usr/bin",
        "file: /etc, get: is_file": "no",
        "package: sudo": "yes",
        "package: tree, get: version": "absent",
        "service: cron": "yes",
        "service: cron, get: is_enabled": "yes",
        "service: nginx": "no",
        "port: 22": "yes",
        "port: 2": "no",
        "user: student, get: home": "/home/student",
        "user: student, get: groups": "student",
        "user: ghost": "no",
        "user: ghost, get: groups": "absent",
        "http: 'http://127.0.0.1:1', get: status": "no answer",
    }
    read = ", ".join(f"p{place}: {{{probe}}}" for place, probe in enumerate(cases))
    lab.write(
        "own/scenario.yml",
        f"""\
        format: 1
        title: {{en: a}}
        steps:
          - {{id: a, title: {{en: a}}, fresh: {{nodes: 1, systemd: true}}}}
          - id: b
            title: {{en: b}}
            probe: {{read: {{{read}}}}}
            expect: {{equals: {{all: {{p0: 640}}}}}}
        """,
    )
    values = step(lab.json("run", "./own"), "b")["actual"]["node1"]
    assert dict(zip(cases, values.values(), strict=True)) == cases


def test_a_dead_service_fails_a_step_as_it_fails_lab_prove(lab):
    shutil.copytree(GREETING, lab.cwd / "hw")
    lab.edit("hw/scenario.yml", "{nodes: 1}", "{nodes: 1, systemd: true}")
    lab.trust("hw")
    lab("exercise", "start", "./hw", "answer")
    shutil.copy(ROOT / "tests/cases/prove/runs-service-dies.yml", lab.cwd / "answer/site.yml")
    document = lab.json("exercise", "grade", "answer", exit=1)
    assert step(document, "apply")["status"] == "mismatch"
    assert "crashing.service" in document["cause"]
