"""How well a recogniser is expected to do."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ErrorRates:
    """Error rates, and in words what they were measured on."""

    miss_rate: float
    false_positive_rate: float
    basis: str

    @property
    def error(self) -> float:
        """The mean of the two rates, as the paper's figures are compared."""
        return (self.miss_rate + self.false_positive_rate) / 2
