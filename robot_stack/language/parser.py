"""The interface between a parser of English and the rest of the robot."""

from dataclasses import dataclass, field
from typing import Protocol

from robot_stack.language.request import Exclusion, Intent, Landmark
from robot_stack.language.tokeniser import Words
from robot_stack.language.vocabulary import NameMatch, Vocabulary

ATTRIBUTES = ("colour", "side", "size")


@dataclass
class NounPhrase:
    """A noun phrase and all that is said about its object. `Request` explains the fields that it shares.

    Attributes:
        start, end: its span in the command's words, modifiers included.
        said: its words, without determiners and what follows the noun.
        head: the head noun; None for "it" and "the red one".
        match: the name that it means.
        is_counted: a number was said.
        is_another: "another" or "more" was said.
        owner: "my" or the like, if that is no part of the name.
        to_speaker: it is said to go to the speaker or the tray.
        parsed: indices of the command's words that this phrase accounts for.
        unexplained: words within it that were given no meaning.
    """

    start: int = 0
    end: int = 0
    said: Words = ()
    head: str | None = None
    match: NameMatch | None = None
    definite: bool = False
    count: int | None = 1
    is_counted: bool = False
    is_another: bool = False
    owner: str | None = None
    colour: str | None = None
    side: str | None = None
    size: str | None = None
    landmark: Landmark | None = None
    place: str | None = None
    destination: str | None = None
    to_speaker: bool = False
    excluded: list[Exclusion] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    parsed: set[int] = field(default_factory=set)
    unexplained: list[str] = field(default_factory=list)

    @property
    def is_described(self) -> bool:
        """Whether it has a colour, a side or a size."""
        return bool(self.colour or self.side or self.size)

    def set_attribute(self, attribute: str, value: str) -> None:
        """Set the colour, side or size. A second, different one cannot be checked."""
        if getattr(self, attribute) in (None, value):
            setattr(self, attribute, value)
        else:
            self.unchecked.append(value)

    def merge(self, other: NounPhrase) -> None:
        """Add what a coreferent phrase, such as "the red one", says about the same object."""
        for attribute in ATTRIBUTES:
            if value := getattr(other, attribute):
                self.set_attribute(attribute, value)
        if self.landmark and other.landmark and self.landmark != other.landmark:
            self.unchecked.append(str(other.landmark))
        self.landmark = self.landmark or other.landmark
        self.place = other.place or self.place
        self.destination = other.destination or self.destination
        self.to_speaker |= other.to_speaker
        self.unchecked += other.unchecked
        self.unexplained += other.unexplained
        self.parsed |= other.parsed


@dataclass
class ParsedCommand:
    """What a command comes to.

    Attributes:
        intent: "other" if it asks for nothing.
        wanted: one phrase for each object.
        alternatives: objects that would do in place of the first.
        obstacle: a sentence on why nothing should move.
        unexplained: runs of words that are neither part of the request nor harmless talk.
        is_ambiguous: it has a second reading, which would bring something else.
        other_tasks: what else it asks for, that has nothing to do with the objects: "close the door".
    """

    intent: Intent = "other"
    wanted: list[NounPhrase] = field(default_factory=list)
    alternatives: list[NounPhrase] = field(default_factory=list)
    obstacle: str | None = None
    unexplained: list[str] = field(default_factory=list)
    is_ambiguous: bool = False
    other_tasks: list[str] = field(default_factory=list)


class Parser(Protocol):
    """A semantic parser. `understand` decides from its result whether to act, ask or refuse."""

    def parse(self, text: str, vocabulary: Vocabulary) -> ParsedCommand:
        """What `text` asks for. Any word that is given no meaning must be listed as unexplained."""
