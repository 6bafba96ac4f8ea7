import pytest
from hypothesis import given
from hypothesis import strategies as st

from robot_stack import Fingers
from robot_stack.task.appearance import Reprojection
from robot_stack.task.holding import Hold, judge_hold

IN_HAND, GONE, OUT_OF_VIEW = Reprojection(90, 0, 10, 0, 0), Reprojection(5, 0, 95, 0, 0), Reprojection(0, 0, 0, 0, 0)


@pytest.mark.parametrize(
    ("at_grasp", "now", "seen", "hold"),
    [
        ((0.06, 0), (0.06, 0), OUT_OF_VIEW, Hold.HELD),
        ((0.0016, 40), (0.0016, 40), GONE, Hold.LOST),  # an empty Franka hand
        ((0.0005, 40), (0.0005, 40), IN_HAND, Hold.HELD),  # a paper cup's rim
        ((0.06, 40), (0.0016, 40), GONE, Hold.LOST),
        ((0.06, 40), (0.06, 0), GONE, Hold.LOST),
        ((0.06, 40), (0.0, 0), OUT_OF_VIEW, Hold.UNKNOWN),
    ],
)
def test_the_signals_are_weighed_together(at_grasp, now, seen, hold):
    assert judge_hold(Fingers(*at_grasp), Fingers(*now), seen) is hold


@given(st.floats(0.003, 0.08), st.sampled_from([0, 40]), st.sampled_from(["gap", "force", "camera"]), st.booleans())
def test_no_one_signal_that_drops_out_lets_the_fingers_open(gap, force, dropped, in_view):
    now = Fingers(0 if dropped == "gap" else gap, 0 if dropped == "force" else force)
    seen = GONE if dropped == "camera" else IN_HAND if in_view else OUT_OF_VIEW
    assert judge_hold(Fingers(gap, force), now, seen) is not Hold.LOST
