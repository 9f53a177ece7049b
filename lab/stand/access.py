"""Throwaway keys, and the ssh and Ansible settings generated from a running stand."""

import io
import os
import tarfile
import time
from collections.abc import Mapping, Sequence

from lab.base.files import write_atomically
from lab.stand import ssh
from lab.stand.folder import StandFolder

FORKS = 10
GROUP = "web"
# The script and Ansible both connect with these, which keeps `lab scale` fair.
SSH_TUNING = {
    "KexAlgorithms": "curve25519-sha256",
    "ControlMaster": "auto",
    "ControlPersist": "60",
}
# On one machine, polling and compressing only take the processor from the nodes.
ANSIBLE_TUNING = {"internal_poll_interval": "0.01", "module_compression": "ZIP_STORED"}


def _new_key() -> tuple[bytes, str]:
    from cryptography.hazmat.primitives import serialization as form
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

    key = Ed25519PrivateKey.generate()
    private = key.private_bytes(form.Encoding.PEM, form.PrivateFormat.OpenSSH, form.NoEncryption())
    public = key.public_key().public_bytes(form.Encoding.OpenSSH, form.PublicFormat.OpenSSH)
    return private, public.decode()


def ensure_client_key(folder: StandFolder) -> str:
    """The public half. A new key voids the known hosts, since no node accepts it yet."""
    public_file = folder.client_key.with_suffix(".pub")
    if not (folder.client_key.exists() and public_file.exists()):
        private, public = _new_key()
        folder.known_hosts.unlink(missing_ok=True)
        public_file.unlink(missing_ok=True)
        folder.client_key.touch(0o600)
        folder.client_key.write_bytes(private)
        write_atomically({public_file: public.encode()})
    return public_file.read_text()


def node_keys(client_public: str) -> tuple[bytes, str]:
    """An archive for a node's /etc/ssh, and the public host key in it."""
    private, public = _new_key()
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, mode, content in (
            ("lab_host_key", 0o600, private),
            ("lab_authorized_keys", 0o644, f"{client_public}\n".encode()),
        ):
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode, entry.mtime = len(content), mode, int(time.time())
            archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue(), public


def read_host_keys(folder: StandFolder) -> dict[str, str]:
    if not (folder.known_hosts.exists() and folder.client_key.exists()):
        return {}
    entries = (line.partition(" ") for line in folder.known_hosts.read_text().splitlines())
    return {node: key for node, _, key in entries}


def write_host_keys(folder: StandFolder, keys: Mapping[str, str]) -> None:
    lines = "".join(f"{node} {key}\n" for node, key in keys.items())
    write_atomically({folder.known_hosts: lines.encode()})


def write_settings(folder: StandFolder, ports: Mapping[str, int]) -> None:
    write_atomically(
        {
            folder.ssh_config: _ssh_config(folder, ports).encode(),
            folder.ansible_config: _ansible_config(folder).encode(),
            folder.inventory: inventory({GROUP: list(ports)}).encode(),
        }
    )


def inventory(groups: Mapping[str, Sequence[str]]) -> str:
    return "\n".join("\n".join([f"[{group}]", *nodes, ""]) for group, nodes in groups.items())


def variables(folder: StandFolder) -> dict[str, str]:
    """What a shell needs for the commands that the lab prints."""
    return {
        "LAB_STAND": folder.name,
        "LAB_SSH_CONFIG": str(folder.ssh_config),
        "LAB_WORK": str(folder.work),
        "ANSIBLE_CONFIG": str(folder.ansible_config),
    }


def _ssh_config(folder: StandFolder, ports: Mapping[str, int]) -> str:
    nodes = "".join(
        f"Host {node}\n  HostName {ssh.ADDRESS}\n  Port {port}\n"
        f"  HostKeyAlias {node}\n  ProxyCommand none\n"
        for node, port in ports.items()
        if port
    )
    tuning = "".join(f"  {name} {value}\n" for name, value in SSH_TUNING.items())
    return f"""{nodes}
Host *
  # Any other name is refused, so that no slip in a playbook reaches a real server.
  ProxyCommand sh -c 'echo "not a running node of the stand {folder.name}" >&2'
  User {ssh.USER}
  IdentityFile {folder.client_key}
  IdentitiesOnly yes
  IdentityAgent none
  UserKnownHostsFile {folder.known_hosts}
  GlobalKnownHostsFile /dev/null
  StrictHostKeyChecking yes
  UpdateHostKeys no
  CheckHostIP no
  BatchMode yes
  ConnectTimeout {ssh.CONNECT_SECONDS}
  ServerAliveInterval 5
  ServerAliveCountMax 3

Host node*
  ControlPath {folder.path}/%r.%p
{tuning}"""


def _ansible_config(folder: StandFolder) -> str:
    tuning = "".join(f"{name} = {value}\n" for name, value in ANSIBLE_TUNING.items())
    return f"""[defaults]
home = {folder.path}/ansible
inventory = {folder.inventory}
collections_path = ~/.ansible/collections{os.pathsep}/usr/share/ansible/collections
roles_path = ~/.ansible/roles
forks = {FORKS}
interpreter_python = /usr/bin/python3
host_key_checking = true
nocows = true
{tuning}
[inventory]
any_unparsed_is_failed = true

[ssh_connection]
ssh_args = -F {folder.ssh_config}
pipelining = true
"""
