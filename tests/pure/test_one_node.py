"""One node stands for three only where nothing in the project could tell them apart."""

import pytest
from homework import write_files
from support import ROOT, playbook

from lab.playbook.project import Options, Project

PLAIN = playbook("- user: {name: a, groups: sudo}\n- template: {src: a.j2, dest: /etc/a}")
WITH_A_ROLE = playbook("[]", roles=["shop"])
ONCE = "- {command: x, run_once: true}\n"


def tells_apart(folder, files, **options):
    write_files(folder, {"site.yml": PLAIN, "templates/a.j2": "{{ port }}"} | files)
    return Project(Options(folder / "site.yml", **options)).tells_hosts_apart()


@pytest.mark.parametrize(
    "files",
    [
        {},
        {"site.yml": PLAIN.replace("\n", "\r\n")},
        {"site.yml": f"# node2 was slow\n{PLAIN}"},
        {"old.yml": playbook(ONCE), "roles/unused/tasks/main.yml": ONCE, "notes.md": "node3"},
        {"site.yml": WITH_A_ROLE, "roles/shop/tasks/main.yml": "- ansible.builtin.ping:\n"},
    ],
)
def test_one_is_enough(in_process, files):
    assert not tells_apart(in_process, files)


@pytest.mark.parametrize(
    "files",
    [
        {"site.yml": playbook(ONCE)},
        {"site.yml": playbook("- ping:", hosts="node2")},
        {"site.yml": playbook("- ping:", hosts="web[0]")},
        {"site.yml": playbook("- ping:", hosts="web:!db")},
        {"site.yml": playbook("- ping:", hosts=["web", "db"])},
        {"site.yml": playbook("- ping:", serial=1)},
        {"site.yml": playbook("- {ping: , when: \"inventory_hostname[-1] == '2'\"}")},
        {"site.yml": playbook("- {ping: , delegate_to: '{{ leader }}'}")},
        {"site.yml": playbook("- include_tasks: '{{ name }}'")},
        {"site.yml": playbook("[]", vars_files=["{{ stage }}.yml"])},
        {"site.yml": playbook("[]", roles=["acme.shop.web"])},
        {"site.yml": "- hosts: all\n  roles:\n    - acme.shop.web\n"},
        {"templates/a.j2": "{% for host in groups['web'] %}{{ host }}{% endfor %}"},
        {"templates/a.j2": "{% include 'b.txt' %}", "templates/b.txt": "{{ ansible_fqdn }}"},
        {"host_vars/node3.yml": "port: 1"},
        {"group_vars/all/main.yml": "port: '{{ 9 | random }}'"},
        {"site.yml": "- import_playbook: plays/a.yml\n", "plays/a.yml": playbook(ONCE)},
        {"site.yml": WITH_A_ROLE, "roles/shop/tasks/main.yml": ONCE},
        {"site.yml": WITH_A_ROLE, "shop/tasks/main.yml": ONCE},
        {
            "site.yml": WITH_A_ROLE,
            "roles/shop/meta/main.yml": "dependencies: [base]",
            "ansible.cfg": "[defaults]\nroles_path = shared\n",
            "shared/base/tasks/main.yml": ONCE,
        },
        {"site.yml": playbook("- copy: {src: many/, dest: /a}")}
        | {f"files/many/{number}": "" for number in range(600)},
    ],
)
def test_it_needs_several(in_process, files):
    assert tells_apart(in_process, files)


@pytest.mark.parametrize(
    "options", [{"groups": ["db=node1"]}, {"extra_vars": ["a=node2"]}, {"extra_vars": ["@v.yml"]}]
)
def test_so_do_these_options(in_process, options):
    assert tells_apart(in_process, {"v.yml": "leader: node2"}, **options)


def test_the_lessons_playbook_needs_one(in_process):
    assert not Project(Options(ROOT / "demo/site.yml")).tells_hosts_apart()
