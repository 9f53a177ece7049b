"""What every action knows about itself, and what it is given to work with."""

import shlex
import time
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path

from lab.ansible.plugins import built_ins
from lab.core.errors import BadInput, LabError
from lab.core.observation import RUN, Observation
from lab.core.processes import Output
from lab.nodes.access import NODES_VARIABLE, Sections
from lab.nodes.image import Addition
from lab.nodes.names import is_numbered
from lab.nodes.stand import Stand
from lab.proof.trial import Trial
from lab.scenario.document import Location
from lab.scenario.fields import ANY_EXIT, WORK_PREFIX
from lab.scenario.places import Places

# The names of the properties in each row of an observation.
Shape = dict[str, tuple[str, ...]]
EXIT_AND_OUTPUT = ("exit", "output")


@dataclass
class Context:
    """One run of a scenario, as its actions see it."""

    trial: Trial
    places: Places
    image: Addition = field(default_factory=Addition)
    answer_settings: Sections = field(default_factory=dict)  # From a student's ansible.cfg.
    is_timed: bool = False  # Its times are compared, so nothing may run ahead or beside.
    nodes_are_blank: bool = True

    @property
    def stand(self) -> Stand:
        return self.trial.stand

    @property
    def guard(self) -> dict[str, str]:
        """A scenario may misdirect a connection on purpose. An answer has to stay on the stand."""
        return {built_ins.VARIABLE: "yes"} if self.places.answer else {NODES_VARIABLE: ""}

    def is_on_this_machine(self, name: str) -> bool:
        """What an isolated step writes to $LAB_WORK stays in the sandbox."""
        return not (self.stand.sandbox and name.startswith(WORK_PREFIX))

    def existing(self, name: str) -> Path:
        if name.startswith(WORK_PREFIX):
            return self.stand.folder.work / name.removeprefix(WORK_PREFIX)
        path = self.places.file(name)
        if not path.exists():  # Only a student's answer can lack a file: the rest was validated.
            raise BadInput("files.missing", path=path)
        return path


class Action(ABC):
    """A subclass is also a pydantic model, whose fields are the action's keys in scenario.yml."""

    @abstractmethod
    def measures(self, nodes: list[str]) -> Shape:
        """What `perform` will return on a stand of these nodes."""

    @abstractmethod
    def perform(self, context: Context, seconds: int) -> Observation: ...

    @property
    def files(self) -> list[str]:
        """The names of the files that it reads."""
        return []

    @property
    def uses_answer(self) -> bool:
        """In an exercise: whether it reads the student's files."""
        return False

    def implied(self, observation: Observation) -> dict[str, dict[str, str]]:
        """The values that are expected by default, by row: commands succeed."""
        expected = {}
        for row, values in observation.values.items():
            if "exit" in values:
                expected[row] = {"exit": "0"}
        return expected

    def named_nodes(self) -> list[tuple[Location, str]]:
        """The nodes that it names, each with its place under the action's key."""
        return []

    def why_not_measured(self, name: str) -> str | None:
        """The message for a property that one more option would measure."""
        return None

    def why_impossible(self, row: str, name: str, value: str) -> str | None:
        """The message for a value that this property can never have."""
        if name == "output" or value.isdecimal() or (name, value) == ("exit", ANY_EXIT):
            return None
        return "scenario.need_number"

    def obstacle(self, observation: Observation, title: str, advice: str) -> LabError | None:
        """After a mismatch: what kept it from doing its work, if that is no verdict on nodes."""
        return None


def observe_outputs(outputs: dict[str, Output], began: float) -> Observation:
    observation = Observation({}, [row for row in outputs if row != RUN], time.monotonic() - began)
    for row, output in outputs.items():
        observation.values[row] = {"exit": output.exit, "output": output.stdout.strip()}
        if output.exit:
            # A program may well warn on stderr, and say what went wrong on stdout.
            both = (output.stdout.strip()[-1000:], output.stderr.strip()[-1000:])
            observation.problems[row] = {"exit": "\n".join(filter(None, both))}
    return observation


def ssh_command_line(nodes: list[str], command: str) -> str:
    """The line to paste, to run a command on these nodes."""
    # Double quotes read better around a command that holds single ones, where they are safe.
    plain = "'" in command and not set(command) & set('"$`\\!')
    quoted = f'"{command}"' if plain else shlex.quote(command)
    if len(nodes) == 1:
        return f"lab ssh {nodes[0]} {quoted}"
    if all(map(is_numbered, nodes)):
        numbers = " ".join(node.removeprefix("node") for node in nodes)
        return f"for n in {numbers}; do lab ssh node$n {quoted}; done"
    return f"for n in {shlex.join(nodes)}; do lab ssh $n {quoted}; done"
