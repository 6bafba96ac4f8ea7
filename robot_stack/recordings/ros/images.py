"""Pixels of ROS `Image` and `CompressedImage` messages."""

import io
import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from recognition.arrays import Rgb
from robot_stack.errors import InputError
from robot_stack.files.images import as_rgb
from robot_stack.files.units import DepthValues
from robot_stack.recordings.frames import check_frame_size
from robot_stack.recordings.ros.rvl import decode_rvl

# The channels of OpenCV's generic types are in OpenCV's order.
_COLOUR_OF_GENERIC = {"8uc1": "mono8", "8uc3": "bgr8", "8uc4": "bgra8", "16uc1": "mono16"}
_DEPTH_TYPES = {"16uc1": "u2", "mono16": "u2", "16sc1": "i2", "32sc1": "i4", "32fc1": "f4", "64fc1": "f8"}
_PLANAR_YUV = ("nv12", "nv21")  # half as many rows of chroma follow those of luma
# compressed_depth_image_transport's header: a format, and two numbers that quantise inverse depth.
_DEPTH_HEADER = struct.Struct("<iff")
_RVL_HEADER = struct.Struct("<II")  # width and height
_PNG_SIGNATURE = b"\x89PNG"


def is_compressed(message: Any) -> bool:
    """Whether it is a `CompressedImage`."""
    return hasattr(message, "format")


def encoding_of(message: Any) -> str:
    """The encoding that the image had before any compression, in lower case."""
    encoding = message.format if is_compressed(message) else message.encoding
    return str(encoding).split(";")[0].strip().lower()


def is_depth(message: Any, topic: str) -> bool:
    """Whether a message may hold depth. Some encodings serve grey pictures too, so the topic has a say."""
    encoding = encoding_of(message)
    if encoding in ("mono16", "png", "tiff"):
        return "depth" in topic.lower()
    return encoding in _DEPTH_TYPES


def decode_colour(message: Any, topic: str) -> Rgb:
    """(height, width, 3) RGB."""
    from rosbags.image.image import ENCODINGMAP, convert_color

    encoding = encoding_of(message)
    encoding = _COLOUR_OF_GENERIC.get(encoding, encoding)
    if is_compressed(message):
        picture = _decompress(bytes(message.data), topic)
        is_mosaic = encoding.startswith("bayer") and encoding in ENCODINGMAP and len(picture.getbands()) == 1
        if not is_mosaic:
            # OpenCV's encoder takes what it is given for BGR, so this form is stored with red and blue swapped.
            is_swapped = "compressed rgb" in message.format.lower()
            rgb = np.array(as_rgb(picture))
            return np.ascontiguousarray(rgb[..., ::-1]) if is_swapped else rgb
        pixels = np.asarray(picture)
    elif encoding in ENCODINGMAP:
        *_, sample_type, channels = ENCODINGMAP[encoding]
        pixels = _raw_pixels(message, sample_type, channels, topic)
    else:
        raise InputError(f'{topic} has the encoding "{encoding}". Colour can be: {", ".join(ENCODINGMAP)}.')
    return np.asarray(convert_color(pixels, encoding, "rgb8"), np.uint8)


def decode_depth(message: Any, topic: str) -> DepthValues:
    """(height, width) as published: by REP 118, integer millimetres or float metres."""
    if is_compressed(message):
        return _decompress_depth(message, topic)
    encoding = encoding_of(message)
    if encoding not in _DEPTH_TYPES:
        raise InputError(f'{topic} has the encoding "{encoding}". Depth can be: 16UC1, mono16, 32FC1, 64FC1.')
    return _raw_pixels(message, _DEPTH_TYPES[encoding], 1, topic)[..., 0]


def _raw_pixels(message: Any, sample_type: str, channels: int, topic: str) -> NDArray[Any]:
    """(rows, width, channels), without the rows' padding, which rosbags-image would take for pixels."""
    width, rows, step = message.width, message.height, message.step
    check_frame_size(width, rows, topic)
    if encoding_of(message) in _PLANAR_YUV and len(message.data) > rows * step:
        rows += rows // 2
    stored_type = np.dtype(sample_type).newbyteorder(">" if message.is_bigendian else "<")
    row_bytes = width * channels * stored_type.itemsize
    if step < row_bytes or len(message.data) != rows * step:
        raise InputError(f"{topic} has a {width}x{rows} {message.encoding} image whose data is of another size.")
    unpadded = np.asarray(message.data, np.uint8).reshape(rows, step)[:, :row_bytes]
    return unpadded.view(stored_type).astype(sample_type).reshape(rows, width, channels)


def _decompress(data: bytes, topic: str) -> Image.Image:
    try:
        picture = Image.open(io.BytesIO(data), formats=("JPEG", "PNG", "TIFF", "WEBP"))
        check_frame_size(picture.width, picture.height, topic)
        picture.load()
    except OSError, SyntaxError, Image.DecompressionBombError:
        raise InputError(f"{topic} holds an image that is no whole JPEG or PNG. Record it as one, or raw.") from None
    return picture


def _decompress_depth(message: Any, topic: str) -> DepthValues:
    data, form = bytes(message.data), message.format.lower()
    has_header = "compresseddepth" in form and not data.startswith(_PNG_SIGNATURE)
    payload = data[_DEPTH_HEADER.size :] if has_header else data
    values = _decompress_rvl(payload, topic) if "rvl" in form else np.asarray(_decompress(payload, topic))
    if values.ndim != 2 or values.itemsize < 2:
        raise InputError(f"{topic} holds an 8-bit preview, not depth. Record it raw, or as compressedDepth.")
    if not (has_header and encoding_of(message) == "32fc1"):
        return values
    _, scale, offset = _DEPTH_HEADER.unpack_from(data)
    is_known = (values > 0) & (values != offset)
    return np.divide(scale, values - offset, out=np.zeros(values.shape), where=is_known)


def _decompress_rvl(payload: bytes, topic: str) -> DepthValues:
    damaged = InputError(f"{topic} holds an RVL image that is cut short or damaged.")
    if len(payload) < _RVL_HEADER.size:
        raise damaged
    width, height = _RVL_HEADER.unpack_from(payload)
    check_frame_size(width, height, topic)
    try:
        return decode_rvl(payload[_RVL_HEADER.size :], width * height).reshape(height, width)
    except ValueError:
        raise damaged from None
