"""A scene's objects as shapes, and where each stands."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from robot_stack.errors import InputError
from robot_stack.files.meshes.read import Mesh, read_mesh
from robot_stack.files.scenes import Scene, SceneObject
from robot_stack.robot.description import Arm
from simulation.generators import generate
from simulation.shape import Shape
from simulation.table import Table
from simulation.world import Body

FIRST_UNSEEN_SEED = 1_000_000  # the built-in models learned from lower seeds only
GAP = 0.03  # metres between objects placed at random
GRIP_ROOM = 0.006  # metres by which an object drawn at random is narrower than the open hand
GENERATED_SCALES = (0.2, 3.0)
BASE_RADIUS = 0.18  # metres about the origin that the arm's foot takes
LAYOUTS, SPOTS = 40, 100  # tries for the whole table, and for one object on it
_ANGLES = np.linspace(0, 2 * np.pi, 72, endpoint=False)
_DIRECTIONS = np.array([np.cos(_ANGLES), np.sin(_ANGLES)])


type Meshes = Mapping[Path, Mesh]  # already read, at scale 1


class NoRoomError(InputError):
    """The objects do not all fit within the arm's reach."""


def shape_of(item: SceneObject, opening: float, rng: np.random.Generator, meshes: Meshes) -> Shape:
    """A generated object with no seed of its own is drawn until the hand could hold it."""
    if item.mesh is not None and item.mesh in meshes:
        shape = Shape(*meshes[item.mesh]).scaled(item.scale)
    elif item.mesh is not None:
        shape = Shape(*read_mesh(item.mesh, item.scale, item.up))
    else:
        for _ in range(100):
            seed = int(rng.integers(2**31)) if item.seed is None else item.seed
            shape = generate(str(item.generate), FIRST_UNSEEN_SEED + seed, item.look)
            if item.seed is not None or item.generate not in ("can", "box") or top_width(shape) < opening - GRIP_ROOM:
                break
        if not GENERATED_SCALES[0] <= item.scale <= GENERATED_SCALES[1]:
            raise InputError(f"A generated object's scale must lie in {GENERATED_SCALES}, not be {item.scale}.")
        shape = shape.scaled(item.scale)
    return shape if item.colour is None else replace(shape, texture=np.array([[item.colour]], np.uint8))


def top_width(shape: Shape, depth: float = 0.02) -> float:
    """The least width of the top `depth` metres, where a hand from above holds the shape."""
    return float(np.ptp(shape.between(-depth, 0)[:, :2] @ _DIRECTIONS, axis=0).min())


def lay_out(scene: Scene, arm: Arm, meshes: Meshes) -> tuple[list[Body], np.ndarray]:
    """The bodies, upright and apart, and the direction in which there is room to push the one to be pushed."""
    rng, table = np.random.default_rng(scene.seed), Table()
    shapes = [shape_of(item, arm.gripper.opening, rng, meshes) for item in scene.objects]
    # Given places first, then the largest.
    order = sorted(range(len(shapes)), key=lambda i: (scene.objects[i].xy is None, -np.ptp(shapes[i].bounds[:, :2])))
    for _ in range(LAYOUTS):
        heading = _DIRECTIONS[:, rng.integers(len(_ANGLES))]
        placed: dict[int, tuple[Body, np.ndarray]] = {}
        for index in order:
            sweep = heading * (scene.push.by if scene.push and scene.push.id == scene.ids[index] else 0)
            taken = [outline for _, outline in placed.values()]
            spot = _free_spot(scene.objects[index], shapes[index], sweep, taken, arm, rng)
            if spot is None:
                break
            placed[index] = spot
        else:
            bodies = [placed[index][0] for index in range(len(shapes))]
            for name, body in zip(scene.ids, bodies, strict=True):
                if np.any(body.pose[:2, 3] < table.low) or np.any(body.pose[:2, 3] > table.high):
                    raise InputError(f'"{name}" is off the table, which runs from {table.low} to {table.high} metres.')
                if np.linalg.norm(body.pose[:2, 3]) < BASE_RADIUS:
                    raise InputError(f'"{name}" stands in the arm\'s base. Give it an xy farther from [0, 0].')
            return bodies, heading
    if scene.objects[index].xy is not None:
        raise InputError(f'"{scene.ids[index]}" overlaps another object of the scene. Give it another xy, or none.')
    raise NoRoomError(f'There is no room within reach for "{scene.ids[index]}". Use fewer objects, or give it an xy.')


def _free_spot(
    item: SceneObject, shape: Shape, sweep: np.ndarray, taken: list[np.ndarray], arm: Arm, rng: np.random.Generator
) -> tuple[Body, np.ndarray] | None:
    """The body, and its outline: how far it extends in each direction, over the whole of `sweep`."""
    yaw = rng.uniform(0, 360) if item.yaw_deg is None else item.yaw_deg
    pose = np.eye(4)
    pose[:3, :3] = Rotation.from_euler("z", yaw, degrees=True).as_matrix()
    extent = (shape.vertices @ (pose[:2, :3].T @ _DIRECTIONS)).max(axis=0) + np.maximum(sweep @ _DIRECTIONS, 0)
    if item.xy is None:
        spots = arm.table.centre + arm.table.size * rng.uniform(-0.5, 0.5, (SPOTS, 2))
        spots = spots[arm.table.holds(spots + sweep)]
    else:
        spots = np.array([item.xy])
    outlines = spots @ _DIRECTIONS + extent
    free = np.ones(len(spots), bool)
    for other in taken:
        gaps = (-outlines - np.roll(other, len(_ANGLES) // 2)).max(axis=1)
        free &= gaps >= (GAP if item.xy is None else 0)
    if not free.any():
        return None
    pose[:3, 3] = *spots[free][0], arm.table.z + shape.height
    return Body(shape, pose, item.mass), outlines[free][0]
