"""Runs DINOv2-small on the CPU. The first use fetches its weights; pictures never leave the machine."""

import os
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from recognition import learned
from recognition.features.intensity import resized

REPOSITORY = "facebook/dinov2-small"
WEIGHTS_VARIABLE = "ROBOT_STACK_DINOV2"  # a model.safetensors of that repository, for machines without a network
GRAPH_FILE = "dinov2-small-int8-2.onnx"  # the number changes whenever graph.py builds another graph
PATCH = 14  # px
LONGEST = 4  # times its other side; a longer picture is squeezed
MEAN = np.array([0.485, 0.456, 0.406], np.float32) * 255  # ImageNet's, as the network was trained
DEVIATION = np.array([0.229, 0.224, 0.225], np.float32) * 255


class Tokens(NamedTuple):
    """What the network makes of a picture.

    Attributes:
        whole: (384,) unit-length features of all of it.
        patches: (rows, columns, 384) those of each patch.
        bonds: (n, n) the attention that two patches both pay each other, which is high within one object.
    """

    whole: NDArray
    patches: NDArray
    bonds: NDArray


def tokens(rgb: NDArray, size: tuple[int, int]) -> Tokens:
    """Features of the picture resized to (width, height), both multiples of 14 px."""
    if min(size) < PATCH or size[0] % PATCH or size[1] % PATCH:
        raise ValueError(f"Width and height must be multiples of {PATCH} px, not {size}.")
    pixels = ((resized(rgb, size) - MEAN) / DEVIATION).transpose(2, 0, 1)[None]
    (rows,), attention = _session().run(None, {"pixels": np.ascontiguousarray(pixels)})
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    patches = rows[1:].reshape(size[1] // PATCH, size[0] // PATCH, -1)
    return Tokens(rows[0], patches, np.minimum(attention, attention.T)[1:, 1:])


def tokens_at(rgb: NDArray, patches: int) -> Tokens:
    """Features of the picture on a grid of about this many patches, in its own proportions."""
    aspect = np.clip(rgb.shape[1] / rgb.shape[0], 1 / LONGEST, LONGEST)
    columns, rows = round(np.sqrt(patches * aspect)), round(np.sqrt(patches / aspect))
    return tokens(rgb, (columns * PATCH, rows * PATCH))


def patch_features(rgb: NDArray, size: tuple[int, int]) -> NDArray:
    """(height / 14, width / 14, 384) unit-length patch features of the picture resized to (width, height)."""
    return tokens(rgb, size).patches


@cache
def _session() -> Any:
    learned.require("An object taught with learned features")
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    path = user_cache_path("robot-stack", ensure_exists=True) / GRAPH_FILE
    if not path.exists():
        _build(path)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = cv2.getNumThreads()
    # Spinning threads would hold the cores while NumPy and OpenCV work between passes.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


def _build(path: Path) -> None:
    from safetensors.numpy import load_file

    from recognition.features.dinov2_onnx import build_graph

    graph = build_graph(load_file(os.environ.get(WEIGHTS_VARIABLE) or _download()))
    with TemporaryDirectory(dir=path.parent) as folder:  # another process must never read half a file
        draft = Path(folder) / path.name
        draft.write_bytes(graph)
        draft.replace(path)


def _download() -> str:
    from huggingface_hub import hf_hub_download

    try:
        return hf_hub_download(REPOSITORY, "model.safetensors")
    except Exception as error:  # the hub's client raises many kinds, with no common base
        raise learned.MissingExtra(
            f"Could not fetch the weights of {REPOSITORY} (88 MB, needed once). Connect to the network, set "
            f"{WEIGHTS_VARIABLE} to a copy of its model.safetensors, or teach with --features classical."
        ) from error
