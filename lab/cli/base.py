"""What all commands share: their options, where results go, and click in two languages."""

import os
import re
import sys
from collections.abc import Callable, Iterable
from typing import Any

import click

from lab.base import i18n
from lab.base.errors import BadInput
from lab.base.i18n import t
from lab.base.limits import DEFAULT_STAND

JSON_FORMAT = 1


class Session:
    """A command both shows lines and fills `document`; only one of the two is printed."""

    def __init__(self, arguments: list[str]) -> None:
        self.arguments = arguments
        self.chosen_stand = os.environ.get("LAB_STAND") or DEFAULT_STAND
        self.json = False
        self.verbose = False
        self.document: dict[str, Any] = {}
        self.exit_code = 0  # Only `lab ssh` has codes of its own.

    @property
    def stand(self) -> str:
        # The name goes into container names and a socket path. Only temporary stands have a dot.
        if not re.fullmatch(r"[a-zA-Z0-9][\w-]{0,23}(-tmp\.[0-9a-f]{6})?", self.chosen_stand, re.A):
            raise BadInput("cli.bad_stand", name=self.chosen_stand)
        return self.chosen_stand

    @property
    def stand_option(self) -> str:
        """What a suggested command needs, to reach the same stand from the user's shell."""
        usual = os.environ.get("LAB_STAND") or DEFAULT_STAND
        return "" if self.stand == usual else f" --stand {self.stand}"

    def speak(self, language: str) -> None:
        try:
            "я".encode(sys.stdout.encoding)
        except UnicodeEncodeError:  # English is better than rows of question marks.
            language = "en"
        i18n.language = language

    def guess_options(self) -> None:
        """After a usage error click has applied no options, yet the error has to honour these."""
        self.json = "--json" in self.arguments
        if found := re.search(r"--lang[ =](en|ru)\b", " ".join(self.arguments)):
            self.speak(found[1])

    def show(self, lines: Iterable[str]) -> None:
        from lab.base import terminal

        if not self.json:
            terminal.show(lines)

    def as_json(self, status: str) -> dict[str, Any]:
        return {"format": JSON_FORMAT, "status": status, **self.document}

    def finish(self, status: str) -> None:
        if self.json:
            import json

            print(json.dumps(self.as_json(status), indent=2))


def _apply(ctx: click.Context, option: click.Parameter, value: Any) -> None:
    session: Session = ctx.obj
    if value is None or value is False:
        return
    if option.name == "lang":
        session.speak(value)
    elif option.name == "stand":
        session.chosen_stand = value
    elif option.name == "json":
        session.json = True
    elif option.name == "verbose":
        from lab.base import terminal

        session.verbose, terminal.animate = True, False
    else:
        session.document["help"] = ctx.get_help()
        if not session.json:
            print(session.document["help"])
        ctx.exit()


def shared_options() -> list[click.Parameter]:
    def shared(*names: str, **settings: Any) -> click.Option:
        return click.Option(names, expose_value=False, callback=_apply, **settings)

    return [
        shared("--lang", type=click.Choice(i18n.LANGUAGES), is_eager=True, help="lang"),
        shared("--stand", metavar="NAME", help="stand"),
        shared("--json", is_flag=True, is_eager=True, help="json"),
        shared("-v", "--verbose", is_flag=True, help="verbose"),
        shared("-h", "--help", is_flag=True, help="help"),
    ]


def _help_key(ctx: click.Context) -> str:
    return "help." + "_".join(ctx.command_path.split())


class Command(click.Command):
    """Its help, and an option's `help=`, are keys in messages/help.toml."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        kwargs["add_help_option"] = False
        super().__init__(*args, **kwargs)

    def format_help(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        pieces = [
            each.make_metavar(ctx) for each in self.params if isinstance(each, click.Argument)
        ]
        sections = self.sections(ctx)
        usage = " ".join([*(["COMMAND"] if sections else []), "[OPTIONS]", *pieces])
        formatter.write_usage(ctx.command_path, usage, prefix=f"{t('help.usage')}: ")
        formatter.write_paragraph()
        formatter.write_text(t(_help_key(ctx)))
        for heading, names in sections.items():
            with formatter.section(t(heading)):
                about = (t(f"{_help_key(ctx)}_{name}").partition("\n")[0] for name in names)
                formatter.write_dl(
                    [(name.ljust(10), line) for name, line in zip(names, about, strict=True)]
                )
        options = [each for each in self.params if isinstance(each, click.Option) and each.help]
        with formatter.section(t("help.options")):
            formatter.write_dl([_option_row(ctx, option) for option in options])

    def sections(self, ctx: click.Context) -> dict[str, list[str]]:
        return {}

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.allow_extra_args = True  # So that the complaint is ours to word.
        rest = super().parse_args(ctx, args)
        if rest and not isinstance(self, click.Group):
            raise BadInput("cli.extra", words=" ".join(rest), command=ctx.command_path)
        return rest


def _option_row(ctx: click.Context, option: click.Option) -> tuple[str, str]:
    names = ", ".join(option.opts)
    shown = names if option.is_flag else f"{names} {option.make_metavar(ctx)}"
    return shown, t(f"help.option_{option.help}", default=option.default)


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
            from lab.base.suggest import nearest

            ctx.obj.guess_options()
            like = nearest(args[0], self.list_commands(ctx))
            raise BadInput("cli.no_command", name=args[0], nearest=like, command=ctx.command_path)
        return args[0], command, args[1:]


def command(name: str, **settings: Any) -> Callable[[Callable[..., str]], click.Command]:
    """A command whose function takes the session first and returns a status."""

    def decorate(function: Callable[..., str]) -> click.Command:
        settings.setdefault("cls", Command)
        made: click.Command = click.command(name, **settings)(click.pass_obj(function))
        made.params += shared_options()
        return made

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
