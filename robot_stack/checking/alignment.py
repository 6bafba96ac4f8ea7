"""Whether depth is aligned with colour: then the steps in depth fall on edges of the colour image."""

from collections.abc import Sequence

import cv2
import numpy as np

from robot_stack.robot.protocol import Frame

BASELINES = np.linspace(-0.07, 0.07, 57)  # metres between two cameras whose images may have been taken as aligned
DEPTH_STEP = 0.02  # metres between the pixels either side of an edge
FULL_CONTRAST = 20.0  # grey levels; a stronger colour edge counts no more
FEWEST_EDGE_PIXELS = 300
CLEARLY_BETTER = 1.25  # times the agreement of the images as they are


def misalignment(frames: Sequence[Frame]) -> float | None:
    """The baseline in metres, along the image's x or y, that best lays the depth edges on the colour edges.

    It is 0 unless that is clearly better than no shift, and None if the frames show too few edges.
    """
    found = []
    for transposed in (False, True):
        contrasts = np.concatenate([_contrasts(frame, transposed) for frame in frames])
        if len(contrasts) >= FEWEST_EDGE_PIXELS:
            agreement = contrasts.mean(axis=0)
            is_better = agreement.max() > CLEARLY_BETTER * agreement[len(BASELINES) // 2]
            found.append(abs(float(BASELINES[agreement.argmax()])) if is_better else 0.0)
    return max(found, default=None)


def _contrasts(frame: Frame, transposed: bool) -> np.ndarray:
    """(n, baselines) colour contrast where each depth edge across the rows would lie, by its parallax."""
    depth, rgb = (frame.depth.T, frame.rgb.transpose(1, 0, 2)) if transposed else (frame.depth, frame.rgb)
    depth = cv2.medianBlur(np.ascontiguousarray(depth), 5)
    colour = cv2.blur(np.ascontiguousarray(rgb), (3, 3)).astype(np.float32)
    contrast = np.minimum(np.abs(colour[:, 2:] - colour[:, :-2]).max(axis=2), FULL_CONTRAST)
    nearer = np.minimum(depth[:, 2:], depth[:, :-2])
    rows, columns = np.nonzero((nearer > 0) & (np.abs(depth[:, 2:] - depth[:, :-2]) > DEPTH_STEP))
    shifts = np.rint(frame.camera_matrix[0, 0] * BASELINES / nearer[rows, columns, None]).astype(int)
    return contrast[rows[:, None], np.clip(columns[:, None] + shifts, 0, contrast.shape[1] - 1)]
