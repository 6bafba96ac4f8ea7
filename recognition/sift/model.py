"""The reference views of one specific object."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from recognition.arrays import Mask, Rgb
from recognition.detection import box_of
from recognition.sift.keypoints import TILT_DIRECTIONS_DEG, Keypoints, concatenate, detect, detect_tilted

LONGEST_SIDE = 480  # px; finer detail than this is not there to be matched in a scene
SHORTEST_SIDE = 32  # px; optical flow needs this many
MARGIN = 0.08  # of the object's size, so that keypoints near its outline have their surroundings
THUMBNAIL_AREA = 128 * 128  # px of the object in the image that a match is verified against
MIN_FILL = 0.25  # of its crop: a thinner object counts as this large, which bounds the thumbnail's size
BORDER = np.ones((5, 5), np.uint8)  # px of the thumbnail
KEYPOINTS_PER_VIEW = 600
KEYPOINTS_PER_TILT = 200


@dataclass(frozen=True, eq=False)
class Reference:
    """One view: a thumbnail, the object's mask in it, and keypoints in the thumbnail's pixels."""

    rgb: Rgb
    mask: Mask
    keypoints: Keypoints

    @cached_property
    def interior(self) -> Mask:
        """The mask without its outline, where the object's colours mix with the background's."""
        return cv2.erode(self.mask.astype(np.uint8), BORDER) > 0

    @classmethod
    def learn(cls, rgb: Rgb, mask: Mask, tilted: bool = True) -> Self:
        """Describe the masked object; `tilted` adds the keypoints of simulated oblique views."""
        x, y, width, height = box_of(mask)
        margin = round(MARGIN * max(width, height))
        crop = np.s_[max(y - margin, 0) : y + height + margin, max(x - margin, 0) : x + width + margin]
        rgb, mask = _rescale(rgb[crop], mask[crop], min(1, LONGEST_SIDE / max(width, height)))

        parts = [detect(rgb, KEYPOINTS_PER_VIEW, mask)]
        if tilted:
            parts += [detect_tilted(rgb, KEYPOINTS_PER_TILT, mask, direction) for direction in TILT_DIRECTIONS_DEG]
        points, frames, descriptors = concatenate(parts)

        area = max(int(np.count_nonzero(mask)), MIN_FILL * mask.size)
        thumbnail, thumbnail_mask = _rescale(rgb, mask, np.sqrt(THUMBNAIL_AREA / area))
        scale = (np.array(thumbnail_mask.shape) / mask.shape)[::-1].astype(np.float32)
        keypoints = Keypoints((points + 0.5) * scale - 0.5, frames * scale[:, None], descriptors)
        return cls(thumbnail, thumbnail_mask, keypoints)


@dataclass(frozen=True, eq=False)
class SiftModel:
    """Everything that Method 1 knows of one object."""

    references: tuple[Reference, ...]

    @classmethod
    def learn(cls, pictures: Sequence[Rgb], masks: Sequence[Mask], tilted: bool = True) -> Self:
        """One reference for each picture."""
        pairs = zip(pictures, masks, strict=True)
        return cls(tuple(Reference.learn(rgb, mask, tilted) for rgb, mask in pairs))

    def to_arrays(self) -> dict[str, np.ndarray]:
        """The model as named arrays, the views laid end to end. The names are part of the library's format."""
        views = self.references
        keypoints = concatenate([view.keypoints for view in views])
        return {
            "shapes": np.array([view.mask.shape for view in views]),
            "counts": np.array([len(view.keypoints.points) for view in views]),
            "pixels": np.concatenate([view.rgb.reshape(-1, 3) for view in views]),
            "masks": np.concatenate([view.mask.ravel() for view in views]),
            "points": keypoints.points,
            "frames": keypoints.frames,
            "descriptors": keypoints.descriptors,
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        """The inverse of `to_arrays`."""
        shapes = arrays["shapes"]
        pixel_ends = np.cumsum(shapes.prod(axis=1))[:-1]
        keypoint_ends = np.cumsum(arrays["counts"])[:-1]
        pixels, masks = (np.split(arrays[name], pixel_ends) for name in ("pixels", "masks"))
        fields = (np.split(arrays[name], keypoint_ends) for name in ("points", "frames", "descriptors"))
        return cls(
            tuple(
                Reference(rgb.reshape(*shape, 3), mask.reshape(shape), Keypoints(*keypoints))
                for shape, rgb, mask, *keypoints in zip(shapes, pixels, masks, *fields, strict=True)
            )
        )


def _rescale(rgb: Rgb, mask: Mask, scale: float) -> tuple[Rgb, Mask]:
    size = [max(round(side * scale), SHORTEST_SIDE) for side in mask.shape[::-1]]
    coverage = cv2.resize(mask.astype(np.float32), size, interpolation=cv2.INTER_AREA)
    return cv2.resize(rgb, size, interpolation=cv2.INTER_AREA), coverage >= coverage.max() / 2
