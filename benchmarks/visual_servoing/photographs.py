"""Servoing on real photographs, each taken as a flat picture that the camera moves before."""

from pathlib import Path

import cv2
import numpy as np

from robot_stack.files.images import read_picture
from robot_stack.scoring.servo_runs import DT
from servoing.control import MOVING, Law
from servoing.poses import displaced, moved, orbit_pose, pose_of
from servoing.view import View
from simulation.camera import pinhole

ETH80_GOAL = orbit_pose(0.3, elevation_deg=45, azimuth_deg=180)  # from where the "045-180" photos were taken
PHOTO_WIDTH = 0.17  # metres, which makes the cups life-sized
RIM_RISE = 0.023  # metres from the middle of a photo up to the rim, at which the goal looks
SIZE = (320, 240)
STEPS = 120


def view_of(photo: Path, camera_from_photo: np.ndarray) -> View:
    """The photo and its mask as the camera sees them from a 4x4 pose."""
    rgb = read_picture(photo)
    mask = read_picture(photo.parents[1] / "masks" / photo.name)[..., 0]
    pixel = PHOTO_WIDTH / rgb.shape[1]
    camera_matrix = pinhole(*SIZE)
    metres = [[pixel, 0, -pixel * rgb.shape[1] / 2], [0, pixel, -pixel * rgb.shape[0] / 2], [0, 0, 1]]
    homography = camera_matrix @ camera_from_photo[:3, [0, 1, 3]] @ metres
    rgb, mask = (cv2.warpPerspective(image, homography, SIZE) for image in (rgb, mask))
    return View(rgb, mask > 127, camera_matrix)


def servo_on(photo: Path, law: Law, rng: np.random.Generator) -> tuple[View, View]:
    """The first and the last view of a run from 5 cm away, with 15° of roll."""
    direction = rng.normal(size=3)
    square_on = pose_of(np.eye(3), [0, RIM_RISE, ETH80_GOAL[2, 3]])
    pose = displaced(square_on, [0, 0, np.radians(rng.choice([-15, 15]))], 0.05 * direction / np.linalg.norm(direction))
    first = view = view_of(photo, pose)
    for _ in range(STEPS):
        step = law.step(*view, dt=DT)
        if step.reason != MOVING:
            break
        pose = moved(pose, step.twist, DT)
        view = view_of(photo, pose)
    return first, view
