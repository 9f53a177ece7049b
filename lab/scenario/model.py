"""The scenario format. The docstrings become the descriptions in its JSON Schema."""

import json
from collections.abc import Container
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, WithJsonSchema, model_validator

from lab.core.limits import PLAY_SECONDS
from lab.core.observation import FILES_CHANGED
from lab.nodes.names import node_names
from lab.proof.claims import CLAIMS, STEP_CLAIMS
from lab.scenario.actions.action import Action
from lab.scenario.actions.fresh import FreshAction
from lab.scenario.actions.local import LocalAction
from lab.scenario.actions.play import PlayAction
from lab.scenario.actions.probe import ProbeAction
from lab.scenario.actions.shell import ShellAction
from lab.scenario.fields import Command, FileName, Name, Package, Scalar, Strict, Text, fault
from lab.scenario.task_file import read_named_files


class SinceStep(Strict):
    step: str
    values: list[str] = []
    """Each is PROPERTY or NODE.PROPERTY. By default, every value of every node."""
    means: Text | None = None
    """What to print beside a value that changed."""


class SlowerThan(Strict):
    step: str
    times: float = Field(gt=0, allow_inf_nan=False)


class Modules(Strict):
    """By their short names."""

    forbid: list[str] = []
    """No task that ran may use them. With shell or command, also raw and script."""
    require: list[str] = []
    """A task that succeeded must use each."""


class Expect(Strict):
    claims: list[Annotated[str, WithJsonSchema({"enum": list(CLAIMS)})]] = []
    """Claims of lab prove that this play must meet."""
    equals: dict[str, dict[str, Scalar]] = {}
    """Values by row: a node's name, all, run or summary."""
    contains: dict[str, dict[str, list[Command] | Command]] = {}
    """The same rows, with a piece of text or a list of pieces that the value must hold."""
    lacks: dict[str, dict[str, list[Command] | Command]] = {}
    """As contains, with text that the value must not hold."""
    modules: Modules = Modules()
    roles: list[str] = []
    """A task of each of these roles must do real work in this play."""
    same_as: SinceStep | None = None
    differs_from: SinceStep | None = None
    slower_than: SlowerThan | None = None

    @model_validator(mode="after")
    def _add_values_of_claims(self) -> Self:
        for name in self.claims:
            if name not in CLAIMS:
                raise fault("scenario.unknown_claim")
            if name in STEP_CLAIMS:
                for row, values in STEP_CLAIMS[name].requires.items():
                    self.equals[row] = {**values, **self.equals.get(row, {})}
        if self.proof_claims and (self.equals or self.model_fields_set != {"claims"}):
            raise fault("scenario.proof_stands_alone")
        return self

    @property
    def proof_claims(self) -> list[str]:
        """List the claims that take runs of their own, in the order of a proof."""
        return [name for name in CLAIMS if name in self.claims and name not in STEP_CLAIMS]

    @property
    def has_claim_on_files(self) -> bool:
        """Tell whether one of the claims about this step's own run counts the changed files."""
        for name in self.claims:
            rows = STEP_CLAIMS[name].requires if name in STEP_CLAIMS else {}
            if any(FILES_CHANGED in values for values in rows.values()):
                return True
        return False

    @property
    def comparisons(self) -> dict[str, SinceStep | SlowerThan]:
        """Give the comparisons with an earlier step, by their key."""
        return {key: value for key, value in self if isinstance(value, SinceStep | SlowerThan)}

    @property
    def is_stated(self) -> bool:
        has_values = any([*self.equals.values(), *self.contains.values(), *self.lacks.values()])
        return has_values or bool(self.comparisons or self.claims) or self.is_about_tasks

    @property
    def is_about_tasks(self) -> bool:
        return bool(self.roles) or self.modules != Modules()

    def within(self, steps: Container[str]) -> Self:
        """Return a copy without the comparisons that name any other step."""
        dropped = [key for key, other in self.comparisons.items() if other.step not in steps]
        return self.model_copy(update=dict.fromkeys(dropped))


class Step(Strict):
    id: Name
    title: Text
    question: Text | None = None
    """What --step asks before the step runs."""
    explain: Text | None = None
    """What the step teaches, shown when it matches."""
    advice: Text | None = None
    """What to try when it does not. An exercise never shows it for a run that failed."""
    label: Text | None = None
    """A few words in front of the step's counters or its time."""
    fresh: FreshAction | None = None
    shell: ShellAction | None = None
    play: PlayAction | None = None
    probe: ProbeAction | None = None
    local: LocalAction | None = None
    show: bool = False
    """Print the output of a shell or local command."""
    timeout: int = Field(PLAY_SECONDS, ge=1, le=3600)
    expect: Expect = Expect()
    points: int = Field(1, ge=0, le=1000)
    """In an exercise, what a step with `expect` is worth."""
    hidden: bool = False
    """In an exercise, keep the step out of the zip, and its values out of the feedback."""

    @model_validator(mode="after")
    def _has_one_action(self) -> Self:
        if len(self._actions()) != 1:
            raise fault("scenario.one_action")
        if self.expect.is_about_tasks and not self.play:
            raise fault("scenario.modules_need_play")
        if "points" in self.model_fields_set and not self.expect.is_stated:
            raise fault("scenario.points_need_expect")
        return self

    @model_validator(mode="after")
    def _write_values_as_printed(self) -> Self:
        if self.probe:
            for values in self.expect.equals.values():
                for name in values.keys() & self.probe.read.keys():
                    values[name] = self.probe.read[name].as_printed(values[name])
        return self

    def _actions(self) -> list[tuple[str, Action]]:
        actions = []
        for key, value in self:
            if isinstance(value, Action):
                actions.append((key, value))
        return actions

    @property
    def action_name(self) -> str:
        return self._actions()[0][0]

    @property
    def action(self) -> Action:
        return self._actions()[0][1]

    def varies(self, name: str) -> bool:
        return bool(self.probe and name in self.probe.read and self.probe.read[name].varies)


class Requirement(Strict):
    any_of: list[str] = Field(min_length=1)
    """Programs, one of which must be on PATH."""
    install: Text


class Exercise(Strict):
    """Makes the scenario an exercise, with the folders starter/ and solution/ beside it."""

    task: Annotated[Text, BeforeValidator(read_named_files, json_schema_input_type=Text | str)]
    """A text, or the name of a Markdown file, or such a name for each language."""
    hints: list[Text] = []
    why: Text | None = None
    """A few lines on why the solution is written so, which a student reads after a pass."""
    revise: list[str] = []
    """In an exam, the exercises that a student who loses points here should take again."""
    packages: list[Package] = []
    """Downloaded once, so that apt on the nodes installs them with no network."""
    network: bool = False
    """Let an isolated answer reach whatever this machine's containers can."""
    wording: list[Text] = []
    """Phrases of the starter and the solution, which a student gets in their language."""
    one_node: bool = False
    """Has no effect. An exercise gets the nodes that its steps declare."""
    files: list[FileName] = []
    """Further files and folders that the steps use, and do not name in full."""


class Definition(Strict):
    """A cm-lab scenario."""

    format: Annotated[Literal["1"], WithJsonSchema({"enum": [1, "1"]})]
    title: Text
    order: int = 1000
    """The place in `lab list`."""
    topic: Text | None = None
    """The heading under which `lab list` names it."""
    image: FileName | None = None
    """A folder whose Dockerfile adds to the node image, which it gets as the argument BASE."""
    requires: list[Requirement] = []
    exercise: Exercise | None = None
    takeaway: list[str] = []
    """Results to repeat at the end. Each is STEP, STEP.NODE or STEP.summary."""
    steps: list[Step] = Field(min_length=1, max_length=100)

    @model_validator(mode="after")
    def _take_snapshots_for_claims(self) -> Self:
        in_need = []
        for step in self.steps:
            if step.expect.has_claim_on_files:
                in_need.append(step)
            if step.expect.proof_claims:
                in_need += self.steps_to_first_run(step)[-1:]
        for index, step in enumerate(self.steps):
            if step in in_need and step.play and "snapshot" not in step.play.model_fields_set:
                play = step.play.model_copy(update={"snapshot": True})
                self.steps[index] = step.model_copy(update={"play": play})
        return self

    @property
    def graded_steps(self) -> list[Step]:
        """List an exercise's requirements. The other steps only prepare."""
        return [step for step in self.steps if step.expect.is_stated]

    @property
    def timing_bases(self) -> set[str]:
        """Name the steps whose time another step is measured against."""
        bases = set()
        for step in self.steps:
            if step.expect.slower_than:
                bases.add(step.expect.slower_than.step)
        return bases

    def is_compared_with(self, step: Step) -> bool:
        """Tell whether another step expects the same values as this one has, or different ones."""
        for other in self.steps:
            for comparison in other.expect.comparisons.values():
                if comparison.step == step.id:
                    return True
        return False

    @property
    def most_nodes(self) -> int:
        return max(step.fresh.nodes for step in self.steps if step.fresh)

    def steps_to_first_run(self, step: Step) -> list[Step]:
        """List the steps from the last blank nodes to this play's first run, if it has had one."""
        steps: list[Step] = []
        is_found = False
        for earlier in self.steps[: self.steps.index(step)]:
            if earlier.fresh and not earlier.fresh.keep:
                steps = []
                is_found = False
            if not is_found:
                steps.append(earlier)
                is_found = bool(earlier.play and step.play and earlier.play.is_like(step.play))
        return steps if is_found else []

    def nodes_by_step(self) -> dict[str, list[str]]:
        """Name each step's nodes. A probe or a command skips those that are down."""
        count = 0
        down: list[str] = []
        nodes = {}
        for step in self.steps:
            if step.fresh:
                count = max(step.fresh.nodes, count if step.fresh.keep else 0)
                down = step.fresh.down
            names = node_names(count)
            if not (step.fresh or step.play):
                names = [name for name in names if name not in down]
            nodes[step.id] = names
        return nodes


def json_schema() -> dict[str, Any]:
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **Definition.model_json_schema(),
    }


def schema_text() -> str:
    return json.dumps(json_schema(), indent=2) + "\n"
