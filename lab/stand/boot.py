"""The ways to boot the one node image, and what each asks of the engine."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

# The least that sshd, sudo, useradd and apt work with.
_LIGHT_CAPABILITIES = (
    *("SETUID", "SETGID", "SYS_CHROOT", "CHOWN", "DAC_OVERRIDE"),
    *("FOWNER", "AUDIT_WRITE", "KILL", "FSETID", "NET_BIND_SERVICE"),
)
# For units that drop capabilities, packages that set them, a look at another user's daemon, and
# a firewall. All of them end at the node's own namespaces.
_SERVER_CAPABILITIES = (
    *_LIGHT_CAPABILITIES,
    *("SETPCAP", "SETFCAP", "SYS_PTRACE", "NET_ADMIN", "NET_RAW"),
)
_INIT = "/usr/local/sbin/init"
FIRST_DOCKER_WITH_WRITABLE_CGROUPS = 28


class Kind(StrEnum):
    LIGHT = "light"
    SYSTEMD = "systemd"


@dataclass(frozen=True)
class Boot:
    kind: Kind
    host_config: dict[str, Any]
    entrypoint: list[str] | None = None

    @property
    def stop_signal(self) -> str:
        return "SIGRTMIN+3" if self.kind is Kind.SYSTEMD else "SIGTERM"

    def for_rootless(self) -> "Boot":
        """Such an engine cannot go above its user's ulimits, and by itself never tries."""
        return replace(self, host_config=self.host_config | {"ulimits": None})


def _limits(memory: str, processes: int, files: int) -> dict[str, Any]:
    # Podman's own ulimits can exceed what the host allows.
    ulimits = [
        {"Name": "nofile", "Soft": 1024, "Hard": files},
        {"Name": "nproc", "Soft": 16384, "Hard": 16384},
    ]
    return {"cap_drop": ["ALL"], "mem_limit": memory, "pids_limit": processes, "ulimits": ulimits}


LIGHT = Boot(Kind.LIGHT, _limits("512m", 256, 4096) | {"cap_add": list(_LIGHT_CAPABILITIES)})


def with_systemd(product: str, version: str) -> list[Boot]:
    """The ways that this engine may have, the least privileged first."""
    server = _limits("1g", 1024, 16384) | {"cap_add": list(_SERVER_CAPABILITIES)}
    if product == "Podman":  # It sets up cgroups and /run for a program of this name.
        return [Boot(Kind.SYSTEMD, server, [_INIT])]
    server |= {"cgroupns": "private", "tmpfs": {"/run": "exec,mode=755", "/run/lock": "mode=1777"}}
    mounting = server | {"cap_add": [*_SERVER_CAPABILITIES, "SYS_ADMIN"]}
    ways = [Boot(Kind.SYSTEMD, mounting, [_INIT, "--mount"])]
    major = version.partition(".")[0]
    if major.isdecimal() and int(major) >= FIRST_DOCKER_WITH_WRITABLE_CGROUPS:
        writable = server | {"security_opt": ["writable-cgroups=true"]}
        ways.insert(0, Boot(Kind.SYSTEMD, writable, [_INIT]))
    return ways
