"""The section Stand of `lab --help`."""

from pathlib import Path
from typing import Any

import click

from lab.cli.parsing import Command, command, light_option, project_options
from lab.core.limits import MAX_NODES
from lab.core.result import Result
from lab.core.session import Session


@command("up")
@click.option("--nodes", metavar="N", type=click.IntRange(1, MAX_NODES), help="help.option_nodes")
@light_option
def up_command(session: Session, nodes: int | None, light: bool) -> Result:
    from lab.cli.up import up

    return up(session, nodes, light)


@command("status")
@click.option("--env", "as_shell", is_flag=True, help="help.option_env")
def status_command(session: Session, as_shell: bool) -> Result:
    from lab.cli.up import status

    return status(session, as_shell)


class _WithProgram(Command):
    """Our options stand before CMD; from its first word on, all is CMD's."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        words = 0
        for index, word in enumerate(args):
            if word == "--":
                break
            is_value = index > 0 and args[index - 1] in ("--lang", "--stand")
            words += not (word.startswith("-") or is_value)
            if words == sum(isinstance(each, click.Argument) for each in self.params):
                return super().parse_args(ctx, [*args[:index], "--", *args[index:]])
        return super().parse_args(ctx, args)


@command("ssh", cls=_WithProgram)
@click.argument("name", metavar="NODE")
@click.argument("words", metavar="[CMD]...", nargs=-1)
def ssh_command(session: Session, name: str, words: tuple[str, ...]) -> Result:
    from lab.cli.ssh import ssh

    return ssh(session, name, words)


@command("play")
@click.argument("playbook", metavar="FILE", type=Path)
@click.option("-C", "--check", is_flag=True, help="help.option_check")
@click.option("-D", "--diff", is_flag=True, help="help.option_diff")
@click.option("-b", "--become", is_flag=True, help="help.option_become")
@click.option("-t", "--tags", metavar="TAGS", multiple=True, help="help.option_tags")
@click.option("-l", "--limit", metavar="PATTERN", help="help.option_limit")
@project_options
def play_command(session: Session, playbook: Path, limit: str | None, **options: Any) -> Result:
    from lab.playbook.play import play
    from lab.playbook.project import Options, Project

    flags = []
    for name in ("check", "diff", "become"):
        if options.pop(name):
            flags.append(f"--{name}")
    flags += [f"--tags={tag}" for tag in options.pop("tags")]
    flags += [f"--limit={limit}"] if limit else []
    return play(session, Project(Options(playbook, **options)), flags)


@command("exec", cls=_WithProgram)
@click.argument("words", metavar="CMD...", nargs=-1, required=True)
def exec_command(session: Session, words: tuple[str, ...]) -> Result:
    from lab.playbook.tools import execute

    return execute(session, words)


@command("forward")
@click.argument("name", metavar="NODE")
@click.argument("port", metavar="PORT", type=click.IntRange(1, 65535))
def forward_command(session: Session, name: str, port: int) -> Result:
    from lab.cli.ssh import forward

    return forward(session, name, port)


@command("doctor")
def doctor_command(session: Session) -> Result:
    from lab.cli.doctor import examine

    return examine(session)
