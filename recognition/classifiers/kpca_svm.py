"""Kernel PCA followed by a support vector machine, on any feature vectors.

A linear SVM on kernel principal components is a weighted sum of kernels, so training folds both
steps into one `KernelModel` that needs only NumPy to run. scikit-learn is imported only to train.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from recognition.arrays import Flags, Floats, Indices, Matrix, Vector
from recognition.classifiers.calibration import fit_platt, logistic

if TYPE_CHECKING:
    from sklearn.svm import SVC

FOLDS = 5
MAX_SAMPLES = 12_000  # the kernel matrix of this many takes about 1 GB
LEVELS = 255  # landmarks are stored in one byte a value
OVERHEAD = 8  # bytes for each feature, whatever the number of landmarks
LEAST_EIGENVALUE = 1e-5  # of a centred kernel matrix; smaller axes are rounding
RIDGE = 1e-5  # of the mean variance, when the weights of a reduced set are fitted


@dataclass(frozen=True, eq=False)
class KernelModel:
    """A calibrated two-class decision: RBF kernels about landmarks, summed over feature blocks.

    Attributes:
        landmarks: (m, d) points of feature space.
        edges: (b + 1,) where each block of the feature vector starts and ends.
        gammas: (b,) RBF parameter of each block.
        weights: (b, m) weight of each block's kernel about each landmark.
        bias: added to the sum; the SVM's own boundary is at margin 0.
        slope: log-odds per unit of margin.
        threshold: the margin at which the probability is one half.
    """

    landmarks: Matrix
    edges: Indices
    gammas: Vector
    weights: Matrix
    bias: float
    slope: float = 1.0
    threshold: float = 0.0

    def margin(self, features: ArrayLike) -> Vector:
        """(n,) SVM decision values of (n, d) features."""
        kernels = block_kernels(features, self.landmarks, self.edges, self.gammas)
        return np.einsum("bnm,bm->n", kernels, self.weights) + self.bias

    def probability(self, features: ArrayLike) -> Vector:
        """(n,) chance that each row is a positive, were both sides equally common."""
        return self.calibrate(self.margin(features))

    def calibrate(self, margins: Vector) -> Vector:
        """Probabilities of decision values."""
        return logistic(self.slope * (margins - self.threshold))

    def to_arrays(self) -> dict[str, NDArray]:
        """The stored form, with the landmarks quantised. Its keys are part of the library's format."""
        low = self.landmarks.min(axis=0)
        step = np.maximum(np.ptp(self.landmarks, axis=0), 1e-12) / LEVELS
        return {
            "landmarks": np.rint((self.landmarks - low) / step).astype(np.uint8),
            "edges": self.edges,
            "gammas": self.gammas,
            "weights": self.weights,
            "bias": np.asarray(self.bias),
            "slope": np.asarray(self.slope),
            "threshold": np.asarray(self.threshold),
            "low": low,
            "step": step,
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray]) -> Self:
        """The inverse of `to_arrays`."""
        landmarks = (arrays["landmarks"] * arrays["step"] + arrays["low"]).astype(np.float32)
        numbers = (float(arrays[name]) for name in ("bias", "slope", "threshold"))
        return cls(landmarks, arrays["edges"], arrays["gammas"], arrays["weights"], *numbers)


class TrainedKernelModel(NamedTuple):
    """A model, and each training row's margin from an SVM that never saw the row's group."""

    model: KernelModel
    held_out: Vector


def train(
    features: ArrayLike,
    labels: ArrayLike,
    groups: ArrayLike | None = None,
    *,
    blocks: Sequence[int] | None = None,
    components: int | None = None,
    per_side: bool = False,
    gamma: float = 1.0,
    cost: float = 10.0,
    max_landmarks: int | None = None,
    calibrate_on: ArrayLike | None = None,
) -> TrainedKernelModel:
    """Fit KPCA and an SVM, and calibrate them on out-of-fold margins.

    Args:
        features: (n, d). Within a block, columns should be in comparable units.
        labels: (n,) true for positives.
        groups: (n,) rows of one group (views of one object) stay in one fold.
        blocks: widths of the feature blocks. Each has its own kernel, and all count alike.
        components: principal components to keep; None keeps them all.
        per_side: as Mansur and Kuno do, keep `components` for each block from the positives and as
            many from the negatives, instead of taking one joint KPCA.
        gamma: RBF parameter, in units of one over the block's mean squared distance.
        cost: the SVM's C.
        max_landmarks: bounds the model's size, which is a byte for each feature of each landmark.
        calibrate_on: (n,) true for the rows that are like those to come; by default all.
    """
    rows, positive = np.asarray(features, np.float32), np.asarray(labels, bool)
    _check(rows, positive)
    edges = np.cumsum([0, *(blocks or [rows.shape[1]])])
    spreads = np.array([2 * rows[:, a:b].var(axis=0).sum() for a, b in pairwise(edges)])
    gammas = (gamma / np.maximum(spreads, 1e-9)).astype(np.float32)
    kernels = block_kernels(rows, rows, edges, gammas)

    if components is None:
        # Projecting on every component is a rotation, which an SVM cannot tell from none.
        gram = kernels.mean(axis=0)
        duals, bias = _fit_svm(gram, positive, cost)
        weights = np.tile(duals / len(kernels), (len(kernels), 1))
    else:
        axes = (_side_axes if per_side else _joint_axes)(kernels, positive, components)
        projected = (kernels @ axes).sum(axis=0)
        gram = projected @ projected.T
        duals, bias = _fit_svm(gram, positive, cost)
        weights = axes @ (projected.T @ duals)

    used = weights.any(axis=0)
    model = KernelModel(rows[used], edges, gammas, weights[:, used], bias)
    if max_landmarks is not None and used.sum() > max_landmarks:
        model = _reduce(model, rows, gram @ duals + bias, max_landmarks)
    held_out = _out_of_fold(gram, positive, groups, cost)
    typical = slice(None) if calibrate_on is None else np.asarray(calibrate_on, bool)
    slope, threshold = fit_platt(held_out[typical], positive[typical])
    return TrainedKernelModel(replace(model, slope=slope, threshold=threshold), held_out)


def block_kernels(rows: ArrayLike, landmarks: Matrix, edges: Indices, gammas: Vector) -> Floats:
    """(b, n, m) RBF kernel between each row and each landmark, block by block."""
    rows = np.asarray(rows, np.float32).reshape(-1, landmarks.shape[1])
    kernels = np.empty((len(gammas), len(rows), len(landmarks)), np.float32)
    for kernel, gamma, (start, end) in zip(kernels, gammas, pairwise(edges), strict=True):
        a, b = rows[:, start:end], landmarks[:, start:end]
        np.matmul(a, b.T, out=kernel)
        kernel *= 2
        kernel -= np.einsum("nd,nd->n", a, a)[:, None]
        kernel -= np.einsum("md,md->m", b, b)
        kernel *= gamma
    return np.exp(np.minimum(kernels, 0, out=kernels), out=kernels)


def principal_axes(kernel: Matrix, components: int) -> Matrix:
    """(n, k) coefficients that take kernel values to principal components (Schölkopf et al.).

    The components come out shifted by a constant, which the SVM's bias takes up.
    """
    centred = (kernel.astype(float) + kernel.T) / 2  # rounding leaves it a little lopsided, which small axes amplify
    centred -= centred.mean(axis=0)
    centred -= centred.mean(axis=1, keepdims=True)
    values, vectors = np.linalg.eigh(centred)
    keep = np.flatnonzero(values > LEAST_EIGENVALUE)[::-1][:components]
    return vectors[:, keep] / np.sqrt(values[keep])


def _check(rows: Matrix, positive: Flags) -> None:
    if rows.ndim != 2 or positive.shape != (len(rows),):
        raise ValueError(f"Need (n, d) features and n labels, not {rows.shape}, {positive.shape}.")
    if min(positive.sum(), (~positive).sum()) < 2:
        raise ValueError("Training needs at least two positive and two negative examples.")
    if len(rows) > MAX_SAMPLES:
        raise ValueError(f"{len(rows)} examples are too many to train on. Use {MAX_SAMPLES}.")
    if not np.isfinite(rows).all():
        raise ValueError("Some features are not finite.")


def _joint_axes(kernels: Floats, _: Flags, components: int) -> Floats:
    """(b, n, k) axes of one KPCA of the blocks' mean kernel."""
    axes = principal_axes(kernels.mean(axis=0), components) / len(kernels)
    return np.broadcast_to(axes, (len(kernels), *axes.shape))


def _side_axes(kernels: Floats, positive: Flags, components: int) -> Floats:
    """(b, n, k) axes of a KPCA for each block and class."""
    pieces = []
    for block, kernel in enumerate(kernels):
        for side in (positive, ~positive):
            axes = principal_axes(kernel[np.ix_(side, side)], components)
            piece = np.zeros((len(kernels), len(side), axes.shape[1]))
            piece[block, side] = axes / np.sqrt(len(kernels))
            pieces.append(piece)
    return np.concatenate(pieces, axis=2)


def _svm(cost: float) -> SVC:
    from sklearn.svm import SVC

    return SVC(C=cost, kernel="precomputed", class_weight="balanced")


def _fit_svm(gram: Matrix, positive: Flags, cost: float) -> tuple[Vector, float]:
    """Signed dual coefficient of every row, and the bias."""
    svm = _svm(cost).fit(gram, positive)
    duals = np.zeros(len(positive))
    duals[svm.support_] = svm.dual_coef_[0]
    return duals, float(svm.intercept_[0])


def _out_of_fold(gram: Matrix, positive: Flags, groups: ArrayLike | None, cost: float) -> Vector:
    """Each row's margin under grouped cross-validation. Groups are dealt to the folds in turn."""
    from sklearn.model_selection import PredefinedSplit, cross_val_predict

    names = np.arange(len(positive)) if groups is None else np.asarray(groups)
    folds = np.unique(names, return_inverse=True)[1] % FOLDS
    for side in (positive, ~positive):
        if np.ptp(folds[side]) == 0:  # one group cannot be held out, so its rows are dealt singly
            folds[side] = np.arange(side.sum()) % FOLDS
    return cross_val_predict(_svm(cost), gram, positive, cv=PredefinedSplit(folds), method="decision_function")


def _reduce(model: KernelModel, rows: Matrix, margins: Vector, count: int) -> KernelModel:
    """Reduced-set approximation: the model about `count` landmarks, fitted to give the same margins.

    Weighted centres of like-signed landmarks keep the first-order term of the kernel sum exact.
    """
    from sklearn.cluster import KMeans

    signed_weight = model.weights.sum(axis=0)
    positives = int(np.clip(round(count * np.mean(signed_weight > 0)), 1, count - 1))
    centres = [
        KMeans(min(share, side.sum()), init="random", n_init=1, max_iter=8, random_state=0)
        .fit(model.landmarks[side], sample_weight=np.abs(signed_weight[side]))
        .cluster_centers_
        for side, share in ((signed_weight > 0, positives), (signed_weight < 0, count - positives))
    ]
    landmarks = np.concatenate(centres)
    design = block_kernels(rows, landmarks, model.edges, model.gammas).sum(axis=0, dtype=float)
    centred = design - design.mean(axis=0)
    normal = centred.T @ centred
    ridge = RIDGE * np.trace(normal) / len(normal) * np.eye(len(normal))
    weights = np.linalg.solve(normal + ridge, centred.T @ margins)
    bias = float(np.mean(margins - design @ weights))
    return replace(model, landmarks=landmarks, weights=np.tile(weights, (len(model.gammas), 1)), bias=bias)
