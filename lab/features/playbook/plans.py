"""Each proof as a scenario, so that the scenarios' runner, judge and screen serve it too."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import SkipValidation

from lab.base.assets import SHIPPED
from lab.facts.observation import Observation
from lab.features.playbook.project import Project
from lab.measure.ansible import on_stand
from lab.measure.ansible.on_stand import Invocation
from lab.scenario import load
from lab.scenario.actions.action import Context
from lab.scenario.actions.fresh import FreshAction
from lab.scenario.actions.play import PlayAction
from lab.scenario.fields import ANY_EXIT, Text
from lab.scenario.load import Scenario
from lab.scenario.model import Expect, Step
from lab.scenario.places import Places


class ProjectPlay(PlayAction):
    """A play of the user's own project, with its groups, variables and settings."""

    project: SkipValidation[Project]

    def invocation(self, context: Context) -> Invocation:
        return self.project.invocation(context.stand, self.args)

    def perform(self, context: Context, seconds: int) -> Observation:
        seen = super().perform(context, seconds)
        # Also in a dry run, where any exit code will do.
        if failure := on_stand.load_failure(seen):
            raise failure
        return seen


def _words(step: str) -> dict[str, Any]:
    parts = ("title", "explain", "advice")
    return {part: Text.of_message(f"proof.{step}_{part}") for part in parts}


def plan(kind: str, project: Project, ignore: Sequence[str]) -> Scenario:
    # The shipped copy: a proof must not depend on edits in a lesson folder.
    converge = load.load(SHIPPED / "demo/scenarios/converge")
    borrowed = {step.id: step for step in converge.definition.steps}

    def play(name: str, *flags: str, **equals: dict[str, str]) -> Step:
        action = ProjectPlay(
            project=project,
            playbook=str(project.path),
            args=list(flags),
            snapshot="all" in equals,
            ignore=list(ignore),
        )
        expect = Expect(equals=equals)
        return Step(id=name, play=action, timeout=project.timeout, expect=expect, **_words(name))

    blank = Step(id="fresh", fresh=FreshAction(), **_words("fresh"))
    drifted = [blank, borrowed["script"], borrowed["month"]]
    real = play("apply", run={"evaluated": "yes"})
    if kind == "idempotent":
        nothing = {"changed": "0", "files_changed": "0"}
        second = play("second", all=nothing, run={"changed": "0", "evaluated": "yes"})
        steps = [blank, play("first"), second]
    elif kind == "check":
        # A dry run may fail on a correct playbook. What it may not do is touch a node.
        untouched = {"all": {"files_changed": "0"}, "run": {"exit": ANY_EXIT}}
        steps = [*drifted, play("dry-run", "--check", "--diff", **untouched), real]
    else:
        # Any values will do, so long as the nodes share them.
        agree = Expect(equals={"summary": borrowed["after"].expect.equals["summary"]})
        after = borrowed["after"].model_copy(update={"expect": agree, **_words("after")})
        steps = [*drifted, real, after]
    return replace(converge.with_steps(steps), places=Places(converge.folder, workdir=Path.cwd()))
