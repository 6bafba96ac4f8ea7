"""What the cascade reads where there is depth: the mask's 3-D points and the way their surface faces."""

from dataclasses import dataclass

import cv2
import numpy as np

from servoing.histograms import soft_bins
from servoing.poses import frame_at
from servoing.view import FEWEST_PIXELS, View

POINTS = 1200
SAME_SURFACE = 0.005  # metres between neighbours that are smoothed together
STRAY = 3.5  # times the median distance from the middle at which a point is background
REACH = 2.2  # of the histograms, in spreads
SECTORS = 12
_HALVED = soft_bins(np.arange(13, dtype=np.float32), 0, 12, 7)  # 13 soft bins to 7
_COMPASS = np.array([[np.cos(a), np.sin(a)] for a in np.arange(8) * np.pi / 4], np.float32)


@dataclass(frozen=True, eq=False)
class Cloud:
    """(3, n) points and unit normals in the camera's frame."""

    points: np.ndarray
    normals: np.ndarray

    @classmethod
    def of(cls, view: View) -> Cloud | None:
        """None without depth."""
        if view.depth is None:
            return None
        stride = max(np.sqrt(np.count_nonzero(view.mask) / POINTS), 1)
        rows, columns = (
            np.arange((stride - 1) / 2, size - 0.5, stride).round().astype(int) for size in view.mask.shape
        )
        mask = view.mask[rows][:, columns]
        depth = view.depth[rows][:, columns] * mask
        known = depth > 0
        if np.count_nonzero(known) < FEWEST_PIXELS:
            return None
        (fx, _, cx), (_, fy, cy), _ = view.camera_matrix
        depth = cv2.bilateralFilter(np.ascontiguousarray(depth), 5, SAME_SURFACE, 1.5)
        around = cv2.blur(depth, (3, 3)) / np.maximum(cv2.blur(known.astype(np.float32), (3, 3)), 1e-6)
        filled = np.where(known, depth, around)
        slope_x = cv2.Sobel(filled, -1, 1, 0, scale=fx / stride / 8)[known]
        slope_y = cv2.Sobel(filled, -1, 0, 1, scale=fy / stride / 8)[known]
        row, column = np.nonzero(known)
        x, y, z = ((columns - cx) / fx)[column], ((rows - cy) / fy)[row], depth[known]
        points = np.array([x * z, y * z, z], np.float32)
        normals = np.array([slope_x, slope_y, -(z + x * slope_x + y * slope_y)], np.float32)
        middle = np.partition(points, len(z) // 2, axis=1)[:, len(z) // 2, None]
        squared = np.square(points - middle).sum(axis=0)
        kept = squared <= STRAY**2 * np.partition(squared, len(z) // 2)[len(z) // 2]
        normals /= np.sqrt(np.square(normals).sum(axis=0)) + 1e-12
        return cls(points.compress(kept, axis=1), normals.compress(kept, axis=1))

    def first_frame(self) -> np.ndarray:
        """At the middle of what is seen, with +Z towards the camera and +X down the image."""
        middle = self.points.mean(axis=1, dtype=float)
        return frame_at(middle, -middle, np.array([0.0, 1, 0]))

    def describe(self, frame: np.ndarray) -> tuple[np.ndarray, float]:
        """Features of the cloud as it lies in a frame, and its spread about the frame's Z axis in metres."""
        rotation, origin = frame[:3, :3].T.astype(np.float32), frame[:3, 3:].astype(np.float32)
        points, normals = rotation @ (self.points - origin), rotation @ self.normals
        spread = float(np.sqrt(np.square(points[:2]).mean() * 2)) + 1e-6
        points /= spread
        rank = len(points[2]) - 1 - len(points[2]) // 100
        top = float(np.partition(points[2], rank)[rank])
        points[2] -= top
        drop = max(-float(points[2].mean()), 0.05)
        distance = float(np.linalg.norm(origin))
        layout = [np.log(spread), top, np.log(drop), np.log(distance), *(rotation @ origin).ravel() / distance]
        measures = np.concatenate([layout, _rim(points), _outline(points, drop), _axis_misfit(points, normals)])
        return np.concatenate([measures, *_histograms(points, normals, drop)], dtype=np.float32), spread

    @staticmethod
    def encode(frame: np.ndarray, spread: float, origin: np.ndarray) -> np.ndarray:
        """The object's origin, from the camera's frame to the three numbers that a machine learns."""
        return (origin - frame[:3, 3]) @ frame[:3, :3] / spread

    @staticmethod
    def decode(frame: np.ndarray, spread: float, code: np.ndarray) -> np.ndarray:
        return frame[:3, 3] + frame[:3, :3] @ code * spread


def _histograms(points: np.ndarray, normals: np.ndarray, drop: float) -> list[np.ndarray]:
    """Orientation histograms in the cells of the top, front and side views, and finer top views of where points are."""
    count = points.shape[1]
    fine = [soft_bins(values, -REACH, REACH, 13) for values in points[:2]]
    across = np.array([_HALVED @ bins for bins in fine])
    levels = soft_bins(points[2], -2.2 * drop, 0, 5)
    facing = np.square(np.maximum(np.concatenate([normals, -normals[:2]]), 0))
    counts = [
        (facing[:, None] * across[0]).reshape(-1, count) @ across[1].T,
        (facing[:, None] * levels).reshape(-1, count) @ across.reshape(-1, count).T,
        fine[0] @ fine[1].T,
        (fine[0] * levels[-1]) @ fine[1].T,
    ]
    return [np.sqrt(cells.ravel() * (40 / count) + 0.002) for cells in counts]


def _rim(points: np.ndarray) -> np.ndarray:
    """For a thin and a thick slice at the top: its share, middle, slope, best circle and extent."""
    x, y, z = top = points.compress(points[2] > -0.5, axis=1)
    thin = z > -0.15
    terms = np.array([x, y, np.ones_like(x), 4 * z, (x * x + y * y) / 2])
    sums = np.array([terms[:3] * thin, terms[:3]]) @ terms.T
    moments = sums / sums[:, 2:, 2:3]
    fits = np.linalg.solve(moments[..., :3] + 0.003 * np.eye(3), moments[..., 3:])
    reach = _COMPASS @ top[:2]
    extents = reach.compress(thin, axis=1).max(axis=1), reach.max(axis=1)
    return np.concatenate(
        [sums[:, 2, 2] / points.shape[1], moments[:, :2, :3].ravel(), np.tanh(fits).ravel(), *extents]
    )


def _outline(points: np.ndarray, drop: float) -> np.ndarray:
    """The upper part's highest and outermost point in each sector, and the directions in which it juts out."""
    x, y, z = points.compress(points[2] > -1.2 * drop, axis=1)
    azimuths, radii = np.arctan2(y, x), np.sqrt(x * x + y * y)
    sectors = ((azimuths + np.pi) * (SECTORS / 2.0001 / np.pi)).astype(np.intp)
    highest, outermost = np.full(SECTORS, -3, np.float32), np.zeros(SECTORS, np.float32)
    np.maximum.at(highest, sectors, z)
    np.maximum.at(outermost, sectors, radii)
    excess = radii - 1.08 * np.sort(outermost)[SECTORS // 2]
    juts = excess > 0
    waves = np.exp(np.outer([0, 1j, 2j, 4j], azimuths[juts])) @ excess[juts] / (excess[juts].sum() + 0.3)
    return np.concatenate([np.tanh(3 * highest), np.minimum(outermost, 3), waves.view(float)])


def _axis_misfit(points: np.ndarray, normals: np.ndarray) -> np.ndarray:
    """Robust least-squares steps to an axis that all normals meet, to level tops, and to square walls."""
    (x, y, z), (nx, ny, nz) = points, normals
    terms = np.array([ny, -nx, z * ny - y * nz, x * nz - z * nx, x * ny - y * nx])
    moments = (terms[:4] / (1 + np.square(terms[4] / 0.2))) @ terms.T / len(x)
    axis = np.linalg.solve(moments[:, :4] + 0.003 * np.eye(4), moments[:, 4])
    level, upright = np.maximum(nz - 0.85, 0), np.maximum(0.3 - np.abs(nz), 0)
    tops = normals[:2] @ level / (level.sum() + 1)
    walls = np.array([nx * nz, ny * nz, nx * ny * (nx * nx - ny * ny)]) @ upright / (upright.sum() + 1)
    return np.tanh(4 * np.concatenate([axis, tops, 2 * walls]))
