from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recognition.tabletop import Tabletop
from recognition.tracking import Tracker
from recognition.tracking.signature import Signature
from robot_stack import read_camera, read_depth, read_picture
from simulation.camera import look_at, pinhole
from simulation.generators import generate
from simulation.sensor import Noise
from simulation.shape import Shape
from simulation.studio import Studio, Table

_CAN = generate("can", 1_000_003)
CAN = Shape(_CAN.vertices, _CAN.faces, _CAN.uv, np.array([[[30, 60, 200]]], np.uint8))
APART = 2 * CAN.bounds[1, 1] + 0.025
EYE = (0.3, 0, 0.45)
GONE = (0.0, 50.0)


@pytest.fixture(scope="module")
def frame():
    """Two identical cans, of which the first is followed."""
    with Studio(Table()) as studio:
        studio.show([CAN, CAN])

        def render(at=(0, 0), eye=EYE, target=(0, 0, 0.05), size=(320, 240)):
            poses = np.tile(np.eye(4), (2, 1, 1))
            poses[:, :3, 3] = (*at, CAN.height), (0, APART, CAN.height)
            studio.place(poses)
            view = studio.render(look_at(eye, target), pinhole(*size), size)
            return (*Noise().apply(view.rgb, view.depth, np.random.default_rng(0)), pinhole(*size)), view.ids == 0

        yield render


def overlap(a, b):
    return (a & b).sum() / (a | b).sum()


def started(frame, with_depth=True):
    seen, truth = frame()
    return Tracker(truth, *(seen if with_depth else seen[:1]))


@pytest.mark.parametrize("with_depth", [True, False])
def test_it_keeps_to_one_of_two_twins_as_the_camera_closes_in(frame, with_depth):
    tracker = started(frame, with_depth)
    for way in np.linspace(0, 1, 15):
        (rgb, depth, matrix), truth = frame(eye=(0.3 - 0.12 * way, -0.08 * way, 0.45 - 0.08 * way))
        assert overlap(tracker.update(rgb, depth if with_depth else None, matrix), truth) > 0.9


@pytest.mark.parametrize("push", [(0.05, 0), (-0.05, 0), (0, -0.05)])
def test_it_follows_a_push(frame, push):
    seen, truth = frame(at=push)
    assert overlap(started(frame).update(*seen), truth) > 0.9


@pytest.mark.parametrize("with_depth", [True, False])
def test_a_vanished_object_is_lost_until_it_is_back_and_its_twin_is_not_taken(frame, with_depth):
    tracker, inputs = started(frame, with_depth), slice(3 if with_depth else 1)
    for _ in range(3):
        assert not tracker.update(*frame(at=GONE)[0][inputs]).any()
    seen, truth = frame()
    assert overlap(tracker.update(*seen[inputs]), truth) > 0.9


def test_with_the_cameras_motion_it_finds_the_object_from_the_far_side_at_another_size(frame):
    eye, target = (-0.3, 0.1, 0.4), (0, APART, 0.05)
    seen, truth = frame(eye=eye, target=target, size=(640, 480))
    motion = look_at(eye, target) @ np.linalg.inv(look_at(EYE, (0, 0, 0.05)))
    assert overlap(started(frame).update(*seen, motion), truth) > 0.9


def test_a_rough_first_mask_snaps_to_the_object(frame):
    seen, truth = frame()
    assert overlap(Tracker(np.roll(truth, 6, axis=0)).update(*seen), truth) > 0.95


def test_a_frame_without_any_depth_loses_nothing(frame):
    tracker = started(frame)
    (rgb, depth, matrix), truth = frame()
    assert not tracker.update(rgb, 0 * depth, matrix).any()
    assert overlap(tracker.update(rgb, depth, matrix), truth) > 0.9


@pytest.mark.parametrize("with_depth", [True, False])
@pytest.mark.parametrize("error", [0, 0.02])
def test_a_camera_jump_that_puts_a_twin_in_its_place_never_leads_to_the_twin(frame, with_depth, error):
    inputs, jump = slice(3 if with_depth else 1), np.array([error, APART, 0])
    tracker = started(frame, with_depth)
    seen, truth = frame(eye=EYE + jump, target=jump + np.array([0, 0, 0.05]))
    mask = tracker.update(*seen[inputs])
    assert not mask.any() or overlap(mask, truth) > 0.9


def test_a_camera_jump_in_real_frames_never_leads_to_a_neighbour(data):
    folder = data / "rgbd" / "hope"
    matrix = read_camera(folder / "camera.yaml").matrix
    before, after = (
        (read_picture(folder / f"{name}.jpg"), read_depth(folder / f"{name}.depth.png"), matrix)
        for name in ("0009", "0000")
    )
    # An (x, y) pixel of each of the five groceries, in both frames.
    pixels = [((530, 260), (400, 220)), ((330, 60), (200, 50)), ((385, 320), (265, 290))]
    pixels += [((220, 90), (60, 85)), ((360, 175), (225, 160))]
    segments = Tabletop.from_frame(*before).segments
    for (x, y), (later_x, later_y) in pixels:
        (own,) = (each for each in segments if each.mask[y, x])
        mask = Tracker(own.mask, *before).update(*after)
        assert mask[later_y, later_x] or not mask.any()


def alone(shape):
    """A frame of one shape, and its true mask."""
    pose = np.eye(4)
    pose[2, 3] = shape.height
    with Studio(Table()) as studio:
        studio.show([shape], [pose])
        view = studio.render(look_at(EYE, (0, 0, 0.05)), pinhole(320, 240), (320, 240))
    return (*Noise().apply(view.rgb, view.depth, np.random.default_rng(0)), pinhole(320, 240)), view.mask


def painted(upper, lower):
    """A can in two colours, each over half of its height."""
    level = np.column_stack([np.full(len(CAN.vertices), 0.5), 0.02 - 0.96 * CAN.vertices[:, 2] / CAN.height])
    return replace(CAN, uv=level, texture=np.repeat(np.array([[lower], [upper]], np.uint8), 16, axis=0))


RED, ORANGE, BLUE, WHITE = (200, 40, 40), (220, 110, 30), (30, 60, 200), (235, 235, 235)


@pytest.mark.parametrize("with_depth", [True, False])
@pytest.mark.parametrize(("own", "other"), [((RED, RED), (ORANGE, ORANGE)), ((WHITE, RED), (WHITE, BLUE))])
def test_the_same_shape_in_other_colours_in_its_place_is_a_loss(with_depth, own, other):
    inputs = slice(3 if with_depth else 1)
    (seen, truth), (swapped, _) = alone(painted(*own)), alone(painted(*other))
    tracker = Tracker(truth, *seen[inputs])
    assert not tracker.update(*swapped[inputs], camera_motion=np.eye(4)).any()
    assert overlap(tracker.update(*seen[inputs]), truth) > 0.85


@pytest.mark.parametrize("stretch", [0.6, 1.5])
def test_a_lower_or_taller_object_of_its_colour_in_its_place_is_a_loss(stretch):
    (seen, truth), (swapped, _) = alone(CAN), alone(replace(CAN, vertices=CAN.vertices * [1, 1, stretch]))
    assert not Tracker(truth, *seen).update(*swapped, np.eye(4)).any()


def test_a_hand_without_depth_that_covers_its_top_loses_nothing():
    (rgb, depth, matrix), truth = alone(painted(WHITE, RED))
    hand = np.indices(truth.shape)[0] < np.quantile(np.nonzero(truth)[0], 0.6)
    tracker = Tracker(truth, rgb, depth, matrix)
    mask = tracker.update(np.where(hand[..., None], np.uint8(BLUE), rgb), depth * ~hand, matrix, np.eye(4))
    assert overlap(mask, truth & ~hand) > 0.8
    assert overlap(tracker.update(rgb, depth, matrix, np.eye(4)), truth) > 0.9


@pytest.mark.parametrize("gain", [0.4, (1, 0.8, 0.5), 0])
def test_a_change_of_exposure_or_white_balance_loses_nothing(gain):
    (rgb, depth, matrix), truth = alone(painted(WHITE, RED))
    tracker = Tracker(truth, rgb, depth, matrix)
    for image in ((rgb * np.array(gain)).astype(np.uint8), rgb):
        assert overlap(tracker.update(image, depth, matrix), truth) > 0.9


@given(st.integers(0, 1000), st.integers(1, 50))
def test_any_part_of_a_region_has_only_its_colours(seed, count):
    rng = np.random.default_rng(seed)
    colours, areas = rng.integers(256, size=(50, 3)), rng.uniform(0.1, 1, 50)
    assert Signature.of(colours, areas).overlap(Signature.of(colours[:count], areas[:count])) == pytest.approx(1, 1e-3)


def test_bad_input_is_explained(frame):
    (rgb, depth, matrix), truth = frame()
    with pytest.raises(ValueError, match="nothing to track"):
        Tracker(np.zeros_like(truth))
    with pytest.raises(ValueError, match="/ 1000"):
        Tracker(truth).update(rgb, (1000 * depth).astype(np.uint16), matrix)
    with pytest.raises(ValueError, match="camera_matrix"):
        Tracker(truth).update(rgb, depth)
