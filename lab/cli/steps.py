"""The lesson's five experiments, three of which also take the user's own playbook."""

from pathlib import Path
from typing import Any

import click

from lab.base.errors import BadInput
from lab.cli.base import Session, command
from lab.cli.playbook import playbook_options
from lab.cli.scenarios import run_scenarios
from lab.scenario import load


def _require(option: str, **dependents: object) -> None:
    """Options that mean nothing without another are refused, not silently dropped."""
    context = click.get_current_context()
    for parameter in context.command.params:
        source = context.get_parameter_source(parameter.name or "")
        if parameter.name in dependents and source == click.core.ParameterSource.COMMANDLINE:
            raise BadInput("cli.only_with", name=parameter.opts[-1], other=option)


def _with_proof(name: str) -> click.Command:
    @command(name)
    @click.option("--playbook", metavar="FILE", type=Path, help="playbook")
    @playbook_options
    @click.option("--keep", is_flag=True, help="keep")
    def lesson_step(session: Session, playbook: Path | None, **options: Any) -> str:
        if playbook:
            from lab.cli.proofs import prove

            return prove(session, name, playbook, **options)
        _require("--playbook", **options)
        return run_scenarios(session, [load.find(name)])

    if name != "converge":
        lesson_step.params.insert(
            1, click.Option(["--ignore"], metavar="GLOB", multiple=True, help="ignore")
        )
    return lesson_step


converge_command = _with_proof("converge")
idempotent_command = _with_proof("idempotent")
check_command = _with_proof("check")


@command("drift")
def drift_command(session: Session) -> str:
    return run_scenarios(session, [load.find("drift")])


@command("scale")
@click.option("--nodes", metavar="N,N...", help="sizes")
@click.option("--repeat", metavar="N", type=click.IntRange(1, 100), help="repeat")
@click.option("--plot", metavar="FILE", type=Path, help="plot")
def scale_command(
    session: Session, nodes: str | None, repeat: int | None, plot: Path | None
) -> str:
    if nodes is None and not (repeat or plot):
        return run_scenarios(session, [load.find("scale")])
    from lab.cli.sweep import sweep

    return sweep(session, "3" if nodes is None else nodes, repeat or 3, plot)
