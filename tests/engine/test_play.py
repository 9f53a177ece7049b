"""`lab play` on a student's own project: a balancer and two backends."""

import shutil

import pytest
from support import playbook

POOL = """\
# The pool
{% for host in groups.backends %}
server {{ hostvars[host].ansible_default_ipv4.address }}
  port {{ app_port }}
{% endfor %}
"""


@pytest.fixture(scope="module")
def project(shared_lab):
    lab = shared_lab
    lab.write("ansible.cfg", "[defaults]\ninventory = hosts.ini\n")
    lab.write("hosts.ini", "[balancer]\nlb ansible_host=192.0.2.1\n[backends]\nweb1\nweb2\n")
    lab.write("group_vars/backends.yml", "app_port: 8080\n")
    backends = playbook("- copy: {dest: /etc/app, content: a}", hosts="backends", gather_facts=True)
    balancer = playbook("- template: {src: pool.j2, dest: /etc/pool}", hosts="balancer")
    lab.write("site.yml", backends + balancer)
    nodes = lab.json("up", "-i", "hosts.ini", "--light")["nodes"]
    assert [node["name"] for node in nodes] == ["lb", "web1", "web2"]
    return lab


def play(lab, *arguments, exit):
    return " ".join(lab("play", *arguments, exit=exit).stdout.split())


@pytest.mark.internals
def test_an_error_in_a_template_names_its_line_and_who_has_the_variable(project):
    project.write("pool.j2", POOL)
    screen = play(project, "site.yml", exit=1)
    assert "pool.j2:4: The variable app_port is set for backends, and not for lb." in screen
    assert (project.on("web2", "ls /etc/app"), project.on("lb", "ls /etc | grep -cx app; :")) == (
        "/etc/app",
        "0",
    )
    project.write("pool.j2", "a\n{{ b }\nc\n")
    assert "pool.j2:2: The error is in" in play(project, "site.yml", "-l", "lb", exit=1)


@pytest.mark.internals
def test_hosts_outside_the_limit_are_not_missing_and_their_facts_are(project):
    project.write("pool.j2", POOL)
    screen = play(project, "site.yml", "--limit", "lb", exit=1)
    assert "pool.j2:3: --limit left out web1, web2, so their facts" in screen
    assert [words for words in ("--group", "not in the recap") if words in screen] == []


def test_a_mistyped_group_is_not_given_every_node(project):
    project.write("typo.yml", playbook("- ping:", hosts="backend"))
    assert "--group" not in play(project, "typo.yml", exit=1)


@pytest.mark.internals
def test_a_task_past_a_limit_is_skipped_and_no_handler_is_lost(project):
    tasks = """\
    - {copy: {dest: /etc/before, content: a}, notify: note}
    - {name: disk, command: mount -t tmpfs none /mnt}
    - copy: {dest: /etc/after, content: a}
    """
    handlers = [{"name": "note", "command": "touch /etc/handled"}]
    project.write("disk.yml", playbook(tasks, hosts="lb", handlers=handlers))
    document = project.json("play", "disk.yml", exit=3)
    assert [(each["task"], each["limit"]) for each in document["not_tried"]] == [("disk", "kernel")]
    project("ssh", "lb", "ls /etc/after /etc/handled")


@pytest.mark.internals
def test_a_program_that_the_node_lacks_is_named(project):
    project.write(
        "p.yml", playbook("- {command: 'tre {{ item }}', loop: [a, b]}", hosts="backends")
    )
    screen = play(project, "p.yml", exit=1)
    assert "p.yml:5: The node has no program called tre." in screen
    assert "Error executing command. " not in screen


def test_a_program_that_this_machine_lacks_is_not_the_playbooks_fault(project):
    assert not shutil.which("no-such-rsync")
    tasks = "- {command: no-such-rsync, delegate_to: localhost, become: false}"
    project.write("p.yml", playbook(tasks, hosts="lb"))
    assert "program no-such-rsync on this" in project.error("play", "p.yml", exit=3)["message"]
