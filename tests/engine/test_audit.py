import json
import shutil
import sys

import pexpect
import pytest

from lab.nodes.snapshot import reading
from lab.nodes.stand import Stand

SECRET = "hunter2-s3cret"


@pytest.fixture(scope="module")
def fleet(shared_lab, api):
    """Four servers in an ordinary inventory: b is behind a jump host, d is stopped."""
    lab = shared_lab
    ports = [node["port"] for node in lab.json("up", "--light", "--nodes", "4")["nodes"]]
    api.kill(f"{lab.stand}-node4")
    # The inner server has no Python, and is known only by the name that the jump host resolves.
    lab.on("node2", "sudo useradd -s /bin/bash bob && sudo rm /usr/bin/python3")
    for name in ("client_key", "known_hosts"):
        shutil.copy(lab.folder / name, lab.cwd)
    lab.write(
        "ssh_config",
        f"""
        Host a stranger
          Port {ports[0]}
        Host a
          HostKeyAlias node1
        Host b
          HostName node2
          ProxyJump a
        Host c
          Port {ports[2]}
          HostKeyAlias node3
        Host d
          Port {ports[3]}
        Host *
          HostName 127.0.0.1
          User student
          IdentityFile {lab.cwd}/client_key
          UserKnownHostsFile {lab.cwd}/known_hosts
        """,
    )
    lab.write(
        "ansible.cfg",
        """
        [defaults]
        host_key_checking = false
        [ssh_connection]
        ssh_args = -F ssh_config -o ControlPersist=60 -o ControlMaster=auto
        """,
    )
    lab.write(
        "hosts.ini",
        f"[up]\r\na\r\nb\r\nc\r\n[down]\r\nd\r\n[all:vars]\r\nansible_become_password={SECRET}\r\n",
    )
    return lab


def audit(lab, *options, exit):
    return lab.json(
        "audit", "-i", "hosts.ini", *options, exit=exit, env={"DOCKER_HOST": "unix:///none"}
    )


def test_drift_is_shown_beside_a_dead_host_and_no_secret_is_kept(fleet):
    document = audit(fleet, "--save", "saved.json", "-v", exit=3)
    assert document["summary"] == {"checked": 10, "same": 0, "drifted": 1, "unknown": 9}
    assert "bob" in document["properties"]["users"]["b"]
    assert {column["d"] for column in document["properties"].values()} == {None}
    assert list(document["problems"]) == ["d"]
    assert SECRET not in str(document) + (fleet.cwd / "saved.json").read_text()
    assert [path.name for path in fleet.state.iterdir()] == [fleet.folder.name]
    assert fleet.processes() == []


def test_limit_become_and_exit_codes(fleet):
    assert audit(fleet, "--limit", "up", exit=1)["summary"]["drifted"] == 1
    document = audit(fleet, "--limit", "a,b", "--become", "--probe", "me=id -un", exit=0)
    assert document["properties"] == {"me": {"a": "root", "b": "root"}}
    assert audit(fleet, "--limit", "a", exit=2)["error"]["code"] == "audit.too_few"


@pytest.mark.internals
def test_k_asks_for_the_password_and_sudo_gets_it(fleet):
    account = f"useradd -m asker && echo asker:{SECRET} | chpasswd && usermod -aG sudo asker"
    for node in ("node1", "node3"):
        fleet("ssh", node, "sudo", "sh", "-c", account)
    fleet.write("asking.ini", "a\nc\n[all:vars]\nansible_user=asker\n")
    options = ["audit", "-i", "asking.ini", "-b", "--probe", "me=id -un", "--save", "asked.json"]
    try:
        assert "password" in fleet(*options, exit=3).stdout
        assert fleet.error(*options, "-K", exit=2)["code"] == "audit.no_terminal"
        argv = ["-m", "lab", *options, "-K"]
        asking = pexpect.spawn(sys.executable, argv, cwd=fleet.cwd, env=fleet.env, timeout=90)
        asking.expect("Password for --become: ")
        asking.sendline(SECRET)
        screen = asking.read()
        asking.close()
    finally:
        for node in ("node1", "node3"):
            fleet.on(node, "sudo userdel -f asker")
    assert (asking.exitstatus, SECRET.encode() in screen) == (0, False)
    saved = json.loads((fleet.cwd / "asked.json").read_text())
    assert saved["properties"] == {"me": {"a": "root", "c": "root"}}


def test_host_keys_stay_checked_whatever_the_config_says(fleet):
    document = fleet.json("audit", "-i", "a,stranger", "--probe", "n=hostname", exit=3)
    assert document["properties"]["n"] == {"a": "node1", "stranger": None}
    assert "host key" in document["problems"]["stranger"]["n"]


def test_unruly_probes_harm_neither_the_report_nor_the_terminal(fleet):
    fleet.write(
        "probes.txt",
        r"""
        hangs = sleep 100
        reads = cat
        floods = yes
        escapes = printf '\033[2J\033]0;x\007\377'
        braces = echo "{{ lookup('env', 'HOME') }} it's {%"
        """,
    )
    options = (
        "audit",
        "-i",
        "hosts.ini",
        "--limit",
        "a,c",
        "--probes",
        "probes.txt",
        "--timeout",
        "1",
    )
    screen = fleet(*options, exit=3).stdout
    assert "\x1b" not in screen
    assert "\\x1b[2J" in screen
    assert "{{ lookup('env', 'HOME') }} it's {%" in screen
    assert "same on all nodes: 3\ndrifted: 0\ncould not be read: 2" in screen


def test_on_the_stand_an_audit_changes_nothing_and_a_baseline_sees_common_drift(lab, monkeypatch):
    lab("up", "--light", "--nodes", "2")
    monkeypatch.setenv("LAB_STATE_DIR", str(lab.state))
    stand = Stand(lab.stand)
    stand.attach()
    before = reading.take(stand)
    assert lab.json("audit", "--save", "b.json")["summary"] == {
        "checked": 14,
        "same": 14,
        "drifted": 0,
        "unknown": 0,
    }
    lab(
        "audit",
        "-i",
        lab.folder / "inventory.ini",
        env={"ANSIBLE_CONFIG": str(lab.folder / "ansible.cfg")},
    )
    after = reading.take(stand)
    for node in stand.nodes:
        moved = {path for path, _ in before[node].entries.items() ^ after[node].entries.items()}
        # On fuse-overlayfs the root's own time still catches up with the container's start.
        assert moved <= {"/"}

    for node in stand.nodes.values():
        node.run("sudo useradd -s /bin/sh eve", 30)
        node.close()
    lab("audit")
    report = lab("audit", "--baseline", "b.json", "--format", "markdown", exit=1).stdout
    assert "| property | node1 | node2 | result | explainable? |" in report
    assert "+eve:1001:/bin/sh" in report
    assert "- drifted: 1" in report
    assert (
        lab.error("audit", "--baseline", "b.json", "--probe", "os=id", exit=2)["code"]
        == "audit.foreign_baseline"
    )
