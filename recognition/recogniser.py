"""Everything that is stored for recognising one object or class."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from recognition.arrays import under_prefix, with_prefix
from recognition.categoriser.routing import CATEGORIES, route
from recognition.detector.model import ClassModel
from recognition.error_rates import ErrorRates
from recognition.image.palette import Palette
from recognition.sift.model import SiftModel
from recognition.tabletop.classifier import SegmentModel
from recognition.tabletop.surface_model import SurfaceModel


@dataclass(frozen=True, eq=False)
class Recogniser:
    """What the categoriser chose, and the models that were trained.

    Attributes:
        category: 1 to 4.
        method: What it was routed to: "sift", "gabor", "intensity" or "learned".
        specific: One object instance, and not a class.
        estimate: Its expected error rates.
        photos: KPCA+SVM for colour images.
        segments: KPCA+SVM for RGB-D segments on a table, if it was taught from meshes.
        sift: Reference views of a textured specific object.
        palette: A specific object's colours.
        surface: A specific object's coloured point cloud, if it was taught from a mesh.
        added_photos: Whether `photos` learned from photos that were added to its meshes, and not from their renders.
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
    added_photos: bool = False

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
        sift, palette = new.sift or self.sift, new.palette or self.palette
        if self.sift and new.sift:
            sift = SiftModel(self.sift.references + new.sift.references)
        if self.palette and new.palette:
            palette = self.palette.joined(new.palette)
        added_photos = self.added_photos
        if new.photos:
            added_photos = self.segments is not None and new.segments is None
        return replace(
            new,
            estimate=new.estimate or self.estimate,
            photos=new.photos or self.photos,
            segments=new.segments or self.segments,
            sift=sift,
            palette=palette,
            surface=new.surface or self.surface,
            added_photos=added_photos,
        )

    def to_arrays(self) -> dict[str, np.ndarray]:
        """The stored form. Its keys are part of the library's format."""
        arrays = {
            "category": np.array(self.category),
            "method": np.array(self.method),
            "specific": np.array(self.specific),
        }
        if self.estimate:
            arrays["estimate.miss_rate"] = np.array(self.estimate.miss_rate)
            arrays["estimate.false_positive_rate"] = np.array(self.estimate.false_positive_rate)
            arrays["estimate.basis"] = np.array(self.estimate.basis)
        if self.added_photos:
            arrays["added_photos"] = np.array(True)
        parts = {
            "photos": self.photos,
            "segments": self.segments,
            "sift": self.sift,
            "palette": self.palette,
            "surface": self.surface,
        }
        for prefix, part in parts.items():
            if part:
                arrays |= with_prefix(prefix, part.to_arrays())
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        """The inverse of `to_arrays`."""

        def part(prefix: str, model: Any) -> Any:
            own = under_prefix(prefix, arrays)
            return model.from_arrays(own) if own else None

        estimate = None
        if rates := under_prefix("estimate", arrays):
            estimate = ErrorRates(float(rates["miss_rate"]), float(rates["false_positive_rate"]), str(rates["basis"]))
        return cls(
            category=int(arrays["category"]),
            method=str(arrays["method"]),
            specific=bool(arrays["specific"]),
            estimate=estimate,
            photos=part("photos", ClassModel),
            segments=part("segments", SegmentModel),
            sift=part("sift", SiftModel),
            palette=part("palette", Palette),
            surface=part("surface", SurfaceModel),
            added_photos="added_photos" in arrays,
        )
