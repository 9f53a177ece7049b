import json
import random

import pytest
from support import playbook

from lab.base.errors import CannotMeasure
from lab.facts.observation import TaskResult
from lab.facts.secrets import Secrets
from lab.measure.snapshot.reading import Entry, Snapshot
from lab.proof.damage import lines, planning
from lab.proof.described import NodeState
from lab.proof.patterns import groups_in_patterns, static_patterns
from lab.proof.run import Damage
from lab.stand import names


@pytest.mark.parametrize(
    ("line", "key", "edited"),
    [
        ("workers=2", "workers", "workers=3"),
        ("export MODE=0644", "export MODE", "export MODE=0645"),
        ("  debug: True", "debug", "  debug: False"),
        ("worker_processes 4;", "worker_processes", "worker_processes 5;"),
        ("name = shop", "name", "name = shopx"),
        ("Listen 80", None, "Listen 81"),
        ("127.0.0.1 shop.test", None, "127.0.0.2 shop.test"),
        ("export PATH=$PATH:/opt/bin", None, "export PATH=$PATH:/opt/binx"),
        ("server=8.8.8.8", None, "server=8.8.8.9"),
        ("echo Welcome", None, None),
        ("# port=80", None, None),
    ],
)
def test_edits(line, key, edited):
    assert (lines.key_of(line), lines.any_edit(line)) == (key, edited)


def test_an_edit_changes_the_line_and_never_its_key():
    chance, edited = random.Random(5), 0
    for _ in range(2000):
        line = "".join(chance.choices(["a", "b2", "7", "09", "on", "=", ": ", " ", ";", "я"], k=5))
        if new := lines.any_edit(line):
            edited += 1
            assert new != line
            assert not lines.key_of(line) or lines.key_of(new) == lines.key_of(line), line
    assert edited > 500


def file(text="a=1\n", mode=0o100644):
    return Entry(mode, "0:0", 1, 1, "d", text)


FOLDER = file(None, 0o40755)


def planned(module, arguments, entries, blank=(), of_packages=()):
    task = TaskResult("", "t", "node1", "changed", module, arguments=[arguments])
    set_up = Snapshot(entries)
    plan = planning.plan(NodeState("node1", Snapshot(dict(blank)), set_up, [task]), ())
    return [each.kind for each in planning.keep_safe_removals(plan, set_up, of_packages)]


@pytest.mark.parametrize(
    ("module", "arguments", "kinds"),
    [
        ("copy", {"dest": "/etc/f"}, ["edit", "remove"]),
        (
            "template",
            {"dest": "/etc/f", "mode": 420, "owner": "root"},
            ["edit", "remove", "mode", "owner"],
        ),
        ("file", {"path": "/etc/f", "mode": "u+x"}, []),
        ("file", {"path": "/srv/d", "state": "directory"}, []),
        ("copy", {"dest": "/srv/d/", "mode": "0644"}, []),
        ("lineinfile", {"path": "/etc/f", "line": "a=1"}, ["edit"]),
        ("lineinfile", {"path": "/etc/f", "line": "a=1", "state": "absent"}, []),
        ("shell", {"cmd": "echo a=1 > /etc/f"}, ["edit", "remove"]),
        ("shell", {"cmd": "make-key > /etc/f"}, []),
        ("shell", {"cmd": "grep a=1 /etc/f"}, []),
        ("copy", {"dest": "/etc/ssh/f"}, []),
        ("copy", {"dest": "/var/lib/db/f"}, []),
        ("copy", {"dest": "/tmp/gone"}, []),
    ],
)
def test_only_what_was_described_is_spoiled(module, arguments, kinds):
    entries = dict.fromkeys(("/etc/f", "/etc/ssh/f", "/var/lib/db/f", "/srv/d/data"), file())
    assert planned(module, arguments, entries | {"/srv/d": FOLDER}) == kinds


def test_a_file_that_the_playbook_did_not_make_is_not_removed():
    entries = {"/etc/f": file()}
    assert planned("copy", {"dest": "/etc/f"}, entries, of_packages=["/etc/f"]) == ["edit"]
    assert planned("copy", {"dest": "/etc/f"}, entries, blank=entries) == ["edit"]


@pytest.mark.parametrize(("nodes", "runs"), [(1, 3), (2, 2), (3, 1), (5, 1)])
def test_kinds_that_hide_each_other_never_meet_on_a_node(nodes, runs):
    kinds = ("edit", "remove", "stop")
    plans = [[Damage(kind, node, "/f", None) for kind in kinds] for node in names.node_names(nodes)]
    split = planning.split_into_runs(plans)
    assert len(split) == runs
    assert tuple(damage.kind for run in split for damage in run) == kinds
    assert all(len({damage.node for damage in run}) == len(run) for run in split)


def test_a_file_that_only_gains_a_line_is_not_removed():
    arguments = {"path": "/etc/f", "line": "a=1", "create": True}
    assert planned("lineinfile", arguments, {"/etc/f": file()}) == ["edit", "remove"]
    assert planned("lineinfile", arguments, {"/etc/f": file("a=1\nb=2\n")}) == ["edit"]


def test_a_vaulted_value_is_hidden_in_json_too():
    secrets = Secrets()
    secrets.add_vault("db: {pw: 'Xy\"9\\\\z'}\nport: 22\n")
    assert secrets.mask(json.dumps({"pw": 'Xy"9\\\\z', "port": 22})) == '{"pw": "***", "port": 22}'


def test_groups_that_the_playbook_fills_are_left_to_it():
    plays = [
        {"patterns": ["os_first"], "makes": ["os_{{ ansible_facts.distribution }}", "['new']"]},
        {"patterns": ["os_CentOS", "new", "web"], "makes": []},
    ]
    assert static_patterns(plays) == ["os_first", "web"]


def test_groups_that_patterns_ask_for():
    patterns = ["all", "web*:&prod:!old", "db[0], localhost", "~(a|b)", "web"]
    assert groups_in_patterns(patterns) == ["web", "prod", "db"]


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("version=2 db_password=hunter2", "version=2 db_password=***"),
        ("API_TOKEN='a b' x=1", "API_TOKEN=*** x=1"),
        ('{"secret": "a\\"b", "n": 1}', '{"secret": "***", "n": "1"}'),
        ("{pass: abc}", '{"pass": "***"}'),
        ('{"passwords": ["one", "two"]}', '{"passwords": "***"}'),
        ("{db: {token: correct horse}}", '{"db": {"token": "***"}}'),
        ("{token: 'unclosed}", "***"),
        ("pwd=ab'cdef", "pwd=***"),
        ("url=postgres://me:hunter2@db/x", "url=postgres://me:***@db/x"),
        ("@vars.yml", "@vars.yml"),
    ],
)
def test_variables_that_look_secret(given, shown):
    assert Secrets().mask_variables(given) == shown


def test_a_path_that_stays_masked_is_not_passed_over():
    with pytest.raises(CannotMeasure, match="cannot test whether"):
        planned("copy", {"dest": "/etc/$REDACTED$.conf"}, {"/etc/shop.conf": file()})


def test_different_hosts_get_different_containers():
    hosts = ["web1", "Web1", "веб", "база", "10.0.0.1", "10-0-0-1", "*", "a" * 70, "a" * 71]
    assert len(set(map(names.hostname, hosts))) == len(hosts)


def test_a_syntax_error_answers_with_no_engine_and_reaches_the_report(offline):
    offline.write("p.yml", playbook("- copy: {dest: {{ x }}/a}"))
    document = offline.json("prove", "p.yml", "--junit", "r.xml", exit=2)
    assert "p.yml:5" in document["error"]["message"]
    assert set(document["claims"].values()) == {"unmeasured"}
    assert (offline.cwd / "r.xml").read_text().count("<error") == 4


def test_a_broken_inventory_is_named_without_quoting_it(offline):
    offline.write("p.yml", playbook("- ping:"))
    offline.write("hosts.ini", "[web]\na ansible_password=x hunter2\n")
    ended = offline("prove", "p.yml", "-i", "hosts.ini", "--json", exit=2)
    assert "audit.bad_inventory" in ended.stdout
    assert "hunter2" not in ended.stdout + ended.stderr


def test_ansible_vault_works_with_no_engine(offline):
    offline.write("ansible.cfg", "[defaults]\nvault_password_file = password\n")
    offline.write("password", "open sesame\n")
    assert "$ANSIBLE_VAULT" in offline("exec", "ansible-vault", "encrypt_string", "x").stdout
