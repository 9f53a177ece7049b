"""`lab play`: the user's playbook on the nodes as they are."""

from pathlib import Path

import click

from lab.base import terminal
from lab.base.i18n import t
from lab.cli.base import Session, command
from lab.cli.playbook import playbook_options
from lab.facts.observation import RUN
from lab.features.playbook import findings, screen
from lab.features.playbook.project import Project
from lab.measure.ansible import on_stand
from lab.render import layout, plays
from lab.render.steps import observation_json
from lab.stand.lifecycle import locked_stand


@command("play")
@click.argument("playbook", metavar="FILE", type=Path)
@click.option("-C", "--check", is_flag=True, help="check")
@click.option("-D", "--diff", is_flag=True, help="diff")
@click.option("-b", "--become", is_flag=True, help="become")
@click.option("-t", "--tags", metavar="TAGS", multiple=True, help="tags")
@click.option("--skip-tags", metavar="TAGS", multiple=True, help="skip_tags")
@click.option("-l", "--limit", metavar="PATTERN", help="limit")
@playbook_options
def play_command(
    session: Session,
    playbook: Path,
    tags: tuple[str, ...],
    skip_tags: tuple[str, ...],
    limit: str | None,
    groups: tuple[str, ...],
    extra_vars: tuple[str, ...],
    timeout: int,
    **flags: bool,
) -> str:
    own = Project(playbook, groups, extra_vars)
    arguments = [str(playbook.absolute()), *own.arguments]
    arguments += [f"--{name}" for name, is_set in flags.items() if is_set]
    arguments += [*(f"--tags={tag}" for tag in tags), *(f"--skip-tags={tag}" for tag in skip_tags)]
    arguments += [f"--limit={limit}"] if limit else []
    with locked_stand(session.stand) as stand, terminal.activity(t("play.running")):
        stand.attach()
        stand.verify()
        arguments = ["-i", str(own.prepare(stand)), *arguments]
        seen = on_stand.play(
            stand, arguments, Path.cwd(), seconds=timeout, diffs=False, stream=session.verbose
        )
    on_stand.require_loaded(seen)
    notes = findings.unmatched_plays(seen) + findings.on_controller(seen.tasks)
    session.document |= {
        "stand": session.stand,
        **observation_json(seen),
        "notes": screen.notes_json(notes),
    }

    outcome = "applied"
    if seen.get(RUN, "exit"):
        outcome = "failed"
    elif all(task.status == "skipped" or task.module == "gather_facts" for task in seen.tasks):
        outcome = "nothing_ran"
    elif flags["check"]:
        outcome = "predicted"
    verdict = "mismatch" if outcome in ("failed", "nothing_ran") else "match"
    width = terminal.width()
    telling = [task for task in seen.tasks if task.diff or task.message]
    blocks = (
        plays.task_table(seen, width),
        plays.task_details(telling, width),
        plays.recap(seen),
        screen.notes(notes, width),
    )
    session.show(layout.paragraphs(*blocks))
    session.show(layout.verdict(verdict, t(f"play.{outcome}"), width))
    return verdict
