"""What all commands share: their options, and click in two languages."""

import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from lab.core import deadlines, i18n, terminal
from lab.core.errors import BadInput
from lab.core.i18n import t
from lab.core.limits import PROJECT_SECONDS, SYSTEM_NAMES
from lab.core.result import Result
from lab.core.session import Session

Function = Callable[..., Result]
Decorator = Callable[[Function], Function]


class Reply(Result, Exception):
    """Help or the version, which end the parsing where they stand."""

    def __init__(self, fields: dict[str, Any], text: str) -> None:
        self._fields = fields
        self._text = text

    def fields(self) -> dict[str, Any]:
        return self._fields

    def lines(self, width: int) -> list[str]:
        return self._text.splitlines()


def speak(language: str) -> None:
    try:
        "я".encode(sys.stdout.encoding)
    except UnicodeEncodeError:  # English is better than rows of question marks.
        language = "en"
    i18n.language = language


def guess_options(session: Session) -> None:
    """After a usage error click has applied no options, yet the error has to honour these."""
    session.json = "--json" in session.arguments
    if match := re.search(r"--lang[ =](en|ru)\b", " ".join(session.arguments)):
        speak(match[1])


def _apply(ctx: click.Context, option: click.Parameter, value: Any) -> None:
    session: Session = ctx.obj
    if value is None or value is False:
        return
    if option.name == "lang":
        speak(value)
    elif option.name == "stand":
        session.chosen_stand = value
    elif option.name == "json":
        session.json = True
    elif option.name == "verbose":
        session.verbose, terminal.animate = True, False
    else:
        text = ctx.get_help()
        raise Reply({"help": text}, text)


def shared_options() -> list[click.Parameter]:
    def shared(*names: str, **settings: Any) -> click.Option:
        return click.Option(names, expose_value=False, callback=_apply, **settings)

    return [
        shared("--lang", type=click.Choice(i18n.LANGUAGES), is_eager=True, help="help.option_lang"),
        shared("--stand", metavar="NAME", help="help.option_stand"),
        shared("--json", is_flag=True, is_eager=True, help="help.option_json"),
        shared("-v", "--verbose", is_flag=True, help="help.option_verbose"),
        shared("-h", "--help", is_flag=True, help="help.option_help"),
    ]


def together(*decorators: Decorator) -> Decorator:
    def decorate(function: Function) -> Function:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def seconds_option(default: int, most: int, help_key: str) -> Decorator:
    return click.option(
        "--timeout", metavar="SECONDS", type=click.IntRange(1, most), default=default, help=help_key
    )


def repeatable(*names: str, metavar: str, help_key: str) -> Decorator:
    return click.option(*names, metavar=metavar, multiple=True, help=help_key)


def _require_text(ctx: click.Context, _: click.Parameter, values: tuple[str, ...]) -> Any:
    """An unset shell variable gives an empty glob, which would excuse everything."""
    if not all(map(str.strip, values)):
        raise click.BadParameter("", ctx)
    return values


def _choose_system(ctx: click.Context, _: click.Parameter, name: str | None) -> None:
    if name:
        os.environ["LAB_OS"] = name


os_option = click.option(
    "--os",
    metavar="NAME",
    type=click.Choice(SYSTEM_NAMES),
    expose_value=False,
    callback=_choose_system,
    help="help.option_os",
)
light_option = click.option("--light", is_flag=True, help="help.option_light")
junit_option = click.option("--junit", metavar="FILE", type=Path, help="help.option_junit")
keep_option = click.option("--keep", is_flag=True, help="help.option_keep")
ignore_option = click.option(
    "--ignore", metavar="GLOB", multiple=True, callback=_require_text, help="help.option_ignore"
)
inventory_option = repeatable(
    "-i", "--inventory", "inventories", metavar="FILE", help_key="help.option_hosts"
)
# Of every command that takes the user's own playbook.
project_options = together(
    inventory_option,
    repeatable("--group", "groups", metavar="NAME=NODES", help_key="help.option_group"),
    repeatable("-e", "--extra-vars", metavar="KEY=VALUE", help_key="help.option_extra_vars"),
    repeatable("--skip-tags", metavar="TAGS", help_key="help.option_skip_tags"),
    repeatable(
        "--vault-password-file",
        "vault_password_files",
        metavar="FILE",
        help_key="help.option_vault_file",
    ),
    click.option("-J", "--ask-vault-pass", is_flag=True, help="help.option_ask_vault_pass"),
    seconds_option(PROJECT_SECONDS, 3600, "help.option_timeout"),
    light_option,
    os_option,
)


def _help_key(ctx: click.Context) -> str:
    return f"help.{'_'.join(ctx.command_path.split())}"


class Command(click.Command):
    """Its help, and an option's `help=`, are keys in messages/help.toml."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        kwargs["add_help_option"] = False
        super().__init__(*args, **kwargs)

    def format_help(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections = self.sections(ctx)
        usage = ["COMMAND", "[OPTIONS]"] if sections else ["[OPTIONS]"]
        option_rows = []
        for parameter in self.params:
            if isinstance(parameter, click.Argument):
                usage.append(parameter.make_metavar(ctx))
            elif isinstance(parameter, click.Option) and parameter.help:
                option_rows.append(_option_row(ctx, parameter))
        formatter.write_usage(ctx.command_path, " ".join(usage), prefix=f"{t('help.usage')}: ")
        formatter.write_paragraph()
        formatter.write_text(t(_help_key(ctx)))
        for heading, names in sections.items():
            rows = []
            for name in names:
                rows.append((name.ljust(10), t(f"{_help_key(ctx)}_{name}").partition("\n")[0]))
            with formatter.section(t(heading)):
                formatter.write_dl(rows)
        with formatter.section(t("help.options")):
            formatter.write_dl(option_rows)

    def sections(self, ctx: click.Context) -> dict[str, list[str]]:
        return {}

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.allow_extra_args = True  # So that the lab words the error.
        rest = super().parse_args(ctx, args)
        if rest and not isinstance(self, click.Group):
            raise BadInput("cli.extra", words=" ".join(rest), command=ctx.command_path)
        return rest

    def invoke(self, ctx: click.Context) -> Any:
        if not isinstance(self, click.Group):
            deadlines.slowness()  # A wrong value is refused before any work.
        return super().invoke(ctx)


def _option_row(ctx: click.Context, option: click.Option) -> tuple[str, str]:
    names = ", ".join(option.opts)
    shown = names if option.is_flag else f"{names} {option.make_metavar(ctx)}"
    return shown, t(str(option.help), default=option.default)


class Group(Command, click.Group):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        kwargs["no_args_is_help"] = False
        super().__init__(*args, **kwargs)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def sections(self, ctx: click.Context) -> dict[str, list[str]]:
        return {"help.commands": self.list_commands(ctx)}

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, args or ["--help"])

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        command = self.get_command(ctx, args[0])
        if not command:
            from lab.core.suggest import nearest

            guess_options(ctx.obj)
            suggestion = nearest(args[0], self.list_commands(ctx))
            raise BadInput(
                "cli.no_command", name=args[0], nearest=suggestion, command=ctx.command_path
            )
        return args[0], command, args[1:]


def command(name: str, **settings: Any) -> Callable[[Function], click.Command]:
    """A command whose function takes the session first and returns a result."""

    def decorate(function: Function) -> click.Command:
        settings.setdefault("cls", Command)
        new_command: click.Command = click.command(name, **settings)(click.pass_obj(function))
        new_command.params += shared_options()
        return new_command

    return decorate


def usage_error(error: click.UsageError) -> BadInput:
    path = error.ctx.command_path if error.ctx else "lab"
    if isinstance(error, click.NoSuchOption):
        return BadInput("cli.no_option", name=error.option_name, command=path)
    if isinstance(error, click.BadOptionUsage):
        return BadInput("cli.option_value", name=error.option_name, command=path)
    if not (isinstance(error, click.BadParameter) and error.param):
        return BadInput("cli.incomplete", command=path)
    parameter, kind = error.param, error.param.type
    name = (
        parameter.opts[-1] if isinstance(parameter, click.Option) else parameter.human_readable_name
    )
    if isinstance(error, click.MissingParameter):
        return BadInput("cli.missing", name=name, command=path)
    if isinstance(kind, click.IntRange):
        return BadInput("cli.need_number", name=name, least=kind.min, most=kind.max)
    if isinstance(kind, click.Choice):
        return BadInput("cli.need_choice", name=name, choices=", ".join(kind.choices))
    return BadInput("cli.option_value", name=name, command=path)


class WithProgram(Command):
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
