"""Recognisers learned from meshes: a user's, or the generated ones of the built-in kinds."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from math import ceil

import numpy as np
from numpy.typing import NDArray

from recognition.arrays import Flags
from recognition.categoriser.classifier import Categoriser
from recognition.detector.model import ClassModel
from recognition.detector.training.negatives import spread
from recognition.detector.training.samples import TrainingImage
from recognition.detector.training.train import train_class
from recognition.error_rates import ErrorRates
from recognition.geometry import PosedView
from recognition.recogniser import Recogniser
from recognition.tabletop.classifier import METHODS, SegmentModel
from recognition.tabletop.training import LabelledSegments, false_negatives, train_segments
from recognition.training import TrainingResult, train_from_views
from robot_stack.library.builtin import KINDS
from robot_stack.library.library import ObjectLibrary
from robot_stack.teaching.synthetic.object_views import CLOSE_UP, PHOTO, WRIST, render_object_views
from robot_stack.teaching.synthetic.references import reference_views
from robot_stack.teaching.synthetic.segment_samples import SegmentSamples, jitter_shape, sample_segments
from robot_stack.teaching.synthetic.table_scenes import ViewConditions
from simulation.generators import generate
from simulation.shape import Shape

MIX = (*KINDS, "odd", "odd")  # what generated negatives are drawn from, in turn
# Data augmentation: how much a mesh's size, height and depth vary. A user's few meshes have to stand for more.
BUILTIN_SPREAD, CLASS_SPREAD, SPECIFIC_SPREAD = (0.16, 0.14, 0.04), (0.15, 0.2, 0.06), (0.05, 0.02, 0.02)
STYLES = (PHOTO, WRIST, WRIST)

# A user's training set is sized to train in about twenty seconds.
MEMBERS, NEGATIVES, OTHERS = 48, 140, 24  # shapes on tables: of the class, generated, and of other taught objects
MEMBER_VIEWS, NEGATIVE_VIEWS = 6, 4  # of each table
PORTRAITS = 30  # times that STYLES are gone through
NEGATIVE_PORTRAITS = 5  # times that MIX is gone through
CLOSE_UPS = 20
QUICK = ViewConditions(sizes=((320, 240),) * 7 + ((640, 480),))

BUILTIN_SHAPES, BUILTIN_VIEWS, BUILTIN_PICTURES = 330, 4, 150  # shapes and colour views of each kind
UNUSUAL = dict.fromkeys(KINDS, 70) | {"cup": 200, "odd": 370}  # further shapes, at the edges of each kind
CROWDED = ViewConditions(gap=(0.005, 0.12))  # some objects merge, and so teach that two in one segment have no name
BUILTIN_NEGATIVES = 180  # colour views of each other kind
BUILTIN_PHOTO_BYTES = 1_000_000


def teach_from_shapes(
    shapes: Sequence[Shape],
    specific: bool = False,
    method: str | None = None,
    others: Sequence[Shape] = (),
    kind: str | None = None,
    kind_of: str | None = None,
    categoriser: Categoriser | None = None,
) -> TrainingResult:
    """Learn a class from its members' meshes, or with `specific` one object, for tables and for photos.

    Args:
        shapes: The meshes, in metres and upright.
        specific: One object instance, and not a class.
        method: Overrides the categoriser's choice.
        others: Meshes of other objects that it must not be taken for.
        kind: The built-in kind that these meshes add to.
        kind_of: A built-in kind that it belongs to, and which so gives no negatives for colour images.
        categoriser: By default the shipped one.
    """
    if not shapes:
        raise ValueError("Teaching needs at least one mesh.")
    shown = spread(shapes, PORTRAITS)
    built_in = None
    if kind is not None:
        shown += [generate(kind, seed) for seed in range(PORTRAITS // 2)]
        built_in = ObjectLibrary.builtin().recogniser(kind).segments
        method = method or (built_in.method if built_in else None)
    estimates: list[ErrorRates] = []
    notes: list[str] = []

    def fit_photos(method: str) -> ClassModel:
        negative_shapes = [
            generate(each, seed) for seed, each in enumerate(MIX * NEGATIVE_PORTRAITS) if each not in (kind, kind_of)
        ]
        negatives = _training_images(
            render_object_views([*negative_shapes, *spread(others, OTHERS)], STYLES, seed=1), "other"
        )
        pictures = render_object_views(shown, STYLES * ceil(PORTRAITS / len(shown)))
        return train_class(_training_images(pictures, "member"), method=method, specific=specific, others=negatives)

    def fit_segments(method: str) -> SegmentModel:
        variety = SPECIFIC_SPREAD if specific else CLASS_SPREAD
        members, negatives, alike = _training_segments(shapes, others, kind, method, variety)
        notes.extend(
            f"These have the shape of a {each}, so on a table any {each} may be taken for one." for each in alike
        )
        classifier, estimate = train_segments(members, negatives)
        estimates.append(estimate)
        earlier = built_in.classifiers if built_in and built_in.method == method else ()
        return SegmentModel(method, (*earlier, classifier))

    views = [view for shape in shapes for view in reference_views(shape)] if specific else _close_ups(shown)
    result = train_from_views(
        views, fit_segments, specific=specific, method=method, categoriser=categoriser, fit_photos=fit_photos
    )
    recogniser = replace(result.recogniser, estimate=estimates[0]) if estimates else result.recogniser
    return TrainingResult(recogniser, result.regions, result.notes if specific else (*result.notes, *notes))


def builtin_recognisers(kinds: Sequence[str] = KINDS) -> dict[str, Recogniser]:
    """Train on generated objects alone; it takes a few minutes."""
    samples, sample_kinds = builtin_samples()
    return {kind: _builtin(kind, sample_kinds == kind, samples) for kind in kinds}


def builtin_samples(share: float = 1.0) -> tuple[SegmentSamples, NDArray[np.str_]]:
    """The built-in classes' training segments, or those of a `share` as many shapes; and the (n,) kind of each."""
    rng = np.random.default_rng(0)
    orders = [(kind, False) for kind in MIX for _ in range(round(share * BUILTIN_SHAPES))]
    orders += [(kind, True) for kind, count in UNUSUAL.items() for _ in range(round(share * count))]
    shapes = [
        jitter_shape(generate(kind, seed, unusual=unusual), BUILTIN_SPREAD, rng)
        for seed, (kind, unusual) in enumerate(orders)
    ]
    samples = sample_segments(shapes, BUILTIN_VIEWS, METHODS, CROWDED)
    return samples, np.array([kind for kind, _ in orders])[samples.shapes]


def _builtin(kind: str, is_member: Flags, samples: SegmentSamples) -> Recogniser:
    estimates: list[ErrorRates] = []

    def fit_photos(method: str) -> ClassModel:
        other_kinds = [other for other in (*KINDS, "odd") if other != kind]
        negatives = [photo for other in other_kinds for photo in _generated_photos(other)[:BUILTIN_NEGATIVES]]
        return train_class(
            _generated_photos(kind),
            negatives,
            method=method,
            others=negatives,
            stock_photos=False,
            max_bytes=BUILTIN_PHOTO_BYTES,
        )

    def fit_segments(method: str) -> SegmentModel:
        segments = samples.labelled(method)
        classifier, estimate = train_segments(segments.where(is_member), segments.where(~is_member))
        estimates.append(estimate)
        return SegmentModel(method, (classifier,))

    members = [generate(kind, seed) for seed in range(2 * CLOSE_UPS)]
    result = train_from_views(_close_ups(members), fit_segments, fit_photos=fit_photos)
    return replace(result.recogniser, estimate=estimates[0])


@cache
def _generated_photos(kind: str) -> list[TrainingImage]:
    """Kept, with their features, as each kind's photos are the other kinds' negatives."""
    return _training_images(
        render_object_views([generate(kind, seed) for seed in range(BUILTIN_PICTURES)], STYLES), kind
    )


def _close_ups(shapes: Sequence[Shape]) -> list[PosedView]:
    """What the categoriser is shown: each shape, and a few shapes several times."""
    pictures = render_object_views(shapes, [CLOSE_UP] * ceil(CLOSE_UPS / len(shapes)))
    return [view for views in pictures for view in views if view.mask.any()]


def _training_images(pictures: Sequence[Sequence[PosedView]], name: str) -> list[TrainingImage]:
    """The colour views of one shape share a group, so that cross-validation holds them out together."""
    numbered = ((index, view) for index, views in enumerate(pictures) for view in views if view.mask.any())
    return [TrainingImage(view.rgb, mask=view.mask, group=f"{name} {index}") for index, view in numbered]


def _training_segments(
    shapes: Sequence[Shape], others: Sequence[Shape], kind: str | None, method: str, variety: tuple[float, float, float]
) -> tuple[LabelledSegments, LabelledSegments, list[str]]:
    """Positive and negative table segments, and the built-in kinds that the members cannot be told from."""
    rng = np.random.default_rng(0)
    shapes = spread(shapes, 2 * MEMBERS)
    originals = np.arange(max(MEMBERS, len(shapes))) % len(shapes)
    copies = [jitter_shape(shapes[index], variety, rng) for index in originals]
    members = sample_segments(copies, MEMBER_VIEWS, [method], QUICK).labelled(method)
    if len(shapes) > 1:  # copies of one mesh are held out together
        members = members._replace(objects=originals[members.objects])

    names = [name for name in MIX * (NEGATIVES // len(MIX)) if name != kind]
    negative_shapes = [*(generate(name, seed) for seed, name in enumerate(names)), *spread(others, OTHERS)]
    negatives = sample_segments(negative_shapes, NEGATIVE_VIEWS, [method], QUICK).labelled(method)
    suspect = false_negatives(members, negatives.where(negatives.objects < len(names)), np.array(names), "odd")
    negatives = negatives.where(~np.isin(negatives.objects, suspect))
    told_from = {names[index] for index in negatives.objects if index < len(names)}
    return members, negatives, sorted(set(names) - told_from)
