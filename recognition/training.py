"""Teaching: categorise the object, route it to a method, and train that method."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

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

MOST_REFERENCES = 200


class TrainingResult(NamedTuple):
    """A recogniser, the mask that it learned from in each picture, and why it is as it is."""

    recogniser: Recogniser
    regions: list[np.ndarray]
    notes: tuple[str, ...]


def train_from_photos(
    photos: Sequence[np.ndarray],
    *,
    specific: bool = False,
    negatives: Sequence[np.ndarray] = (),
    others: Sequence[np.ndarray] = (),
    method: str | None = None,
    preset: str = "default",
    features: str | None = None,
    categoriser: Categoriser | None = None,
    seed: int = 0,
) -> TrainingResult:
    """Learn a class, or with `specific` one object, from photos that each show it.

    Args:
        negatives: Pictures without it.
        others: Photos of other objects that it must not be taken for.
        method: Overrides the routing.
        preset: "paper" keeps KPCA+SVM to the paper's features and settings.
        features: "classical" or "learned" for KPCA+SVM; by default whichever cross-validates better.
    """
    _check(photos, specific, method)
    if preset not in PRESETS:
        raise ValueError(f'There is no preset "{preset}". Choose from: {", ".join(PRESETS)}.')
    if method == "sift" and features == "learned":
        raise ValueError("Learned features are for KPCA+SVM, and SIFT does not use them. Ask for one or the other.")
    shown = [TrainingImage(rgb) for rgb in photos]
    masks = [reference_mask(photo.rgb) if specific else photo.foreground for photo in shown]
    recogniser, notes = _routed(photos, masks, specific, method, categoriser)
    if recogniser.method == "sift" and features != "learned":
        sift = _references(photos, masks, tilted=True)
        estimate = self_test.estimate(sift, photos, masks, [*negatives, *others], np.random.default_rng(seed))
        return TrainingResult(replace(recogniser, sift=sift, estimate=estimate), masks, notes)
    classical = route(recogniser.category, False).method if recogniser.method == "sift" else recogniser.method
    model, reason, located = train_best(
        shown,
        negatives,
        method=classical,
        features=features,
        preset=preset,
        others=others,
        specific=specific,
        seed=seed,
    )
    recogniser = replace(recogniser, method=model.method, photos=model, estimate=_cross_validated(model))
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
        fit_segments: Trains a method, by its name, on objects standing on a table. SIFT does not need it.
        method: Overrides the routing.
        fit_photos: Trains it for colour pictures; by default, on the views.
    """
    pictures, masks = [view.rgb for view in views], [view.mask for view in views]
    _check(pictures, specific, method)
    recogniser, notes = _routed(pictures, masks, specific, method, categoriser)
    if specific:
        recogniser = replace(recogniser, surface=SurfaceModel.learn(views), palette=Palette.learn(pictures, masks))
    if recogniser.method == "sift":
        sift = _references(pictures, masks, tilted=False)  # the views themselves cover every slant
        estimate = self_test.estimate(sift, pictures, masks, (), np.random.default_rng(0))
        return TrainingResult(replace(recogniser, sift=sift, estimate=estimate), masks, notes)
    if fit_photos:
        model = fit_photos(recogniser.method)
    else:
        marked = [TrainingImage(view.rgb, mask=view.mask) for view in views]
        model = train_class(marked, method=recogniser.method, specific=specific)
    segments = fit_segments(recogniser.method) if fit_segments else None
    return TrainingResult(
        replace(recogniser, photos=model, segments=segments, estimate=_cross_validated(model)), masks, notes
    )


def _check(pictures: Sequence[np.ndarray], specific: bool, method: str | None) -> None:
    if not len(pictures):
        raise ValueError("Teaching needs at least one picture of the object.")
    if method not in (None, *METHODS):
        raise ValueError(f'There is no method "{method}". Choose from: {", ".join(METHODS)}.')
    if method == "sift" and not specific:
        raise ValueError("SIFT finds one specific object, not a class. Teach it as specific, or use another method.")
    if specific and len(pictures) > MOST_REFERENCES:
        raise ValueError(
            f"Teach a specific object from at most {MOST_REFERENCES} pictures; a few of each side will do."
        )
    for picture in pictures:
        check_picture(picture)


def _routed(
    pictures: Sequence[np.ndarray],
    masks: Sequence[np.ndarray],
    specific: bool,
    method: str | None,
    categoriser: Categoriser | None,
) -> tuple[Recogniser, tuple[str, ...]]:
    """A recogniser with its category and method, as yet untrained."""
    found = categorise(pictures, masks, categoriser)
    case, routed = found.route(specific)
    subject = "A class" if not specific else "A specific object" + ("" if routed == "sift" else " too plain for SIFT")
    notes = [
        f"Category {found.category} ({CATEGORIES[found.category]}): "
        f"{round(found.textured_share * len(found.textures))} of {len(found.textures)} pictures show a texture.",
        f"{subject} of this category is case {case}, which goes to {routed}"
        + (f"; using {method} instead, as asked." if method not in (None, routed) else "."),
    ]
    in_colour = specific and not all(map(colour.is_grey, pictures))
    palette = Palette.learn(pictures, masks) if in_colour else None
    return Recogniser(found.category, method or routed, specific, palette=palette), tuple(notes)


def _references(pictures: Sequence[np.ndarray], masks: Sequence[np.ndarray], tilted: bool) -> SiftModel:
    model = SiftModel.learn(pictures, masks, tilted)
    if max(len(view.keypoints.points) for view in model.references) < FEWEST_FOR_PERSPECTIVE:
        raise ValueError("The object has too few keypoints for SIFT. Give sharper, closer pictures, or use gabor.")
    return model


def _cross_validated(model: ClassModel) -> ErrorRates:
    rates = model.estimate
    basis = f"cross-validation on {rates.photos} pictures of it and {rates.negatives} without it"
    return ErrorRates(rates.miss_rate, rates.false_positive_rate, basis)
