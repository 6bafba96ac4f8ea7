import numpy as np
import pytest

from recognition.tracking.tracker import Tracker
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


def test_bad_input_is_explained(frame):
    (rgb, depth, matrix), truth = frame()
    with pytest.raises(ValueError, match="nothing to track"):
        Tracker(np.zeros_like(truth))
    with pytest.raises(ValueError, match="/ 1000"):
        Tracker(truth).update(rgb, (1000 * depth).astype(np.uint16), matrix)
    with pytest.raises(ValueError, match="camera_matrix"):
        Tracker(truth).update(rgb, depth)
