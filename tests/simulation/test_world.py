from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial import Delaunay

from robot_stack.files.scenes import Scene
from robot_stack.robot.transforms import point_cloud, shifted
from robot_stack.simulated.robot import SimulatedRobot
from simulation.collision import convex_parts
from simulation.generators import generate


def solid_at(parts, point):
    return any(Delaunay(part, qhull_options="QJ").find_simplex(point) >= 0 for part in parts)


def test_a_cup_mesh_collides_as_a_hollow(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    cup = replace(generate("cup", 1), parts=())
    parts = convex_parts(cup)
    assert not solid_at(parts, [0, 0, -cup.height / 3])
    assert solid_at(parts, [cup.between(-0.02, -0.01)[:, 0].max() - 0.002, 0, -0.015])
    assert all(np.array_equal(*pair) for pair in zip(parts, convex_parts(cup), strict=True))


def test_a_bottle_mesh_keeps_its_neck():
    bottle = replace(generate("bottle", 1), parts=())
    parts = convex_parts(bottle)
    for depth in np.linspace(0.01, bottle.height - 0.02, 12):
        assert solid_at(parts, [0, 0, -depth])
        assert not solid_at(parts, [bottle.between(-depth - 0.01, -depth + 0.01)[:, 0].max() + 0.005, 0, -depth])


@pytest.mark.parametrize(("mass", "lifted"), [(0.3, True), (20, False)])
def test_an_object_is_held_by_friction_alone(mass, lifted):
    with SimulatedRobot(Scene(objects=[{"generate": "can", "mass": mass, "xy": (0.5, 0), "yaw_deg": 90}])) as robot:
        pinch = shifted(np.diag([1.0, -1, -1, 1]), [0.5, 0, robot.stage.bodies[0].shape.height - 0.025])
        robot.move(shifted(pinch, [0, 0, 0.1]), 0.5)
        robot.move(pinch, 0.2)
        robot.move_fingers(0)
        robot.move(shifted(pinch, [0, 0, 0.1]), 0.2)
        assert (robot.stage.world.pose(0)[2, 3] - robot.stage.start[0][2, 3] > 0.09) == lifted


def test_a_seed_repeats_the_frames_and_another_does_not():
    first, again, other = (SimulatedRobot(Scene(seed=seed)).frame() for seed in (4, 4, 5))
    assert np.array_equal(first.rgb, again.rgb)
    assert np.array_equal(first.depth, again.depth)
    assert not np.array_equal(first.rgb, other.rgb)


def test_a_late_frame_carries_the_pose_at_its_capture():
    with SimulatedRobot(Scene(objects=[], sensors={"delay": 0.1})) as robot:
        robot.send_twist(np.array([0, 0, 0.3, 0, 0, 0]), 0.3)
        frame = robot.frame()
        assert robot.now() - frame.time == pytest.approx(0.1)
        assert frame.base_from_camera[2, 3] > (robot.pose() @ robot.arm.tool_from_camera)[2, 3] + 0.02
        assert abs(np.median(point_cloud(frame)[:, 2])) < 0.001


@pytest.mark.parametrize("error", [{"hand_eye_error_deg": 3}, {"hand_eye_error": 0.03}, {"joint_offset_deg": 2}])
def test_calibration_errors_misplace_the_table(error):
    with SimulatedRobot(Scene(objects=[], sensors=error)) as robot:
        assert np.median(np.abs(point_cloud(robot.frame())[:, 2])) > 0.002
