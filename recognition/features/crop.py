"""A crop and its features, each computed once however many classes ask for it."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Self

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from recognition.features.gabor import gabor_energy, gabor_maps
from recognition.features.gradients import cell_weights, edge_channels, lab_channels, pooled, rebinned, unit
from recognition.features.intensity import normalised_intensity, resized, shrunk
from recognition.features.second_order import centre_moments, local_descriptors, quadrant_moments
from recognition.image.boxes import cut, pad_box

if TYPE_CHECKING:
    from recognition.features.dinov2 import Tokens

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
    """A picture that is judged as one object."""

    def __init__(self, rgb: NDArray) -> None:
        self.rgb = np.ascontiguousarray(shrunk(rgb, KEPT_SIDE))
        self._features: dict[str, NDArray] = {}

    @classmethod
    def around(cls, rgb: NDArray, box: ArrayLike) -> Self:
        """The crop for an object that fills the box."""
        return cls(cut(rgb, pad_box(box, MARGIN, rgb.shape)))

    def blocks(self, names: Sequence[str]) -> list[NDArray]:
        """The vectors of these FEATURES. Each vector gets a kernel of its own."""
        for name in names:
            if name not in self._features:
                self._features[name] = np.atleast_2d(FEATURES[name](self))
        return [block for name in names for block in self._features[name]]

    @cached_property
    def mirrored(self) -> Crop:
        return Crop(self.rgb[:, ::-1])

    @cached_property
    def square(self) -> NDArray:
        return resized(self.rgb, (EDGE_SIDE, EDGE_SIDE))

    @cached_property
    def edges(self) -> NDArray:
        """(24, 24, 24) signed edge directions on a grid."""
        return pooled(edge_channels(self.square, 24, signed=True, reach=14), 24)

    @cached_property
    def gabor_bands(self) -> list[NDArray]:
        """Contrast-normalised Gabor energy at 8 orientations, for each of three octaves."""
        bands = []
        for side, _ in GABOR_BANDS:
            energy = gabor_energy(normalised_intensity(self.square, (side, side)), GABOR_WAVELENGTH, 8, stride=2)
            bands.append(energy / (cv2.GaussianBlur(energy.mean(axis=0), (0, 0), 1.5) + 0.02))
        return bands

    @cached_property
    def tokens(self) -> Tokens:
        from recognition.features.dinov2 import tokens_at

        return tokens_at(self.rgb, LEARNED_PATCHES)

    @cached_property
    def fine_tokens(self) -> Tokens:
        """Learned features on a grid fine enough to outline an object that does not fill the crop."""
        from recognition.features.dinov2 import tokens_at

        return tokens_at(self.rgb, FINE_PATCHES)


def feature_rows(crops: Sequence[Crop], names: Sequence[str]) -> NDArray:
    """(n, d) the crops' blocks, side by side."""
    return np.array([np.concatenate(crop.blocks(names)) for crop in crops], np.float32)


def _pooled_gabor(crop: Crop) -> NDArray:
    bands = zip(crop.gabor_bands, GABOR_BANDS, strict=True)
    return np.concatenate([unit(np.sqrt(pooled(band, cells))) for band, (_, cells) in bands])


def _texture(crop: Crop) -> NDArray:
    """Which Gabor bands and colours occur together."""
    bands = [np.sqrt(pooled(band, 16)) / 4 for band in crop.gabor_bands]
    return quadrant_moments(np.concatenate([*bands, COLOUR_WEIGHTS * lab_channels(resized(crop.square, (16, 16)))]))


def _colour(crop: Crop) -> NDArray:
    """A soft histogram of the middle's colours, which shading changes little."""
    pixels = resized(crop.square[24:-24, 24:-24], (12, 12)).reshape(-1, 3).astype(np.float32)
    shares = (pixels + 8) / (pixels + 8).sum(axis=1, keepdims=True)
    red, blue = (np.exp(-(((shares[:, [c]] - np.linspace(0.05, 0.7, 12)) / 0.05) ** 2)) for c in (0, 2))
    light = np.exp(-(((pixels.max(axis=1, keepdims=True) - np.linspace(0, 255, 5)) / 60) ** 2))
    return np.sqrt(np.concatenate([(red.T @ blue).ravel(), 0.5 * light.sum(axis=0)]) / len(pixels) + 1e-6)


def _spectrum(crop: Crop) -> NDArray:
    """How strong each spatial frequency is, which shows rows of keys or petals wherever they lie."""
    grey = cv2.cvtColor(resized(crop.rgb, (2 * TILE, 2 * TILE)), cv2.COLOR_RGB2GRAY).astype(np.float32)
    tiles = np.lib.stride_tricks.sliding_window_view(grey, (TILE, TILE))[:: TILE // 2, :: TILE // 2]
    tapered = (tiles - tiles.mean(axis=(2, 3), keepdims=True)) * cv2.createHanningWindow((TILE, TILE), cv2.CV_32F)
    strengths = np.abs(np.fft.rfft2(tapered))
    levels = np.log(np.fft.fftshift(strengths.sum(axis=(0, 1)) + strengths[1, 1], axes=0) + 30)
    below_noise = cv2.GaussianBlur(levels, (0, 0), 0.8)[4:-4, :-4]
    return unit(below_noise - below_noise.mean())


def _learned_middle(crop: Crop) -> NDArray:
    patches = crop.tokens.patches
    down, along = (cell_weights(length, 3)[1] for length in patches.shape[:2])
    return unit(np.einsum("y,x,yxd->d", down, along, patches))


FEATURES: dict[str, Callable[[Crop], NDArray]] = {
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
    "learned_whole": lambda crop: crop.tokens.whole,
    "learned_middle": _learned_middle,
}
