"""Printed labels laid on clutter by known homographies."""

from functools import cache

import cv2
import numpy as np

from recognition.image.backgrounds import dead_leaves
from recognition.sift.model import SiftModel
from simulation.textures import label

SIDE = 200
SQUARE = np.float32([[0, 0], [SIDE, 0], [SIDE, SIDE], [0, SIDE]])
SLANTED = np.float32([[70, 50], [230, 80], [215, 230], [50, 250]])
BESIDE = np.float32([[440, 70], [430, 240], [270, 235], [280, 60]])  # a quarter turn


@cache
def printed(seed, ground=(200, 40, 30)):
    return cv2.resize(label(np.random.default_rng(seed), ground), (SIDE, SIDE), interpolation=cv2.INTER_AREA)


def recoloured(picture):
    """The same print in another flavour: red and blue change places."""
    return picture[..., ::-1].copy()


def model_of(*pictures):
    return SiftModel.learn(pictures, [np.ones(picture.shape[:2], bool) for picture in pictures])


def scene_with(*placed, seed=0):
    """A scene with each (picture, corners), and the true mask of each."""
    scene, masks = dead_leaves(np.random.default_rng(seed), (480, 300)), []
    for picture, corners in placed:
        warp = cv2.getPerspectiveTransform(SQUARE, corners)
        masks.append(cv2.warpPerspective(np.ones((SIDE, SIDE), np.uint8), warp, (480, 300), flags=0) > 0)
        scene[masks[-1]] = cv2.warpPerspective(picture, warp, (480, 300))[masks[-1]]
    return scene, masks


def overlap(a, b):
    return (a & b).sum() / (a | b).sum()
