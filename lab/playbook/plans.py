"""Each proof as a scenario, so that the scenarios' runner, judge and screen serve it too."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import InstanceOf

from lab.core.assets import SHIPPED
from lab.core.observation import RUN
from lab.nodes.container_options import Kind
from lab.nodes.names import hostname
from lab.nodes.snapshot.reading import Snapshots
from lab.playbook.project import Project
from lab.proof.record import Phase, Run
from lab.scenario import load
from lab.scenario.actions.action import Context
from lab.scenario.actions.fresh import FreshAction
from lab.scenario.actions.play import PlayAction
from lab.scenario.actions.shell import ShellAction
from lab.scenario.fields import ANY_EXIT, Text
from lab.scenario.load import Scenario
from lab.scenario.model import Expect, Step
from lab.scenario.places import Places


class ProjectNodes(FreshAction):
    """Blank nodes, which may be the hosts of the user's inventory."""

    hosts: list[str]

    def names(self) -> list[str]:
        return self.hosts

    def start(self, context: Context, kind: Kind) -> None:
        context.stand.reset(self.hosts, kind, may_fall_back=True)


class ProjectPlay(PlayAction):
    """A play of the user's own project, with its inventory, variables and settings."""

    project: InstanceOf[Project]
    phase: Phase

    def record(self, context: Context, seconds: int, before: Snapshots | None) -> Run:
        project, trial = self.project, context.trial
        invocation = project.invocation_for(context.stand, self.phase, *self.args)
        invocation.settings["ANSIBLE_DIFF_ALWAYS"] = str(not context.nodes_are_blank)
        run = trial.play(invocation, project.options.timeout, self.phase, before)
        project.require_no_obstacle(trial.runs)
        return run


def _words(step: str) -> dict[str, Any]:
    parts = ("title", "explain", "advice")
    return {part: Text.from_message(f"proof.{step}_{part}") for part in parts}


def _adapt_to_hosts(step: Step, hosts: list[str]) -> Step:
    """The lesson drifts its second and third node. Here those are the last two of the hosts."""
    if step.local:
        script = step.local.model_copy(update={"args": [hostname(host) for host in hosts]})
        return step.model_copy(update={"local": script})
    assert step.shell
    commands = zip(reversed(hosts), reversed(step.shell.root.values()), strict=False)
    return step.model_copy(update={"shell": ShellAction(dict(reversed(list(commands))))})


def plan(kind: str, project: Project, hosts: list[str]) -> Scenario:
    # The shipped copy: a proof must not depend on edits in a lesson folder.
    converge = load.load(SHIPPED / "demo/scenarios/converge")
    borrowed = {step.id: step for step in converge.definition.steps}

    def play(name: str, phase: Phase, expect: Expect, *flags: str) -> Step:
        action = ProjectPlay(
            project=project,
            phase=phase,
            playbook=str(project.path),
            args=list(flags),
            snapshot=phase is not Phase.FIRST,
        )
        return Step(id=name, play=action, expect=expect, **_words(name))

    nodes = ProjectNodes(nodes=len(hosts), hosts=hosts, systemd=not project.options.light)
    blank = Step(id="fresh", fresh=nodes, **_words("fresh"))
    drifted = [
        blank,
        _adapt_to_hosts(borrowed["script"], hosts),
        _adapt_to_hosts(borrowed["month"], hosts),
    ]
    real = play("apply", Phase.FIRST, Expect(claims=["runs"]))
    if kind == "idempotent":
        first = play("first", Phase.FIRST, Expect(claims=["runs"]))
        steps = [blank, first, play("second", Phase.SECOND, Expect(claims=["idempotent", "runs"]))]
    elif kind == "check":
        # A dry run may fail on a correct playbook. What it may not do is touch a node.
        untouched = Expect(claims=["dry_run"], equals={RUN: {"exit": ANY_EXIT}})
        steps = [*drifted, play("dry-run", Phase.DRY_RUN, untouched, "--diff"), real]
    else:
        # Any values will do, so long as the nodes share them.
        agree = Expect(equals={"summary": borrowed["after"].expect.equals["summary"]})
        after = borrowed["after"].model_copy(update={"expect": agree, **_words("after")})
        steps = [*drifted, real, after]
    return replace(converge.with_steps(steps), places=Places(converge.folder, workdir=Path.cwd()))
