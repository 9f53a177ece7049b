"""The command line: one run, from the arguments to an exit code. Commands load on demand."""

import contextlib
import errno
import importlib
import io
import os
import sys
from typing import Any

import click

from lab import __version__
from lab.cli.parsing import Group, Reply, guess_options, shared_options, speak, usage_error
from lab.core import i18n, interrupt, terminal
from lab.core.errors import BadInput, CannotMeasure, LabError
from lab.core.limits import ANSIBLE_TOOLS
from lab.core.result import Result, Unfinished
from lab.core.session import Session
from lab.core.verdict import Verdict

# The sections of `lab --help`.
SECTIONS = {
    "experiments": "drift converge idempotent check scale clean list run init",
    "stand": "up status ssh play exec forward doctor",
    "practice": "learn exercise prove audit",
    "instructor": "lesson new",
}
# A command is in the module of its own name, unless it shares one of these.
SHARED_MODULES = {
    **dict.fromkeys(("drift", "converge", "idempotent", "check", "scale"), "experiments"),
    **dict.fromkeys(("list", "run", "init", "new"), "scenarios"),
    "status": "up",
    "forward": "ssh",
}
BROKEN_PIPE = 141


class Root(Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return " ".join(SECTIONS.values()).split()

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in self.list_commands(ctx):
            if sys.platform == "win32":
                raise CannotMeasure("cli.windows")
            module = importlib.import_module(f"lab.cli.{SHARED_MODULES.get(cmd_name, cmd_name)}")
            command: click.Command = getattr(module, f"{cmd_name}_command")
            return command
        if f"ansible-{cmd_name}" in ANSIBLE_TOOLS or cmd_name in ANSIBLE_TOOLS:
            guess_options(ctx.obj)
            tool = cmd_name if cmd_name in ANSIBLE_TOOLS else f"ansible-{cmd_name}"
            raise BadInput("cli.use_exec", name=cmd_name, tool=tool)
        return None

    def sections(self, ctx: click.Context) -> dict[str, list[str]]:
        return {f"help.section_{section}": names.split() for section, names in SECTIONS.items()}


class Failure(Result):
    """An error, or with none a Ctrl-C, and whatever had been measured by then."""

    def __init__(self, error: LabError | None, unfinished: Unfinished | None) -> None:
        self.error = error
        self.unfinished = unfinished

    @property
    def verdict(self) -> Verdict:
        if not self.error:
            return Verdict.INTERRUPTED
        return Verdict.INVALID if isinstance(self.error, BadInput) else Verdict.UNMEASURED

    def fields(self) -> dict[str, Any]:
        fields = self.unfinished.so_far.fields() if self.unfinished else {}
        if self.error:
            fields["error"] = {"code": self.error.key, "message": str(self.error)}
        return fields

    def lines(self, width: int) -> list[str]:
        if self.unfinished and self.unfinished.is_whole:
            return self.unfinished.so_far.lines(width)
        return []


def run(arguments: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    session = Session(arguments)
    speak(i18n.from_environment(os.environ))
    try:
        with session.at_exit:
            return _print(session, _dispatch(session))
    except (Exception, KeyboardInterrupt) as error:
        return _fail(session, error)


def _reply_with_version(ctx: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted:
        raise Reply({"version": __version__}, f"cm-lab {__version__}")


def _dispatch(session: Session) -> Result:
    version = click.Option(
        ["--version"],
        is_flag=True,
        expose_value=False,
        callback=_reply_with_version,
        help="help.option_version",
    )
    root = Root("lab", params=[version, *shared_options()])
    try:
        with root.make_context("lab", list(session.arguments), obj=session) as context:
            result: Result = root.invoke(context)
            return result
    except Reply as reply:
        return reply


def _print(session: Session, result: Result) -> int:
    if session.json:
        import json

        terminal.show([json.dumps(result.document(), indent=2)])
    else:
        terminal.show(result.lines(terminal.width()))
    return result.finish()


def _fail(session: Session, error: BaseException) -> int:
    unfinished = error if isinstance(error, Unfinished) else None
    cause = unfinished.cause if unfinished else error
    if isinstance(cause, BrokenPipeError):
        return BROKEN_PIPE
    if interrupt.requested or isinstance(cause, KeyboardInterrupt):
        failure, words = Failure(None, unfinished), interrupt.interrupt_message()
    elif os.environ.get("LAB_DEBUG"):
        raise cause
    else:
        explained = explain(session, cause)
        failure, words = Failure(explained, unfinished), f"lab: {explained}"
    with contextlib.suppress(OSError, CannotMeasure):
        _print(session, failure)
    with contextlib.suppress(OSError):  # A crash here would exit 1, which means drift.
        terminal.note(words)
    return failure.verdict.exit_code


def explain(session: Session, error: BaseException) -> LabError:
    if isinstance(error, LabError):
        return error
    if isinstance(error, click.UsageError):
        guess_options(session)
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
