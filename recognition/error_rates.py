"""How well a recogniser is expected to do."""

from dataclasses import dataclass

MIN_VIEWS_TO_HOLD_OUT = 8  # of a specific object; fewer may each show another side, and cannot stand in for one another


@dataclass(frozen=True)
class ErrorRates:
    """Estimated error rates. The fields' names are keys of the library's format.

    Attributes:
        miss_rate: Share of the images with the object in which it is not found.
        false_positive_rate: Share of those without it in which it is.
        basis: What they were measured on, in words.
    """

    miss_rate: float
    false_positive_rate: float
    basis: str

    @property
    def error(self) -> float:
        """The balanced error rate, by which the paper's figures are compared."""
        return (self.miss_rate + self.false_positive_rate) / 2
