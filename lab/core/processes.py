"""Programs that the lab runs on the user's machine: their environment, and their end."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from lab.core.deadlines import stretched
from lab.core.errors import CannotMeasure, TooSlow
from lab.core.parallel import Watch, in_parallel

# Every child carries its stand's folder in this variable, as a container carries a label.
OWNER_VARIABLE = "LAB_PROCESS_OF"
UTF8_LOCALE = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"
FOR_ANSIBLE = {
    "LC_ALL": UTF8_LOCALE,  # It refuses any other kind.
    "PYTHONWARNINGS": "ignore",  # It warns about a library at every start.
    "OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES",  # Or macOS may kill its forked workers.
}
PROXY_VARIABLES = ("http_proxy", "HTTP_PROXY", "https_proxy", "HTTPS_PROXY", "no_proxy", "NO_PROXY")
# All else is dropped: ANSIBLE_*, the locale, the agent and the like would change results.
_INHERITED = (
    *("HOME", "USER", "LOGNAME", "LD_LIBRARY_PATH", "PYTHONPATH", "PYTHONUSERBASE"),
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "LAB_DEBIAN_MIRROR", *PROXY_VARIABLES),
)
OUTPUT_LIMIT = 128 << 20


@dataclass(frozen=True)
class Output:
    """What a command left, here or on a node."""

    exit: int
    raw_stdout: bytes
    raw_stderr: bytes

    @property
    def stdout(self) -> str:
        return decode(self.raw_stdout)

    @property
    def stderr(self) -> str:
        return decode(self.raw_stderr)

    def as_json(self) -> dict[str, object]:
        return {"exit": self.exit, "stdout": self.stdout, "stderr": self.stderr}


def decode(output: bytes) -> str:
    """Bytes that are not UTF-8 stay distinguishable, so that two values do not falsely agree."""
    return output.decode(errors="backslashreplace")


def scripts_folder() -> str:
    """Where this installation's `lab` and `ansible-playbook` are, on PATH or not."""
    folder = sysconfig.get_path("scripts")
    if (Path(folder) / "ansible-playbook").exists():
        return folder
    return sysconfig.get_path("scripts", sysconfig.get_preferred_scheme("user"))


def search_path() -> str:
    return os.pathsep.join([scripts_folder(), os.environ.get("PATH", os.defpath)])


def clean_environment(owner: Path) -> dict[str, str]:
    return {
        **{name: os.environ[name] for name in _INHERITED if name in os.environ},
        "PATH": search_path(),
        "LC_ALL": UTF8_LOCALE,
        "SHELL": "/bin/sh",
        "TMPDIR": str(owner),
        OWNER_VARIABLE: str(owner),
    }


def require_ssh() -> str:
    path = shutil.which("ssh")
    if not path:
        raise CannotMeasure("stand.no_ssh")
    return path


def run(
    argv: Sequence[str],
    cwd: Path,
    environment: dict[str, str],
    seconds: float,
    watch: Watch | None = None,
) -> Output:
    """Run to the end or the deadline. The stand's folder ends whatever is left running."""
    seconds = stretched(seconds)
    deadline = time.monotonic() + seconds

    def supervise() -> None:
        if time.monotonic() > deadline:
            raise TooSlow("stand.local_too_slow", command=argv[-1], seconds=round(seconds))
        if watch:
            watch()

    # Files, not pipes: an ssh master outlives the command and would hold a pipe open.
    with (
        tempfile.TemporaryFile(dir=environment["TMPDIR"]) as stdout,
        tempfile.TemporaryFile(dir=environment["TMPDIR"]) as stderr,
    ):
        try:
            process = subprocess.Popen(
                argv,
                cwd=cwd,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )
        except FileNotFoundError as error:
            raise CannotMeasure("stand.no_program", program=argv[0]) from error
        # A blocking wait in a thread, because wait(timeout) polls and would blur the timing.
        try:
            in_parallel(subprocess.Popen.wait, [process], supervise)
        except BaseException:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGTERM)
            raise
        stdout.seek(0)
        stderr.seek(0)
        return Output(process.returncode, stdout.read(OUTPUT_LIMIT), stderr.read(OUTPUT_LIMIT))


def end_all(owner: Path) -> int:
    """Kill the processes started for a stand, also by a run that died. Returns how many.

    Ansible's workers and ssh masters leave their process group, so they are found by mark.
    """
    import psutil

    def is_ours(process: psutil.Process) -> bool:
        if process.uids().real != os.getuid() or process.pid == os.getpid():
            return False
        # A master overwrites its environment with a title that names its socket.
        title = " ".join(process.cmdline())
        if title.startswith(f"ssh: {owner}/"):
            return True
        return bool(title) and process.environ().get(OWNER_VARIABLE) == str(owner)

    killed_pids: set[int] = set()
    for _ in range(20):  # Again, for children forked while we looked.
        before = len(killed_pids)
        for pid in set(psutil.pids()) - killed_pids:
            # On macOS, an unreadable process can give SystemError (giampaolo/psutil#2854).
            with contextlib.suppress(psutil.Error, OSError, SystemError):
                process = psutil.Process(pid)
                if is_ours(process):
                    process.kill()
                    killed_pids.add(pid)
        if len(killed_pids) == before:
            break
    return len(killed_pids)
