"""Tracking one object from frame to frame, by depth where there is a table and else by colour."""

import cv2
import numpy as np

from recognition.arrays import CameraMatrix, Depth, Mask, Pose, Rgb, check_depth
from recognition.detection import Detection
from recognition.tabletop import Plane
from recognition.tracking.colour import ColourTracker
from recognition.tracking.depth import DepthTracker


class Tracker:
    """Gives one object's mask in each new frame, and an empty mask while the object is lost.

    With depth, the table round the object is segmented afresh in every frame, so the mask cannot drift. Without
    depth, or where the object stands on no table, its colour histogram is followed.
    """

    def __init__(
        self,
        target: Detection | Mask,
        rgb: Rgb | None = None,
        depth: Depth | None = None,
        camera_matrix: CameraMatrix | None = None,
        table: Plane | None = None,
    ) -> None:
        """Start from a detection or an (h, w) mask, in the frame given here or else in that of the first update.

        `table` is roughly where the table is in that frame, if that is known.
        """
        self._mask = np.asarray(target.mask if isinstance(target, Detection) else target, bool)
        if self._mask.ndim != 2 or not self._mask.any():
            raise ValueError(
                "There is nothing to track: give a detection, or a (height, width) mask that is not empty."
            )
        self._table = table
        self._by_colour: ColourTracker | None = None
        self._by_depth: DepthTracker | None = None
        if rgb is not None:
            self.update(rgb, depth, camera_matrix)

    def update(
        self,
        rgb: Rgb,
        depth: Depth | None = None,
        camera_matrix: CameraMatrix | None = None,
        camera_motion: Pose | None = None,
    ) -> Mask:
        """The object's (h, w) mask in this frame, which may be of any size; empty while the object is lost.

        Args:
            rgb: (h, w, 3) uint8.
            depth: (h, w) metres, aligned to `rgb`; 0 where unknown, and where the robot sees itself.
            camera_matrix: (3, 3) intrinsics, needed with `depth`.
            camera_motion: (4, 4) `this_camera_from_previous_camera`. With it, and with depth, the camera may move any
                distance between two frames.
        """
        if depth is None:
            return self._update_by_colour(rgb)
        check_depth(depth, rgb)
        if camera_matrix is None:
            raise ValueError("Depth needs a camera_matrix.")
        if self._by_depth:
            return self._by_depth.update(rgb, depth, camera_matrix, camera_motion)
        mask = self._update_by_colour(rgb)
        self._by_depth = DepthTracker.start(rgb, depth, camera_matrix, mask, self._table)
        self._table = None
        return self._by_depth.last.mask.copy() if self._by_depth else mask

    def _update_by_colour(self, rgb: Rgb) -> Mask:
        if self._by_depth:
            self._by_colour = ColourTracker(self._by_depth.last.rgb, self._by_depth.last.mask)
            self._by_depth = None
        if self._by_colour:
            return self._by_colour.update(rgb)
        mask = cv2.resize(self._mask.astype(np.uint8), rgb.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT) > 0
        self._by_colour = ColourTracker(rgb, mask)
        return mask
