"""Is this thing on the table that one specific object?

Bringing the wrong object is worse than bringing none. A clear mismatch of colour or size scores near 0, and what
merely could be the object scores `UNVERIFIED`, which tells a robot to look closer.
"""

from collections.abc import Mapping
from functools import cached_property

import cv2
import numpy as np

from recognition.classifiers.calibration import logistic
from recognition.detection import ACCEPTED
from recognition.recogniser import Recogniser
from recognition.sift.search import SiftSearch
from recognition.tabletop.icp import TOLERANCE
from recognition.tabletop.segments import Plane, Segment
from recognition.tabletop.surface_match import Fit, SegmentCloud, compare
from recognition.tabletop.surface_model import SurfaceModel

UNVERIFIED = 0.35
PLAUSIBLE = 0.45  # likeness of palettes below which nothing more is looked at
CROP_SIDE = 240  # px to which a segment is brought for SIFT
SIZE_ERROR = 1.2  # a printed object may be this much larger or smaller than its mesh, whose scale is often a guess
A_SIDE = 0.35  # share of the near side from which its print counts
PRINT = 5.0  # grey levels of detail below which a side is blank
BOLD_PRINT = 12.0  # and from which even a plain object's markings must be there


class InstanceVerifier:
    """One segment, with what is worked out about it once for all the objects that it might be."""

    def __init__(
        self,
        rgb: np.ndarray,
        depth: np.ndarray,
        camera_matrix: np.ndarray,
        plane: Plane,
        segment: Segment,
        search: SiftSearch | None,
    ) -> None:
        self._rgb, self._segment, self._search = rgb, segment, search
        self._frame = rgb, depth, segment.mask, camera_matrix, plane.table_from_camera

    def probability(self, name: str, recogniser: Recogniser, by_class: float | None) -> float:
        """That the segment is this object; `by_class` is the answer of its KPCA+SVM, if it has one."""
        palette, surface, printed = recogniser.palette, recogniser.surface, recogniser.sift is not None
        if surface and self._segment.height > SIZE_ERROR * surface.diagonal:
            return 0.0
        likeness = palette.likeness(self._rgb, self._segment.mask) if palette else 1.0
        if likeness < PLAUSIBLE:
            return 0.0
        if surface:
            return self._by_surface(name, surface, printed, by_class)
        colours = _above(likeness, 0.68, 0.04)
        return max(self._sighted.get(name, 0) if printed else 0, colours * max(by_class or 0, UNVERIFIED))

    def _by_surface(self, name: str, surface: SurfaceModel, printed: bool, by_class: float | None) -> float:
        fit = self._fit(surface, rescale=printed)
        shape = _above(fit.explained, 0.8, 0.025) * _above(-fit.missing, -0.12, 0.02)
        if shape < 0.5:  # another object, or this one lying on its side or merged with a neighbour
            if printed and self._segment.height < surface.height / SIZE_ERROR:
                return self._sighted.get(name, 0)
            looks = min(fit.colour, fit.pattern) if fit.shown > A_SIDE else fit.colour
            return UNVERIFIED * max(shape, _above(looks, 0.6, 0.04))
        pattern = _above(fit.pattern, 0.58, 0.04)
        if printed:
            # A print that is right only in places is another print; one that is right in poor light still may be it.
            likeness = (fit.colour + fit.pattern) / 2
            plausible = shape * _above(max(fit.colour, likeness), 0.52, 0.03)
            verified = pattern * (fit.detail > PRINT) * _above(likeness, 0.7, 0.015)
            if verified < 0.9 and plausible > ACCEPTED:  # print too fine for the surface's points may suit SIFT
                verified = max(verified, self._sighted.get(name, 0) * _above(fit.colour, 0.75, 0.02))
        else:
            plausible = shape * _above(fit.colour, 0.62, 0.03)
            verified = min(1, UNVERIFIED + (1 if by_class is None else by_class))
            verified *= pattern if fit.detail > BOLD_PRINT else 1
        return plausible * max(verified * _above(fit.shown, A_SIDE, 0.04), UNVERIFIED)

    def _fit(self, surface: SurfaceModel, rescale: bool) -> Fit:
        """The surface's fit at its own size and, if that is better, at the size that the segment's height implies."""
        scale = self._segment.height / surface.height
        scales = [1.0]
        if rescale and abs(scale - 1) * surface.height > TOLERANCE / 2 and 1 / SIZE_ERROR < scale < SIZE_ERROR:
            scales.append(scale)
        fits = (compare(surface, SegmentCloud(*self._frame, scale)) for scale in scales)
        return max(fits, key=lambda fit: fit.explained - fit.missing + fit.colour + fit.pattern)

    @cached_property
    def _sighted(self) -> Mapping[str, float]:
        """Method 1's score for each object that it finds in the segment.

        Within a segment nothing can be put down to occlusion, so more must agree than in a search by colour alone.
        """
        if self._search is None:
            return {}
        x, y, width, height = self._segment.box
        margin = max(width, height) // 10
        window = np.s_[max(y - margin, 0) : y + height + margin, max(x - margin, 0) : x + width + margin]
        scale = min(CROP_SIDE / max(width, height), 2)
        size = [max(round(side * scale), 1) for side in self._rgb[window].shape[1::-1]]
        crop = cv2.resize(self._rgb[window], size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
        region = cv2.resize(self._segment.mask[window].astype(np.uint8), size) > 0
        scores: dict[str, float] = {}
        sightings = [s for s in self._search.sightings(crop, self._search.names, region) if s.score > UNVERIFIED]
        for sighting in sightings:
            pattern, _, colour, clash, *_ = sighting.agreement
            covered = float((sighting.mask(crop.shape) & region).sum() / (region.sum() + 1))
            score = sighting.score * _above(pattern, 0.5, 0.04) * _above(colour, 0.72, 0.025)
            score *= _above(-clash, -0.08, 0.015) * _above(covered, 0.25, 0.03)
            if sighting.name != max(sightings, key=lambda rival: rival.likeness).name:
                score = min(score, UNVERIFIED)
            scores[sighting.name] = max(score, scores.get(sighting.name, 0))
        return scores


def _above(value: float, threshold: float, softness: float) -> float:
    """A soft test: one half at the threshold, and nearly 1 from four times `softness` above it."""
    return float(logistic((value - threshold) / softness))
