"""Table 1 of Mansur and Kuno: from an object's category and the request to a method."""

from typing import NamedTuple

METHODS = ("sift", "gabor", "intensity")
CATEGORIES = {
    1: "plain",
    2: "textures differ",
    3: "one texture, wide grey histogram",
    4: "one texture, narrow grey histogram",
}


class Route(NamedTuple):
    """One of the paper's eight cases, and the method that serves it."""

    case: int
    method: str


_CLASS = {1: Route(1, "gabor"), 2: Route(4, "gabor"), 3: Route(6, "intensity"), 4: Route(8, "gabor")}
_SPECIFIC = {1: Route(1, "gabor"), 2: Route(2, "sift"), 3: Route(5, "sift"), 4: Route(7, "sift")}


def route(category: int, specific: bool, textured: bool = True) -> Route:
    """The route for a class or a specific object; `textured` matters to a specific object of category 2 alone."""
    if category not in CATEGORIES:
        raise ValueError(f"There is no category {category}: they are 1 to 4.")
    if specific and category == 2 and not textured:
        return Route(3, "gabor")
    return (_SPECIFIC if specific else _CLASS)[category]
