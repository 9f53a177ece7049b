"""The section Practice of `lab --help`."""

from pathlib import Path
from typing import Any

import click

from lab.base.errors import BadInput
from lab.base.limits import CLAIMS, MAX_NODES, PROBE_SECONDS
from lab.cli.parsing import (
    Group,
    command,
    ignore_option,
    keep_option,
    project_options,
    seconds_option,
    shared_options,
)
from lab.features.result import Result
from lab.features.session import Session

_junit_option = click.option("--junit", metavar="FILE", type=Path, help="help.option_junit")


@command("prove")
@click.argument("playbook", metavar="FILE", type=Path)
@click.option(
    "--nodes", metavar="N", type=click.IntRange(1, MAX_NODES), help="help.option_prove_nodes"
)
@click.option(
    "--skip", metavar="CLAIM", type=click.Choice(CLAIMS), multiple=True, help="help.option_skip"
)
@click.option("--thorough", is_flag=True, help="help.option_thorough")
@_junit_option
@ignore_option
@keep_option
@project_options
def prove_command(session: Session, playbook: Path, **given: Any) -> Result:
    from lab.features.playbook import project, prove

    options = prove.Options(
        *map(given.pop, ("nodes", "skip", "junit", "ignore", "keep", "thorough"))
    )
    return prove.prove(session, project.Options(playbook, **given), options)


@command("audit")
@click.option(
    "-i",
    "--inventory",
    "inventories",
    metavar="INVENTORY",
    multiple=True,
    help="help.option_inventory",
)
@click.option("-l", "--limit", metavar="PATTERN", help="help.option_limit")
@click.option("-b", "--become", is_flag=True, help="help.option_become")
@click.option("-K", "--ask-become-pass", is_flag=True, help="help.option_ask_become_pass")
@click.option("--probe", "probes", metavar="NAME=COMMAND", multiple=True, help="help.option_probe")
@click.option(
    "--probes", "probe_files", metavar="FILE", type=Path, multiple=True, help="help.option_probes"
)
@seconds_option(PROBE_SECONDS, 600, "help.option_probe_timeout")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "markdown"]),
    default="text",
    help="help.option_format",
)
@click.option("--save", metavar="FILE", type=Path, help="help.option_save")
@click.option("--baseline", metavar="FILE", type=Path, help="help.option_baseline")
def audit_command(session: Session, **given: Any) -> Result:
    from lab.features.audit import run

    options = run.Options(**given)
    if not options.inventories and (options.limit or options.ask_become_pass):
        raise BadInput("cli.only_with", name="--limit" if options.limit else "-K", other="-i")
    return run.audit(session, options)


@command("list")
def _list(session: Session) -> Result:
    from lab.features.exercise.folder import list_all

    return list_all()


@command("start")
@click.argument("name", metavar="NAME")
@click.argument("folder", metavar="[DIR]", type=Path, required=False)
def _start(session: Session, name: str, folder: Path | None) -> Result:
    from lab.features.exercise.folder import start

    return start(name, folder)


@command("hint")
@click.argument("folder", metavar="[DIR]", type=Path, default=".")
def _hint(session: Session, folder: Path) -> Result:
    from lab.features.exercise.folder import hint

    return hint(folder)


@command("grade")
@click.argument("folder", metavar="[DIR]", type=Path, default=".")
@click.option("--exercise", metavar="NAME|PATH", help="help.option_exercise")
@keep_option
@_junit_option
def _grade(session: Session, **options: Any) -> Result:
    from lab.features.exercise import grading

    return grading.grade(session, grading.Options(**options))


@command("try")
@click.argument("folder", metavar="[DIR]", type=Path, default=".")
def _try(session: Session, folder: Path) -> Result:
    from lab.features.exercise.trying import prepare

    return prepare(session, folder)


exercise_command = Group("exercise", [_list, _start, _try, _hint, _grade], params=shared_options())
