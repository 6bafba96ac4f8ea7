"""What a person asked for."""

from dataclasses import dataclass
from typing import Literal

Intent = Literal["fetch", "find", "other"]


@dataclass(frozen=True)
class Landmark:
    """Another object that says which one is meant: the cup "next to the bottle".

    Attributes:
        relation: near, far, left, right, front or behind, as the robot sees it.
        phrase: the landmark as it was said.
        names: every library name that the landmark could have.
        colour: the landmark's own colour, if one was said.
    """

    relation: str
    phrase: str
    names: tuple[str, ...]
    colour: str | None = None


@dataclass(frozen=True)
class Request:
    """One command, understood. The robot acts on it only if `reason` is None.

    Attributes:
        text: the command as it was typed or heard.
        intent: "other" for anything that does not ask for an object.
        object: the phrase asked for, without its article or number.
        known: the library name that the phrase means.
        names: every library name that would do: `known`, and all that is a kind of it.
        definite: a particular one is meant ("the", "my"), not just any ("a").
        colour: one of the eleven basic colour names.
        side: left, right, middle, nearest or farthest, as the robot sees it.
        size: big, small, tall or short.
        count: how many; None for all of them.
        landmark: the object that it stands by.
        place: where it was said to be, if that is not the robot's table.
        destination: where it should go, if the robot cannot serve that.
        unchecked: what was said about it that the robot cannot verify.
        also: the other objects of "a cup and a bottle".
        caveat: what to tell the person before acting.
        reason: why the robot does not act.
        question: set if a yes is all that is missing. `answers.confirm` puts it, and clears `reason` on a yes.
    """

    text: str
    intent: Intent = "other"
    object: str | None = None
    known: str | None = None
    names: tuple[str, ...] = ()
    definite: bool = False
    colour: str | None = None
    side: str | None = None
    size: str | None = None
    count: int | None = 1
    landmark: Landmark | None = None
    place: str | None = None
    destination: str | None = None
    unchecked: tuple[str, ...] = ()
    also: tuple[Request, ...] = ()
    caveat: str | None = None
    reason: str | None = None
    question: str | None = None

    @property
    def refusal(self) -> Literal["not_understood", "unknown_object", "unreachable"] | None:
        """The outcome of a fetch that stops at this request; None if it may go ahead."""
        if self.reason is None:
            return None
        if self.intent == "other":
            return "not_understood"
        if any(part.known is None or part.unchecked for part in (self, *self.also)):
            return "unknown_object"
        return "unreachable" if self.destination else "not_understood"
