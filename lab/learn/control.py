"""The control shell, where plain ansible and ssh reach an exercise's practice nodes."""

import contextlib
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from lab.core import terminal
from lab.core.errors import CannotMeasure, LabError
from lab.core.i18n import t
from lab.core.limits import ANSIBLE_TOOLS
from lab.core.session import Session
from lab.core.verdict import Verdict
from lab.homework import practice, trying
from lab.nodes import access
from lab.nodes.folder import StandFolder
from lab.nodes.stand import Stand, locked_stand
from lab.render import layout
from lab.scenario.commands import confirm_replacing
from lab.scenario.load import Scenario


def visit(session: Session, scenario: Scenario) -> None:
    """Set the practice nodes up unless they are, and run a shell until the student leaves it."""
    bash = shutil.which("bash")
    if not bash:
        raise CannotMeasure("stand.no_program", program="bash")
    folder = scenario.places.workdir
    stand = Stand(session.stand)
    are_kept = _attach_if_kept(stand, folder)
    if not are_kept:
        _set_up(session, scenario)
        stand.attach()
    words = t(
        "learn.control_kept" if are_kept else "learn.control_new", nodes=", ".join(stand.nodes)
    )
    found = practice.find(stand.folder)
    if found and len(found.shared_with) > 1:
        words += f" {t('exam.shared_nodes')}"
    terminal.show(["", *layout.wrap(f"{words}\n{t('learn.control_how')}", terminal.width())])
    with tempfile.TemporaryDirectory(prefix="cm-lab-") as scratch:
        start_up = _write_start_up(Path(scratch), stand.folder)
        environment = os.environ | access.variables(stand.folder)
        subprocess.run([bash, "--rcfile", start_up, "-i"], cwd=folder, env=environment, check=False)


def has_nodes_for_course(stand: str, course_folder: Path) -> bool:
    """Tell whether the stand's nodes are set up for any exercise of this course."""
    found = practice.find(StandFolder(stand))
    return found is not None and found.answer.parent == course_folder


def has_nodes_for(stand: str, folder: Path) -> bool:
    """Tell whether the stand's nodes are set up for the exercise in this folder."""
    found = practice.find(StandFolder(stand))
    return found is not None and found.find_inventories(folder) is not None


def remove_nodes(stand: str) -> None:
    """Remove the practice nodes. If that fails, the next visit replaces them."""
    with contextlib.suppress(LabError), locked_stand(stand) as practised:
        practised.discard_nodes()
        practised.containers.remove_networks()


def _attach_if_kept(stand: Stand, folder: Path) -> bool:
    if not has_nodes_for(stand.name, folder):
        return False
    with contextlib.suppress(CannotMeasure):  # They may have been removed behind our back.
        containers = stand.attach()
        return any(container.state == "running" for container in containers.values())
    return False


def _set_up(session: Session, scenario: Scenario) -> None:
    is_this_courses = has_nodes_for_course(session.stand, scenario.places.workdir.parent)
    with locked_stand(session.stand) as stand:
        if not is_this_courses:
            confirm_replacing(session, stand)
        run = trying.plan(scenario)
        with terminal.activity(t("learn.control_preparing")):
            trying.set_up(stand, scenario, run, on_step=lambda _: None)
    if run.verdict is not Verdict.MATCH:
        raise CannotMeasure("learn.control_failed")


def _write_start_up(scratch: Path, folder: StandFolder) -> Path:
    """Write the shell's own commands, and a start-up file that puts them first on its PATH.

    Each goes through `lab exec`, so it sees the nodes and ansible.cfg as they are at that moment.
    """
    lab = [sys.executable, "-P", "-m", "lab"]
    commands = {"lab": lab}
    for name in (*ANSIBLE_TOOLS, *practice.SSH_TOOLS):
        commands[name] = [*lab, "exec", name]
    # This folder is not on it, or each command would start itself for ever.
    usual_path = shlex.quote(os.environ.get("PATH", os.defpath))
    for name, argv in commands.items():
        script = f'#!/bin/sh\nPATH={usual_path} exec {shlex.join(argv)} "$@"\n'
        (scratch / name).write_text(script, "utf-8")
        (scratch / name).chmod(0o700)
    lines = [
        "[ -f ~/.bashrc ] && . ~/.bashrc",
        f"unalias {' '.join(commands)} 2> /dev/null",
        f"export ANSIBLE_CONFIG={shlex.quote(str(folder.ansible_config))}",
        f'PATH={shlex.quote(str(scratch))}:"$PATH"',
        "unset PROMPT_COMMAND",
        r"PS1='control:\W$ '",
    ]
    start_up = scratch / "bashrc"
    start_up.write_text("\n".join([*lines, ""]), "utf-8")
    return start_up
