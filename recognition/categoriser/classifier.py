"""The categoriser of Mansur and Kuno (their figure 1): three Bayes classifiers, one after another."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from recognition.arrays import Mask, Rgb, Vector
from recognition.categoriser.bayes import GaussianBayes
from recognition.categoriser.measurements import Texture, count_features, measure, orientation_features, width_features
from recognition.categoriser.routing import Route, route
from recognition.image.foreground import object_mask

BUILT_IN = Path(__file__).with_name("parameters.json")
OUTLIER_SHARE = 0.2  # share of a class's pictures that may contradict the rest, through glare or a poor mask
TEXTURED_VIEWS = 1 / 3  # of a specific object's views: from this share on, SIFT has enough to go by
MOST_PICTURES = 100  # more than this, evenly spread, add time and no evidence
STEPS = ("textured", "alike", "wide")  # the keys of a parameter file


@dataclass(frozen=True, eq=False)
class Categorisation:
    """The evidence of each step, and the category that follows from it.

    Attributes:
        textures: What was measured on each picture.
        textured: (n,) probability that each picture's object has a texture.
        alike: Probability that the orientation histograms are those of one texture.
        wide: Probability that the grey histogram of the middle picture is a wide one.
    """

    textures: tuple[Texture, ...]
    textured: Vector
    alike: float
    wide: float

    @property
    def textured_share(self) -> float:
        """The share of the pictures that show a texture."""
        return float(np.mean(self.textured >= 0.5))

    @property
    def category(self) -> int:
        """1 plain; 2 textures differ, or only some members have one; 3 and 4 one texture, wide and narrow."""
        if self.textured_share < OUTLIER_SHARE:
            return 1
        if self.textured_share < 1 - OUTLIER_SHARE or self.alike < 0.5:
            return 2
        return 3 if self.wide >= 0.5 else 4

    @property
    def method(self) -> str:
        """The method for the class."""
        return self.route(specific=False).method

    def route(self, specific: bool) -> Route:
        """The case and method for the class, or for the one object that the pictures show."""
        return route(self.category, specific, textured=self.textured_share >= TEXTURED_VIEWS)


@dataclass(frozen=True)
class Categoriser:
    """The three classifiers: is it textured, is the texture the same throughout, and is its grey histogram wide?"""

    textured: GaussianBayes
    alike: GaussianBayes
    wide: GaussianBayes

    def categorise(self, textures: Sequence[Texture]) -> Categorisation:
        """The category of the object or class that these were measured on."""
        if not textures:
            raise ValueError("Categorising needs at least one picture.")
        width = np.median(width_features(textures), axis=0, keepdims=True)
        return Categorisation(
            tuple(textures),
            self.textured.probability(count_features(textures)),
            float(self.alike.probability(orientation_features(textures))[0]),
            float(self.wide.probability(width)[0]),
        )

    @classmethod
    def fit(cls, classes: Iterable[tuple[int, Sequence[Texture]]], fallback: Self | None = None) -> Self:
        """From classes of known category. A classifier without two examples of each answer is `fallback`'s."""
        samples: dict[str, tuple[list, list]] = {name: ([], []) for name in STEPS}
        for category, textures in classes:
            if category != 2:  # whose members may be plain or textured
                samples["textured"][category != 1].extend(count_features(textures))
            if category != 1 and len(textures) > 1:
                samples["alike"][category != 2].extend(orientation_features(textures))
            if category > 2:
                samples["wide"][category == 3].extend(width_features(textures))
        fitted = {
            name: GaussianBayes.fit(np.array(no), np.array(yes))
            for name, (no, yes) in samples.items()
            if min(len(no), len(yes)) >= 2
        }
        if not fitted or (fallback is None and len(fitted) < len(samples)):
            raise ValueError(
                "Too few examples to fit the categoriser. Its first step needs photos of category 1 and of 3 or 4; "
                "its second, two classes of category 2 and two of 3 or 4; its third, photos of categories 3 and 4."
            )
        return cls(**{name: fitted.get(name) or getattr(fallback, name) for name in samples})

    def to_json(self) -> str:
        """The parameters as text."""
        lines = []
        for name, step in zip(STEPS, (self.textured, self.alike, self.wide), strict=True):
            parameters = {"means": step.means.round(8).tolist(), "covariances": step.covariances.round(8).tolist()}
            lines.append(f'  "{name}": {json.dumps(parameters)}')
        return "{\n" + ",\n".join(lines) + "\n}\n"

    @classmethod
    def load(cls, path: Path | None = None) -> Self:
        """Read what `to_json` wrote; without a path, the parameters that were fitted on generated objects."""
        path = path or BUILT_IN
        try:
            steps = json.loads(path.read_bytes())
            return cls(*(_classifier(steps[name]) for name in STEPS))
        except (ValueError, KeyError, TypeError) as error:
            raise ValueError(f"{path} does not hold a categoriser's parameters. Fit them again.") from error


def measure_all(pictures: Sequence[Rgb], masks: Sequence[Mask] | None = None) -> list[Texture]:
    """The textures of up to `MOST_PICTURES` pictures; without masks, of the object found in each."""
    return [
        measure(pictures[i], object_mask(pictures[i]) if masks is None else masks[i])
        for i in sample_indices(len(pictures))
    ]


def sample_indices(count: int) -> list[int]:
    """Which of so many pictures the categoriser looks at."""
    return np.linspace(0, count - 1, min(count, MOST_PICTURES)).round().astype(int).tolist()


def categorise(
    pictures: Sequence[Rgb], masks: Sequence[Mask] | None = None, categoriser: Categoriser | None = None
) -> Categorisation:
    """The category of the object or class in these pictures."""
    return (categoriser or Categoriser.load()).categorise(measure_all(pictures, masks))


def _classifier(step: dict) -> GaussianBayes:
    means = np.asarray_chkfinite(step["means"], float).reshape(2, 1)
    covariances = np.asarray_chkfinite(step["covariances"], float).reshape(2, 1, 1)
    np.linalg.cholesky(covariances)  # raises unless they are positive definite
    return GaussianBayes(means, covariances)
