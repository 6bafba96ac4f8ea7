import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from robot_stack.errors import InputError
from robot_stack.language.answers import understand_answer
from robot_stack.language.request import Exclusion
from robot_stack.language.understanding import MAX_CHARACTERS, understand
from robot_stack.language.vocabulary import Vocabulary

NAMES = ["cup", "bottle", "can", "bowl", "box", "keys", "beer", "orange", "coke can", "mustard_bottle"]
VOCABULARY = Vocabulary(NAMES, {"mug": "cup", "stein": "beer"}, {"coke can": "can"})


def ask(text, vocabulary=VOCABULARY):
    return understand(text, vocabulary)


@pytest.mark.parametrize(
    ("text", "intent", "known"),
    [
        ("find a cup", "find", "cup"),
        ("Could you grab me a mug?", "fetch", "cup"),
        ("there's a beer on the shelf, bring it here", "fetch", "beer"),
        ("I need my keys", "fetch", "keys"),
        ("where’s the bowl", "find", "bowl"),
        ("can I have a can", "fetch", "can"),
        ("would you mind passing the steins", "fetch", "beer"),
        ("the box, please", "fetch", "box"),
        ("slide the bowl over here", "fetch", "bowl"),
        ("find the cup and put it on the tray", "fetch", "cup"),
        ("don't bring the cup, bring the bottle", "fetch", "bottle"),
        ("bring the cup, no wait, the bottle", "fetch", "bottle"),
        ("bring the bottle instead of the cup", "fetch", "bottle"),
        ("don't forget to bring the cup", "fetch", "cup"),
        ("get the cup but don't drop it", "fetch", "cup"),
        ("next to the bottle there is a cup, grab it", "fetch", "cup"),
        ("get the coke can", "fetch", "coke can"),
        ("get a can of coke", "fetch", "coke can"),
        ("get an orange", "fetch", "orange"),
        ("get the orange cup", "fetch", "cup"),
        ("get the coffee mug", "fetch", "cup"),
        ("go to the kitchen to get a cup", "fetch", "cup"),
        ("take from the shelf a bowl", "fetch", "bowl"),
        ("look around until you find the box", "find", "box"),
        ("could you um get me the the, uh, can", "fetch", "can"),
        ("the cup can be found on the table, get it", "fetch", "cup"),
    ],
)
def test_requests_are_acted_on(text, intent, known):
    request = ask(text)
    assert (request.intent, request.known, request.reason, request.also) == (intent, known, None, ())


@pytest.mark.parametrize(
    "text",
    [
        "don't bring the cup",
        "I'd rather you didn't get the cup",
        "no need to find the keys",
        "bring the cup. Actually, never mind",
        "I'll go and get the cup",
        "I'd better go get my keys",
        "could you remind me to take my keys",
        "here, take this cup",
        "did you bring the cup",
        "thanks for getting the beer",
        "I know where the keys are",
        "the cup is on the table",
        "yes you can",
        "put the cup in the sink",
        "pour me a beer",
        "take a picture of the cup",
        "give me a break",
        "I want the cup washed",
        "she went to the shop to get beer",
        "go to the kitchen to wash the cups",
        "I need to wash the cup",
        "where should I put the cup",
        "did Sam find the keys",
        "find Robin and follow her",
        "find the man holding the bottle",
        "cup",
        "?!",
    ],
)
def test_other_talk_asks_for_nothing(text):
    request = ask(text)
    assert (request.intent, request.object, request.known, request.refusal) == ("other", None, None, "not_understood")


@pytest.mark.parametrize(
    ("phrase", "fields"),
    [
        ("a cup", {"definite": False, "count": 1}),
        ("the red cup", {"definite": True, "colour": "red", "object": "red cup"}),
        ("the cup that is gray", {"colour": "grey"}),
        ("the cup, the blue one", {"colour": "blue"}),
        ("the cup. It's the blue one.", {"colour": "blue"}),
        ("the bottle on the left", {"side": "left"}),
        ("the bottle furthest to the left", {"side": "left"}),
        ("the right-hand bottle", {"side": "right"}),
        ("the bottle right now", {"side": None}),
        ("the bottle I left on the table", {"side": None, "place": None}),
        ("the big green bowl", {"size": "big", "colour": "green"}),
        ("two cans", {"count": 2, "names": ("can", "coke can")}),
        ("3 boxes", {"count": 3}),
        ("both cups", {"count": 2}),
        ("all of the cups", {"count": None}),
        ("one of the cups", {"count": 1, "definite": False}),
        ("my keys", {"count": 1}),
        ("a cup or a bowl", {"names": ("cup", "bowl")}),
        ("a cup to drink from", {"destination": None}),
        ("the beer in the fridge", {"place": "in the fridge"}),
    ],
)
def test_qualifiers_are_kept(phrase, fields):
    request = ask(f"bring me {phrase}")
    assert {name: getattr(request, name) for name in [*fields, "reason"]} == fields | {"reason": None}


def test_a_landmark_is_not_the_target():
    request = ask("get the cup to the left of the red can")
    landmark = request.landmark
    assert (request.known, request.colour, request.side, request.destination) == ("cup", None, None, None)
    assert (landmark.relation, landmark.names, landmark.colour) == ("left", ("can", "coke can"), "red")


def test_several_objects_are_all_kept():
    request = ask("bring a red cup, two cans and the bowl")
    assert [(r.known, r.count) for r in (request, *request.also)] == [("cup", 1), ("can", 2), ("bowl", 1)]


@pytest.mark.parametrize(
    ("text", "refusal", "said"),
    [
        ("find a unicorn", "unknown_object", 'No object is called "unicorn". Known: beer, bottle'),
        ("find a cap", "unknown_object", '"cap"'),
        ("find the bottle opener", "unknown_object", '"bottle opener"'),
        ("find a cup and a unicorn", "unknown_object", '"unicorn"'),
        ("get the pepsi can", "unknown_object", '"pepsi"'),
        ("get John's mug", "unknown_object", "john's"),
        ("get the cup with the spoon", "unknown_object", "with the spoon"),
        ("get the cup next to the stapler", "unknown_object", "next to the stapler"),
        ("bring me a tea", "unknown_object", '"tea"'),
        ("get a cup, but not the dirty one", "unknown_object", "not the dirty one"),
        ("get a can, but not the coke can", "unknown_object", "not the coke can"),
        ("get the cup that has flowers on it", "unknown_object", "that has flowers"),
        ("get the cup if it is empty", "unknown_object", "if it is empty"),
        ("get the second cup from the left", "unknown_object", "second"),
        ("get a bottle of beer", "unknown_object", 'If you mean "beer"'),
        ("take the cup to the kitchen", "unreachable", "to the kitchen"),
        ("find the cup and give it to Robin", "unreachable", "to robin"),
        ("give Robin a cup", "unreachable", "to robin"),
        ("hand the man in the hall a cup", "unreachable", "to the man in the hall"),
        ("bring her the cup", "unreachable", "to her"),
        ("take the cup and put it in the sink", "unreachable", "in the sink"),
        ("take the cup away", "unreachable", "away"),
        ("get the cup and wash it", "not_understood", "cannot wash"),
        ("bring me a cup tomorrow", "not_understood", "tomorrow"),
        ("bring it here", "unknown_object", "which object"),
    ],
)
def test_what_cannot_be_done_is_said(text, refusal, said):
    request = ask(text)
    assert request.refusal == refusal and said in request.reason


def test_my_mug_is_that_mug_once_taught_and_no_silent_guess_before():
    untaught = ask("bring my mug")
    assert untaught.definite and "whose" in untaught.caveat
    taught = Vocabulary(["cup", "My Mug"], {"mug": "cup"}, {"My Mug": "cup"})
    for text in ("bring my mug", "bring me my red mug", "where is my cup"):
        assert (ask(text, taught).names, ask(text, taught).caveat) == (("My Mug",), None)
    assert ask("bring a mug", taught).names == ("cup", "My Mug")


def test_a_near_miss_must_be_near_and_fit_one_name():
    assert ask("find the bottel", Vocabulary(["bottle", "bottell"])).known is None
    assert ask("find a back", Vocabulary(["book"])).known is None
    assert ask("find the model2", Vocabulary(["model1"])).known is None


@pytest.mark.parametrize(
    "name", ["Café crème", "чашка", "水杯", "a/b [red]", "7 up", "Head & Shoulders", "two of hearts"]
)
def test_any_name_can_be_asked_for(name):
    assert ask(f"bring me the {name}", Vocabulary(["cup", name])).names == (name,)


@pytest.mark.parametrize("text", ["", " \n", "a" * (MAX_CHARACTERS + 1)])
def test_empty_and_endless_commands_are_errors(text):
    with pytest.raises(InputError):
        ask(text)


@pytest.mark.parametrize(
    ("answer", "fields"),
    [
        ("the red one", {"colour": "red", "definite": True}),
        ("Blue.", {"colour": "blue"}),
        ("left", {"side": "left"}),
        ("right, please", {"side": "right"}),
        ("um, the one on the right", {"side": "right"}),
        ("I want the bigger one", {"size": "big"}),
        ("the coke can", {"names": ("coke can",)}),
        ("either", {"definite": False}),
        ("I don't mind", {"definite": False}),
        ("both", {"count": None}),
        ("bring me a bowl", {"known": "bowl"}),
        ("the red one, no, the blue one", {"colour": "blue"}),
        ("not the red one", {"colour": None, "excluded": (Exclusion("red"),), "reason": None}),
        ("any but the left one", {"definite": False, "side": None, "excluded": (Exclusion(side="left"),)}),
        ("both red ones", {"colour": "red", "count": 2}),
        ("any red one", {"colour": "red", "definite": False}),
        ("the can on the left, thanks", {"side": "left"}),
        ("bring me the red can please", {"colour": "red"}),
    ],
)
def test_an_answer_narrows_the_request(answer, fields):
    narrowed = understand_answer(answer, ask("get the can"), VOCABULARY)
    assert {name: getattr(narrowed, name) for name in fields} == fields


def test_answers_that_choose_nothing():
    request = ask("get the can")
    for text in ("never mind", "neither", "no", "don't bring any", "I don't want either"):
        assert understand_answer(text, request, VOCABULARY) is None
    for text in (
        "what?",
        "the shiny one",
        "all right",
        "the red one is dirty",
        "no red",
        "red or blue",
        "any clean one",
        "",
    ):
        assert understand_answer(text, request, VOCABULARY) == request


WORDS = """bring find me the a my it one two all of and or not no don't , . 's to on next left red big cup cups can coke
please where is i want that with put her them please instead like if"""
SENTENCES = st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=14).map(" ".join)


@settings(max_examples=400)
@given(SENTENCES | st.text(min_size=1).filter(str.strip), st.lists(st.text(max_size=6), max_size=2))
def test_any_text_gives_a_request_that_is_whole_or_has_a_reason(text, names):
    vocabulary = Vocabulary(NAMES + names)
    for request in (ask(f"get {text}"[:MAX_CHARACTERS], vocabulary), ask(text, vocabulary)):
        assert request.reason or (request.names and request.intent != "other" and not request.unchecked)
    answer = understand_answer(text, ask("get the cup"), vocabulary)
    assert answer is None or answer.names


@given(
    st.sampled_from(["don't", "do not", "never", "please don't ever"]),
    st.sampled_from(["bring me", "find", "go get", "attempt to find", "keep looking for", "go to the table to get"]),
    st.sampled_from(NAMES),
)
def test_a_forbidden_object_is_never_fetched(negation, verb, name):
    assert ask(f"{verb} the {name}").reason is None
    assert ask(f"{negation} {verb} the {name}").intent == "other"
