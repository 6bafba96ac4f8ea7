"""What `Finder` asks of a recognition method."""

from collections.abc import Collection, Sequence
from typing import Protocol

from recognition.arrays import Rgb
from recognition.detection import Detection, Score
from recognition.tabletop import Tabletop


class Method(Protocol):
    """Recognises all the objects of one sort, which share the work on an image.

    Each call takes at least one name, and only names from `names`.
    """

    @property
    def names(self) -> Collection[str]:
        """The objects that it serves."""

    def detect(self, rgb: Rgb, names: Sequence[str]) -> list[Detection]:
        """The accepted detections anywhere in a colour image."""

    def classify(self, rgb: Rgb, names: Sequence[str], rivals: bool) -> list[Detection]:
        """The names accepted for the image as one crop. With `rivals`, objects not asked for may outbid them."""

    def score_segments(self, table: Tabletop, names: Sequence[str]) -> dict[str, list[Score]]:
        """For each name that it can judge on a table, the score of each segment."""

    def detect_unsegmented(self, table: Tabletop, names: Sequence[str]) -> list[Detection]:
        """The accepted detections that are no segment, as they lie flat or stand off the table."""
