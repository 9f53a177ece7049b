"""`lab list` and `lab run`, and the showing of a running scenario."""

import shlex
from collections.abc import Iterable
from pathlib import Path

import click

from lab.base import assets, terminal
from lab.base.i18n import t
from lab.cli.base import Session, command
from lab.render import layout
from lab.render.steps import scenario_json, step_lines
from lab.scenario import load, running
from lab.scenario.judge import Verdict, worst
from lab.scenario.load import Scenario
from lab.scenario.running import StepResult
from lab.stand.lifecycle import locked_stand


def show_run(
    session: Session, scenario: Scenario, results: Iterable[StepResult]
) -> list[StepResult]:
    """Show each step as it ends. The document keeps them even if a later one raises."""
    done: list[StepResult] = []
    try:
        for result in results:
            done.append(result)
            session.show(step_lines(result, terminal.width()))
    finally:
        session.document.setdefault("scenarios", []).append(scenario_json(scenario, done))
    return done


def show_title(session: Session, scenario: Scenario, *notes: str) -> None:
    title = layout.wrap(
        f"{scenario.name}: {scenario.definition.title}", terminal.width(), style="bold"
    )
    own = assets.lesson_folder()
    if own and scenario.folder.is_relative_to(own / "demo"):
        notes = (t("scenario.own_files", path=own / "demo"), *notes)
    session.show([*title, *notes, ""])


def closing(scenario: Scenario, done: list[StepResult]) -> list[str]:
    verdict = running.verdict_of(done)
    odd = ", ".join(str(place) for place, each in enumerate(done, 1) if each.verdict != "match")
    key = "scenario.closing_other" if odd else "scenario.closing_match"
    return layout.verdict(verdict, t(key, name=scenario.name, steps=odd), terminal.width())


def run_scenarios(session: Session, scenarios: list[Scenario]) -> Verdict:
    for scenario in scenarios:
        running.require_programs(scenario)
    session.document["stand"] = session.stand
    verdicts = []
    with locked_stand(session.stand) as stand:
        for scenario in scenarios:
            preamble = f'eval "$(lab status{session.stand_option} --env)"'
            if scenario.home != Path.cwd():
                preamble += f" && cd {shlex.quote(str(scenario.home))}"
            show_title(session, scenario, f"{t('scenario.paste')} {preamble}")
            done = show_run(session, scenario, running.run(stand, scenario, session.verbose))
            session.show([*closing(scenario, done), ""])
            verdicts.append(running.verdict_of(done))
    session.show([t("scenario.left_running", option=session.stand_option)])
    return worst(verdicts)


def show_list(session: Session, kind: str, hint: str) -> None:
    found = load.listed(kind)
    titles = {each.name: str(each.definition.title) for each in found}
    session.document[kind] = [
        {"name": e.name, "title": titles[e.name], "path": str(e.folder)} for e in found
    ]
    session.show([*layout.columns(list(titles.items())), "", hint])


@command("list")
def list_command(session: Session) -> str:
    show_list(session, "scenarios", t("scenario.run_hint"))
    return "ok"


@command("run")
@click.option("--validate", is_flag=True, help="validate")
@click.argument("names", metavar="NAME|PATH...", nargs=-1, required=True)
def run_command(session: Session, validate: bool, names: tuple[str, ...]) -> str:
    scenarios = [load.find(name) for name in names]
    if not validate:
        return run_scenarios(session, scenarios)
    counts = [(each, len(each.definition.steps)) for each in scenarios]
    session.show(t("scenario.valid", path=each.name, count=count) for each, count in counts)
    session.document["scenarios"] = [
        {"name": each.name, "path": str(each.folder), "status": "ok"} for each in scenarios
    ]
    return "ok"
