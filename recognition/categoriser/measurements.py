"""What the categoriser measures on one picture, whatever its size and background."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import cv2
import numpy as np

from recognition.arrays import Grey, Mask, Matrix, Pixels, Rgb, Vector
from recognition.detection import box_of
from recognition.image.morphology import distance_inside

AREA = 160 * 160  # px; every object is brought to this size, so that counts can be compared
LONGEST = 480  # px; but a thin one no further than this
RIM = 6  # px inside the outline that are left out: the outline is shape, not texture
PATCH = 32  # px
FAINT = 1.0  # grey levels per px; an edge weaker than this is noise
BINS_DEG = (0, 45, 90, 135)
FINE_BINS = 36  # over half a turn, in which the dominant orientation is sought
COVERED = 0.6  # of the best-covered patch's share of object, from which a patch counts


@dataclass(frozen=True, eq=False)
class Texture:
    """The evidence of one picture.

    Attributes:
        picture: The object at the standard size, on a flat ground.
        keypoints: (n, 2) SIFT keypoints inside its outline.
        orientations: (patches, 4) strength of the edges at 0, 45, 90 and 135 degrees to the dominant orientation.
        greys: (256,) share of its pixels at each grey level.
    """

    picture: Rgb
    keypoints: Pixels
    orientations: Matrix
    greys: Vector

    @property
    def width(self) -> float:
        """The range of grey levels that holds the middle 80% of the pixels."""
        return float(np.ptp(np.searchsorted(np.cumsum(self.greys), [0.1, 0.9])))


def measure(rgb: Rgb, mask: Mask) -> Texture:
    """The texture of the masked object."""
    picture, inside = _standardised(rgb, mask)
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    found = cv2.SIFT.create().detect(grey, inside.astype(np.uint8))
    keypoints = np.unique(np.array([keypoint.pt for keypoint in found]).reshape(-1, 2), axis=0)
    greys = np.bincount(grey[inside], minlength=256) / np.count_nonzero(inside)
    return Texture(picture, keypoints, _patch_histograms(grey, inside), greys)


def count_features(textures: Sequence[Texture]) -> Matrix:
    """(n, 1) for the first classifier. Counts are far from Gaussian; their square roots are near it."""
    return np.sqrt([[len(texture.keypoints)] for texture in textures])


def orientation_distance(textures: Sequence[Texture]) -> float:
    """How much the orientation histogram of a patch of one picture differs from that of another's, from 0 to 2.

    One texture looks the same wherever it is sampled. A single picture is compared with itself.
    """
    histograms = [texture.orientations for texture in textures]
    pairs = list(combinations(histograms, 2)) or [(histograms[0], histograms[0])]
    distances = [np.abs(a[:, None] - b).sum(axis=2).mean() / (a.mean(axis=0) + b.mean(axis=0)).sum() for a, b in pairs]
    return 2 * float(np.median(distances))


def orientation_features(textures: Sequence[Texture]) -> Matrix:
    """(1, 1) the orientation distance, for the second classifier."""
    return np.array([[orientation_distance(textures)]])


def width_features(textures: Sequence[Texture]) -> Matrix:
    """(n, 1) the widths of the grey histograms, for the third classifier."""
    return np.array([[texture.width] for texture in textures])


def _standardised(rgb: Rgb, mask: Mask) -> tuple[Rgb, Mask]:
    """The object at the standard size on a flat ground, and its mask less the rim."""
    x, y, width, height = box_of(mask)
    scale = min(np.sqrt(AREA / np.count_nonzero(mask)), LONGEST / max(width, height))
    size = max(round(width * scale), PATCH), max(round(height * scale), PATCH)
    crop = np.s_[y : y + height, x : x + width]
    picture = cv2.resize(rgb[crop], size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
    cover = cv2.resize(mask[crop].astype(np.float32), size, interpolation=cv2.INTER_AREA)
    outline = cover >= 0.99 * cover.max()
    distance = distance_inside(outline)
    picture[~outline] = np.median(picture[outline], axis=0)
    return picture, distance > min(RIM, float(distance.max()) / 2)


def _patch_histograms(grey: Grey, inside: Mask) -> Matrix:
    """(patches, 4) mean edge strength in each direction; an object's roll in the picture does not matter."""
    smooth = cv2.GaussianBlur(grey.astype(np.float32), (0, 0), 1)
    strength, angle = cv2.cartToPolar(*(cv2.Sobel(smooth, -1, dx, 1 - dx, scale=1 / 8) for dx in (1, 0)))
    strength = np.sqrt(np.maximum(strength - FAINT, 0)) * inside
    fine = np.bincount((angle * FINE_BINS / np.pi).astype(int).ravel() % FINE_BINS, strength.ravel(), FINE_BINS)
    dominant = (np.argmax(fine + np.roll(fine, 1) + np.roll(fine, -1)) + 0.5) * np.pi / FINE_BINS
    bins = np.round((angle - dominant) * 4 / np.pi) % 4
    layers = np.dstack([strength * (bins == number) for number in range(len(BINS_DEG))]).astype(np.float32)
    grid = [max(side // PATCH, 1) for side in grey.shape[::-1]]
    cover = cv2.resize(inside.astype(np.float32), grid, interpolation=cv2.INTER_AREA)
    sums = cv2.resize(layers, grid, interpolation=cv2.INTER_AREA)
    full = cover >= COVERED * cover.max()
    return sums[full] / cover[full][:, None] + 1e-3
