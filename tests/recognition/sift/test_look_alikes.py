"""Each object is taught alone, so nothing but change detection stands between it and its look-alikes."""

import cv2
import numpy as np
import pytest

from recognition.sift.model import SiftModel
from recognition.sift.search import SiftSearch
from tests.recognition.prints import SLANTED, model_of, printed, scene_with

FRONT = np.float32([[150, 60], [330, 70], [330, 270], [150, 280]])
SIDE = np.float32([[330, 70], [435, 50], [435, 245], [330, 270]])


def carton(flavour="ORANGE", fruit=(250, 150, 20), badge=False):
    sheet = np.full((200, 200, 3), 240, np.uint8)
    sheet[:50], sheet[160:] = printed(1)[60:110], printed(2)[120:160]
    cv2.putText(sheet, flavour, (35, 80), cv2.FONT_HERSHEY_DUPLEX, 1, (20, 20, 20), 2, cv2.LINE_AA)
    cv2.putText(sheet, "pure juice, 1 litre", (25, 152), cv2.FONT_HERSHEY_DUPLEX, 0.5, (20, 90, 20), 1, cv2.LINE_AA)
    cv2.circle(sheet, (65, 112), 24, fruit, cv2.FILLED, cv2.LINE_AA)
    if badge:
        cv2.circle(sheet, (130, 112), 24, (30, 50, 150), cv2.FILLED, cv2.LINE_AA)
        cv2.putText(sheet, "0%", (114, 119), cv2.FONT_HERSHEY_DUPLEX, 0.7, (255, 255, 255), 2, cv2.LINE_AA)
    return sheet


def lettered(*lines):
    """Covers of one series: the same bands, colours and type."""
    sheet = np.full((200, 200, 3), (235, 120, 30), np.uint8)
    sheet[60:140] = 240
    for line, row, size in zip(lines, (38, 95, 125, 175), (0.5, 0.9, 0.9, 0.5), strict=True):
        (width, _), _ = cv2.getTextSize(line, cv2.FONT_HERSHEY_DUPLEX, size, 2)
        cv2.putText(sheet, line, (100 - width // 2, row), cv2.FONT_HERSHEY_DUPLEX, size, (20, 20, 20), 2, cv2.LINE_AA)
    return sheet


def count(model, scene):
    return len(SiftSearch({"ours": model}).find(scene, ["ours"]))


@pytest.fixture(scope="module")
def orange():
    """As it comes back from the library."""
    return SiftModel.from_arrays(model_of(carton()).to_arrays())


@pytest.mark.parametrize("change", [{"flavour": "CHERRY"}, {"fruit": (60, 170, 40)}, {"badge": True}], ids=str)
def test_one_region_that_differs_refutes_a_match_that_is_otherwise_certain(orange, change):
    scene, _ = scene_with((carton(**change), SLANTED))
    assert max(each.match_score for each in SiftSearch({"ours": orange}).hypotheses(scene, ["ours"])) > 0.99
    assert count(orange, scene) == 0


def test_a_badge_that_is_missing_counts_too():
    assert count(model_of(carton(badge=True)), scene_with((carton(), SLANTED))[0]) == 0


def test_a_finger_glare_and_blur_are_no_change(orange):
    scene, _ = scene_with((carton(), SLANTED))
    held = cv2.line(scene.copy(), (270, 190), (185, 160), (200, 140, 110), 30)
    spot = cv2.GaussianBlur(cv2.circle(np.zeros(scene.shape), (150, 120), 35, (0.7,) * 3, cv2.FILLED), (0, 0), 15)
    glaring = (scene + (255 - scene) * spot).astype(np.uint8)
    assert [count(orange, each) for each in (scene, held, glaring, cv2.GaussianBlur(scene, (0, 0), 2))] == [1] * 4


def test_a_part_that_all_flavours_share_is_not_enough(orange):
    scene, _ = scene_with((carton(), np.float32([[140, 230], [340, 230], [340, 430], [140, 430]])))
    assert max(each.match_score for each in SiftSearch({"ours": orange}).hypotheses(scene, ["ours"])) > 0.9
    assert count(orange, scene) == 0


def test_a_side_that_matches_does_not_excuse_a_front_that_differs():
    box = model_of(carton(), printed(3), printed(4))
    scenes = (scene_with((front, FRONT), (printed(3), SIDE))[0] for front in (carton(), carton("CHERRY", (150, 0, 40))))
    assert [count(box, scene) for scene in scenes] == [1, 0]


def test_another_title_of_a_series_is_not_accepted():
    ours = lettered("FIELD GUIDE ONE", "TREES AND", "HEDGES", "WITH 40 PLATES")
    others = [lettered("FIELD NOTES TWO", "BIRDS OF", "RIVERS", "AND NINE MAPS")]
    others.append(lettered("FIELD GUIDE ONE", "TREES AND", "SHRUBS", "WITH 40 PLATES"))
    model = model_of(ours)
    assert [count(model, scene_with((sheet, SLANTED))[0]) for sheet in (ours, *others)] == [1, 0, 0]


def test_an_object_is_found_in_each_of_its_own_photos():
    placed = [(carton(), SLANTED), (carton(), FRONT), (printed(3), SIDE), (printed(4), SLANTED / 2)]
    photos, masks = zip(*(scene_with(each, seed=seed) for seed, each in enumerate(placed)), strict=True)
    model = SiftModel.learn(photos, [mask for (mask,) in masks])
    assert [count(model, photo) for photo in photos] == [1] * 4
