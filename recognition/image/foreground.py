"""The object that a teaching photo shows, told from its surroundings by colour."""

import cv2
import numpy as np

PLAIN_SIDE = 320  # px at which a plain backdrop is removed
CUT_SIDE = 112  # px at which GrabCut runs; its time grows with the pixels
PLAIN_SPREAD = 3.0  # Lab units within which most of a plain backdrop's border lies
BLACK = 15.0  # Lab lightness
SMALLEST = 0.01  # of the picture; less than this is a speck, and the picture is all object
PIECE = 0.15  # of the largest piece, from which another piece is part of the object
CAMERA_RATIOS = (1, 5 / 4, 4 / 3, 3 / 2, 16 / 9, 2, 19.5 / 9, 20 / 9)


def object_mask(rgb: np.ndarray) -> np.ndarray:
    """(height, width) bool mask of the main object; all true if nothing stands out."""
    inner = _inside_frame(rgb)
    pieces = _pieces(rgb[inner])
    mask = np.zeros(rgb.shape[:2], bool)
    mask[inner] = _enlarged(_main(pieces), rgb[inner]) if pieces.mean() >= SMALLEST else True
    return mask


def reference_mask(rgb: np.ndarray) -> np.ndarray:
    """As `object_mask`, for a printed object, whose print may have its surroundings' colours.

    A picture with no plain backdrop and without a camera's proportions has been cropped to its
    object, as the scan of a cover is, and is all object.
    """
    plain = _is_plain(_lab(rgb, PLAIN_SIDE))
    if not plain and not _has_camera_proportions(rgb):
        return _everything(rgb)
    pieces = _pieces(rgb)
    main = _main(pieces)
    if plain:
        specks_removed = cv2.morphologyEx(pieces, cv2.MORPH_OPEN, np.ones((2, 2)))
        if np.count_nonzero(specks_removed > main) < 0.05 * main.sum():
            return _enlarged(main, rgb)
        main = specks_removed  # print on a ground of the backdrop's colour
    if main.any():
        cv2.fillConvexPoly(main, cv2.convexHull(cv2.findNonZero(main)), 1)
    return _enlarged(main, rgb)


def _inside_frame(rgb: np.ndarray) -> tuple[slice, slice]:
    """The picture within a slide's black mount or a film's bars; all of it if it has none."""
    lab = _lab(rgb, PLAIN_SIDE)
    if _is_plain(lab) and _backdrop(lab)[0][0] < BLACK and (main := _main(_pieces(rgb))).any():
        x, y, width, height = cv2.boundingRect(main)
        if main.sum() > 0.95 * width * height and width * height > 0.7 * main.size:
            scale, blur = max(rgb.shape[:2]) / PLAIN_SIDE, 0.02 * PLAIN_SIDE
            left, top = (int((edge + blur) * scale) for edge in (x, y))
            right, bottom = (int((edge - blur) * scale) for edge in (x + width, y + height))
            if right > left and bottom > top:
                return np.s_[top:bottom, left:right]
    return np.s_[:, :]


def _has_camera_proportions(rgb: np.ndarray) -> bool:
    short, long = sorted(rgb.shape[:2])
    return any(abs(long / ratio - short) < max(0.6, 0.005 * short - 2) for ratio in CAMERA_RATIOS)


def _pieces(rgb: np.ndarray) -> np.ndarray:
    lab = _lab(rgb, PLAIN_SIDE)
    if _is_plain(lab):
        backdrop, spread = _backdrop(lab)
        differs = np.linalg.norm(cv2.medianBlur(lab, 3) - backdrop, axis=2) > 2.5 + 4 * spread
        return cv2.morphologyEx(differs.astype(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 3)))
    small = _resized(rgb, CUT_SIDE)
    cut = _cut(small, sure=0)
    # An object in its surroundings' colours is not worth an outline to GrabCut, unless its middle is given.
    return cut if cut.mean() >= 3 * SMALLEST else _cut(small, sure=0.25)


def _cut(rgb: np.ndarray, sure: float) -> np.ndarray:
    """GrabCut, from the border as background and the middle, `sure` of the picture across, as object."""
    labels = np.full(rgb.shape[:2], cv2.GC_BGD, np.uint8)
    labels[1:-1, 1:-1] = cv2.GC_PR_BGD
    size = np.array(labels.shape[::-1], float)
    cv2.ellipse(labels, (size / 2, 0.85 * size, 0), cv2.GC_PR_FGD, cv2.FILLED)
    if sure:
        cv2.ellipse(labels, (size / 2, sure * size, 0), cv2.GC_FGD, cv2.FILLED)
    cv2.setRNGSeed(0)
    cv2.grabCut(rgb, labels, (0, 0, 0, 0), *np.zeros((2, 1, 65)), 3, cv2.GC_INIT_WITH_MASK)
    return np.isin(labels, (cv2.GC_FGD, cv2.GC_PR_FGD)).astype(np.uint8)


def _main(pieces: np.ndarray) -> np.ndarray:
    """The large pieces, with their holes filled: a label may have the backdrop's colour."""
    outlines, _ = cv2.findContours(pieces, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    areas = [cv2.contourArea(outline) for outline in outlines]
    large = [o for o, area in zip(outlines, areas, strict=True) if area >= PIECE * max(areas)]
    return cv2.drawContours(np.zeros_like(pieces), large, -1, 1, cv2.FILLED)


def _backdrop(lab: np.ndarray) -> tuple[np.ndarray, float]:
    """The border's colour, and the distance from it within which two thirds of the border lie."""
    border = np.concatenate([lab[0], lab[-1], lab[:, 0], lab[:, -1]])
    colour = np.median(border, axis=0)
    return colour, float(np.quantile(np.linalg.norm(border - colour, axis=1), 2 / 3))


def _is_plain(lab: np.ndarray) -> bool:
    return _backdrop(lab)[1] < PLAIN_SPREAD


def _lab(rgb: np.ndarray, side: int) -> np.ndarray:
    return cv2.cvtColor(_resized(rgb, side).astype(np.float32) / 255, cv2.COLOR_RGB2Lab)


def _resized(rgb: np.ndarray, side: int) -> np.ndarray:
    size = [max(round(n * side / max(rgb.shape[:2])), 16) for n in rgb.shape[1::-1]]
    return cv2.resize(rgb, size, interpolation=cv2.INTER_AREA)


def _enlarged(mask: np.ndarray, rgb: np.ndarray) -> np.ndarray:
    large = cv2.resize(mask * 255, rgb.shape[1::-1], interpolation=cv2.INTER_LINEAR) > 127
    return large if large.any() else _everything(rgb)


def _everything(rgb: np.ndarray) -> np.ndarray:
    return np.ones(rgb.shape[:2], bool)
