import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recognition.image.foreground import reference_mask
from recognition.sift import homography as geometry
from recognition.sift.grouping import group_instances
from recognition.sift.hypothesis import match_probability
from recognition.sift.matching import Matches
from recognition.sift.model import SiftModel
from recognition.sift.search import SiftSearch
from recognition.sift.verification import Agreement
from robot_stack.files.images import read_picture
from tests.recognition.prints import BESIDE, SLANTED, model_of, overlap, printed, recoloured, scene_with


@pytest.fixture(scope="module")
def search():
    return SiftSearch({"red": model_of(printed(1)), "other": model_of(printed(2))})


def test_the_mask_follows_the_true_homography(search):
    scene, (truth,) = scene_with((printed(1), SLANTED))
    (found,) = search.find(scene, search.names)
    assert (found.label, found.method) == ("red", "sift")
    assert overlap(found.mask, truth) > 0.93


def test_each_instance_is_found_once(search):
    scene, truths = scene_with((printed(1), SLANTED), (printed(1), BESIDE))
    found = sorted(search.find(scene, ["red"]), key=lambda each: each.box[0])
    assert [overlap(each.mask, truth) > 0.9 for each, truth in zip(found, truths, strict=True)] == [True, True]


def test_two_faces_of_one_box_are_one_detection_that_covers_both():
    front = np.float32([[150, 60], [330, 70], [330, 270], [150, 280]])
    side = np.float32([[330, 70], [430, 50], [430, 240], [330, 270]])
    scene, faces = scene_with((printed(1), front), (printed(2), side))
    (found,) = SiftSearch({"box": model_of(printed(1), printed(2))}).find(scene, ["box"])
    assert overlap(found.mask, faces[0] | faces[1]) > 0.9


def test_instances_that_touch_stay_two(search):
    left = np.float32([[60, 70], [230, 70], [230, 270], [60, 270]])
    scene, _ = scene_with((printed(1), left), (printed(1), left + np.float32([170, 0])))
    assert len(search.find(scene, ["red"])) == 2


def test_any_of_several_views_finds_the_object():
    search = SiftSearch({"box": model_of(printed(1), printed(2))})
    assert [len(search.find(scene_with((printed(side), SLANTED))[0], ["box"])) for side in (1, 2, 3)] == [1, 1, 0]


def test_a_dim_warm_and_partly_hidden_object_is_found(search):
    scene, _ = scene_with((printed(1), SLANTED))
    scene[190:] = 90
    assert [each.label for each in search.find((scene * [0.6, 0.52, 0.42]).astype(np.uint8), ["red"])] == ["red"]


def test_the_same_print_in_other_colours_is_refused_although_its_keypoints_match(search):
    scene, _ = scene_with((recoloured(printed(1)), SLANTED))
    assert max(each.placement.support for each in search.hypotheses(scene, ["red"])) > 20
    assert search.find(scene, ["red"]) == []


def test_a_grey_camera_is_not_held_to_colours(search):
    scene, _ = scene_with((printed(1), SLANTED))
    grey = cv2.cvtColor(cv2.cvtColor(scene, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    assert [each.label for each in search.find(grey, ["red"])] == ["red"]


def test_a_taught_look_alike_wins_its_region_even_if_it_is_not_asked_for():
    twin = printed(1).copy()
    twin[120:] = printed(3)[120:]
    scene, _ = scene_with((twin, SLANTED))
    both = SiftSearch({"first": model_of(printed(1)), "twin": model_of(twin)})
    assert [each.label for each in both.find(scene, both.names)] == ["twin"]
    assert both.find(scene, ["first"]) == []


def test_a_mirror_image_is_not_the_object(search):
    assert search.find(scene_with((printed(1)[:, ::-1].copy(), SLANTED))[0], search.names) == []


@pytest.mark.parametrize("shape", [(1, 1), (2, 900), (200, 200)])
def test_blank_and_tiny_scenes_hold_nothing(search, shape):
    assert search.find(np.full((*shape, 3), 128, np.uint8), search.names) == []


def test_a_model_survives_storage():
    model = model_of(printed(1), printed(2)[:120])
    for before, after in zip(model.references, SiftModel.from_arrays(model.to_arrays()).references, strict=True):
        np.testing.assert_equal((before.rgb, before.mask, *before.keypoints), (after.rgb, after.mask, *after.keypoints))


@given(st.integers(0, 10_000), st.floats(-np.pi, np.pi), st.floats(0.5, 3), st.floats(0.6, 1))
def test_an_affine_map_is_recovered_among_three_times_as_many_outliers(seed, turn, scale, squeeze):
    rng = np.random.default_rng(seed)
    linear = scale * np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]]) * [1, squeeze]
    source, true = rng.uniform(0, 128, (40, 2)), np.arange(40) % 4 == 0
    target = np.where(true[:, None], source @ linear.T + 300, rng.uniform(0, 600, (40, 2)))
    maps = np.where(true[:, None, None], linear, rng.normal(0, scale, (40, 2, 2)))
    matches = Matches(source, target, maps, np.ones(40))
    placement, _ = geometry.place(matches, geometry.largest_cluster(matches), (128, 128))
    np.testing.assert_allclose(geometry.project(placement.homography, source[true]), target[true], atol=scale)


@pytest.mark.parametrize(
    "homography",
    [np.diag([-1.0, 1, 1]), np.diag([1.0, 0.1, 1]), np.array([[1, 0, 0], [0, 1, 0], [-0.01, 0, 1]])],
    ids=["mirrored", "squeezed", "through the horizon"],
)
def test_views_that_no_camera_gives_are_implausible(homography):
    assert geometry.is_plausible(np.eye(3), (128, 128))
    assert not geometry.is_plausible(homography, (128, 128))


@pytest.mark.parametrize(("scene", "number"), [("graf", 3), ("graf", 4), ("boat", 4)])
def test_real_views_agree_with_their_published_homographies(data, scene, number):
    folder = data / "photos" / "oxford-affine" / scene
    first, other = read_picture(folder / "img1.jpg"), read_picture(folder / f"img{number}.jpg")
    truth = cv2.warpPerspective(first[..., 0] * 0 + 1, np.loadtxt(folder / f"H1to{number}p.txt"), other.shape[1::-1])
    search = SiftSearch({scene: model_of(first)})
    (matched,) = group_instances(search.hypotheses(other, [scene]), other.shape)
    assert overlap(matched.detection.mask, truth > 0) > 0.9
    has_changed = scene == "boat"  # people on its quay moved between the two photos
    assert (matched.verified().score < 0.5) == has_changed


def test_a_real_box_is_found_where_it_is_and_nowhere_else(data):
    folder = data / "photos" / "opencv-box"
    box = read_picture(folder / "box.png")
    search = SiftSearch({"box": SiftModel.learn([box], [reference_mask(box)])})
    counts = [
        len(search.find(read_picture(folder / name), ["box"])) for name in ("box_in_scene.png", "multi-scene.jpg")
    ]
    assert counts == [1, 0]


def test_an_edge_at_the_frames_border_proves_nothing_but_many_matches_outweigh_glare():
    edge = Agreement(0.95, 0.02, colour=0.7, clash=0, chroma=0, corners=0, corner_extent=0, area_scale=2)
    assert match_probability(4, edge) < 0.1 < 0.9 < match_probability(4, edge._replace(corners=0.8, corner_extent=0.3))
    glare = edge._replace(pattern=0.3, extent=0.12, chroma=0.3, corners=0.25, corner_extent=0.08)
    assert match_probability(12, glare) < 0.5 < 0.9 < match_probability(100, glare)
