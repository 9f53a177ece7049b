"""The command line: one run, from the arguments to an exit code. Commands load on demand."""

import errno
import importlib
import io
import os
import sys

import click

from lab import __version__
from lab.base import i18n, interrupt
from lab.base.errors import BadInput, CannotMeasure, LabError
from lab.base.i18n import t
from lab.cli.base import Group, Session, shared_options, usage_error

# Each command's module in this package, under the headings of `lab --help`.
COMMANDS = {
    "lesson": {
        **dict.fromkeys(("drift", "converge", "idempotent", "check", "scale"), "steps"),
        "clean": "clean",
        **dict.fromkeys(("list", "run"), "scenarios"),
        "init": "folders",
    },
    "stand": {
        **dict.fromkeys(("up", "status"), "stand"),
        "ssh": "ssh",
        "play": "play",
        "doctor": "doctor",
    },
    "practice": {"audit": "audit", "exercise": "exercise"},
    "instructor": {"lesson": "lesson", "new": "folders"},
}
EXIT_CODES = {"ok": 0, "match": 0, "mismatch": 1, "invalid": 2, "unmeasured": 3}
BROKEN_PIPE = 141


class Root(Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for section in COMMANDS.values() for name in section]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for section in COMMANDS.values():
            if cmd_name in section:
                if sys.platform == "win32":
                    raise CannotMeasure("cli.windows")
                module = importlib.import_module(f"lab.cli.{section[cmd_name]}")
                command: click.Command = getattr(module, f"{cmd_name}_command")
                return command
        return None

    def sections(self, ctx: click.Context) -> dict[str, list[str]]:
        return {f"help.section_{name}": list(section) for name, section in COMMANDS.items()}


def _print_version(ctx: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted:
        ctx.obj.show([f"cm-lab {__version__}"])
        ctx.obj.document["version"] = __version__
        ctx.exit()


def run(arguments: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    session = Session(arguments)
    session.speak(i18n.from_environment(os.environ))
    try:
        status = _dispatch(session)
    except BrokenPipeError:
        return BROKEN_PIPE
    except (Exception, KeyboardInterrupt) as error:
        if interrupt.requested or isinstance(error, KeyboardInterrupt):
            print(f"\n{t('cli.interrupted')}", file=sys.stderr)
            session.finish("interrupted")
            return interrupt.EXIT_CODE
        if os.environ.get("LAB_DEBUG"):
            raise
        status = _report(session, _explained(session, error))
    session.finish(status)
    return session.exit_code or EXIT_CODES[status]


def _dispatch(session: Session) -> str:
    version = click.Option(
        ["--version"], is_flag=True, expose_value=False, callback=_print_version, help="version"
    )
    root = Root("lab", params=[version, *shared_options()])
    try:
        with root.make_context("lab", list(session.arguments), obj=session) as context:
            return str(root.invoke(context))
    except click.exceptions.Exit:
        return "ok"


def _explained(session: Session, error: BaseException) -> LabError:
    if isinstance(error, LabError):
        return error
    if isinstance(error, click.UsageError):
        session.guess_options()
        return usage_error(error)
    if isinstance(error, OSError):
        where = error.filename or os.environ.get("LAB_STATE_DIR") or "/tmp"
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            return CannotMeasure("cli.disk_full", path=where)
        if isinstance(error, FileNotFoundError) and not os.stat(os.curdir).st_nlink:  # noqa: PTH116
            return BadInput("cli.no_folder")
        if error.filename:
            return BadInput("files.unreadable", path=where, reason=error.strerror)
    return CannotMeasure("cli.bug", f"{type(error).__name__}: {error}")


def _report(session: Session, error: LabError) -> str:
    from lab.base import terminal

    terminal.note(f"lab: {error}")
    session.document["error"] = {"code": error.key, "message": str(error)}
    return error.status
