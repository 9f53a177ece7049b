"""`lab doctor`: each thing that the lab needs, tried for real."""

import platform
from collections.abc import Callable

from lab import __version__
from lab.base import processes, terminal, versions
from lab.base.errors import CannotMeasure, LabError
from lab.base.i18n import t
from lab.cli.base import Session, command
from lab.measure.ansible import on_stand
from lab.measure.ansible.runner import ANSIBLE_PLAYBOOK
from lab.render import layout
from lab.stand import engine, image
from lab.stand.lifecycle import Stand, temporary_stand

PING = "- {hosts: all, gather_facts: false, become: true, tasks: [ansible.builtin.ping: ]}\n"
PACKAGES = ("ansible-runner", "docker", "paramiko", "cryptography")


def _version_of(stand: Stand, *argv: str) -> str:
    output = processes.run(
        argv, stand.folder.path, processes.clean_environment(stand.folder.path), 30
    )
    if output.exit:
        raise CannotMeasure("doctor.broken", output.stderr[-500:])
    return (output.stdout or output.stderr).partition("\n")[0].strip()


def _ansible(stand: Stand) -> str:
    _version_of(stand, *ANSIBLE_PLAYBOOK, "--version")
    return versions.package("ansible-core")


def _node(stand: Stand) -> str:
    stand.reset(1)
    return stand.nodes["node1"].run('. /etc/os-release; echo "$PRETTY_NAME"', 10).stdout.strip()


def _ping(stand: Stand) -> str:
    (stand.folder.work / "ping.yml").write_text(PING)
    seen = on_stand.play(stand, ["ping.yml"], stand.folder.work, seconds=60)
    if seen.get("node1", "ok") != 1:
        causes = [
            *(task.message for task in seen.tasks),
            *(row["exit"] for row in seen.problems.values()),
        ]
        raise CannotMeasure("doctor.no_pong", "\n".join(causes))
    return t("doctor.pong")


# Each check, and those that it cannot run without.
CHECKS: dict[str, tuple[Callable[[Stand], str], tuple[str, ...]]] = {
    "ssh": (lambda stand: _version_of(stand, processes.require_ssh(), "-V"), ()),
    "ansible": (_ansible, ()),
    "engine": (lambda stand: engine.describe(stand.containers.api), ()),
    "image": (lambda stand: image.ensure(stand.containers.api, stand.folder.path), ("engine",)),
    "node": (_node, ("ssh", "image")),
    "ping": (_ping, ("ansible", "node")),
}


@command("doctor")
def doctor_command(session: Session) -> str:
    found = [
        f"cm-lab {__version__}",
        f"Python {platform.python_version()}",
        f"{platform.system()} {platform.release()} {platform.machine()}",
        *map(versions.package, PACKAGES),
    ]
    session.document |= {"versions": found, "checks": {}}
    width, outcomes = terminal.width(), session.document["checks"]
    session.show([*layout.wrap(", ".join(found), width), ""])
    with temporary_stand(session.stand) as stand:
        for name, (attempt, needs) in CHECKS.items():
            status, detail, code = "skipped", t("doctor.needs_above"), None
            if all(outcomes[need]["status"] == "ok" for need in needs):
                try:
                    with terminal.activity(t(f"doctor.{name}")):
                        status, detail = "ok", attempt(stand)
                except LabError as error:
                    status, detail, code = "failed", str(error), error.key
            outcomes[name] = {"status": status, "detail": detail, "code": code}
            start = f"{t(f'doctor.status_{status}'):<10}{t(f'doctor.{name}'):<19}"
            session.show(layout.wrap(detail, width, start, "red" if status == "failed" else ""))
    is_well = all(outcome["status"] == "ok" for outcome in outcomes.values())
    session.show(["", t("doctor.well" if is_well else "doctor.unwell")])
    return "ok" if is_well else "unmeasured"
