"""A stand's containers and network. Labels, not names or local files, say what is ours."""

import contextlib
import ipaddress
import os
import random
import threading
import time
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from lab.base.errors import CannotMeasure
from lab.base.parallel import in_parallel
from lab.base.processes import decode
from lab.stand import ssh
from lab.stand.engine import CALL_SECONDS, EngineRefused, engine_errors

if TYPE_CHECKING:
    from docker import APIClient

OWNER_LABEL = "cm-lab.owner"
STAND_LABEL = "cm-lab.stand"
NODE_LABEL = "cm-lab.node"
# The least that sshd, sudo, useradd and apt work with.
CAPABILITIES = (
    *("SETUID", "SETGID", "SYS_CHROOT", "CHOWN", "DAC_OVERRIDE"),
    *("FOWNER", "AUDIT_WRITE", "KILL", "FSETID", "NET_BIND_SERVICE"),
)
# Podman's own defaults can exceed what the host allows.
ULIMITS: list[Any] = [
    {"Name": "nofile", "Soft": 1024, "Hard": 4096},
    {"Name": "nproc", "Soft": 16384, "Hard": 16384},
]
# The engine's own pools end near 30 networks, and its other users need them. These are 512.
SUBNETS = ipaddress.ip_network("10.199.0.0/16")
SUBNET_PREFIX = 25
# More at once only queue up inside the engine, against each call's deadline.
AT_ONCE = 8
NOT_FOUND, CONFLICT = 404, 409


@dataclass(frozen=True)
class Container:
    id: str
    node: str
    state: str
    port: int
    networks: tuple[str, ...]


def owner() -> str:
    """Another state folder means other locks and keys, so its stands must be others too."""
    return f"{os.getuid()}{os.environ.get('LAB_STATE_DIR', '').rstrip('/')}"


def stands_in_engine(api: "APIClient") -> set[str]:
    mine: dict[str, Any] = {"label": [f"{OWNER_LABEL}={owner()}"]}
    with engine_errors():
        found = [*api.containers(all=True, filters=mine), *api.networks(filters=mine)]
    return {item["Labels"][STAND_LABEL] for item in found if STAND_LABEL in item["Labels"]}


class Containers:
    def __init__(self, api: "APIClient", stand: str) -> None:
        self.api = api
        self.stand = stand
        self.labels = {OWNER_LABEL: owner(), STAND_LABEL: stand}
        # Docker can miscount a network's members when several join or leave it at once, and then
        # cannot remove it until a restart (moby/moby#42119). So they take turns.
        self._turn = threading.Lock()
        self._ours: dict[str, Any] = {"label": [f"{k}={v}" for k, v in self.labels.items()]}

    def find(self) -> dict[str, Container]:
        with engine_errors():
            listed: list[Any] = self.api.containers(all=True, filters=self._ours)
        found = [
            Container(
                item["Id"],
                item["Labels"].get(NODE_LABEL, ""),
                item["State"],
                next((p["PublicPort"] for p in item["Ports"] or [] if p.get("PublicPort")), 0),
                tuple(item["NetworkSettings"]["Networks"] or ()),
            )
            for item in listed
        ]
        return {each.node: each for each in sorted(found, key=lambda c: (len(c.node), c.node))}

    def _networks(self) -> list[Any]:
        with engine_errors():
            found: list[Any] = self.api.networks(filters=self._ours)
        # Some engines match a network on any one label of the filter.
        return [net for net in found if self.labels.items() <= (net["Labels"] or {}).items()]

    def ensure_network(self) -> str:
        if networks := self._networks():
            return str(networks[0]["Id"])
        subnets = random.sample(list(SUBNETS.subnets(new_prefix=SUBNET_PREFIX)), 12)
        for subnet in subnets:
            try:
                return self._create_network({"Config": [{"Subnet": str(subnet)}]})
            except EngineRefused as error:
                if not any(word in error.detail for word in ("overlap", "already", "conflict")):
                    raise
        return self._create_network(None)

    def _create_network(self, ipam: Any) -> str:
        # A name of its own, because some engines accept two networks of one name, then fail.
        name = f"{self.stand}-net-{random.randbytes(3).hex()}"
        with engine_errors():
            return str(self.api.create_network(name, ipam=ipam, labels=self.labels)["Id"])

    def create(self, node: str, image: str, network: str) -> str:
        name = f"{self.stand}-{node}"
        host_config = self.api.create_host_config(
            network_mode=network,
            port_bindings={22: (ssh.ADDRESS, None)},
            cap_drop=["ALL"],
            cap_add=list(CAPABILITIES),
            mem_limit="512m",
            pids_limit=256,
            ulimits=ULIMITS,
        )
        endpoints: Any = {network: self.api.create_endpoint_config(aliases=[node])}
        deadline = time.monotonic() + CALL_SECONDS
        while time.monotonic() < deadline:
            try:
                with engine_errors():
                    created = self.api.create_container(
                        image,
                        name=name,
                        hostname=node,
                        ports=[22],
                        labels={**self.labels, NODE_LABEL: node},
                        host_config=host_config,
                        networking_config=self.api.create_networking_config(endpoints),
                        use_config_proxy=False,
                    )
                return str(created["Id"])
            except EngineRefused as error:
                if "already in use" not in error.detail:  # Podman reports it as a server error.
                    raise
            self._free_name(name)
        raise CannotMeasure("stand.name_taken", name=name)

    def _free_name(self, name: str) -> None:
        """The engine may still be finishing a request from a run of ours that was killed."""
        with engine_errors(NOT_FOUND):
            holder = self.api.inspect_container(name)
            if not self.labels.items() <= (holder["Config"]["Labels"] or {}).items():
                raise CannotMeasure("stand.name_taken", name=name)
            self._remove(holder["Id"])
        time.sleep(0.05)

    def start(self, container: str, keys: bytes) -> int:
        """Give a stopped container its keys and start it. Returns its SSH port."""
        deadline = time.monotonic() + CALL_SECONDS
        with engine_errors():
            self.api.put_archive(container, "/etc/ssh", keys)
            with self._turn:
                self.api.start(container)
            while time.monotonic() < deadline:  # Docker Desktop is reported to publish late.
                details = self.api.inspect_container(container)
                if bound := (details["NetworkSettings"]["Ports"] or {}).get("22/tcp"):
                    return int(bound[0]["HostPort"])
                if not details["State"]["Running"]:
                    break
                time.sleep(0.1)
        raise CannotMeasure("stand.did_not_start", self.logs(container), name=details["Name"][1:])

    def stop(self, container: Container) -> None:
        with engine_errors(), self._turn:
            self.api.stop(container.id, timeout=2)

    def unpause(self, container: Container) -> None:
        with engine_errors():
            self.api.unpause(container.id)

    def logs(self, container: str) -> str:
        with engine_errors():
            return decode(self.api.logs(container, tail=10))

    def _remove(self, container: str) -> None:
        with engine_errors(NOT_FOUND, CONFLICT):  # Gone already, or on its way out.
            self.api.remove_container(container, force=True, v=True)

    def _leave_and_remove(self, container: Container) -> None:
        if container.port:
            for network in container.networks:
                with contextlib.suppress(EngineRefused), engine_errors(), self._turn:
                    self.api.disconnect_container_from_network(container.id, network, force=True)
        self._remove(container.id)

    def remove_all(self) -> list[str]:
        """Returns the names of the containers that went."""
        removed: dict[str, Container] = {}
        deadline = 0.0
        while found := self.find():
            if removed and time.monotonic() > deadline:
                raise CannotMeasure("stand.not_removed", nodes=", ".join(found))
            in_parallel(self._leave_and_remove, found.values(), workers=AT_ONCE)
            deadline = deadline or time.monotonic() + CALL_SECONDS
            removed |= found
        return [f"{self.stand}-{node}" for node in removed]

    def remove_networks(self) -> tuple[list[str], list[str]]:
        """Returns the names of the networks that went, and of those that the engine holds on to."""
        removed, stuck = [], []
        for network in self._networks():
            try:
                with engine_errors(NOT_FOUND):
                    self.api.remove_network(network["Id"])
                removed.append(network["Name"])
            except EngineRefused:
                stuck.append(network["Name"])
        return removed, stuck
