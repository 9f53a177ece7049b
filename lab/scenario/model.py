"""The scenario format. The docstrings become the descriptions in its JSON Schema."""

import json
import re
from collections.abc import Container
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    ValidationInfo,
    WithJsonSchema,
    model_validator,
)
from pydantic_core import PydanticCustomError

from lab.base import i18n
from lab.base.limits import MAX_NODES, PLAY_SECONDS

ACTIONS = ("fresh", "shell", "play", "probe", "local")
ALL = "all"
ANY_EXIT = "any"
WORK_PREFIX = "$LAB_WORK/"
STARTER = "starter"


def fault(key: str) -> PydanticCustomError:
    """A validation error that the loader words as messages/scenario.toml has it."""
    return PydanticCustomError("lab", "{key}", {"key": key})


def _existing(name: str, info: ValidationInfo) -> str:
    folder: Path | None = info.context
    if folder and not name.startswith(WORK_PREFIX) and not (folder / name).exists():
        raise fault("no_file")
    return name


def _plain_name(name: str) -> str:
    if not re.fullmatch(r"\w+(-\w+)*", name):
        raise fault("bad_name")
    return name


# The loader reads every scalar as text, so `no` and `0644` stay as written. An editor's YAML
# parser does not, so the schema has to admit what that one makes of them.
Scalar = Annotated[str, WithJsonSchema({"type": ["string", "number", "boolean"]})]
FileName = Annotated[str, Field(min_length=1), AfterValidator(_existing)]
Name = Annotated[str, AfterValidator(_plain_name)]
Command = Annotated[Scalar, Field(min_length=1)]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)


class Text(Strict):
    """Words for the reader. One language is enough."""

    en: Scalar = ""
    ru: Scalar = ""

    @model_validator(mode="after")
    def _has_words(self) -> Self:
        if not (self.en or self.ru):
            raise fault("no_words")
        return self

    def __str__(self) -> str:
        return (getattr(self, i18n.language) or self.en or self.ru).strip()


class Fresh(Strict):
    """Replace the stand with blank nodes."""

    nodes: int = Field(3, ge=1, le=MAX_NODES)
    keep: bool = False
    """Keep the existing nodes as they are, and only add blank ones."""


class Play(Strict):
    """Run ansible-playbook."""

    playbook: FileName
    inventory: list[FileName] = []
    """By default every node is in the group web."""
    args: list[Scalar] = []
    snapshot: bool = False
    """Also count the files that really changed on each node, as files_changed."""
    ignore: list[str] = []
    """Globs of paths for the snapshot to pass over."""


class Reading(Strict):
    """One property of a node."""

    command: Command
    label: Text | None = None
    varies: bool = False
    """The value differs from run to run, like a timestamp."""


class Probe(Strict):
    """Read properties over SSH, without Ansible."""

    file: FileName | None = None
    read: dict[Name, Reading] = {}
    nodes: list[str] = []
    """By default all of them."""
    wait: int = Field(0, ge=0, le=600)
    """Seconds for which to read again until the expectation holds."""

    @model_validator(mode="after")
    def _reads_something(self) -> Self:
        if not (self.file or self.read):
            raise fault("empty_probe")
        return self


class Local(Strict):
    """Run a program on the user's machine."""

    run: Command | None = None
    """A command for sh, run in the scenario's folder."""
    script: FileName | None = None
    """A script, run by the interpreter in its first line."""
    args: list[Scalar] = []
    """The script's arguments. By default, the nodes' names."""

    @model_validator(mode="after")
    def _has_one(self) -> Self:
        if bool(self.run) == bool(self.script) or (self.run and self.args):
            raise fault("run_or_script")
        return self


class SinceStep(Strict):
    step: str
    values: list[str] = []
    """Each is PROPERTY or NODE.PROPERTY. By default, every value of every node."""
    means: Text | None = None
    """What to print beside a value that changed."""


class SlowerThan(Strict):
    step: str
    times: float = Field(gt=0, allow_inf_nan=False)


class Expect(Strict):
    equals: dict[str, dict[str, Scalar]] = {}
    """Values by row: a node's name, all, run or summary."""
    same_as: SinceStep | None = None
    differs_from: SinceStep | None = None
    slower_than: SlowerThan | None = None

    @property
    def is_stated(self) -> bool:
        return bool(
            any(self.equals.values()) or self.same_as or self.differs_from or self.slower_than
        )

    def within(self, steps: Container[str]) -> Self:
        """Without the comparisons that name any other step."""
        dropped: dict[str, None] = {}
        for kind in ("same_as", "differs_from", "slower_than"):
            comparison = getattr(self, kind)
            if comparison and comparison.step not in steps:
                dropped[kind] = None
        return self.model_copy(update=dropped)


class Step(Strict):
    id: Name
    title: Text
    explain: Text | None = None
    """What the step teaches, shown when it matches."""
    advice: Text | None = None
    """What to try when it does not."""
    label: Text | None = None
    """A few words in front of the step's counters or its time."""
    fresh: Fresh | None = None
    shell: dict[str, Command] | None = Field(None, min_length=1)
    """A command by node name, or for all."""
    play: Play | None = None
    probe: Probe | None = None
    local: Local | None = None
    timeout: int = Field(PLAY_SECONDS, ge=1, le=3600)
    expect: Expect = Expect()

    @model_validator(mode="after")
    def _has_one_action(self) -> Self:
        if sum(getattr(self, action) is not None for action in ACTIONS) != 1:
            raise fault("one_action")
        return self

    def varies(self, name: str) -> bool:
        return bool(self.probe and name in self.probe.read and self.probe.read[name].varies)

    @property
    def action(self) -> str:
        return next(action for action in ACTIONS if getattr(self, action) is not None)


class Requirement(Strict):
    any_of: list[str] = Field(min_length=1)
    """Programs, one of which must be on PATH."""
    install: Text


class Exercise(Strict):
    """Makes the scenario an exercise, with the folders starter/ and solution/ beside it."""

    task: Text
    hints: list[Text] = []


class Definition(Strict):
    """A cm-lab scenario."""

    format: Annotated[Literal["1"], WithJsonSchema({"enum": [1, "1"]})]
    title: Text
    order: int = 1000
    """The place in `lab list`."""
    image: FileName | None = None
    """A folder whose Dockerfile adds to the node image, which it gets as the argument BASE."""
    requires: list[Requirement] = []
    exercise: Exercise | None = None
    steps: list[Step] = Field(min_length=1, max_length=100)

    @property
    def timing_bases(self) -> set[str]:
        """The steps whose time another step is measured against."""
        return {step.expect.slower_than.step for step in self.steps if step.expect.slower_than}


def json_schema() -> dict[str, Any]:
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **Definition.model_json_schema(),
    }


def schema_text() -> str:
    return json.dumps(json_schema(), indent=2) + "\n"
