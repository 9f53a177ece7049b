"""Runs on a node, as root, sent over SSH: does the damage that its first argument lists as JSON.

The second argument is the seconds that one command may take. The agent reports nothing:
whether each piece took effect is read from a snapshot.
"""

import contextlib
import json
import os
import subprocess
import sys

COMMANDS = {
    "user": ["userdel", "--force"],
    "stop": ["systemctl", "stop"],
    "disable": ["systemctl", "disable"],
}


def rewrite(path: str, old: str, new: str) -> None:
    """In place, so that its owner and mode stay. With no old line, it gets a blank one."""
    with open(path, "rb") as file:
        lines = file.read().splitlines(keepends=True)
    for place, line in enumerate(lines):
        if old and line.rstrip(b"\r\n") == old.encode():
            lines[place] = line.replace(old.encode(), new.encode())
    with open(path, "wb") as file:
        file.write(b"".join(lines) + (b"" if old else b"\n"))


def spoil(kind: str, target: str, old: str, new: str) -> None:
    if kind in COMMANDS:
        subprocess.run([*COMMANDS[kind], target], capture_output=True, timeout=int(sys.argv[2]))
    elif kind in ("edit", "append"):
        rewrite(target, old, new)
    elif kind == "mode":
        os.chmod(target, int(new, 8))
    elif kind == "owner":
        os.chown(target, int(new), -1)
    elif kind == "group":
        os.chown(target, -1, int(new))
    elif os.path.isdir(target) and not os.path.islink(target):
        os.rmdir(target)
    else:
        os.remove(target)


if __name__ == "__main__":
    for damage in json.loads(sys.argv[1]):
        with contextlib.suppress(OSError, subprocess.TimeoutExpired):
            spoil(*damage)
