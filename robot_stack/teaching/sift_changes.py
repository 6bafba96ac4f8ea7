"""Training the change detector that tells a specific object from its look-alikes, on generated product ranges.

To train it again, and write it into the package: `python -m robot_stack.teaching.sift_changes`.
"""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import cv2
import numpy as np
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from recognition.arrays import Flags, Indices, Mask, Matrix, Rgb
from recognition.sift.change_detection import LAYERS, NETWORKS, change_log_odds
from recognition.sift.change_features import VIEW_FEATURES, cell_grid, change_features
from recognition.sift.hypothesis import PROMISING, Hypothesis
from recognition.sift.model import Reference, SiftModel
from recognition.sift.registration import register
from recognition.sift.search import SiftSearch
from recognition.sift.verification import PhotometricVerifier
from robot_stack.parallel import run_jobs
from robot_stack.teaching.synthetic.product_ranges import MEMBERS, ProductRange
from robot_stack.teaching.synthetic.snapshots import retone

RANGES = 190
SCENES = 6  # of each range
CHANGED = 25  # grey levels by which two labels differ where they count as changed
CHANGE_GAPS = np.ones((5, 5), np.uint8)  # px; closed, so that a changed word is one region
ON_OBJECT = 0.3  # share of a hypothesis's outline that must lie on the object

ENSEMBLE, HIDDEN = 3, (48, 24)
EPOCHS, MINING_ROUNDS, MINING_EPOCHS = 6, 4, 2
CELL_NOISE, VIEW_NOISE = 0.1, 0.5  # standard deviations; unblurred, a view's features would identify its pair
CHANGED_CELLS = 50  # that are sampled from a look-alike at first
SAME_SHARE, LOOK_ALIKE_SHARE = 0.12, 0.02  # of the unchanged cells of a true pair, and of a look-alike
MINED, CLEAREST, RANDOM = 30, 20, 15  # cells of a pair in a mining round; distinct changed ones; and unmined ones
FEWEST_CHANGED = 4  # cells, below which a look-alike's difference does not show


class LabelledPair(NamedTuple):
    """A reference on its own object or on a look-alike: (n, d) features of its cells, and where a change shows."""

    is_same: bool
    features: Matrix
    changed: Flags


def labelled_pairs(seed: int) -> list[LabelledPair]:
    """Each member of one product range, registered to each of the range's scenes in which it is matched."""
    rng, toning = np.random.default_rng(seed), np.random.default_rng([seed, 1])
    products = ProductRange(rng)
    references = [Reference.learn(*products.reference(member)) for member in range(MEMBERS)]
    search = SiftSearch({str(member): SiftModel((each,)) for member, each in enumerate(references)})
    pairs: list[LabelledPair] = []
    for number in range(SCENES):
        shown = number % MEMBERS
        rgb, mask = products.scene(shown, rng)
        for each in _first_hypotheses(search, rgb):
            pairs += _label(each, references[shown], [rgb, retone(rgb, toning)], mask, toning)
    return pairs


def fit(pairs: Sequence[LabelledPair]) -> dict[str, np.ndarray]:
    """The ensemble, as `change_log_odds` takes it."""
    networks = [_fit_network(pairs, seed) for seed in range(ENSEMBLE)]
    return {name: np.concatenate([each[name] for each in networks]) for name in networks[0]}


def _fit_network(pairs: Sequence[LabelledPair], seed: int) -> dict[str, np.ndarray]:
    """Train on random cells, then on those that decide a pair: hard-negative mining, and the clearest changes."""
    rng = np.random.default_rng(seed)
    network = MLPClassifier(HIDDEN, alpha=0.05, batch_size=512, learning_rate_init=2e-3, random_state=seed)
    scaler = StandardScaler()
    for mining_round in range(1 + MINING_ROUNDS):
        if mining_round:
            arrays = _to_arrays(network, scaler)
            chosen = [_deciding_cells(pair, arrays, rng) for pair in pairs]
        else:
            chosen = [_random_cells(pair, rng) for pair in pairs]
        features = np.concatenate([pair.features[cells] for pair, cells in zip(pairs, chosen, strict=True)])
        labels = np.concatenate([pair.changed[cells] for pair, cells in zip(pairs, chosen, strict=True)])
        features = scaler.transform(features) if mining_round else scaler.fit_transform(features)
        noise = np.full(features.shape[1], CELL_NOISE, np.float32)
        noise[-VIEW_FEATURES:] = VIEW_NOISE
        for _ in range(MINING_EPOCHS if mining_round else EPOCHS):
            noisy = features + noise * rng.standard_normal(features.shape, np.float32)
            network.partial_fit(noisy, labels, classes=[False, True])
    return _to_arrays(network, scaler)


def _random_cells(pair: LabelledPair, rng: np.random.Generator) -> Indices:
    changed_share = CHANGED_CELLS / max(int(pair.changed.sum()), 1)
    chance = np.where(pair.changed, changed_share, SAME_SHARE if pair.is_same else LOOK_ALIKE_SHARE)
    return np.flatnonzero(rng.random(len(chance)) < chance)


def _deciding_cells(pair: LabelledPair, network: dict[str, np.ndarray], rng: np.random.Generator) -> Indices:
    """A sample that leans to the cells that look most changed (the Gumbel-top-k trick)."""
    ranked = np.argsort(-change_log_odds(network, pair.features) - rng.gumbel(size=len(pair.changed)))
    if pair.is_same:
        return np.r_[ranked[:MINED], rng.choice(ranked, RANDOM)]
    changed = ranked[pair.changed[ranked]]
    return np.resize(changed[:CLEAREST], MINED if len(changed) >= FEWEST_CHANGED else 0)


def _to_arrays(network: MLPClassifier, scaler: StandardScaler) -> dict[str, np.ndarray]:
    """An ensemble of one, with the standardisation folded into its first layer."""
    weights, biases = list(network.coefs_), list(network.intercepts_)
    weights[0] = weights[0] / scaler.scale_[:, None]
    biases[0] = biases[0] - scaler.mean_ @ weights[0]
    arrays = {f"weights_{layer}": weights[layer][None] for layer in range(LAYERS)}
    arrays |= {f"biases_{layer}": biases[layer][None, None] for layer in range(LAYERS)}
    return {name: values.astype(np.float32) for name, values in arrays.items()}


def _label(
    hypothesis: Hypothesis, shown: Reference, versions: Sequence[Rgb], mask: Mask, rng: np.random.Generator
) -> Iterator[LabelledPair]:
    """A true pair in all versions of a scene; a look-alike, of which there are more, in one."""
    reference, homography = hypothesis.reference, hypothesis.placement.homography
    size = reference.mask.shape[::-1]
    in_view = cv2.warpPerspective(mask.astype(np.uint8), homography, size, flags=cv2.WARP_INVERSE_MAP) > 0
    if in_view[reference.mask].mean() <= ON_OBJECT:
        return
    changed = cell_grid(_changed(reference, shown) & in_view) > 0.5
    for rgb in versions if reference is shown else [versions[int(rng.integers(len(versions)))]]:
        if pair := register(PhotometricVerifier(rgb), reference, homography):
            features, cells = change_features(pair)
            yield LabelledPair(reference is shown, features, changed[cells])


def _first_hypotheses(search: SiftSearch, rgb: Rgb) -> list[Hypothesis]:
    """The best supported promising one of each member."""
    first: dict[str, Hypothesis] = {}
    for each in search.hypotheses(rgb, search.names):
        if each.match_score >= PROMISING:
            first.setdefault(each.name, each)
        if len(first) == MEMBERS:
            break
    return list(first.values())


def _changed(first: Reference, second: Reference) -> Mask:
    difference = cv2.GaussianBlur(cv2.absdiff(first.rgb, second.rgb), (0, 0), 1).max(axis=2)
    return cv2.morphologyEx((difference > CHANGED).astype(np.uint8), cv2.MORPH_CLOSE, CHANGE_GAPS) > 0


if __name__ == "__main__":
    fitted = fit(list(chain.from_iterable(run_jobs(labelled_pairs, range(RANGES)))))
    np.savez_compressed(NETWORKS, allow_pickle=False, **fitted)
