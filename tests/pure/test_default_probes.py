"""The shipped commands in the real sh, with their paths moved into a folder of ours."""

import ipaddress
import struct
import subprocess

import pytest
from support import ROOT

from lab.nodes.probes import definition
from lab.nodes.probes.batch import Batch
from lab.nodes.probes.definition import Probe


def read(name, root, files):
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
    command = definition.from_file(ROOT / "demo/audit-probes.txt")[name].command
    for folder in ("/proc/", "/etc/", "/run/"):
        command = command.replace(f" {folder}", f" {root}{folder}")
    batch = Batch({name: Probe(command)})
    output = subprocess.check_output(["sh", "-c", batch.command], timeout=20)
    return batch.observation({"host": output}).get("host", name)


@pytest.mark.parametrize(
    ("address", "is_open"),
    [
        *((each, False) for each in ("127.0.0.1", "127.0.0.53", "::1", "::ffff:127.0.0.1")),
        *((each, True) for each in ("0.0.0.0", "10.0.0.127", "0.0.0.1", "::", "::ffff:10.0.0.1")),
        *((each, True) for each in ("2001:db8::1", "fe80::1", "2001:db8::7f00:1")),
    ],
)
def test_a_port_is_open_unless_it_is_on_loopback(tmp_path, address, is_open):
    words = struct.iter_unpack("<I", ipaddress.ip_address(address).packed)
    as_the_kernel_prints = "".join(f"{word:08X}" for (word,) in words)
    table = f"  sl local_address rem_address st\n 0: {as_the_kernel_prints}:1F90 0:0000 0A 0\n"
    assert read("listening", tmp_path, {"proc/net/tcp6": table}) == ("8080" if is_open else "")


@pytest.mark.parametrize(
    ("listed", "behind_resolved", "servers"),
    [
        (
            "nameserver 10.0.0.1\nnameserver 10.0.0.2\n",
            "nameserver 9.9.9.9\n",
            "10.0.0.1\n10.0.0.2",
        ),
        ("nameserver 127.0.0.53 # a *\noptions edns0\n", "nameserver 9.9.9.9\n", "9.9.9.9"),
        ("nameserver 10.0.0.1\nnameserver 127.0.0.53", "nameserver ::9\n", "10.0.0.1\n::9"),
        ("nameserver 10.0.0.1\nnameserver 127.0.0.53\n", None, None),
    ],
)
def test_dns_servers_are_seen_through_systemd_resolved(tmp_path, listed, behind_resolved, servers):
    files = {"etc/resolv.conf": listed}
    if behind_resolved:
        files["run/systemd/resolve/resolv.conf"] = behind_resolved
    assert read("dns", tmp_path, files) == servers


def test_the_order_of_a_groups_members_is_no_drift(tmp_path):
    files = {"etc/group": "wheel:x:10:\nusers:x:100:eve\nsudo:x:27:boris,anna\n"}
    assert read("admins", tmp_path, files) == "sudo:anna,boris\nwheel:"
