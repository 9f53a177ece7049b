"""The section Practice of `lab --help`."""

from pathlib import Path
from typing import Any

import click

from lab.cli.parsing import (
    Group,
    command,
    ignore_option,
    keep_option,
    project_options,
    seconds_option,
    shared_options,
)
from lab.core.errors import BadInput
from lab.core.limits import CLAIMS, MAX_NODES, PROBE_SECONDS
from lab.core.result import Result
from lab.core.session import Session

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
    from lab.playbook import project, prove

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
    from lab.audit import run

    options = run.Options(**given)
    if not options.inventories and (options.limit or options.ask_become_pass):
        raise BadInput("cli.only_with", name="--limit" if options.limit else "-K", other="-i")
    return run.audit(session, options)


@command("list")
def _list(session: Session) -> Result:
    from lab.homework.progress import list_all

    return list_all()


@command("start")
@click.argument("name", metavar="NAME")
@click.argument("folder", metavar="[DIR]", type=Path, required=False)
def _start(session: Session, name: str, folder: Path | None) -> Result:
    from lab.homework.progress import start

    return start(name, folder)


@command("hint")
@click.argument("folder", metavar="[DIR]", type=Path, default=".")
def _hint(session: Session, folder: Path) -> Result:
    from lab.homework.progress import hint

    return hint(folder)


@command("grade")
@click.argument("folder", metavar="[DIR|ZIP]", type=Path, required=False)
@click.option("--exercise", metavar="NAME|PATH", help="help.option_exercise")
@click.option("--isolated", is_flag=True, help="help.option_isolated")
@click.option(
    "--timeout", metavar="SECONDS", type=click.IntRange(1, 3600), help="help.option_answer_timeout"
)
@keep_option
@_junit_option
@click.option("--class", "inbox", metavar="DIR|ZIP", type=Path, help="help.option_class")
@click.option(
    "--layout", type=click.Choice(["plain", "moodle", "canvas"]), help="help.option_layout"
)
@click.option("--jobs", metavar="N", type=click.IntRange(1, 32), help="help.option_jobs")
@click.option("--csv", metavar="FILE", type=Path, help="help.option_csv")
@click.option("--column", metavar="NAME", help="help.option_column")
@click.option("--feedback", metavar="DIR", type=Path, help="help.option_feedback")
@click.option("--shard", metavar="K/N", help="help.option_shard")
@click.option("--results", metavar="DIR", type=Path, help="help.option_results")
def _grade(session: Session, exercise: str | None, timeout: int | None, **given: Any) -> Result:
    from lab.homework import classroom, grade

    of_one = {name: given.pop(name) for name in ("folder", "keep", "junit")}
    is_isolated = given.pop("isolated")  # A class always is.
    if not given["inbox"]:
        for name in filter(given.get, given):
            raise BadInput("cli.only_with", name=f"--{name}", other="--class")
        of_one["folder"] = of_one["folder"] or Path()
        options = grade.Options(exercise=exercise, isolated=is_isolated, timeout=timeout, **of_one)
        return grade.grade(session, options)
    for name in filter(of_one.get, of_one):
        raise BadInput("exercise.not_for_class", name="DIR" if name == "folder" else f"--{name}")
    if not exercise:
        raise BadInput("cli.only_with", name="--class", other="--exercise")
    if given["column"] and not given["csv"]:
        raise BadInput("cli.only_with", name="--column", other="--csv")
    return classroom.grade(session, classroom.Options(exercise=exercise, timeout=timeout, **given))


@command("test")
@click.argument("name", metavar="DIR")
def _test(session: Session, name: str) -> Result:
    from lab.homework.authoring import test

    return test(session, name)


@command("pack")
@click.argument("name", metavar="DIR")
@click.argument("path", metavar="FILE.zip", type=Path)
def _pack(session: Session, name: str, path: Path) -> Result:
    from lab.homework.authoring import pack

    return pack(name, path)


@command("try")
@click.argument("folder", metavar="[DIR]", type=Path, default=".")
def _try(session: Session, folder: Path) -> Result:
    from lab.homework.trying import prepare

    return prepare(session, folder)


exercise_command = Group(
    "exercise", [_list, _start, _try, _hint, _grade, _test, _pack], params=shared_options()
)
