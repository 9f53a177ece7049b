"""Short ways to write the examples and counterexamples of a rule."""

from dataclasses import replace
from typing import Any

from lab.core.observation import TaskResult
from lab.proof.diagnosis.problem import Problem, ProjectPaths, Symptom
from lab.proof.record import NodeReport


def example(
    module: str, error: str = "", symptom: Symptom = Symptom.FAILED, **facts: Any
) -> Problem:
    """`facts` are fields of the node's report or of the task. `after` is an earlier module."""
    earlier = TaskResult("", "", "", "changed", facts.pop("after", ""), changed=True)
    node_facts = {name: facts.pop(name) for name in vars(NodeReport()).keys() & facts}
    task = TaskResult("", "", "", "failed", module, message=error, unmasked=error, **facts)
    return Problem(symptom, task, NodeReport(**node_facts), [earlier])


def load_error(error: str, **paths: Any) -> Problem:
    return replace(example("", error, Symptom.LOAD), project=ProjectPaths(**paths))


def command_error(command: str, error: str = "", **facts: Any) -> Problem:
    return example("shell", error, arguments=[{"cmd": command}], **facts)


def lock_out(settings: str, **login: str) -> Problem:
    return example("service", "", Symptom.LOCKED_OUT, sshd_settings=[settings], given_login=login)
