"""systemd's services, from the output of `systemctl show`. Pure."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime

from lab.core.observation import ChangeKind

_MOMENT = r"\w+ (\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(?:\.\d+)?) UTC"
# How their names start. With PAM, every login starts the last two.
SYSTEMD_UNIT_PREFIXES = ("systemd-", "user@", "user-runtime-dir@")


@dataclass(frozen=True)
class Unit:
    names: tuple[str, ...] = ()  # With its aliases, as sshd.service is of ssh.service.
    is_active: bool = False
    has_process: bool = False
    is_packaged: bool = False
    enablement: str = ""
    invocation: str = ""
    started: float = 0  # Both by the node's clock.
    reloaded: float = 0
    crashes: str = ""
    on_demand: bool = False  # A timer or systemd itself starts it, with no playbook's help.
    files: tuple[str, ...] = ()  # Its unit file, and those that its command and settings name.
    state: str = ""  # Such as running, failed or auto-restart.
    is_one_shot: bool = False
    has_socket: bool = False

    @property
    def restarts(self) -> int:
        """How often systemd has started it again after it ended."""
        return int(self.crashes.partition(" ")[0] or 0)

    @property
    def ended_badly(self) -> bool:
        return self.crashes.partition(" ")[2] not in ("", "success")


def find(units: Mapping[str, Unit], name: str) -> str | None:
    """The unit that a task means by this name."""
    for key, unit in units.items():
        if f"{name.removesuffix('.service')}.service" in unit.names:
            return key
    return None


def parse(output: str) -> dict[str, Unit]:
    units = {}
    for block in filter(str.strip, output.split("\n\n")):
        shown: dict[str, str] = {}
        for line in block.splitlines():
            key, _, value = line.partition("=")
            shown[key] = f"{shown.get(key, '')} {value}".strip()  # ExecReload may repeat.
        units[shown["Id"]] = _unit(shown)
    return units


def _unit(shown: dict[str, str]) -> Unit:
    def value(*keys: str) -> str:
        return " ".join(shown.get(key, "") for key in keys).strip()

    return Unit(
        names=tuple(value("Names").split()),
        is_active=value("ActiveState") in ("active", "reloading"),
        has_process=value("SubState") == "running",
        is_packaged=value("FragmentPath").startswith(("/lib/", "/usr/lib/", "/run/"))
        and value("UnitFileState") in ("enabled", "generated"),
        enablement=value("UnitFileState"),
        invocation=value("InvocationID"),
        started=_latest(_MOMENT, value("InactiveExitTimestamp")),
        reloaded=_latest(rf"start_time=\[{_MOMENT}", value("ExecReload")),
        crashes=value("NRestarts", "Result"),
        on_demand=".timer" in value("TriggeredBy") or value("Id").startswith(SYSTEMD_UNIT_PREFIXES),
        files=tuple(
            re.findall(r"/[\w./@-]+", value("FragmentPath", "EnvironmentFiles", "ExecStart"))
        ),
        state=value("SubState"),
        is_one_shot=value("Type") == "oneshot",
        has_socket=".socket" in value("TriggeredBy"),
    )


def _latest(pattern: str, text: str) -> float:
    moments = [datetime.fromisoformat(each) for each in re.findall(pattern, text)]
    return max(moments).replace(tzinfo=UTC).timestamp() if moments else 0


def change(old: Unit | None, new: Unit | None) -> ChangeKind | None:
    """What someone did to it. A crash, and systemd's restart after one, are nobody's doing."""
    if (old and old.on_demand) or (new and new.on_demand):
        return None
    was_active, is_active = bool(old and old.is_active), bool(new and new.is_active)
    if old and new and new.crashes not in (old.crashes, "0 success"):
        return None
    if was_active != is_active:
        return "started" if is_active else "stopped"
    if not (old and new and is_active):
        return None
    if old.invocation != new.invocation:
        return "restarted"
    return "reloaded" if new.reloaded > old.reloaded else None
