"""What the cascade has learned about one category."""

from dataclasses import dataclass

from servoing.arrays import Pose
from servoing.cascade.pose_estimator import Cascade
from servoing.poses import goal_ring


@dataclass(frozen=True, eq=False)
class CascadeModel:
    """A category's goal and its pose estimators.

    Attributes:
        goal: 4x4 `camera_from_object`.
        symmetry_deg: the least among the category's members; 0 if all are round.
        radius: the members' usual bounding-sphere radius in metres, which gives the scale when there is no depth.
        with_depth, without_depth: the estimators on point clouds and on images. They serve every goal of the ring.
    """

    goal: Pose
    symmetry_deg: int
    radius: float
    with_depth: Cascade
    without_depth: Cascade

    @property
    def goals(self) -> list[Pose]:
        """The goal, and its copies round the object's vertical axis."""
        return goal_ring(self.goal)
