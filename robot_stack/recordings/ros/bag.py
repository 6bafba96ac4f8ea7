"""The messages of a ROS 1 bag, a ROS 2 bag or an MCAP file, through rosbags."""

import heapq
import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from robot_stack.errors import InputError
from robot_stack.files.folders import is_hidden, natural_order
from robot_stack.files.images import SUFFIXES as PICTURE_SUFFIXES

ROS1_SUFFIXES = (".bag", ".active")
BAG_SUFFIXES = (*ROS1_SUFFIXES, ".mcap", ".db3", ".zstd")
IMAGE, COMPRESSED_IMAGE = "sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"
CAMERA_INFO = "sensor_msgs/msg/CameraInfo"

# Types that rosbags does not know. The bag's own definitions are not read: one faulty type would spoil them all.
_EXTRINSICS = "float64[9] rotation\nfloat64[3] translation"
_ROS1_TYPES = {
    "tf2_msgs/msg/TFMessage": "geometry_msgs/TransformStamped[] transforms",
    "tf/msg/tfMessage": "geometry_msgs/TransformStamped[] transforms",
    "realsense_msgs/msg/StreamInfo": "uint32 fps\nstring encoding\nbool is_recommended",
    "realsense2_camera/msg/Extrinsics": f"std_msgs/Header header\n{_EXTRINSICS}",
}
_ROS2_TYPES = {"realsense2_camera_msgs/msg/Extrinsics": _EXTRINSICS}
_FLOAT_BYTES = 4


class BagMessage(NamedTuple):
    """A message, with the seconds at which it was recorded, and any bytes that followed its fields."""

    topic: str
    recorded_s: float
    fields: Any
    trailer: bytes = b""

    @property
    def time_s(self) -> float:
        """The time of capture; the time of recording stands in for a missing stamp."""
        stamp = self.fields.header.stamp
        return float(stamp.sec + stamp.nanosec / 1e9 or self.recorded_s)

    @property
    def frame_id(self) -> str:
        return str(self.fields.header.frame_id).strip("/")


class BagReader:
    """The open files of one recording.

    Attributes:
        types: each topic's message type.
        counts: each topic's number of messages.
    """

    def __init__(self, readers: list[Any], is_ros1: bool) -> None:
        from rosbags.typesys import Stores, get_types_from_msg, get_typestore

        self._readers, self._is_ros1 = readers, is_ros1
        self._store = get_typestore(Stores.ROS1_NOETIC if is_ros1 else Stores.LATEST)
        for name, definition in (_ROS1_TYPES if is_ros1 else _ROS2_TYPES).items():
            self._store.register(get_types_from_msg(definition, name))
        connections = [connection for reader in readers for connection in reader.connections]
        self.types: dict[str, str] = {connection.topic: connection.msgtype for connection in connections}
        self.counts: Counter[str] = Counter()
        for connection in connections:
            self.counts[connection.topic] += connection.msgcount

    def messages(self, topics: Collection[str]) -> Iterator[BagMessage]:
        """The messages on these topics, in the order of recording."""
        streams = []
        for reader in self._readers:
            wanted = [each for each in reader.connections if each.topic in topics and each.msgtype in self._store.types]
            if wanted:  # rosbags takes none for all
                streams.append(reader.messages(wanted))
        for connection, recorded_ns, data in heapq.merge(*streams, key=lambda entry: entry[1]):
            yield BagMessage(connection.topic, recorded_ns / 1e9, *self._deserialise(data, connection.msgtype))

    def first(self, topic: str) -> BagMessage | None:
        """The topic's first message, if it has any."""
        return next(self.messages([topic]), None)

    def first_of_each(self, types: Collection[str]) -> dict[str, BagMessage]:
        """The first message of each topic of these types."""
        topics = sorted(topic for topic, kind in self.types.items() if kind in types)
        return {topic: message for topic in topics for message in islice(self.messages([topic]), 1)}

    def _deserialise(self, data: bytes, kind: str) -> tuple[Any, bytes]:
        from rosbags.serde import SerdeError

        if not self._is_ros1:
            return self._store.deserialize_cdr(data, kind), b""
        try:
            return self._store.deserialize_ros1(data, kind), b""
        except SerdeError:
            if kind != IMAGE:
                raise
        # The RealSense SDK appends the depth unit to each image, and leaves it out of the type's definition.
        return self._store.deserialize_ros1(data[:-_FLOAT_BYTES], kind), bytes(data[-_FLOAT_BYTES:])


def is_bag(path: Path) -> bool:
    """Whether `path` is a bag's file, or a folder of them. One that also holds pictures needs its metadata.yaml."""
    if not path.is_dir():
        return path.suffix.lower() in BAG_SUFFIXES
    has_pictures = any(file.suffix.lower() in PICTURE_SUFFIXES for file in path.rglob("*"))
    if (path / "metadata.yaml").is_file():
        return bool(_storage_files(path)) or not has_pictures
    return bool(_storage_files(path)) and not has_pictures


@contextmanager
def open_bag(path: Path) -> Iterator[BagReader]:
    """The bag at `path`. A failure to read it, also within the block, becomes an InputError."""
    try:
        from rosbags import image, rosbag1, rosbag2  # noqa: F401
    except ImportError:
        raise InputError('Reading bags needs rosbags. In the checkout, run: pip install ".[ros]"') from None
    sources = _sources(path)
    is_ros1 = sources[0].is_file() and sources[0].suffix.lower() in ROS1_SUFFIXES
    try:
        with ExitStack() as stack:
            readers = [stack.enter_context((rosbag1 if is_ros1 else rosbag2).Reader(source)) for source in sources]
            yield BagReader(readers, is_ros1)
    except InputError:
        raise
    except Exception as error:  # each storage format and compression has its own ways to fail
        raise InputError(
            f"{path} is not a ROS bag, or is damaged ({error}). If its recording was cut short, run "
            "`rosbag reindex`, `ros2 bag reindex` or `mcap recover` on it."
        ) from error


def _sources(path: Path) -> list[Path]:
    """What rosbags is to open. A recorder that is killed leaves its numbered files without a metadata.yaml."""
    metadata = path / "metadata.yaml"
    if not path.is_dir() or (metadata.is_file() and metadata.stat().st_size):
        return [path]
    files = _storage_files(path)
    recordings = {re.sub(r"(_[-\d]{19})?_\d+(?=\.\w+$)", "", file.name) for file in files}
    if len(recordings) > 1:
        raise InputError(f"{path} holds several bags. Give one of them: {', '.join(file.name for file in files)}.")
    return files or [path]


def _storage_files(folder: Path) -> list[Path]:
    files = [file for file in folder.iterdir() if file.suffix.lower() in BAG_SUFFIXES]
    return sorted((file for file in files if not is_hidden(file.relative_to(folder))), key=natural_order)
