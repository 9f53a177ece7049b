"""`lab ssh`."""

import os
import shlex
import signal
import sys
from dataclasses import asdict

import click

from lab.base import processes
from lab.base.limits import PLAY_SECONDS
from lab.cli.base import Command, Session, command
from lab.stand.lifecycle import Stand


class _LikeSsh(Command):
    """Our options may stand before or right after NODE; from CMD's first word on, all is CMD's."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        words = 0
        for index, word in enumerate(args):
            if word == "--":
                break
            is_value = index > 0 and args[index - 1] in ("--lang", "--stand")
            words += not (word.startswith("-") or is_value)
            if words == 2:
                return super().parse_args(ctx, [*args[:index], "--", *args[index:]])
        return super().parse_args(ctx, args)


@command("ssh", cls=_LikeSsh)
@click.argument("name", metavar="NODE")
@click.argument("words", metavar="[CMD]...", nargs=-1)
def ssh_command(session: Session, name: str, words: tuple[str, ...]) -> str:
    stand = Stand(session.stand)
    stand.attach()
    node = stand.node(name)
    if loss := stand.losses().get(name):
        raise loss
    # One word is a shell command; several are a program and its arguments, kept apart.
    remote = words[0] if len(words) == 1 else shlex.join(words)
    if session.json:
        if not remote:
            raise click.UsageError("", click.get_current_context())
        output = node.run(remote, PLAY_SECONDS)
        session.document |= {"node": name, **asdict(output)}
        session.exit_code = output.exit
        return "ok"
    node.connect()  # ssh's own failure would be exit 255, which reads as the command's.
    node.close()
    # No shared master: a lab command in another terminal would close it under the user.
    argv = [
        "ssh",
        "-F",
        str(stand.folder.ssh_config),
        "-o",
        "ControlPath=none",
        "-o",
        "LogLevel=ERROR",
    ]
    argv += ["-t"] if sys.stdin.isatty() and sys.stdout.isatty() else []
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    return os.execv(processes.require_ssh(), [*argv, "--", name, *([remote] if remote else [])])
