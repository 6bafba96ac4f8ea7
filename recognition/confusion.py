"""Which taught objects are taken for one another."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from recognition.arrays import Rgb
from recognition.finder import Finder
from recognition.recogniser import Recogniser


@dataclass(frozen=True)
class Confusion:
    """One entry of the confusion matrix: `taken_for` is accepted in `count` of the `total` photos of `shown`."""

    shown: str
    taken_for: str
    count: int
    total: int


def confused_pairs(recognisers: Mapping[str, Recogniser], photos: Mapping[str, Sequence[Rgb]]) -> list[Confusion]:
    """The confusion matrix's non-zero entries off the diagonal, worst first.

    Each object's photos are shown to the others' recognisers alone. Its own has learned from those very photos and
    would always win, which would hide the look-alikes that get in its way in a new image.
    """
    finder = Finder(recognisers)
    pairs = []
    for shown, images in photos.items():
        others = [name for name in recognisers if name != shown]
        taken = Counter(found.label for rgb in images for found in finder.whole(rgb, others, rivals=False))
        pairs += [Confusion(shown, other, count, len(images)) for other, count in taken.items()]
    return sorted(pairs, key=lambda pair: -pair.count / pair.total)
