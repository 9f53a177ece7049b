"""Servers that plain Ansible reaches, each set up in some way that a real one is."""

import os
import shlex
import shutil

import pytest

PASSWORD = "hunter2 'и' !x"
AWKWARD = "echo 'a!b' \"it's\" Ёж; printf %s '\\\\n'"


@pytest.fixture(scope="module")
def servers(shared_lab):
    """Two hosts in inventory/, below a project's root that has the group_vars."""
    lab = shared_lab
    (node,) = lab.json("up", "--light", "--nodes", "1")["nodes"]
    for name in ("client_key", "known_hosts"):
        shutil.copy(lab.folder / name, lab.cwd)
    lab.write("inventory/hosts", "one\ntwo\n")
    lab.write(
        "group_vars/all.yml",
        f"""\
        ansible_host: 127.0.0.1
        ansible_port: {node["port"]}
        ansible_user: student
        ansible_private_key_file: "{{{{ playbook_dir }}}}/client_key"
        ansible_ssh_common_args: -F none -o UserKnownHostsFile=known_hosts -o HostKeyAlias=node1
        """,
    )
    lab.on("node1", "sudo apt-get install -qqy tcsh busybox")
    return lab


def as_root(lab, script):
    lab("ssh", "node1", "sudo", "sh", "-ec", script)


def add_user(lab, name, shell="/bin/sh"):
    as_root(lab, f"useradd -m -p '*' -s {shell} {name}")
    as_root(lab, f"cp -r ~student/.ssh ~{name}; chown -R {name} ~{name}")


def configure_sshd(lab, user, *settings):
    lines = shlex.join([f"Match User {user}", *settings])
    as_root(lab, f"printf '%s\\n' {lines} >> /etc/ssh/sshd_config; kill -HUP $(cat /run/sshd.pid)")


def audit(lab, variables, *options, exit=0):
    lab.write("host_vars/two.yml", variables)
    # As after a pipx install, where Ansible's programs are not on PATH.
    return lab.json("audit", "-i", "inventory", *options, exit=exit, env={"PATH": os.defpath})


def test_a_password_in_the_variables_logs_in(servers):
    as_root(servers, "useradd -m typist")
    servers("ssh", "node1", "sudo", "sh", "-c", 'echo "typist:$0" | chpasswd', PASSWORD)
    configure_sshd(servers, "typist", "PasswordAuthentication yes", "PubkeyAuthentication no")
    variables = f'ansible_user: typist\nansible_password: "{PASSWORD}"\n'
    document = audit(servers, variables, "--probe", "me=id -un", exit=1)
    assert document["properties"]["me"] == {"one": "student", "two": "typist"}


@pytest.mark.parametrize("become", ["false", "true"])
@pytest.mark.internals
def test_tcsh_and_a_sudo_that_needs_a_terminal(servers, become):
    user = f"old{become}"
    add_user(servers, user, "/usr/bin/tcsh")
    rules = f"Defaults:{user} requiretty\\n{user} ALL=NOPASSWD: ALL\\n"
    as_root(servers, f"printf '{rules}' > /etc/sudoers.d/{user}")
    variables = f"ansible_user: {user}\nansible_become: {become}\n"
    probes = ("--probe", "me=id -un", "--probe", f"text={AWKWARD}")
    found = audit(servers, variables, *probes, exit=1)["properties"]
    assert found["me"]["two"] == ("root" if become == "true" else user)
    assert found["text"] == dict.fromkeys(["one", "two"], "a!b it's Ёж\n\\\\n")


def test_under_busybox_a_slow_probe_ends_whole_and_spoils_no_other(servers):
    add_user(servers, "tiny")
    as_root(servers, "mkdir /opt/busybox; busybox --install -s /opt/busybox")
    configure_sshd(servers, "tiny", 'ForceCommand PATH=/opt/busybox sh -c "$SSH_ORIGINAL_COMMAND"')
    servers.write(
        "probes.txt",
        f"""\
        slow = while sleep 0.2; do echo late; done
        next = sleep 0.5; {AWKWARD}
        timeout = readlink -f $(which timeout)
        """,
    )
    options = ("--probes", "probes.txt", "--timeout", "3")
    found = audit(servers, "ansible_user: tiny\n", *options, exit=3)["properties"]
    assert found["timeout"]["two"].endswith("busybox")
    assert found["slow"] == {"one": None, "two": None}
    assert found["next"] == dict.fromkeys(["one", "two"], "a!b it's Ёж\n\\\\n")
    servers("ssh", "node1", "pgrep -f 'echo lat[e]'", exit=1)


@pytest.mark.parametrize(
    ("path", "closed", "open"),
    [("sshd_config.d/50-cloud-init.conf", 600, 644), ("sshd_config.d", 711, 755)],
)
def test_what_only_root_can_read_is_unknown_and_points_to_become(servers, path, closed, open):
    as_root(servers, "echo MaxAuthTries 7 > /etc/ssh/sshd_config.d/50-cloud-init.conf")
    as_root(servers, f"chmod {closed} /etc/ssh/{path}")
    try:
        document = audit(servers, "ansible_become: true\n", exit=3)
    finally:
        as_root(servers, f"chmod {open} /etc/ssh/{path}")
    assert "MaxAuthTries 7" in document["properties"]["sshd"]["two"]
    assert document["problems"]["one"]["sshd"].endswith("add --become")
