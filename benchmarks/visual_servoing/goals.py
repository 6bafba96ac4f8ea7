"""The paper's laws for cups at goals other than the built-in one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from benchmarks.visual_servoing.subjects import model_of
from robot_stack.teaching.pose_banks import paper_pose_banks
from servoing.model import ServoModel
from servoing.paper.training import STEERING, train_goal
from servoing.pose_bank import Example
from servoing.symmetry import symmetry_of
from simulation.generators import generate

CUPS = 100


def training_banks(goals: Sequence[np.ndarray]) -> list[list[list[Example]]]:
    cups = [generate("cup", seed) for seed in range(CUPS)]
    return paper_pose_banks([(cup, symmetry_of(cup.vertices)) for cup in cups], goals, np.random.default_rng(0))


def model_for(goal: np.ndarray, bank: list[list[Example]], use_depth: bool, steering: float = STEERING) -> ServoModel:
    """A model whose paper's laws serve that goal, with that kind of frame only."""
    machines = train_goal(goal, bank, use_depth=use_depth, rng=np.random.default_rng(0), steering=steering)
    return replace(model_of("cup"), goal=goal, paper=((machines, machines),))
