"""Tracking by segmentation: the table round the object is segmented in each frame, and the nearest segment is gated."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from recognition.arrays import CameraMatrix, Depth, Mask, Points, Pose, Rgb, Vector
from recognition.geometry import crop_matrix, project, transform
from recognition.tabletop import Plane, find_table
from recognition.tabletop.label_image import MAX_HEIGHT, LabelImage, Window, label_objects, pad_window, window_of
from recognition.tracking.gating import Association, TrackState

POINTS = 200  # pixels of an object's window, which give the points that stand for it
MARGIN = 0.025  # metres round the object that are looked at first
PIXEL_MARGIN = 3  # px added to every window
NEAREST = 0.05  # metres of depth: nothing nearer widens a window
HEADROOM = 0.08  # metres above the object, past which a finger or a tall neighbour is not looked at
STILL = 0.015  # metres: a shorter move is no push
MAX_PUSH = 0.08  # metres between two frames
MIN_COVERED = 0.6  # of the object's points, which a segment that has merged with it holds
MIN_FIRST_SHARE = 0.4  # of the first mask, which its segment fills


@dataclass(frozen=True, eq=False)
class _Candidate:
    """A segment, against the points where the object is expected.

    `distances` run along the table from each of its points to the nearest expected one, and `misses` the other way.
    """

    label: int
    points: Points
    distances: Vector
    misses: Vector

    @cached_property
    def move(self) -> float:
        """The distance within which three quarters of it lies, so a part of the object has made none."""
        return float(np.sort(self.distances)[len(self.distances) * 3 // 4])

    @property
    def covers(self) -> bool:
        """Whether it holds most of the object, whatever else it holds."""
        return bool(np.mean(self.misses < STILL) > MIN_COVERED)


@dataclass(frozen=True, eq=False)
class _Region:
    """The segmentation of one window of a frame that has this shape."""

    image: LabelImage
    window: Window
    shape: tuple[int, ...]

    @classmethod
    def segment(
        cls, depth: Depth, camera_matrix: CameraMatrix, plane: Plane, window: Window, max_height: float = MAX_HEIGHT
    ) -> Self:
        matrix = crop_matrix(camera_matrix, window[1].start, window[0].start)
        return cls(label_objects(depth[window], matrix, plane, max_height), window, depth.shape)

    def holds(self, label: int) -> bool:
        """Whether a segment stays clear of those sides of the window that are not the frame's."""
        for own, side, length in zip(self.image.windows[label], self.window, self.shape, strict=True):
            cut_at_start = own.start == 0 and side.start > 0
            cut_at_end = side.start + own.stop >= side.stop and side.stop < length
            if cut_at_start or cut_at_end:
                return False
        return True

    def mask(self, label: int) -> tuple[Mask, Window]:
        """A segment's mask in the whole frame, and the window round it."""
        sides = zip(self.image.windows[label], self.window, strict=True)
        rows, columns = (slice(side.start + own.start, side.start + own.stop) for own, side in sides)
        mask = np.zeros(self.shape, bool)
        mask[rows, columns] = self.image.labels[self.image.windows[label]] == label
        return mask, (rows, columns)

    def candidates(self, plane: Plane, expected: Points) -> list[_Candidate]:
        """Its segments, the nearest to the expected points first, by chamfer distance along the table."""
        onto_table = plane.table_from_camera[:2, :3].T
        there = (expected @ onto_table).astype(np.float32)
        found = []
        for label in self.image.windows:
            if len(points := self.image.points(label, POINTS)):
                here = (points @ onto_table).astype(np.float32)
                squares = (here[:, :1] - there[:, 0]) ** 2 + (here[:, 1:] - there[:, 1]) ** 2
                found.append(_Candidate(label, points, np.sqrt(squares.min(axis=1)), np.sqrt(squares.min(axis=0))))
        return sorted(found, key=lambda each: each.move + each.misses.mean())


class DepthTracker:
    """Follows one object that stands on a table. `last` is the latest frame in which it was seen."""

    _now_from_last: Pose

    def __init__(self, first: TrackState) -> None:
        self._height = 0.0
        self._remember(first)

    @classmethod
    def start(cls, rgb: Rgb, depth: Depth, camera_matrix: CameraMatrix, mask: Mask, table: Plane | None) -> Self | None:
        """A tracker of the segment that fills most of `mask`; None if there is none. `table` is a guess."""
        plane = find_table(depth, camera_matrix, table)
        if plane is None or not mask.any():
            return None
        tight = window_of(mask)
        for margin in (max(mask[tight].shape) // 3, max(depth.shape)):
            region = _Region.segment(depth, camera_matrix, plane, pad_window(tight, margin))
            shares = np.bincount(region.image.labels[mask[region.window]], minlength=2) / np.count_nonzero(mask)
            label = 1 + int(shares[1:].argmax())
            if shares[label] < MIN_FIRST_SHARE or not region.holds(label):
                continue
            if len(points := region.image.points(label, POINTS)):
                return cls(TrackState(rgb, depth, camera_matrix, *region.mask(label), plane, points))
        return None

    def update(self, rgb: Rgb, depth: Depth, camera_matrix: CameraMatrix, camera_motion: Pose | None) -> Mask:
        """The object's mask in the next frame; empty if no segment passes the gates. See `Tracker.update`."""
        if camera_motion is None:
            self._motion_is_known = False
        else:
            self._now_from_last = camera_motion @ self._now_from_last
        found = self._search(rgb, depth, camera_matrix)
        if found is None:
            return np.zeros(depth.shape, bool)
        self._remember(found)
        return found.mask

    def _search(self, rgb: Rgb, depth: Depth, camera_matrix: CameraMatrix) -> TrackState | None:
        expected_plane = self.last.plane.moved(self._now_from_last)
        plane = find_table(depth, camera_matrix, expected_plane) or expected_plane
        expected = transform(self._now_from_last, self.last.points)

        def segment_around(margin: float, max_height: float = MAX_HEIGHT) -> _Region:
            window = _window_around(expected, margin, camera_matrix, depth.shape)
            return _Region.segment(depth, camera_matrix, plane, window, max_height)

        def gate(region: _Region, candidate: _Candidate) -> TrackState | None:
            state = TrackState(rgb, depth, camera_matrix, *region.mask(candidate.label), plane, candidate.points)
            return self._gate(state, candidate)

        # Nearly always the object is where it was, and a small window shows all of it.
        region = segment_around(MARGIN, min(self._height + HEADROOM, MAX_HEIGHT))
        for nearest in region.candidates(plane, expected)[:1]:
            if nearest.move < STILL and region.holds(nearest.label) and (found := gate(region, nearest)):
                return found

        for margin in (MARGIN + MAX_PUSH, np.inf):
            region = segment_around(margin)
            within_reach = [each for each in region.candidates(plane, expected) if each.move < MAX_PUSH or each.covers]
            for candidate in within_reach:
                if not region.holds(candidate.label):
                    break  # to the whole frame
                if found := gate(region, candidate):
                    return found
            else:
                return None
        return None

    def _gate(self, state: TrackState, candidate: _Candidate) -> TrackState | None:
        """The state to go on from, if the candidate is the object: still in its place, pushed, or merged."""
        association = Association(self.last, state, self._now_from_last)
        if not association.has_same_colours():
            return None
        if not self._motion_is_known and association.may_be_look_alike():
            return None
        if candidate.move < STILL:
            return state if association.has_same_height() else None
        if candidate.move < MAX_PUSH and association.is_pushed() and association.has_same_height(pushed=True):
            return state
        if candidate.covers and association.is_merged():
            # More of it has come into view, or a neighbour has merged with it: trust the new part bit by bit.
            return replace(state, points=candidate.points[candidate.distances < STILL])
        return None

    def _remember(self, state: TrackState) -> None:
        self.last = state.detached()
        self._now_from_last = np.eye(4)
        self._motion_is_known = True
        self._height = max(self._height, state.height)


def _window_around(points: Points, metres: float, camera_matrix: CameraMatrix, shape: tuple[int, ...]) -> Window:
    """Round the points with a margin, within the frame, and never empty."""
    pixels = project(points, camera_matrix)
    margin = PIXEL_MARGIN + metres * camera_matrix[0, 0] / max(points[:, 2].mean(), NEAREST)
    starts = np.clip(pixels.min(axis=0) - margin, 0, np.subtract(shape[::-1], 1))
    ends = np.clip(pixels.max(axis=0) + margin, starts + 1, shape[::-1])
    (left, top), (right, bottom) = starts.astype(int).tolist(), ends.astype(int).tolist()
    return np.s_[top:bottom, left:right]
