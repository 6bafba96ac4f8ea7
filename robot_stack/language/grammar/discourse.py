"""Which objects a command asks for, once pronouns, corrections, exclusions and follow-ups are settled."""

import re

from robot_stack.language.grammar import connectives, lexicon, small_talk
from robot_stack.language.grammar.arguments import object_of, read_fragment, target_of
from robot_stack.language.grammar.everyday_words import is_everyday_word
from robot_stack.language.grammar.modifiers import read_modifiers
from robot_stack.language.grammar.mood import Cue, find_cues
from robot_stack.language.grammar.noun_phrases import borrow_noun, is_concrete, read_phrase
from robot_stack.language.grammar.revision import exclude, is_same_kind, refine, revise
from robot_stack.language.grammar.rules import Rule
from robot_stack.language.parser import NounPhrase, ParsedCommand
from robot_stack.language.tokeniser import PAUSE, PUNCTUATION, STOP, Words, singulars, word_at
from robot_stack.language.vocabulary import NameMatch, Vocabulary

_URGENCY = lexicon.word_set("now quick quickly fast asap pronto hurry")
_PLEAS = _URGENCY | {"please", "robot", "another"}
_BEFORE_A_BARE_REQUEST = lexicon.COURTESIES | _URGENCY | PUNCTUATION | {"just", "and", "so"}
_AFTER_A_BARE_REQUEST = _BEFORE_A_BARE_REQUEST | lexicon.word_set("you if would could be kind do not mind very much")
_ADDITIVES = lexicon.word_set("and also too well plus")
_UNIVERSALS = lexicon.word_set("any anything whichever all every")
_NEEDS = lexicon.word_set("drink snack soup meal sip")
_LATER = re.compile(
    r" (?:tomorrow|later|tonight|next week|in (?:\w+ ){1,2}(?:minutes|hours?)|at \w+ (?:pm|o clock)"
    r"|when i (?:say|tell|ask))(?= )"
)
_CONDITION = re.compile(
    r" (?:if|unless) (?:it|they|the \w+) (?:is|are) (?:not |still )?"
    r"(?!(?:not|no|still|there|here|too|ok|okay|all|alright|possible|on|in|around|within"
    r"|under|behind|near|nearby|by|at|available|convenient) )\w+"
)
_CHORE = re.compile(r" (?:and|then) (?!hold|keep|lift|grasp|grip|show|have|leave|set|put|use)(\w+) (?:it|them) ")


class GrammarParser:
    """The built-in `Parser`: a rule-based grammar of English requests."""

    def parse(self, text: str, vocabulary: Vocabulary) -> ParsedCommand:
        """What `text` asks for, and which of its words were given no meaning."""
        return _Discourse(vocabulary.tokenise(text), vocabulary).read()


def read_answer(words: Words, name: str | None, vocabulary: Vocabulary) -> NounPhrase | None:
    """What an answer to "which one?" says of the object called `name`; None unless every word is accounted for."""
    return _Discourse(words, vocabulary).read_answer(name)


class _Discourse:
    """The state of one command while it is read from left to right."""

    def __init__(self, words: Words, vocabulary: Vocabulary) -> None:
        self._words, self._vocabulary = words, vocabulary
        self._command = ParsedCommand()
        self._cues: list[Cue] = []
        self._rejected: list[NounPhrase] = []
        self._position = 0  # the index after the last phrase that was read

    def read(self) -> ParsedCommand:
        command = self._command
        for cue in find_cues(self._words):
            self._read_cue(cue)
        if not command.wanted and not self._rejected:
            self._read_bare_request()
        if command.wanted:
            self._read_opening_exclusions()
        for phrase in self._rejected:
            self._apply_rejection(phrase)
        if self._is_cancelled() or (self._rejected and not command.wanted):
            return ParsedCommand(obstacle="Understood: I will not bring it.")
        if not command.wanted:
            return ParsedCommand()
        self._read_sentence_modifiers()
        command.unexplained, command.other_tasks = small_talk.read_small_talk(self._words, self._roles())
        return command

    def read_answer(self, name: str | None) -> NounPhrase | None:
        command, words = self._command, self._words
        answer = read_fragment(words, 0, self._vocabulary)
        if answer is None or connectives.EXCLUSION.ends(words, 0):
            answer = NounPhrase()
        if answer.head is None and name:
            answer.head, answer.match = name, NameMatch(name)
        command.wanted, self._position = [answer], answer.end
        while self._read_continuation():
            pass
        for phrase in self._rejected:
            self._apply_rejection(phrase)
        if len(command.wanted) != 1 or command.alternatives or command.is_ambiguous or not self._parsed():
            return None
        answer = command.wanted[0]
        is_guess = answer.match.guessed if answer.match else answer.head is not None
        if is_guess or answer.unchecked or answer.unexplained or answer.destination:
            return None
        unexplained, _ = small_talk.read_small_talk(words, self._roles())
        return None if unexplained else answer

    def _read_cue(self, cue: Cue) -> None:
        command = self._command
        phrase = object_of(cue, self._words, self._vocabulary) if cue.end >= self._position else None
        if phrase is None or (cue.kind == "wish" and phrase.head in _NEEDS and command.wanted and not phrase.match):
            return  # "get the bottle, I need a drink"
        if cue.forbidden and phrase.head in lexicon.NOT_THINGS and not phrase.match:
            return  # "do not take all day"
        if cue.kind == "move" and not phrase.to_speaker and (cue.forbidden or not phrase.destination):
            return  # "do not drop it"
        phrase.parsed.update(range(cue.start, cue.end))
        phrase.unexplained += cue.unexplained
        if cue.forbidden:
            self._rejected.append(phrase)
        elif phrase.head is None and command.wanted:
            self._read_pronoun(cue, phrase)
        elif target := target_of(cue, phrase, self._words, self._vocabulary):
            self._read_new_object(cue, target)
        else:
            return
        self._cues.append(cue)
        self._position = max(phrase.end, cue.end)
        if not cue.forbidden:
            command.intent = "fetch" if command.intent == "fetch" else cue.intent
            while self._read_continuation():
                pass

    def _read_pronoun(self, cue: Cue, phrase: NounPhrase) -> None:
        """Read "... and bring it here", or "... no, get the blue one"."""
        correction = self._correction_before(cue)
        if correction and (phrase.is_described or phrase.landmark or phrase.is_counted):
            self._correct(phrase, correction)
            return
        wanted = self._command.wanted
        if len(wanted) > 1:
            self._command.is_ambiguous |= phrase.is_described or (phrase.is_counted and phrase.count != len(wanted))
            phrase.is_counted = False  # "... and bring both"
        self._command.is_ambiguous |= not refine(wanted[-1], phrase)

    def _read_new_object(self, cue: Cue, target: NounPhrase) -> None:
        command, words = self._command, self._words
        if not command.wanted:
            command.wanted.append(target)
            return
        last, last_cue, rest = command.wanted[-1], self._cues[-1], words[self._position :]
        between = words[self._position : cue.start]
        is_added = not _ADDITIVES.isdisjoint(between + words[target.end : target.end + 2])
        correction = self._correction_before(cue)
        is_instead = any(word == "instead" and word_at(rest, at + 1) != "of" for at, word in enumerate(rest))
        if is_instead or (correction and not is_added):
            self._correct(target, correction or range(0))
        elif is_added and is_concrete(last) and is_concrete(target) and not is_same_kind(last, target):
            command.wanted.append(target)
        elif is_same_kind(last, target) and not (last.is_described and target.is_described and is_added):
            # "I need a cup, get me the red cup".
            command.is_ambiguous |= not refine(last, target)
            last.definite |= target.definite
        elif not is_concrete(last):
            command.wanted[-1] = target  # the words of the other stay unexplained
        elif last_cue.kind == "wish" and cue.kind == "order" and is_concrete(target) and not is_added:
            # In "I want to eat cereal, get a bowl" the wish only gives the reason.
            command.is_ambiguous |= words[last_cue.end - 1] not in ("eat", "drink", "read") and "so" not in between
            target.parsed |= last.parsed
            target.unexplained += last.unexplained + last.unchecked
            if not last.match:
                target.unexplained += [word for word in last.said if not is_everyday_word(word)]
            command.wanted[-1] = target
        elif is_concrete(target):
            command.is_ambiguous |= not is_added  # "get the cup, I want the bottle" may be a correction
            command.wanted.append(target)

    def _correction_before(self, cue: Cue) -> range | None:
        ends = [end for end in connectives.CORRECTION.ends(self._words, self._position) if end <= cue.start]
        return range(self._position, max(ends)) if ends else None

    def _correct(self, phrase: NounPhrase, link: range) -> None:
        """Put `phrase` in the place of the last object."""
        command = self._command
        last = command.wanted.pop()
        is_other_object = phrase.head is not None and not is_same_kind(last, phrase)
        has_determiner = word_at(self._words, phrase.start) in lexicon.DETERMINERS
        is_clear = revise(last, phrase, has_determiner)
        # After a list, or after a mere "oh", nothing says what is being corrected, or that anything is.
        is_aside = "oh" in self._words[link.start : link.stop] and self._is_hesitation(link)
        command.is_ambiguous |= not is_clear or (is_other_object and (bool(command.wanted) or is_aside))
        phrase.parsed.update(link)
        command.wanted.append(phrase)
        for alternative in command.alternatives:
            phrase.parsed |= alternative.parsed
        command.alternatives.clear()

    def _is_hesitation(self, link: range) -> bool:
        return link.stop in connectives.HESITATION.ends(self._words, link.start)

    def _read_continuation(self) -> bool:
        """Read one phrase that is tied to the last object. False if there is none."""
        if PUNCTUATION.issuperset(self._words[self._position :]):
            return False
        return (
            self._read_example()
            or self._read_exclusion()
            or self._read_correction()
            or self._read_follow_up()
            or self._read_conjunct()
        )

    def _linked_phrase(self, rule: Rule, is_clause_bound: bool = False) -> NounPhrase | None:
        """The phrase after the longest link of this kind, if it names or describes an object."""
        for end in sorted(rule.ends(self._words, self._position), reverse=True):
            words = self._words
            if is_clause_bound:
                words = words[: next((at for at in range(end, len(words)) if words[at] in PUNCTUATION), None)]
            phrase = read_fragment(words, end, self._vocabulary)
            if phrase:
                phrase.parsed.update(range(self._position, end))
                return phrase
        return None

    def _read_example(self) -> bool:
        """Read "something to drink from, like a cup"."""
        last = self._command.wanted[-1]
        phrase = self._linked_phrase(connectives.EXAMPLE) if last.head in ("something", "anything") else None
        if phrase is None:
            return False
        phrase.merge(last)
        self._command.wanted[-1], self._position = phrase, phrase.end
        return True

    def _read_exclusion(self) -> bool:
        """Read "not the red one", and "or the blue one" after it."""
        phrase = self._linked_phrase(connectives.EXCLUSION, is_clause_bound=True)
        if phrase is None or phrase.destination:
            return False
        if self._words[phrase.start - 1] == "but" and _UNIVERSALS.isdisjoint(self._words[: phrase.start]):
            return False  # "a cup, but a blue one"
        while phrase:
            self._rejected.append(phrase)
            self._position = phrase.end
            phrase = self._linked_phrase(connectives.FURTHER_EXCLUSION, is_clause_bound=True)
        return True

    def _read_correction(self) -> bool:
        """Read "no wait, the bottle"."""
        words, phrase = self._words, self._linked_phrase(connectives.CORRECTION)
        if phrase is None or not {"too", "also", "as"}.isdisjoint(words[phrase.end : phrase.end + 2]):
            return False
        if words[phrase.start - 1] == "no" and words[phrase.start] not in lexicon.DETERMINERS:
            return False  # "a cup, no saucer"
        link = range(self._position, phrase.start)
        is_list = word_at(words, phrase.end) == "and" and self._is_hesitation(link)  # "a cup, um, a can and a box"
        self._command.is_ambiguous |= is_list
        self._correct(phrase, link)
        self._position = phrase.end
        return True

    def _read_follow_up(self) -> bool:
        """Read "the blue one", or "it has to be blue"."""
        command, phrase = self._command, self._linked_phrase(connectives.FOLLOW_UP)
        last = command.wanted[-1]
        if phrase is None or (phrase.head and not is_same_kind(last, phrase)):
            return False
        link = self._words[self._position : phrase.start]
        is_conjunct = link[-1:] == ("and",) or (phrase.head is not None and last.is_described and phrase.is_described)
        if is_conjunct:
            return False  # "the red cup and the blue one"
        is_apposition = STOP not in link and phrase.said[-1:] == ("one",)  # "a can and a cup, the blue one"
        command.is_ambiguous |= len(command.wanted) > 1 and phrase.head is None and not is_apposition
        command.is_ambiguous |= not refine(last, phrase)
        self._position = phrase.end
        return True

    def _read_conjunct(self) -> bool:
        """Read "and a bottle", or "or a bowl"."""
        command, words, phrase = self._command, self._words, self._linked_phrase(connectives.CONJUNCTION)
        if phrase is None or not (phrase.head or phrase.said):
            return False
        if phrase.head is None:
            borrow_noun(phrase, command.wanted[-1])
        link = words[self._position : phrase.start]
        # "The cup, the bottle" is a list only if it goes on to an "and".
        command.is_ambiguous |= link == (PAUSE,) and {"and", "or"}.isdisjoint(words[phrase.end :])
        if "or" in link:
            command.is_ambiguous |= len(command.wanted) > 1
            command.alternatives.append(phrase)
        else:
            command.wanted.append(phrase)
        self._position = phrase.end
        return True

    def _read_bare_request(self) -> None:
        """Read "the red cup, please", which has no verb."""
        words, command = self._words, self._command
        for start in range(len(words)):
            if start and words[start - 1] not in _BEFORE_A_BARE_REQUEST:
                continue
            phrase = read_phrase(words, start, self._vocabulary)
            if not phrase or not is_concrete(phrase) or phrase.count == 0:
                continue
            if words[start] not in lexicon.DETERMINERS and (phrase.unchecked or not phrase.match):
                continue  # "wash cups please"
            nearby = words[max(0, start - 2) :]
            is_denied = not {"not", "never"}.isdisjoint(nearby[: min(start, 2)])
            if is_denied or word_at(words, phrase.end) in lexicon.PREDICATES:
                continue
            read_modifiers(phrase, words, self._vocabulary)
            command.intent, command.wanted, self._position = "fetch", [phrase], phrase.end
            while self._read_continuation():
                pass
            is_plea = phrase.to_speaker or not _PLEAS.isdisjoint(nearby)
            if is_plea and _AFTER_A_BARE_REQUEST.issuperset(words[self._position :]):
                return
            command.wanted, command.alternatives, command.is_ambiguous = [], [], False
            self._rejected, self._position = [], 0

    def _read_opening_exclusions(self) -> None:
        """Read the start of "instead of the cup, bring me the bottle"."""
        end, first = self._position, min(self._parsed(), default=0)
        first = max([first, *(cue.start for cue in self._cues[:1])])
        self._position = 0
        while self._position < first:
            is_clause_start = not self._position or self._words[self._position - 1] in _BEFORE_A_BARE_REQUEST
            if not (is_clause_start and self._read_exclusion()):
                self._position += 1
        self._position = end

    def _apply_rejection(self, rejected: NounPhrase) -> None:
        """Take what must not be brought out of each object that is wanted."""
        command = self._command
        if rejected.destination:
            return  # "do not take it to the kitchen"
        command.is_ambiguous |= bool(rejected.unexplained)
        for wanted in [*command.wanted, *command.alternatives]:
            if exclude(wanted, rejected, self._words, self._vocabulary):
                continue
            if rejected.start < wanted.start:
                command.is_ambiguous = True  # "do not bring the cup. Bring the cup"
            else:
                command.wanted = [each for each in command.wanted if each is not wanted]
                command.alternatives = [each for each in command.alternatives if each is not wanted]

    def _is_cancelled(self) -> bool:
        words = self._words
        for start in range(self._position, len(words)):
            for end in connectives.CANCELLATION.ends(words, start):
                is_whole_clause = word_at(words, end) in PUNCTUATION | {"", "please", "thanks", "i"}
                if is_whole_clause and word_at(words, start - 1) not in ("you", "not"):
                    return True
        return False

    def _read_sentence_modifiers(self) -> None:
        """Take in what bears on the request from afar: "on the left, ...", "... if it is empty", "... tomorrow"."""
        command, words = self._command, self._words
        first, text = command.wanted[0], " ".join(("", *words, ""))
        if words[0] in lexicon.PREPOSITIONS:
            fronted = NounPhrase()
            read_modifiers(fronted, words[: min(self._parsed())], self._vocabulary)
            if (fronted.side or fronted.landmark) and not fronted.destination:
                first.merge(fronted)
        if condition := _CONDITION.search(text):
            first.unchecked.append(condition[0].strip())
        if later := _LATER.search(text):
            command.obstacle = f'I cannot wait for "{later[0].strip()}". Ask again when you want it.'
        if chore := _CHORE.search(" ".join(("", *words[self._position :], ""))):
            command.obstacle = f"I can bring things, but I cannot {chore[1]} them."

    def _parsed(self) -> set[int]:
        phrases = [*self._command.wanted, *self._command.alternatives, *self._rejected]
        return {index for phrase in phrases for index in phrase.parsed}

    def _roles(self) -> list[str | None]:
        """What each word has turned out to be."""
        parsed = self._parsed()
        heads = [phrase.head for phrase in self._command.wanted if phrase.head]
        nouns = {noun for head in heads for noun in (head, *singulars(head))}
        names = {phrase.match.name for phrase in self._command.wanted if phrase.match}
        roles: list[str | None] = []
        for index, word in enumerate(self._words):
            if index in parsed:
                roles.append(small_talk.PARSED)
            elif not nouns.isdisjoint((word, *singulars(word))) or self._vocabulary.name_of(word) in names:
                roles.append(small_talk.MENTION)
            else:
                roles.append(None)
        for cue in self._cues:
            if cue.start in parsed:
                role = small_talk.PROHIBITION if cue.forbidden else small_talk.CUE
                roles[cue.start : cue.end] = [role] * (cue.end - cue.start)
        return roles
