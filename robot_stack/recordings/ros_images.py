"""Pixels of ROS `Image` and `CompressedImage` messages."""

import io
import struct
from typing import Any

import cv2
import numpy as np
from PIL import Image

from robot_stack.errors import InputError
from robot_stack.files.arrays import checked_depth
from robot_stack.recordings.frames import check_frame_size

# Channels, and OpenCV's conversion to RGB. OpenCV names a Bayer pattern by its second row.
_COLOUR = {
    "rgb8": (3, None),
    "bgr8": (3, cv2.COLOR_BGR2RGB),
    "8uc3": (3, cv2.COLOR_BGR2RGB),
    "rgba8": (4, cv2.COLOR_RGBA2RGB),
    "bgra8": (4, cv2.COLOR_BGRA2RGB),
    "8uc4": (4, cv2.COLOR_BGRA2RGB),
    "mono8": (1, cv2.COLOR_GRAY2RGB),
    "8uc1": (1, cv2.COLOR_GRAY2RGB),
    "yuv422": (2, cv2.COLOR_YUV2RGB_UYVY),
    "uyvy": (2, cv2.COLOR_YUV2RGB_UYVY),
    "yuv422_yuy2": (2, cv2.COLOR_YUV2RGB_YUY2),
    "yuyv": (2, cv2.COLOR_YUV2RGB_YUY2),
    "bayer_rggb8": (1, cv2.COLOR_BayerBG2RGB),
    "bayer_bggr8": (1, cv2.COLOR_BayerRG2RGB),
    "bayer_gbrg8": (1, cv2.COLOR_BayerGR2RGB),
    "bayer_grbg8": (1, cv2.COLOR_BayerGB2RGB),
}
_DEPTH = {"16uc1": "u2", "mono16": "u2", "32fc1": "f4"}
# compressed_depth_image_transport's header: a format, and two numbers that quantise inverse depth.
_DEPTH_HEADER = struct.Struct("<iff")


def encoding_of(message: Any) -> str:
    """The encoding that the image had before any compression, in lower case."""
    return str(message.encoding if hasattr(message, "encoding") else message.format).split(";")[0].strip().lower()


def is_depth(message: Any, topic: str) -> bool:
    """Whether a message holds depth. Some encodings serve grey pictures too, so the topic has a say."""
    encoding = encoding_of(message)
    return encoding in ("16uc1", "32fc1") or (encoding in ("mono16", "png") and "depth" in topic.lower())


def colour_of(message: Any, topic: str) -> np.ndarray:
    """(height, width, 3) RGB."""
    encoding = encoding_of(message)
    if not hasattr(message, "encoding"):
        picture = _decompressed(bytes(message.data), topic)
        if not (encoding.startswith("bayer") and encoding in _COLOUR and picture.mode == "L"):
            return np.array(picture.convert("RGB"))
        return cv2.cvtColor(np.asarray(picture), _COLOUR[encoding][1])
    if encoding not in _COLOUR:
        raise InputError(f'{topic} has the encoding "{encoding}". Colour can be: {", ".join(_COLOUR)}.')
    channels, conversion = _COLOUR[encoding]
    pixels = _raw(message, np.dtype(np.uint8), channels, topic)
    return pixels if conversion is None else cv2.cvtColor(pixels, conversion)


def depth_of(message: Any, topic: str) -> np.ndarray:
    """(height, width) float32 metres, 0 where unknown."""
    encoding = encoding_of(message)
    if not hasattr(message, "encoding"):
        values = _decompressed_depth(message, topic)
    elif encoding in _DEPTH:
        values = _raw(message, np.dtype("<>"[bool(message.is_bigendian)] + _DEPTH[encoding]), 1, topic)[..., 0]
    else:
        raise InputError(f'{topic} has the encoding "{encoding}". Depth can be: 16UC1, mono16, 32FC1.')
    if values.dtype.kind != "f":
        values = np.where(values < 65535, values, 0) / np.float32(1000)
    return checked_depth(values, values.shape)


def _raw(message: Any, dtype: np.dtype, channels: int, topic: str) -> np.ndarray:
    width, height, step = message.width, message.height, message.step
    check_frame_size(width, height, topic)
    row_bytes = width * channels * dtype.itemsize
    if step < row_bytes or len(message.data) != height * step:
        raise InputError(f"{topic} has a {width}x{height} {message.encoding} image whose data is of another size.")
    rows = np.array(np.asarray(message.data, np.uint8).reshape(height, step)[:, :row_bytes])
    return rows.view(dtype).reshape(height, width, channels)


def _decompressed(data: bytes, topic: str) -> Image.Image:
    try:
        picture = Image.open(io.BytesIO(data), formats=("JPEG", "PNG", "TIFF", "WEBP"))
        check_frame_size(*picture.size, topic)
        picture.load()
    except OSError, SyntaxError, Image.DecompressionBombError:
        raise InputError(f"{topic} holds an image that is no whole JPEG or PNG. Record it as one, or raw.") from None
    return picture


def _decompressed_depth(message: Any, topic: str) -> np.ndarray:
    data = bytes(message.data)
    has_header = "compresseddepth" in message.format.lower() and not data.startswith(b"\x89PNG")
    values = np.asarray(_decompressed(data[_DEPTH_HEADER.size * has_header :], topic))
    if values.ndim != 2 or values.itemsize < 2:
        raise InputError(f"{topic} holds an 8-bit preview, not depth. Choose another with --depth-topic.")
    if not (has_header and encoding_of(message) == "32fc1"):
        return values
    _, scale, offset = _DEPTH_HEADER.unpack_from(data)
    return np.divide(scale, values - offset, out=np.zeros(values.shape), where=(values > 0) & (values != offset))
