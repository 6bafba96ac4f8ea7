"""Mansur and Kuno's Method 2 as one would first write it with scikit-image and scikit-learn."""

import numpy as np
from scipy.signal import fftconvolve
from skimage import color, filters, transform
from sklearn.decomposition import KernelPCA
from sklearn.svm import SVC

from recognition.detector.training.fit import PAPER_COMPONENTS
from recognition.features.gabor import ORIENTATIONS, WAVELENGTHS


def plain_maps(rgb: np.ndarray, by_fft: bool = False) -> np.ndarray:
    """(4, 16800) Gabor maps, by scikit-image's filter or, faster, by its kernels and SciPy's FFT convolution."""
    grey = transform.resize(color.rgb2gray(rgb), (120, 140))
    grey -= grey.mean()

    def energy(frequency: float, angle: float) -> np.ndarray:
        if by_fft:
            return np.abs(fftconvolve(grey, filters.gabor_kernel(frequency, angle), "same"))
        return np.hypot(*filters.gabor(grey, frequency, angle))

    angles = np.arange(ORIENTATIONS) * np.pi / ORIENTATIONS
    maps = np.array([np.max([energy(1 / length, angle) for length in WAVELENGTHS], axis=0).ravel() for angle in angles])
    return maps / np.linalg.norm(maps, axis=1, keepdims=True)


class PlainClassifier:
    """A KPCA for each orientation and side, and an SVM on their components."""

    def __init__(self, maps: np.ndarray, positive: np.ndarray) -> None:
        self._subspaces = [
            (angle, KernelPCA(PAPER_COMPONENTS, kernel="rbf", gamma=1.0).fit(maps[side, angle]))
            for angle in range(ORIENTATIONS)
            for side in (positive, ~positive)
        ]
        self._svm = SVC(kernel="linear").fit(self._projected(maps), positive)

    def predict(self, maps: np.ndarray) -> np.ndarray:
        return self._svm.predict(self._projected(maps))

    def _projected(self, maps: np.ndarray) -> np.ndarray:
        return np.hstack([subspace.transform(maps[:, angle]) for angle, subspace in self._subspaces])
