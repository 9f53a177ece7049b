"""The section Lesson of `lab --help`: the five experiments, and other scenarios."""

from pathlib import Path
from typing import Any

import click

from lab.cli.parsing import command, ignore_option, keep_option, project_options, together
from lab.core.errors import BadInput
from lab.core.result import Result
from lab.core.session import Session


def _run(session: Session, *names: str) -> Result:
    from lab.scenario import commands

    return commands.run(session, names)


def _refuse_without(option: str, dependents: list[str]) -> None:
    """Options that mean nothing without another are refused, not silently dropped."""
    context = click.get_current_context()
    for parameter in context.command.params:
        source = context.get_parameter_source(parameter.name or "")
        if parameter.name in dependents and source == click.core.ParameterSource.COMMANDLINE:
            raise BadInput("cli.only_with", name=parameter.opts[-1], other=option)


def _experiment_command(name: str) -> click.Command:
    @command(name)
    @click.option("--playbook", metavar="FILE", type=Path, help="help.option_playbook")
    @project_options
    @together(keep_option, *([] if name == "converge" else [ignore_option]))
    def experiment(session: Session, playbook: Path | None, **options: Any) -> Result:
        if not playbook:
            _refuse_without("--playbook", list(options))
            return _run(session, name)
        from lab.playbook import single_proof
        from lab.playbook.project import Options, Project

        keep, ignore = options.pop("keep"), options.pop("ignore", ())
        return single_proof.prove(
            session, name, Project(Options(playbook, **options)), keep, ignore
        )

    return experiment


converge_command = _experiment_command("converge")
idempotent_command = _experiment_command("idempotent")
check_command = _experiment_command("check")


@command("drift")
def drift_command(session: Session) -> Result:
    return _run(session, "drift")


@command("scale")
@click.option("--nodes", metavar="N,N...", help="help.option_sizes")
@click.option("--repeat", metavar="N", type=click.IntRange(1, 100), help="help.option_repeat")
@click.option("--plot", metavar="FILE", type=Path, help="help.option_plot")
def scale_command(
    session: Session, nodes: str | None, repeat: int | None, plot: Path | None
) -> Result:
    if nodes is None and not (repeat or plot):
        return _run(session, "scale")
    from lab.lessons.sweep import sweep

    return sweep(session, "3" if nodes is None else nodes, repeat or 3, plot)


@command("clean")
@click.option("--all", "everything", is_flag=True, help="help.option_all")
@click.option("--images", is_flag=True, help="help.option_images")
def clean_command(session: Session, everything: bool, images: bool) -> Result:
    from lab.cli.clean import clean

    return clean(session, everything, images)


@command("list")
def list_command(session: Session) -> Result:
    from lab.scenario import commands

    return commands.list_all()


@command("run")
@click.option("--validate", is_flag=True, help="help.option_validate")
@click.argument("names", metavar="NAME|PATH...", nargs=-1, required=True)
def run_command(session: Session, validate: bool, names: tuple[str, ...]) -> Result:
    from lab.scenario import commands

    return commands.validate(names) if validate else commands.run(session, names)


@command("init")
@click.argument("folder", metavar="DIR", type=Path)
def init_command(session: Session, folder: Path) -> Result:
    from lab.scenario import scaffold

    return scaffold.lesson_folder(folder)
