import shutil

import pytest
from support import ROOT

LINEINFILE = """ansible.builtin.lineinfile:
        path: /etc/shop-limits.conf
        regexp: ^max_clients=
        line: max_clients=200"""
SILENCED = "ansible.builtin.shell: {}\n      changed_when: false"
COPY = """ansible.builtin.copy:
        dest: "{{ home }}/reports.conf"
        content: "format=pdf\\n"
        mode: "0644\""""

# Each cheat is an edit of the solution, and the first requirement that must notice it.
CHEATS = {
    "first-playbook": (
        "site.yml",
        LINEINFILE,
        SILENCED.format("sed -i s/^max_clients=.*/max_clients=200/ /etc/shop-limits.conf"),
        "again",
    ),
    "broken-playbook": (
        "site.yml",
        COPY,
        SILENCED.format("echo format=pdf > {{ home }}/reports.conf"),
        "again",
    ),
    "script-to-playbook": (
        "site.yml",
        "state: started",
        "state: restarted\n      changed_when: false",
        "again",
    ),
    "layers": ("group_vars/all.yml", "role: spare", "role: web", "inherited"),
}


def started(lab, name, solved):
    lab("exercise", "start", name, ".")
    if solved:
        shutil.copytree(ROOT / "demo/exercises" / name / "solution", lab.cwd, dirs_exist_ok=True)


def unmet(lab, exit):
    steps = lab.json("exercise", "grade", exit=exit)["scenarios"][0]["steps"]
    return [step["id"] for step in steps if step["status"] != "match"]


def test_every_exercise_has_a_cheat(offline):
    assert [each["name"] for each in offline.json("exercise", "list")["exercises"]] == list(CHEATS)


@pytest.mark.parametrize("name", CHEATS)
def test_the_starter_fails(lab, name):
    started(lab, name, solved=False)
    assert "state" in unmet(lab, exit=1)


@pytest.mark.parametrize("name", CHEATS)
def test_the_solution_passes(lab, api, name):
    started(lab, name, solved=True)
    assert unmet(lab, exit=0) == []
    assert lab.leftovers(api) == []


@pytest.mark.parametrize("name", CHEATS)
def test_a_cheat_fails(lab, name):
    file, old, new, caught_by = CHEATS[name]
    started(lab, name, solved=True)
    lab.edit(file, old, new)
    assert unmet(lab, exit=1)[0] == caught_by
