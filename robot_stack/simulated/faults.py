"""The faults that a scene file injects: when each sets in, and what it does to the world."""

import numpy as np

from robot_stack.files.scenes import Fault, FaultKind, Phase, Scene
from robot_stack.robot.description import Arm, Box
from robot_stack.robot.transforms import UP, shifted, transformed
from simulation.furniture import slab
from simulation.world import Body, World

HAND_SIZE = np.array([0.09, 0.18, 0.03])  # metres; a person's flat hand
HAND_COLOUR = (224, 172, 140)
HAND_ABOVE = 0.02  # metres between the hand and the object or tray that it is held over
HAND_ARRIVES_CLEAR_BY = 0.02  # metres; it waits rather than appear inside the arm or its load
OUT_OF_SIGHT = (0.0, 0.0, -0.3)  # under the table
CUPBOARD_COLOUR = (222, 214, 196)
HAND_FAULTS = ("hand_over_object", "hand_on_tray")


def obstacles_of(scene: Scene) -> list[Body]:
    """The fixed bodies that the arm must not touch: the scene's boxes, then a person's hand if one is to come."""
    bodies = [_block(box) for box in scene.obstacles]
    if any(fault.kind in HAND_FAULTS for fault in scene.faults):
        hand = slab(HAND_SIZE * (-0.5, -0.5, 0), HAND_SIZE * (0.5, 0.5, 1), np.array([[HAND_COLOUR]], np.uint8))
        bodies.append(Body(hand, shifted(np.eye(4), OUT_OF_SIGHT), mass=0))
    return bodies


def _block(box: Box) -> Body:
    shape = slab(box.low, box.high, np.array([[CUPBOARD_COLOUR]], np.uint8))
    return Body(shape, np.eye(4), mass=0)


class FaultInjector:
    """Keeps the time at which each phase of a fetch began, and starts the faults that are due."""

    def __init__(self, scene: Scene, arm: Arm, world: World, bodies: list[Body]) -> None:
        self._scene, self._arm, self._world, self._bodies = scene, arm, world, bodies
        self._pending = list(scene.faults)
        self._began: dict[Phase, float] = {}
        self.active: set[FaultKind] = set()

    def begin(self, phase: Phase) -> None:
        """Note that a phase has begun, unless it already had."""
        self._began.setdefault(phase, self._world.time)
        self.tick()

    def since(self, phase: Phase) -> float:
        """Seconds since a phase began; minus infinity if it has not."""
        return self._world.time - self._began.get(phase, np.inf)

    def tick(self) -> None:
        for fault in list(self._pending):
            if self.since(fault.when) >= fault.after and self._start(fault):
                self._pending.remove(fault)
                self.active.add(fault.kind)

    def _start(self, fault: Fault) -> bool:
        """Change the world as the fault asks. False if that has to wait, as the arm is in the way."""
        world = self._world
        indices = [self._scene.ids.index(name) for name in fault.ids]
        if fault.kind == "swap":
            return self._swap(*indices)
        if fault.kind == "hand_over_object":
            pose = world.pose(indices[0])
            top = transformed(pose, self._bodies[indices[0]].shape.vertices)[:, 2].max()
            return self._lay_hand(np.array([*pose[:2, 3], top]))
        if fault.kind == "hand_on_tray":
            tray = self._arm.tray
            corners = np.array([(x, y) for x in tray.x for y in tray.y])
            nearest = corners[np.linalg.norm(corners - self._arm.table.centre, axis=1).argmin()]
            return self._lay_hand(np.array([*(nearest + tray.centre) / 2, tray.z]))
        return True

    def _lay_hand(self, over: np.ndarray) -> bool:
        hand = self._world.count - 1
        self._world.place(hand, shifted(np.eye(4), over + HAND_ABOVE * UP))
        if self._world.is_near_arm(hand, HAND_ARRIVES_CLEAR_BY):
            self._world.place(hand, shifted(np.eye(4), OUT_OF_SIGHT))
            return False
        return True

    def _swap(self, first: int, second: int) -> bool:
        """Each takes the other's place and yaw, and keeps its own height above what it stands on."""
        world = self._world
        if world.touches_arm(first) or world.touches_arm(second):
            return False
        poses = {first: world.pose(second), second: world.pose(first)}
        taller_by = self._bodies[first].shape.height - self._bodies[second].shape.height
        world.place(first, shifted(poses[first], taller_by * UP))
        world.place(second, shifted(poses[second], -taller_by * UP))
        return True
