"""Writes recordings as cameras' drivers and recorders do."""

import io
import struct

import av
import numpy as np
import pytest
from PIL import Image

START_NS = 1_700_000_000 * 10**9


def compressed(pixels, kind="PNG"):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, kind, quality=95)
    return file.getvalue()


def write_video(path, pictures, fps=10, rotation=0):
    with av.open(str(path), "w") as video:
        stream = video.add_stream("mpeg4", rate=fps, options={"qmax": "2"})
        stream.codec_context.height, stream.codec_context.width = pictures[0].shape[:2]
        if rotation:
            stream.set_display_rotation(rotation)
        for picture in pictures:
            video.mux(stream.encode(av.VideoFrame.from_ndarray(picture, format="rgb24")))
        video.mux(stream.encode(None))
    return path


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

    def compressed(self, topic, time_s, data, form):
        self._write(topic, time_s, "CompressedImage", format=form, data=np.frombuffer(data, np.uint8))

    def compressed_depth(self, topic, time_s, depth, encoding):
        scale, offset = 10100.0, -1009.0  # the transport's defaults: 10 m at most, quantisation 100
        values = (
            depth * 1000 if encoding == "16UC1" else np.where(depth > 0, scale / np.maximum(depth, 0.2) + offset, 0)
        )
        data = struct.pack("<iff", 0, scale, offset) + compressed(np.rint(values).astype(np.uint16))
        self.compressed(topic, time_s, data, f"{encoding}; compressedDepth png")

    def info(self, topic, matrix, size, distortion=(0.0,) * 5, projection=None):
        projection = np.c_[matrix if projection is None else projection, np.zeros(3)]
        numbers = {"d": distortion, "k": matrix, "r": np.eye(3), "p": projection}
        fields = {
            key.upper() if self._is_ros1 else key: np.ravel(value).astype(float) for key, value in numbers.items()
        }
        fields |= {"width": size[0], "height": size[1], "distortion_model": "plumb_bob", "binning_x": 0, "binning_y": 0}
        self._write(topic, 0, "CameraInfo", roi=self._type("sensor_msgs/RegionOfInterest")(0, 0, 0, 0, False), **fields)

    def _type(self, name):
        return self._store.types[name.replace("/", "/msg/")]

    def _write(self, topic, time_s, kind, frame_id="camera", late_s=0.0, **fields):
        stamp_ns, name = START_NS + round(time_s * 1e9), f"sensor_msgs/msg/{kind}"
        stamp = self._type("builtin_interfaces/Time")(*divmod(stamp_ns, 10**9))
        header = self._type("std_msgs/Header")(*[0] * self._is_ros1, stamp, frame_id)
        if topic not in self._connections:
            self._connections[topic] = self._writer.add_connection(topic, name, typestore=self._store)
        serialize = self._store.serialize_ros1 if self._is_ros1 else self._store.serialize_cdr
        data = serialize(self._store.types[name](header=header, **fields), name)
        self._writer.write(self._connections[topic], stamp_ns + round(late_s * 1e9), data)
