from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from robot_stack.errors import InputError
from robot_stack.files.goals import read_goal
from robot_stack.scoring.servo_results import generated_subjects
from robot_stack.scoring.servo_runs import RunConditions, Subject, fly, law_of, plan
from robot_stack.teaching.pose_banks import pose_bank
from robot_stack.teaching.servo import ServoBudget, teach_servo
from robot_stack.teaching.synthetic.mesh_augmentation import augment_mesh
from servoing.model import ServoModel
from servoing.pose_bank import poses_around
from servoing.poses import default_goal, orbit_pose
from simulation.generators import KINDS, generate

LITTLE = ServoBudget(shapes=24, views=10, samples=400, negatives=24, paper_shapes=12, paper_step_deg=90)


def test_a_new_category_and_goal_are_learned_from_meshes_like_a_built_in_kind():
    goal, shares = read_goal(Path(__file__).parents[2] / "configs/goals/side.yaml"), []
    np.testing.assert_allclose(goal, orbit_pose(0.35, 40))
    bowls = [generate("bowl", seed) for seed in range(100, 112)]
    model = teach_servo(bowls, goal, effort=LITTLE, jobs=1, progress=shares.append)
    model = ServoModel.from_arrays(model.to_arrays())
    assert (model.symmetry_deg, len(model.paper), shares[-1]) == (0, 1, 1)
    assert shares == sorted(shares)
    among_the_negatives = Subject("bowl 3", generate("bowl", 3), 0)
    subjects = [*generated_subjects("bowl", 1, 0), among_the_negatives]
    for run in fly(law_of(model), plan(model, subjects, "near", 2, RunConditions(max_steps=80)), jobs=1):
        assert run.within(0.0125, 5)


def test_a_pose_bank_is_the_same_on_one_core_on_two_and_on_a_cluster():
    distributed = pytest.importorskip("distributed")
    rng = np.random.default_rng(0)
    shapes_and_poses = [(generate("cup", seed), 360, poses_around(default_goal(), 2, rng)) for seed in range(4)]

    def images(**where):
        return [tuple(example.view) for examples in pose_bank(shapes_and_poses, **where) for example in examples]

    alone = images(jobs=1)
    assert len(alone) == 8
    np.testing.assert_equal(images(jobs=2), alone)
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as local:
        np.testing.assert_equal(images(scheduler=local.scheduler_address), alone)


def test_a_model_is_the_same_for_any_number_of_processes():
    boxes, effort = [generate("box", seed) for seed in range(3)], ServoBudget(10, 3, 60, 6, 10, 180)
    np.testing.assert_equal(*(teach_servo(boxes, effort=effort, jobs=jobs).to_arrays() for jobs in (1, 2)))


@settings(max_examples=15)
@given(st.sampled_from(KINDS), st.integers(0, 1000))
def test_a_variation_differs_and_stays_in_the_objects_frame(kind, seed):
    shape = generate(kind, seed)
    other = augment_mesh(shape, np.random.default_rng(seed))
    assert not np.allclose(other.vertices, shape.vertices)
    assert other.bounds[1, 2] == pytest.approx(0, abs=0.01)
    assert 0.5 < other.radius / shape.radius < 2


@pytest.mark.parametrize(
    ("count", "options", "message"),
    [(0, {}, "meshes"), (1, {"symmetry": 45}, "symmetry"), (1, {"goal": orbit_pose(0.03, 60)}, "too near")],
)
def test_what_cannot_be_taught_is_explained(count, options, message):
    with pytest.raises(InputError, match=message):
        teach_servo([generate("cup", 0)] * count, effort=LITTLE, **options)
