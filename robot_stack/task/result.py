"""How a fetch can end."""

from dataclasses import dataclass, field
from typing import Literal

from robot_stack.language.request import Request

type Outcome = Literal[
    "delivered",
    "not_understood",
    "unknown_object",
    "not_found",
    "ambiguous",
    "unreachable",
    "too_wide",
    "lost",
    "dropped",
    "timeout",
    "interrupted",
    "fault",
]


class FetchFailedError(Exception):
    """A step of the task could not be done. `final` says that trying again, or another object, would not help."""

    def __init__(self, outcome: Outcome, reason: str, final: bool = False) -> None:
        super().__init__(reason)
        self.outcome, self.reason, self.final = outcome, reason, final


@dataclass
class Result:
    """What a fetch did, as far as the robot can tell.

    Attributes:
        reason: the outcome as a sentence.
        brought: the library name of each object set on the tray.
        category, method: the last object's category, 1 to 4, and the method whose score decided that it was the one.
        law: what drove the servo's last steps; "depth" for the generic approach, and "own" for a user's law.
        attempts: approaches begun.
        seconds: by stage, on the robot's clock.
    """

    request: Request
    outcome: Outcome = "not_understood"
    reason: str = ""
    brought: list[str] = field(default_factory=list)
    category: int | None = None
    method: str | None = None
    law: str | None = None
    attempts: int = 0
    seconds: dict[str, float] = field(default_factory=dict)
