"""Starting, finding and watching a stand.

with locked_stand("lab901") as stand:
    stand.reset(3)
    stand.nodes["node1"].run("hostname", seconds=10)
"""

import contextlib
import functools
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lab.base import processes
from lab.base.errors import BadInput, CannotMeasure
from lab.base.i18n import t
from lab.base.limits import DEFAULT_NODES
from lab.base.parallel import in_parallel
from lab.stand import access, engine, image
from lab.stand.containers import AT_ONCE, Container, Containers
from lab.stand.folder import TEMPORARY, StandFolder, temporary_name
from lab.stand.ssh import Node, NodeLost, node_names

BOOT_SECONDS = 25


class Stand:
    def __init__(self, name: str) -> None:
        self.name = name
        self.folder = StandFolder(name)
        self.nodes: dict[str, Node] = {}

    @property
    def is_temporary(self) -> bool:
        return TEMPORARY in self.name

    @functools.cached_property
    def containers(self) -> Containers:
        return Containers(engine.connect(), self.name)

    def environment(self) -> dict[str, str]:
        clean = processes.clean_environment(self.folder.path)
        return clean | access.variables(self.folder)

    def reset(self, count: int, addition: Path | None = None) -> None:
        """Replace everything with blank nodes, new keys and no open connections."""
        with _starting():
            tag = self._image(addition)
            self.discard_nodes()
            self._start(count, tag)

    def grow(self, count: int | None, addition: Path | None = None) -> None:
        """Have at least `count` running nodes, keeping what is on those that exist."""
        with _starting():
            tag = self._image(addition)
            self._start(count or len(self.containers.find()) or DEFAULT_NODES, tag)

    def _image(self, addition: Path | None) -> str:
        processes.require_ssh()
        return image.ensure(self.containers.api, self.folder.path, addition)

    def discard_nodes(self) -> None:
        for node in self.nodes.values():
            node.close()
        self.nodes = {}
        processes.end_all(self.folder.path)
        self.folder.empty()
        self.containers.remove_all()

    def _start(self, count: int, tag: str) -> None:
        containers = self.containers
        existing = containers.find()
        network = containers.ensure_network()
        client_key = access.ensure_client_key(self.folder)
        host_keys = access.read_host_keys(self.folder)
        self.folder.work.mkdir(exist_ok=True)

        def start(name: str) -> Node:
            found = existing.get(name)
            if found and found.state == "paused":
                containers.unpause(found)
            if found and found.port and name in host_keys:
                node = Node(name, found.port, self.folder.client_key, host_keys[name])
                with contextlib.suppress(NodeLost):
                    node.connect()
                    return node
            if found:  # Its keys are lost or its sshd is down: restart it with new keys.
                containers.stop(found)
            container = found.id if found else containers.create(name, tag, network)
            keys, host_keys[name] = access.node_keys(client_key)
            node = Node(
                name, containers.start(container, keys), self.folder.client_key, host_keys[name]
            )
            try:
                node.connect(BOOT_SECONDS)
            except NodeLost as error:
                error.detail = containers.logs(container)
                raise
            return node

        names = sorted({*node_names(count), *existing}, key=lambda name: (len(name), name))
        self.nodes = dict(zip(names, in_parallel(start, names, workers=AT_ONCE), strict=True))
        access.write_host_keys(self.folder, host_keys)
        access.write_settings(self.folder, {name: node.port for name, node in self.nodes.items()})

    def attach(self) -> dict[str, Container]:
        """Use the nodes as they are. Ports are read anew, since a restart moves them."""
        found = self.containers.find()
        if not found:
            raise CannotMeasure("stand.not_up", name=self.name)
        host_keys = access.read_host_keys(self.folder)
        if not host_keys:
            raise CannotMeasure("stand.keys_lost", name=self.name)
        access.write_settings(self.folder, {name: each.port for name, each in found.items()})
        self.nodes = {
            name: Node(name, each.port, self.folder.client_key, host_keys.get(name, ""))
            for name, each in found.items()
        }
        return found

    def node(self, name: str) -> Node:
        if name not in self.nodes:
            raise BadInput("stand.unknown_node", node=name, nodes=", ".join(self.nodes))
        return self.nodes[name]

    def losses(self) -> dict[str, NodeLost]:
        """The nodes that are no longer as we found them, by the engine's account."""
        found = self.containers.find()
        lost = {}
        for name, node in self.nodes.items():
            if name not in found:
                lost[name] = NodeLost("stand.node_removed", node=name)
            elif found[name].state == "paused":
                lost[name] = NodeLost("stand.node_paused", node=name)
            elif found[name].state != "running":
                lost[name] = NodeLost("stand.node_stopped", node=name)
            elif found[name].port != node.port:
                lost[name] = NodeLost("stand.node_restarted", node=name)
        return lost

    def verify(self) -> None:
        for loss in self.losses().values():
            raise loss

    @contextmanager
    def watched(self) -> Iterator[None]:
        """Whatever was measured inside counts only if every node lived through it."""
        try:
            yield
        except NodeLost:
            self.verify()  # The engine knows the cause; SSH knows only the silence.
            raise
        self.verify()


@contextmanager
def _starting() -> Iterator[None]:
    try:
        yield
    except CannotMeasure as error:
        error.heading = t("stand.down")
        raise


@contextmanager
def locked_stand(name: str) -> Iterator[Stand]:
    stand = Stand(name)
    with stand.folder.locked():
        yield stand


@contextmanager
def temporary_stand(beside: str, keep: bool = False) -> Iterator[Stand]:
    """A stand of its own, so that what the user built by hand survives."""
    with locked_stand(temporary_name(beside)) as stand:
        engine_is_up = True
        try:
            yield stand
        except engine.EngineLost:
            engine_is_up = False
            raise
        finally:
            if not keep:
                processes.end_all(stand.folder.path)
                stand.folder.empty()
                if engine_is_up and "containers" in vars(stand):
                    stand.containers.remove_all()
                    stand.containers.remove_networks()
