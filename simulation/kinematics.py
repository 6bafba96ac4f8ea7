"""Forward kinematics, the Jacobian, and inverse kinematics by damped least squares."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np

from simulation.bullet import Client, quiet, to_matrix

LIMIT_MARGIN = 0.04  # radians kept clear of each joint's limit
MIN_SINGULAR_VALUE = 0.022  # of the Jacobian; below it the arm is too near a singularity
PLANNING_CAUTION = 2.2  # times both of those, so that what was planned can be carried out
DAMPING = 0.01
POSTURE_GAIN = 4.0  # 1/s, at which a spare joint drifts towards the home posture
IK_STEPS, IK_TOLERANCE = 8, 1e-3  # at most; metres and radians
SURFACE_POINTS = 60  # corners of each link, to check clearance with; as many again lie between them


@dataclass(frozen=True, eq=False)
class ArmModel:
    """A URDF arm with a parallel gripper, its base at the world's origin.

    Attributes:
        home: radians for each of the arm's joints, from the base outwards.
        link_from_tool: the fingertips' frame on `tool_link`.
        finger_joints: each gripper joint's travel per unit of the first one's, which is driven.
        finger_travel: the driven joint's position when closed and when open.
        opening: metres between the open fingers.
        grip_force: newtons with which each finger presses.
    """

    urdf: Path
    home: Mapping[str, float]
    tool_link: str
    link_from_tool: np.ndarray
    finger_joints: Mapping[str, float]
    finger_travel: tuple[float, float]
    opening: float
    grip_force: float


class Skeleton:
    """A URDF loaded into a client, with its joints and links by name."""

    def __init__(self, client: Client, model: ArmModel, visible: bool = False) -> None:
        self.client, self.model = client, model
        with quiet():
            try:
                flags = 0 if visible else client.URDF_IGNORE_VISUAL_SHAPES
                self.body = client.loadURDF(str(model.urdf), useFixedBase=True, flags=flags)
            except Exception as error:  # pybullet's own error class says only that it failed
                raise ValueError(f"{model.urdf} is not a URDF that pybullet can load, with its meshes.") from error
        self.info = [client.getJointInfo(self.body, index) for index in range(client.getNumJoints(self.body))]
        self.movable = [joint[0] for joint in self.info if joint[2] != client.JOINT_FIXED]
        joints = {self.info[index][1].decode(): index for index in self.movable}
        self.joints = self._indices(model.home, joints, "movable joint")
        self.fingers = self._indices(model.finger_joints, joints, "movable joint")
        [self.tool] = self._indices([model.tool_link], {joint[12].decode(): joint[0] for joint in self.info}, "link")
        self.lower, self.upper, self.torques, self.speeds = np.array([self.info[j][8:12] for j in self.joints]).T
        soft_limits = _soft_limits(model.urdf)
        endless = self.lower > self.upper
        self.lower[endless], self.upper[endless] = -np.inf, np.inf
        for index, name in enumerate(model.home):
            soft_lower, soft_upper = soft_limits.get(name, (-np.inf, np.inf))
            self.lower[index], self.upper[index] = (
                max(self.lower[index], soft_lower),
                min(self.upper[index], soft_upper),
            )
        self.home = np.array(list(model.home.values()))

    def set_joints(self, joints: np.ndarray) -> None:
        self.client.resetJointStatesMultiDof(self.body, self.joints, joints[:, None].tolist())

    def link_pose(self, link: int) -> np.ndarray:
        return to_matrix(*self.client.getLinkState(self.body, link, computeForwardKinematics=True)[4:6])

    def link_vertices(self, link: int) -> np.ndarray:
        """(n, 3) vertices of a link's collision shape in its own frame, not about its centre of mass."""
        vertices = np.reshape(self.client.getMeshData(self.body, link)[1], (-1, 3))
        link_from_mass = to_matrix(*self.client.getDynamicsInfo(self.body, link)[3:5])
        return vertices @ link_from_mass[:3, :3].T + link_from_mass[:3, 3]

    def tool_pose(self) -> np.ndarray:
        return self.link_pose(self.tool) @ self.model.link_from_tool

    def _indices(self, names: Sequence[str] | Mapping[str, float], known: dict[str, int], kind: str) -> list[int]:
        for name in names:
            if name not in known:
                raise ValueError(f'{self.model.urdf.name} has no {kind} "{name}". It has: {", ".join(known)}.')
        return [known[name] for name in names]


class Kinematics:
    """Works on a copy of the arm in an empty world of its own, so that it knows nothing but the joints."""

    def __init__(self, model: ArmModel) -> None:
        self._arm = Skeleton(Client(), model)
        self._columns = [self._arm.movable.index(joint) for joint in self._arm.joints]
        self._surfaces = {link: self._surface(link) for link in self._arm.joints[2:]}  # the shoulder stays put
        self.home, self.speeds = self._arm.home, self._arm.speeds

    def pose(self, joints: np.ndarray) -> np.ndarray:
        """`base_from_tool`."""
        self._arm.set_joints(joints)
        return self._arm.tool_pose()

    def jacobian(self, joints: np.ndarray) -> np.ndarray:
        """(6, n): the tool's linear and angular velocity, in the base's axes, per unit of joint velocity."""
        arm, zeros = self._arm, [0.0] * len(self._arm.movable)
        positions = np.zeros(len(zeros))
        positions[self._columns] = joints
        tool = arm.model.link_from_tool[:3, 3].tolist()
        linear, angular = arm.client.calculateJacobian(arm.body, arm.tool, tool, positions.tolist(), zeros, zeros)
        return np.array(linear + angular)[:, self._columns]

    def advance(self, joints: np.ndarray, motion: np.ndarray, dt: float, caution: float = 1.0) -> np.ndarray | None:
        """Joints after the small tool `motion` (metres, radians), or None at a joint limit or a singularity.

        One step of damped least squares, with a drift towards the home posture in the Jacobian's null space.
        """
        left, singular, right = np.linalg.svd(self.jacobian(joints), full_matrices=False)
        step = right.T @ (singular / (singular**2 + DAMPING**2) * (left.T @ motion))
        homewards = min(POSTURE_GAIN * dt, 0.5) * (self.home - joints)
        moved = joints + step + homewards - right.T @ (right @ homewards)
        lower, upper = self._arm.lower + caution * LIMIT_MARGIN, self._arm.upper - caution * LIMIT_MARGIN
        if np.any((moved < np.minimum(lower, joints - 1e-4)) | (moved > np.maximum(upper, joints + 1e-4))):
            return None
        if (
            singular[-1] < caution * MIN_SINGULAR_VALUE
            and np.linalg.svd(self.jacobian(moved))[1][-1] < singular[-1] - 1e-5
        ):
            return None
        return moved

    def reach(self, joints: np.ndarray, base_from_tool: np.ndarray, dt: float) -> np.ndarray | None:
        """Inverse kinematics: joints that put the tool at a nearby pose, or None."""
        for _ in range(IK_STEPS):
            motion = difference(self.pose(joints), base_from_tool)
            if np.abs(motion).max() < IK_TOLERANCE:
                return joints
            moved = self.advance(joints, motion, dt, PLANNING_CAUTION)
            if moved is None:
                return None
            joints, dt = moved, 0.0
        return None

    def surface(self, joints: np.ndarray) -> np.ndarray:
        """(n, 3) points on the arm's links, gripper apart."""
        self._arm.set_joints(joints)
        return np.concatenate([points @ self._arm.link_pose(link)[:3].T for link, points in self._surfaces.items()])

    def close(self) -> None:
        self._arm.client.close()

    def _surface(self, link: int) -> np.ndarray:
        """(n, 4) homogeneous points in the link's frame. Midpoints fill the long faces, which have no corner."""
        vertices = self._arm.link_vertices(link)
        corners = vertices[:: len(vertices) // SURFACE_POINTS + 1]
        points = np.concatenate([corners, (corners + np.roll(corners, len(corners) // 2, axis=0)) / 2])
        return np.c_[points, np.ones(len(points))]


def _soft_limits(urdf: Path) -> dict[str, tuple[float, float]]:
    """The range of each joint that has a safety controller. A real arm stops there, short of the hard limit."""
    limits = {}
    for joint in ElementTree.parse(urdf).iterfind("joint[safety_controller]"):
        safety = joint.findall("safety_controller")[0]
        lower, upper = float(safety.get("soft_lower_limit", "-inf")), float(safety.get("soft_upper_limit", "inf"))
        if lower < upper:
            limits[joint.attrib["name"]] = lower, upper
    return limits


def difference(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """The shift and the rotation vector, in the base's axes, that take one pose to another."""
    turn = cv2.Rodrigues(end[:3, :3] @ start[:3, :3].T)[0].ravel()
    shift = end[:3, 3] - start[:3, 3]
    return np.concatenate([shift, turn])


def displaced(pose: np.ndarray, motion: np.ndarray) -> np.ndarray:
    """The inverse of `difference`."""
    moved = pose.copy()
    moved[:3, :3] = cv2.Rodrigues(motion[3:])[0] @ pose[:3, :3]
    moved[:3, 3] += motion[:3]
    return moved
