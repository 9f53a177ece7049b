"""An answer's grade as it is stored, and the points that follow from it. Pure."""

from typing import Literal

from pydantic import BaseModel

from lab.core import i18n
from lab.scenario.model import Definition

State = Literal["met", "unmet", "not_reached"]


class Grade(BaseModel):
    """A stored format."""

    format: Literal[1] = 1
    requirements: dict[str, State] = {}
    causes: dict[str, str] = {}  # By language. Empty if the answer passed.
    timeout: int | None = None  # The --timeout that ended it; 0 stands for the step's own.

    @property
    def cause(self) -> str:
        return self.causes.get(i18n.language, "")

    def state(self, requirement: str) -> State:
        return self.requirements.get(requirement, "not_reached")


class Scale:
    """What each requirement is worth. One that the starter meets is worth nothing."""

    def __init__(self, definition: Definition, starter: Grade) -> None:
        self.steps = definition.graded_steps
        self.worth: dict[str, int] = {}
        for step in self.steps:
            self.worth[step.id] = 0 if starter.state(step.id) == "met" else step.points
        self.most = sum(self.worth.values())

    def count(self, grade: Grade) -> int:
        earned = sum(value for name, value in self.worth.items() if grade.state(name) == "met")
        # Full marks mean a pass, also where what failed is worth nothing by itself.
        return max(0, min(earned, self.most - 1)) if grade.causes else earned
