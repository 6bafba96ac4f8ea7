from dataclasses import replace

import numpy as np
import pytest

from recognition.confusion import confused_pairs
from recognition.detection import box_of
from recognition.finder import Finder
from recognition.image.boxes import cut, pad_box
from recognition.image.palette import Palette
from recognition.recogniser import Recogniser
from recognition.tabletop import Tabletop
from recognition.tabletop.surface_model import SurfaceModel
from recognition.training import train_from_photos, train_from_views
from robot_stack.library.library import ObjectLibrary
from robot_stack.teaching.synthetic.references import reference_views
from robot_stack.teaching.synthetic.table_scenes import ViewConditions, table_views
from simulation.generators import generate
from simulation.textures import BODY_TOP
from tests.recognition.prints import SLANTED, model_of, overlap, printed, scene_with

CLOSE = ViewConditions(distance=(0.3, 0.35), elevation_deg=(35, 55), depth_noise=(0.002, 0.002), sizes=((480, 360),))
CAN = generate("can", 1_000_003, "labelled")


def painted(shape, colour):
    return replace(shape, texture=np.full((1, 1, 3), colour, np.uint8))


RED = (200, 40, 40)
MUG = painted(generate("cup", 1_000_001), RED)


def frames_of(shape, count=3, conditions=CLOSE):
    return list(table_views([shape], count, np.random.default_rng(0), conditions))


def scores_of(recogniser, shape, conditions=CLOSE):
    finder, scores = Finder({"it": recogniser}), []
    for view in frames_of(shape, conditions=conditions):
        table = Tabletop.from_frame(view.rgb, view.depth, view.camera_matrix)
        scores.append(finder.label(table, ["it"])[0]["it"].probability)
    return np.array(scores)


@pytest.fixture(scope="module")
def can_views():
    return reference_views(CAN)


@pytest.fixture(scope="module")
def can(can_views):
    return Recogniser.from_arrays(train_from_views(can_views, None, specific=True).recogniser.to_arrays())


def test_a_printed_mesh_goes_to_sift_and_is_known_from_any_side(can):
    assert (can.method, can.case, can.estimate.false_positive_rate) == ("sift", 2, 0)
    assert scores_of(can, CAN).min() > 0.5


def test_it_is_known_although_its_mesh_was_a_tenth_too_small(can):
    assert scores_of(can, CAN.scaled(1.1)).min() > 0.5


@pytest.mark.parametrize(
    ("other", "most"),
    [
        (replace(CAN, texture=np.roll(CAN.texture, 1, axis=2)), 0.15),
        (replace(CAN, texture=CAN.texture[:, ::-1].copy()), 0.5),
        (painted(CAN, np.median(CAN.texture, axis=(0, 1))), 0.5),
        (CAN.scaled(1.6), 0.15),
    ],
    ids=["other colours", "mirrored print", "no print", "far larger"],
)
def test_its_look_alikes_are_refused(can, other, most):
    assert scores_of(can, other).max() < most


def test_a_lid_that_two_cans_share_proves_nothing():
    def with_lid(shape):
        """Its lid takes the first print, whatever the wall has."""
        lid = shape.uv[:, 1] > BODY_TOP
        uv = np.where(lid[:, None], 0.3 + 4 * (shape.vertices[:, :2] + 0.035), shape.uv)
        return replace(shape, uv=uv * [0.5, 1] + 0.5 * ~lid[:, None] * [1, 0])

    mine, other = (with_lid(replace(CAN, texture=np.hstack([printed(1), printed(wall)]))) for wall in (2, 3))
    views = reference_views(mine)[1::2]
    taught = Recogniser(2, "sift", True, sift=model_of(printed(4)), surface=SurfaceModel.learn(views))
    assert scores_of(taught, mine).min() > 0.5
    assert scores_of(taught, other, replace(CLOSE, elevation_deg=(85, 89))).max() < 0.5


def test_photos_alone_serve_on_the_table(can_views):
    taught = train_from_photos([view.rgb for view in can_views[10:22:2]], specific=True).recogniser
    assert scores_of(taught, CAN).max() > 0.5
    assert scores_of(taught, replace(CAN, texture=np.roll(CAN.texture, 1, axis=2))).max() < 0.5


@pytest.fixture(scope="module")
def mug():
    views = reference_views(MUG)[::2]
    palette = Palette.learn([view.rgb for view in views], [view.mask for view in views])
    return Recogniser(1, "gabor", specific=True, palette=palette, surface=SurfaceModel.learn(views))


def test_a_plain_object_must_have_its_colour_and_its_shape(mug):
    assert scores_of(mug, MUG).min() > 0.5
    assert scores_of(mug, painted(MUG, (220, 110, 30))).max() < 0.15
    assert scores_of(mug, painted(generate("bowl", 1_000_001), RED)).max() < 0.15


@pytest.mark.parametrize("stretch", [(0.85, 0.85, 0.85), (1.08, 1.08, 1), (1, 1, 0.92)])
def test_a_plain_object_must_have_its_dimensions(mug, stretch):
    assert scores_of(mug, replace(MUG, vertices=MUG.vertices * stretch)).max() < 0.5


@pytest.fixture(scope="module")
def mug_from_photos():
    """Its outline must be one that was taught, so the photos are cut from the frames in which it is sought."""
    photos = [cut(view.rgb, pad_box(box_of(view.ids == 0), 0.3, view.rgb.shape)) for view in frames_of(MUG, 5)]
    return train_from_photos(photos, specific=True, method="gabor", features="classical").recogniser


def test_photos_do_not_show_size_so_a_plain_object_is_never_certain_and_two_sizes_are_both_refused(mug_from_photos):
    assert 0.5 < scores_of(mug_from_photos, MUG).max() <= 0.8
    finder, (view,) = Finder({"it": mug_from_photos}), frames_of(MUG, 1)
    table = Tabletop.from_frame(view.rgb, view.depth, view.camera_matrix)
    own = table.segments[0]
    for scale, accepted in ((1.01, True), (0.85, False)):
        pair = replace(table, segments=[own, replace(own, height=scale * own.height)])
        assert [scores["it"].probability >= 0.5 for scores in finder.label(pair, ["it"])] == [accepted, accepted]


def test_photos_added_to_a_built_in_class_count_where_there_is_depth(mug_from_photos):
    built_in = ObjectLibrary.builtin().recogniser("box")
    added = built_in.updated_with(Recogniser(1, "gabor", photos=replace(mug_from_photos.photos, exemplars=None)))

    def methods(recogniser, shape):
        (view,) = frames_of(shape, 1)
        found = Finder({"box": recogniser}).find(view.rgb, ["box"], view.depth, view.camera_matrix)
        return [each.method for each in found]

    assert methods(built_in, MUG) == []
    assert methods(added, MUG) == methods(Recogniser.from_arrays(added.to_arrays()), MUG) == ["gabor"]
    assert methods(added, generate("box", 1_000_001)) == ["shape"]


def test_a_specific_objects_score_is_named_for_what_decided(can):
    def method(recogniser, shape):
        (view,) = frames_of(shape, 1)
        table = Tabletop.from_frame(view.rgb, view.depth, view.camera_matrix)
        return Finder({"it": recogniser}).label(table, ["it"])[0]["it"].method

    assert method(can, CAN) == "icp"
    assert method(replace(can, surface=None), CAN) == "sift"
    assert method(can, painted(CAN, (255, 0, 255))) == "colour"


def test_with_depth_a_region_gets_its_most_telling_name_a_mask_and_a_position(can):
    finder, (view,) = Finder({"mine": can, "can": ObjectLibrary.builtin().recogniser("can")}), frames_of(CAN, 1)
    (as_class,) = finder.find(view.rgb, ["can"], view.depth, view.camera_matrix)
    (found,) = finder.find(view.rgb, ["can", "mine"], view.depth, view.camera_matrix)
    assert (as_class.label, found.label) == ("can", "mine")
    assert overlap(found.mask, view.ids == 0) > 0.9
    middle = view.camera_from_world @ view.world_from_objects[0] @ [0, 0, -CAN.height / 2, 1]
    assert np.linalg.norm(found.position - middle[:3]) < CAN.radius


def test_teaching_again_adds_views_and_keeps_the_other_parts(can):
    both = can.updated_with(Recogniser(2, "sift", specific=True, sift=model_of(printed(1))))
    assert both.surface is can.surface and len(both.sift.references) == len(can.sift.references) + 1
    assert len(Finder({"it": both}).find(scene_with((printed(1), SLANTED))[0], ["it"])) == 1


def test_look_alikes_are_listed_as_confused_and_others_are_not():
    twin = printed(1).copy()
    twin[140:] = printed(3)[140:]
    pictures = {"first": printed(1), "twin": twin, "unlike": printed(2)}
    recognisers = {name: Recogniser(2, "sift", True, sift=model_of(rgb)) for name, rgb in pictures.items()}
    pairs = confused_pairs(recognisers, {name: [rgb] for name, rgb in pictures.items()})
    assert {(pair.shown, pair.taken_for) for pair in pairs} == {("first", "twin"), ("twin", "first")}


def test_an_unknown_name_lists_the_known_ones(can):
    with pytest.raises(ValueError, match=r'"cupp".*Known: mine'):
        Finder({"mine": can}).find(printed(1), ["cupp"])


@pytest.mark.parametrize(
    ("photos", "options", "message"),
    [
        ([], {}, "at least one"),
        ([printed(1)], {"method": "sift"}, "not a class"),
        ([printed(1)], {"method": "surf"}, "Choose from"),
        ([printed(1)[..., 0]], {}, "uint8 RGB"),
        ([np.full((90, 90, 3), 99, np.uint8)], {"method": "sift", "specific": True}, "too few keypoints"),
    ],
)
def test_lessons_that_cannot_work_say_why(photos, options, message):
    with pytest.raises(ValueError, match=message):
        train_from_photos(photos, **options)
