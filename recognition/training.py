"""Training: categorise the object, route it to a method, and train that method."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from recognition.arrays import Mask, Rgb
from recognition.categoriser.classifier import Categoriser, categorise
from recognition.categoriser.routing import CATEGORIES, METHODS, route
from recognition.detector.model import PRESETS, ClassModel
from recognition.detector.training.samples import TrainingImage, check_picture
from recognition.detector.training.train import train_best, train_class
from recognition.error_rates import ErrorRates
from recognition.geometry import PosedView
from recognition.image import colour
from recognition.image.foreground import reference_mask
from recognition.image.palette import Palette
from recognition.recogniser import Recogniser
from recognition.sift import self_test
from recognition.sift.homography import FEWEST_FOR_PERSPECTIVE
from recognition.sift.model import SiftModel
from recognition.tabletop.classifier import SegmentModel
from recognition.tabletop.surface_model import SurfaceModel

MAX_REFERENCES = 200


class TrainingResult(NamedTuple):
    """A recogniser, the mask that it learned from in each image, and notes on the choices made."""

    recogniser: Recogniser
    regions: list[Mask]
    notes: tuple[str, ...]


def train_from_photos(
    photos: Sequence[Rgb],
    *,
    specific: bool = False,
    negatives: Sequence[Rgb] = (),
    others: Sequence[Rgb] = (),
    method: str | None = None,
    preset: str = "default",
    features: str | None = None,
    categoriser: Categoriser | None = None,
    seed: int = 0,
) -> TrainingResult:
    """Learn a class, or with `specific` one object, from photos that each show it.

    Args:
        photos: (h, w, 3) uint8 each.
        specific: One object instance, and not a class.
        negatives: Images without it.
        others: Photos of other objects that it must not be taken for.
        method: Overrides the routing.
        preset: "paper" keeps KPCA+SVM to the paper's features and settings.
        features: "classical" or "learned" for KPCA+SVM; by default whichever cross-validates better.
        categoriser: By default the shipped one.
        seed: The same seed gives the same model.
    """
    _check_request(photos, specific, method)
    if preset not in PRESETS:
        raise ValueError(f'There is no preset "{preset}". Choose from: {", ".join(PRESETS)}.')
    if method == "sift" and features == "learned":
        raise ValueError("Learned features are for KPCA+SVM, and SIFT does not use them. Ask for one or the other.")
    samples = [TrainingImage(rgb) for rgb in photos]
    masks = [reference_mask(photo.rgb) if specific else photo.foreground for photo in samples]
    recogniser, notes = _categorise_and_route(photos, masks, specific, method, categoriser)
    if recogniser.method == "sift" and features != "learned":
        sift = _sift_model(photos, masks, tilted=True)
        estimate = self_test.estimate(sift, photos, masks, [*negatives, *others], np.random.default_rng(seed))
        return TrainingResult(replace(recogniser, sift=sift, estimate=estimate), masks, notes)
    classical = route(recogniser.category, False).method if recogniser.method == "sift" else recogniser.method
    model, reason, located = train_best(
        samples,
        negatives,
        method=classical,
        features=features,
        preset=preset,
        others=others,
        specific=specific,
        seed=seed,
    )
    recogniser = replace(recogniser, method=model.method, photos=model, estimate=_error_rates(model))
    return TrainingResult(recogniser, [photo.outline for photo in located], (*notes, reason))


def train_from_views(
    views: Sequence[PosedView],
    fit_segments: Callable[[str], SegmentModel] | None,
    *,
    specific: bool = False,
    method: str | None = None,
    categoriser: Categoriser | None = None,
    fit_photos: Callable[[str], ClassModel] | None = None,
) -> TrainingResult:
    """Learn a class, or with `specific` one object, from views whose masks and poses are known.

    Args:
        views: RGB-D views of the object, or of the class's members.
        fit_segments: Trains a method, by its name, on objects standing on a table. SIFT does not need it.
        specific: One object instance, and not a class.
        method: Overrides the routing.
        categoriser: By default the shipped one.
        fit_photos: Trains the method for colour images; by default, on the views.
    """
    pictures, masks = [view.rgb for view in views], [view.mask for view in views]
    _check_request(pictures, specific, method)
    recogniser, notes = _categorise_and_route(pictures, masks, specific, method, categoriser)
    if specific:
        recogniser = replace(recogniser, surface=SurfaceModel.learn(views), palette=Palette.learn(pictures, masks))
    if recogniser.method == "sift":
        sift = _sift_model(pictures, masks, tilted=False)  # the views themselves cover every slant
        estimate = self_test.estimate(sift, pictures, masks, (), np.random.default_rng(0))
        return TrainingResult(replace(recogniser, sift=sift, estimate=estimate), masks, notes)
    if fit_photos:
        model = fit_photos(recogniser.method)
    else:
        marked = [TrainingImage(view.rgb, mask=view.mask) for view in views]
        model = train_class(marked, method=recogniser.method, specific=specific)
    segments = fit_segments(recogniser.method) if fit_segments else None
    recogniser = replace(recogniser, photos=model, segments=segments, estimate=_error_rates(model))
    return TrainingResult(recogniser, masks, notes)


def _check_request(pictures: Sequence[Rgb], specific: bool, method: str | None) -> None:
    if not len(pictures):
        raise ValueError("Teaching needs at least one picture of the object.")
    if method not in (None, *METHODS):
        raise ValueError(f'There is no method "{method}". Choose from: {", ".join(METHODS)}.')
    if method == "sift" and not specific:
        raise ValueError("SIFT finds one specific object, not a class. Teach it as specific, or use another method.")
    if specific and len(pictures) > MAX_REFERENCES:
        raise ValueError(f"Teach a specific object from at most {MAX_REFERENCES} pictures; a few of each side will do.")
    for picture in pictures:
        check_picture(picture)


def _categorise_and_route(
    pictures: Sequence[Rgb],
    masks: Sequence[Mask],
    specific: bool,
    method: str | None,
    categoriser: Categoriser | None,
) -> tuple[Recogniser, tuple[str, ...]]:
    """A recogniser with its category and method, as yet untrained."""
    found = categorise(pictures, masks, categoriser)
    case, routed = found.route(specific)
    subject = "A class"
    if specific:
        subject = "A specific object" if routed == "sift" else "A specific object too plain for SIFT"
    textured = round(found.textured_share * len(found.textures))
    ending = "." if method in (None, routed) else f"; using {method} instead, as asked."
    notes = [
        f"Category {found.category} ({CATEGORIES[found.category]}): "
        f"{textured} of {len(found.textures)} pictures show a texture.",
        f"{subject} of this category is case {case}, which goes to {routed}{ending}",
    ]
    in_colour = specific and not all(map(colour.is_grey, pictures))
    palette = Palette.learn(pictures, masks) if in_colour else None
    return Recogniser(found.category, method or routed, specific, palette=palette), tuple(notes)


def _sift_model(pictures: Sequence[Rgb], masks: Sequence[Mask], tilted: bool) -> SiftModel:
    model = SiftModel.learn(pictures, masks, tilted)
    if max(len(view.keypoints.points) for view in model.references) < FEWEST_FOR_PERSPECTIVE:
        raise ValueError("The object has too few keypoints for SIFT. Give sharper, closer pictures, or use gabor.")
    return model


def _error_rates(model: ClassModel) -> ErrorRates:
    rates = model.estimate
    basis = f"cross-validation on {rates.photos} pictures of it and {rates.negatives} without it"
    return ErrorRates(rates.miss_rate, rates.false_positive_rate, basis)
