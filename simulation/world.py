"""The physical world: a table, a tray, an arm and loose objects."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial import ConvexHull

from simulation.arm import MotorisedArm
from simulation.bodies import add_body
from simulation.bullet import Client, from_matrix, to_matrix
from simulation.collision import add_collision_shape, convex_parts
from simulation.furniture import slab
from simulation.kinematics import ArmModel
from simulation.rendering import Light, render_bodies
from simulation.shape import Shape
from simulation.studio import Render, Studio
from simulation.table import FLOOR_COLOUR, FLOOR_DROP, Table

STEP = 1 / 240  # seconds
DENSITY = 400.0  # kg/m³ of an object's hull: between an empty mug and a full can
MASS_RANGE = (0.05, 0.5)  # kg
FRICTION = 0.7
MARGIN = 0.001  # metres by which pybullet swells a convex piece


@dataclass(frozen=True, eq=False)
class Body:
    """A shape at `world_from_object`. Mass is in kg: None guesses it from the size, and 0 fixes the body."""

    shape: Shape
    pose: np.ndarray
    mass: float | None = None


class World:
    """With `visible` or `gui`, the world can also be seen from outside, which costs time to load."""

    def __init__(
        self,
        bodies: Sequence[Body],
        arm: ArmModel,
        table: Table,
        light: Light,
        joint_offsets: np.ndarray,
        visible: bool = False,
        gui: bool = False,
    ) -> None:
        self.time = 0.0
        self._light, self._visible = light, visible or gui
        client = self._client = Client(gui)
        client.setGravity(0, 0, -9.81)
        client.setPhysicsEngineParameter(fixedTimeStep=STEP, enableFileCaching=0, deterministicOverlappingPairs=1)
        if gui:
            for feature in (client.COV_ENABLE_RENDERING, client.COV_ENABLE_GUI):
                client.configureDebugVisualizer(feature, 0)
            client.resetDebugVisualizerCamera(1.3, 70, -30, (0.35, 0.1, 0.15))
        self._add_table(table)
        self.arm = MotorisedArm(client, arm, joint_offsets, self._visible)
        self._bodies = [self._add(body) for body in bodies]
        self._studio = Studio(table)
        self._studio.show([body.shape for body in bodies])
        if gui:
            client.configureDebugVisualizer(client.COV_ENABLE_RENDERING, 1)

    def step(self, steps: int) -> None:
        for _ in range(steps):
            self._client.stepSimulation()
        self.time += steps * STEP

    @property
    def count(self) -> int:
        """Of the bodies."""
        return len(self._bodies)

    def pose(self, index: int) -> np.ndarray:
        """The true `world_from_object` of a body."""
        body, centre = self._bodies[index]
        pose = to_matrix(*self._client.getBasePositionAndOrientation(body))
        pose[:3, 3] -= pose[:3, :3] @ centre
        return pose

    def place(self, index: int, world_from_object: np.ndarray) -> None:
        """Put a body somewhere else, as a person would."""
        body, centre = self._bodies[index]
        position, orientation = from_matrix(world_from_object)
        self._client.resetBasePositionAndOrientation(body, position + world_from_object[:3, :3] @ centre, orientation)
        self._client.changeDynamics(body, -1, activationState=self._client.ACTIVATION_STATE_WAKE_UP)

    def speed(self, index: int) -> float:
        return float(np.linalg.norm(self._client.getBaseVelocity(self._bodies[index][0])[0]))

    def touches_arm(self, index: int) -> bool:
        return any(point[9] > 0 for point in self._client.getContactPoints(self._bodies[index][0], self.arm.body))

    def is_near_arm(self, index: int, within: float) -> bool:
        """Whether a body is within so many metres of the arm, or of something that the arm touches."""
        held = [self._bodies[other][0] for other in range(self.count) if other != index and self.touches_arm(other)]
        body = self._bodies[index][0]
        return any(self._client.getClosestPoints(body, other, within) for other in (self.arm.body, *held))

    def slide(self, index: int, velocity: Sequence[float]) -> None:
        """Give a body this speed along the table, as a hand that pushes it and keeps it from tipping would."""
        body = self._bodies[index][0]
        self._client.changeDynamics(body, -1, lateralFriction=0.0 if np.any(velocity) else FRICTION)
        self._client.changeDynamics(body, -1, activationState=self._client.ACTIVATION_STATE_WAKE_UP)
        self._client.resetBaseVelocity(body, [*velocity, 0], [0, 0, 0])

    def snapshot(self) -> list[np.ndarray]:
        """The bodies' poses now, to render later."""
        return [self.pose(index) for index in range(len(self._bodies))]

    def render(
        self, snapshot: list[np.ndarray], camera_from_world: np.ndarray, matrix: np.ndarray, size: tuple[int, int]
    ) -> Render:
        """The table and the bodies, without the arm."""
        self._studio.place(snapshot)
        return self._studio.render(camera_from_world, matrix, size, self._light)

    def render_outside(self, camera_from_world: np.ndarray, matrix: np.ndarray, size: tuple[int, int]) -> np.ndarray:
        """The colour image of everything, the arm included."""
        assert self._studio.table is not None
        backdrop, _ = self._studio.table.draw(camera_from_world, matrix, size, self._light)
        rgb, _, bodies = render_bodies(self._client, camera_from_world, matrix, size, self._light)
        return np.where(bodies[..., None] >= 0, rgb, backdrop)

    def close(self) -> None:
        self._client.close()
        self._studio.close()

    def _add_table(self, table: Table) -> None:
        """Seen only in pybullet's window; images draw it in closed form."""
        client = self._client
        for low, high, texture in (
            ((*table.low, -0.04), (*table.high, 0), table.texture),
            ((-5, -5, -FLOOR_DROP - 1), (5, 5, -FLOOR_DROP), np.array([[FLOOR_COLOUR]], np.uint8)),
        ):
            half, centre = np.subtract(high, low) / 2, np.add(high, low) / 2
            box = client.createCollisionShape(client.GEOM_BOX, halfExtents=half, collisionFramePosition=centre)
            body = add_body(client, slab(low, high, texture), baseCollisionShapeIndex=box)
            client.changeDynamics(body, -1, lateralFriction=FRICTION)
            if client.getConnectionInfo()["connectionMethod"] == client.DIRECT:
                client.changeVisualShape(body, -1, rgbaColor=(0, 0, 0, 0))

    def _add(self, body: Body) -> tuple[int, np.ndarray]:
        """The pybullet body, and its centre of mass in the object's frame."""
        client, shape = self._client, body.shape
        parts = convex_parts(shape)
        hull = ConvexHull(np.concatenate(parts))
        mass = float(np.clip(DENSITY * hull.volume, *MASS_RANGE)) if body.mass is None else body.mass
        centre = _centre_of_mass(parts)
        position, orientation = from_matrix(body.pose)
        physics = {
            "baseMass": mass,
            "baseCollisionShapeIndex": add_collision_shape(client, parts),
            "baseInertialFramePosition": centre.tolist(),
            "basePosition": np.add(position, (0, 0, MARGIN)).tolist(),
            "baseOrientation": orientation,
            "flags": client.URDF_ENABLE_SLEEPING,  # a body at rest costs nothing until something touches it
        }
        if self._visible:
            index = add_body(client, shape, **physics)
        else:  # without a visual, pybullet would make one of the collision pieces
            dot = client.createVisualShape(client.GEOM_BOX, halfExtents=(MARGIN,) * 3)
            index = client.createMultiBody(baseVisualShapeIndex=dot, **physics)
        client.changeDynamics(index, -1, lateralFriction=FRICTION, rollingFriction=5e-4, spinningFriction=1e-3)
        return index, centre


def _centre_of_mass(parts: Sequence[np.ndarray]) -> np.ndarray:
    """Of solid pieces: the mean of the tetrahedra between each piece's middle and its faces."""
    volumes, centres = [], []
    for part in parts:
        middle = part.mean(axis=0)
        faces = part[ConvexHull(part, qhull_options="QJ").simplices] - middle
        volumes.append(np.abs(np.linalg.det(faces)))
        centres.append(middle + faces.sum(axis=1) / 4)
    return np.average(np.concatenate(centres), axis=0, weights=np.concatenate(volumes))
