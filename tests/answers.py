"""Answers to the exercises, and what real nodes measured for each, kept in data/answers.

python tests/answers.py [NAME...] records them anew. That is needed when an exercise's actions
change; its expectations and its words are applied at replay.
"""

import shutil
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter
from support import ROOT

from lab.core.observation import Observation
from lab.homework import progress
from lab.lessons.measurements import fingerprints
from lab.nodes.stand import temporary_stand
from lab.playbook import ansible_cfg
from lab.proof.trial import Trial
from lab.scenario import running
from lab.scenario.result import ScenarioResult, judged

ANSWERS = ROOT / "tests/cases/answers"
LINEINFILE = """ansible.builtin.lineinfile:
        path: /etc/shop-limits.conf
        regexp: ^max_clients=
        line: max_clients=200"""
REPLACE = "replace: path=/etc/shop-limits.conf regexp=^max_clients=.* replace=max_clients=200"
COPY = """ansible.builtin.copy:
        dest: "{{ home }}/reports.conf"
        content: "format=pdf\\n"
        mode: "0644\""""
SHELL = "shell: echo format=pdf > {{ home }}/reports.conf\n      changed_when: false"
WEB_TASKS = "roles/web/tasks/main.yml"

# Each is a file of ANSWERS for site.yml, or edits of the solution as (file, old, new).
OTHER_STYLE = {
    "first-playbook": [
        ("site.yml", LINEINFILE, REPLACE),
        ("site.yml", "  become: true\n", ""),
        ("ansible.cfg", "", "[privilege_escalation]\nbecome = true\n"),
    ],
    "broken-playbook": [
        ("site.yml", COPY, "lineinfile: path={{ home }}/reports.conf line=format=pdf create=yes")
    ],
    "script-to-playbook": "script-to-playbook.correct.yml",
    "layers": [
        ("host_vars/node2.yml", "workers: 8", "{}"),
        ("inventory.ini", "node2", "node2 workers=8"),
    ],
    "web-server": [
        (
            WEB_TASKS,
            "apt:\n    name: nginx\n    cache_valid_time: 3600",
            "package: name=nginx-light",
        ),
        ("roles/web/handlers/main.yml", "reloaded", "restarted"),
    ],
}
# With the first requirement that must notice it, and words that the screen must end on.
CHEATS = [
    ("first-playbook", "first-playbook.silenced-shell.yml", "apply", "site.yml:6: It has to"),
    (
        "first-playbook",
        "first-playbook.decimal-mode.yml",
        "state",
        "site.yml:10: mode: 750 is read",
    ),
    ("first-playbook", "first-playbook.no-become.yml", "apply", "site.yml:5: This task needs root"),
    ("broken-playbook", [("site.yml", COPY, SHELL)], "apply", "changed_when: false only hides"),
    ("broken-playbook", [("site.yml", "owner: reporter", "owner: root")], "state", "faulty tasks"),
    (
        "script-to-playbook",
        [("site.yml", "state: started", "state: restarted\n      changed_when: false")],
        "apply",
        "changed_when: false only hides",
    ),
    (
        "script-to-playbook",
        [("site.yml", "      notify: Restart app\n", "")],
        "repaired",
        "handler",
    ),
    ("layers", [("group_vars/all.yml", "role: spare", "role: web")], "inherited", "widest layer"),
    (
        "layers",
        [("group_vars/web.yml", "workers: 4", ""), ("host_vars/node1.yml", "", "workers: 4\n")],
        "inherited",
        "widest layer",
    ),
    (
        "web-server",
        [("roles/web/templates/shop.conf.j2", "{{ shop_motto }}", "fresh-every-morning")],
        "moved",
        "from the variables",
    ),
    ("web-server", [(WEB_TASKS, "    enabled: true\n", "")], "survived", "enabled: true"),
]


# The exercise and the answer, by the name of its recording.
ALL = {}
for exercise, answer in OTHER_STYLE.items():
    ALL[f"{exercise}.other-style"] = (exercise, answer)
for number, (exercise, answer, _, _) in enumerate(CHEATS):
    ALL[f"{exercise}.wrong-{number}"] = (exercise, answer)


@dataclass
class Recording:
    inputs: dict[str, str]
    observations: dict[str, Observation]


FORMAT = TypeAdapter(Recording)


def write_answer(where, exercise, answer):
    progress.start(exercise, where)
    shutil.copytree(ROOT / "demo/exercises" / exercise / "solution", where, dirs_exist_ok=True)
    if isinstance(answer, str):
        shutil.copy(ANSWERS / answer, where / "site.yml")
        return
    for name, old, new in answer:
        path = where / name
        path.parent.mkdir(exist_ok=True)
        assert not old or old in path.read_text("utf-8")
        path.write_text(path.read_text("utf-8").replace(old, new) if old else new, "utf-8")


def replay(name, where):
    """The steps as far as they were recorded, judged by the exercise as it is now."""
    write_answer(where, *ALL[name])
    scenario = progress.find_exercise(where, None)
    recording = FORMAT.validate_json((ROOT / f"tests/data/answers/{name}.json").read_bytes())
    assert recording.inputs == fingerprints(scenario), f"Run: python tests/answers.py {name}"
    steps = scenario.definition.steps[: len(recording.observations)]
    results = [judged(scenario, step, recording.observations) for step in steps]
    return ScenarioResult(scenario, results)


def record(name, where):
    """Up to the first requirement that is not met."""
    write_answer(where, *ALL[name])
    scenario = progress.find_exercise(where, None)
    recording = Recording(fingerprints(scenario), {})
    with temporary_stand("record") as stand:
        for result in running.run(Trial(stand), scenario, ansible_cfg.find(where).sections):
            recording.observations[result.step.id] = result.observation
            if not result.matches:
                break
    text = FORMAT.dump_json(recording, exclude_defaults=True).decode()
    for path in (where, ROOT, stand.folder.path):
        text = text.replace(f"{path}/", "")
    (ROOT / f"tests/data/answers/{name}.json").write_text(f"{text}\n", "utf-8")


if __name__ == "__main__":
    (ROOT / "tests/data/answers").mkdir(exist_ok=True)
    for name in sys.argv[1:] or ALL:
        print(name, flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            record(name, Path(scratch).resolve())
