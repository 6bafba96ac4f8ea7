"""A training image, with the box and mask of its object."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from recognition.arrays import Mask, Rgb
from recognition.detection import Box, box_of
from recognition.features.crop import Crop
from recognition.image.checks import check_picture
from recognition.image.foreground import object_mask
from recognition.image.grabcut import CRISP, edge_support, mask_in_box

CLOSE_UP = 0.4  # of the image; an object whose box fills less has surroundings worth learning from
CRISPER = 0.3  # gain in edge support for which a closer cut replaces the first; a small object's takes in its table


@dataclass(frozen=True, eq=False)
class TrainingImage:
    """An image to learn from.

    Attributes:
        rgb: (h, w, 3) the whole image.
        box: The object's x, y, width and height in px, if known.
        mask: (h, w) the object's pixels, if known.
        group: Views of one object share it, so that cross-validation tests on other objects.
    """

    rgb: Rgb
    box: Box | None = None
    mask: Mask | None = None
    group: int | str | None = None

    def __post_init__(self) -> None:
        check_picture(self.rgb)
        if self.mask is not None and (self.mask.shape != self.rgb.shape[:2] or not self.mask.any()):
            raise ValueError("A photo's mask must be the photo's size, and not empty.")

    @cached_property
    def foreground(self) -> Mask:
        """What stands out from the image's border by colour."""
        return object_mask(self.rgb)

    @cached_property
    def outline(self) -> Mask:
        """The object's mask: as given, else segmented in its box, else found in the image."""
        if self.mask is not None:
            return self.mask.astype(bool)
        if self.box is not None:
            return mask_in_box(self.rgb, self.box)
        rough = self.foreground
        if rough.mean() > CLOSE_UP:
            return rough
        support = edge_support(self.rgb, rough)
        if support > CRISP:
            return rough
        closer = mask_in_box(self.rgb, box_of(rough))
        return closer if edge_support(self.rgb, closer) > support + CRISPER else rough

    @cached_property
    def bounds(self) -> Box:
        """The object's box: as given, else that of its mask."""
        return box_of(self.outline) if self.box is None else self.box

    @property
    def is_close_up(self) -> bool:
        """Whether the object leaves little of the image to its surroundings."""
        return self.bounds[2] * self.bounds[3] >= CLOSE_UP * self.rgb.shape[0] * self.rgb.shape[1]

    @property
    def is_marked(self) -> bool:
        """Whether the object's place was given."""
        return self.box is not None or self.mask is not None

    @property
    def fold_group(self) -> Hashable:
        """Crops that share this stay in one fold of a cross-validation."""
        return id(self) if self.group is None else ("named", self.group)

    @cached_property
    def whole(self) -> Crop:
        """The whole image as a crop."""
        return Crop(self.rgb)

    @cached_property
    def region(self) -> Crop:
        """The crop about the object."""
        return Crop.around(self.rgb, self.bounds)

    @property
    def marked_or_whole(self) -> Crop:
        """The crop about the object if its place was given, else the whole image."""
        return self.region if self.is_marked else self.whole

    def marked(self, box: Box, mask: Mask) -> Self:
        """The same image with the object placed."""
        photo = replace(self, box=box, mask=mask)
        vars(photo)["whole"] = self.whole  # keeps the features that are already computed
        return photo

    def located(self) -> Self:
        """The same image with its box and mask filled in."""
        return self.marked(self.bounds, self.outline)


def as_training_image(image: TrainingImage | Rgb) -> TrainingImage:
    """The image as a `TrainingImage`, if it is a bare array."""
    return image if isinstance(image, TrainingImage) else TrainingImage(image)
