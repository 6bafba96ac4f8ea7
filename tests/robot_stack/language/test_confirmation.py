"""The robot acts only if every word is accounted for; else it asks, and only a yes lets it go on."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.spoken.scoring import HOUSEHOLD, meaning, sentences
from robot_stack.language.answers import confirm, is_objection, is_stop
from robot_stack.language.grammar.rules import Rule
from robot_stack.language.parser import NounPhrase, ParsedCommand
from robot_stack.language.request import Exclusion
from robot_stack.language.understanding import understand
from robot_stack.language.vocabulary import NameMatch, Vocabulary


def ask(text, vocabulary=HOUSEHOLD):
    return understand(text, vocabulary)


def test_no_development_sentence_moves_the_arm_wrongly():
    results = [(text, meaning(ask(text)), allowed) for _, allowed, text in sentences("sentences.tsv")]
    assert [(text, got) for text, got, allowed in results if got not in (*allowed, "nothing")] == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("bring me a cup. The blue one.", "a blue cup"),
        ("bring me a cup. It has to be blue", "a blue cup"),
        ("bring me the cup, nope, the bottle", "the bottle"),
        ("bring me the red, no, the blue cup", "the blue cup"),
        ("bring me two big red cups, sorry, blue", "2 big blue cup"),
        ("get two cans, no, three", "3 can"),
        ("get the cup on the right, I mean on the left", "the left cup"),
        ("instead of the cup, bring the bowl", "the bowl"),
        ("bring the blue cup, not the red one", "the blue cup"),
        ("get a cup, oh, and a bottle", "a cup and a bottle"),
        ("I've just spilled my tea, could you get me a bowl when you have a second? Thanks!", "a bowl"),
    ],
)
def test_corrections_and_follow_ups_are_honoured_with_no_question(text, expected):
    assert meaning(ask(text)) == expected


@pytest.mark.parametrize("ending", ["never mind, I found it", "oh I already have one", "cancel that order", "nah"])
def test_a_cancelled_request_is_not_even_asked_about(ending):
    request = ask(f"bring me the cup, {ending}")
    assert (request.refusal, request.question) == ("not_understood", None)


@pytest.mark.parametrize(
    ("text", "doubt", "wanted"),
    [
        ("where is Ken?", 'I take "ken" to mean "can"', "any can"),
        ("get the bottel", 'I take "bottel" to mean "bottle"', "the bottle"),
        ("get the cup next to the bottel", "bottel", "the cup next to the bottel"),
        ("bring me a cup, the red one is dirty", '"the red one is dirty"', "any cup"),
        ("get the cup and put it on the baking tray", "baking tray", "the cup"),
        ("I'd like some zorp cereal, so get me a bowl", '"zorp"', "any bowl"),
        ("bring me the cup at noon", '"at noon"', "the cup"),
        ("look on the left for a cup", '"left"', "any cup"),
        ("bring me the cup, the bottle", "two ways", "the cup and the bottle"),
        ("bring me a cup, any colour but red", "ruled", "any cup, but not the red one"),
        ("I have the red cup, get me another", "ruled", "any cup, but not the red one"),
        ("there is a cup and a bottle, bring them", '"a cup and"', "any bottle"),
        ("bring me the cup, oh, it's here", "it is here", "the cup"),
        ("don't bring the red cup, bring me a cup", "ruled", "any cup, but not the red one"),
    ],
)
def test_a_doubt_is_named_and_the_request_read_back(text, doubt, wanted):
    request = ask(text)
    assert request.refusal == "not_understood" and doubt in request.reason
    assert doubt in request.question and request.question.endswith(f"Shall I bring {wanted}?")


PLAIN = [text for kind, _, text in sentences("sentences.tsv") if kind == "plain"]


@settings(max_examples=200)
@given(st.sampled_from(PLAIN), st.integers(0, 20), st.sampled_from(["zorp", "tuesday", "chipped", "nicht", "❌"]))
def test_an_unknown_word_anywhere_in_a_plain_request_stops_the_robot(text, position, word):
    words = text.split()
    words.insert(position % (len(words) + 1), word)
    assert ask(" ".join(words)).reason


@pytest.mark.parametrize("answer", ["yes", "Yes, please.", "yeah that's right", "OK, go ahead", "y"])
def test_a_clear_yes_lets_the_request_go_ahead(answer):
    request = confirm(ask("get a cup, but not the red one"), lambda _: answer, HOUSEHOLD)
    assert (request.refusal, request.question, request.excluded) == (None, None, (Exclusion("red"),))


@pytest.mark.parametrize(
    "answer",
    ["no", "", "please", "yes, the blue one", "yes no", "not sure", "[unclear: Yes. / No.]", "yes " * 400 + "no"],
)
def test_anything_else_moves_nothing(answer):
    request = confirm(ask("get the bottel"), lambda _: answer, HOUSEHOLD)
    assert (request.refusal, request.question) == ("not_understood", None)


def test_nothing_is_asked_without_a_doubt_or_a_person():
    for text in ("get the cup", "get the empty cup, zorp"):
        assert confirm(ask(text), pytest.fail, HOUSEHOLD) == ask(text)
    assert confirm(ask("get the bottel"), None, HOUSEHOLD).reason


NEIGHBOURS = ["C book", "C# book", "C++ book", "1.5% milk", "15% milk", "1/2 cup", "12 cup", "Wham! tape", "Wham? tape"]


@pytest.mark.parametrize("name", NEIGHBOURS)
def test_names_that_differ_only_in_punctuation_stay_apart(name):
    request = ask(f"bring me the {name}, please", Vocabulary(NEIGHBOURS))
    assert (request.names, request.reason) == ((name,), None)
    if not name.startswith("Wham"):
        others = [other for other in NEIGHBOURS if other != name]
        assert ask(f"bring me the {name}", Vocabulary(others)).reason


def test_symbols_can_be_spoken_and_a_name_that_fits_two_is_asked_about():
    vocabulary = Vocabulary(NEIGHBOURS)
    spoken = {"C sharp book": "C# book", "C plus plus book": "C++ book", "1.5 percent milk": "1.5% milk"}
    assert {said: ask(f"get the {said}", vocabulary).known for said in spoken} == spoken
    assert ask("get the wham tape", vocabulary).question


@pytest.mark.parametrize(
    ("text", "stops", "objects"),
    [
        ("Stop!", True, True),
        ("robot, stop moving", True, True),
        ("never mind, I found it", True, True),
        ("no, not that one", False, True),
        ("don't bring the can", False, True),
        ("[unclear: Top. / Stop.]", False, True),
        ("the red one", False, False),
        ("bring me a can", False, False),
    ],
)
def test_what_halts_the_arm(text, stops, objects):
    assert (is_stop(text), is_objection(text)) == (stops, objects)


def test_another_parser_gets_the_same_protection():
    class FirstWord:
        def parse(self, text, vocabulary):
            first, *rest = text.split()
            return ParsedCommand("fetch", [NounPhrase(head=first, match=NameMatch(first))], unexplained=rest)

    assert meaning(understand("cup", HOUSEHOLD, FirstWord())) == "a cup"
    assert "bitte" in understand("cup bitte", HOUSEHOLD, FirstWord()).question


def test_a_rule_gives_the_end_of_every_match():
    rule = Rule("a [b] (c | <digit>)+ \n x y*", {"digit": str.isdecimal})
    assert rule.ends(("z", "a", "b", "c", "7", "z"), 1) == {4, 5}
    assert rule.ends(("x", "y"), 0) == {1, 2}
    assert not rule.ends(("a", "b"), 0)
