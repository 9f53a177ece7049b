"""One round of `lab learn`, in a process of its own. rounds.py starts it.

It prepares the nodes, waits for a line that says that the answer is there, grades it, and keeps the
nodes until its input ends. It reports as lines of JSON.
"""

import contextlib
import json
import os
import select
import shutil
import sys
from pathlib import Path

from lab.core import i18n, interrupt, processes, terminal
from lab.core.errors import CannotMeasure
from lab.homework import grade
from lab.homework.pool import CLEAN_UP_SECONDS, Settings, as_lab_error
from lab.homework.report import Report
from lab.homework.worker import blaming_unusable_files, new_report
from lab.nodes.engine import EngineLost
from lab.nodes.ssh import NodeLost
from lab.nodes.stand import Stand, temporary_stand
from lab.scenario.result import StepResult

IDLE_SECONDS = 2 * 3600  # A screen that was forgotten gives its nodes' memory back.
LINT_SECONDS = 60


def send(**message: object) -> None:
    print(json.dumps(message), flush=True)


def read_line() -> str:
    """Empty once `lab learn` has ended, however it ended."""
    return sys.stdin.readline() if select.select([sys.stdin], [], [], IDLE_SECONDS)[0] else ""


def run_round(stand: Stand, report: Report, is_isolated: bool, is_ahead: bool) -> None:
    def wait_for_answer() -> None:
        send(nodes=list(stand.nodes), is_ready=True)
        os.environ["COLUMNS"] = read_line().strip() or sys.exit()
        stand.verify()

    def show(_: StepResult) -> None:
        send(states=report.states, nodes=list(stand.nodes))

    settings = Settings(is_isolated, stops_early=True)
    with blaming_unusable_files(report):
        wait = wait_for_answer if is_ahead else None
        grade.run_steps(stand, report, settings, show, wait_for_answer=wait)
    cause = report.cause
    if cause and "unmet" not in report.states.values():
        cause = [terminal.Styled(report.heading(), "bold red"), *cause]
    styled = [(line, getattr(line, "style", "")) for line in cause]
    send(states=report.states, cause=styled, nodes=list(stand.nodes))
    if not (cause or is_isolated) and shutil.which("ansible-lint", path=processes.search_path()):
        argv = ["ansible-lint", "--offline", "--nocolor", "--format=pep8", "-qq"]
        with contextlib.suppress(CannotMeasure):
            send(remarks=stand.run_program(argv, Path.cwd(), {}, LINT_SECONDS).stdout.splitlines())


def main() -> None:
    interrupt.install()
    interrupt.allow_for_clean_up(CLEAN_UP_SECONDS)
    source, answer, stand_name, i18n.language, is_isolated, is_ahead = json.loads(sys.argv[1])
    os.chdir(answer)  # Not from the start, or a relative PYTHONPATH would import from there.
    terminal.send_progress_to(lambda text: send(doing=text))
    with temporary_stand("", name=stand_name) as stand:
        try:
            run_round(stand, new_report(source), is_isolated, is_ahead)
        except Exception as error:
            is_lost = isinstance(error, EngineLost | NodeLost)
            send(problem=str(as_lab_error(error)), is_lost=is_lost)
            if is_lost:
                raise
        read_line()


if __name__ == "__main__":
    with contextlib.suppress(KeyboardInterrupt, SystemExit, OSError, CannotMeasure):
        main()
    os._exit(0)  # Threads may still be blocked on a node.
