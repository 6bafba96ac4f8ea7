"""Finding taught objects in a picture, each by the method that it was routed to."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from recognition.detection import ACCEPTED, Detection, Score, one_per_region
from recognition.detector.detect import judge_whole, search
from recognition.detector.model import ClassModel
from recognition.detector.pyramid import FeaturePyramid
from recognition.image import colour
from recognition.image.boxes import frame
from recognition.image.foreground import object_mask
from recognition.recogniser import Recogniser
from recognition.sift.search import SiftSearch
from recognition.tabletop.classifier import probabilities
from recognition.tabletop.plane import back_project
from recognition.tabletop.segments import Plane, Segment, find_table, segment
from recognition.tabletop.verification import InstanceVerifier
from recognition.tabletop.view import Tabletop

SAME_COLOURS = 0.6  # likeness of palettes that a plain specific object needs in a search by colour alone


class Finder:
    """Keep one between calls: it holds the index that its specific objects share.

    Specific objects compete whether they are asked for or not, so teaching a look-alike stops it being mistaken.
    """

    def __init__(self, recognisers: Mapping[str, Recogniser]) -> None:
        self._recognisers = dict(recognisers)

    def find(
        self,
        rgb: np.ndarray,
        names: Iterable[str],
        depth: np.ndarray | None = None,
        camera_matrix: np.ndarray | None = None,
    ) -> list[Detection]:
        """The accepted detections, best first, with one name for each region.

        With depth that shows a table, the things standing on it are judged; otherwise the colours are searched.
        """
        asked = self._known(names)
        if depth is None:
            return self._one_name_each(self._search(rgb, asked))
        if camera_matrix is None:
            raise ValueError("Depth needs the camera's matrix.")
        plane = find_table(depth, camera_matrix)
        segments = segment(rgb, depth, camera_matrix, plane) if plane else []
        if plane and segments:
            found = self._on_table(rgb, depth, camera_matrix, plane, segments, asked)
        else:
            found = self._search(rgb, asked)
        return [_located(each, depth, camera_matrix) for each in self._one_name_each(found)]

    def whole(self, rgb: np.ndarray, names: Iterable[str], rivals: bool = True) -> list[Detection]:
        """What the picture shows, taken as one crop: at most one detection. Without `rivals`, only `names` compete."""
        asked = self._known(names)
        everything, box = np.ones(rgb.shape[:2], bool), frame(rgb)
        models = self._class_models(asked)
        found = [
            Detection(name, score, box, everything, models[name].method)
            for name, score in (judge_whole(rgb, models) if models else {}).items()
            if score >= ACCEPTED and self._has_its_colours(name, rgb, None)
        ]
        found += [replace(each, box=box, mask=everything) for each in self._sift_search(rgb, asked, rivals)]
        return self._one_name_each(found)

    def label(self, table: Tabletop, names: Iterable[str]) -> list[dict[str, Score]]:
        """For each segment, the probability of each name. A specific object and its class may both be true."""
        asked = self._known(names)
        rgb, depth, camera_matrix, plane, segments = vars(table).values()
        by_class = self._class_scores(rgb, camera_matrix, plane, segments, asked)
        specific = [name for name in asked if self._recognisers[name].specific]
        labels = []
        for thing, scores in zip(segments, by_class, strict=True):
            suspect = InstanceVerifier(rgb, depth, camera_matrix, plane, thing, self._sift if specific else None)
            own = {name: suspect.probability(name, self._recognisers[name], scores.get(name)) for name in specific}
            labels.append(
                {name: Score(own.get(name, scores.get(name, 0.0)), self._method_on_table(name)) for name in asked}
            )
        return labels

    def _known(self, names: Iterable[str]) -> list[str]:
        asked = list(dict.fromkeys([names] if isinstance(names, str) else names))
        if unknown := [name for name in asked if name not in self._recognisers]:
            raise ValueError(f'No object is called "{unknown[0]}". Known: {", ".join(sorted(self._recognisers))}.')
        return asked

    @cached_property
    def _sift(self) -> SiftSearch | None:
        models = {name: each.sift for name, each in self._recognisers.items() if each.sift}
        return SiftSearch(models) if models else None

    def _class_models(self, names: Iterable[str]) -> dict[str, ClassModel]:
        return {name: model for name in names if (model := self._recognisers[name].photos)}

    def _sift_search(self, rgb: np.ndarray, names: Iterable[str], rivals: bool = True) -> list[Detection]:
        textured = {name for name in names if self._recognisers[name].sift}
        return self._sift.find(rgb, textured, rivals) if textured and self._sift else []

    def _search(self, rgb: np.ndarray, names: Sequence[str]) -> list[Detection]:
        models = self._class_models(names)
        found = search(rgb, models) if models else []
        return [each for each in found if self._has_its_colours(each.label, rgb, each.mask)] + self._sift_search(
            rgb, names
        )

    def _has_its_colours(self, name: str, rgb: np.ndarray, mask: np.ndarray | None) -> bool:
        palette = self._recognisers[name].palette
        if palette is None or colour.is_grey(rgb):
            return True
        return palette.likeness(rgb, object_mask(rgb) if mask is None else mask) >= SAME_COLOURS

    def _on_table(
        self,
        rgb: np.ndarray,
        depth: np.ndarray,
        camera_matrix: np.ndarray,
        plane: Plane,
        segments: Sequence[Segment],
        names: Sequence[str],
    ) -> list[Detection]:
        labels = self.label(Tabletop(rgb, depth, camera_matrix, plane, segments), names)
        found = [
            Detection(name, score, thing.box, thing.mask, method)
            for thing, scores in zip(segments, labels, strict=True)
            for name, (score, method) in scores.items()
            if score >= ACCEPTED
        ]
        # What lies flat, or stands elsewhere, gives no segment.
        standing = np.any([thing.mask for thing in segments], axis=0)
        return found + [each for each in self._sift_search(rgb, names) if standing[each.mask].mean() < 0.3]

    def _method_on_table(self, name: str) -> str:
        recogniser = self._recognisers[name]
        return recogniser.segments.method if recogniser.segments else recogniser.method

    def _class_scores(
        self,
        rgb: np.ndarray,
        camera_matrix: np.ndarray,
        plane: Plane,
        segments: Sequence[Segment],
        names: Sequence[str],
    ) -> list[dict[str, float]]:
        """KPCA+SVM's answers: by depth and colour where it has learned from meshes, else by colour."""
        if not segments:
            return []
        models = {name: each.segments for name, each in self._recognisers.items() if each.segments}
        wanted = {
            name: model for name, model in models.items() if name in names or not self._recognisers[name].specific
        }
        if any(name in models for name in names):
            scores = probabilities(wanted, segments, camera_matrix, plane)
        else:
            scores = [{} for _ in segments]
        scene = FeaturePyramid(rgb)
        for name, model in self._class_models(name for name in names if name not in models).items():
            for own, score in zip(scores, model.score_boxes(scene, [thing.box for thing in segments]), strict=True):
                own[name] = float(score)
        return scores

    def _one_name_each(self, found: Iterable[Detection]) -> list[Detection]:
        """Where several names fit a region, a specific object's says more than its class's."""
        ranked = sorted(found, key=lambda each: (self._recognisers[each.label].specific, each.score), reverse=True)
        return sorted(one_per_region(ranked), key=lambda each: -each.score)


def _located(found: Detection, depth: np.ndarray, camera_matrix: np.ndarray) -> Detection:
    rows, columns = np.nonzero(found.mask & (depth > 0) & np.isfinite(depth))
    if not len(rows):
        return found
    return replace(found, position=np.median(back_project(columns, rows, depth[rows, columns], camera_matrix), axis=0))
