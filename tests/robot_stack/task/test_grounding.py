import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from robot_stack.language.answers import confirm, understand_answer
from robot_stack.language.understanding import understand
from robot_stack.language.vocabulary import Vocabulary
from robot_stack.task.grounding import Candidate, choose, colours_of, describe, question

VOCABULARY = Vocabulary(["cup", "bottle", "can", "bowl", "coke can"], kind_of={"coke can": "can"})
TABLE = [
    Candidate("cup", (0.45, 0.25), ("red", "white"), 0.08, 0.07),
    Candidate("cup", (0.60, 0.00), ("blue",), 0.12, 0.10),
    Candidate("cup", (0.38, -0.22), ("white",), 0.10, 0.08),
    Candidate("bottle", (0.50, -0.30), ("green",), 0.2, 0.06),
    Candidate("can", (0.58, 0.30), ("yellow",), 0.1, 0.06),
    Candidate("coke can", (0.40, 0.05), ("red",), 0.1, 0.06),
]


def choice(text, table=TABLE):
    request = confirm(understand(f"bring me {text}", VOCABULARY), lambda _: "yes", VOCABULARY)
    assert request.reason is None
    return choose(request, table)


@pytest.mark.parametrize(
    ("text", "chosen"),
    [
        ("a cup", {0}),
        ("the blue cup", {1}),
        ("the white cup", {2}),
        ("the cup on the left", {0}),
        ("the rightmost cup", {2}),
        ("the middle cup", {1}),
        ("the nearest cup", {2}),
        ("the cup at the back", {1}),
        ("the big cup", {1}),
        ("the smallest cup", {0}),
        ("the cup next to the bottle", {2}),
        ("the cup next to the yellow can", {0}),
        ("the cup farthest from the bottle", {0}),
        ("the cup to the left of the coke can", {0}),
        ("the cup behind the bottle", {1}),
        ("two cans", {4, 5}),
        ("the coke can", {5}),
        ("all the cups", {0, 1, 2}),
        ("the two cups on the left", {0, 1}),
        ("a cup. The blue one.", {1}),
        ("a cup, any colour but red", {1}),
        ("a cup, neither red nor blue", {2}),
        ("all the cups except the blue one", {0, 2}),
        ("all the cups but the left one", {1, 2}),
        ("all the cups, but not the biggest", {0, 2}),
        ("the left cup, not the red one", {1}),
        ("a cup that is not white", {1}),
    ],
)
def test_the_object_meant_is_chosen(text, chosen):
    assert set(choice(text).chosen) == chosen


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("a bowl", "I see no bowl"),
        ("the green cup", "only the red cup, the blue cup and the white cup"),
        ("a bottle, but not the green one", "but what you ruled out"),
        ("three cans", "You asked for 3"),
        ("the cup next to the bowl", "no bowl to go by"),
        ("the bottle on the left", "no bottle on the left"),
        ("the bottle next to the yellow can", "no bottle next to"),
    ],
)
def test_nothing_is_chosen_when_nothing_fits(text, reason):
    found = choice(text)
    assert not found.chosen and not found.options and reason in found.reason


def test_what_may_have_the_excluded_colour_is_not_chosen():
    table = [Candidate("cup", (0.4, y), colours) for y, colours in [(0.2, ("orange",)), (0, ()), (-0.2, ("blue",))]]
    assert choice("all cups except the red one", table).chosen == (2,)


def test_the_cup_among_several_is_a_question():
    found = choice("the cup")
    assert not found.chosen
    assert question(TABLE, found.options) == "Which one: the red cup, the blue cup or the white cup?"
    assert choice("the left cup", [Candidate("cup", (0.4, 0.1)), Candidate("cup", (0.6, 0.11))]).options


@given(st.lists(st.sampled_from(["red", "blue"]), min_size=2, max_size=3), st.randoms())
def test_each_description_works_as_an_answer(colours, random):
    sides = random.sample([-0.2, 0, 0.2], len(colours))
    table = [Candidate("cup", (random.uniform(0.3, 0.7), y), (c,)) for c, y in zip(colours, sides, strict=True)]
    request = understand("bring me the cup", VOCABULARY)
    for index, answer in enumerate(describe(table, range(len(table)))):
        assert choose(understand_answer(answer, request, VOCABULARY), table).chosen == (index,)


PAINTS = {
    "red": (200, 30, 35),
    "orange": (245, 135, 20),
    "yellow": (240, 215, 40),
    "green": (40, 150, 60),
    "blue": (35, 70, 190),
    "purple": (120, 45, 160),
    "pink": (245, 150, 190),
    "brown": (115, 70, 35),
    "black": (25, 25, 28),
    "grey": (125, 125, 128),
    "white": (240, 240, 238),
}


@pytest.mark.parametrize("lamp", [(1, 1, 1), (1, 0.93, 0.82), (0.88, 0.93, 1)])
@pytest.mark.parametrize("name", PAINTS)
def test_paint_keeps_its_name_under_shading_and_tinted_light(name, lamp):
    shaded = np.linspace(0.5, 0.95, 40)[:, None, None] * np.multiply(PAINTS[name], lamp)
    rgb = np.clip(shaded + np.random.default_rng(0).normal(0, 3, (40, 40, 3)), 0, 255).astype(np.uint8)
    assert colours_of(rgb, np.ones((40, 40), bool))[0] == name


def test_a_logo_is_not_the_colour_but_a_white_inside_hides_nothing():
    rgb, mask = np.full((40, 40, 3), PAINTS["blue"], np.uint8), np.ones((40, 40), bool)
    rgb[:14] = PAINTS["red"]
    assert colours_of(rgb, mask) == ("blue",)
    rgb[14:] = PAINTS["white"]
    assert colours_of(rgb, mask) == ("red", "white")
    assert colours_of(rgb, ~mask) == ()
