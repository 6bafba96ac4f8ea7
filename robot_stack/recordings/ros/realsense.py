"""What RealSense recordings hold beside their images: the depth unit, the frame rate and the extrinsics.

The SDK and its Viewer name topics `/device_0/sensor_1/Color_0/image/data`, in `.bag` and `.db3` files alike.
"""

import logging
import re
import struct

import numpy as np

from recognition.arrays import Pose
from robot_stack.recordings.ros.bag import BagMessage, BagReader
from robot_stack.recordings.ros.transforms import pose_of

log = logging.getLogger(__name__)

MAX_CLOCK_OFFSET_S = 1.0  # streams whose stamps differ by more than this are stamped by different clocks

_SDK_IMAGE = re.compile(r"(?P<stream>(?P<sensor>/device_\d+/sensor_\d+)/\w+)/image/data")


def is_sdk_topic(topic: str) -> bool:
    """Whether the SDK recorded this image topic."""
    return bool(_SDK_IMAGE.match(topic))


def depth_unit_in(image: BagMessage) -> float | None:
    """Metres for each step, as newer SDKs append it to each image of a `.bag`."""
    [unit] = struct.unpack("<f", image.trailer) if image.trailer else [0]
    return _as_typed(unit)


def depth_unit_of_sensor(bag: BagReader, depth: BagMessage) -> float | None:
    """Metres for each step, from the first image, the sensor's option or the frame's metadata."""
    match = _SDK_IMAGE.match(depth.topic)
    if match is None:
        return None
    if unit := depth_unit_in(depth):
        return unit
    for name in ("Depth Units", "Depth_Units"):
        if option := bag.first(f"{match['sensor']}/option/{name}/value"):
            return _as_typed(float(option.fields.data))
    if unit := _text_field(bag.first(f"{match['stream']}/image/metadata"), "depth_units"):
        return _as_typed(unit)
    log.warning("%s has no depth unit, so it is taken for millimetres. If it is not, give --depth-unit.", depth.topic)
    return None


def frame_period_s(bag: BagReader, topic: str) -> float:
    """Seconds between the frames of an SDK stream; 0 if that is not recorded."""
    match = _SDK_IMAGE.match(topic)
    info = bag.first(f"{match['stream']}/info") if match else None
    fps = getattr(info.fields, "fps", None) or _text_field(info, "fps") if info else None
    return 1 / fps if fps else 0.0


def clock_offset_s(colour: BagMessage, depth: BagMessage) -> float:
    """Seconds to add to depth's stamps. The SDK may stamp one stream by the camera's clock and one by the host's."""
    offset = (colour.time_s - colour.recorded_s) - (depth.time_s - depth.recorded_s)
    return offset if is_sdk_topic(depth.topic) and abs(offset) > MAX_CLOCK_OFFSET_S else 0.0


def extrinsics(bag: BagReader, colour: str, depth: str) -> Pose | None:
    """(4, 4) `colour_from_depth`, from an SDK `.bag` or the ROS driver's `extrinsics/depth_to_color`."""
    if is_sdk_topic(colour) and is_sdk_topic(depth):
        colour_poses, depth_poses = _stream_from_references(bag, colour), _stream_from_references(bag, depth)
        shared = colour_poses.keys() & depth_poses.keys()
        return next((colour_poses[reference] @ np.linalg.inv(depth_poses[reference]) for reference in shared), None)
    namespace, _, _ = depth.rpartition("/depth/")
    message = bag.first(f"{namespace}/extrinsics/depth_to_color") if colour.startswith(f"{namespace}/color/") else None
    if message is None:
        return None
    pose = np.eye(4)
    pose[:3, :3] = np.reshape(message.fields.rotation, (3, 3), order="F")
    pose[:3, 3] = message.fields.translation
    return pose


def _stream_from_references(bag: BagReader, image: str) -> dict[tuple[str, str], Pose]:
    """The stream's pose under each (device, reference). It is stored the other way round from tf's."""
    stream = image.partition("/image/data")[0]
    transforms = bag.first_of_each(["geometry_msgs/msg/Transform"])
    return {
        (stream.split("/")[1], topic.removeprefix(stream)): pose_of(message.fields)
        for topic, message in transforms.items()
        if topic.startswith(f"{stream}/tf/")
    }


def _text_field(message: BagMessage | None, key: str) -> float | None:
    """A number in one of the `key=value;` strings that a `.db3` holds."""
    match = re.search(rf"\b{key}=([\d.]+)", str(getattr(message.fields, "data", ""))) if message else None
    return float(match[1]) if match else None


def _as_typed(unit: float) -> float | None:
    """A plausible unit without the error of its 32 bits."""
    return float(f"{unit:.6g}") if 0 < unit <= 1 else None
