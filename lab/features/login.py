"""`lab ssh`."""

import os
import shlex
import signal
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from lab.base import processes
from lab.base.errors import BadInput
from lab.base.limits import PLAY_SECONDS
from lab.features.result import Result
from lab.features.session import Session
from lab.stand.lifecycle import Stand


@dataclass
class Answer(Result):
    node: str
    output: processes.Output

    @property
    def exit_code(self) -> int:
        return self.output.exit

    def fields(self) -> dict[str, Any]:
        return {"node": self.node, **self.output.as_json()}

    def lines(self, width: int) -> list[str]:
        return self.output.stdout.splitlines()


def ssh(session: Session, name: str, words: Sequence[str]) -> Answer:
    """Returns only with --json. Otherwise OpenSSH takes this process over."""
    stand = Stand(session.stand)
    stand.attach()
    node = stand.node(name)
    if loss := stand.losses().get(name):
        raise loss
    # One word is a shell command; several are a program and its arguments, kept apart.
    remote = words[0] if len(words) == 1 else shlex.join(words)
    if session.json:
        if not remote:
            raise BadInput("cli.incomplete", command="lab ssh")
        return Answer(name, node.run(remote, PLAY_SECONDS))
    node.connect()  # ssh's own failure would be exit 255, which reads as the command's.
    node.close()
    # No shared master: a lab command in another terminal would close it under the user.
    argv = ["ssh", "-F", str(stand.folder.ssh_config), "-oControlPath=none", "-oLogLevel=ERROR"]
    argv += ["-t"] if sys.stdin.isatty() and sys.stdout.isatty() else []
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    return os.execv(processes.require_ssh(), [*argv, "--", name, *([remote] if remote else [])])
