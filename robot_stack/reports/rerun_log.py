"""A run as an .rrd file for the Rerun viewer. It is written to the file and nowhere else."""

from pathlib import Path
from typing import Self

import numpy as np

from recognition.arrays import CameraMatrix, Depth, Mask, Pose, Rgb, Vector
from robot_stack.errors import InputError

JPEG_QUALITY = 90
MAX_DEPTH = 65.0  # metres that 16-bit millimetres hold
_TWIST = {"linear": ("vx", "vy", "vz"), "angular": ("wx", "wy", "wz")}


class RerunLog:
    """Use it in a `with` block; open the file with `rerun FILE`."""

    def __init__(self, path: str | Path) -> None:
        path = Path(path)
        if path.suffix.lower() != ".rrd":
            raise InputError(f"--rerun needs a file name that ends in .rrd, not {path}.")
        try:
            import rerun
        except ImportError:
            raise InputError('--rerun needs the Rerun SDK. In the checkout, run: pip install ".[rerun]"') from None
        self._rerun, self._path = rerun, path
        self._stream = rerun.RecordingStream("robot-stack")
        self._is_open = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._is_open:
            self._stream.flush()
        self._stream.disconnect()

    def frame(
        self,
        time_s: float,
        rgb: Rgb,
        depth: Depth | None = None,
        camera_matrix: CameraMatrix | None = None,
        mask: Mask | None = None,
        label: str | None = None,
        twist: Vector | None = None,
        score: float | None = None,
        world_from_camera: Pose | None = None,
    ) -> None:
        """Log one camera frame, and whatever is known about it. `twist` is (6,), in m/s and rad/s."""
        rr, log = self._rerun, self._stream.log
        self._set_time(time_s)
        if world_from_camera is not None:
            log("world/camera", rr.Transform3D(translation=world_from_camera[:3, 3], mat3x3=world_from_camera[:3, :3]))
        if camera_matrix is not None:
            log("world/camera/image", rr.Pinhole(image_from_camera=camera_matrix, resolution=rgb.shape[1::-1]))
        log("world/camera/image/rgb", rr.Image(rgb).compress(jpeg_quality=JPEG_QUALITY))
        if depth is None:
            log("world/camera/image/depth", rr.Clear(recursive=False))
        else:
            millimetres = np.rint(np.clip(depth, 0, MAX_DEPTH) * 1000).astype(np.uint16)
            log("world/camera/image/depth", rr.DepthImage(millimetres, meter=1000))
        if mask is None or not mask.any():
            log("world/camera/image/mask", rr.Clear(recursive=False))
        else:
            classes = rr.AnnotationContext([(0, "", (0, 0, 0, 0)), (1, label or "object", (0, 200, 120))])
            log("world/camera/image/mask", classes, rr.SegmentationImage(mask.astype(np.uint8)))
        if twist is not None:
            for (part, axes), values in zip(_TWIST.items(), np.reshape(twist, (2, 3)), strict=True):
                for axis, value in zip(axes, values, strict=True):
                    log(f"{part}/{axis}", rr.Scalars(value))
        if score is not None:
            log("score", rr.Scalars(score))

    def note(self, time_s: float, text: str) -> None:
        """Log an event, such as the start of a stage."""
        self._set_time(time_s)
        self._stream.log("events", self._rerun.TextLog(text))

    def _set_time(self, time_s: float) -> None:
        # The file is opened at the first entry, so that a run that never starts spares an earlier log.
        if not self._is_open:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.write_bytes(b"")  # an OSError names the cause better than Rerun's own
            self._stream.save(self._path)
            self._stream.log("world", self._rerun.ViewCoordinates.RIGHT_HAND_Z_UP, static=True)
            self._is_open = True
        self._stream.set_time("time", duration=time_s)
