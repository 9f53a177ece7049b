"""Runs on a node, as root, sent over SSH: prints every path's metadata as JSON. It writes nothing.

Hashing the whole image would take seconds. A write always moves a file's ctime, which a user
cannot set, so contents are read only where it has moved since the node started, and in /etc.
"""

import hashlib
import json
import os
import stat
import time

KERNEL_TREES = ("/proc", "/sys", "/dev")
TEXT_LIMIT = 64 << 10
TEXT_BUDGET = 16 << 20


def contents(path: str, size: int) -> tuple[str, str | None]:
    digest = hashlib.sha256()
    with open(path, "rb") as file:  # noqa: PTH123
        first = file.read(1 << 20)
        digest.update(first)
        while block := file.read(1 << 20):
            digest.update(block)
    is_text = size <= TEXT_LIMIT and b"\0" not in first
    return digest.hexdigest(), first.decode(errors="replace") if is_text else None


def start_of_node() -> float:
    """When process 1 began, in nanoseconds. Unlike a file's time, no playbook can move it."""
    with open("/proc/1/stat") as status:  # noqa: PTH123
        since_boot = int(status.read().rpartition(")")[2].split()[19]) / os.sysconf("SC_CLK_TCK")
    return (time.time() - time.clock_gettime(time.CLOCK_BOOTTIME) + since_boot) * 1e9


def main() -> None:
    started = start_of_node()
    entries = {}
    budget = TEXT_BUDGET
    waiting = ["/dev/shm", "/"]
    while waiting:
        path = waiting.pop()
        digest, text = "", None
        try:
            info = os.lstat(path)
            if stat.S_ISDIR(info.st_mode):
                waiting += [each.path for each in os.scandir(path) if each.path not in KERNEL_TREES]
            elif stat.S_ISLNK(info.st_mode):
                digest = text = f"-> {os.readlink(path)}"  # noqa: PTH115
            elif stat.S_ISREG(info.st_mode) and (
                info.st_ctime_ns >= started or path.startswith("/etc/")
            ):
                digest, text = contents(path, info.st_size)
        except FileNotFoundError:  # A running service removed it meanwhile.
            continue
        if text and not path.startswith("/etc/"):
            budget -= len(text)
            text = text if budget > 0 else None
        owner = f"{info.st_uid}:{info.st_gid}"
        entries[path] = (info.st_mode, owner, info.st_mtime_ns, info.st_ctime_ns, digest, text)
    print(json.dumps(entries))


if __name__ == "__main__":
    main()
