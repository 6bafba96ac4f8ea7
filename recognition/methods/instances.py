"""Specific objects: textured ones by SIFT (Mansur and Kuno's Method 1), and plain ones by KPCA+SVM and colour."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from recognition.arrays import Mask, Rgb
from recognition.detection import Detection, Score
from recognition.image import colour
from recognition.image.boxes import frame
from recognition.image.foreground import object_mask
from recognition.methods.classes import ClassMethod
from recognition.recogniser import Recogniser
from recognition.sift.search import SiftSearch
from recognition.tabletop import Tabletop
from recognition.tabletop.verification import InstanceVerifier, with_unknown_size

SAME_COLOURS = 0.6  # likeness of palettes that a plain object needs in a colour image
ON_A_SEGMENT = 0.3  # share of a detection's mask on segments, from which the segments' scores stand for it


class TexturedInstanceMethod:
    """A `Method`: SIFT in colour images; on a table, registration of the object's point cloud if it has one."""

    def __init__(self, recognisers: Mapping[str, Recogniser]) -> None:
        self._recognisers = recognisers
        self._models = {name: each.sift for name, each in recognisers.items() if each.sift}
        self.names: Collection[str] = self._models.keys()

    @cached_property
    def _search(self) -> SiftSearch:
        return SiftSearch(self._models)

    def detect(self, rgb: Rgb, names: Sequence[str]) -> list[Detection]:
        return self._search.find(rgb, set(names))

    def classify(self, rgb: Rgb, names: Sequence[str], rivals: bool) -> list[Detection]:
        everything = np.ones(rgb.shape[:2], bool)
        return [replace(found, box=frame(rgb), mask=everything) for found in self._search.find(rgb, set(names), rivals)]

    def score_segments(self, table: Tabletop, names: Sequence[str]) -> dict[str, list[Score]]:
        verifiers = [InstanceVerifier(table, segment, self._search) for segment in table.segments]
        scores = {}
        for name in names:
            palette, surface = self._recognisers[name].palette, self._recognisers[name].surface
            scores[name] = [verifier.score_textured(name, palette, surface) for verifier in verifiers]
        return scores

    def detect_unsegmented(self, table: Tabletop, names: Sequence[str]) -> list[Detection]:
        segmented = np.any([segment.mask for segment in table.segments], axis=0)
        return [found for found in self.detect(table.rgb, names) if segmented[found.mask].mean() < ON_A_SEGMENT]


class PlainInstanceMethod:
    """A `Method`: a class of one member, which must also have its colours and, on a table, its size and shape."""

    def __init__(self, recognisers: Mapping[str, Recogniser]) -> None:
        self._recognisers = recognisers
        self._classifier = ClassMethod(recognisers)
        # An object that was taught twice may have been routed both ways.
        self.names: Collection[str] = {name for name, each in recognisers.items() if each.photos or not each.sift}

    def detect(self, rgb: Rgb, names: Sequence[str]) -> list[Detection]:
        candidates = self._classifier.detect(rgb, names)
        return [found for found in candidates if self._has_its_colours(found.label, rgb, found.mask)]

    def classify(self, rgb: Rgb, names: Sequence[str], rivals: bool) -> list[Detection]:
        candidates = self._classifier.classify(rgb, names, rivals)
        return [found for found in candidates if self._has_its_colours(found.label, rgb, object_mask(rgb))]

    def score_segments(self, table: Tabletop, names: Sequence[str]) -> dict[str, list[Score]]:
        names = [name for name in names if not self._has_printed_surface(name)]
        classified = self._classifier.score_segments(table, names)
        verifiers = [InstanceVerifier(table, segment) for segment in table.segments]
        scores = {}
        for name in names:
            palette, surface = self._recognisers[name].palette, self._recognisers[name].surface
            pairs = zip(verifiers, classified.get(name, [None] * len(verifiers)), strict=True)
            scores[name] = [verifier.score_plain(palette, surface, score) for verifier, score in pairs]
            if surface is None:
                scores[name] = with_unknown_size(scores[name], table.segments)
        return scores

    def detect_unsegmented(self, table: Tabletop, names: Sequence[str]) -> list[Detection]:
        return []

    def _has_printed_surface(self, name: str) -> bool:
        """Then the print must match too, which `TexturedInstanceMethod` checks."""
        recogniser = self._recognisers[name]
        return recogniser.sift is not None and recogniser.surface is not None

    def _has_its_colours(self, name: str, rgb: Rgb, mask: Mask) -> bool:
        palette = self._recognisers[name].palette
        return palette is None or colour.is_grey(rgb) or palette.likeness(rgb, mask) >= SAME_COLOURS
