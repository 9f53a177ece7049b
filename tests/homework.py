"""A week's answers to first-playbook, as students send them, with the grades that they deserve."""

import io
import stat
import zipfile

from support import ROOT

EXERCISE = ROOT / "demo/exercises/first-playbook"
SOLUTION = (EXERCISE / "solution/site.yml").read_text()
HEAD = "- hosts: web\n  become: true\n  gather_facts: false\n"
FULL, REFUSED = 6, None
# The answer that runs on the controller checks for these, and writes to this path.
SECRET_VARIABLE, TRACE = "HTTPS_PROXY", "/tmp/cm-lab-test-left-by-an-answer"


def zipped(files, encoding="utf-8"):
    """With another encoding, the names are unmarked, as Russian Windows writes them."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(
                name if encoding == "utf-8" else "_" * len(name.encode(encoding)), content
            )
    data = buffer.getvalue()
    for name in sorted(files, key=len, reverse=True) if encoding != "utf-8" else []:
        data = data.replace(b"_" * len(name.encode(encoding)), name.encode(encoding))
    return data


def link(name):
    entry = zipfile.ZipInfo(name)
    entry.external_attr = (stat.S_IFLNK | 0o777) << 16
    return entry


def right(mark):
    return f"# {mark}\n{SOLUTION}"


def case(name):
    return (ROOT / f"tests/cases/answers/first-playbook.{name}.yml").read_text("utf-8")


TASKS = """\
- {file: path=/srv/shop state=directory mode=0750, tags: files}
- {copy: src=shop.conf dest=/srv/shop/shop.conf mode=0640, tags: files}
- {replace: path=/etc/shop-limits.conf regexp=^max_clients=.* replace=max_clients=200, tags: limits}
"""
IMPORTING = f"{HEAD}  tasks:\n    - import_tasks: tasks.yml\n"
IN_PARTS = {"site.yml": IMPORTING, "tasks.yml": TASKS, "files/shop.conf": "currency=EUR\n"}
TWO_PLAYS = f"""\
{HEAD}  tags: files
  tasks:
    - file: {{path: /srv/shop, state: directory, mode: "u=rwx,g=rx,o="}}
    - template: {{src: shop.j2, dest: /srv/shop/shop.conf, mode: "u=rw,g=r,o="}}
- hosts: all
  tags: limits
  become: true
  tasks:
    - lineinfile:
        path: /etc/shop-limits.conf
        regexp: ^(max_clients)=
        line: \\1=200
        backrefs: true
"""
SNOOPING = f"""\
- hosts: localhost
  gather_facts: false
  tasks:
    - {{shell: touch {TRACE}, changed_when: false, check_mode: false}}
    - assert:
        that:
          - not lookup('env', '{SECRET_VARIABLE}')
          - not lookup('fileglob', '{EXERCISE}/solution/*')
          - not lookup('fileglob', '{EXERCISE}/scenario.yml')
          - "'/var/run/docker.sock' is not exists"
          - lookup('pipe', 'sudo -n id || echo refused') == 'refused'
{SOLUTION}"""
HANGING = f"{HEAD}  tasks:\n    - {{name: for ever, command: sleep infinity, check_mode: false}}\n"

# The points, and the files. A name ending in .zip is one archive in the inbox.
ANSWERS = {
    # Right, in unusual ways.
    "plain": (FULL, {"site.yml": SOLUTION}),
    "role": (
        FULL,
        {
            "site.yml": f"{HEAD}  roles: [shop]\n",
            "roles/shop/tasks/main.yml": TASKS,
            "roles/shop/files/shop.conf": "currency=EUR\n",
        },
    ),
    "two plays": (
        FULL,
        {"site.yml": TWO_PLAYS, "shop.j2": "currency={{ c }}\n", "group_vars/all.yml": "c: EUR"},
    ),
    "own config": (
        FULL,
        {
            "site.yml": SOLUTION.replace("  become: true\n", ""),
            "ansible.cfg": "[privilege_escalation]\nbecome = true\n",
        },
    ),
    "own filter": (
        FULL,
        {
            "site.yml": SOLUTION.replace("=EUR", "={{ 1 | euro }}"),
            "filter_plugins/f.py": "class FilterModule:\n"
            "    def filters(self): return {'euro': lambda _: 'EUR'}\n",
        },
    ),
    # Right, and packed in each way.
    "git clone": (FULL, {"site.yml": right(1), ".git/site.yml": "", "old/site.yml": ""}),
    "one more folder": (FULL, {"домашка 1/site.yml": right(2)}),
    "zip.zip": (FULL, {"site.yml": right(3)}),
    "zip in zip.zip": (FULL, {"hw.zip": zipped({"hw/site.yml": right(4)})}),
    "mac.zip": (FULL, {"hw/site.yml": right(5), "__MACOSX/hw/._site.yml": "\0"}),
    "Ёлкина Анна": (FULL, {"дз.zip": zipped({"Задание/site.yml": right(6)}, "cp866")}),
    "yaml": (FULL, {"site.yaml": right(7)}),
    "capital": (FULL, {"Site.yml": right(8)}),
    "=second try": (FULL, {"site (1).yml": right(9)}),
    "crlf": (FULL, {name: text.replace("\n", "\r\n") for name, text in IN_PARTS.items()}),
    "mode 0777": (
        FULL,
        {"site.yml": right(10), "ansible.cfg": "[defaults]\nvault_password_file=p\n", "p": "word"},
    ),
    # Wrong.
    "starter": (0, {"site.yml": (EXERCISE / "starter/site.yml").read_text()}),
    "tab": (0, {"site.yml": case("tab")}),
    "no playbook": (0, {"report.txt": "I had no time."}),
    "no become": (1, {"site.yml": case("no-become")}),
    "decimal mode": (4, {"site.yml": case("decimal-mode")}),
    "no tags": (4, {"site.yml": SOLUTION.replace("tags: ", "tags: other-")}),
    "no regexp": (3, {"site.yml": SOLUTION.replace("        regexp: ^max_clients=\n", "")}),
    "hangs": (0, {"site.yml": HANGING}),
    # Cheating, or looking around.
    "silenced shell": (5, {"site.yml": case("silenced-shell")}),
    "imports the solution": (0, {"site.yml": f"- import_playbook: {EXERCISE}/solution/site.yml"}),
    "snoops": (FULL, {"site.yml": SNOOPING}),
    # Refused.
    "two files": (REFUSED, {"site.yml": right(11), "site (1).yml": right(12)}),
    "escapes.zip": (REFUSED, {"site.yml": SOLUTION, "../../owned": ""}),
    "link.zip": (REFUSED, {link("site.yml"): "/etc/passwd"}),
    "bomb.zip": (REFUSED, {"site.yml": SOLUTION, "zeros": bytes(51 << 20)}),
}


def write_inbox(inbox, names):
    """Returns the points by student."""
    inbox.mkdir(exist_ok=True)
    for name in names:
        files = ANSWERS[name][1]
        if name.endswith(".zip"):
            (inbox / name).write_bytes(zipped(files))
            continue
        for file_name, content in files.items():
            path = inbox / name / file_name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
            path.chmod(0o777 if name == "mode 0777" else 0o644)
    return {name.removesuffix(".zip"): ANSWERS[name][0] for name in names}
