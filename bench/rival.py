"""Molecule at its best: the lab's image, playbook, SSH settings and pipelining."""

import json
import os
import socket
from pathlib import Path

from lab.core.assets import SHIPPED
from lab.nodes import access, image, keys


def _free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


def write_project(project: Path, venv: Path, client_key: Path) -> dict[str, str]:
    """Returns the environment to run `molecule` in."""
    files, (host_key,) = keys.make_node_keys(client_key.with_suffix(".pub").read_text())
    for path, (mode, content) in files.items():
        (project / Path(path).name).write_bytes(content)
        (project / Path(path).name).chmod(mode)
    (project / "known_hosts").write_text(f"rival {host_key}\n")
    ssh = access.SSH_TUNING | {
        "UserKnownHostsFile": project / "known_hosts",
        "HostKeyAlias": "rival",
    }
    key_files = [project / "lab_authorized_keys", project / "ssh_host_ed25519_key"]
    ports = {f"{project.name}-node{n}": _free_port() for n in (1, 2, 3)}
    settings = {
        "prerun": False,
        "driver": {"name": "docker"},
        "platforms": [
            {
                "name": name,
                "image": image.node_tag(),
                "groups": ["web"],
                "pre_build_image": True,
                "override_command": False,
                "published_ports": [f"127.0.0.1:{port}:22"],
                "volumes": [f"{key}:/etc/ssh/{key.name}:ro" for key in key_files],
            }
            for name, port in ports.items()
        ],
        "provisioner": {
            "name": "ansible",
            "config_options": {"defaults": access.ANSIBLE_TUNING},
            "connection_options": {
                "ansible_connection": "ssh",
                "ansible_host": "127.0.0.1",
                "ansible_user": "student",
                "ansible_python_interpreter": "/usr/bin/python3",
                "ansible_ssh_private_key_file": str(client_key),
                "ansible_ssh_args": " ".join(f"-o {k}={v}" for k, v in ssh.items()),
                "ansible_pipelining": True,
            },
            "inventory": {
                "host_vars": {name: {"ansible_port": port} for name, port in ports.items()}
            },
            "playbooks": {"converge": str(SHIPPED / "demo/site.yml")},
        },
        # One process for all three, which spares Molecule two start-ups.
        "scenario": {"test_sequence": ["create", "converge", "idempotence"]},
    }
    folder = project / "molecule/default"
    folder.mkdir(parents=True)
    (folder / "molecule.yml").write_text(json.dumps(settings, indent=2))
    return {
        "PATH": f"{venv.absolute()}/bin:{os.environ['PATH']}",
        "ANSIBLE_HOME": str(project / "ansible"),
        "ANSIBLE_COLLECTIONS_PATH": str(next(venv.absolute().glob("lib/*/site-packages"))),
    }
