import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import servoing
import simulation
from robot_stack import Library
from robot_stack.scoring.servo_results import generated_subjects
from robot_stack.scoring.servo_runs import Flight, RunConditions, fly, law_of, plan
from servoing.cascade.kernel_model import ReducedSetSvm
from servoing.cascade.kernel_training import fit_classifier, fit_regression
from servoing.cascade.pose_estimator import PoseEstimate
from servoing.cascade.pose_filter import PoseFilter
from servoing.control import Limits
from servoing.model import LAWS, make_controller
from servoing.poses import displaced, pose_error, turned
from simulation.studio import Studio

pytestmark = pytest.mark.filterwarnings("error")
SMALL = RunConditions(size=(240, 180))


def subject(kind, symmetry_deg):
    category = Library.builtin().servo_model(kind).symmetry_deg
    return next(one for one in generated_subjects(kind, 60, category) if one.symmetry_deg == symmetry_deg)


def test_kernel_models_learn_a_known_function_among_idle_features_and_read_back_alike():
    rng = np.random.default_rng(0)
    features = rng.uniform(-1, 1, (1300, 20)).astype(np.float32)
    targets = np.column_stack([np.sin(2 * features[:, 0]), features[:, 1] * features[:, 2]])
    regression = fit_regression(features[:1000], targets[:1000], rng)
    assert np.abs(regression(features[1000:]) - targets[1000:]).mean() < 0.03
    np.testing.assert_allclose(
        ReducedSetSvm.from_arrays(regression.to_arrays())(features), regression(features), atol=1e-3
    )
    labels = np.sign(np.hypot(*features.T[:2]) - 0.8)
    classifier = fit_classifier(features[:1000], labels[:1000], rng)
    assert np.mean(np.sign(classifier(features[1000:])[:, 0]) == labels[1000:]) > 0.9


@pytest.mark.parametrize(
    ("kind", "symmetry_deg"), [("cup", 360), ("bottle", 180), ("can", 0), ("bowl", 0), ("box", 180)]
)
def test_it_arrives_from_afar_within_its_limits_with_the_object_in_view(kind, symmetry_deg):
    model = Library.builtin().servo_model(kind)
    (run,) = fly(law_of(model), plan(model, [subject(kind, symmetry_deg)], "far", 1, SMALL, seed=3))
    assert run.arrived
    assert run.within(0.0125, 5)
    twists, limits = np.array([np.zeros(6)] + [step.twist for step in run.steps]).reshape(-1, 2, 3), Limits()
    assert not twists[-1].any()
    assert (np.linalg.norm(twists, axis=2) < np.add([limits.speed, limits.turn_rate], 1e-9)).all()
    assert (30 * np.linalg.norm(np.diff(twists, axis=0), axis=2) < [1.501, 6.001]).all()
    assert all(np.abs(pose[:2, 3]).max() < 0.5 * pose[2, 3] for pose in run.poses)


def test_with_its_twist_flipped_it_does_not_arrive(model, cups):
    class Flipped:
        def step(self, *frame, dt):
            step = controller.step(*frame, dt=dt)
            return replace(step, twist=-step.twist)

    controller = make_controller(model)
    (run,) = fly(lambda _: Flipped(), plan(model, cups, "basin", 1, replace(SMALL, max_steps=30)), jobs=1)
    assert not run.arrived
    assert not run.within(0.05, 20)


@pytest.mark.parametrize(
    "change", [{"use_depth": False}, {"harsh": True}, {"delay": 3}, {"dt": 0.02}, {"dt": 0.25, "delay": 1}]
)
def test_it_arrives_without_depth_with_poor_masks_and_with_late_quick_or_slow_frames(change, model, cups):
    (run,) = fly(law_of(model), plan(model, cups, "near", 1, RunConditions(**change)))
    assert run.arrived
    assert run.within(0.025, 10)


def test_it_moves_to_look_for_a_hidden_handle(model, flight):
    class HandleHidden:
        """By something that stands to the cup's right."""

        def step(self, rgb, mask, *rest, dt):
            mask = mask & (np.arange(320) < 160 + 0.8 * (160 - np.flatnonzero(mask.any(axis=0))[0]))
            steps.append(controller.step(rgb, mask, *rest, dt=dt))
            seen.append(controller.seen_symmetry_deg)
            return steps[-1]

    controller, steps, seen = make_controller(model), [], []
    run = flight.run(HandleHidden(), turned(model.goal, 0.3), model.goal, seed=0)
    assert seen[0] == 0
    assert run.arrived
    assert run.within(0.0125, 8)


def test_a_glimpse_of_a_handle_neither_ends_the_look_nor_overrules_a_clear_view(model):
    def seen(yaw, confidence):
        return PoseEstimate(turned(model.goal, yaw), 360, confidence, -1.0)

    pose_filter = PoseFilter(seen(0.4, 0.45), model.goal)
    for yaw, confidence, believed, is_reliable in ((0.4, 0.45, 0.4, False), (0, 1, 0, True), (2, 0.45, 0, True)):
        for _ in range(20):
            pose_filter.update(seen(yaw, confidence))
        assert pose_error(pose_filter.pose, turned(model.goal, believed)).rotation_deg < 1
        assert pose_filter.is_yaw_reliable == is_reliable


@pytest.mark.parametrize("law", ["cascade", "linear"])
def test_with_the_handle_hidden_the_yaw_follows_the_measured_motion(law, model, flight):
    start, end = turned(model.goal, 0.9), turned(model.goal, 0.2)  # the last twist led only a little of that way
    controller = make_controller(model, law, handover=True)
    for _ in range(4):
        controller.moved(np.eye(4))
        controller.step(*flight.view(start))
    view = flight.view(end)
    left = np.flatnonzero(view.mask.any(axis=0))[0]
    controller.moved(end @ np.linalg.inv(start))
    step = controller.step(*view._replace(mask=view.mask & (np.arange(320) < 160 + 0.8 * (160 - left))))
    assert controller.seen_symmetry_deg == 0
    assert pose_error(step.camera_from_object, end).rotation_deg < 8


@pytest.mark.parametrize("law", LAWS)
def test_a_measured_motion_must_be_a_pose(law, model):
    with pytest.raises(ValueError, match="4x4 current_from_previous"):
        make_controller(model, law).moved(np.zeros(6))
    with pytest.raises(ValueError, match="not a rigid pose"):
        make_controller(model, law).moved(np.zeros((4, 4)))


def test_a_cup_without_a_handle_is_approached_from_where_the_camera_started(model):
    with Flight(subject("cup", 0), SMALL) as flight:
        run = flight.run(make_controller(model), displaced(model.goal, [0, 0, 0], [0, 0, 0.1]), model.goal, seed=0)
    assert run.arrived
    assert pose_error(run.poses[-1], model.goal).rotation_deg < 10


def test_it_moves_again_when_the_object_is_pushed(model, flight):
    controller, there = make_controller(model), flight.view(model.goal)
    assert [controller.step(*there) for _ in range(90)][-1].done
    step = controller.step(*flight.view(displaced(model.goal, [0, 0, 0], [0.05, 0, 0])))
    assert not step.done
    assert step.twist[0] > 0


@settings(max_examples=8)
@given(st.integers(150, 900), st.floats(0.8, 1.2), st.floats(-0.1, 0.1), st.floats(-2, 2))
def test_any_size_and_intrinsics_give_the_pose(model, cups, width, aspect, off_centre, roll):
    pose = displaced(model.goal, [0.1, 0, roll / 4], [0.02, -0.01, 0.05])
    camera_matrix = np.array(
        [[0.9 * width, 0, (0.5 + off_centre) * width], [0, 0.9 * aspect * width, 0.4 * width], [0, 0, 1]]
    )
    with Studio() as studio:
        studio.show([cups[0].shape])
        view = studio.render(pose, camera_matrix, (width, width))
    error = pose_error(make_controller(model).estimate(view.rgb, view.mask, camera_matrix, view.depth), pose)
    assert error.translation < 0.004
    assert error.rotation_deg < 5


@pytest.mark.parametrize("law", LAWS)
def test_an_empty_mask_stops_every_law_at_once(law, model, flight):
    controller, view = make_controller(model, law), flight.view(displaced(model.goal, [0, 0, 0], [0.04, 0, 0]))
    assert controller.step(*view).twist.any()
    step = controller.step(*view._replace(mask=np.zeros_like(view.mask)))
    assert (step.twist.any(), step.done, step.reason, step.law) == (False, False, "no_object", law)


@pytest.mark.parametrize("use_depth", [True, False])
@pytest.mark.parametrize("kind", ["box", "bottle"])
def test_another_kind_of_object_gets_no_motion_and_no_arrival(kind, use_depth, model):
    with Flight(generated_subjects(kind, 1, 180)[0], RunConditions(use_depth)) as flight:
        run = flight.run(make_controller(model), model.goal, model.goal, seed=0)
    assert {(step.twist.any(), step.done, step.reason) for step in run.steps} == {(False, False, "unfamiliar")}


@settings(max_examples=25)
@given(st.integers(0, 10_000), st.sampled_from(LAWS), st.booleans())
def test_no_mask_of_nonsense_breaks_a_law_or_is_arrived_at(model, flight, seed, law, use_depth):
    rng, view = np.random.default_rng(seed), flight.view(model.goal)
    (top, bottom), (left, right) = np.sort(rng.integers(0, 241, 2)), np.sort(rng.integers(0, 321, 2))
    mask = np.zeros((240, 320), bool)
    mask[top : bottom + 1, left : right + 1] = True
    mask &= rng.random(mask.shape) < rng.choice([0.02, 0.5, 1])
    depth = rng.choice([0, np.nan, np.inf, 0.3, 0.3, 0.3], mask.shape) + rng.random(mask.shape) * rng.choice([0, 1])
    controller = make_controller(model, law)
    for _ in range(3):
        step = controller.step(view.rgb, mask, view.camera_matrix, depth if use_depth else None)
        assert np.isfinite(step.twist).all()
        assert not step.done


def test_a_mask_without_depth_falls_back_on_the_image(model, flight):
    controller, view = make_controller(model), flight.view(model.goal)
    blind = controller.estimate(*view._replace(depth=np.zeros_like(view.depth)))
    np.testing.assert_array_equal(blind, controller.estimate(*view._replace(depth=None)))


@pytest.mark.parametrize(
    ("field", "spoil", "message"),
    [
        ("depth", lambda depth: (1000 * depth).astype(np.uint16), "millimetres"),
        ("depth", lambda depth: 1000 * depth, "millimetres"),
        ("mask", lambda mask: mask[::2], "shape"),
        ("rgb", lambda rgb: rgb / 255, "uint8"),
        ("camera_matrix", lambda matrix: matrix[:2], "3x3"),
    ],
)
def test_a_wrong_frame_is_named(field, spoil, message, model, flight):
    view = flight.view(model.goal)
    with pytest.raises(ValueError, match=message):
        make_controller(model).step(*view._replace(**{field: spoil(getattr(view, field))}))


@pytest.mark.parametrize("package", [servoing, simulation])
def test_a_package_exports_its_public_names(package):
    assert len(package.__all__) > 3
    assert all(hasattr(package, name) for name in package.__all__)


def test_running_a_model_imports_no_trainer_or_simulator():
    check = "import sys, servoing.model; sys.exit(bool({'sklearn', 'pybullet', 'matplotlib'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0
