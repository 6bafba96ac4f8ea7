"""A fetch by each method of recognition, from teaching to the tray."""

import pytest

from robot_stack import Library, SimulatedRobot, fetch
from robot_stack.files.scenes import Scene
from robot_stack.scoring.truth import truth_of
from robot_stack.simulated.placement import FIRST_UNSEEN_SEED
from robot_stack.teaching.synthetic.object_views import WRIST, ViewStyle, render_object_views
from simulation.generators import generate

SHARP = ViewStyle(side=(500, 500), distance=(4, 5), elevation_deg=(25, 50), roll_deg=0, on_clutter=0, blur=(0.3, 0.3))


def photos(kind, seeds, styles, look=None):
    shapes = [generate(kind, FIRST_UNSEEN_SEED + seed, look) for seed in seeds]
    return [view.rgb for views in render_object_views(shapes, styles) for view in views]


def brought(command, objects, library):
    with SimulatedRobot(Scene(seed=4, objects=objects)) as robot:
        result = fetch(command, robot, library)
        return result.outcome, result.method, truth_of(robot)["delivered"]


def test_sift_brings_the_box_that_it_was_shown_and_no_other(tmp_path):
    library = Library(tmp_path)
    library.teach("my tea", photos=photos("box", [2], [SHARP] * 8, "labelled"), specific=True, kind_of="box")
    places = {1: (0.62, -0.3), 2: (0.5, -0.05), 3: (0.55, 0.2)}
    boxes = [{"id": f"box {n}", "generate": "box", "look": "labelled", "seed": n, "xy": xy} for n, xy in places.items()]
    assert brought("bring my tea", boxes, library) == ("delivered", "sift", ["box 2"])
    assert brought("bring my tea", boxes[::2], library) == ("not_found", None, [])


@pytest.mark.parametrize("method", ["gabor", "intensity"])
def test_kpca_brings_an_unseen_member_of_a_class_taught_from_photos(tmp_path, method):
    library = Library(tmp_path)
    others = [rgb for kind in ("can", "box", "bottle") for rgb in photos(kind, range(10, 20), [WRIST])]
    dishes = photos("bowl", range(10, 30), [WRIST])
    library.teach("dish", photos=dishes, negatives=others, method=method, features="classical")
    table = [{"id": kind, "generate": kind} for kind in ("bowl", "can", "box")]
    assert brought("find a dish", table, library) == ("delivered", method, ["bowl"])


def test_a_plain_object_known_only_from_photos_is_asked_about(tmp_path):
    library, questions = Library(tmp_path), []
    library.teach("my bowl", photos=photos("bowl", [3], [WRIST] * 12, "plain"), specific=True, features="classical")
    scene = Scene(objects=[{"id": "smaller", "generate": "bowl", "look": "plain", "seed": 3, "scale": 0.85}])
    with SimulatedRobot(scene) as robot:
        result = fetch("bring my bowl", robot, library, ask=lambda question: questions.append(question) or "no")
        assert (result.outcome, truth_of(robot)["delivered"]) == ("not_found", [])
        assert f"{100 * robot.stage.bodies[0].shape.height:.0f} cm tall" in questions[0]
