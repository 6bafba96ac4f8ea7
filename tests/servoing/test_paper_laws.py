from dataclasses import replace
from itertools import cycle, groupby

import numpy as np
import pytest

from robot_stack.scoring.servo_runs import Flight, RunConditions, fly, law_of, plan
from servoing.control import Step
from servoing.goal_image import GoalImageLaw
from servoing.model import make_controller
from servoing.paper.controller import PaperController
from servoing.paper.glyphs import soft_glyph
from servoing.poses import displaced, turned
from simulation.generators import generate

pytestmark = pytest.mark.filterwarnings("error")
LAWS = ["linear", "kernel", "exemplar"]
SMALL = RunConditions(size=(200, 150), max_steps=120)


@pytest.mark.parametrize("law", LAWS)
def test_the_gradient_matches_finite_differences(law, model, flight):
    classifiers = model.paper[0].with_depth
    cost = classifiers.cost_of(law).cost
    glyph = soft_glyph(classifiers.canvas.pog(flight.view(displaced(model.goal, [0, 0, 0], [0.02, 0, 0])))).ravel()
    glyph, step = glyph.astype(float), 1e-3 * np.random.default_rng(0).normal(size=glyph.size)
    assert cost(glyph)[1] @ step == pytest.approx((cost(glyph + step)[0] - cost(glyph - step)[0]) / 2, rel=0.01)


@pytest.mark.parametrize("law", LAWS)
def test_near_the_goal_the_cost_falls_and_the_camera_arrives(law, model, cups):
    runs = list(fly(law_of(model, law), plan(model, cups, "basin", 2, SMALL), jobs=1))
    for run in runs:
        scores = np.array([step.score for step in run.steps])
        assert scores[-1] < min(scores[0], 0)
        assert (scores[8:] - scores[:-8]).max() < 0.1 * np.ptp(scores)
        assert not run.steps[-1].twist.any()
    assert (np.mean([run.error[:2] for run in runs], axis=0) < [0.025, 10]).all()


def with_gain(model, factor):
    pair = model.paper[0]
    classifiers = replace(pair.with_depth, curvature=pair.with_depth.curvature / factor)
    return replace(model, paper=(pair._replace(with_depth=classifiers),))


@pytest.fixture
def flipped(model):
    """The model with the sign of the paper's laws reversed."""
    return with_gain(model, -1)


def test_with_its_gradient_flipped_a_law_leaves_the_goal(model, flipped, cups):
    (run,) = fly(law_of(flipped, "linear"), plan(model, cups, "basin", 1, replace(SMALL, max_steps=25)))
    assert run.error.translation > run.error_at(0).translation
    assert not run.arrived
    assert {step.law for step in run.steps} == {"linear"}


def test_when_a_law_strays_the_steps_that_arrive_are_named_the_cascades(model, flipped, cups):
    (run,) = fly(law_of(flipped, "linear", handover=True), plan(model, cups, "basin", 1, SMALL))
    assert run.arrived
    assert [law for law, _ in groupby(step.law for step in run.steps)] == ["cascade", "linear"] * 2 + ["cascade"]


def test_the_cascade_takes_back_from_a_law_that_hunts_for_ever(model, cups, monkeypatch):
    swings = cycle([1, -1])
    monkeypatch.setattr(PaperController, "step", lambda *_: Step(next(swings) * np.eye(6)[0] / 100, law="linear"))
    (run,) = fly(law_of(model, "linear", handover=True), plan(model, cups, "basin", 1, replace(SMALL, dt=0.2)))
    assert run.arrived
    assert [law for law, _ in groupby(step.law for step in run.steps)] == ["cascade", "linear", "cascade"]


@pytest.mark.parametrize("law", LAWS)
def test_a_law_arrives_on_slow_and_late_frames(law, model, cups):
    (run,) = fly(law_of(model, law), plan(model, cups, "basin", 1, replace(SMALL, dt=0.25, delay=1, max_steps=30)))
    assert run.arrived
    assert run.within(0.0125, 5)


def test_the_cascade_hands_over_within_the_basin_of_any_goal(model, cups):
    controller = make_controller(model, "exemplar", handover=True)
    goal = controller.goals[2]
    controller.reset(goal)
    with Flight(cups[1], SMALL) as flight:
        run = flight.run(controller, displaced(turned(goal, 1.5), [0, 0, 0], [0.05, 0, 0.1]), goal, seed=0)
    assert (run.arrived, controller.handed_over, run.within(0.025, 10)) == (True, True, True)
    assert (run.steps[0].law, run.steps[-1].law) == ("cascade", "exemplar")


def test_a_law_refuses_a_goal_that_it_was_not_trained_for(model):
    with pytest.raises(ValueError, match=r"controller\.goals"):
        make_controller(model, "linear").reset(turned(model.goal, 0.2))


def test_a_law_does_not_arrive_at_another_kind_of_object(model, cups):
    can = replace(cups[0], shape=generate("can", 1_000_000))
    (run,) = fly(law_of(model, "linear"), plan(model, [can], "basin", 1, replace(SMALL, max_steps=80)))
    assert not run.arrived


@pytest.mark.parametrize("conditions", [RunConditions(), RunConditions(dt=0.25, delay=1)])
def test_pog_servoing_finds_the_same_instances_picture(conditions, model, cups):
    start = displaced(model.goal, np.radians([12.5, -8.4, -15.5]), [0.05, 0.02, 0.05])  # the paper's
    with Flight(cups[0], conditions) as flight:
        run = flight.run(GoalImageLaw(flight.view(model.goal)), start, model.goal, seed=0)
    assert run.arrived
    assert run.within(0.005, 3)
