"""The options of every command that takes the user's own playbook."""

from collections.abc import Callable

import click

from lab.base.errors import BadInput
from lab.base.limits import PLAY_SECONDS


def _refuse_inventory(ctx: click.Context, _: click.Parameter, value: str | None) -> None:
    if value is not None:
        raise BadInput("play.no_inventory")


def playbook_options(function: Callable[..., str]) -> Callable[..., str]:
    for option in (
        click.option("-i", "--inventory", expose_value=False, callback=_refuse_inventory),
        click.option(
            "--timeout",
            metavar="SECONDS",
            type=click.IntRange(1, 3600),
            default=PLAY_SECONDS,
            help="timeout",
        ),
        click.option("-e", "--extra-vars", metavar="KEY=VALUE", multiple=True, help="extra_vars"),
        click.option("--group", "groups", metavar="NAME=NODES", multiple=True, help="group"),
    ):
        function = option(function)
    return function
