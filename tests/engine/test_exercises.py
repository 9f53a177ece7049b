"""Each exercise gets two correct answers of different styles, and two cheats."""

import shutil
from xml.etree import ElementTree

import pytest
import yaml
from released import unpack
from support import ROOT, playbook

ANSWERS = ROOT / "tests/cases/answers"
LINEINFILE = """ansible.builtin.lineinfile:
        path: /etc/shop-limits.conf
        regexp: ^max_clients=
        line: max_clients=200"""
REPLACE = "replace: path=/etc/shop-limits.conf regexp=^max_clients=.* replace=max_clients=200"
COPY = """ansible.builtin.copy:
        dest: "{{ home }}/reports.conf"
        content: "format=pdf\\n"
        mode: "0644\""""
SHELL = "shell: echo format=pdf > {{ home }}/reports.conf\n      changed_when: false"
PASSED = "the nodes meet every requirement.\n"
WEB_TASKS = "roles/web/tasks/main.yml"

# Each is a file of ANSWERS for site.yml, or edits of the solution as (file, old, new).
OTHER_STYLE = {
    "first-playbook": [
        ("site.yml", LINEINFILE, REPLACE),
        ("site.yml", "  become: true\n", ""),
        ("ansible.cfg", "", "[privilege_escalation]\nbecome = true\n"),
    ],
    "broken-playbook": [
        ("site.yml", COPY, "lineinfile: path={{ home }}/reports.conf line=format=pdf create=yes")
    ],
    "script-to-playbook": "script-to-playbook.correct.yml",
    "layers": [
        ("host_vars/node2.yml", "workers: 8", "{}"),
        ("inventory.ini", "node2", "node2 workers=8"),
    ],
    "web-server": [
        (
            WEB_TASKS,
            "apt:\n    name: nginx\n    cache_valid_time: 3600",
            "package: name=nginx-light",
        ),
        ("roles/web/handlers/main.yml", "reloaded", "restarted"),
    ],
}
# With the first requirement that must notice it, and words that the screen must end on.
CHEATS = [
    ("first-playbook", "first-playbook.silenced-shell.yml", "apply", "site.yml:6: It has to"),
    (
        "first-playbook",
        "first-playbook.decimal-mode.yml",
        "state",
        "site.yml:10: mode: 750 is read",
    ),
    ("first-playbook", "first-playbook.no-become.yml", "apply", "site.yml:5: This task needs root"),
    ("broken-playbook", [("site.yml", COPY, SHELL)], "apply", "changed_when: false only hides"),
    ("broken-playbook", [("site.yml", "owner: reporter", "owner: root")], "state", "faulty tasks"),
    (
        "script-to-playbook",
        [("site.yml", "state: started", "state: restarted\n      changed_when: false")],
        "apply",
        "changed_when: false only hides",
    ),
    (
        "script-to-playbook",
        [("site.yml", "      notify: Restart app\n", "")],
        "repaired",
        "handler",
    ),
    ("layers", [("group_vars/all.yml", "role: spare", "role: web")], "inherited", "widest layer"),
    (
        "layers",
        [("group_vars/web.yml", "workers: 4", ""), ("host_vars/node1.yml", "", "workers: 4\n")],
        "inherited",
        "widest layer",
    ),
    (
        "web-server",
        [("roles/web/templates/shop.conf.j2", "{{ shop_motto }}", "fresh-every-morning")],
        "moved",
        "from the variables",
    ),
    ("web-server", [(WEB_TASKS, "    enabled: true\n", "")], "survived", "enabled: true"),
]


def started(lab, name, answer=None):
    lab("exercise", "start", name, ".")
    if answer is not None:
        shutil.copytree(ROOT / "demo/exercises" / name / "solution", lab.cwd, dirs_exist_ok=True)
    if isinstance(answer, str):
        shutil.copy(ANSWERS / answer, lab.cwd / "site.yml")
        return
    for file, old, new in answer or []:
        lab.edit(file, old, new) if old else lab.write(file, new)


@pytest.fixture
def shortened(tmp_path_factory):
    """Makes a copy of an exercise that is quicker to grade. Solutions meet the real one."""

    def copy(name, last=None):
        demo = shutil.copytree(ROOT / "demo", tmp_path_factory.mktemp("cut") / "demo")
        path = demo / "exercises" / name / "scenario.yml"
        scenario = yaml.load(path.read_text("utf-8"), yaml.BaseLoader)
        steps = {step["id"]: step for step in scenario["steps"]}
        if last:
            ids = list(steps)[: list(steps).index(last) + 1]
            steps = {each: steps[each] for each in ids if each != "again"}
        # One node will do, unless the exercise treats them differently.
        if name != "layers" and "node2" not in steps.get("spoil", {}).get("shell", {}):
            steps["fresh"]["fresh"]["nodes"] = 1
            for step in steps.values():
                for node in ("node2", "node3"):
                    step.get("expect", {}).get("equals", {}).pop(node, None)
        scenario["steps"] = list(steps.values())
        path.write_text(yaml.safe_dump(scenario, sort_keys=False), "utf-8")
        return path.parent

    return copy


def test_every_exercise_is_covered(offline):
    names = [each["name"] for each in offline.json("exercise", "list")["exercises"]]
    assert names == list(OTHER_STYLE)
    assert all([cheat[0] for cheat in CHEATS].count(name) >= 2 for name in names)


@pytest.mark.parametrize("name", OTHER_STYLE)
def test_the_starter_fails(lab, name):
    started(lab, name)
    lines = lab("exercise", "grade", env={"COLUMNS": "80"}, exit=1).stdout.splitlines()
    assert len(lines) <= 40


@pytest.mark.parametrize("name", OTHER_STYLE)
def test_the_solution_passes(lab, api, name):
    started(lab, name, [])
    if name == "first-playbook":  # In a folder that a release wrote.
        unpack("exercise-folder", lab.cwd)
        shutil.copy(ROOT / "demo/exercises" / name / "solution/site.yml", lab.cwd)
    assert lab("exercise", "grade").stdout.endswith(PASSED)
    assert lab.leftovers(api) == []


@pytest.mark.parametrize("name", OTHER_STYLE)
def test_an_answer_in_another_style_passes(lab, shortened, name):
    started(lab, name, OTHER_STYLE[name])
    assert lab("exercise", "grade", "--exercise", shortened(name)).stdout.endswith(PASSED)


@pytest.mark.parametrize(
    ("name", "answer", "caught_by", "words"), CHEATS, ids=[f"{c[0]}-{c[2]}" for c in CHEATS]
)
def test_a_wrong_answer_ends_on_its_cause(lab, shortened, name, answer, caught_by, words):
    started(lab, name, answer)
    options = ("--junit", "r.xml", "--exercise", shortened(name, caught_by))
    lines = lab("exercise", "grade", *options, env={"COLUMNS": "80"}, exit=1).stdout.splitlines()
    assert ElementTree.parse(lab.cwd / "r.xml").find("testcase[failure]").get("name") == caught_by
    assert words in " ".join(lines[-4:])
    assert len(lines) <= 40
    assert [line for line in lines if len(line) > 80 and "/cut" not in line] == []


def test_try_sets_the_stand_up_for_a_correct_answer(lab):
    started(lab, "script-to-playbook", "script-to-playbook.correct.yml")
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
