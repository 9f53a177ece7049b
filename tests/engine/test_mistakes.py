"""The table of beginners' errors, each against real Ansible."""

import pytest
from support import playbook

from lab.proof.diagnosis.mistakes import MISSING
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
    "indentation": (playbook("- name: a\n ping:"), 2, "YAML", "p.yml:6: The usual cause is the"),
    "colon": (playbook("- ping:\n  name: a: b"), 2, "Colons", "p.yml:6: The text in this line"),
    "empty_list": ("- hosts: web\n  tasks: []\n\n    - ping:\n", 2, "YAML", "p.yml:2: [] says"),
    "no_space": (
        playbook("- file:\n    path:/a\n    state: file"),
        2,
        "YAML",
        "p.yml:6: YAML needs",
    ),
    "equals_sign": (
        playbook("- file:\n    path: /a\n    state=file"),
        2,
        "YAML",
        "p.yml:7: This line has =",
    ),
    "no_colon": (
        playbook("- name: a\n  file\n    path: /a"),
        2,
        "YAML",
        "p.yml:6: This line lacks",
    ),
    "open_quote": (playbook('- name: "a\n  ping: {data: "b"}'), 2, "YAML", "p.yml:5: A quote is"),
    "escape": (playbook('- ping: {data: "a\\s"}'), 2, "YAML", "p.yml:5: Between double quotes"),
    "half_quoted": (
        playbook('- ping:\n    data: "a"/b'),
        2,
        "same quote",
        "p.yml:6: The quotes have",
    ),
    "raw_arguments": (
        playbook("- ping: data = a"),
        1,
        "raw params",
        "p.yml:5: Ansible could not split",
    ),
    "no_dash": (playbook("name: a\nping:"), 2, "malformed", "Ansible needs a list"),
    "no_module": (playbook("- name: a\n- ping:"), 2, "no module/", "p.yml:5: This task names no"),
    "two_modules": (playbook("- ping:\n  setup:"), 2, "conflicting", "p.yml:5: This task has two"),
    "argument_beside_module": (
        playbook("- file:\n  mode: a"),
        2,
        "conflicting",
        "mode is an argument of file",
    ),
    "misspelt_keyword": (playbook("- ping:", becom=True), 2, "valid", "Did you mean become?"),
    "task_as_play": ("- name: a\n  ping:\n", 2, "valid", "p.yml:2: ping belongs to a task"),
    "role": (playbook("- ping:", roles=["wbe"]), 2, "not found", "Ansible found no role wbe"),
    "module": (playbook("- mkdir: {}"), 2, "resolve", "p.yml:5: Ansible finds no module mkdir"),
    "misspelt_module": (playbook("- cpoy: {}"), 2, "resolve", "no module cpoy. Did you mean copy?"),
    "argument": (
        playbook("- file: {path: /a, colour: 1}"),
        1,
        "Unsupported",
        "p.yml:5: The module file has",
    ),
    "misspelt_argument": (
        playbook("- copy: {content: a, destination: /a}"),
        1,
        "dest is required",
        "no argument destination. Did you mean dest?",
    ),
    "keyword_as_argument": (
        playbook("- ping: {tags: a}"),
        1,
        "Unsupported",
        "p.yml:5: tags is a keyword",
    ),
    "misspelt_variable": (
        playbook("- ping:\n  loop: '{{ tols }}'", vars={"tools": [1]}),
        1,
        "undefined",
        "Did you mean tools?",
    ),
    "bare_variable": (
        playbook("- file: {path: /srv, owner: keeper}", vars={"keeper": "root"}),
        1,
        "look up user",
        "keeper is written without braces",
    ),
    "no_loop": (
        playbook("- ping: {data: '{{ item }}'}"),
        1,
        "undefined",
        "p.yml:5: This task reads item",
    ),
    "not_gathered": (
        playbook("- ping: {data: '{{ ansible_facts.kernel }}'}"),
        1,
        "no attribute",
        "p.yml:5: No facts were gathered",
    ),
    "no_facts": (
        playbook("- ping: {data: '{{ ansible_facts.nodename }}'}"),
        1,
        "no attribute",
        "p.yml:5: The fact nodename",
    ),
    "late_user": (
        playbook("- file: {path: /srv, owner: ann}\n- user: {name: ann}"),
        1,
        "look up user",
        "p.yml:5: The user ann does not exist yet: the task in line 6",
    ),
    "late_group": (
        playbook("- user: {name: ann, groups: till}\n- group: {name: till}"),
        1,
        "Group till",
        "p.yml:5: The group till does not exist yet",
    ),
    "late_folder": (
        playbook("- copy: {content: a, dest: /a/b}\n- file: {path: /a, state: directory}"),
        1,
        "Destination directory",
        "p.yml:5: The folder /a does not exist yet",
    ),
    "no_state": (playbook("- file: {path: /a}"), 1, "is absent", "p.yml:5: Without the argument"),
    "handler_waits": (
        playbook("- {command: id, notify: Restart}\n- uri: {url: 'http://127.0.0.1:9'}", **HANDLED),
        1,
        "refused",
        'The handler "Restart" was notified',
    ),
    "required": (playbook("- user: {shell: a}"), 1, "missing", "p.yml:5: The module user did not"),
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
    "return_content": (
        playbook("- {uri: {url: 'file:///etc/issue'}, register: a, failed_when: a.content == ''}"),
        1,
        "has no attribute 'content'",
        "p.yml:5: The result of uri has",
    ),
    "field_of_a_list": (
        playbook("- ping: {data: '{{ [1].path }}'}"),
        1,
        "has no attribute",
        "as in [0].path",
    ),
    "text_and_number": (
        playbook("- {ping: , when: inventory_hostname > 5}"),
        1,
        "not supported between",
        "p.yml:5: This compares a text",
    ),
    "until": (
        playbook("- {ping: , until: false, retries: 1, delay: 0}"),
        1,
        "attempts: 1",
        "p.yml:5: The module itself succeeded",
    ),
    "delegate": (
        playbook("- {ping: , delegate_to: web}"),
        1,
        "not a running node",
        "p.yml:5: delegate_to names web",
    ),
    "remote_source": (
        playbook("- copy: {src: /srv/no-orders, dest: /srv/a}"),
        1,
        "Could not find",
        "p.yml:5: Ansible looked for /srv/no-orders",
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
    # The course's recorded answers have Ansible's words for these.
    rows -= {f"mistake.{name}" for name in ("become_ad_hoc", "host_is_down", "field")}
    rows.remove("mistake.text_as_condition")
    rows -= {"mistake.loose_arguments", "mistake.variables_file"}  # See test_advice_on_nodes.py.
    rows -= {f"mistake.no_{kind}" for kind in MISSING}  # They share their words with late_KIND.
    rows.remove("mistake.dropped")  # It takes Debian 13's package index.
    assert {f"mistake.{name}" for name in MISTAKES} == {*rows, "mistake.decimal_mode"}


@pytest.mark.parametrize("name", MISTAKES)
@pytest.mark.internals
def test_ansibles_words_stand_above_our_hint(node, name):
    text, exit, theirs, ours = MISTAKES[name]
    (node.cwd / "p.yml").write_text(text)
    ended = node("play", "p.yml", exit=exit)
    screen = " ".join((ended.stdout + ended.stderr).split())
    assert screen.index(theirs) < screen.index(ours)


@pytest.mark.internals
def test_a_condition_that_fails_a_task_is_shown(node):
    checks = """\
- shell: setsid -f timeout 60 python3 -m http.server 8123 -d /srv > /dev/null 2>&1
- wait_for: {port: 8123}
- uri: {url: "http://127.0.0.1:8123/"}
  register: page
  changed_when: page.stdout == ''
  ignore_errors: true
- assert: {that: [1 == 1, 2 == 3]}
"""
    node.write("p.yml", playbook(checks))
    screen = " ".join(node("play", "p.yml", exit=1).stdout.split())
    assert "has no attribute 'stdout'" in screen
    assert "assertion: 2 == 3" in screen


def test_root_is_not_advised_to_a_task_that_has_it(node):
    node.write("p.yml", playbook("- command: /etc/passwd"))
    screen = node("play", "p.yml", exit=1).stdout
    assert ("Permission denied" in screen, "needs root" in screen) == (True, False)
