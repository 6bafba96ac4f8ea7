"""The pybullet client, kept quiet, and poses in its terms."""

import os
import sys
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from ctypes import CDLL
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pybullet_data
from scipy.spatial.transform import Rotation

STOCK_MODELS = Path(pybullet_data.getDataPath())


@contextmanager
def quiet() -> Iterator[None]:
    """Drop what pybullet prints from C, which would spoil JSON on standard output."""
    sys.stdout.flush()
    sys.stderr.flush()
    saved = {stream: os.dup(stream) for stream in (1, 2)}
    with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        for stream in saved:
            os.dup2(nowhere.fileno(), stream)
    try:
        yield
    finally:
        CDLL("ucrtbase" if sys.platform == "win32" else None).fflush(None)
        for stream, copy in saved.items():
            os.dup2(copy, stream)
            os.close(copy)


with quiet():
    import pybullet


class Client:
    """One pybullet world: `client.stepSimulation()` is pybullet's function, called on this world."""

    def __init__(self, gui: bool = False) -> None:
        with quiet():
            self.id = pybullet.connect(pybullet.GUI if gui else pybullet.DIRECT)
        self.close = weakref.finalize(self, _disconnect, self.id)

    def __getattr__(self, name: str) -> Any:
        member = getattr(pybullet, name)
        bound = partial(member, physicsClientId=self.id) if callable(member) else member
        setattr(self, name, bound)
        return bound


def _disconnect(client_id: int) -> None:
    if pybullet.isConnected(client_id):
        with quiet():
            pybullet.disconnect(client_id)


def to_matrix(position: Sequence[float], quaternion: Sequence[float]) -> np.ndarray:
    pose = np.eye(4)
    pose[:3, :3] = np.reshape(pybullet.getMatrixFromQuaternion(quaternion), (3, 3))
    pose[:3, 3] = position
    return pose


def from_matrix(pose: np.ndarray) -> tuple[list[float], list[float]]:
    """Position and quaternion."""
    return pose[:3, 3].tolist(), Rotation.from_matrix(pose[:3, :3]).as_quat().tolist()
