"""An Ansible callback that keeps every connection on the stand.

A connection can be set in a dozen places, from group_vars to set_fact. All of them meet in
VariableManager.get_vars, so that is where the settings are replaced. The nodes come from the file
in LAB_NODES; without it nothing is done.
"""

import json
import os
import re
import subprocess
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleError
from ansible.plugins.callback import CallbackBase
from ansible.template import Templar
from ansible.vars.manager import VariableManager

_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
# Other ways to a host, and other people's keys. Passwords and facts stay, since tasks use them.
_DROPPED = re.compile(
    r"ansible_(ssh_(?!pass$|password$|host_key_\w+_public).*|sftp_.*|scp_.*|sshpass_.*"
    r"|private_key.*|control_path.*|host_key_checking|become_exe|shell_type)"
)
_SYSTEM_PYTHON = re.compile(r"/usr/(bin/python[\d.]*|libexec/platform-python)")


class _Guard:
    def __init__(self, stand: dict[str, Any]) -> None:
        self.stand = stand
        self.get_vars = VariableManager.get_vars
        self.first_users: dict[str, str] = {}
        self.logins: dict[tuple[str, str, str], bool] = {}

    def guarded(self, manager: Any, play: Any, host: Any, task: Any, variables: Any) -> Any:
        def resolved(value: object) -> str:
            try:
                return str(Templar(manager._loader, variables).template(value or ""))
            except AnsibleError:  # It depends on something that is not known yet.
                return ""

        def given(*names: str) -> str:
            """The value of the last of these that is set, as Ansible takes it."""
            for name in reversed(names):
                if name in variables:
                    return resolved(variables[name])
            return ""

        port = given("ansible_port", "ansible_ssh_port")
        node = self._node(host.name, given("ansible_host", "ansible_ssh_host"), port)
        stays_local = self._stays_local(manager, host, task, variables, node)
        if stays_local and host.name in _THIS_MACHINE:
            return variables
        user = given("ansible_user", "ansible_ssh_user") or resolved(
            getattr(task, "remote_user", "")
        )
        replaced = {key: value for key, value in variables.items() if not _DROPPED.fullmatch(key)}
        replaced |= self._connection(node, self._choose_user(user, node, play, task))
        replaced["lab_given_login"] = {"user": user, "port": port}
        if stays_local:  # What it runs here must not learn the real address either.
            replaced["ansible_connection"] = "local"
        if _SYSTEM_PYTHON.fullmatch(given("ansible_python_interpreter")):
            replaced["ansible_python_interpreter"] = "/usr/bin/python3"
        return replaced

    def _choose_user(self, given: str, node: Any, play: Any, task: Any) -> str:
        """The lab's user stands for the one that a project starts with, which a server would have.

        A user that a later play switches to is kept, if the playbook has made it by then.
        """
        usual = "root" if given == "root" else str(self.stand["user"])
        if not (node and play and task):
            return usual
        first = self.first_users.setdefault(node["address"], given)
        if given in (first, "", usual):
            return usual
        login = (node["address"], given, str(play._uuid))
        if login not in self.logins:
            argv = ["ssh", "-F", self.stand["ssh_config"], "-oControlPath=none", "-l", given]
            ended = subprocess.run(  # ssh's own settings have the deadlines.
                [*argv, node["address"], "true"], stdin=subprocess.DEVNULL, capture_output=True
            )
            self.logins[login] = ended.returncode == 0
        return given if self.logins[login] else usual

    def _node(self, name: str, address: str, port: str) -> dict[str, Any] | None:
        """By its name, or by the address and port that `lab status` shows."""
        nodes: dict[str, dict[str, Any]] = self.stand["nodes"]
        if name in nodes:
            return nodes[name]
        address = address or name
        for node_name, node in nodes.items():
            is_published = address in _THIS_MACHINE and port == str(node["port"])
            if is_published or address in (node_name, node["address"]):
                return node
        return None

    def _stays_local(self, manager: Any, host: Any, task: Any, variables: Any, node: Any) -> bool:
        """Only the playbook can choose the user's machine. A host of the inventory is a node."""
        is_local = _is_local(variables.get("ansible_connection") or getattr(task, "connection", ""))
        if host.name in _THIS_MACHINE:
            return is_local and (not node or getattr(task, "delegate_to", None) in _THIS_MACHINE)
        if not is_local:
            return False
        return not _is_local(self.get_vars(manager, host=host).get("ansible_connection"))

    def _connection(self, node: dict[str, Any] | None, user: str) -> dict[str, Any]:
        # The stand's ssh settings refuse any address that is not a node's. In ssh the first value
        # of an option wins, so a playbook can still see the port that sshd listens on.
        options = f"-F {self.stand['ssh_config']}" + (f" -o Port={node['port']}" if node else "")
        address = node["address"] if node else "not-a-node.invalid"
        return {
            "ansible_connection": "ssh",
            **dict.fromkeys(("ansible_host", "ansible_ssh_host"), address),
            **dict.fromkeys(("ansible_port", "ansible_ssh_port"), 22),
            **dict.fromkeys(("ansible_user", "ansible_ssh_user"), user),
            "ansible_private_key_file": self.stand["key"],
            "ansible_ssh_private_key_file": self.stand["key"],
            "ansible_become_method": "sudo",
            "ansible_ssh_args": options,
            **dict.fromkeys(("ansible_ssh_common_args", "ansible_ssh_extra_args"), ""),
        }


def _is_local(connection: object) -> bool:
    return str(connection).rpartition(".")[2] == "local"


def _install(guard: _Guard) -> None:
    def get_vars(
        manager: Any, play: Any = None, host: Any = None, task: Any = None, *more: Any, **named: Any
    ) -> Any:
        variables = guard.get_vars(manager, play, host, task, *more, **named)
        return guard.guarded(manager, play, host, task, variables) if host else variables

    VariableManager.get_vars = get_vars


# On import, so that it also covers Ansible's tools that load callbacks and do not call them.
if os.environ.get("LAB_NODES") and not hasattr(VariableManager, "lab_guard"):
    VariableManager.lab_guard = _Guard(json.loads(Path(os.environ["LAB_NODES"]).read_text("utf-8")))
    _install(VariableManager.lab_guard)


class CallbackModule(CallbackBase):  # type: ignore[misc]
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "lab_guard"
