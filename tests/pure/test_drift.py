"""Which manual changes are planned, how each is made, and what counts as its repair."""

import random
import stat
import subprocess
from dataclasses import replace

import pytest

from lab.core.errors import CannotMeasure
from lab.core.observation import Observation, TaskResult
from lab.core.secrets import Secrets
from lab.nodes.names import node_names
from lab.nodes.snapshot.reading import Entry, Snapshot
from lab.nodes.snapshot.units import Unit
from lab.proof.described import NodeState
from lab.proof.drift import lines, planning, repairs
from lab.proof.drift.kinds import KINDS
from lab.proof.record import Drift, Phase, Run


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
        ("ssl on;", "ssl", "ssl off;"),
        ("debug=YES", "debug", "debug=no"),
        ("say yes", "say", "say no"),
        ("turn it on", None, None),
        ("version=1.09", "version", "version=1.10"),
        ("umask=007", "umask", "umask=008"),
        ("limit 5 of 7", None, "limit 5 of 8"),
        ("ipv4=on-demand", "ipv4", "ipv4=on-demandx"),
        ("x.on=off", "x.on", "x.on=on"),
        ("log-2.path=/a", "log-2.path", "log-2.path=/ax"),
        ("motto=/", "motto", None),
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


def file(text="a=1\n", mode=0o100644, owner="0:0"):
    return Entry(mode, owner, 1, 1, "d", text)


FOLDER = file(None, 0o40755)
LINK = file("-> /a", 0o120777)


def task(module, **arguments):
    return TaskResult("", "t", "node1", "changed", module, "p.yml:1", arguments=[arguments])


def plan(tasks, entries=(), blank=(), units=(), packaged=(), ignore=()):
    set_up = Snapshot(dict(entries), units=dict(units))
    planned = planning.plan(NodeState("node1", Snapshot(dict(blank)), set_up, tasks), ignore)
    return planning.keep_safe_removals(planned, set_up, packaged)


def kinds(*arguments, **options):
    return [each.kind for each in plan(*arguments, **options)]


FILES = {
    **dict.fromkeys(("/etc/f", "/etc/ssh/f", "/var/lib/db/f", "/srv/d/data"), file()),
    **dict.fromkeys(("/srv/d", "/srv/empty", "/home"), FOLDER),
    **dict.fromkeys(("/root/.my.cnf", "/root/.bashrc", "/home/a/.ssh/config"), file()),
    "/etc/blank": file(""),
    "/etc/passwd": file("root:x:0:0::/root:/bin/sh\na:x:7:7::/home/a:/bin/sh\n"),
    "/etc/group": file("adm:x:4:a,root\nsudo:x:27:\n"),
    "/etc/ssh/sshd_config": file("Port 22\nPermitRootLogin yes\nMaxAuthTries 3\n"),
    "/etc/ssh/ssh_host_rsa_key": file(),
    "/root/.ssh/authorized_keys": file("ssh-ed25519 AAAAlab\nssh-rsa AAAAown me\n"),
    "/var/spool/cron/crontabs/a": file("#Ansible: tidy\n0 * * * * true\n"),
    "/etc/cron.d/shop": file("#Ansible: tidy\n0 * * * * root true\n"),
    "/var/lib/dpkg/info/tree.md5sums": file(),
    "/var/lib/dpkg/info/libx:amd64.md5sums": file(),
    "/etc/binary": file(None),
    "/etc/link": LINK,
    "/etc/nobodys": file(owner="65534:65534"),
    "/etc/words": file("name=shop\n"),
    "/etc/two": file("a=1\nb=2\n"),
    "/etc/block": file("# BEGIN ANSIBLE\na=1\n\n# END ANSIBLE\n"),
}


@pytest.mark.parametrize(
    ("described", "expected"),
    [
        (task("copy", dest="/etc/f"), "edit remove"),
        (task("template", dest="/etc/f", mode=420, owner="root"), "edit remove mode owner"),
        (task("copy", dest="/etc/words", group="root"), "append remove group"),
        (task("copy", dest="/etc/binary"), "remove"),
        (task("get_url", dest="/etc/f"), "remove"),
        (task("file", path="/etc/f", mode="u+x"), ""),
        (task("file", path="/etc/f", mode="u=rw,g=r,o=r"), "mode"),
        (task("file", path="/etc/nobodys", owner="nobody", group="nogroup"), ""),
        (task("file", path="/srv/d", state="directory"), ""),
        (task("file", path="/srv/d", state="directory", mode="0755"), "mode"),
        (task("file", path="/srv/empty/", state="directory"), "remove"),
        (task("file", path="/home", state="directory", mode="0755"), ""),
        (task("file", path="/etc/link", state="link", owner="root"), "remove"),
        (task("file", path="/etc/blank", state="touch"), "remove"),
        (task("file", path="/etc/f", state="touch"), ""),
        (task("file", path="/etc/blank", state="file"), ""),
        (task("copy", dest="/srv/empty/", mode="0644"), ""),
        (task("copy", dest="/etc/link"), ""),
        (task("lineinfile", path="/etc/f", line="a=1"), "edit"),
        (task("lineinfile", path="/etc/f", line="a=1", create=True), "edit remove"),
        (task("lineinfile", path="/etc/two", line="a=1", create=True), "edit"),
        (task("lineinfile", path="/etc/blank", line="a=1", create=True), ""),
        (task("lineinfile", path="/etc/f", line="a=1", state="absent"), ""),
        (task("lineinfile", path="/etc/words", line="name=shop"), "edit"),
        (task("blockinfile", path="/etc/block", block="a=1", create="yes"), "edit remove"),
        (task("replace", path="/etc/two", replace="b=2"), "edit"),
        (task("replace", path="/etc/two"), ""),
        (task("ini_file", path="/etc/two", option="b"), "edit"),
        (task("ini_file", path="/etc/two", option="c"), ""),
        (task("shell", cmd="echo a=1 > /etc/f"), "edit remove"),
        (task("shell", cmd="echo b=2 >> /etc/two"), "edit"),
        (task("shell", cmd="make-key > /etc/f"), ""),
        (task("shell", cmd="grep a=1 /etc/f"), ""),
        (task("shell", cmd="echo a=1 > /etc/gone"), ""),
        (task("copy", dest="/root/.my.cnf"), "edit remove"),
        (task("copy", dest="/root/.bashrc"), ""),
        (task("copy", dest="/home/a/.ssh/config"), "edit remove"),
        (task("copy", dest="/root/.ssh/authorized_keys"), ""),
        (task("copy", dest="/etc/ssh/ssh_host_rsa_key"), ""),
        (task("lineinfile", path="/etc/ssh/sshd_config", line="Port 22"), ""),
        (task("lineinfile", path="/etc/ssh/sshd_config", line="PermitRootLogin yes"), ""),
        (task("lineinfile", path="/etc/ssh/sshd_config", line="MaxAuthTries 3"), "edit"),
        (task("authorized_key", user="root", key="ssh-rsa AAAAown other"), "key"),
        (task("authorized_key", user="root", key="ssh-rsa AAAAgone"), ""),
        (task("authorized_key", user="a", key="AAAAown", path="/root/.ssh/authorized_keys"), "key"),
        (task("user", name="a", groups="adm, sudo"), "membership"),
        (task("user", name="root", groups=["adm"]), ""),
        (task("cron", name="tidy", user="a"), "cron"),
        (replace(task("cron", name="tidy"), becomes=True, become_user="a"), "cron"),
        (replace(task("cron", name="tidy"), becomes=True, login="a"), ""),
        (task("cron", name="tidy", user="root", cron_file="shop"), "cron"),
        (task("cron", name="other", user="a"), ""),
        (task("apt", name=["tree=2.1", "libx", "gone"]), "package package"),
        (task("package", name="tree", state="absent"), ""),
        (task("pip", name="tree"), ""),
        (task("copy", dest="/var/lib/db/f"), ""),
        (task("copy", dest="/tmp/gone"), ""),
    ],
    ids=lambda value: value if isinstance(value, str) else str(value.arguments[0]),
)
def test_only_what_was_described_is_changed(described, expected):
    assert kinds([described], FILES) == expected.split()


@pytest.mark.parametrize(
    ("described", "text", "edit"),
    [
        (task("copy"), "name=shop\nListen 80\nb=2\nc=3", ("b=2", "b=3")),
        (task("copy"), "a=1\na=2\n", ("a=2", "a=3")),
        (task("copy"), "a=1\na=1\nb=5\n", ("b=5", "b=6")),
        (task("copy"), "a=\ufffd 1\nb=5\n", ("b=5", "b=6")),
        (task("blockinfile", block="name=shop\nb=2"), "a=1\nname=shop\nb=2", ("b=2", "b=3")),
        (task("ini_file", option="b"), "a=1\nb = 2\n", ("b = 2", "b = 3")),
        (task("ini_file", option="b"), "[x]\nb=2\n[y]\nb=7\n", None),
        (task("shell", cmd="echo '  a=1' > /etc/f"), "  a=1\n", ("  a=1", "  a=2")),
    ],
)
def test_the_line_that_is_edited(described, text, edit):
    described.arguments[0]["dest"] = "/etc/f"
    planned = plan([described], {"/etc/f": file(text)})
    assert [(e.old, e.new) for e in planned if e.kind == "edit"] == ([edit] if edit else [])


def test_a_file_whose_lines_all_come_from_tasks_is_removed():
    tasks = [task("lineinfile", path="/etc/two", line=line, create=True) for line in ("a=1", "b=2")]
    assert kinds(tasks, FILES) == ["edit", "remove", "edit"]
    tasks[1].arguments[0]["path"] = "/etc/f"
    assert kinds(tasks, FILES) == ["edit"]


def test_a_command_describes_only_the_lines_that_it_added():
    command = task("shell", cmd="grep -q a=1 /etc/two && echo b=2 >> /etc/two")
    (edit,) = plan([command], FILES, blank={"/etc/two": file("a=1\n")})
    assert (edit.node, edit.target, edit.task, edit.old) == ("node1", "/etc/two", command, "b=2")


def test_a_file_that_the_playbook_did_not_make_is_not_removed():
    copy = [task("copy", dest="/etc/f")]
    assert kinds(copy, FILES, packaged=["/etc/f"]) == ["edit"]
    assert kinds(copy, FILES, blank=FILES) == ["edit"]


def test_a_folder_goes_only_with_all_that_it_holds():
    tasks = [task("file", path=path, state="directory") for path in ("/srv/a", "/srv/a/b")]
    folders = {"/srv/a": FOLDER, "/srv/a/b": FOLDER}
    assert kinds(tasks, folders) == ["remove", "remove"]
    assert kinds(tasks[:1], {"/srv/a": FOLDER, "/srv/a/b/c": file()}) == []


def test_of_two_tasks_about_one_thing_the_later_counts():
    tasks = [replace(task("file", path="/etc/f", mode="0644"), name=name) for name in "ab"]
    assert [each.task.name for each in plan(tasks, FILES)] == ["b"]


def accounts(**numbers):
    return {"/etc/passwd": file("".join(f"{name}:x:{n}:1::/:\n" for name, n in numbers.items()))}


@pytest.mark.parametrize(
    ("tasks", "removed"),
    [
        ([task("user", name="anna")], ["anna"]),
        ([task("user", user="anna")], ["anna"]),
        ([task("user", name="boris"), task("user", name="anna")], ["boris"]),
        ([task("user", name=name) for name in ("anna", "boris", "clara")], ["clara"]),
        ([task("user", name="old")], []),
        ([task("user", name="gone")], []),
        ([task("user", name="redis")], []),
        ([task("user", name="twin")], []),
        ([task("user", name="redis", system=True)], ["redis"]),
        ([task("command", cmd="useradd -m anna")], ["anna"]),
        ([task("command", cmd="id anna")], []),
    ],
)
def test_only_the_newest_of_the_playbooks_own_users_is_removed(tasks, removed):
    now = accounts(old=1001, twin=1000, redis=105, anna=1002, boris=1003, clara=1004)
    assert [each.target for each in plan(tasks, now, accounts(old=1001))] == removed


RUNNING = Unit(("app.service",), is_active=True, enablement="enabled")


@pytest.mark.parametrize(
    ("arguments", "unit", "expected"),
    [
        ({"state": "started", "enabled": True}, RUNNING, "stop disable"),
        ({"state": "restarted"}, RUNNING, "stop"),
        ({"state": "restarted"}, replace(RUNNING, is_packaged=True), ""),
        ({"state": "started"}, replace(RUNNING, is_packaged=True), "stop"),
        ({"state": "reloaded"}, RUNNING, ""),
        ({"state": "started"}, replace(RUNNING, is_active=False), ""),
        ({"state": "started"}, replace(RUNNING, on_demand=True), ""),
        ({"enabled": True}, replace(RUNNING, enablement="static"), ""),
        ({"enabled": False}, RUNNING, ""),
        ({"state": "started", "name": "sshd"}, replace(RUNNING, names=("sshd.service",)), ""),
        ({"state": "started", "name": "other"}, RUNNING, ""),
    ],
)
def test_a_service_is_stopped_or_disabled_only_if_a_task_promised_it(arguments, unit, expected):
    units = {unit.names[0].replace("sshd", "ssh"): unit}
    assert kinds([task("service", **{"name": "app"} | arguments)], units=units) == expected.split()


@pytest.mark.parametrize(
    ("ignore", "left"),
    [
        ("/etc/f", "user stop"),
        ("anna", "edit remove stop"),
        ("app", "edit remove user"),
        ("app.service", "edit remove user"),
    ],
)
def test_ignore_excuses_a_path_a_user_or_a_service(ignore, left):
    tasks = [task("copy", dest="/etc/f"), task("user", name="anna")]
    tasks.append(task("service", name="app", state="started"))
    entries = FILES | accounts(anna=1002)
    assert kinds(tasks, entries, units={"app.service": RUNNING}, ignore=[ignore]) == left.split()


def test_a_path_that_stays_masked_is_not_ignored():
    copy = [task("copy", dest="/etc/$REDACTED$.conf")]
    with pytest.raises(CannotMeasure, match='the task "t" manages'):
        plan(copy, {"/etc/shop.conf": file()})
    assert kinds(copy, {"/etc/$REDACTED$.conf": file()}) == ["edit", "remove"]


@pytest.mark.parametrize(("nodes", "runs"), [(1, 3), (2, 2), (3, 1), (5, 1)])
def test_kinds_that_hide_each_other_never_meet_on_a_node(nodes, runs):
    names = ("edit", "remove", "stop")
    plans = [[Drift(kind, node, "/f", None) for kind in names] for node in node_names(nodes)]
    split = planning.split_into_runs(plans)
    assert len(split) == runs
    assert tuple(drift.kind for run in split for drift in run) == names
    assert all(len({drift.node for drift in run}) == len(run) for run in split)


def test_nodes_that_differ_each_get_all_of_their_own_drift():
    plans = [[Drift("edit", node, f"/{node}", None)] for node in node_names(2)]
    assert planning.split_into_runs(plans) == [[*plans[0], *plans[1]]]


def do(kind, path, old="", new=""):
    command = KINDS[kind].command(Drift(kind, "", str(path), None, old, new))
    subprocess.run(["sh", "-c", command], check=True, timeout=20)


def test_the_commands_do_what_they_say_to_an_awkward_file(tmp_path):
    path = tmp_path / "it's $мой"
    path.write_bytes("xимя=1\r\nимя=1\r\n".encode())
    do("edit", path, "имя=1", "имя=2")
    do("append", path)
    do("cron", path, "none\nxимя=1")
    do("mode", path, "0644", "0640")
    assert path.read_bytes().decode() == "имя=2\r\n\n"
    assert stat.S_IMODE(path.stat().st_mode) == 0o640
    do("remove", path)
    do("remove", tmp_path)
    assert not tmp_path.exists()


@pytest.mark.parametrize(
    ("kind", "target", "command", "to_read"),
    [
        ("owner", "/a b", "chown 65534 '/a b'", "/a b"),
        ("group", "/a b", "chgrp 65534 '/a b'", "/a b"),
        ("user", "anna", "userdel --force anna", "/etc/passwd"),
        ("membership", "anna", "gpasswd --delete anna ''", "/etc/group"),
        ("package", "tree", "dpkg --remove tree", ""),
        ("stop", "a.service", "systemctl stop a.service", "a.service"),
        ("disable", "a.service", "systemctl disable a.service", "a.service"),
    ],
)
def test_the_commands_that_need_a_node(kind, target, command, to_read):
    drift = Drift(kind, "", target, None, new="65534")
    assert KINDS[kind].command(drift) == command
    assert to_read in KINDS[kind].list_to_read(drift)


@pytest.mark.parametrize(
    ("kind", "now", "is_restored"),
    [
        ("owner", file(owner="1:65534"), True),
        ("owner", file(owner="65534:2"), False),
        ("owner", file(owner="7:2"), False),
        ("group", file(owner="65534:2"), True),
        ("group", file(owner="1:65534"), False),
        ("mode", file(mode=0o100600), False),
        ("mode", None, False),
    ],
)
def test_an_attribute_is_restored_only_to_what_the_playbook_set_up(kind, now, is_restored):
    set_up, after = Snapshot({"/f": file(owner="1:2")}), Snapshot({"/f": now} if now else {})
    assert KINDS[kind].is_restored(Drift(kind, "", "/f", None), set_up, after) is is_restored


@pytest.mark.parametrize("kind", ["stop", "disable"])
def test_a_unit_that_is_no_longer_loaded_is_not_restored(kind):
    drift = Drift(kind, "", "app.service", None)
    assert KINDS[kind].outcome(drift, Snapshot({}), Snapshot({})) == "stayed"


def outcomes(described, drifted=(), repair_tasks=()):
    """Of a file that is still missing after the repair run."""
    path = described.arguments[0]["dest"]
    drift = Drift("remove", "node1", path, described)
    first = Run(Phase.FIRST, Observation({}, []), after={"node1": Snapshot({path: file()})})
    before, after = {"node1": Snapshot(dict(drifted))}, {"node1": Snapshot({})}
    repair = Run(Phase.REPAIR, Observation({}, [], tasks=repair_tasks), before, after, [drift])
    return [outcome for _, outcome in repairs.find_repairs([first, repair])]


COPY = replace(task("copy", dest="/f"), changed=True)
SHELL = replace(task("shell", cmd="echo a=1 > /f"), changed=True)
QUIET_COPY = replace(COPY, status="ok", changed=False)


@pytest.mark.parametrize(
    ("kind", "drifted", "now", "rerun", "outcome"),
    [
        ("edit", "a=2\n", "a=1\n", QUIET_COPY, "healed"),
        ("edit", "a=2\n", "", COPY, "stayed"),
        ("edit", "a=2\n", None, QUIET_COPY, "stayed"),
        ("edit", "a=2\n", "a=9\n", QUIET_COPY, "stayed"),
        ("edit", "a=2\n", "a=9\n", SHELL, "stayed"),
        ("edit", "a=2\n", "a=9\n", COPY, "healed"),
        ("edit", "a=2\n", "a=2\nb=1\n", COPY, "stayed"),
        ("append", "a=1\n\n", "a=1\n", QUIET_COPY, "healed"),
        ("append", "a=1\n\n", "a=1\n\n", COPY, "stayed"),
        ("append", "a=1\n\n", "other\n", QUIET_COPY, "stayed"),
        ("append", "a=1\n\n", "other\n\n", COPY, "healed"),
        ("append", "a=1\n\n", None, QUIET_COPY, "stayed"),
        ("remove", None, "", SHELL, "stayed"),
        ("remove", None, "a=1\n", SHELL, "healed"),
    ],
)
def test_a_file_is_compared_with_what_the_playbook_set_up(kind, drifted, now, rerun, outcome):
    def node(text):
        return {"node1": Snapshot({} if text is None else {"/f": file(text)})}

    drift = Drift(kind, "node1", "/f", rerun, *(("a=1", "a=2") if kind == "edit" else ()))
    first = Run(Phase.FIRST, Observation({}, []), after=node("a=1\n"))
    observation = Observation({}, [], tasks=[rerun])
    repair = Run(Phase.REPAIR, observation, node(drifted), node(now), [drift])
    assert repairs.find_repairs([first, repair]) == [(drift, outcome)]


def test_a_long_loop_has_all_of_its_items_tested():
    files = {f"/etc/f{number}": file() for number in range(400)}
    planned = plan([task("copy", dest=path) for path in files], files)
    assert list(map(len, planning.split_into_runs([planned]))) == [400, 400]


@pytest.mark.parametrize(
    ("kind", "described", "cure"),
    [
        ("edit", task("lineinfile"), "regexp"),
        ("edit", task("lineinfile", regexp="^a=1"), "narrow_regexp"),
        ("edit", task("copy"), "once"),
        ("stop", task("service", state="restarted"), "started"),
        ("stop", task("service", state="started"), "once"),
    ],
)
def test_a_cure_never_asks_for_what_the_task_already_has(kind, described, cure):
    assert KINDS[kind].cure(Drift(kind, "", "", described)) == f"prove.cure_{cure}"


def test_drift_that_did_not_take_effect_proves_nothing():
    assert outcomes(task("copy", dest="/etc/f")) == ["stayed"]
    assert outcomes(task("copy", dest="/etc/f"), drifted=FILES) == []


@pytest.mark.parametrize("described", [task("get_url", dest="/opt/a"), task("copy", dest="/tmp/a")])
def test_an_installer_need_not_come_back_if_its_task_no_longer_runs(described):
    other = replace(described, source="p.yml:9")
    assert outcomes(described, repair_tasks=[other, replace(described, status="skipped")]) == []
    assert outcomes(described, repair_tasks=[other, described]) == ["stayed"]


@pytest.mark.parametrize(
    ("kind", "target", "old", "words"),
    [
        ("edit", "/etc/f", " a=1 ", "changed a=1 to a=2 in /etc/f"),
        ("edit", "/etc/f", "x" * 40, f"changed {'x' * 40} to a=2 in /etc/f"),
        ("edit", "/etc/f", "x" * 41, f"changed {'x' * 37}... to a=2 in /etc/f"),
        ("edit", "/etc/secret", "a=1", "edited a line in /etc/secret"),
        ("remove", "/etc/secret", "", "removed /etc/secret"),
        ("remove", "/etc/hunter2\nOK", "", "removed /etc/*** OK"),
    ],
)
def test_drift_is_described_in_one_line_with_no_secret(kind, target, old, words):
    secrets = Secrets({"hunter2"}, {"/etc/secret"})
    assert repairs.describe(Drift(kind, "", target, None, old, "a=2"), secrets) == words


def test_of_each_tasks_packages_the_first_removable_one_goes():
    first, second = task("apt"), replace(task("apt"), source="p.yml:2")
    planned = [Drift("package", "", name, first) for name in ("needed", "large", "small")]
    planned += [Drift("package", "", "other", second), Drift("edit", "", "/f", first)]
    kept = planning.keep_one_package_a_task(planned, ["small", "other", "large"])
    assert [each.target for each in kept] == ["small", "other", "/f"]
    assert kinds([task("apt", name="tree")], FILES, blank=FILES) == []


@pytest.mark.parametrize(
    ("beside", "outcome"),
    [
        (task("command", cmd="make install"), []),
        (task("unarchive"), []),
        (task("command", cmd="touch /marker"), ["stayed"]),
    ],
)
def test_a_build_tool_need_not_come_back_once_the_build_is_done(beside, outcome):
    tasks = [replace(each, conditions=["not built"]) for each in (task("apt"), beside)]
    drift, nothing = (
        Drift("package", "node1", "gcc", tasks[0], "/record"),
        {"node1": Snapshot({})},
    )
    first = Run(Phase.FIRST, Observation({}, [], tasks=tasks), after=nothing)
    repair = Run(Phase.REPAIR, Observation({}, []), nothing, nothing, [drift])
    assert [each.outcome for each in repairs.find_repairs([first, repair])] == outcome


@pytest.mark.parametrize(
    ("module", "arguments", "more", "is_listed"),
    [
        *[("apt", {alias: "a"}, {}, True) for alias in ("name", "pkg", "package", "deb")],
        *[("systemd", {alias: "a"}, {}, True) for alias in ("service", "unit")],
        ("apt", {"update_cache": True}, {}, False),
        ("service", {"name": "a", "state": "restarted"}, {}, False),
        ("service", {"name": "a", "state": "reloaded"}, {}, False),
        ("copy", {"dest": "/a"}, {"status": "ok"}, True),
        ("copy", {"dest": "/a"}, {"answers_to": ["a"]}, False),
        ("uri", {}, {}, False),
        ("shell", {"cmd": "a"}, {}, True),
        ("shell", {"cmd": "a"}, {"status": "ok"}, False),
    ],
)
def test_only_a_task_that_sets_something_up_is_listed_as_untested(
    module, arguments, more, is_listed
):
    result = replace(task(module, **arguments), **more)
    tasks = [replace(result, changed=result.status == "changed")]
    nodes = {"node1": Snapshot({})}
    first = Run(Phase.FIRST, Observation({}, ["node1"], tasks=tasks), nodes, nodes)
    assert [each.task for each in repairs.find_untested([first])] == tasks * is_listed


@pytest.mark.parametrize(
    ("module", "arguments", "found"),
    [
        ("apt", {"name": ["old", "tree", "absent"]}, ["tree"]),
        ("apt", {"pkg": "tree=2.1=x,lib"}, ["tree", "lib"]),
        ("package", {"package": "arm"}, ["arm"]),
        ("apt", {"name": "tree", "state": "absent"}, []),
        ("pip", {"name": "tree"}, []),
    ],
)
def test_only_a_package_that_the_playbook_installed_is_removed(module, arguments, found):
    def installed(*names):
        return Snapshot({f"/var/lib/dpkg/info/{name}.md5sums": file("") for name in names})

    set_up = installed("old", "tree", "lib:amd64", "arm:arm64")
    node = NodeState("node1", installed("old"), set_up, [task(module, **arguments)])
    assert [drift.target for drift in KINDS["package"].find(node.described[0])] == found
