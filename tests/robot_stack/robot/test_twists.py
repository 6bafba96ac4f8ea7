import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import RigidTransform, Rotation

from robot_stack.robot.twists import base_twist, tool_twist


@given(st.integers(0, 10**6))
def test_twists_match_finite_differences(seed):
    rng, dt = np.random.default_rng(seed), 1e-6
    base_from_tool, tool_from_camera = RigidTransform.from_exp_coords(rng.normal(size=(2, 6))).as_matrix()
    twist = rng.normal(size=6)
    motion = RigidTransform.from_exp_coords(np.roll(twist, 3) * dt).as_matrix()
    later = base_from_tool @ tool_from_camera @ motion @ np.linalg.inv(tool_from_camera)
    turn = Rotation.from_matrix(later[:3, :3] @ base_from_tool[:3, :3].T).as_rotvec()
    in_base = np.array([later[:3, 3] - base_from_tool[:3, 3], turn]) / dt
    assert np.allclose(base_twist(twist, base_from_tool, tool_from_camera), in_base.ravel(), atol=1e-3)
    assert np.allclose(tool_twist(twist, tool_from_camera), (in_base @ base_from_tool[:3, :3]).ravel(), atol=1e-3)


def test_wrong_shapes_are_named():
    with pytest.raises(ValueError, match="tool_from_camera must be a 4x4"):
        tool_twist(np.zeros(6), np.eye(3))
    with pytest.raises(ValueError, match="vx, vy, vz"):
        tool_twist(np.zeros(3), np.eye(4))
