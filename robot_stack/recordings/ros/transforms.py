"""The fixed transform between two optical frames, from a bag's tf tree."""

from itertools import chain, islice
from typing import Any

import numpy as np

from recognition.arrays import Pose
from robot_stack.recordings.ros.bag import BagReader

MAX_TF_MESSAGES = 500  # some drivers repeat their fixed transforms on /tf, several times a second


def pose_of(transform: Any) -> Pose:
    """(4, 4) from a `geometry_msgs/Transform`."""
    from scipy.spatial.transform import Rotation

    shift, turn = transform.translation, transform.rotation
    pose = np.eye(4)
    pose[:3, :3] = Rotation.from_quat([turn.x, turn.y, turn.z, turn.w]).as_matrix()
    pose[:3, 3] = shift.x, shift.y, shift.z
    return pose


def lookup_transform(bag: BagReader, target: str, source: str) -> Pose | None:
    """(4, 4) `target_from_source` as the bag begins; None if tf does not join the two frames."""
    static = bag.messages([topic for topic in bag.types if topic.split("/")[-1] == "tf_static"])
    repeated = bag.messages([topic for topic in bag.types if topic.split("/")[-1] == "tf"])
    parents: dict[str, tuple[str, Any]] = {}
    for message in chain(islice(static, MAX_TF_MESSAGES), islice(repeated, MAX_TF_MESSAGES)):
        for edge in getattr(message.fields, "transforms", ()):
            parents.setdefault(edge.child_frame_id.strip("/"), (edge.header.frame_id.strip("/"), edge.transform))

    def ancestors(frame: str) -> dict[str, Pose]:
        """`ancestor_from_frame` for the frame itself and each one above it."""
        poses: dict[str, Pose] = {frame: np.eye(4)}
        while frame in parents and parents[frame][0] not in poses:
            parent, transform = parents[frame]
            poses[parent] = pose_of(transform) @ poses[frame]
            frame = parent
        return poses

    above_target, above_source = ancestors(target), ancestors(source)
    common = next((frame for frame in above_source if frame in above_target), None)
    return None if common is None else np.linalg.inv(above_target[common]) @ above_source[common]
