"""Bringing a stand's nodes up: keeping those that answer, reviving or making the rest."""

import contextlib
import time
from collections.abc import Sequence

from lab.base import terminal
from lab.base.errors import CannotMeasure
from lab.base.i18n import t
from lab.base.limits import MAX_SYSTEMD_NODES
from lab.base.parallel import in_parallel
from lab.stand import access, boot, engine, keys, names
from lab.stand.boot import Boot, Kind
from lab.stand.containers import AT_ONCE, Container, Containers, DidNotStart
from lab.stand.folder import StandFolder
from lab.stand.ssh import Node, NodeLost

BOOT_SECONDS = 25


class Starter:
    def __init__(self, containers: Containers, folder: StandFolder, image: str) -> None:
        self.containers = containers
        self.folder = folder
        self.image = image
        self.network = containers.ensure_network()
        self.client_key = keys.ensure_client_key(folder)
        self.known_hosts = keys.read_known_hosts(folder)

    def start(self, wanted: Sequence[str], kind: Kind) -> dict[str, Node]:
        """The wanted nodes and the existing ones. `kind` is for new nodes."""
        existing = self.containers.find()
        new = [name for name in wanted if name not in existing]
        access.write_settings(self.folder, existing)
        nodes = self._revive(list(existing.values()))
        if new:
            ways = self._ways(kind, len(existing) + len(new))
            if engine.is_rootless(self.containers.api):
                ways = [way.for_rootless() for way in ways]
            nodes += self._make(new, ways)
        access.write_settings(self.folder, self.containers.find())
        return {node.name: node for node in sorted(nodes, key=lambda n: names.in_order(n.name))}

    def _ways(self, kind: Kind, total: int) -> list[Boot]:
        if kind is Kind.LIGHT:
            return [boot.LIGHT]
        if total > MAX_SYSTEMD_NODES:
            terminal.note(t("stand.too_many_for_systemd", most=MAX_SYSTEMD_NODES))
            return [boot.LIGHT]
        return [*boot.with_systemd(*engine.identify(self.containers.api)), boot.LIGHT]

    def _make(self, new: list[str], ways: list[Boot]) -> list[Node]:
        *hopeful, last = ways
        for way in hopeful:
            try:
                return self._make_by(way, new)
            except (DidNotStart, engine.EngineRefused) as error:
                reason = " ".join(error.detail.strip().splitlines()[:1])
                self.containers.remove(new)
        nodes = self._make_by(last, new)
        if hopeful:
            said = t("stand.it_said", words=reason) if reason else ""
            terminal.note(t("stand.no_systemd") + said)
        return nodes

    def _make_by(self, way: Boot, new: list[str]) -> list[Node]:
        archives = self._new_keys(dict.fromkeys(new, way.kind))

        def make(name: str) -> Node:
            container = self.containers.create(name, self.image, self.network, way)
            return self._boot(name, container, way.kind, archives[name])

        def make_or_remake(name: str) -> Node:
            try:
                return make(name)
            except engine.EngineRefused:
                # Podman picks the SSH port at creation, and at the start may find it taken.
                self.containers.remove([name])
                return make(name)

        return in_parallel(make_or_remake, new, workers=AT_ONCE)

    def _revive(self, existing: list[Container]) -> list[Node]:
        answers = in_parallel(self._as_it_is, existing, workers=AT_ONCE)
        # Their keys are lost or their sshd is down, so they restart with new keys.
        silent = [each for each, node in zip(existing, answers, strict=True) if not node]
        archives = self._new_keys({each.node: each.kind for each in silent})

        def restart(container: Container) -> Node:
            self.containers.stop(container)
            try:
                return self._boot(
                    container.node, container.id, container.kind, archives[container.node]
                )
            except (NodeLost, DidNotStart) as error:
                raise CannotMeasure(
                    "stand.locked",
                    node=container.node,
                    container=container.name,
                    program=engine.program(self.containers.api),
                    name=self.folder.name,
                ) from error

        return [*filter(None, answers), *in_parallel(restart, silent, workers=AT_ONCE)]

    def _as_it_is(self, container: Container) -> Node | None:
        if container.state == "paused":
            self.containers.unpause(container)
        if container.port and names.hostname(container.node) in self.known_hosts:
            node = self._node(container.node, container.port)
            with contextlib.suppress(NodeLost):
                node.connect()
                return node
        return None

    def _new_keys(self, kinds: dict[str, Kind]) -> dict[str, bytes]:
        archives = {}
        for name, kind in kinds.items():
            made = keys.for_node(self.client_key, every_kind=kind is Kind.SYSTEMD)
            archives[name], self.known_hosts[names.hostname(name)] = made
        keys.write_known_hosts(self.folder, self.known_hosts)
        return archives

    def _node(self, name: str, port: int) -> Node:
        return Node(name, port, self.folder, self.known_hosts[names.hostname(name)])

    def _boot(self, name: str, container: str, kind: Kind, archive: bytes) -> Node:
        node = self._node(name, self.containers.start(container, archive))
        deadline = time.monotonic() + BOOT_SECONDS
        while True:
            try:
                node.connect(patience=2)
                break
            except NodeLost as error:
                if error.key != "stand.no_answer":
                    raise
                if time.monotonic() > deadline or not self.containers.is_running(container):
                    raise self.containers.did_not_start(container) from error
        if kind is Kind.SYSTEMD:  # sshd is not the last unit, and a snapshot must not see the rest.
            node.run(f"timeout {BOOT_SECONDS} systemctl is-system-running --wait", 2 * BOOT_SECONDS)
        return node
