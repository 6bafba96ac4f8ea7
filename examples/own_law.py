"""A control law of your own: image-based servoing to the category's mean POG at the goal.

    robot-stack servo cup --law examples.own_law:MeanGlyphLaw --law kernel --starts basin

A factory takes the category's `ServoModel` and returns anything with `reset` and `step`. This one renders a small pose
bank, and needs depth, as its POG is of projections of the point cloud. It takes some of an odd shape for a tilt,
which is what the paper's classifiers are for.
"""

import numpy as np

from robot_stack.teaching.pose_banks import pose_bank
from servoing.control import NO_OBJECT, Step, stable_gain
from servoing.interaction import damped_twist, image_interaction
from servoing.model import ServoModel
from servoing.paper.glyphs import soft_glyph
from servoing.paper.plans import Plans
from servoing.view import object_view
from simulation.generators import generate

CUPS = 8
GAIN = 5.0  # 1/s
DAMPING = 0.003  # mu
STILL = 0.002  # m/s and rad/s
SMOOTHING = 1 / 8  # weight of the newest twist in the mean by which it stops


class MeanGlyphLaw:
    """Levenberg-Marquardt on the difference between each frame's glyph image and the mean one."""

    def __init__(self, model: ServoModel) -> None:
        self.goals = [model.goal]
        bank = pose_bank([(generate("cup", seed), 360, self.goals) for seed in range(CUPS)], jobs=1)
        views = [examples[0].view for examples in bank]
        self.canvas = Plans.around(views, model.goal)
        self.desired = np.mean([soft_glyph(self.canvas.pog(view)) for view in views], axis=0)

    def reset(self, goal: np.ndarray | None = None) -> None:
        self.mean_twist = np.ones(6)

    def step(self, rgb, mask, camera_matrix, depth=None, dt=1 / 30) -> Step:
        view = object_view(rgb, mask, camera_matrix, depth)
        if view is None:
            return Step(np.zeros(6), reason=NO_OBJECT)
        glyph = soft_glyph(self.canvas.pog(view))
        error = (glyph - self.desired).ravel()
        interaction = image_interaction(glyph, self.canvas.flow)
        twist = stable_gain(GAIN, dt) * damped_twist(interaction, error, DAMPING)
        self.mean_twist += SMOOTHING * (twist - self.mean_twist)
        done = bool(np.abs(self.mean_twist).max() < STILL)
        return Step(np.zeros(6) if done else twist, done, score=float(error @ error))
