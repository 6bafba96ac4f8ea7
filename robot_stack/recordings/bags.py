"""Frames of a ROS 1 bag, a ROS 2 bag or an MCAP file."""

import logging
import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from robot_stack.errors import InputError
from robot_stack.files.cameras import Camera, checked_camera
from robot_stack.recordings import ros_images
from robot_stack.recordings.frames import RecordedFrame, with_nearest_depth

log = logging.getLogger(__name__)

_IMAGES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
_INFO = "sensor_msgs/msg/CameraInfo"


def read_bag(
    path: Path, colour_topic: str | None, depth_topic: str | None, use_camera: bool, use_depth: bool
) -> Iterator[RecordedFrame]:
    """Each colour image with the depth nearest in time, and its `camera_info`."""
    try:
        from rosbags.highlevel import AnyReader
        from rosbags.typesys import Stores, get_typestore
    except ImportError:
        raise InputError('Reading bags needs rosbags. In the checkout, run: pip install ".[ros]"') from None
    try:
        with AnyReader([path], default_typestore=get_typestore(Stores.LATEST)) as reader:
            yield from _frames(reader, colour_topic, depth_topic, use_camera, use_depth)
    except InputError:
        raise
    except Exception as error:  # each storage format and compression has its own ways to fail
        raise InputError(
            f"{path} is not a ROS bag, or is damaged ({error}). If its recording was cut short, run "
            "`rosbag reindex`, `ros2 bag reindex` or `mcap recover` on it."
        ) from error


def _frames(
    reader: Any, colour_topic: str | None, depth_topic: str | None, use_camera: bool, use_depth: bool
) -> Iterator[RecordedFrame]:
    images = _first_messages(reader, _IMAGES)
    depths = [topic for topic, message in images.items() if ros_images.is_depth(message, topic)]
    colour = _named(colour_topic, images) or _colour_topic([topic for topic in images if topic not in depths], reader)
    depth = (_named(depth_topic, images) or _depth_topic(depths, colour, images)) if use_depth else None
    camera = _camera(_first_messages(reader, [_INFO]), colour) if use_camera else None
    stream = (
        (time_s, topic != colour, message) for topic, time_s, message in _messages(reader, {colour, depth or colour})
    )
    unpaired = 0
    for time_s, picture, distances in with_nearest_depth(stream):
        unpaired += bool(depth) and distances is None
        metres = None if distances is None else ros_images.depth_of(distances, str(depth))
        yield RecordedFrame(time_s, ros_images.colour_of(picture, colour), metres, camera)
    if unpaired:
        log.warning("%d colour frames had no depth on %s stamped at about their time.", unpaired, depth)


def _messages(reader: Any, topics: Iterable[str]) -> Iterator[tuple[str, float, Any]]:
    """(topic, time of capture, message); the time of recording stands in for a missing stamp."""
    connections = [connection for connection in reader.connections if connection.topic in topics]
    for connection, recorded_ns, data in reader.messages(connections):
        message = reader.deserialize(data, connection.msgtype)
        stamp = message.header.stamp
        yield connection.topic, stamp.sec + stamp.nanosec / 1e9 or recorded_ns / 1e9, message


def _first_messages(reader: Any, types: Iterable[str]) -> dict[str, Any]:
    topics = sorted({connection.topic for connection in reader.connections if connection.msgtype in types})
    return {topic: first[2] for topic in topics if (first := next(_messages(reader, [topic]), None))}


def _named(topic: str | None, images: dict[str, Any]) -> str | None:
    if topic is None:
        return None
    if found := next((name for name in images if name.strip("/") == topic.strip("/")), None):
        return found
    raise InputError(f'The bag has no images on "{topic}". It has: {", ".join(images) or "none"}.')


def _colour_topic(topics: list[str], reader: Any) -> str:
    if not topics:
        raise InputError(f"The bag holds no colour images. Its topics: {', '.join(sorted(reader.topics)) or 'none'}.")
    topics = [topic for topic in topics if "depth" not in topic.lower()] or topics
    return _only([topic for topic in topics if re.search("colou?r|rgb", topic.lower())] or topics, "--color-topic")


def _depth_topic(topics: list[str], colour: str, images: dict[str, Any]) -> str | None:
    """Depth from another lens would put the mask beside the object, so it must be in the colour's frame."""
    aligned = [topic for topic in topics if images[topic].header.frame_id == images[colour].header.frame_id]
    said_to_be = [topic for topic in _closest(aligned or topics, colour) if re.search("aligned|regist|to_rgb", topic)]
    if topics and not (aligned or said_to_be):
        log.warning(
            "Depth on %s is not in the colour camera's frame, and is left out. If it is aligned, give --depth-topic.",
            ", ".join(topics),
        )
    return _only(said_to_be or _closest(aligned, colour), "--depth-topic") if aligned or said_to_be else None


def _only(topics: list[str], option: str) -> str:
    """The one topic, counting an image's raw and compressed forms as one."""
    if len({re.sub("/compressed(Depth)?$", "", topic) for topic in topics}) > 1:
        raise InputError(f"The bag has several cameras. Choose with {option}: {', '.join(topics)}.")
    return min(topics, key=len)


def _closest(topics: Iterable[str], to: str) -> list[str]:
    """The topics that share the longest namespace with `to`."""
    shared = {topic: len(set(PurePosixPath(topic).parents) & set(PurePosixPath(to).parents)) for topic in topics}
    return [topic for topic in shared if shared[topic] == max(shared.values())]


def _camera(infos: dict[str, Any], colour: str) -> Camera | None:
    topics = _closest(infos, colour)
    topics = [topic for topic in topics if "depth" not in topic] or topics
    if len(topics) != 1:
        return None
    fields = {name.lower(): value for name, value in vars(infos[topics[0]]).items()}  # K in ROS 1, k in ROS 2
    matrix, distortion, model = fields["k"], fields["d"], fields["distortion_model"]
    if not matrix.any():
        return None  # how ROS marks a camera that was never calibrated
    if "image_rect" in colour:
        projection = fields["p"].reshape(3, 4)[:, :3].ravel()
        matrix, distortion, model = projection if projection.any() else matrix, [], ""
    size = (fields["width"], fields["height"]) if fields["width"] and fields["height"] else None
    return checked_camera(list(matrix), list(distortion), model, size, topics[0])
