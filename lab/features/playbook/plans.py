"""Each proof as a scenario, so that the lesson's engine, judge and screen serve it too."""

from collections.abc import Sequence
from pathlib import Path

from lab.base.assets import SHIPPED
from lab.base.i18n import t
from lab.features.playbook.project import GROUPS_FILE, Project
from lab.scenario import load
from lab.scenario.load import Scenario
from lab.scenario.model import ANY_EXIT, WORK_PREFIX, Expect, Fresh, Play, Step, Text


def _words(step: str) -> dict[str, Text]:
    return {part: Text(en=t(f"proof.{step}_{part}")) for part in ("title", "explain", "advice")}


def plan(kind: str, own: Project, ignore: Sequence[str], timeout: int) -> Scenario:
    # The shipped copy: a proof must not depend on edits in a lesson folder.
    lesson = load.load(SHIPPED / "demo/scenarios/converge")
    steps = {step.id: step for step in lesson.definition.steps}

    def play(name: str, *options: str, **equals: dict[str, str]) -> Step:
        action = Play(
            playbook=str(own.path.absolute()),
            inventory=[WORK_PREFIX + GROUPS_FILE] if own.groups else [],
            args=[*own.arguments, *options],
            snapshot="all" in equals,
            ignore=list(ignore),
        )
        return Step.model_validate(
            {
                "id": name,
                "play": action,
                "timeout": timeout,
                "expect": Expect(equals=equals),
                **_words(name),
            }
        )

    blank = Step.model_validate({"id": "fresh", "fresh": Fresh(nodes=3), **_words("fresh")})
    drifted = [blank, steps["script"], steps["month"]]
    real = play("apply", run={"evaluated": "yes"})
    if kind == "idempotent":
        nothing = {"changed": "0", "files_changed": "0"}
        chosen = [
            blank,
            play("first"),
            play("second", all=nothing, run={"changed": "0", "evaluated": "yes"}),
        ]
    elif kind == "check":
        # A dry run may fail on a correct playbook. What it may not do is touch a node.
        dry = play(
            "dry-run", "--check", "--diff", all={"files_changed": "0"}, run={"exit": ANY_EXIT}
        )
        chosen = [*drifted, dry, real]
    else:
        # Any values will do, so long as the nodes share them.
        agree = Expect(equals={"summary": steps["after"].expect.equals["summary"]})
        chosen = [
            *drifted,
            real,
            steps["after"].model_copy(update={"expect": agree, **_words("after")}),
        ]
    definition = lesson.definition.model_copy(update={"steps": chosen})
    probes = {step.id: lesson.probes.get(step.id, {}) for step in chosen}
    return Scenario(lesson.folder, definition, probes, answer=Path.cwd())
