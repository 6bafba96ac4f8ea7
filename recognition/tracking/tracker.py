"""Keeping hold of one object from frame to frame."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from recognition.arrays import check_depth
from recognition.detection import Detection
from recognition.tabletop.label_image import MAX_HEIGHT, LabelImage, Window, label_objects, pad_window
from recognition.tabletop.plane import Plane, find_table
from recognition.tracking.colour import ColourTracker

POINTS = 200  # about this many stand for an object
MARGIN = 0.025  # metres round the object that are looked at first
HEADROOM = 0.08  # metres above the object, past which a finger or a tall neighbour is not looked at
STILL = 0.015  # metres: a move this short needs no second look
FARTHEST_MOVE = 0.08  # metres between two sightings
HEIGHT_CHANGE = 0.015  # metres by which one object's measured height varies
LEAST_COLOUR_SHARE = 0.35  # of the colours that an object keeps across a jump
SAME_SURFACE = 0.01  # metres of depth
NEIGHBOUR_SHARE = 0.25  # of an object's points that, if they were there before, make it a neighbour


@dataclass(frozen=True, eq=False)
class TrackState:
    """A frame, with the object's mask and some of its points."""

    rgb: np.ndarray
    depth: np.ndarray
    camera_matrix: np.ndarray
    mask: np.ndarray
    plane: Plane
    points: np.ndarray

    @property
    def height(self) -> float:
        return float(self.plane.height(self.points).max())

    @property
    def is_cut(self) -> bool:
        return bool(self.mask[[0, -1]].any() or self.mask[:, [0, -1]].any())

    def colours(self) -> np.ndarray:
        counts = cv2.calcHist([self.rgb], [0, 1, 2], self.mask.view(np.uint8), [4] * 3, [0, 256] * 3)
        return counts / counts.sum()

    def gaps_behind(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How far behind each point the frame's surface is (NaN outside the frame), and whether it is the object's."""
        pixels = np.rint(_projected(points, self.camera_matrix)).astype(int)
        columns, rows = (clipped := pixels.clip(0, np.subtract(self.depth.shape[::-1], 1))).T
        inside = (clipped == pixels).all(axis=1)
        return np.where(inside, self.depth[rows, columns] - points[:, 2], np.nan), inside & self.mask[rows, columns]


@dataclass(frozen=True, eq=False)
class _Candidate:
    """An object on the table, against the points where ours is expected.

    `distances` run along the table from each of its points to the nearest expected one, and `misses` the other way.
    """

    label: int
    points: np.ndarray
    distances: np.ndarray
    misses: np.ndarray

    @cached_property
    def move(self) -> float:
        """The distance within which three quarters of it lies, so a part of our object has made none."""
        return float(np.sort(self.distances)[len(self.distances) * 3 // 4])

    @property
    def covers(self) -> bool:
        """Whether it holds nearly all of our object, whatever else it holds."""
        return bool(np.mean(self.misses < STILL) > 0.85)


@dataclass(frozen=True, eq=False)
class _Part:
    """The relief of one window of a frame of this shape."""

    relief: LabelImage
    window: Window
    shape: tuple[int, ...]

    @classmethod
    def of(
        cls, depth: np.ndarray, camera_matrix: np.ndarray, plane: Plane, window: Window, ceiling: float = MAX_HEIGHT
    ) -> _Part:
        shifted = camera_matrix - [[0, 0, window[1].start], [0, 0, window[0].start], [0, 0, 0]]
        return cls(label_objects(depth[window], shifted, plane, ceiling), window, depth.shape)

    def holds(self, label: int) -> bool:
        """Whether an object stays clear of those sides of the window that are not the frame's."""
        return all(
            (own.start > 0 or side.start == 0) and (side.start + own.stop < side.stop or side.stop >= length)
            for own, side, length in zip(self.relief.windows[label], self.window, self.shape, strict=True)
        )

    def mask(self, label: int) -> np.ndarray:
        mask = np.zeros(self.shape, bool)
        mask[self.window] = self.relief.labels == label
        return mask


class Tracker:
    """Gives one object's mask in each new frame, and an empty mask while the object is not seen.

    With depth, the table round the object is segmented afresh in every frame, so the mask cannot
    drift. Without depth, or where the object stands on no table, colour alone is followed.
    """

    def __init__(
        self,
        target: Detection | np.ndarray,
        rgb: np.ndarray | None = None,
        depth: np.ndarray | None = None,
        camera_matrix: np.ndarray | None = None,
        table: Plane | None = None,
    ) -> None:
        """Start from a detection or mask, in the frame given here or else in that of the first update.

        `table` is roughly where the table is in that frame, if that is known.
        """
        self._table = table
        self._mask = np.asarray(target.mask if isinstance(target, Detection) else target, bool)
        if self._mask.ndim != 2 or not self._mask.any():
            raise ValueError(
                "There is nothing to track: give a detection, or a (height, width) mask that is not empty."
            )
        self._rgb: np.ndarray | None = None
        self._colours: ColourTracker | None = None
        self._seen: TrackState | None = None
        self._now_from_seen = np.eye(4)
        self._height = 0.0
        if rgb is not None:
            self.update(rgb, depth, camera_matrix)

    def update(
        self,
        rgb: np.ndarray,
        depth: np.ndarray | None = None,
        camera_matrix: np.ndarray | None = None,
        camera_motion: np.ndarray | None = None,
    ) -> np.ndarray:
        """The object's (height, width) bool mask in this frame, which may be of any size.

        Args:
            rgb: the colour image.
            depth: metres, aligned to it.
            camera_matrix: needed with depth.
            camera_motion: 4x4 `this_camera_from_previous_camera`. With it, and with depth, the
                camera may move any distance between two frames.
        """
        if depth is None:
            self._seen = None
            mask = self._by_colour(rgb)
        else:
            check_depth(depth)
            if camera_matrix is None or depth.shape != rgb.shape[:2]:
                raise ValueError("Depth needs a camera_matrix, and must be the size of the colour image.")
            if self._seen is None:
                mask = self._take_hold(rgb, depth, camera_matrix, self._by_colour(rgb))
            else:
                if camera_motion is not None:
                    self._now_from_seen = camera_motion @ self._now_from_seen
                self._colours = None
                mask = self._by_depth(rgb, depth, camera_matrix, self._seen)
        if self._seen is None and mask.any():
            self._rgb, self._mask = rgb.copy(), mask.copy()
        return mask

    def _by_colour(self, rgb: np.ndarray) -> np.ndarray:
        if self._rgb is None:
            size = rgb.shape[1::-1]
            return cv2.resize(self._mask.astype(np.uint8), size, interpolation=cv2.INTER_NEAREST_EXACT).view(bool)
        self._colours = self._colours or ColourTracker(self._rgb, self._mask)
        return self._colours.update(rgb)

    def _take_hold(self, rgb: np.ndarray, depth: np.ndarray, camera_matrix: np.ndarray, mask: np.ndarray) -> np.ndarray:
        """The object on the table that fills most of `mask`; `mask` itself if there is none."""
        plane, self._table = find_table(depth, camera_matrix, self._table), None
        if plane is None or not mask.any():
            return mask
        left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
        for margin in (max(width, height) // 3, max(depth.shape)):
            window = pad_window(np.s_[top : top + height, left : left + width], margin)
            part = _Part.of(depth, camera_matrix, plane, window)
            shares = np.bincount(part.relief.labels[mask[window]], minlength=2) / np.count_nonzero(mask)
            label = 1 + int(shares[1:].argmax())
            if shares[label] >= 0.4 and part.holds(label) and len(points := part.relief.points(label, POINTS)):
                return self._remember(TrackState(rgb, depth, camera_matrix, part.mask(label), plane, points))
        return mask

    def _by_depth(self, rgb: np.ndarray, depth: np.ndarray, camera_matrix: np.ndarray, seen: TrackState) -> np.ndarray:
        expected_plane = seen.plane.moved(self._now_from_seen)
        plane = find_table(depth, camera_matrix, expected_plane) or expected_plane
        expected = _transformed(self._now_from_seen, seen.points)

        def around(margin: float, ceiling: float = MAX_HEIGHT) -> _Part:
            return _Part.of(depth, camera_matrix, plane, _window(expected, margin, camera_matrix, depth.shape), ceiling)

        # Nearly always the object is where it was, and a small window shows all of it.
        part = around(MARGIN, min(self._height + HEADROOM, MAX_HEIGHT))
        for best in _candidates(part.relief, plane, expected)[:1]:
            if best.move < STILL and part.holds(best.label):
                return self._remember(TrackState(rgb, depth, camera_matrix, part.mask(best.label), plane, best.points))

        for margin in (MARGIN + FARTHEST_MOVE, np.inf):
            part = around(margin)
            for each in _candidates(part.relief, plane, expected):
                if each.move >= FARTHEST_MOVE and not each.covers:
                    continue
                if not part.holds(each.label):
                    break
                found = TrackState(rgb, depth, camera_matrix, part.mask(each.label), plane, each.points)
                if each.move < STILL or (each.move < FARTHEST_MOVE and _has_jumped(seen, found, self._now_from_seen)):
                    return self._remember(found)
                if each.covers and _is_as_high(seen, found):
                    # More of it has come into view, or a neighbour has merged with it: trust the new part bit by bit.
                    return self._remember(replace(found, points=each.points[each.distances < STILL]))
            else:
                break
        return np.zeros(depth.shape, bool)

    def _remember(self, found: TrackState) -> np.ndarray:
        # Copies, as camera drivers reuse their buffers.
        self._seen = replace(found, rgb=found.rgb.copy(), depth=found.depth.copy(), mask=found.mask.copy())
        self._rgb, self._mask, self._now_from_seen = self._seen.rgb, self._seen.mask, np.eye(4)
        self._height = max(self._height, found.height)
        return found.mask


def _is_as_high(old: TrackState, new: TrackState) -> bool:
    return abs(new.height - old.height) < HEIGHT_CHANGE + 0.1 * old.height or old.is_cut or new.is_cut


def _has_jumped(old: TrackState, new: TrackState, new_from_old: np.ndarray) -> bool:
    """Whether an object in a new place is the old one: alike, not there before, and the old place is seen empty."""
    if not _is_as_high(old, new):
        return False
    if np.minimum(old.colours(), new.colours()).sum() < LEAST_COLOUR_SHARE:
        return False
    gaps, own = new.gaps_behind(_transformed(new_from_old, old.points))
    if np.mean(own | (gaps > -SAME_SURFACE)) < 0.3:
        return False
    clear_of_table = new.points[new.plane.height(new.points) >= min(2.5 * SAME_SURFACE, 0.7 * new.height)]
    gaps, own = old.gaps_behind(_transformed(np.linalg.inv(new_from_old), clear_of_table))
    return bool(np.isnan(gaps).mean() < 0.7 and np.mean(~own & (abs(gaps) < SAME_SURFACE)) < NEIGHBOUR_SHARE)


def _transformed(a_from_b: np.ndarray, points: np.ndarray) -> np.ndarray:
    return points @ a_from_b[:3, :3].T + a_from_b[:3, 3]


def _projected(points: np.ndarray, camera_matrix: np.ndarray) -> np.ndarray:
    return points @ camera_matrix[:2].T / np.maximum(points[:, 2:], 0.01)


def _window(points: np.ndarray, metres: float, camera_matrix: np.ndarray, shape: tuple[int, ...]) -> Window:
    """Round the points, and never empty."""
    pixels = _projected(points, camera_matrix)
    margin = 3 + metres * camera_matrix[0, 0] / max(points[:, 2].mean(), 0.05)
    starts = np.clip(pixels.min(axis=0) - margin, 0, np.subtract(shape[::-1], 1))
    ends = np.clip(pixels.max(axis=0) + margin, starts + 1, shape[::-1])
    (left, top), (right, bottom) = starts.astype(int).tolist(), ends.astype(int).tolist()
    return np.s_[top:bottom, left:right]


def _candidates(relief: LabelImage, plane: Plane, expected: np.ndarray) -> list[_Candidate]:
    """The objects in a relief, the best match first."""
    ground = plane.table_from_camera[:2, :3].T
    there = (expected @ ground).astype(np.float32)
    found = []
    for label in relief.windows:
        if len(points := relief.points(label, POINTS)):
            here = (points @ ground).astype(np.float32)
            apart = np.sqrt((here[:, :1] - there[:, 0]) ** 2 + (here[:, 1:] - there[:, 1]) ** 2)
            found.append(_Candidate(label, points, apart.min(axis=1), apart.min(axis=0)))
    return sorted(found, key=lambda each: each.move + each.misses.mean())
