"""Virtual machines made from Debian's packages, and commands run in them over SSH."""

import hashlib
import os
import platform
import shutil
import socket
import subprocess
import sys
import tomllib
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from support import ROOT, unavailable, wait_for

BUILD = Path(__file__).with_name("build-disk.sh")
CACHE = ROOT / ".tools/platforms"
HOUR = 3600
# The QEMU program, its board, a processor that is quick to emulate, and the console.
BOARDS = {
    "amd64": ("x86_64", "q35", "Nehalem", "ttyS0"),
    "arm64": ("aarch64", "virt", "cortex-a72", "ttyAMA0"),
}


@dataclass(frozen=True)
class System:
    suite: str
    packages: tuple
    architecture: str = "amd64"

    @property
    def has_kvm(self):
        """Some hosts have a /dev/kvm that runs only kernels made for it."""
        if platform.machine() != BOARDS[self.architecture][0]:
            return False
        flags = set(Path("/proc/cpuinfo").read_text().split())
        is_in_hardware = self.architecture == "arm64" or bool(flags & {"vmx", "svm"})
        return is_in_hardware and os.access("/dev/kvm", os.W_OK)

    def ensure_disk(self, wheel):
        needs = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
        recipe = hashlib.sha256(repr((self, needs, BUILD.read_text())).encode()).hexdigest()
        folder = CACHE / f"{self.suite}-{self.architecture}-{recipe[:8]}"
        if (folder / "disk.raw").exists():
            return folder
        if os.getuid() or not shutil.which("mmdebstrap"):
            unavailable("NO DISK: building one needs root and mmdebstrap")
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run(["rm", "-rf", "--one-file-system", *folder.iterdir()], timeout=HOUR)
        path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
        argv = ["sh", BUILD, self.suite, self.architecture, folder, wheel, *self.packages]
        subprocess.run(argv, env=os.environ | {"PATH": path}, check=True, timeout=2 * HOUR)
        return folder


@dataclass
class Machine:
    port: int
    key: Path

    def ssh(self, user):
        settings = ["StrictHostKeyChecking=no", "UserKnownHostsFile=/dev/null", "LogLevel=ERROR"]
        settings += ["BatchMode=yes", "IdentitiesOnly=yes", "KexAlgorithms=curve25519-sha256"]
        options = [f"-o{each}" for each in settings]
        login = ["-i", str(self.key), "-p", str(self.port), f"{user}@127.0.0.1"]
        return ["ssh", "-F", "/dev/null", *options, *login]

    def answers(self):
        argv = [*self.ssh("root"), "-oConnectTimeout=30", "systemctl is-system-running --wait"]
        return subprocess.run(argv, capture_output=True, timeout=HOUR).returncode != 255

    def run(self, user, command, stdin=b"", exit=0):
        argv = [*self.ssh(user), command]
        ended = subprocess.run(argv, input=stdin, capture_output=True, timeout=2 * HOUR)
        out, err = ended.stdout.decode(), ended.stderr.decode()
        assert ended.returncode == exit, f"{command}: exit {ended.returncode}\n{out[-6000:]}\n{err}"
        return out.strip()


@contextmanager
def booted(system, folder, second_disk, console):
    """Nothing is written to the cached disk, and the guest can reach no other host."""
    name, board, processor, serial = BOARDS[system.architecture]
    if not shutil.which(f"qemu-system-{name}"):
        unavailable(f"NO QEMU: this test needs qemu-system-{name}")
    with socket.create_server(("127.0.0.1", 0)) as finder:
        port = finder.getsockname()[1]
    speed = ["-accel", "kvm", "-cpu", "host"]
    if not system.has_kvm:
        speed = ["-accel", "tcg,tb-size=2048", "-cpu", processor]
    argv = [
        *(f"qemu-system-{name}", "-machine", board, *speed, "-smp", "2", "-m", "4G"),
        *("-nodefaults", "-display", "none", "-serial", f"file:{console}"),
        *("-kernel", folder / "vmlinuz", "-initrd", folder / "initrd.img"),
        # With addresses that repeat, an emulator translates a program once and not at each start.
        *("-append", f"root=/dev/vda rw quiet console={serial} mitigations=off norandmaps"),
        *("-drive", f"file={folder}/disk.raw,format=raw,if=virtio,snapshot=on"),
        *("-drive", f"file={second_disk},format=raw,if=virtio,readonly=on"),
        *("-netdev", f"user,id=wired,restrict=on,hostfwd=tcp:127.0.0.1:{port}-:22"),
        *("-device", "virtio-net-pci,netdev=wired,romfile=", "-device", "virtio-rng-pci"),
    ]
    qemu = subprocess.Popen(argv, stdin=subprocess.DEVNULL)
    try:
        machine = Machine(port, folder / "key")
        wait_for(lambda: qemu.poll() is not None or machine.answers(), HOUR)
        assert qemu.poll() is None, f"QEMU ended. See {console}"
        yield machine
    finally:
        qemu.kill()
        qemu.wait(60)
