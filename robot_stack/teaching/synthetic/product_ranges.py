"""Generated look-alikes: the flavours of a product or the titles of a series, as references and in scenes."""

import cv2
import numpy as np
from numpy.random import Generator

from recognition.arrays import Mask, Rgb
from recognition.image.backgrounds import shaded
from recognition.image.morphology import convex_hull
from robot_stack.teaching.synthetic import snapshots
from robot_stack.teaching.synthetic.book_covers import cover
from robot_stack.teaching.synthetic.flavours import flavour
from robot_stack.teaching.synthetic.packages import KINDS, Viewpoint, package_faces, render

MEMBERS = 3
SIZE = (320, 320)
SERIES_SHARE = 0.5  # of flat objects, which are books
PHOTOGRAPHED_SHARE = 0.25  # of references; the others are a catalogue's pictures
CATALOGUE_SHARE = 0.15  # of scenes, which are a second such picture
OCCLUDERS = (0, 0, 1, 1, 1, 2)  # in a scene, each as likely
GREY_SHARE = 0.03  # of scenes


class ProductRange:
    """`MEMBERS` objects of one shape and design."""

    def __init__(self, rng: Generator) -> None:
        kind, design = str(rng.choice(KINDS)), int(rng.integers(2**31))
        if kind == "flat" and rng.random() < SERIES_SHARE:
            self._labels = [(sheet, sheet) for sheet in (cover(design, rng) for _ in range(MEMBERS))]
        else:
            aspect = rng.uniform(0.55, 0.9) if kind in ("flat", "box", "can") else rng.uniform(0.35, 0.65)
            self._labels = [flavour(design, aspect, rng if member else None) for member in range(MEMBERS)]
        height, width = self._labels[0][0].shape[:2]
        self._faces = package_faces(kind, width / height, rng)
        self._is_flat = kind == "flat"
        azimuth, elevation = (0, 0) if self._is_flat else (rng.uniform(-35, 35), rng.uniform(0, 25))
        self._taught_from = Viewpoint(azimuth, elevation, 0, rng.uniform(2.5, 6), rng.uniform(170, 240))
        self._reference_seed = int(rng.integers(2**31))

    def reference(self, member: int) -> tuple[Rgb, Mask]:
        """A member's teaching picture and mask. Those of a range differ only where their labels do."""
        rng = np.random.default_rng(self._reference_seed)
        backdrop = np.full((*SIZE, 3), 255, np.uint8)
        rgb, mask = render(self._faces, self._labels[member], self._taught_from, backdrop, rng.normal(0, 0.06, 3))
        if rng.random() < PHOTOGRAPHED_SHARE:
            rgb = snapshots.photograph(rgb, rng)
        return rgb, convex_hull(mask) if rng.random() < 0.5 else mask

    def scene(self, member: int, rng: Generator) -> tuple[Rgb, Mask]:
        """A photograph of a member, and the mask of what shows of it."""
        if rng.random() < CATALOGUE_SHARE:
            viewpoint, canvas = self._viewpoint(rng, 0.3 * rng.random() ** 2), shaded(rng, SIZE)
            rgb, mask = render(self._faces, self._labels[member], viewpoint, canvas, rng.normal(0, 0.06, 3))
            return snapshots.compress(rgb, rng), mask

        viewpoint, canvas = self._viewpoint(rng, 1), snapshots.background(rng, SIZE)
        rgb, mask = render(self._faces, self._labels[member], viewpoint, canvas, rng.normal(0, 0.2, 3))
        for _ in range(rng.choice(OCCLUDERS)):
            if mask.any():
                rgb, mask = snapshots.occlude(rgb, mask, rng)
        shifts = snapshots.random_shifts(rng, mask.shape, 5) * viewpoint.span * rng.uniform(0, 0.03)
        shifts += rng.normal(0, 20, 2)
        rgb, mask = snapshots.bend(rgb, shifts), snapshots.bend(mask.astype(np.uint8), shifts) > 0
        rgb = snapshots.photograph(snapshots.misrender_colours(rgb, rng), rng)
        if rng.random() < GREY_SHARE:
            rgb = cv2.cvtColor(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
        return rgb, mask

    def _viewpoint(self, rng: Generator, spread: float) -> Viewpoint:
        """Near the teaching picture's; with a `spread` of 1, about 20 degrees from it along each axis."""
        azimuth = self._taught_from.azimuth + spread * rng.normal(0, 20)
        elevation = self._taught_from.elevation + spread * rng.normal(0 if self._is_flat else 10, 17)
        span = rng.triangular(90, 280, 330 if self._is_flat else 300)
        return Viewpoint(azimuth, elevation, spread * rng.normal(0, 25), rng.uniform(1.5, 5), span)
