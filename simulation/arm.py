"""An arm in the physical world: joint motors, encoders and a gripper."""

import numpy as np

from simulation.bullet import Client
from simulation.kinematics import ArmModel, Skeleton

FINGER_SPEED = 0.15  # m/s at which the gap changes
FINGER_GAIN = 20.0  # 1/s; a finger slows as it nears its target
PAD_FRICTION = 1.5  # rubber
PAD_TORSION = 0.02  # metres; a soft pad resists twisting, which point contacts do not
GEAR_FORCE = 500.0
COLLIDES_WITH_ALL = (1, -1)  # the group and mask that pybullet gives a moving link
FREE_ITERATIONS, GRIP_ITERATIONS = 50, 200  # of the contact solver; with few, a held object creeps round


class MotorisedArm(Skeleton):
    """The encoders read `joint_offsets` radians less than the joints truly stand at."""

    def __init__(self, client: Client, model: ArmModel, joint_offsets: np.ndarray, visible: bool) -> None:
        super().__init__(client, model, visible)
        self._offsets = joint_offsets
        self._gap_target = model.opening
        closed, opened = model.finger_travel
        self._travel_per_metre = (opened - closed) / model.opening
        self._hand = [link for link in (self.tool, *self.fingers) if len(self.link_vertices(link)) > 3]
        self.set_joints(self.home + joint_offsets)
        for joint, ratio in zip(self.fingers, model.finger_joints.values(), strict=True):
            client.resetJointState(self.body, joint, opened * ratio)
            client.changeDynamics(self.body, joint, lateralFriction=PAD_FRICTION, spinningFriction=PAD_TORSION)
            if joint != self.fingers[0]:
                self._couple(joint, ratio)

    def read_joints(self) -> np.ndarray:
        return np.array([state[0] for state in self.client.getJointStates(self.body, self.joints)]) - self._offsets

    def read_fingers(self) -> tuple[float, float]:
        """The gap in metres, and the newtons with which the motor presses each finger inwards."""
        position, _, _, effort = self.client.getJointState(self.body, self.fingers[0])
        return (position - self.model.finger_travel[0]) / self._travel_per_metre, -effort * self._travel_per_metre

    def hand_vertices(self) -> list[np.ndarray]:
        """(n, 3) vertices of the palm and of each finger link that has a collision mesh, in its own frame."""
        return [self.link_vertices(link) for link in self._hand]

    def hand_poses(self) -> list[np.ndarray]:
        """`world_from_link` of the same links."""
        return [self.link_pose(link) for link in self._hand]

    def aim_fingers(self, gap: float) -> None:
        if self._gap_target <= 0 < gap:
            self._forget_contacts()
        self._gap_target = gap
        self.client.setPhysicsEngineParameter(numSolverIterations=GRIP_ITERATIONS if gap <= 0 else FREE_ITERATIONS)

    def drive(self, joints: np.ndarray, dt: float) -> None:
        """Set the motors so as to reach `joints` in `dt`, within their speed and torque."""
        client = self.client
        velocities = np.clip((joints - self.read_joints()) / dt, -self.speeds, self.speeds)
        client.setJointMotorControlArray(
            self.body, self.joints, client.VELOCITY_CONTROL, targetVelocities=velocities, forces=self.torques
        )
        opening = np.clip(FINGER_GAIN * (self._gap_target - self.read_fingers()[0]), -FINGER_SPEED, FINGER_SPEED)
        client.setJointMotorControl2(
            self.body,
            self.fingers[0],
            client.VELOCITY_CONTROL,
            targetVelocity=opening * self._travel_per_metre,
            force=self.model.grip_force / abs(self._travel_per_metre),
        )

    def _forget_contacts(self) -> None:
        """pybullet keeps a contact while it is pressed, even one whose normal it got backwards, which acts as glue."""
        for joint in self.fingers:
            self.client.setCollisionFilterGroupMask(self.body, joint, *COLLIDES_WITH_ALL)  # renews the link's pairs

    def _couple(self, joint: int, ratio: float) -> None:
        """pybullet ignores a URDF's mimic joints, so gear the joint to the driven one."""
        client, origin = self.client, (0, 0, 0)
        client.setJointMotorControl2(self.body, joint, client.VELOCITY_CONTROL, force=0)
        gear = client.createConstraint(
            self.body, self.fingers[0], self.body, joint, client.JOINT_GEAR, (1, 0, 0), origin, origin
        )
        client.changeConstraint(gear, gearRatio=-1 / ratio, erp=0.8, maxForce=GEAR_FORCE)
