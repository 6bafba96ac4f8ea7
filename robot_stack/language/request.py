"""What a person asked for."""

from dataclasses import dataclass, replace
from typing import Literal

from robot_stack.language.tokeniser import listed

type Intent = Literal["fetch", "find", "other"]

RELATION_WORDS = {
    "near": "next to",
    "far": "far from",
    "left": "left of",
    "right": "right of",
    "front": "in front of",
    "behind": "behind",
}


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

    def __str__(self) -> str:
        return f"{RELATION_WORDS[self.relation]} the {self.phrase}"


@dataclass(frozen=True)
class Exclusion:
    """An object that must not be brought: "not the red one". The fields are as in `Request`."""

    colour: str | None = None
    side: str | None = None
    size: str | None = None

    def __str__(self) -> str:
        return " ".join(filter(None, ["the", self.side, self.size, self.colour, "one"]))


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
        excluded: the ones that must not be brought.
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
    excluded: tuple[Exclusion, ...] = ()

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

    @property
    def constraints(self) -> tuple[str | int | Landmark | tuple[Exclusion, ...] | None, ...]:
        """All that says which objects of the name are meant, and how many."""
        return self.colour, self.side, self.size, self.count, self.landmark, self.excluded

    @property
    def is_relative(self) -> bool:
        """Whether objects must be compared with each other, so that all of them must be seen before one is chosen."""
        return bool(self.side or self.size or self.landmark or any(each.side or each.size for each in self.excluded))

    def without_comparisons(self) -> Request:
        """A request for any one object, for use once those that lost the comparison have been ruled out."""
        by_colour = tuple(each for each in self.excluded if not (each.side or each.size))
        return replace(self, definite=False, side=None, size=None, landmark=None, count=1, excluded=by_colour)

    def paraphrase(self) -> str:
        """What would be brought, in plain words: "the red cup and any can"."""
        return listed([part._noun_phrase() for part in (self, *self.also) if part.object])

    def _noun_phrase(self) -> str:
        determiners = {None: "every", 1: "the" if self.definite else "any"}
        determiner = determiners.get(self.count, f"{self.count} of the")
        words = [determiner, self.side, self.size, self.colour, self.known or self.object, self.landmark]
        phrase = " ".join(str(word) for word in words if word)
        if self.excluded:
            phrase += f", but not {listed([str(each) for each in self.excluded], 'or')}"
        return phrase
