"""`lab doctor`: each thing that the lab needs, tried for real."""

import platform
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from lab import __version__
from lab.ansible import on_stand, runner
from lab.cli.parsing import (
    command,
)
from lab.core import processes, terminal, versions
from lab.core.errors import CannotMeasure, LabError
from lab.core.i18n import t
from lab.core.result import Result, carrying
from lab.core.secrets import Secrets
from lab.core.session import Session
from lab.core.verdict import Verdict
from lab.nodes import engine, image, subnets
from lab.nodes.container_options import Kind, NoSystemd
from lab.nodes.containers import subnets_of_stands
from lab.nodes.stand import Stand, temporary_stand
from lab.render import layout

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
    _version_of(stand, *runner.command(), "--version")
    return versions.package("ansible-core")


def _subnet(stand: Stand) -> str:
    routed = subnets.routed_elsewhere(subnets_of_stands(stand.containers.api))
    if routed:
        return t("doctor.subnet_clashes", subnet=subnets.pool(), routed=routed[0])
    return t("doctor.subnet_free", subnet=subnets.pool())


def _node(stand: Stand) -> str:
    if not stand.nodes:  # systemd did not boot.
        stand.reset(["node1"])
    system = stand.nodes["node1"].run('. /etc/os-release; echo "$PRETTY_NAME"', 10).stdout.strip()
    kind = stand.containers.find()["node1"].kind
    return f"{system}, {t(f'stand.kind_{kind}')}"


def _confinement(stand: Stand) -> str:
    setup = stand.containers.platform
    parts = [f"cgroup v{setup.cgroups}", setup.security_module or t("doctor.no_security_module")]
    return ", ".join([*parts, "rootless" if setup.is_rootless else "rootful"])


def _systemd(stand: Stand) -> str:
    stand.reset(["node1"], Kind.SYSTEMD)
    return t(f"doctor.way_{stand.containers.find()['node1'].way}")


def _ping(stand: Stand) -> str:
    (stand.folder.work / "ping.yml").write_text(PING)
    invocation = on_stand.Invocation(["ping.yml"], stand.folder.work)
    observation = on_stand.play(stand, invocation, Secrets(), seconds=60)
    if observation.get("node1", "ok") != 1:
        errors = [task.message for task in observation.tasks] or [observation.error_output]
        raise CannotMeasure("doctor.no_pong", "\n".join(errors))
    return t("doctor.pong")


# Each check, and those that it cannot run without.
CHECKS: dict[str, tuple[Callable[[Stand], str], tuple[str, ...]]] = {
    "ssh": (lambda stand: _version_of(stand, processes.require_ssh(), "-V"), ()),
    "ansible": (_ansible, ()),
    "engine": (lambda stand: engine.describe(stand.containers.api), ()),
    "confinement": (_confinement, ("engine",)),
    "subnet": (_subnet, ("engine",)),
    "image": (lambda stand: image.ensure(stand.containers.api, stand.folder.path), ("engine",)),
    "systemd": (_systemd, ("ssh", "subnet", "image")),
    "node": (_node, ("systemd",)),
    "ping": (_ping, ("ansible", "node")),
}


class Outcome(StrEnum):
    OK = "ok"
    LIMITED = "limited"  # The lesson works, and some exercises and proofs do not.
    FAILED = "failed"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class Finding:
    outcome: Outcome
    detail: str
    code: str | None = None


@dataclass
class Examination(Result):
    versions: list[str]
    findings: dict[str, Finding] = field(default_factory=dict)

    def passed(self, checks: Iterable[str]) -> bool:
        good_enough = (Outcome.OK, Outcome.LIMITED)
        return all(self.findings[name].outcome in good_enough for name in checks)

    @property
    def verdict(self) -> Verdict:
        return Verdict.OK if self.passed(CHECKS) else Verdict.UNMEASURED

    def fields(self) -> dict[str, Any]:
        checks = {}
        for name, each in self.findings.items():
            checks[name] = {"status": each.outcome, "detail": each.detail, "code": each.code}
        return {"versions": self.versions, "checks": checks}

    def lines(self, width: int) -> list[str]:
        return [
            "",
            *layout.wrap(t("doctor.well" if self.passed(CHECKS) else "doctor.unwell"), width),
        ]


@command("doctor")
def doctor_command(session: Session) -> Examination:
    parts = [
        f"cm-lab {__version__}",
        f"Python {platform.python_version()}",
        f"{platform.system()} {platform.release()} {platform.machine()}",
        *map(versions.package, PACKAGES),
    ]
    result = Examination(parts)
    session.show([*layout.wrap(", ".join(parts), terminal.width()), ""])
    with carrying(result), temporary_stand(session.stand) as stand:
        for name, (attempt, needs) in CHECKS.items():
            finding = Finding(Outcome.SKIPPED, t("doctor.needs_above"))
            if result.passed(needs):
                finding = _try(name, attempt, stand)
            result.findings[name] = finding
            start = f"{t(f'doctor.status_{finding.outcome}'):<10}{t(f'doctor.check_{name}'):<19}"
            style = "red" if finding.outcome is Outcome.FAILED else ""
            session.show(layout.wrap(finding.detail, terminal.width(), start, style))
    return result


def _try(name: str, attempt: Callable[[Stand], str], stand: Stand) -> Finding:
    try:
        with terminal.activity(t(f"doctor.check_{name}")):
            return Finding(Outcome.OK, attempt(stand))
    except NoSystemd as error:
        words = t("doctor.no_systemd", reason=error.detail)
        return Finding(Outcome.LIMITED, f"{words}\n{error.hint}", error.key)
    except LabError as error:
        return Finding(Outcome.FAILED, str(error), error.key)
