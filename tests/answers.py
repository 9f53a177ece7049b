"""Answers to the exercises, and the lesson's experiments, as real nodes measured them.

python tests/answers.py [NAME...] records them anew into data/answers. That is needed when a
scenario's actions change. At replay only the actions are replaced: the lab's own code runs the
steps, judges them and words the result.
"""

import contextlib
import os
import shutil
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import TypeAdapter
from support import ROOT, as_lines

from lab.core.observation import Observation
from lab.homework import authoring, progress
from lab.homework.archives import digest
from lab.homework.exercise import with_answer
from lab.homework.grade import run_steps
from lab.homework.pool import Settings
from lab.homework.report import Report
from lab.lessons.measurements import fingerprints
from lab.nodes.stand import locked_stand, temporary_stand
from lab.proof.record import Phase, Run
from lab.proof.trial import Trial
from lab.scenario import load, running
from lab.scenario.actions.fresh import FreshAction
from lab.scenario.actions.local import LocalAction
from lab.scenario.actions.play import PlayAction
from lab.scenario.actions.probe import ProbeAction
from lab.scenario.actions.shell import ShellAction
from lab.scenario.commands import EXPERIMENTS
from lab.scenario.result import ScenarioResult

ACTIONS = (FreshAction, LocalAction, PlayAction, ProbeAction, ShellAction)
DATA = ROOT / "tests/data/answers"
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
    observations: list[Observation]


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


def list_own_answers(exercise):
    """The starter, the solution and the wrong ones, as `lab exercise test` grades them."""
    jobs = authoring.list_jobs(load.find(exercise, "exercises"))
    return {f"{exercise}.{job.name.replace('/', '-')}": job for job in jobs}


def grade(name, where, stand):
    """One of ALL, or one of an exercise's own answers."""
    exercise = name.partition(".")[0]
    if name in ALL:
        write_answer(where, *ALL[name])
        settings = Settings()
    else:
        job = list_own_answers(exercise)[name]
        for file_name, content in job.read().items():
            (where / file_name).parent.mkdir(parents=True, exist_ok=True)
            (where / file_name).write_bytes(content)
        settings = replace(job.settings, is_isolated=False)
    report = Report(ScenarioResult(with_answer(load.find(exercise, "exercises"), where)))
    with contextlib.chdir(where):
        run_steps(stand, report, settings)
    return report


def fingerprints_of(name):
    scenario = name.partition(".")[0]
    folder = ROOT / "demo" / ("scenarios" if name in EXPERIMENTS else "exercises") / scenario
    if name in EXPERIMENTS:
        return fingerprints(load.load(folder))
    own = list_own_answers(scenario)
    files = own.get(name, own[f"{scenario}.solution"]).read()
    answer = digest(files | {"edits": repr(ALL.get(name)).encode()})
    return fingerprints(load.load(folder)) | {"answer": answer[:16]}


def replay(name, monkeypatch):
    """From now on, each action returns what it measured when this was recorded."""
    recording = FORMAT.validate_json((DATA / f"{name}.json").read_bytes())
    assert recording.inputs == fingerprints_of(name), f"Run: python tests/answers.py {name}"
    waiting, last = list(recording.observations), {}

    def perform(action, context, seconds):
        if last.get("action") is not action:  # A probe that waits is performed again.
            last.update(action=action, observation=waiting.pop(0))
            context.trial.runs.append(Run(Phase.STEP, last["observation"]))
        return last["observation"]

    for kind in ACTIONS:
        monkeypatch.setattr(kind, "perform", perform)
    monkeypatch.setattr(PlayAction, "warm_up", lambda action, context: None)
    monkeypatch.setattr(running, "stretched", lambda seconds: 0)


def replay_grade(name, where, monkeypatch):
    replay(name, monkeypatch)
    where.mkdir(exist_ok=True)
    monkeypatch.chdir(where)
    with locked_stand("replay") as stand:
        return grade(name, where, stand)


def record(name, where):
    with temporary_stand("record") as stand:
        if name in EXPERIMENTS:
            steps = list(running.run(Trial(stand, is_users_playbook=False), load.find(name)))
        else:
            steps = grade(name, where, stand).run.steps
    recording = Recording(fingerprints_of(name), [step.observation for step in steps])
    text = as_lines(FORMAT.dump_python(recording, mode="json", exclude_defaults=True))
    for path in (where, ROOT, os.path.relpath(ROOT, where), stand.folder.path):
        text = text.replace(f"{path}/", "")
    (DATA / f"{name}.json").write_text(f"{text}\n", "utf-8")


if __name__ == "__main__":
    names = [*EXPERIMENTS, *ALL]
    for exercise in OTHER_STYLE:
        names += list_own_answers(exercise)
    for name in sys.argv[1:] or names:
        print(name, flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            record(name, Path(scratch).resolve())
