"""`lab prove`: record a run for each phase that the claims need, and have them judged."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from lab.base import terminal
from lab.base.errors import BadInput
from lab.base.i18n import t
from lab.base.limits import DEFAULT_NODES
from lab.base.parallel import in_parallel
from lab.features.keeping import keepable_stand
from lab.features.playbook import project, screen
from lab.features.playbook.project import Project
from lab.features.playbook.scorecard import Scorecard
from lab.features.reports import reporting
from lab.features.session import Session
from lab.proof import claims, patterns
from lab.proof.damage import planning
from lab.proof.described import NodeState
from lab.proof.run import Damage, Phase, Run, in_phase, set_up_state
from lab.proof.trial import Trial
from lab.stand import access
from lab.stand.boot import Kind
from lab.stand.lifecycle import Stand
from lab.stand.names import node_names


@dataclass(frozen=True)
class Options:
    nodes: int | None
    skip: Sequence[str]
    junit: Path | None
    ignore: Sequence[str]
    keep: bool


def prove(session: Session, project_options: project.Options, options: Options) -> Scorecard:
    card = Scorecard(project_options.path)
    with reporting(card, options.junit, card.junit):
        playbook = Project(project_options, with_its_inventory=True)
        if set(options.skip) >= set(claims.CLAIMS):
            raise BadInput("prove.all_skipped")
        session.show(playbook.left_out())
        with keepable_stand(session, options.keep, card) as stand:
            with terminal.activity(t("prove.reading")):
                card.hosts = _choose_hosts(stand, playbook, options, card)
            with terminal.activity(t("stand.starting")):
                kind = Kind.LIGHT if project_options.light else Kind.SYSTEMD
                stand.reset(card.hosts, kind, may_fall_back=True)
            card.skip, card.secrets = options.skip, playbook.secrets()
            trial = Trial(stand, session.verbose, card.secrets, options.ignore)
            _record_phases(session, trial, playbook, card)
            session.show([""])
    return card


def _choose_hosts(stand: Stand, playbook: Project, options: Options, card: Scorecard) -> list[str]:
    outline = playbook.outline(stand)
    if playbook.inventories:
        if options.nodes:
            terminal.note(t("prove.nodes_from_inventory", path=", ".join(playbook.inventories)))
        playbook.require_groups_among(outline.hosts)
        return outline.hosts
    hosts = node_names(options.nodes or DEFAULT_NODES)
    playbook.require_groups_among(hosts)
    names = (*playbook.groups, *node_names(len(hosts) + 3))
    missing_groups = [
        name for name in patterns.groups_in_patterns(outline.patterns) if name not in names
    ]
    if set(missing_groups) - {access.GROUP}:
        playbook.groups |= dict.fromkeys(missing_groups, hosts)
        card.joined_groups = missing_groups
    return hosts


def _record_phases(session: Session, trial: Trial, playbook: Project, card: Scorecard) -> None:
    for phase in claims.phases_for(card.skip):
        for run in record_phase(trial, playbook, phase):
            playbook.require_no_obstacle(trial.runs)
            card.runs.append(run)
            session.show(screen.run_lines(card.runs, card.secrets, terminal.width()))
            if claims.ends_the_proof(run, card.skip):
                card.finished.append(phase)
                return
        card.finished.append(phase)


def record_phase(trial: Trial, playbook: Project, phase: Phase) -> Iterator[Run]:
    """One run, or for a repair as many as its damage needs."""
    invocation, seconds = playbook.invocation_for(trial.stand, phase), playbook.options.timeout
    title = t(f"prove.title_{phase}")
    if phase is Phase.REPAIR:
        for damage in _plan_damage(trial):
            with terminal.activity(title):
                run = trial.repair(invocation, seconds, damage)
            yield run
        return
    # Nothing happens between two runs, so one snapshot serves both.
    before = trial.runs[-1].after if trial.runs else trial.snapshot()
    with terminal.activity(title):
        run = trial.play(invocation, seconds, phase, before)
    yield run


def _plan_damage(trial: Trial) -> list[list[Damage]]:
    blank, set_up = trial.runs[0].before, set_up_state(trial.runs)
    tasks = in_phase(trial.runs, Phase.FIRST)[0].observation.tasks

    def plan_node(name: str) -> list[Damage]:
        planned = planning.plan(NodeState(name, blank[name], set_up[name], tasks), trial.ignore)
        for damage in planned:
            if trial.secrets.covers(damage.target, set_up[name].text(damage.target)):
                trial.secrets.paths.add(damage.target)
        packaged_files = trial.find_packaged_files(name, planning.paths_to_remove(planned))
        return planning.keep_safe_removals(planned, set_up[name], packaged_files)

    return planning.split_into_runs(in_parallel(plan_node, trial.stand.nodes, trial.stand.verify))
