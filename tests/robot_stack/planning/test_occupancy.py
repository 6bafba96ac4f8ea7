import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from robot_stack import Frame, read_arm
from robot_stack.planning.calibration import PlaneView, estimate_error
from robot_stack.planning.occupancy import OccupancyMap
from robot_stack.planning.surfaces import Support
from robot_stack.robot.description import Box
from robot_stack.robot.transforms import rotation_about, shifted, viewpoint
from simulation.camera import pinhole
from simulation.furniture import slab
from simulation.studio import Studio, Table

ARM = read_arm()
CARTON, SHELF = ((0.47, 0.07, 0), (0.53, 0.13, 0.1)), ((0.5, -0.6, 0.4), (0.8, 0.6, 0.9))
DOWN = viewpoint(np.array([0.5, 0.1, 0]), 0.6, 88, 0)


def seen(blocks, *views):
    with Studio(Table()) as studio:
        studio.show([slab(*block, np.zeros((1, 1, 3), np.uint8)) for block in blocks])
        shots = [studio.render(np.linalg.inv(view), pinhole(320, 240), (320, 240)) for view in views]
    return [
        Frame(s.rgb, s.depth, pinhole(320, 240), 0, np.zeros(7), view) for s, view in zip(shots, views, strict=True)
    ]


def mapped(*frames):
    occupancy = OccupancyMap(ARM)
    for frame in frames:
        occupancy.update(frame)
    return occupancy


@pytest.fixture(scope="module")
def carton():
    return mapped(*seen([CARTON], DOWN))


@given(st.floats(-0.1, 0.1), st.floats(0.001, 0.2))
def test_unseen_space_beneath_a_top_is_solid(carton, x, z):
    clear = carton.clears(np.array([[0.5 + x, 0.1, z]]), margin=0.012)
    if abs(x) < 0.036 and z < 0.11:
        assert not clear
    if abs(x) > 0.048 or z > 0.115:
        assert clear


def test_space_is_free_only_once_it_has_been_seen_through(carton):
    above, inside, behind_the_robot = (0.5, 0.1, 0.2), (0.5, 0.1, 0.05), (-0.3, 0, 0.2)
    assert carton.was_free(np.array([above, inside, behind_the_robot])).tolist() == [True, False, False]


def test_what_is_taken_away_is_forgotten():
    assert mapped(*seen([CARTON], DOWN), *seen([], DOWN)).clears(np.array([[0.5, 0.1, 0.05]]), 0.012)


def test_a_cupboard_is_solid_behind_its_face_and_there_is_room_beneath_it():
    views = viewpoint(np.array([0.55, 0, 0]), 0.6, 50, 0), viewpoint(np.array([0.15, 0, 0.5]), 0, 15, 0)
    occupancy = mapped(*seen([SHELF], *views))
    inside, beneath, before = np.array([[[0.65, 0, 0.55]], [[0.55, 0, 0.2]], [[0.35, 0, 0.5]]])
    assert [occupancy.clears(point, 0.012) for point in (inside, beneath, before)] == [False, True, True]


def test_keep_out_boxes_stay_in_the_base_frame_when_the_table_is_levelled():
    arm = ARM.model_copy(update={"keep_out": (Box(x=(0, 1), y=(0, 1), z=(0.5, 1)),)})
    point = np.array([[0.5, 0.5, 0.44]])
    assert OccupancyMap(arm).clears(point, 0.012)
    assert not OccupancyMap(arm, shifted(np.eye(4), (0, 0, 0.07))).clears(point, 0.012)


SIZEABLE = st.floats(0.03, 0.05) | st.floats(-0.05, -0.03) | st.just(0.0)


@given(st.lists(SIZEABLE, min_size=3, max_size=3), SIZEABLE)
def test_the_hand_eye_rotation_and_the_depth_scale_are_recovered(rotation, scale):
    error, views = rotation_about(np.array(rotation), np.zeros(3)), []
    for distance, elevation, facing, roll in [
        (0.7, 88, 0, 0),
        (0.4, 55, 1, 0.7),
        (0.6, 55, -1, -0.7),
        (0.4, 75, 0, 0),
    ] * 3:
        believed = viewpoint(np.array([0.5, 0, 0]), distance, elevation, facing)
        believed = believed @ rotation_about(np.array([0.0, 0, roll]), np.zeros(3))
        plane = Support.declared(ARM.table).seen_from(believed @ error)
        normal = believed[:3, :3] @ plane.normal
        views.append(PlaneView(believed, Support(believed[:3, 3] - (1 + scale) * plane.offset * normal, normal), True))
    found = estimate_error(views)
    assert found.rotation_deg == pytest.approx(np.degrees(np.linalg.norm(rotation)), abs=0.2)
    assert found.depth_scale == pytest.approx(scale, abs=0.006)
    assert found.translation < 0.005


@pytest.mark.parametrize("count", [2, 4, 8])
def test_noisy_planes_are_not_taken_for_a_wrong_calibration(count):
    rng, alarms = np.random.default_rng(0), 0
    for _ in range(100):
        views = []
        for distance, elevation, facing in rng.uniform((0.35, 55, -0.6), (0.7, 88, 1.3), (count, 3)):
            tilt = rotation_about(rng.normal(0, np.radians(0.2), 3), np.zeros(3))
            table = Support(np.array([0.5, 0, rng.normal(0, 0.0015)]), tilt[:3, 2])
            views.append(PlaneView(viewpoint(table.point, distance, elevation, facing), table, True))
        error = estimate_error(views)
        alarms += bool(error.hand_eye_complaint or error.scale_complaint)
    assert alarms <= 1
