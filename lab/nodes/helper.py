"""The short-lived container that makes a systemd node's mounts, so that the node needs no right to.

It runs stand/prepare_node.py from the nodes' image, with no network. The node is paused
meanwhile: root on it could otherwise take the helper over with a debugger.
"""

import secrets
import threading
from typing import Any

from lab.core.deadlines import stretched
from lab.core.processes import decode
from lab.nodes import container_options
from lab.nodes.container_options import Way
from lab.nodes.containers import HELPER_LABEL, Containers, DidNotStart
from lab.nodes.engine import CALL_SECONDS, NOT_FOUND, engine_errors

_PROGRAM = ["/usr/bin/python3", "-ISB", "/usr/local/lib/cm-lab/prepare_node.py"]
_RIGHTS: dict[str, Any] = {
    "cap_drop": ["ALL"],
    "cap_add": ["SYS_ADMIN", "SYS_PTRACE", "SYS_CHROOT"],
    "security_opt": ["apparmor=unconfined", "label=disable"],  # Both modules forbid mounts.
    "network_mode": "none",
}


class HelperFailed(DidNotStart):
    pass


class Helpers:
    """Those of one start of a stand. On leaving `with`, none is left, also after Ctrl-C."""

    def __init__(self, containers: Containers, image: str) -> None:
        self.containers = containers
        self.image = image
        self._creating = threading.Lock()

    def __enter__(self) -> "Helpers":
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        if error_type is KeyboardInterrupt:
            # The nodes' threads go on until the process ends, so the lock is never given back.
            self._creating.acquire(timeout=stretched(CALL_SECONDS))
            self.containers.remove_helpers()

    def prepare(self, node: str, container: str, way: Way) -> None:
        api = self.containers.api
        if not self.containers.is_running(container):
            raise self.containers.did_not_start(container)
        with engine_errors():
            api.pause(container)
        helper = self._create(container, way)
        try:
            with engine_errors():
                api.start(helper)
                if api.wait(helper, stretched(CALL_SECONDS))["StatusCode"]:
                    raise HelperFailed("stand.did_not_start", decode(api.logs(helper)), name=node)
        finally:
            with engine_errors(NOT_FOUND):
                api.remove_container(helper, force=True)
        with engine_errors():
            api.unpause(container)

    def _create(self, container: str, way: Way) -> str:
        api = self.containers.api
        ulimits = container_options.ulimits(self.containers.platform)
        with self._creating, engine_errors():
            created = api.create_container(
                self.image,
                name=f"{self.containers.stand}-helper-{secrets.token_hex(3)}",
                entrypoint=_PROGRAM + (["--keep-cgroups"] if way is Way.PODMAN else []),
                labels={**self.containers.labels, HELPER_LABEL: "yes"},
                host_config=api.create_host_config(
                    pid_mode=f"container:{container}", ulimits=ulimits, **_RIGHTS
                ),
                use_config_proxy=False,
            )
        return str(created["Id"])
