"""`lab idempotent|check|converge --playbook`."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

from lab.base import terminal
from lab.base.i18n import t
from lab.cli.base import Session
from lab.features.playbook import findings, plans, screen
from lab.features.playbook.project import Project
from lab.measure.ansible.on_stand import require_loaded
from lab.render import layout
from lab.render.steps import step_json, step_lines
from lab.scenario import running
from lab.scenario.load import Scenario
from lab.scenario.running import StepResult
from lab.stand.lifecycle import DEFAULT_NODES, Stand, temporary_stand
from lab.stand.ssh import node_names


def _results(stand: Stand, plan: Scenario, own: Project, stream: bool) -> Iterator[StepResult]:
    for result in running.run(stand, plan, stream):
        if result.step.fresh:
            own.prepare(stand)
        if result.step.play:
            require_loaded(result.observation)
        yield result
        if result.verdict != "match" and result.step.id == "first":
            return  # A second run would say nothing about idempotence.


def prove(
    session: Session,
    kind: str,
    playbook: Path,
    groups: Sequence[str],
    extra_vars: Sequence[str],
    timeout: int,
    keep: bool,
    ignore: Sequence[str] = (),
) -> str:
    own = Project(playbook, groups, extra_vars)
    own.inventory(node_names(DEFAULT_NODES))  # Refuses a bad --group before any container starts.
    plan = plans.plan(kind, own, ignore, timeout)
    width = terminal.width()
    session.document |= {"proof": kind, "playbook": str(playbook), "steps": []}
    session.show([terminal.Styled(t(f"proof.{kind}_title", playbook=playbook), "bold"), ""])
    done = []
    with temporary_stand(session.stand, keep) as stand:
        try:
            for result in _results(stand, plan, own, session.verbose):
                done.append(result)
                session.document["steps"].append(step_json(result))
                session.show(step_lines(result, width))
        finally:
            if keep and stand.nodes:
                session.document["stand"] = stand.name
                terminal.note(t("proof.kept", name=stand.name))

    runs = [result.observation for result in done if result.step.play]
    notes = findings.emptiness(runs[-1]) + findings.unverified(runs[-1], runs)
    table = []
    if done[-1].step.id == "second":
        notes = findings.repeated_changes(runs[-1]) + notes
    if kind == "check":
        compared = findings.predictions(*runs)
        session.document["predictions"] = [asdict(each) for each in compared]
        table = screen.predictions(compared, width)
        notes = findings.surprises(compared) + notes
    session.document["notes"] = screen.notes_json(notes)
    session.show(layout.paragraphs(table, screen.notes(notes, width)))
    verdict = running.verdict_of(done)
    outcome = "passed" if verdict == "match" else "failed"
    session.show(layout.verdict(verdict, t(f"proof.{kind}_{outcome}"), width))
    return verdict
