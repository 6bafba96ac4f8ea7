"""A crop and its features, each computed once however many classes ask for it."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Self

import cv2
import numpy as np
from numpy.typing import ArrayLike

from recognition.arrays import Floats, Matrix, Rgb, Vector
from recognition.features.dinov2 import Tokens, tokens_at
from recognition.features.gabor import gabor_energy, gabor_maps
from recognition.features.gradients import cell_weights, edge_channels, lab_channels, pooled, rebinned, unit
from recognition.features.intensity import normalised_intensity
from recognition.features.second_order import centre_moments, local_descriptors, quadrant_moments
from recognition.image.boxes import cut, pad_box
from recognition.image.resize import resize, shrink

MARGIN = 0.12  # of a box's size on each side, so that the object's outline lies inside the crop
KEPT_SIDE = 224  # px; no feature looks at more
EDGE_SIDE = 96  # px
GABOR_BANDS = ((96, 6), (48, 6), (24, 4))  # side in px at which each band is filtered, and its pooling cells
GABOR_WAVELENGTH = 3.5  # px
TILE = 64  # px; a spectrum is summed over three by three of these, the middle one twice
LEARNED_PATCHES = 64
FINE_PATCHES = 144
LEARNED = ("learned_whole", "learned_middle")
COLOUR_WEIGHTS = np.array([0.1, 0.4, 0.4], np.float32)[:, None, None]  # lightness varies with the light; hue less


class Crop:
    """An image that is classified as one object."""

    def __init__(self, rgb: Rgb) -> None:
        self.rgb = np.ascontiguousarray(shrink(rgb, KEPT_SIDE))
        self._features: dict[str, Matrix] = {}

    @classmethod
    def around(cls, rgb: Rgb, box: ArrayLike) -> Self:
        """The crop for an object that fills the box."""
        return cls(cut(rgb, pad_box(box, MARGIN, rgb.shape)))

    def blocks(self, names: Sequence[str]) -> list[Vector]:
        """The vectors of these FEATURES. Each vector gets a kernel of its own."""
        for name in names:
            if name not in self._features:
                self._features[name] = np.atleast_2d(FEATURES[name](self))
        return [block for name in names for block in self._features[name]]

    @cached_property
    def mirrored(self) -> Crop:
        """Its left-right mirror image."""
        return Crop(self.rgb[:, ::-1])

    @cached_property
    def square(self) -> Rgb:
        """The crop at EDGE_SIDE px each way."""
        return resize(self.rgb, (EDGE_SIDE, EDGE_SIDE))

    @cached_property
    def edges(self) -> Floats:
        """(24, 24, 24) signed edge directions on a grid."""
        return pooled(edge_channels(self.square, 24, signed=True, reach=14), 24)

    @cached_property
    def gabor_bands(self) -> list[Floats]:
        """Contrast-normalised Gabor energy at 8 orientations, for each of three octaves."""
        bands = []
        for side, _ in GABOR_BANDS:
            energy = gabor_energy(normalised_intensity(self.square, (side, side)), GABOR_WAVELENGTH, 8, stride=2)
            bands.append(energy / (cv2.GaussianBlur(energy.mean(axis=0), (0, 0), 1.5) + 0.02))
        return bands

    @cached_property
    def tokens(self) -> Tokens:
        """DINOv2's features."""
        return tokens_at(self.rgb, LEARNED_PATCHES)

    @cached_property
    def fine_tokens(self) -> Tokens:
        """Learned features on a grid fine enough to outline an object that does not fill the crop."""
        return tokens_at(self.rgb, FINE_PATCHES)


def feature_rows(crops: Sequence[Crop], names: Sequence[str]) -> Matrix:
    """(n, d) the crops' blocks, side by side."""
    return np.array([np.concatenate(crop.blocks(names)) for crop in crops], np.float32)


def _pooled_gabor(crop: Crop) -> Vector:
    bands = zip(crop.gabor_bands, GABOR_BANDS, strict=True)
    return np.concatenate([unit(np.sqrt(pooled(band, cells))) for band, (_, cells) in bands])


def _texture(crop: Crop) -> Vector:
    """Which Gabor bands and colours occur together."""
    bands = [np.sqrt(pooled(band, 16)) / 4 for band in crop.gabor_bands]
    return quadrant_moments(np.concatenate([*bands, COLOUR_WEIGHTS * lab_channels(resize(crop.square, (16, 16)))]))


def _colour(crop: Crop) -> Vector:
    """A soft histogram of the middle's colours, which shading changes little."""
    pixels = resize(crop.square[24:-24, 24:-24], (12, 12)).reshape(-1, 3).astype(np.float32)
    shares = (pixels + 8) / (pixels + 8).sum(axis=1, keepdims=True)
    red, blue = (_soft_bins(shares[:, channel], np.linspace(0.05, 0.7, 12), width=0.05) for channel in (0, 2))
    light = _soft_bins(pixels.max(axis=1), np.linspace(0, 255, 5), width=60)
    return np.sqrt(np.concatenate([(red.T @ blue).ravel(), 0.5 * light.sum(axis=0)]) / len(pixels) + 1e-6)


def _soft_bins(values: Vector, centres: Vector, width: float) -> Matrix:
    return np.exp(-(((values[:, None] - centres) / width) ** 2))


def _spectrum(crop: Crop) -> Vector:
    """How strong each spatial frequency is, which shows rows of keys or petals wherever they lie."""
    grey = cv2.cvtColor(resize(crop.rgb, (2 * TILE, 2 * TILE)), cv2.COLOR_RGB2GRAY).astype(np.float32)
    tiles = np.lib.stride_tricks.sliding_window_view(grey, (TILE, TILE))[:: TILE // 2, :: TILE // 2]
    tapered = (tiles - tiles.mean(axis=(2, 3), keepdims=True)) * cv2.createHanningWindow((TILE, TILE), cv2.CV_32F)
    strengths = np.abs(np.fft.rfft2(tapered))
    levels = np.log(np.fft.fftshift(strengths.sum(axis=(0, 1)) + strengths[1, 1], axes=0) + 30)
    below_noise = cv2.GaussianBlur(levels, (0, 0), 0.8)[4:-4, :-4]
    return unit(below_noise - below_noise.mean())


def _learned_middle(crop: Crop) -> Vector:
    """The mean of DINOv2's patches, weighted towards the middle."""
    patches = crop.tokens.patches
    down, along = (cell_weights(length, 3)[1] for length in patches.shape[:2])
    return unit(np.einsum("y,x,yxd->d", down, along, patches))


# Stored models name their features, so neither these names nor what they compute may change.
FEATURES: dict[str, Callable[[Crop], Floats]] = {
    "paper_gabor": lambda crop: gabor_maps(crop.rgb).reshape(4, -1),
    "paper_intensity": lambda crop: normalised_intensity(crop.rgb).ravel(),
    "gabor": _pooled_gabor,
    "intensity": lambda crop: normalised_intensity(crop.square, (24, 24)).ravel(),
    "texture": _texture,
    "colour": _colour,
    "spectrum": _spectrum,
    "outline": lambda crop: centre_moments(local_descriptors(rebinned(crop.edges, 6, signed=False), 3)),
    "shading": lambda crop: centre_moments(local_descriptors(rebinned(crop.edges, 8, signed=True), 3)),
    "parts": lambda crop: quadrant_moments(local_descriptors(rebinned(crop.edges, 8, signed=False), 2)),
    "learned_whole": lambda crop: crop.tokens.class_token,
    "learned_middle": _learned_middle,
}
