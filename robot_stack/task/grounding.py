"""Grounding a referring expression: which of the objects on the table a request means.

Positions are in the robot's base frame, x forward and y left, so sides are the robot's own.
"""

import math
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from robot_stack.language.request import Exclusion, Landmark, Request
from robot_stack.language.tokeniser import listed
from robot_stack.task.colour_names import colours_of

__all__ = ["Candidate", "Choice", "choose", "colours_of", "describe", "question"]

# People do not see one object as left of another, or as the bigger, by less than this.
SAME_PLACE_M = 0.02
SAME_SIZE_RATIO = 1.08
# Largest gap between the sides of two objects that stand "next to" each other.
NEAR_M = 0.25
LEAST_LENGTH_M = 1e-6  # stands in for an unknown length, whose logarithm is taken


@dataclass(frozen=True)
class Candidate:
    """A recognised object.

    Attributes:
        label: its library name.
        position: (x, y, ...) in the base frame, in metres.
        colours: from `colours_of`.
        height, width: in metres; 0 if unknown.
    """

    label: str
    position: Sequence[float]
    colours: tuple[str, ...] = ()
    height: float = 0.0
    width: float = 0.0


@dataclass(frozen=True)
class Choice:
    """Indices to fetch; or else the `options` to ask about; or else only a `reason`."""

    chosen: tuple[int, ...] = ()
    options: tuple[int, ...] = ()
    reason: str | None = None


type Measure = Callable[[Candidate], float]


def _log_size(length: float) -> float:
    """Scaled so that SAME_PLACE_M is the least difference that counts, as it is for places."""
    return math.log(max(length, LEAST_LENGTH_M)) * SAME_PLACE_M / math.log(SAME_SIZE_RATIO)


def _bulk(candidate: Candidate) -> float:
    """The side, in metres, of a cube with the volume of its bounding box."""
    height, width = candidate.height or candidate.width, candidate.width or candidate.height
    return (height * width**2) ** (1 / 3)


# The object meant has the least of each.
_MEASURES: dict[str, Measure] = {
    "left": lambda c: -c.position[1],
    "right": lambda c: c.position[1],
    "nearest": lambda c: math.hypot(*c.position[:2]),
    "farthest": lambda c: -math.hypot(*c.position[:2]),
    "big": lambda c: -_log_size(_bulk(c)),
    "small": lambda c: _log_size(_bulk(c)),
    "tall": lambda c: -_log_size(c.height),
    "short": lambda c: _log_size(c.height),
}
_DIRECTIONS = {"left": (0, 1), "right": (0, -1), "front": (-1, 0), "behind": (1, 0)}
# What a colour may be named under poor light.
_SIMILAR_COLOURS = {
    "red": ("orange", "pink", "brown"),
    "orange": ("red", "yellow", "brown"),
    "yellow": ("orange", "green", "brown"),
    "green": ("yellow", "blue"),
    "blue": ("green", "purple"),
    "purple": ("blue", "pink"),
    "pink": ("red", "purple"),
    "brown": ("red", "orange", "yellow"),
    "black": ("grey",),
    "grey": ("black", "white"),
    "white": ("grey",),
}


def choose(request: Request, candidates: Sequence[Candidate]) -> Choice:
    """The objects that `request` means, out of everything recognised on the table.

    Where any will do, earlier candidates are preferred.
    """
    noun = str(request.known or request.object)
    named = [i for i, candidate in enumerate(candidates) if candidate.label in request.names]
    if not named:
        return Choice(reason=f"I see no {noun}.")
    fits = named
    if request.colour:
        noun = f"{request.colour} {noun}"
        fits = _of_colour(request.colour, named, candidates, request.count)
        if not fits:
            return Choice(reason=f"I see no {noun}, only {listed(describe(candidates, named))}.")
    # "A blue cup, not the left one" may mean the left one of all cups, or of the blue ones.
    excluded = {i for each in request.excluded for group in (named, fits) for i in _ruled_out(each, group, candidates)}
    fits = [i for i in fits if i not in excluded]
    if not fits:
        return Choice(reason=f"I see no {noun} but what you ruled out.")
    if landmark := request.landmark:
        marks = [i for i, candidate in enumerate(candidates) if candidate.label in landmark.names]
        marks = _of_colour(landmark.colour, marks, candidates, 1) if landmark.colour else marks
        if not marks:
            return Choice(reason=f"I see no {landmark.phrase} to go by.")
        noun = f"{noun} {landmark}"
        fits = _by_landmark(request, landmark, fits, marks, candidates)
    if request.size and fits:
        costs = _costs(request.size, fits, candidates)
        fits = _below_middle(fits, costs) if request.side or not request.count else _least(fits, costs, request.count)
    if request.side and fits:
        noun = f"{noun} on the {request.side}"
        fits = _on_side(request.side, fits, candidates, request.count)
    return _counted(request, fits, noun, candidates)


def describe(candidates: Sequence[Candidate], indices: Sequence[int]) -> list[str]:
    """A short phrase for each of `indices` that tells it from the others, and works as an answer."""
    names = {i: " ".join((*candidates[i].colours[:1], candidates[i].label)) for i in indices}
    return [_told_apart(i, [j for j in indices if names[j] == names[i]], names[i], candidates) for i in indices]


def question(candidates: Sequence[Candidate], indices: Sequence[int]) -> str:
    """The question "which one?", with the options."""
    return f"Which one: {listed(describe(candidates, indices), 'or')}?"


def _counted(request: Request, fits: list[int], noun: str, candidates: Sequence[Candidate]) -> Choice:
    count = request.count or len(fits)
    if not fits:
        return Choice(reason=f"I see no {noun}.")
    if len(fits) < count:
        return Choice(reason=f"You asked for {count}, but I see only {listed(describe(candidates, fits))}.")
    if len(fits) > count and request.definite:
        return Choice(options=tuple(fits), reason=f"More than one fits: {listed(describe(candidates, fits))}.")
    return Choice(chosen=tuple(fits[:count]))


def _of_colour(colour: str, fits: list[int], candidates: Sequence[Candidate], count: int | None) -> list[int]:
    """Those that are mainly `colour`; if they are too few, those that are largely so as well."""
    mainly = [i for i in fits if candidates[i].colours[:1] == (colour,)]
    largely = [i for i in fits if colour in candidates[i].colours[1:]]
    return mainly if len(mainly) >= (count or 1) else mainly + largely


def _ruled_out(exclusion: Exclusion, group: list[int], candidates: Sequence[Candidate]) -> list[int]:
    """All in `group` that may be the excluded object. Doubt counts against bringing one."""
    if colour := exclusion.colour:
        is_seen = any(colour in candidates[i].colours for i in group)
        suspect = {colour} if is_seen else set(_SIMILAR_COLOURS[colour])
        group = [i for i in group if not candidates[i].colours or not suspect.isdisjoint(candidates[i].colours)]
    if exclusion.size and group:
        group = _least(group, _costs(exclusion.size, group, candidates), 1)
    if exclusion.side == "middle" and group:
        return _on_side("middle", group, candidates, 1)
    if exclusion.side and group:
        return _least(group, _costs(exclusion.side, group, candidates), 1)
    return group


def _by_landmark(
    request: Request, landmark: Landmark, fits: list[int], marks: list[int], candidates: Sequence[Candidate]
) -> list[int]:
    """Those that stand in the landmark's relation to one of `marks`; for a distance, the best of them."""
    costs = {i: _landmark_cost(landmark, i, marks, candidates) for i in fits}
    fits = [i for i in fits if math.isfinite(costs[i])]
    if landmark.relation not in ("near", "far") or request.side or request.size:
        return fits
    count_for_all = len(fits) if landmark.relation == "near" else 1
    return _least(fits, costs, request.count or count_for_all)


def _costs(quality: str, indices: list[int], candidates: Sequence[Candidate]) -> dict[int, float]:
    return {i: _MEASURES[quality](candidates[i]) for i in indices}


def _least(fits: list[int], costs: dict[int, float], count: int) -> list[int]:
    """The `count` of least cost, and any that tie with them."""
    ranked = sorted(fits, key=costs.__getitem__)
    return [i for i in ranked if costs[i] < costs[ranked[:count][-1]] + SAME_PLACE_M]


def _below_middle(fits: list[int], costs: dict[int, float]) -> list[int]:
    """Those in the lower half of the range of costs."""
    middle = (min(costs.values()) + max(costs.values())) / 2
    return [i for i in fits if costs[i] < middle + SAME_PLACE_M / 2]


def _on_side(side: str, fits: list[int], candidates: Sequence[Candidate], count: int | None) -> list[int]:
    if side == "middle":
        group = [candidates[i] for i in fits] if len(fits) > 2 else candidates
        middle = statistics.median(candidate.position[1] for candidate in group)
        return _least(fits, {i: abs(candidates[i].position[1] - middle) for i in fits}, count or 1)
    costs = _costs(side, fits, candidates)
    if side in ("left", "right") and len(fits) <= (count or 1):
        # With no rival to compare with, it must at least not be on the other side.
        centre = max(0.0, statistics.fmean(map(_MEASURES[side], candidates)))
        return [i for i in fits if costs[i] < centre + SAME_PLACE_M]
    return _least(fits, costs, count) if count else _below_middle(fits, costs)


def _landmark_cost(landmark: Landmark, index: int, marks: list[int], candidates: Sequence[Candidate]) -> float:
    """Lower for a better fit, and infinite if the object does not stand so to any landmark."""
    target, gaps = candidates[index], []
    for mark in (candidates[i] for i in marks if i != index):
        dx, dy = target.position[0] - mark.position[0], target.position[1] - mark.position[1]
        x, y = _DIRECTIONS.get(landmark.relation, (0, 0))
        if not (x or y) or x * dx + y * dy > SAME_PLACE_M:
            gaps.append(math.hypot(dx, dy) - (target.width + mark.width) / 2)
    if not gaps or (landmark.relation == "near" and min(gaps) > NEAR_M):
        return math.inf
    return -min(gaps) if landmark.relation == "far" else min(gaps)


def _told_apart(index: int, alike: list[int], name: str, candidates: Sequence[Candidate]) -> str:
    if len(alike) == 1:
        return f"the {name}"
    for quality in _MEASURES:
        if _least(alike, _costs(quality, alike, candidates), 1) == [index]:
            return f"the {name} on the {quality}" if quality in ("left", "right") else f"the {quality} {name}"
    return f"the {name} in the middle"
