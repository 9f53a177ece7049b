"""Keeps what a release stores and prints: python tests/record_release.py PATH-TO-ITS-LAB FOLDER

Run it once for a release, with that release installed in an environment of its own.
"""

import json
import re
import shutil
import sys
import tempfile
from pathlib import Path

import released
from conftest import _isolated
from support import run

MARKERS = """
Ratio: <!-- lab: scale.playbook.times --><!-- /lab -->, and over one node
it is <!-- lab: sweep.1.playbook.ratio --><!-- /lab -->. The third task
is <!-- lab: converge.apply.node2.task.3 --><!-- /lab -->. It was written
at <!-- lab: idempotent.rewritten.node1.mtime.seconds --><!-- /lab -->.

<!-- lab-text:
```
ok={{ idempotent.second.node1.ok }}  changed={{ idempotent.second.node1.changed }}
```
-->
<!-- /lab -->

<!-- lab: clean -->
<!-- /lab -->
"""
program, target = sys.argv[1], Path(sys.argv[2]).resolve()
target.mkdir()


def in_a_new_folder():
    lab = _isolated(Path(tempfile.mkdtemp()))
    lab.command = (program,)
    return lab


def keep(lab, *names):
    for name in names:
        text = (lab.cwd / name).read_text("utf-8").replace(f"{lab.cwd}/", "")
        (target / name).write_text(re.sub(r'[^\s"]*/lab/data/', "", text), "utf-8")


def keep_the_class(lab):
    """With a worksheet that is filled in, and a folder started from the packed exercise."""
    rows = [f"Participant {7 + n},{name},,100.00," for n, name in enumerate(("Ann Lee", "Bob Roe"))]
    heading = "Identifier,Full name,Grade,Maximum Grade,Feedback comments"
    lab.write("worksheet.csv", "\n".join([heading, *rows, ""]))
    grading = ("exercise", "grade", "--class", "inbox", "--exercise", "./greeting")
    lab(*grading, "--csv", "worksheet.csv")
    lab("exercise", "start", "greeting.zip", "started")
    lab("exercise", "hint", "started")
    run("tar", "--numeric-owner", "-czf", target / "class.tar.gz", "-C", lab.cwd, ".")


def record_json_and_reports():
    recorded = {}
    for commands in released.ALL_COMMANDS:
        lab = in_a_new_folder()
        if commands is released.without_an_engine:
            lab.env["DOCKER_HOST"] = f"unix://{lab.state}/no-engine.sock"
        for name, document in commands(lab):
            fields = sorted(released.fields(document))
            recorded[name] = {"status": document["status"], "fields": fields}
        keep(lab, *(path.name for path in lab.cwd.glob("*.xml")))
        if commands is released.for_a_class:
            keep_the_class(lab)
        if commands is not released.without_an_engine:
            lab("clean", "--all")
    (target / "json-fields.json").write_text(json.dumps(recorded, indent=1) + "\n")


def record_folders():
    lab = in_a_new_folder()
    lab("init", "lesson-folder", "--lang", "ru")
    lab("new", "new-scenario")
    lab("new", "--exercise", "new-exercise")
    lab("exercise", "start", "layers", "exercise-folder")
    lab("exercise", "hint", "exercise-folder")
    for launcher in ("lab-cm-concepts.sh", "drift-report.py"):
        lab.edit(f"lesson-folder/{launcher}", str(Path(program).parent), "/opt/cm-lab/bin")
    for folder in lab.cwd.iterdir():
        archive = target / f"{folder.name}.tar.gz"
        run("tar", "--numeric-owner", "-czf", archive, "-C", folder, ".")


def record_measurements_and_baselines():
    lab = in_a_new_folder()
    lessons = ["lesson.en.md", "lesson.ru.md"]
    for name in lessons:
        lab.write(name, (released.STORED / name).read_text("utf-8") + MARKERS)
    lab("lesson", "update", "--force", "--repeat", "1", *lessons, "--save", "measurements.json")
    shutil.copy(released.STORED / "probes.txt", lab.cwd)
    lab("drift")
    lab("audit", "--probes", "probes.txt", "--save", "baseline.json", exit=1)
    lab("audit", "--save", "default-baseline.json", exit=1)
    lab("clean")
    keep(lab, *lessons, "measurements.json", "probes.txt", "baseline.json", "default-baseline.json")


record_folders()
record_json_and_reports()
record_measurements_and_baselines()
