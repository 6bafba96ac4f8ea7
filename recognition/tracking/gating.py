"""The gates of data association: can a segment of this frame be the object of an earlier one?

Most rest on free space. A point that the other frame's camera sees past was not there; one that is occluded, has no
depth or is out of that frame says nothing.
"""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from recognition.arrays import CameraMatrix, Depth, Flags, Indices, Mask, Points, Pose, Rgb, Vector
from recognition.geometry import back_project, project, transform
from recognition.tabletop import Plane
from recognition.tabletop.label_image import MAX_DEPTH, MIN_HEIGHT, Window
from recognition.tracking.signature import MIN_OVERLAP, Signature, same_colours

SAME_SURFACE = 0.01  # metres of depth
FREE_SPACE = 0.02  # metres by which the camera sees past a point that is not there
HEIGHT_CHANGE, HEIGHT_CHANGE_SHARE = 0.015, 0.1  # metres, plus a share of it, by which one object's height varies
COLOUR_SAMPLES = 500  # pixels of an object's window
# The overlap of colours that an object keeps, against the turn of the line of sight, which shows other sides of it.
VIEW_TURNS_DEG, MIN_COLOUR_OVERLAPS = (10, 90), (MIN_OVERLAP, 0.35)
MAX_VIOLATION = 0.3  # share of a merged segment's points, or of the object's, that may violate free space
MIN_VACATED = 0.3  # of a pushed object's old points, which are now its own or no longer in front of anything
MAX_UNSEEN = 0.7  # of its new points, which were out of the old frame
MAX_NEIGHBOUR = 0.25  # of its new points, which were on something else
CLEAR_HEIGHT, CLEAR_SHARE = 0.025, 0.7  # metres, or this share of its height, from which a point is not the table
SCENE_SAMPLES = 2500  # pixels of a frame in which look-alikes are sought
VANISHED_SHARE = 0.3  # of a segment's area: so much of its colours gone from elsewhere may be the segment itself
MIN_VANISHED = 3  # samples; no more are noise
YAWS_DEG = (0, 5, -5, 10, -10)  # of a camera whose motion is not given
_SLACK = 0.012 * np.array([[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0]])  # metres on the table: its error


class Visibility(NamedTuple):
    """For (n,) points, how far behind each a frame's surface is (NaN if unknown), and whether that is the object's."""

    gaps: Vector
    on_object: Flags

    @property
    def free(self) -> Flags:
        """Which points the camera sees past."""
        return self.gaps > FREE_SPACE

    @property
    def on_surface(self) -> Flags:
        """Which points the camera sees."""
        return abs(self.gaps) < SAME_SURFACE


@dataclass(frozen=True, eq=False)
class TrackState:
    """An RGB-D frame and its table, with the object's mask, the window round it, and (n, 3) of its points."""

    rgb: Rgb
    depth: Depth
    camera_matrix: CameraMatrix
    mask: Mask
    window: Window
    plane: Plane
    points: Points

    @cached_property
    def height(self) -> float:
        """Of the object's top above the table, in metres."""
        return float(self.plane.height(self.points).max())

    @cached_property
    def diameter(self) -> float:
        """The diagonal of the box round its points, in metres."""
        return float(np.linalg.norm(np.ptp(self.points, axis=0)))

    @cached_property
    def signature(self) -> Signature:
        """The object's colours. Pixels without depth are left out, as they may show the robot's own hand."""
        points, colours, stride = self.sample(self.window, COLOUR_SAMPLES, self.mask)
        return Signature.of(colours, self.areas(points, stride))

    def detached(self) -> TrackState:
        """A copy that owns its images, as camera drivers reuse their buffers. What was worked out is kept."""
        state = copy(self)
        vars(state).update(rgb=self.rgb.copy(), depth=self.depth.copy(), mask=self.mask.copy())
        return state

    def sample(self, window: Window, count: int, mask: Mask) -> tuple[Points, np.ndarray, int]:
        """Of about `count` pixels of a window, those in the mask that have depth: points, colours and their stride."""
        stride = max(1, int(np.sqrt(mask[window].size / count)))
        depth = self.depth[window][::stride, ::stride]
        v, u = np.nonzero(mask[window][::stride, ::stride] & (depth > 0) & (depth < MAX_DEPTH))
        rows, columns = window[0].start + stride * v, window[1].start + stride * u
        return back_project(columns, rows, depth[v, u], self.camera_matrix), self.rgb[rows, columns], stride

    def areas(self, points: Points, stride: int) -> Vector:
        """(n,) square metres across the line of sight that each point of a `sample` stands for."""
        return (points[:, 2] * (stride / self.camera_matrix[0, 0])) ** 2

    def visibility(self, points: Points) -> Visibility:
        """What this frame shows of (n, 3) points in its camera's frame."""
        pixels = np.rint(project(points, self.camera_matrix)).astype(int)
        clipped = pixels.clip(0, np.subtract(self.depth.shape[::-1], 1))
        inside = (clipped == pixels).all(axis=1)
        columns, rows = clipped.T
        depths = self.depth[rows, columns]
        known = inside & (depths > 0) & np.isfinite(depths)
        return Visibility(np.where(known, depths - points[:, 2], np.nan), inside & self.mask[rows, columns])


@dataclass(frozen=True)
class Association:
    """The hypothesis that `new` shows the object of `old`, given the camera's (4, 4) motion between them."""

    old: TrackState
    new: TrackState
    new_from_old: Pose

    def has_same_colours(self) -> bool:
        """Whether the colours overlap as far as the change of viewpoint allows."""
        centre = self._old_points.mean(axis=0)
        old_ray, new_ray = centre - self.new_from_old[:3, 3], centre
        cosine = old_ray @ new_ray / (np.linalg.norm(old_ray) * np.linalg.norm(new_ray))
        least = float(np.interp(np.degrees(np.arccos(np.clip(cosine, -1, 1))), VIEW_TURNS_DEG, MIN_COLOUR_OVERLAPS))
        return same_colours(self.old.signature, self.old.rgb, self.new.signature, self.new.rgb, least)

    def has_same_height(self, pushed: bool = False) -> bool:
        """Whether the heights agree, or the lower one's frame may just not show the rest."""
        old, new = self.old, self.new
        if abs(new.height - old.height) < HEIGHT_CHANGE + HEIGHT_CHANGE_SHARE * old.height:
            return True
        shift = self._shift if pushed else np.zeros(3)
        old_heights = old.plane.height(old.points)
        old_now = new.visibility(self._old_points + shift)
        if new.height < old.height:
            return bool(old_now.free[old_heights > new.height + SAME_SURFACE].mean() < MAX_VIOLATION)
        if old_now.on_surface[old_heights > old.height - SAME_SURFACE].mean() > 1 - MAX_VIOLATION:
            return True  # its top is still in sight, so something taller has come beside it
        excess = new.points[new.plane.height(new.points) > old.height + SAME_SURFACE]
        return bool(self._in_old_frame(excess - shift).free.mean() < MAX_VIOLATION)

    def is_merged(self) -> bool:
        """Whether a larger segment is the object, with more of it in view or with a neighbour that was there before."""
        gone = self.new.visibility(self._old_points).free.mean()
        appeared = self._in_old_frame(self.new.points).free.mean()
        return bool(max(gone, appeared) < MAX_VIOLATION)

    def is_pushed(self) -> bool:
        """Whether a segment in a new place was not there before, and the old place is seen empty."""
        old_now = self.new.visibility(self._old_points)
        if np.mean(old_now.on_object | (old_now.gaps > -SAME_SURFACE)) < MIN_VACATED:
            return False
        clear = self.new.plane.height(self.new.points) >= min(CLEAR_HEIGHT, CLEAR_SHARE * self.new.height)
        before = self._in_old_frame(self.new.points[clear])
        on_neighbour = before.on_surface & ~before.on_object
        return bool(np.isnan(before.gaps).mean() < MAX_UNSEEN and on_neighbour.mean() < MAX_NEIGHBOUR)

    def may_be_look_alike(self) -> bool:
        """Whether something else of the segment's colours has vanished, as it does if the camera jumps to a twin.

        Nothing has, if some motion of the camera explains the rest of the scene.
        """
        old, own = self.old, self.new.signature
        points, colours, stride = old.sample(np.s_[0:, 0:], SCENE_SAMPLES, ~old.mask)
        heights = old.plane.height(points)
        standing = (heights > MIN_HEIGHT) & (heights < self.new.height + HEIGHT_CHANGE)
        points, colours = points[standing], colours[standing]
        areas = old.areas(points, stride)
        allowed = VANISHED_SHARE * own.area
        slack = _SLACK @ self.new.plane.table_from_camera[:3, :3]
        for new_from_old in self._possible_motions():
            expected = transform(new_from_old, points)
            vanished = np.flatnonzero(self.new.visibility(expected).free)
            if areas[vanished].sum() <= allowed:
                return False
            nearby = (expected[vanished] + slack[:, None]).reshape(-1, 3)
            vanished = vanished[self.new.visibility(nearby).free.reshape(len(_SLACK), -1).all(axis=0)]
            blobs = (vanished[blob] for blob in _blobs(points[vanished], self.new.diameter))
            large = (blob for blob in blobs if len(blob) > MIN_VANISHED and areas[blob].sum() > allowed)
            if all(Signature.of(colours[blob], areas[blob]).shared_area(own) <= allowed for blob in large):
                return False
        return True

    def _possible_motions(self) -> Iterator[Pose]:
        """The given one; then those that lay table on table and object on segment, at a few yaws about it."""
        yield self.new_from_old
        old_table, new_table = self.old.plane.table_from_camera, self.new.plane.table_from_camera
        old_centre = transform(old_table, self.old.points).mean(axis=0)[:2]
        new_centre = transform(new_table, self.new.points).mean(axis=0)[:2]
        for yaw in np.radians(YAWS_DEG):
            on_table = np.eye(4)
            on_table[:2, :2] = [[np.cos(yaw), -np.sin(yaw)], [np.sin(yaw), np.cos(yaw)]]
            on_table[:2, 3] = new_centre - on_table[:2, :2] @ old_centre
            yield np.linalg.solve(new_table, on_table @ old_table)

    @cached_property
    def _old_points(self) -> Points:
        """Where the object is expected in the new camera's frame."""
        return transform(self.new_from_old, self.old.points)

    @cached_property
    def _shift(self) -> Vector:
        """From there to the segment."""
        return self.new.points.mean(axis=0) - self._old_points.mean(axis=0)

    def _in_old_frame(self, points: Points) -> Visibility:
        return self.old.visibility(transform(np.linalg.inv(self.new_from_old), points))


def _blobs(points: Points, diameter: float) -> Iterator[Indices]:
    """Greedy clusters, each of the points that are left within a ball of this diameter, the fullest first."""
    near = np.linalg.norm(points[:, None] - points, axis=2) <= diameter / 2
    while near.any():
        blob = np.flatnonzero(near[near.sum(axis=1).argmax()])
        yield blob
        near[:, blob] = False
