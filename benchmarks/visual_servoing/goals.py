"""The paper's laws for cups at goals other than the built-in one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from benchmarks.visual_servoing.subjects import model_of
from robot_stack.teaching.pose_banks import pose_bank
from robot_stack.teaching.synthetic.mesh_augmentation import augment_mesh
from servoing.model import ServoModel
from servoing.paper.classifiers import ClassifierPair
from servoing.paper.training import STEERING, GoalBank, by_goal, poses_for, train_goal
from servoing.symmetry import symmetry_of
from simulation.generators import generate

CUPS = 200


def training_banks(goals: Sequence[np.ndarray]) -> list[GoalBank]:
    """For each goal, the pose bank of CUPS generated cups."""
    rng = np.random.default_rng(0)
    shapes_and_poses = []
    for cup in (generate("cup", seed) for seed in range(CUPS)):
        poses = [pose for goal in goals for pose in poses_for(goal, rng)]
        shapes_and_poses.append((augment_mesh(cup, rng), symmetry_of(cup.vertices), poses))
    return by_goal(pose_bank(shapes_and_poses))


def model_for(goal: np.ndarray, bank: GoalBank, use_depth: bool, steering: float = STEERING) -> ServoModel:
    """A model whose paper's laws serve that goal, with that kind of frame only."""
    classifiers = train_goal(goal, bank, use_depth=use_depth, rng=np.random.default_rng(0), steering=steering)
    return replace(model_of("cup"), goal=goal, paper=(ClassifierPair(classifiers, classifiers),))
