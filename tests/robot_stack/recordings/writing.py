"""Writes recordings as cameras' drivers and recorders do."""

import io
import re
import struct
from fractions import Fraction
from itertools import islice

import av
import numpy as np
import pytest
from PIL import Image
from scipy.spatial.transform import Rotation

START_NS = 1_700_000_000 * 10**9


def compressed(pixels, kind="PNG"):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, kind, quality=95)
    return file.getvalue()


def write_video(path, pictures, fps=10, rotation=0, mirrored=False, pixel_aspect=1):
    with av.open(str(path), "w") as video:
        stream = video.add_stream("mpeg4", rate=fps, options={"qmax": "2"})
        stream.codec_context.height, stream.codec_context.width = pictures[0].shape[:2]
        stream.codec_context.sample_aspect_ratio = Fraction(pixel_aspect)
        if rotation or mirrored:
            stream.set_display_rotation(rotation, hflip=mirrored)
        for picture in pictures:
            video.mux(stream.encode(av.VideoFrame.from_ndarray(picture, format="rgb24")))
        video.mux(stream.encode(None))
    return path


def rvl(values):
    """Wilson's encoder, a pixel at a time."""
    runs = re.findall("(?=.)(0*)(1*)", "".join("1" if value else "0" for value in values.flat))
    nibbles, remaining, previous = [], iter(values[values > 0].tolist()), 0

    def put(number):
        while number > 7:
            nibbles.append(number & 7 | 8)
            number >>= 3
        nibbles.append(number)

    for holes, known in runs:
        put(len(holes))
        put(len(known))
        for value in islice(remaining, len(known)):
            put(2 * (value - previous) if value >= previous else 2 * (previous - value) - 1)
            previous = value
    digits = "".join(f"{nibble:x}" for nibble in nibbles)
    return b"".join(struct.pack("<I", int(digits[at : at + 8].ljust(8, "0"), 16)) for at in range(0, len(digits), 8))


class Bag:
    """A bag of the kind "ros1", "sqlite3" or "mcap". Times are seconds from the start."""

    def __init__(self, folder, kind="mcap"):
        pytest.importorskip("rosbags")
        from rosbags import rosbag1, rosbag2
        from rosbags.typesys import Stores, get_typestore

        self._is_ros1 = kind == "ros1"
        self.path = folder / ("run.bag" if self._is_ros1 else "run")
        self._store = get_typestore(Stores.ROS1_NOETIC if self._is_ros1 else Stores.ROS2_HUMBLE)
        self._connections = {}
        if self._is_ros1:
            self._writer = rosbag1.Writer(self.path)
        else:
            self._writer = rosbag2.Writer(self.path, version=8, storage_plugin=rosbag2.StoragePlugin[kind.upper()])

    def __enter__(self):
        self._writer.open()
        return self

    def __exit__(self, *_):
        self._writer.close()

    def image(self, topic, time_s, pixels, encoding, padding=0, **options):
        rows = np.pad(np.ascontiguousarray(pixels).view(np.uint8).reshape(len(pixels), -1), ((0, 0), (0, padding)))
        size = {"height": pixels.shape[0], "width": pixels.shape[1], "step": rows.shape[1]}
        order = int(pixels.dtype.byteorder == ">")
        self._write(topic, time_s, "Image", encoding=encoding, is_bigendian=order, data=rows.ravel(), **size, **options)

    def compressed(self, topic, time_s, data, form, **options):
        self._write(topic, time_s, "CompressedImage", format=form, data=np.frombuffer(data, np.uint8), **options)

    def compressed_depth(self, topic, time_s, depth, encoding, codec="png", **options):
        scale, offset = 10100.0, -1009.0  # the transport's defaults: 10 m at most, quantisation 100
        values = (
            depth * 1000 if encoding == "16UC1" else np.where(depth > 0, scale / np.maximum(depth, 0.2) + offset, 0)
        )
        values = np.rint(values).astype(np.uint16)
        payload = compressed(values) if codec == "png" else struct.pack("<II", *values.shape[::-1]) + rvl(values)
        data = struct.pack("<iff", 0, scale, offset) + payload
        self.compressed(topic, time_s, data, f"{encoding}; compressedDepth {codec}", **options)

    def info(self, topic, matrix, size, distortion=(0.0,) * 5, projection=None, time_s=0, **options):
        projection = np.c_[matrix if projection is None else projection, np.zeros(3)][:, :4]
        numbers = {"d": distortion, "k": matrix, "r": np.eye(3), "p": projection}
        fields = {
            key.upper() if self._is_ros1 else key: np.ravel(value).astype(float) for key, value in numbers.items()
        }
        x, y, width, height = options.pop("roi", (0, 0, 0, 0))
        fields["roi"] = self._type("sensor_msgs/RegionOfInterest")(x, y, height, width, False)
        fields |= {"width": size[0], "height": size[1], "distortion_model": "plumb_bob", "binning_x": 0, "binning_y": 0}
        self._write(topic, time_s, "CameraInfo", **fields | options)

    def transform(self, pose):
        shift = self._type("geometry_msgs/Vector3")(*pose[:3, 3])
        turn = self._type("geometry_msgs/Quaternion")(*Rotation.from_matrix(pose[:3, :3]).as_quat())
        return self._type("geometry_msgs/Transform")(shift, turn)

    def tf(self, topic, parent, child, parent_from_child):
        edge = self._type("geometry_msgs/TransformStamped")(
            self._header(START_NS, parent), child, self.transform(parent_from_child)
        )
        self.write(topic, self.message("tf2_msgs/TFMessage", "geometry_msgs/TransformStamped[] transforms", [edge]))

    def message(self, kind, definition, *fields):
        """A message of a type that may be new to the bag."""
        from rosbags.typesys import get_types_from_msg

        if (name := kind.replace("/", "/msg/")) not in self._store.types:
            self._store.register(get_types_from_msg(definition, name))
        return self._type(kind)(*fields)

    def write(self, topic, message, recorded_ns=START_NS, trailer=b""):
        name = message.__msgtype__
        if topic not in self._connections:
            self._connections[topic] = self._writer.add_connection(topic, name, typestore=self._store)
        serialize = self._store.serialize_ros1 if self._is_ros1 else self._store.serialize_cdr
        self._writer.write(self._connections[topic], recorded_ns, bytes(serialize(message, name)) + trailer)

    def _type(self, name):
        return self._store.types[name.replace("/", "/msg/")]

    def _header(self, stamp_ns, frame_id):
        stamp = self._type("builtin_interfaces/Time")(*divmod(stamp_ns, 10**9))
        return self._type("std_msgs/Header")(*[0] * self._is_ros1, stamp, frame_id)

    def _write(self, topic, time_s, kind, frame_id="camera", late_s=0.0, trailer=b"", **fields):
        stamp_ns = START_NS + round(time_s * 1e9)
        message = self._type(f"sensor_msgs/{kind}")(header=self._header(stamp_ns, frame_id), **fields)
        self.write(topic, message, stamp_ns + round(late_s * 1e9), trailer)
