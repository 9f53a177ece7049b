"""The lab against Molecule, bare Ansible and itself, in one run: `make bench`."""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from rival import write_project

from lab.core import processes, versions
from lab.core.assets import SHIPPED
from lab.nodes import access, engine, image
from lab.nodes.folder import StandFolder
from lab.nodes.probes.definition import from_file

BIN = Path(sys.executable).parent
SITE = ["-i", SHIPPED / "demo/inventory.ini", SHIPPED / "demo/site.yml"]
SERVICE = Path(__file__).resolve().with_name("service.yml")
MOLECULE = "Molecule create + converge + idempotence"
WHOLE_MOLECULE = f"{MOLECULE} + destroy"
# Work, against, whether a lead is shown as "times faster".
ROWS = [
    ("lab prove", WHOLE_MOLECULE, True),
    ("lab prove --thorough", "lab prove", False),
    ("lab prove --thorough, a service", "lab prove, a service", False),
    ("lab idempotent", MOLECULE, True),
    ("lab idempotent", "two bare ansible-playbook runs", False),
    ("lab drift", MOLECULE, True),
    ("lab clean", "molecule destroy", True),
    ("lab --help", "python -c 'import click'", False),
    ("lab audit -i, 30 nodes", "ansible all -m raw", False),
    ("lab audit, 30 nodes", "ansible all -m raw", False),
    ("lab exercise grade, a tab", "ansible-playbook --syntax-check", False),
    ("a class of 12", "12 single grades", False),
    ("lab up", "lab up --light", False),
    ("lab up, 30 nodes", "lab up --light", False),
]


class Bench:
    def __init__(self, project, venv):
        self.project = project
        self.seconds = defaultdict(list)
        self.megabytes = defaultdict(int)
        self.folder = StandFolder(project.name)
        # Everyone gets compiled bytecode, and nobody gets the user's Ansible settings.
        unwanted = ("ANSIBLE_", "PYTHONDONTWRITEBYTECODE")
        self.env = {k: v for k, v in os.environ.items() if not k.startswith(unwanted)}
        self.env |= access.variables(self.folder)
        self.lab("up", "--light")
        for suffix in ("", ".pub"):
            shutil.copy(self.folder.client_key.with_suffix(suffix), project)
        self.lab("clean")
        self.rival_env = write_project(project, venv, project / "client_key")
        self.molecule = venv.absolute() / "bin/molecule"

    def run(self, name, *commands, env=None, fails=False):
        began = time.perf_counter()
        for argv in commands:
            with tempfile.TemporaryFile() as log:
                process = subprocess.Popen(
                    argv,
                    cwd=self.project,
                    env=self.env | (env or {}),
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                )
                _, status, usage = os.wait4(process.pid, 0)
                if bool(status) != fails:
                    log.seek(0)
                    sys.exit(f"{argv} failed:\n{log.read().decode()[-3000:]}")
        self.seconds[name].append(time.perf_counter() - began)
        peak = usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10)
        self.megabytes[name] = max(self.megabytes[name], peak)

    def lab(self, *arguments, name=None):
        self.run(name, [BIN / "lab", *arguments])

    def rival(self):
        self.run(MOLECULE, [self.molecule, "test", "--destroy", "never"], env=self.rival_env)
        self.destroy_rival("molecule destroy")
        last = self.seconds[MOLECULE][-1] + self.seconds["molecule destroy"][-1]
        self.seconds[WHOLE_MOLECULE].append(last)
        self.lab("prove", SITE[-1], name="lab prove")
        self.lab("prove", SITE[-1], "--thorough", name="lab prove --thorough")

    def service(self):
        self.lab("prove", SERVICE, name="lab prove, a service")
        self.lab("prove", SERVICE, "--thorough", name="lab prove --thorough, a service")

    def homework(self):
        """Twelve right answers, all different. Single grades are 12 times a median of three."""
        inbox, exercise = self.project / "inbox", ("--exercise", "first-playbook")
        solution = (SHIPPED / "demo/exercises/first-playbook/solution/site.yml").read_text()
        for number in range(12):
            (inbox / str(number)).mkdir(parents=True)
            (inbox / f"{number}/site.yml").write_text(f"# {number}\n{solution}")
        image.ensure_sandbox(engine.connect(), self.project)
        self.lab("exercise", "grade", "--class", inbox, *exercise, name="a class of 12")
        name = "12 single grades"
        for number in range(3):
            self.lab("exercise", "grade", inbox / str(number), *exercise, name=name)
        self.seconds[name] = [12 * statistics.median(self.seconds[name])]

    def destroy_rival(self, name=None):
        self.run(name, [self.molecule, "destroy"], env=self.rival_env)

    def lesson(self):
        self.lab("idempotent", name="lab idempotent")
        self.lab("clean", name="lab clean")
        self.lab("drift", name="lab drift")
        self.lab("clean")

    def bare(self):
        self.lab("up", name="lab up")
        self.lab("clean")
        self.lab("up", "--light", name="lab up --light")
        self.run("two bare ansible-playbook runs", *[[BIN / "ansible-playbook", *SITE]] * 2)
        self.lab("clean")

    def fleet(self):
        self.lab("up", "--light", "--nodes", "30", name="lab up, 30 nodes")
        ten = ["--probes", SHIPPED / "demo/audit-probes.txt"]
        # Ansible runs the same ten commands, with none of the audit's guards around them.
        same = "; ".join(f"({probe.command})" for probe in from_file(ten[1]).values())
        for name, argv in (
            ("ansible all -m raw", [BIN / "ansible", "all", "-m", "raw", "-a", same, "-f", "30"]),
            ("lab audit -i, 30 nodes", [BIN / "lab", "audit", "-i", self.folder.inventory, *ten]),
            ("lab audit, 30 nodes", [BIN / "lab", "audit", *ten]),
        ):
            processes.end_all(self.folder.path)  # Each starts with no open connection.
            self.run(name, argv)
        self.lab("clean")

    def start_up(self):
        for _ in range(10):
            self.lab("--help", name="lab --help")
            self.run("python -c 'import click'", [sys.executable, "-c", "import click"])

    def syntax(self):
        answer = self.project / "answer"
        self.lab("exercise", "start", "first-playbook", answer)
        (answer / "site.yml").write_text("- hosts: web\n\ttasks: []\n")
        for name, argv in (
            ("lab exercise grade, a tab", [BIN / "lab", "exercise", "grade", answer]),
            (
                "ansible-playbook --syntax-check",
                [BIN / "ansible-playbook", "--syntax-check", answer / "site.yml"],
            ),
        ):
            self.run(name, argv, fails=True)

    def report(self):
        print("| Work | Median | Against | Median | Ratio |\n" + "|---" * 5 + "|")
        for work, against, faster in ROWS:
            ours, theirs = (statistics.median(self.seconds[name]) for name in (work, against))
            ratio = f"{ours / theirs:.2f}x the time"
            if faster and ours < theirs:
                ratio = f"{theirs / ours:.2f}x faster"
            cells = [work, f"{ours:.2f} s", against, f"{theirs:.2f} s", ratio]
            print(f"| {' | '.join(cells)} |")
        peak = self.megabytes["lab up, 30 nodes"]
        print(f"\nPeak memory of `lab up`, 30 nodes: {peak} MB.")
        print(", ".join(versions.describe(engine.describe(engine.connect())).values()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("molecule_venv", type=Path)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    project = Path(f"/tmp/bench{os.getpid()}")
    project.mkdir(mode=0o700)
    bench = Bench(project, options.molecule_venv)
    parts = [bench.rival, bench.lesson, bench.bare, bench.fleet, bench.start_up, bench.syntax]
    try:
        for turn in range(options.rounds):
            print(f"round {turn + 1} of {options.rounds}", file=sys.stderr)
            for part in parts[::-1] if turn % 2 else parts:
                part()
        bench.service()
        bench.homework()
    finally:
        bench.lab("clean")
        bench.destroy_rival()
        shutil.rmtree(project)
    bench.report()


if __name__ == "__main__":
    main()
