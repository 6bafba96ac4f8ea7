"""Finding taught objects in an image, each by the method that it was routed to."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from recognition.arrays import CameraMatrix, Depth, Rgb
from recognition.detection import ACCEPTED, Detection, Score, one_per_region
from recognition.geometry import back_project
from recognition.methods import ClassMethod, Method, PlainInstanceMethod, TexturedInstanceMethod
from recognition.recogniser import Recogniser
from recognition.tabletop import Tabletop


class Finder:
    """Finds any of a set of objects. Keep one between calls: it holds the index that its textured objects share.

    Those compete whether they are asked for or not, so teaching a look-alike stops it being mistaken.
    """

    def __init__(self, recognisers: Mapping[str, Recogniser]) -> None:
        self._recognisers = dict(recognisers)
        classes = {name: each for name, each in recognisers.items() if not each.specific}
        instances = {name: each for name, each in recognisers.items() if each.specific}
        self._methods: tuple[Method, ...] = (
            ClassMethod(classes),
            PlainInstanceMethod(instances),
            TexturedInstanceMethod(instances),
        )

    def find(
        self, rgb: Rgb, names: Iterable[str], depth: Depth | None = None, camera_matrix: CameraMatrix | None = None
    ) -> list[Detection]:
        """The accepted detections, best first, with one name for each region.

        If the depth shows objects on a table, their segments are classified; otherwise the colour image is searched.

        Args:
            rgb: (h, w, 3) uint8.
            names: What to look for.
            depth: (h, w) metres, aligned to `rgb`; 0 where unknown. Gives each detection a position.
            camera_matrix: (3, 3) intrinsics, needed with `depth`.
        """
        asked = self._checked(names)
        if depth is None:
            return self._suppress_overlaps(self._detect_in_colour(rgb, asked))
        if camera_matrix is None:
            raise ValueError("Depth needs the camera's matrix.")
        table = Tabletop.from_frame(rgb, depth, camera_matrix)
        found = self._detect_on_table(table, asked) if table and table.segments else self._detect_in_colour(rgb, asked)
        return [_with_position(each, depth, camera_matrix) for each in self._suppress_overlaps(found)]

    def whole(self, rgb: Rgb, names: Iterable[str], rivals: bool = True) -> list[Detection]:
        """Classify an (h, w, 3) image as one crop: at most one detection. Without `rivals`, only `names` compete."""
        found = []
        for method, served in self._dispatch(self._checked(names)):
            found += method.classify(rgb, served, rivals)
        return self._suppress_overlaps(found)

    def label(self, table: Tabletop, names: Iterable[str]) -> list[dict[str, Score]]:
        """For each segment, the score of each name. A specific object and its class may both be true."""
        asked = self._checked(names)
        if not table.segments:
            return []
        answers: dict[str, list[list[Score]]] = {name: [] for name in asked}
        for method, served in self._dispatch(asked):
            for name, scores in method.score_segments(table, served).items():
                answers[name].append(scores)
        return [
            {name: max(scores[index] for scores in answers[name]) for name in asked}
            for index in range(len(table.segments))
        ]

    def _checked(self, names: Iterable[str]) -> list[str]:
        asked = list(dict.fromkeys([names] if isinstance(names, str) else names))
        if unknown := [name for name in asked if name not in self._recognisers]:
            raise ValueError(f'No object is called "{unknown[0]}". Known: {", ".join(sorted(self._recognisers))}.')
        return asked

    def _dispatch(self, names: Sequence[str]) -> Iterator[tuple[Method, list[str]]]:
        """Each method that serves some of the names, with those names."""
        for method in self._methods:
            if served := [name for name in names if name in method.names]:
                yield method, served

    def _detect_in_colour(self, rgb: Rgb, names: Sequence[str]) -> list[Detection]:
        return [found for method, served in self._dispatch(names) for found in method.detect(rgb, served)]

    def _detect_on_table(self, table: Tabletop, names: Sequence[str]) -> list[Detection]:
        found = [
            Detection(name, score.probability, segment.box, segment.mask, score.method)
            for segment, scores in zip(table.segments, self.label(table, names), strict=True)
            for name, score in scores.items()
            if score.probability >= ACCEPTED
        ]
        for method, served in self._dispatch(names):
            found += method.detect_unsegmented(table, served)
        return found

    def _suppress_overlaps(self, found: Iterable[Detection]) -> list[Detection]:
        """One name for each region, best first. A specific object's name says more than its class's, and wins."""
        ranked = sorted(found, key=lambda each: (self._recognisers[each.label].specific, each.score), reverse=True)
        return sorted(one_per_region(ranked), key=lambda each: -each.score)


def _with_position(found: Detection, depth: Depth, camera_matrix: CameraMatrix) -> Detection:
    rows, columns = np.nonzero(found.mask & (depth > 0) & np.isfinite(depth))
    if not len(rows):
        return found
    points = back_project(columns, rows, depth[rows, columns], camera_matrix)
    return replace(found, position=np.median(points, axis=0))
