"""Dense registration of a scene to a reference, geometric and radiometric, so that what is left over is a change."""

from typing import NamedTuple

import cv2
import numpy as np

from recognition.arrays import Floats, Mask, Rgb
from recognition.image import colour
from recognition.sift.homography import Homography, is_plausible
from recognition.sift.model import Reference
from recognition.sift.verification import PhotometricVerifier, correlate, match_levels

# Lengths are in pixels of the thumbnail, in which the object is about 128 px across.
REFINEMENTS = 2  # times that the homography is refitted to the optical flow
FLOW_GRID = np.s_[2::5, 2::5]  # the pixels whose flow it is fitted to
MIN_FLOW_POINTS = 20
FLOW_TOLERANCE = 2.0  # px, for RANSAC
CONVERGED = 1.0  # px within which most of the flow lies once the homography is right
FLOW_REACH = (25, 25)  # px over which the flow of matched texture is carried into what does not match
FLOW_SMOOTHING = (11, 11)  # px; the flow may follow a curved surface, but not bend one letter into another
BASE_BLUR = 0.7  # px; hides noise and interpolation
BLURS = (0.7, 1.2, 1.8, 2.6, 3.6)  # px; standard deviations that are tried along each axis

# Rows: luminance, red-green and yellow-blue.
OPPONENT = np.array([[1 / 3, 1 / 3, 1 / 3], [0.5, -0.5, 0], [0.29, 0.29, -0.58]], np.float32)
SAMPLES = np.s_[1::3, 1::3]  # the pixels that the radiometric model is fitted to
UNMATCHED_WEIGHT = 0.03  # of a pixel far from matched texture, in that fit
GAMMAS = (1.0, 0.5, 0.7, 1.4, 2.0, 2.8)  # between the tone curves of two cameras
ROBUST_ROUNDS = 2  # of iteratively reweighted least squares
OUTLIER = 18.0  # grey levels of residual, at the reference's contrast, at which a pixel's weight is halved
RIDGE = np.array([30, 300, 300, 150, 0], np.float32)  # grey levels² that hold each input's coefficients to the prior
SHADING_SIGMA = 5.0  # samples; light varies no faster than this
DARK = 20.0  # grey levels added before a ratio is taken


class Registration(NamedTuple):
    """A reference and a scene, in the thumbnail's pixels.

    Attributes:
        reference: (h, w, 3) its colours, with the blur and the gamma of the scene.
        scene: (h, w, 3) its colours, warped onto the reference.
        predicted: (h, w, 3) the reference in `OPPONENT` colours, under the scene's light and camera.
        observed: (h, w, 3) the scene in `OPPONENT` colours. Both are scaled to the reference's contrast.
        visible: The object's pixels that are in view.
        matched: (h, w) from 0 to 1, texture that the scene repeats.
        flow: (h, w) px by which the surface departs from a homography.
        blur: (2,) px by which the reference was blurred in x and y; negative if the scene was.
    """

    reference: Floats
    scene: Floats
    predicted: Floats
    observed: Floats
    visible: Mask
    matched: Floats
    flow: Floats
    blur: tuple[float, ...]


def register(verifier: PhotometricVerifier, reference: Reference, homography: Homography) -> Registration | None:
    """Align a scene with a reference, starting from a homography. None if too little of the object is in view."""
    flow_method = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    flow_method.setFinestScale(1)
    flow_method.setPatchSize(8)
    flow_method.setPatchStride(4)
    grid = np.dstack(np.meshgrid(*(np.arange(side, dtype=np.float32) for side in reference.mask.shape[::-1])))
    expected = _smooth(colour.contrast_grey(reference.rgb))
    for refinements_left in range(REFINEMENTS, -1, -1):
        seen, visible = verifier.rectify(reference, homography)
        if not visible.any():
            return None
        found = np.clip(match_levels(_smooth(colour.contrast_grey(seen)), expected, visible), 0, 255)
        flow = flow_method.calc(np.where(visible, expected, found).astype(np.uint8), found.astype(np.uint8), None)
        flow = cv2.blur(flow, FLOW_SMOOTHING)
        texture, matching = correlate(expected, _warp(found, grid + flow), visible)
        matched = texture * matching * visible
        if not refinements_left:
            break
        refined = _refit(homography, grid, flow, matched)
        if refined is None or not is_plausible(refined, visible.shape):
            break
        homography = refined
    flow = _inpaint_flow(flow, matched)

    ours, theirs = _smooth(reference.rgb), _smooth(_warp(seen, grid + flow))
    if verifier.is_grey or colour.is_grey(reference.rgb):
        ours, theirs = (
            cv2.cvtColor(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB) for rgb in (ours, theirs)
        )
    ours, theirs, blur = _match_blur(ours, theirs, matched)
    trust = ((cv2.blur(matched, (15, 15)) + UNMATCHED_WEIGHT) * visible)[SAMPLES] + 1e-6
    ours = _match_gamma(ours, theirs, trust)
    predicted, observed = _match_light(ours, theirs, trust)
    departure = cv2.magnitude(*cv2.split(flow))
    return Registration(ours, theirs, predicted, observed, visible, matched, departure, blur)


def _smooth(image: Rgb) -> Floats:
    return cv2.GaussianBlur(image.astype(np.float32), (0, 0), BASE_BLUR)


def _warp(image: np.ndarray, places: Floats) -> np.ndarray:
    return cv2.remap(image, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _refit(homography: Homography, grid: Floats, flow: Floats, matched: Floats) -> Homography | None:
    """The homography that the flow of the matched texture implies; None if there is too little of either."""
    trusted = matched[FLOW_GRID] > 0.5
    if np.count_nonzero(trusted) < MIN_FLOW_POINTS:
        return None
    points = grid[FLOW_GRID][trusted]
    if np.quantile(np.linalg.norm(flow[FLOW_GRID][trusted], axis=1), 0.8) < CONVERGED:
        return None
    update, _ = cv2.findHomography(points, points + flow[FLOW_GRID][trusted], cv2.RANSAC, FLOW_TOLERANCE, maxIters=50)
    return None if update is None else homography @ update


def _inpaint_flow(flow: Floats, matched: Floats) -> Floats:
    """Keep the flow of matched texture, and interpolate the rest, which would bend a change towards the reference."""
    trust = cv2.merge([cv2.blur(matched, FLOW_SMOOTHING) ** 2] * 2)
    interpolated = cv2.blur(flow * trust, FLOW_REACH) / (cv2.blur(trust, FLOW_REACH) + 0.002)
    return interpolated + np.minimum(3 * trust, 1) * (flow - interpolated)


def _match_blur(ours: Floats, theirs: Floats, matched: Floats) -> tuple[Floats, Floats, tuple[float, ...]]:
    """Blur the sharper of two colour images along each axis, for as long as their gradients correlate better."""
    pair, blurs = [ours, theirs], []
    for along in ((1, 0), (0, 1)):
        slopes = [cv2.Sobel(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), -1, *along) for rgb in pair]
        best, chosen, sharper = _cosine(slopes[0], slopes[1], matched), 0.0, 0
        for side in (0, 1):
            for sigma in BLURS:
                likeness = _cosine(_blur_along(slopes[side], sigma, along), slopes[1 - side], matched)
                if likeness <= best:
                    break
                best, chosen, sharper = likeness, sigma, side
        if chosen:
            pair[sharper] = _blur_along(pair[sharper], chosen, along)
        blurs.append(-chosen if sharper else chosen)
    return pair[0], pair[1], tuple(blurs)


def _blur_along(image: Floats, sigma: float, along: tuple[int, int]) -> Floats:
    reach = round(2.5 * sigma)
    return cv2.GaussianBlur(image, [2 * reach * step + 1 for step in along], sigma)


def _cosine(a: Floats, b: Floats, weight: Floats) -> float:
    weighted = a * weight
    return float(np.vdot(weighted, b) / np.sqrt(np.vdot(weighted, a) * np.vdot(b * weight, b) + 1))


def _match_gamma(ours: Floats, theirs: Floats, trust: Floats) -> Floats:
    """The reference under the one of `GAMMAS` at which each of its channels best predicts the scene's."""
    weight = trust.ravel() / trust.sum()
    x, y = ours[SAMPLES].reshape(-1, 3) / 255, theirs[SAMPLES].reshape(-1, 3)
    y = y - weight @ y

    def explained(gamma: float) -> float:
        curved = x**gamma
        curved -= weight @ curved
        return float(np.sum((weight @ (curved * y)) ** 2 / (weight @ curved**2 + 1e-4)))

    return 255 * cv2.pow(ours / 255, max(GAMMAS, key=explained))


def _match_light(ours: Floats, theirs: Floats, trust: Floats) -> tuple[Floats, Floats]:
    """Predict the scene from the reference by one colour transform and smooth shading, fitted robustly.

    Returns:
        The prediction and the scene, in `OPPONENT` colours at the reference's contrast.
    """
    ours, theirs = cv2.transform(ours, OPPONENT), cv2.transform(theirs, OPPONENT)
    tone = (ours[..., 0] - 128) ** 2 / 128  # lets the transform bend, as a tone curve does
    inputs = np.dstack([ours, tone, np.ones_like(tone)])
    x, y = inputs[SAMPLES].reshape(-1, 5), theirs[SAMPLES]
    weight, shading = trust, np.ones_like(trust)
    for _ in range(ROBUST_ROUNDS):
        transform, contrast = _fit_transform(x, (y / shading[..., None]).reshape(-1, 3), weight.ravel())
        unshaded = (x @ transform).reshape(y.shape)
        lit, unlit = (cv2.GaussianBlur(weight * (each[..., 0] + DARK), (0, 0), SHADING_SIGMA) for each in (y, unshaded))
        shading = np.clip(lit / np.maximum(unlit, 1e-6), 1 / colour.MOST_SHADE, colour.MOST_SHADE)
        residual = np.linalg.norm(y - unshaded * shading[..., None], axis=2) / contrast
        weight = trust / (1 + (residual / OUTLIER) ** 2)
    shading = cv2.resize(shading, tone.shape[::-1])[..., None]
    return inputs @ (transform / contrast) * shading, theirs / contrast


def _fit_transform(x: Floats, y: Floats, weight: Floats) -> tuple[Floats, float]:
    """(5, 3) ridge regression from (n, 5) inputs to (n, 3) colours, towards a change of contrast and saturation."""
    weight = weight / weight.sum()
    spreads = [weight @ (colours - weight @ colours) ** 2 + 9 for colours in (x[:, :3], y)]
    contrast = float(np.sqrt(spreads[1][0] / spreads[0][0]))
    saturation = np.clip(np.sqrt(spreads[1][1:].sum() / spreads[0][1:].sum()) / contrast, 0.3, 1.5)
    prior = np.eye(5, 3) * contrast * [1, saturation, saturation]
    weighted = x.T * weight
    transform = np.linalg.solve(weighted @ x + np.diag(RIDGE), weighted @ y + RIDGE[:, None] * prior)
    return transform.astype(np.float32), contrast
