"""A teaching photo, and the part of it that shows the object."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from recognition.detection import Box, box_of
from recognition.features.crop import Crop
from recognition.image.foreground import object_mask
from recognition.image.grabcut import CRISP, edge_support, mask_in_box

CLOSE_UP = 0.4  # of the picture; an object whose box fills less has surroundings worth learning from
CRISPER = 0.3  # the gain for which a closer cut replaces the first; a small object's first takes in its table


@dataclass(frozen=True, eq=False)
class TrainingImage:
    """A picture to learn from.

    Attributes:
        rgb: the whole picture.
        box: the object's x, y, width and height, if known.
        mask: (height, width) bool, if known.
        group: views of one object share it, so that cross-validation tests on other objects.
    """

    rgb: NDArray
    box: Box | None = None
    mask: NDArray | None = None
    group: int | str | None = None

    def __post_init__(self) -> None:
        check_picture(self.rgb)
        if self.mask is not None and (self.mask.shape != self.rgb.shape[:2] or not self.mask.any()):
            raise ValueError("A photo's mask must be the photo's size, and not empty.")

    @cached_property
    def foreground(self) -> NDArray:
        """What stands out from the picture's border by colour."""
        return object_mask(self.rgb)

    @cached_property
    def outline(self) -> NDArray:
        """The object's mask: as given, else cut from its box, else found in the picture."""
        if self.mask is not None:
            return self.mask.astype(bool)
        if self.box is not None:
            return mask_in_box(self.rgb, self.box)
        rough = self.foreground
        if rough.mean() > CLOSE_UP or (first := edge_support(self.rgb, rough)) > CRISP:
            return rough
        closer = mask_in_box(self.rgb, box_of(rough))
        return closer if edge_support(self.rgb, closer) > first + CRISPER else rough

    @cached_property
    def bounds(self) -> Box:
        """The object's box: as given, else that of its outline."""
        return box_of(self.outline) if self.box is None else self.box

    @property
    def is_close_up(self) -> bool:
        return self.bounds[2] * self.bounds[3] >= CLOSE_UP * self.rgb.shape[0] * self.rgb.shape[1]

    @property
    def is_marked(self) -> bool:
        """Whether the object's place was given."""
        return self.box is not None or self.mask is not None

    @cached_property
    def whole(self) -> Crop:
        return Crop(self.rgb)

    @cached_property
    def region(self) -> Crop:
        return Crop.around(self.rgb, self.bounds)

    def marked(self, box: Box, mask: NDArray) -> TrainingImage:
        """The same photo with the object placed."""
        photo = replace(self, box=box, mask=mask)
        vars(photo)["whole"] = self.whole  # keeps the features that are already computed
        return photo


def as_photo(picture: TrainingImage | NDArray) -> TrainingImage:
    return picture if isinstance(picture, TrainingImage) else TrainingImage(picture)


def locate(picture: TrainingImage | NDArray) -> TrainingImage:
    """The photo with its box and mask filled in."""
    photo = as_photo(picture)
    return photo.marked(photo.bounds, photo.outline)


def check_picture(rgb: NDArray) -> None:
    """Raise ValueError unless this is an RGB picture."""
    if rgb.dtype != np.uint8 or rgb.ndim != 3 or rgb.shape[2] != 3 or not rgb.size:
        raise ValueError(f"A picture must be (height, width, 3) uint8 RGB, not {rgb.shape} {rgb.dtype}.")
