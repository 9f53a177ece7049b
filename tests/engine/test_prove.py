import json
import shutil
from xml.etree import ElementTree

import pytest
from support import ROOT, playbook

from lab.base.limits import CLAIMS

CASES = ROOT / "tests/cases"
IN_THE_README = CASES / "prove/heals-guarded-by-creates.yml"
WORKER = """\
- name: unit
  copy:
    dest: /etc/systemd/system/worker.service
    content: |
      [Service]
      ExecStart=/bin/sh /opt/worker.sh
      ExecReload=/bin/true
      EnvironmentFile=-/etc/worker.env
"""


def first_failed(document):
    return next((name for name in CLAIMS if document["claims"][name] == "mismatch"), "pass")


def notes(document):
    return {(note["kind"], note["task"]) for note in document["notes"]}


@pytest.mark.parametrize(
    "case", sorted({*(CASES / "prove").glob("*.yml")} - {IN_THE_README}), ids=lambda path: path.stem
)
def test_a_case_fails_first_at_the_claim_in_its_name(lab, api, case):
    claim = case.name.partition("-")[0]
    skipped = [] if claim == "pass" else ["--skip", "dry_run"]
    ended = lab("prove", case, "--nodes", "1", *skipped, "--json", "-v", exit=int(claim != "pass"))
    assert first_failed(json.loads(ended.stdout)) == claim
    assert "-SECRET-" not in ended.stdout + ended.stderr
    assert lab.leftovers(api) == []


def test_the_readme_shows_a_real_scorecard(lab):
    lab.write("site.yml", IN_THE_README.read_text())
    screen = lab("prove", "site.yml", "--nodes", "1", env={"COLUMNS": "80"}, exit=1).stdout
    scorecard = screen[screen.index("site.yml: 1 node") :]
    assert f"```text\n{scorecard}```" in (ROOT / "README.md").read_text("utf-8")


def test_a_project_needs_no_options_and_ends_on_one_screen(lab):
    report = lab.cwd / "report.xml"
    screen = lab(
        "prove", "site.yml", "--junit", report, cwd=CASES / "project", env={"COLUMNS": "80"}
    ).stdout
    assert "site.yml: 3 nodes (shop1, shop2, base)" in screen.splitlines()[-8:]
    assert max(map(len, screen.splitlines())) <= 80
    cases = ElementTree.parse(report).getroot()
    assert [(case.get("name"), len(case)) for case in cases] == [(name, 0) for name in CLAIMS]


def test_what_stays_is_laid_to_its_task_and_the_undescribed_is_a_note(lab):
    tasks = """\
    - {name: by key, lineinfile: {path: /etc/a, create: true, regexp: ^a=, line: a=1, mode: "0644"}}
    - {name: no regexp, lineinfile: {path: /etc/b, create: true, line: b=1}}
    - {name: no key, lineinfile: {path: /etc/hosts, line: 127.0.0.1 shop.test}}
    - {name: once, copy: {dest: /etc/c, content: "c=1\\n", force: false}}
    - {name: excused, copy: {dest: /etc/d, content: "d=1\\n", force: false}}
    - {name: key, shell: head -c9 /dev/urandom | base64 > /etc/key, args: {creates: /etc/key}}
    - {name: account, command: useradd -m bob, args: {creates: /home/bob}}
    """
    lab.write("p.yml", playbook(tasks, hosts="node1,node2"))
    options = ("--nodes", "2", "--skip", "dry_run", "--ignore", "/etc/d", "--junit", "r.xml")
    document = lab.json("prove", "p.yml", *options, exit=1)
    assert list(document["claims"].values()) == ["skipped", "match", "match", "mismatch"]
    assert {(e["task"], e["kind"], e["outcome"]) for e in document["spoiled"]} == {
        *(("by key", kind, "healed") for kind in ("edit", "mode", "remove")),
        ("no regexp", "edit", "set_twice"),
        ("no regexp", "remove", "healed"),
        ("no key", "edit", "stray"),
        ("once", "edit", "stayed"),
        ("once", "remove", "healed"),
        ("account", "user", "stayed"),
    }
    assert ("stray_line", "no key") in notes(document)
    assert "regexp" in ElementTree.parse(lab.cwd / "r.xml").find("testcase/failure").text


def test_a_role_with_a_busy_service_passes_and_gets_its_notes(lab):
    script = "while :; do date >> /var/log/worker.log; sleep 0.3; done"
    tasks = f"""\
- {{name: script, copy: {{dest: /opt/worker.sh, content: "{script}"}}}}
{WORKER}- {{name: started, systemd: {{name: worker, state: started, daemon_reload: true}}}}
- {{name: settings, copy: {{dest: /etc/worker.env, content: "A=1"}}}}
- {{command: tail -1 /var/log/worker.log, changed_when: false}}
- group_by: {{key: busy}}
- {{shell: date > /etc/stamp, tags: molecule-idempotence-notest}}
- {{fail: , tags: notest}}
"""
    lab.write("роль/tasks/main.yml", tasks + "- assert: {that: colour == 'blue'}\n")
    lab.write("group_vars/all.yml", "colour: blue\n")
    document = lab.json("prove", "роль", "--nodes", "1", "--skip", "heals")
    assert document["claims"]["idempotent"] == "match"
    assert notes(document) >= {
        ("stale_service", "worker.service: /etc/worker.env"),
        ("not_enabled", "worker.service"),
    }


@pytest.mark.internals
def test_what_a_second_run_hides_beside_a_busy_service(lab):
    hidden = (
        "echo x >> /var/log/mine.log",
        "systemctl reload worker",
        "setfacl -m u:$$:r /opt/worker.sh",
    )
    tasks = '- copy: {dest: /opt/worker.sh, content: "sleep 9999"}\n' + WORKER
    tasks += "- systemd: {name: worker, state: started, daemon_reload: true}\n"
    sly = {"name": "sly\nOK  forged", "shell": "; ".join(hidden)}
    tasks += f"- {json.dumps(sly | {'changed_when': False, 'check_mode': False})}"
    lab.write("p.yml", playbook(tasks))
    document = lab.json("prove", "p.yml", "--nodes", "1", "--skip", "heals", exit=1)
    assert {
        (each["path"], each["kind"], each["task"]) for each in document["runs"][-1]["changes"]
    } == {
        ("worker.service", "reloaded", "sly OK  forged"),
        ("/var/log/mine.log", "content", "sly OK  forged"),
        ("/opt/worker.sh", "attributes", "sly OK  forged"),
    }
    assert ("forced_not_reached", "sly OK  forged") in notes(document)


@pytest.mark.internals
def test_a_dry_run_that_writes_fails_and_work_delegated_from_localhost_is_real(lab):
    tasks = "- {copy: {dest: /etc/x, content: x}, delegate_to: node1, check_mode: false}"
    sorting = playbook("- group_by: key=os_debian") + playbook("- fail:", hosts="os_centos")
    sorting = sorting.replace("os_debian", "os_{{ 'debian' }}")
    lab.write("p.yml", sorting + playbook(tasks, hosts="localhost"))
    document = lab.json("prove", "p.yml", "--nodes", "1", "--light", "--skip", "heals", exit=1)
    assert list(document["claims"].values()) == ["mismatch", "match", "match", "skipped"]


@pytest.mark.internals
def test_a_file_with_a_secret_in_its_name_is_tested_and_the_name_is_not_shown(lab):
    shutil.copytree(CASES / "project/group_vars/all", lab.cwd / "group_vars/all")
    tasks = """\
    - copy: {dest: "/etc/{{ db_password }}.conf", content: "a=1\\n", force: false}
    - get_url: {url: "file:///etc/issue", dest: /etc/banner-word, url_password: banner-word}
    """
    lab.write("p.yml", playbook(tasks))
    options = ("--vault-password-file", CASES / "project/throwaway-vault-password")
    document = lab.json("prove", "p.yml", "--nodes", "2", "--skip", "dry_run", *options, exit=1)
    found = {(each["task"], each["kind"], each["outcome"]) for each in document["spoiled"]}
    assert found >= {("copy", "edit", "stayed"), ("get_url", "remove", "healed")}
    assert "--ignore /etc/***.conf" in document["cause"]
