"""How one answer did, as it is stored, and the points that follow from it. Pure."""

from typing import Literal

from pydantic import BaseModel

from lab.base import i18n
from lab.scenario.model import Definition

State = Literal["met", "unmet", "not_reached"]


class Outcome(BaseModel):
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


def worth(definition: Definition, starter: Outcome) -> dict[str, int]:
    """The points of each requirement. One that the starter meets has none."""
    points = {}
    for step in definition.graded_steps:
        points[step.id] = 0 if starter.state(step.id) == "met" else step.points
    return points


def count_points(outcome: Outcome, points: dict[str, int]) -> int:
    earned = sum(value for name, value in points.items() if outcome.state(name) == "met")
    # Full marks mean a pass, also where what failed is worth nothing by itself.
    return max(0, min(earned, sum(points.values()) - 1)) if outcome.causes else earned
