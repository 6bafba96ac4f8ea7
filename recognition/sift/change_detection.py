"""Change detection: is a well-placed reference the object itself, or a look-alike with a region of other print?

Small neural networks give each cell of the registered pair the log-odds that its print differs, as against being
hidden, blurred, under glare or on another face. The region that differs most clearly decides.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from recognition.arrays import Matrix, Vector
from recognition.classifiers.calibration import logistic
from recognition.image.morphology import convex_hull
from recognition.sift.change_features import change_features
from recognition.sift.homography import Homography
from recognition.sift.model import Reference
from recognition.sift.registration import register
from recognition.sift.verification import PhotometricVerifier

NETWORKS = Path(__file__).with_name("change_networks.npz")  # trained on generated objects alone
LAYERS = 3
REGION = 0.8  # cells; standard deviation over which log-odds are averaged, so that no single cell decides
UNSEEN = -6.0  # log-odds of a cell that is out of view
MAX_CHANGE = 0.7  # log-odds of a region at which the score is halved; set between real siblings and real true pairs
MIN_IN_VIEW, IN_VIEW_SOFTNESS = 0.55, 0.04  # share of the reference; in less, a look-alike's difference may not show
# Share of its convex hull that a reference fills. The networks learned on covers and packages; on a less solid shape,
# such as a drill, they would take the parallax between its parts for other print.
MIN_SOLIDITY = 0.8


def unchanged_probability(verifier: PhotometricVerifier, reference: Reference, homography: Homography) -> float:
    """The probability that the print under a homography is the reference's own. Low too if most is out of view."""
    pair = register(verifier, reference, homography)
    if pair is None:
        return 0.0
    in_view = np.count_nonzero(pair.visible) / np.count_nonzero(reference.interior)
    enough_in_view = logistic((in_view - MIN_IN_VIEW) / IN_VIEW_SOFTNESS)
    if np.count_nonzero(reference.mask) < MIN_SOLIDITY * np.count_nonzero(convex_hull(reference.mask)):
        return float(enough_in_view)
    features, cells = change_features(pair)
    log_odds = np.full(cells.shape, UNSEEN, np.float32)
    log_odds[cells] = change_log_odds(_networks(), features)
    clearest = cv2.GaussianBlur(log_odds, (0, 0), REGION).max()
    return float(logistic(MAX_CHANGE - clearest) * enough_in_view)


def change_log_odds(networks: Mapping[str, np.ndarray], features: Matrix) -> Vector:
    """(n,) log-odds that each of (n, d) cells shows other print: the mean of an ensemble of multilayer perceptrons.

    Args:
        networks: For each layer k, "weights_k" as (networks, inputs, outputs) and "biases_k" as (networks, 1, outputs).
    """
    activations = features
    for layer in range(LAYERS):
        outputs = activations @ networks[f"weights_{layer}"] + networks[f"biases_{layer}"]
        activations = np.maximum(outputs, 0)
    return outputs[..., 0].mean(axis=0)


@cache
def _networks() -> dict[str, np.ndarray]:
    with np.load(NETWORKS) as arrays:
        return dict(arrays)
