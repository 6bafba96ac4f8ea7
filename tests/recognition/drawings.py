"""Two drawn classes, whose members differ in colour and proportions, on clutter."""

import cv2
import numpy as np

from recognition.image.backgrounds import dead_leaves, shaded


def draw(canvas, kind, box, rng):
    """Draw a "wheel" or a "house" that fills the box, and return its mask."""
    x, y, side, _ = box
    mask, marks = np.zeros((2, *canvas.shape[:2]), np.uint8)

    def at(*points):
        return np.int32(np.array(points) * side + (x, y))

    if kind == "wheel":
        cv2.circle(mask, at(0.5, 0.5), side // 2, 1, cv2.FILLED)
        cv2.circle(marks, at(0.5, 0.5), int(side * rng.uniform(0.36, 0.42)), 1, max(side // 16, 1))
        for angle in np.arange(4) * np.pi / 4 + rng.normal(0, 0.05):
            reach = 0.38 * np.array([np.cos(angle), np.sin(angle)])
            cv2.line(marks, at(*(0.5 - reach)), at(*(0.5 + reach)), 1, max(side // 30, 1))
    else:
        eaves = rng.uniform(0.35, 0.45)
        cv2.fillPoly(mask, [at((0.5, 0), (1, eaves), (1, 1), (0, 1), (0, eaves))], 1)
        for left in (0.15, 0.6):
            cv2.rectangle(marks, at(left, 0.55), at(left + 0.25, rng.uniform(0.75, 0.9)), 1, cv2.FILLED)
    canvas[mask > 0] = rng.permutation([255, rng.integers(120, 255), 20])
    canvas[marks > 0] = rng.integers(0, 40, 3)
    return mask > 0


def photos(kind, count, seed):
    """Close-ups on dim backdrops."""
    rng = np.random.default_rng(seed)
    pictures = [shaded(rng, (128, 128)) // 3 + 50 for _ in range(count)]
    for picture in pictures:
        side = int(rng.integers(92, 108))
        draw(picture, kind, (*rng.integers(8, 121 - side, 2), side, side), rng)
    return pictures


def room(seed, *placed):
    """Clutter with each (kind, box) drawn on it, and their masks."""
    rng = np.random.default_rng(seed)
    canvas = dead_leaves(rng, (480, 360)) // 2 + 40
    return canvas, [draw(canvas, kind, box, rng) for kind, box in placed]
