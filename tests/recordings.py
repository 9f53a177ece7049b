"""Runs on real nodes, kept in data/runs so that verdicts can be tested with no engine.

python tests/recordings.py [NAME...] records the playbooks of cases/prove and cases/limits anew.
A playbook may give options in its first line, as in "# lab prove --nodes 2".
"""

import argparse
import hashlib
import posixpath
import sys
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

from lab.facts.secrets import Secrets
from lab.features.playbook.project import Options, Project
from lab.features.playbook.prove import record_phase
from lab.features.playbook.scorecard import Scorecard
from lab.measure.snapshot import compare
from lab.proof import claims
from lab.proof.run import Phase, Run, tasks_of
from lab.proof.trial import Trial
from lab.stand.boot import Kind
from lab.stand.lifecycle import temporary_stand
from lab.stand.names import node_names

TESTS = Path(__file__).resolve().parent
# These have no run of their own: one does not load, and the other would record all of nginx.
NOT_RECORDED = ("missing-collection", "pass-web-server")
LONGEST_TEXT = 200  # No case writes a longer file, so those are Debian's own.
CASES = {}
for case in [*TESTS.glob("cases/prove/*.yml"), *TESTS.glob("cases/limits/*.yml")]:
    if case.stem not in NOT_RECORDED:
        CASES[case.stem] = case


@dataclass
class Recording:
    playbook_digest: str
    runs: list[Run]
    finished: list[Phase]
    secrets: Secrets


FORMAT = TypeAdapter(Recording)


def arguments_of(name):
    first_line = CASES[name].read_text().partition("\n")[0]
    return first_line.partition("# lab prove")[2].split()


def options_of(name):
    parser = argparse.ArgumentParser()
    parser.add_argument("--nodes", type=int, default=1)
    parser.add_argument("--light", action="store_true")
    parser.add_argument("--skip", action="append", default=[])
    parser.add_argument("--ignore", action="append", default=[])
    return parser.parse_args(arguments_of(name))


def digest(name):
    return hashlib.sha256(CASES[name].read_bytes()).hexdigest()[:16]


def replay(name):
    """The recording, with its snapshots compared anew by the code under test."""
    recording = FORMAT.validate_json((TESTS / f"data/runs/{name}.json").read_bytes())
    assert recording.playbook_digest == digest(name), f"Run: python tests/recordings.py {name}"
    ignore = options_of(name).ignore
    for run in recording.runs:
        if run.before and run.phase in (Phase.DRY_RUN, Phase.SECOND):
            run.observation.changes = []
            compare.add_changes(run.observation, run.before, run.after, ignore, recording.secrets)
    return recording


def scorecard(name):
    recording, options = replay(name), options_of(name)
    return Scorecard(
        Path("site.yml"),
        node_names(options.nodes),
        skip=options.skip,
        secrets=recording.secrets,
        runs=recording.runs,
        finished=recording.finished,
    )


def record(name):
    options = options_of(name)
    project = Project(Options(CASES[name]))
    with temporary_stand("record") as stand:
        stand.reset(node_names(options.nodes), Kind.LIGHT if options.light else Kind.SYSTEMD)
        trial = Trial(stand, ignore=options.ignore)
        recording = Recording(digest(name), trial.runs, [], trial.secrets)
        for phase in claims.phases_for(options.skip):
            recording.finished.append(phase)
            runs = record_phase(trial, project, phase)
            if any(claims.ends_the_proof(run, options.skip) for run in runs):
                break
    drop_untouched(trial.runs)
    text = FORMAT.dump_json(recording, exclude_defaults=True).decode()
    text = text.replace(f"{TESTS.parent}/", "").replace(str(stand.folder.path), "STAND")
    (TESTS / f"data/runs/{name}.json").write_text(text.replace('{"phase"', '\n{"phase"') + "\n")


def drop_untouched(runs):
    """Of the image's ten thousand files and its units, keep what a run named or changed."""
    snapshots = []
    for run in runs:
        for side in (run.before, run.after):
            snapshots += side.values()
    kept = {"/etc/passwd"}
    for task in tasks_of(runs):
        kept.update(task.paths)
    for run in runs:
        for node in run.before if run.phase is not Phase.REPAIR else []:
            for path, _ in run.before[node].entries.items() ^ run.after[node].entries.items():
                if not path.startswith(("/run/systemd/", "/run/log/")):
                    kept.add(path)
    for path in list(kept):
        while path != "/":
            kept.add(path := posixpath.dirname(path))
    for snapshot in snapshots:
        for path, entry in list(snapshot.entries.items()):
            if path not in kept:
                del snapshot.entries[path]
            elif len(entry.text or "") > LONGEST_TEXT and path not in ("/etc/passwd", "/etc/hosts"):
                snapshot.entries[path] = entry._replace(text=None)
        for name, unit in list(snapshot.units.items()):
            if not (unit.has_process or name == "worker.service"):
                del snapshot.units[name]


if __name__ == "__main__":
    (TESTS / "data/runs").mkdir(exist_ok=True)
    for name in sys.argv[1:] or CASES:
        print(name, flush=True)
        record(name)
