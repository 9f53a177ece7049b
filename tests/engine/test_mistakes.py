"""The table of beginners' errors, each against real Ansible."""

import pytest
from support import playbook

from lab.proof.diagnosis.problem import Fault
from lab.proof.diagnosis.rules import RULES

ZIP = {"command": "python3 -m zipfile -c /a.zip /etc/issue"}
HANDLED = {"handlers": [{"name": "Restart", "ping": None}]}
# A playbook, the exit code, Ansible's own words, and ours.
MISTAKES = {
    "tab": (
        playbook("- ping:\n\tdata: a").replace("    \t", "\t"),
        2,
        "Tabs",
        "p.yml:6: There is a tab",
    ),
    "braces": (
        playbook("- file:\n    path: {{ a }}/b"),
        2,
        "quotes",
        "p.yml:6: A value that starts",
    ),
    "indentation": (playbook("- name: a\n ping:"), 2, "YAML", "p.yml:6: Check the indentation"),
    "colon": (playbook("- ping:\n  name: a: b"), 2, "Colons", "p.yml:6: Check the indentation"),
    "module": (playbook("- cpoy: {}"), 2, "resolve", "p.yml:5: There is no module cpoy"),
    "argument": (
        playbook("- file: {path: /a, mdoe: 1}"),
        1,
        "mdoe",
        "p.yml:5: The module file has",
    ),
    "required": (playbook("- user: {shell: a}"), 1, "missing", "p.yml:5: The task lacks"),
    "variable": (
        playbook("- ping: {data: '{{ nmae }}'}"),
        1,
        "undefined",
        "p.yml:5: The variable nmae",
    ),
    "handler": (
        playbook("- {command: id, notify: restart}", **HANDLED),
        2,
        "handler",
        'called "restart"',
    ),
    "become": (
        playbook("- user: {name: bob}", become=False),
        1,
        "denied",
        "p.yml:5: This task needs root",
    ),
    "program": (playbook("- command: tre"), 1, "No such file", "p.yml:5: The node has no program"),
    "archive": (
        playbook("- unarchive: {src: /a.zip, dest: /srv, remote_src: true}", pre_tasks=[ZIP]),
        1,
        "Failed to find handler",
        "p.yml:6: To unpack this kind of archive, the node needs unzip",
    ),
    "facts": (
        playbook("- ping: {data: '{{ hostvars.node1.ansible_hostname }}'}"),
        1,
        "no attribute",
        "p.yml:5: Another host has no ansible_hostname",
    ),
    "decimal_mode": (
        playbook("- file:\n    path: /srv\n    mode: 755"),
        0,
        "changed=1",
        "p.yml:7: mode: 755 is read as a decimal number, and gives the mode 1363",
    ),
}


@pytest.fixture(scope="module")
def node(shared_lab):
    shared_lab("up", "--nodes", "1", "--light")
    return shared_lab


def test_every_row_is_tried():
    rows = {rule.message for rule in RULES if rule.fault is Fault.PLAYBOOK}
    rows.remove("mistake.other_group")  # It takes two groups, so it is in test_play.py.
    assert {f"mistake.{name}" for name in MISTAKES} == {*rows, "mistake.decimal_mode"}


@pytest.mark.parametrize("name", MISTAKES)
@pytest.mark.internals
def test_ansibles_words_stand_above_our_hint(node, name):
    text, exit, theirs, ours = MISTAKES[name]
    (node.cwd / "p.yml").write_text(text)
    ended = node("play", "p.yml", exit=exit)
    screen = " ".join((ended.stdout + ended.stderr).split())
    assert screen.index(theirs) < screen.index(ours)


def test_root_is_not_advised_to_a_task_that_has_it(node):
    node.write("p.yml", playbook("- command: /etc/passwd"))
    screen = node("play", "p.yml", exit=1).stdout
    assert ("Permission denied" in screen, "needs root" in screen) == (True, False)
