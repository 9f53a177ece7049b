"""Something that went wrong in a run, and the shape of a rule that explains it. Pure."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from pathlib import Path
from typing import Any

from lab.ansible import console
from lab.core.observation import TaskResult
from lab.core.secrets import MASK
from lab.proof.record import NodeReport

Values = dict[str, str]


class Symptom(Enum):
    LOAD = auto()  # Ansible gave up outside any task.
    FAILED = auto()
    FAILED_IN_DRY_RUN = auto()
    LOCKED_OUT = auto()  # The task is the last one on that node.
    IDLE = auto()  # The task was skipped, in a run that did no work at all.
    REPEATED = auto()  # It reported a change in a second run.
    RAN = auto()  # The task ran, however it ended.


ANY_ERROR = (Symptom.LOAD, Symptom.FAILED, Symptom.FAILED_IN_DRY_RUN)


class Fault(Enum):
    PLAYBOOK = auto()  # Exit 1, as on a real server.
    INPUT = auto()  # Exit 2.
    LAB = auto()  # Exit 3, as are the next two.
    NOT_INSTALLED = auto()
    NETWORK = auto()


@dataclass(frozen=True)
class ProjectPaths:
    """Says where to look for a project's parts."""

    folders: Sequence[Path] = ()
    collections_path: str | None = None
    inventories: Sequence[str] = ()
    password_files_with_bom: Sequence[str] = ()


@dataclass(frozen=True)
class Problem:
    symptom: Symptom
    task: TaskResult  # For LOAD, it holds nothing but Ansible's error as its message.
    node: NodeReport = field(default_factory=NodeReport)
    earlier_tasks: Sequence[TaskResult] = ()
    project: ProjectPaths = field(default_factory=ProjectPaths)
    # Only advice has these: the text of the file that the error points at, and the line in it.
    text: str = ""
    line: int = 0
    is_ad_hoc: bool = False


@dataclass(frozen=True)
class Rule:
    """Explains one known cause of a failure.

    A rule applies if the symptom is among its own, the module or the words fit, and `when` holds.
    With neither `modules` nor `words`, any task fits.
    """

    message: str  # This is the message's key. The named groups of `words` fill its fields.
    fault: Fault
    examples: Sequence[Problem]
    counterexamples: Sequence[Problem]
    symptoms: Sequence[Symptom] = (Symptom.FAILED,)
    modules: str = ""  # This pattern must match the whole of the module's short name.
    words: str = ""  # This pattern is looked for in the error.
    when: Callable[[Problem], object] | None = None
    # It works out the message's fields from the groups, or returns None to reject the rule.
    confirm: Callable[[Problem, Values], Values | None] | None = None
    advice: str = ""  # This is the key of the message that says what to do about a limit.
    can_be_skipped: bool = False  # The limit is the task's alone, so a proof goes on without it.
    depends_on_earlier_tasks: bool = False  # A task that was skipped may be the real cause.


def match(rule: Rule, problem: Problem) -> Values | None:
    """Return the fields of the rule's message if the rule applies, and otherwise None."""
    task = problem.task
    if problem.symptom not in rule.symptoms or (rule.when and not rule.when(problem)):
        return None
    error = console.reasons(task.unmasked) if problem.symptom is Symptom.LOAD else task.unmasked
    in_words = re.search(rule.words, error, re.MULTILINE) if rule.words else None
    in_module = rule.modules and re.fullmatch(rule.modules, task.short_module)
    if (rule.words or rule.modules) and not (in_words or in_module):
        return None
    values = {}
    if in_words:
        for name, value in in_words.groupdict().items():
            if value is not None:  # A value that the shown message lacks is a secret.
                values[name] = value if value in task.message else MASK
    return rule.confirm(problem, values) if rule.confirm else values


def is_ansibles_error(problem: Problem) -> bool:
    """Tell whether the error comes from Ansible. A command's own output may say anything."""
    return not problem.task.command


def example(
    module: str, error: str = "", symptom: Symptom = Symptom.FAILED, **facts: Any
) -> Problem:
    """Build a problem for a rule's examples.

    `facts` are fields of the problem, the node's report or the task. `after` is an earlier task,
    or its module.
    """
    earlier = facts.pop("after", "")
    if isinstance(earlier, str):
        earlier = TaskResult("", "", "", "changed", earlier, changed=True)
    own_facts = {name: facts.pop(name) for name in ("text", "line", "is_ad_hoc") if name in facts}
    node_facts = {}
    for name in vars(NodeReport()):
        if name in facts:
            node_facts[name] = facts.pop(name)
    task = TaskResult("", "", "", "failed", module, message=error, unmasked=error, **facts)
    return Problem(symptom, task, NodeReport(**node_facts), [earlier], **own_facts)


def load_error(error: str, **paths: Any) -> Problem:
    return replace(example("", error, Symptom.LOAD), project=ProjectPaths(**paths))


def command_error(command: str, error: str = "", **facts: Any) -> Problem:
    return example("shell", error, arguments=[{"cmd": command}], **facts)


def lock_out(settings: str, **login: str) -> Problem:
    return example("service", "", Symptom.LOCKED_OUT, sshd_settings=[settings], given_login=login)
