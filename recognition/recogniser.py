"""Everything that is stored for recognising one object or class."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from recognition.categoriser.routing import CATEGORIES, route
from recognition.detector.model import ClassModel
from recognition.error_rates import ErrorRates
from recognition.image.palette import Palette
from recognition.sift.model import SiftModel
from recognition.tabletop.classifier import SegmentModel
from recognition.tabletop.surface_model import SurfaceModel

__all__ = ["ErrorRates", "Recogniser"]

_PARTS: dict[str, Any] = {
    "photos": ClassModel,
    "segments": SegmentModel,
    "sift": SiftModel,
    "palette": Palette,
    "surface": SurfaceModel,
}


@dataclass(frozen=True, eq=False)
class Recogniser:
    """What the categoriser chose, and the models that were trained.

    Attributes:
        category: 1 to 4.
        method: "sift", "gabor", "intensity" or "learned".
        specific: One object, and not a class.
        estimate: How well it is expected to do.
        photos: KPCA+SVM for colour pictures.
        segments: KPCA+SVM for what stands on a table, with depth.
        sift: Reference views of a textured specific object.
        palette: A specific object's colours.
        surface: A specific object's coloured surface, if it was taught from a mesh.
    """

    category: int
    method: str
    specific: bool = False
    estimate: ErrorRates | None = None
    photos: ClassModel | None = None
    segments: SegmentModel | None = None
    sift: SiftModel | None = None
    palette: Palette | None = None
    surface: SurfaceModel | None = None

    def __post_init__(self) -> None:
        if self.category not in CATEGORIES:
            raise ValueError(f"There is no category {self.category}: they are 1 to 4.")

    @property
    def case(self) -> int:
        """Which of the paper's eight cases this is."""
        return route(self.category, self.specific, textured=self.sift is not None).case

    def updated_with(self, new: Recogniser) -> Recogniser:
        """This, taught again: reference views add up, other new parts replace the old, and the rest is kept."""
        if new.specific != self.specific:
            return new
        parts = {name: getattr(new, name) or getattr(self, name) for name in _PARTS}
        if self.sift and new.sift:
            parts["sift"] = SiftModel(self.sift.references + new.sift.references)
        if self.palette and new.palette:
            parts["palette"] = self.palette.joined(new.palette)
        return replace(new, estimate=new.estimate or self.estimate, **parts)

    def to_arrays(self) -> dict[str, np.ndarray]:
        arrays = {name: np.array(getattr(self, name)) for name in ("category", "method", "specific")}
        if self.estimate:
            arrays |= {f"estimate.{key}": np.array(value) for key, value in vars(self.estimate).items()}
        for name in _PARTS:
            if part := getattr(self, name):
                arrays |= {f"{name}.{key}": value for key, value in part.to_arrays().items()}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        def under(name: str) -> dict[str, np.ndarray]:
            return {key.removeprefix(f"{name}."): arrays[key] for key in arrays if key.startswith(f"{name}.")}

        parts = {name: kind.from_arrays(own) for name, kind in _PARTS.items() if (own := under(name))}
        rates = {key: value.item() for key, value in under("estimate").items()}
        estimate = ErrorRates(**rates) if rates else None
        return cls(int(arrays["category"]), str(arrays["method"]), bool(arrays["specific"]), estimate, **parts)
