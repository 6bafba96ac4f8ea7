"""The colour and depth frames of one camera in a bag, with what is needed to align them."""

import logging
from collections import deque
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from recognition.arrays import Pose
from robot_stack.errors import InputError
from robot_stack.files.cameras import Camera, same_aspect
from robot_stack.files.units import depth_in_metres
from robot_stack.recordings.frames import MAX_SKEW_S, MAX_WAITING, RawFrame, pair_by_time
from robot_stack.recordings.registration import DepthSensor
from robot_stack.recordings.ros import images, realsense
from robot_stack.recordings.ros.bag import BagMessage, BagReader, open_bag
from robot_stack.recordings.ros.camera_info import camera_of, optical_from_frame
from robot_stack.recordings.ros.topics import CameraTopics, is_named_frame, is_rectified
from robot_stack.recordings.ros.transforms import lookup_transform

log = logging.getLogger(__name__)

# The two lenses of one RGB-D camera. Frames further apart may move between each other, or not be optical ones.
MAX_BASELINE = 0.2  # metres
MAX_TURN_DEG = 20.0
# Cameras that agree to within these take the same image.
SAME_INTRINSICS_PX = 1.0
SAME_POSE = 1e-4  # metres and radians


class UnalignedDepthError(Exception):
    """The bag does not say how its depth lies to its colour; the message says what is missing."""


def read_bag(
    path: Path,
    camera: Camera | None,
    colour_topic: str | None,
    depth_topic: str | None,
    use_depth: bool,
    depth_unit: float | None,
) -> Iterator[RawFrame]:
    """Each colour image with its camera and the depth nearest in time. The arguments are `read_recording`'s."""
    with open_bag(path) as bag:
        topics = CameraTopics(bag)
        colour = topics.colour(colour_topic)
        depth = topics.depth(depth_topic, colour) if use_depth else None
        sensor = None
        if depth:
            try:
                sensor = _depth_sensor(bag, topics, colour, depth, camera, is_named=depth_topic is not None)
            except UnalignedDepthError as reason:
                log.warning("Depth on %s is left out: %s", depth, reason)
                depth = None
        sensor_unit = realsense.depth_unit_of_sensor(bag, topics.images[depth]) if depth and not depth_unit else None

        unpaired = 0
        for colour_image, info, depth_image in _synchronised(bag, topics, colour, depth):
            metres = None
            if depth_image:
                unit = depth_unit or realsense.depth_unit_in(depth_image) or sensor_unit
                values = images.decode_depth(depth_image.fields, depth_image.topic)
                metres = depth_in_metres(values, unit, depth_image.topic)
            elif depth:
                unpaired += 1
            rgb = images.decode_colour(colour_image.fields, colour)
            yield RawFrame(colour_image.time_s, rgb, metres, camera_of(info, is_rectified(colour), camera), sensor)
        if unpaired:
            log.warning("%d colour frames had no depth on %s stamped at about their time.", unpaired, depth)


def _synchronised(
    bag: BagReader, topics: CameraTopics, colour: str, depth: str | None
) -> Iterator[tuple[BagMessage, BagMessage | None, BagMessage | None]]:
    """Each colour image with the `camera_info` and the depth image that are nearest in time."""
    info = topics.info(colour)
    recent_infos = deque([topics.infos[info]] if info else [], maxlen=2 * MAX_WAITING)
    depth_offset_s = realsense.clock_offset_s(topics.images[colour], topics.images[depth]) if depth else 0.0
    # A RealSense's sensors run freely, and its SDK pairs their frames up to a period apart.
    max_skew_s = max(MAX_SKEW_S, realsense.frame_period_s(bag, depth) if depth else 0.0)

    def stream() -> Iterator[tuple[float, bool, BagMessage]]:
        for message in bag.messages({topic for topic in (colour, depth, info) if topic}):
            if message.topic == info:
                recent_infos.append(message)
            elif message.topic == colour:
                yield message.time_s, False, message
            else:
                yield message.time_s + depth_offset_s, True, message

    for time_s, colour_image, depth_image in pair_by_time(stream(), max_skew_s):
        yield colour_image, min(recent_infos, key=lambda each: abs(each.time_s - time_s), default=None), depth_image


def _depth_sensor(
    bag: BagReader, topics: CameraTopics, colour: str, depth: str, override: Camera | None, is_named: bool
) -> DepthSensor | None:
    """The camera that took the depth, or None if the depth is aligned to colour already.

    Args:
        override: the user's calibration of the colour camera.
        is_named: the user chose this depth topic, and so vouches for it where the bag says nothing.
    """
    colour_info, depth_info = _usable_info(topics, colour), _usable_info(topics, depth)
    # The bag's two calibrations are compared with each other, since a better one of colour's does not move the depth.
    colour_camera = camera_of(colour_info, is_rectified(colour), None if colour_info else override)

    if topics.shares_lens(depth, colour):
        is_depth_rectified = is_rectified(depth) or (is_rectified(colour) and "image_raw" not in depth)
        if depth_info is None and is_depth_rectified == is_rectified(colour):
            return None
        depth_info = depth_info or colour_info
        depth_camera = camera_of(depth_info, is_depth_rectified, None if depth_info else override)
        frame_from_depth = np.linalg.inv(optical_from_frame(depth_info, is_depth_rectified))
        pose = optical_from_frame(colour_info, is_rectified(colour)) @ frame_from_depth
        return _unless_aligned(depth_camera, colour_camera, pose) if depth_camera and colour_camera else None

    depth_camera = camera_of(depth_info, is_rectified(depth))
    frames = topics.images[colour].frame_id, topics.images[depth].frame_id
    if depth_camera and colour_camera:
        colour_from_depth = _colour_from_depth(bag, colour, depth, frames)
        if colour_from_depth is not None:
            return _unless_aligned(depth_camera, colour_camera, colour_from_depth)
        if not _same_intrinsics(depth_camera, colour_camera):
            raise UnalignedDepthError(
                "it is from another lens, and the bag has no transform between the two. Record /tf_static too, or "
                "depth aligned to colour."
            )
        if frames[0] == frames[1]:
            return None
    if is_named:
        return None
    if frames[0] == frames[1] and not realsense.is_sdk_topic(depth):
        log.warning("Depth on %s has no frame of its own, and is taken as aligned. If not, give --no-depth.", depth)
        return None
    raise UnalignedDepthError(
        "it is not in the colour camera's frame, and aligning it takes both camera_infos and /tf_static. "
        "If it is aligned already, give --depth-topic."
    )


def _usable_info(topics: CameraTopics, image: str) -> BagMessage | None:
    """The image's first `camera_info`, if that holds a sound calibration."""
    topic = topics.info(image)
    if topic is None:
        return None
    try:
        return topics.infos[topic] if camera_of(topics.infos[topic], is_rectified(image)) else None
    except InputError:
        log.warning("%s holds a faulty calibration, which is not used to align depth.", topic)
        return None


def _colour_from_depth(bag: BagReader, colour: str, depth: str, frames: tuple[str, str]) -> Pose | None:
    pose = realsense.extrinsics(bag, colour, depth)
    if pose is None and all(map(is_named_frame, frames)):
        pose = lookup_transform(bag, *frames)
    if pose is None:
        return None
    baseline = np.linalg.norm(pose[:3, 3])
    turn_deg = np.degrees(np.arccos(np.clip((np.trace(pose[:3, :3]) - 1) / 2, -1, 1)))
    if not (baseline <= MAX_BASELINE and turn_deg <= MAX_TURN_DEG):
        raise UnalignedDepthError(
            f"its frame is {baseline:.2f} m and {turn_deg:.0f} degrees from the colour camera's, too far for the "
            "optical frames of one device."
        )
    return pose


def _unless_aligned(depth: Camera, colour: Camera, colour_from_depth: Pose) -> DepthSensor | None:
    is_aligned = np.allclose(colour_from_depth, np.eye(4), atol=SAME_POSE) and _same_intrinsics(depth, colour)
    return None if is_aligned else DepthSensor(depth, colour_from_depth)


def _same_intrinsics(depth: Camera, colour: Camera) -> bool:
    """Whether the two take the same image, but for its resolution."""
    if depth.size and colour.size:
        if not same_aspect(depth.size, colour.size):
            return False
        colour = colour.resized(depth.size)
    lenses = [(camera.fisheye, np.trim_zeros(camera.distortion, "b").round(6).tolist()) for camera in (depth, colour)]
    return lenses[0] == lenses[1] and np.allclose(depth.matrix, colour.matrix, atol=SAME_INTRINSICS_PX, rtol=0)
