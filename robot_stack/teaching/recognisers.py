"""Recognisers learned from meshes: a user's, or the generated ones of the built-in kinds."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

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
from robot_stack.library.library import Library
from robot_stack.teaching.synthetic.object_views import CLOSE_UP, PHOTO, WRIST, portraits
from robot_stack.teaching.synthetic.references import reference_views
from robot_stack.teaching.synthetic.segment_samples import Samples, sample_segments, varied
from robot_stack.teaching.synthetic.table_scenes import ViewConditions
from simulation.generators import generate
from simulation.shape import Shape

MIX = (*KINDS, "odd", "odd")  # what generated negatives are drawn from, in turn
# How much a mesh's size, height and thickness are varied; a user's few meshes have to stand for more.
BUILTIN_SPREAD, CLASS_SPREAD, SPECIFIC_SPREAD = (0.16, 0.14, 0.04), (0.15, 0.2, 0.06), (0.05, 0.02, 0.02)
STYLES = (PHOTO, WRIST, WRIST)

# A user's lesson is sized to take about twenty seconds.
MEMBERS, NEGATIVES, OTHERS = 48, 140, 24  # shapes on tables: of the class, generated, and of other taught objects
MEMBER_VIEWS, NEGATIVE_VIEWS = 6, 4  # of each table
PORTRAITS = 30  # times that STYLES are gone through
CLOSE_UPS = 20
QUICK = ViewConditions(sizes=((320, 240),) * 7 + ((640, 480),))

BUILTIN_SHAPES, BUILTIN_VIEWS, BUILTIN_PORTRAITS = 330, 4, 150  # shapes and portraits of each kind
UNUSUAL = dict.fromkeys(KINDS, 70) | {"cup": 200, "odd": 370}  # further shapes, at the edges of each kind
CROWDED = ViewConditions(gap=(0.005, 0.12))  # some objects merge, and so teach that two in one segment have no name
BUILTIN_UNLIKE = 180  # portraits of each other kind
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
        method: overrides the categoriser's choice.
        others: meshes of other objects that it must not be taken for.
        kind: the built-in kind that these meshes add to.
        kind_of: a built-in kind that it belongs to.
    """
    if not shapes:
        raise ValueError("Teaching needs at least one mesh.")
    shown = spread(shapes, PORTRAITS)
    if kind is not None:
        shown += [generate(kind, seed) for seed in range(PORTRAITS // 2)]
        built_in = Library.builtin().recogniser(kind).segments
        method = method or (built_in.method if built_in else None)
    estimates: list[ErrorRates] = []
    notes: list[str] = []

    def fit_photos(method: str) -> ClassModel:
        unlike = [generate(each, seed) for seed, each in enumerate(MIX * 5) if each not in (kind, kind_of)]
        negatives = _photos(portraits([*unlike, *spread(others, OTHERS)], STYLES, seed=1), "other")
        pictures = portraits(shown, STYLES * -(-PORTRAITS // len(shown)))
        return train_class(_photos(pictures, "member"), method=method, specific=specific, others=negatives)

    def fit_segments(method: str) -> SegmentModel:
        variety = SPECIFIC_SPREAD if specific else CLASS_SPREAD
        members, negatives, alike = _examples(shapes, others, kind, method, variety)
        notes.extend(
            f"These have the form of a {each}, so on a table any {each} may be taken for one." for each in alike
        )
        machine, estimate = train_segments(members, negatives)
        estimates.append(estimate)
        earlier = built_in.classifiers if kind and built_in and built_in.method == method else ()
        return SegmentModel(method, (*earlier, machine))

    views = [view for shape in shapes for view in reference_views(shape)] if specific else _close_ups(shown)
    lesson = train_from_views(
        views, fit_segments, specific=specific, method=method, categoriser=categoriser, fit_photos=fit_photos
    )
    recogniser = replace(lesson.recogniser, estimate=estimates[0]) if estimates else lesson.recogniser
    return TrainingResult(recogniser, lesson.regions, lesson.notes if specific else (*lesson.notes, *notes))


def builtin_recognisers(kinds: Sequence[str] = KINDS) -> dict[str, Recogniser]:
    """Train on generated objects alone; it takes a few minutes."""
    rng = np.random.default_rng(0)
    orders = [(name, False) for name in MIX for _ in range(BUILTIN_SHAPES)]
    orders += [(name, True) for name, count in UNUSUAL.items() for _ in range(count)]
    names = np.array([name for name, _ in orders])
    shapes = [varied(generate(name, n, unusual=rare), BUILTIN_SPREAD, rng) for n, (name, rare) in enumerate(orders)]
    samples = sample_segments(shapes, BUILTIN_VIEWS, METHODS, CROWDED)
    return {kind: _builtin(kind, names[samples.shapes] == kind, samples) for kind in kinds}


def _builtin(kind: str, is_member: np.ndarray, samples: Samples) -> Recogniser:
    estimates: list[ErrorRates] = []

    def fit_photos(method: str) -> ClassModel:
        unlike = [
            photo for other in (*KINDS, "odd") if other != kind for photo in _generated_photos(other)[:BUILTIN_UNLIKE]
        ]
        return train_class(
            _generated_photos(kind),
            unlike,
            method=method,
            others=unlike,
            stock_photos=False,
            max_bytes=BUILTIN_PHOTO_BYTES,
        )

    def fit_segments(method: str) -> SegmentModel:
        examples = samples.examples(method)
        machine, estimate = train_segments(examples.where(is_member), examples.where(~is_member))
        estimates.append(estimate)
        return SegmentModel(method, (machine,))

    members = [generate(kind, seed) for seed in range(2 * CLOSE_UPS)]
    lesson = train_from_views(_close_ups(members), fit_segments, fit_photos=fit_photos)
    return replace(lesson.recogniser, estimate=estimates[0])


@cache
def _generated_photos(kind: str) -> list[TrainingImage]:
    """Kept, with their features, as each kind's photos are the other kinds' negatives."""
    return _photos(portraits([generate(kind, seed) for seed in range(BUILTIN_PORTRAITS)], STYLES), kind)


def _close_ups(shapes: Sequence[Shape]) -> list[PosedView]:
    """What the categoriser is shown: each shape, and a few shapes several times."""
    pictures = portraits(shapes, [CLOSE_UP] * -(-CLOSE_UPS // len(shapes)))
    return [view for views in pictures for view in views if view.mask.any()]


def _photos(pictures: Sequence[Sequence[PosedView]], name: str) -> list[TrainingImage]:
    """The portraits of one shape share a group, so that cross-validation holds them out together."""
    numbered = ((index, view) for index, views in enumerate(pictures) for view in views if view.mask.any())
    return [TrainingImage(view.rgb, mask=view.mask, group=f"{name} {index}") for index, view in numbered]


def _examples(
    shapes: Sequence[Shape], others: Sequence[Shape], kind: str | None, method: str, variety: tuple[float, float, float]
) -> tuple[LabelledSegments, LabelledSegments, list[str]]:
    """Table segments of the members, and of what they must be told from; and the kinds that they cannot be."""
    rng = np.random.default_rng(0)
    shapes = spread(shapes, 2 * MEMBERS)
    originals = np.arange(max(MEMBERS, len(shapes))) % len(shapes)
    copies = [varied(shapes[index], variety, rng) for index in originals]
    members = sample_segments(copies, MEMBER_VIEWS, [method], QUICK).examples(method)
    if len(shapes) > 1:  # copies of one mesh are held out together
        members = members._replace(objects=originals[members.objects])

    names = [name for name in MIX * (NEGATIVES // len(MIX)) if name != kind]
    unlike = [*(generate(name, seed) for seed, name in enumerate(names)), *spread(others, OTHERS)]
    negatives = sample_segments(unlike, NEGATIVE_VIEWS, [method], QUICK).examples(method)
    doubtful = false_negatives(members, negatives.where(negatives.objects < len(names)), np.array(names), "odd")
    negatives = negatives.where(~np.isin(negatives.objects, doubtful))
    told_from = {names[index] for index in negatives.objects if index < len(names)}
    return members, negatives, sorted(set(names) - told_from)
