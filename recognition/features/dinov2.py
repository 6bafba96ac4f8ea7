"""Runs DINOv2-small on the CPU. The first use downloads its weights; images never leave the machine."""

import logging
import os
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, NamedTuple

import cv2
import numpy as np
from platformdirs import user_cache_path

from recognition.arrays import Floats, Matrix, Rgb, Vector
from recognition.image.resize import resize

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

# Each library reads its switch once, on import. Without it, onnxruntime stores a device id and uploads events.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

REPOSITORY = "facebook/dinov2-small"
WEIGHTS_VARIABLE = "ROBOT_STACK_DINOV2"  # a model.safetensors of that repository, for machines without a network
GRAPH_FILE = "dinov2-small-int8-2.onnx"  # the number changes whenever dinov2_onnx.py builds another graph
PATCH = 14  # px
MAX_ASPECT = 4  # a longer image is squeezed
MEAN = np.array([0.485, 0.456, 0.406], np.float32) * 255  # ImageNet's, as the network was trained
DEVIATION = np.array([0.229, 0.224, 0.225], np.float32) * 255


class WeightsUnavailable(ValueError):
    """The network's weights could not be downloaded or read."""


class Tokens(NamedTuple):
    """The network's output for one image.

    Attributes:
        class_token: (384,) unit-length features of all of it.
        patches: (rows, columns, 384) those of each patch.
        affinity: (n, n) the attention that two patches both pay each other, which is high within one object.
    """

    class_token: Vector
    patches: Floats
    affinity: Matrix


def tokens(rgb: Rgb, size: tuple[int, int]) -> Tokens:
    """Features of the image resized to (width, height), both multiples of 14 px."""
    if min(size) < PATCH or size[0] % PATCH or size[1] % PATCH:
        raise ValueError(f"Width and height must be multiples of {PATCH} px, not {size}.")
    pixels = ((resize(rgb, size) - MEAN) / DEVIATION).transpose(2, 0, 1)[None]
    (rows,), attention = _session().run(None, {"pixels": np.ascontiguousarray(pixels)})
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    patches = rows[1:].reshape(size[1] // PATCH, size[0] // PATCH, -1)
    return Tokens(rows[0], patches, np.minimum(attention, attention.T)[1:, 1:])


def tokens_at(rgb: Rgb, patches: int) -> Tokens:
    """Features of the image on a grid of about this many patches, in its own proportions."""
    aspect = np.clip(rgb.shape[1] / rgb.shape[0], 1 / MAX_ASPECT, MAX_ASPECT)
    columns, rows = round(np.sqrt(patches * aspect)), round(np.sqrt(patches / aspect))
    return tokens(rgb, (columns * PATCH, rows * PATCH))


def patch_features(rgb: Rgb, size: tuple[int, int]) -> Floats:
    """(height / 14, width / 14, 384) unit-length patch features of the image resized to (width, height)."""
    return tokens(rgb, size).patches


@cache
def has_weights() -> bool:
    """Whether the network can run, downloading it if need be. If not, logs why; a process tries and logs once."""
    try:
        _session()
    except WeightsUnavailable as error:
        logging.getLogger(__name__).warning("%s Going on with classical features.", error)
        return False
    return True


@cache
def _session() -> InferenceSession:
    path = user_cache_path("robot-stack", ensure_exists=True) / GRAPH_FILE
    if not path.exists():
        _convert(os.environ.get(WEIGHTS_VARIABLE) or _download(), path)

    import onnxruntime

    onnxruntime.disable_telemetry_events()  # for a program that imported it before this module
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = cv2.getNumThreads()
    # Spinning threads would hold the cores while NumPy and OpenCV work between passes.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


def _convert(weights_file: str, path: Path) -> None:
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    from recognition.features.dinov2_onnx import build_graph

    try:
        graph = build_graph(load_file(weights_file))
    except (OSError, SafetensorError, KeyError, ValueError) as error:
        raise WeightsUnavailable(
            f"Could not read {weights_file} as the model.safetensors of {REPOSITORY} ({error}). "
            f"Set {WEIGHTS_VARIABLE} to a whole copy of that file."
        ) from error
    with TemporaryDirectory(dir=path.parent) as folder:  # another process must never read half a file
        draft = Path(folder) / path.name
        draft.write_bytes(graph)
        draft.replace(path)


def _download() -> str:
    from huggingface_hub import hf_hub_download

    try:
        return hf_hub_download(REPOSITORY, "model.safetensors")
    except Exception as error:  # the hub's client raises many kinds, with no common base
        raise WeightsUnavailable(
            f"Learned features need the weights of {REPOSITORY} (88 MB, once), which could not be downloaded. "
            f"Connect to the network, or set {WEIGHTS_VARIABLE} to a copy of its model.safetensors."
        ) from error
