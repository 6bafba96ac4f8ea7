"""Instance verification: is this segment that one specific object?

Bringing the wrong object is worse than bringing none. A clear mismatch of colour or size scores near 0, and what
merely could be the object scores `UNVERIFIED`, which tells a robot to look closer.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from recognition.classifiers.calibration import logistic
from recognition.detection import ACCEPTED, Score
from recognition.image.palette import Palette
from recognition.sift.search import SiftSearch
from recognition.tabletop.icp import TOLERANCE, Deviation, measure_deviation
from recognition.tabletop.label_image import pad_window, window_of
from recognition.tabletop.segments import Segment, Tabletop
from recognition.tabletop.surface_match import Fit, SegmentCloud, match_surface
from recognition.tabletop.surface_model import SurfaceModel


class SoftThreshold(NamedTuple):
    """A logistic test: one half at `threshold`, and nearly certain four times `softness` from it."""

    threshold: float
    softness: float

    def above(self, value: float) -> float:
        """From 0 to 1, how surely the value is above the threshold."""
        return float(logistic((value - self.threshold) / self.softness))

    def below(self, value: float) -> float:
        """From 0 to 1, how surely the value is below the threshold."""
        return 1 - self.above(value)


UNVERIFIED = 0.35
VERIFIED = 0.9  # from which SIFT has nothing to add
UNKNOWN_SIZE = 0.8  # the most for a plain object known from photos, which a copy of another size would match as well
SAME_SIZE = 1.07  # ratio of two segments' heights
MIN_PALETTE = 0.45  # likeness of palettes below which nothing more is looked at
SIZE_ERROR = 1.2  # a printed object may be this much larger or smaller than its mesh, whose scale is often a guess
PRINT = 5.0  # grey levels of detail below which a side is blank
BOLD_PRINT = 12.0  # and from which even a plain object's markings must be there
CROP_SIDE, MAX_ZOOM = 240, 2  # px to which a segment is brought for SIFT, and the most that it is enlarged

# All were set on rendered cans and cups among their look-alikes. First, the likeness of palettes:
PALETTE = SoftThreshold(0.68, 0.04)
# The fields of a `Fit`:
INLIERS = SoftThreshold(0.8, 0.025)
MISSING = SoftThreshold(0.12, 0.02)
SHOWN = SoftThreshold(0.35, 0.04)
PATTERN = SoftThreshold(0.58, 0.04)
PLAIN_COLOUR = SoftThreshold(0.62, 0.03)
MISFIT_APPEARANCE = SoftThreshold(0.6, 0.04)  # colour and pattern of what has the wrong shape
PRINT_PLAUSIBLE = SoftThreshold(0.52, 0.03)  # the mean of colour and pattern, or the colour alone
PRINT_VERIFIED = SoftThreshold(0.7, 0.015)  # their mean
COLOUR_FOR_SIFT = SoftThreshold(0.75, 0.02)
# The semi-axes, in metres, of the ellipsoid within which a plain object's dimensions lie. They grow with its size.
MAX_DEVIATION, MAX_TOP_ERROR = Deviation(radius=0.002, height=0.008, residual=0.002), 0.006
MUG_DIAGONAL = 0.17  # metres
SAME_DIMENSIONS = SoftThreshold(1.0, 0.05)
# A SIFT hypothesis's agreement, and the share of the segment that it covers:
SIFT_PATTERN = SoftThreshold(0.5, 0.04)
SIFT_COLOUR = SoftThreshold(0.72, 0.025)
SIFT_CLASH = SoftThreshold(0.08, 0.015)
SIFT_COVERAGE = SoftThreshold(0.25, 0.03)


class InstanceVerifier:
    """One segment, with what is worked out about it once for all the objects that it might be."""

    def __init__(self, table: Tabletop, segment: Segment, search: SiftSearch | None = None) -> None:
        self._table, self._segment, self._search = table, segment, search

    def score_textured(self, name: str, palette: Palette | None, surface: SurfaceModel | None) -> Score:
        """That the segment is the object which the SIFT search knows by this name."""
        likeness = self._likeness(palette)
        if refusal := self._refusal(likeness, surface):
            return refusal
        if surface is None:
            return max(self._sift_score(name), Score(UNVERIFIED * PALETTE.above(likeness), "colour"))
        fit = self._fit_at_best_scale(surface)
        shape = _shape_agreement(fit)
        if shape < ACCEPTED:
            may_be_lying = self._segment.height < surface.height / SIZE_ERROR
            return self._sift_score(name) if may_be_lying else _misfit_score(fit)

        # A print that is right only in places is another print; one that is right in poor light still may be it.
        appearance = (fit.colour + fit.pattern) / 2
        plausible = shape * PRINT_PLAUSIBLE.above(max(fit.colour, appearance))
        verified = PATTERN.above(fit.pattern) * PRINT_VERIFIED.above(appearance) if fit.detail > PRINT else 0.0
        method = "icp"
        if verified < VERIFIED and plausible > ACCEPTED:  # print too fine for the model's points may suit SIFT
            by_sift = self._sift_score(name).probability * COLOUR_FOR_SIFT.above(fit.colour)
            if by_sift > max(verified, UNVERIFIED):
                verified, method = by_sift, "icp+sift"
        return Score(plausible * max(verified * SHOWN.above(fit.shown), UNVERIFIED), method)

    def score_plain(self, palette: Palette | None, surface: SurfaceModel | None, classified: Score | None) -> Score:
        """That the segment is an object too plain for SIFT; `classified` is its KPCA+SVM's score, if it has one."""
        likeness = self._likeness(palette)
        if refusal := self._refusal(likeness, surface):
            return refusal
        if surface is None:
            colours = PALETTE.above(likeness)
            if classified is None or colours < ACCEPTED:
                return Score(colours * max(classified.probability if classified else 0, UNVERIFIED), "colour")
            return Score(colours * max(classified.probability, UNVERIFIED), classified.method)
        fit = match_surface(surface, self._cloud)
        shape = _shape_agreement(fit)
        if shape < ACCEPTED:
            return _misfit_score(fit)
        plausible = shape * PLAIN_COLOUR.above(fit.colour)
        verified = min(1, UNVERIFIED + classified.probability) if classified else 1.0
        if fit.detail > BOLD_PRINT:
            verified *= PATTERN.above(fit.pattern)
        verified *= SHOWN.above(fit.shown)
        if plausible * verified > UNVERIFIED:
            verified *= self._same_dimensions(surface, fit)
        return Score(plausible * max(verified, UNVERIFIED), "icp")

    def _same_dimensions(self, surface: SurfaceModel, fit: Fit) -> float:
        """From 0 to 1. Only a few millimetres tell a plain object from others of its kind and colour."""
        if fit.pose is None:
            return 0.0
        deviation = measure_deviation(surface, self._cloud.points, self._cloud.eye, fit.pose)
        errors = np.array([*deviation, self._segment.height - surface.height])
        tolerances = np.array([*MAX_DEVIATION, MAX_TOP_ERROR]) * max(1, surface.diagonal / MUG_DIAGONAL)
        return SAME_DIMENSIONS.below(float(np.linalg.norm(errors / tolerances)))

    def _likeness(self, palette: Palette | None) -> float:
        return palette.likeness(self._table.rgb, self._segment.mask) if palette else 1.0

    def _refusal(self, likeness: float, surface: SurfaceModel | None) -> Score | None:
        """A score of 0 if a cheap test rules the object out."""
        if surface and self._segment.height > SIZE_ERROR * surface.diagonal:
            return Score(0.0, "shape")
        if likeness < MIN_PALETTE:
            return Score(0.0, "colour")
        return None

    @cached_property
    def _cloud(self) -> SegmentCloud:
        return SegmentCloud(self._table, self._segment)

    def _fit_at_best_scale(self, surface: SurfaceModel) -> Fit:
        """The model's fit at its own size or, if that is better, at the size that the segment's height implies."""
        fits = [match_surface(surface, self._cloud)]
        scale = self._segment.height / surface.height
        if abs(self._segment.height - surface.height) > TOLERANCE / 2 and 1 / SIZE_ERROR < scale < SIZE_ERROR:
            fits.append(match_surface(surface, SegmentCloud(self._table, self._segment, scale)))
        return max(fits, key=lambda fit: fit.inliers - fit.missing + fit.colour + fit.pattern)

    def _sift_score(self, name: str) -> Score:
        return Score(self._sift_probabilities.get(name, 0.0), "sift")

    @cached_property
    def _sift_probabilities(self) -> Mapping[str, float]:
        """For each object that SIFT finds in the segment.

        Within a segment nothing can be put down to occlusion, so more must agree than in a search by colour alone.
        """
        if self._search is None:
            return {}
        side = max(self._segment.box[2:])
        window = pad_window(window_of(self._segment.mask), side // 10)
        zoom = min(CROP_SIDE / side, MAX_ZOOM)
        crop = self._table.rgb[window]
        size = [max(round(length * zoom), 1) for length in crop.shape[1::-1]]
        crop = cv2.resize(crop, size, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC)
        region = cv2.resize(self._segment.mask[window].astype(np.uint8), size) > 0
        found = self._search.hypotheses(crop, self._search.names, region)
        hypotheses = [hypothesis for hypothesis in found if hypothesis.score > UNVERIFIED]
        probabilities: dict[str, float] = {}
        for hypothesis in hypotheses:
            agreement = hypothesis.agreement
            coverage = float((hypothesis.mask(crop.shape) & region).sum() / (region.sum() + 1))
            probability = hypothesis.score * SIFT_COVERAGE.above(coverage) * SIFT_PATTERN.above(agreement.pattern)
            probability *= SIFT_COLOUR.above(agreement.colour) * SIFT_CLASH.below(agreement.clash)
            if hypothesis.name != max(hypotheses, key=lambda rival: rival.likeness).name:
                probability = min(probability, UNVERIFIED)
            probabilities[hypothesis.name] = max(probability, probabilities.get(hypothesis.name, 0))
        return probabilities


def with_unknown_size(scores: Sequence[Score], segments: Sequence[Segment]) -> list[Score]:
    """The segments' scores for a plain object whose size is not known, as photos do not show it.

    None is above `UNKNOWN_SIZE`. Matches of different sizes cannot both be the object, so they share their odds: of
    two that match equally well, neither is accepted.
    """
    probabilities = np.minimum([score.probability for score in scores], UNKNOWN_SIZE)
    odds = probabilities / (1 - probabilities)
    heights = np.array([segment.height for segment in segments])
    is_match = (probabilities >= ACCEPTED) & [not segment.cut for segment in segments]
    other_size = abs(np.log(heights[:, None] / heights)) > np.log(SAME_SIZE)
    rival_odds = is_match * (other_size @ (odds * is_match))
    shared = odds / (1 + odds + rival_odds)
    return [Score(float(probability), score.method) for probability, score in zip(shared, scores, strict=True)]


def _shape_agreement(fit: Fit) -> float:
    return INLIERS.above(fit.inliers) * MISSING.below(fit.missing)


def _misfit_score(fit: Fit) -> Score:
    """Of what has the wrong shape: another object, or this one lying on its side or merged with a neighbour."""
    appearance = min(fit.colour, fit.pattern) if fit.shown > SHOWN.threshold else fit.colour
    return Score(UNVERIFIED * max(_shape_agreement(fit), MISFIT_APPEARANCE.above(appearance)), "icp")
