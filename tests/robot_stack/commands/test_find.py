import json

import cv2
import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from recognition.detection import box_of
from robot_stack import Library
from robot_stack.commands.app import app
from robot_stack.errors import InputError
from tests.recognition.prints import SLANTED, printed, scene_with

SCENE, (TRUTH,) = scene_with((printed(1), SLANTED))


def run(*arguments):
    done = CliRunner().invoke(app, [*map(str, arguments), "--json"], catch_exceptions=False)
    return done.exit_code, [json.loads(line) for line in done.stdout.splitlines()]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("find")
    Image.fromarray(np.pad(printed(1), ((30, 30), (30, 30), (0, 0)))).save(folder / "label.png")
    Image.fromarray(SCENE).save(folder / "with.png")
    Image.fromarray(scene_with((printed(2), SLANTED))[0]).save(folder / "without.png")
    Library(folder / "library").teach("red tea", photos=[folder / "label.png"], specific=True)
    return folder


@pytest.fixture(autouse=True)
def _taught(folder, monkeypatch, _own_library):
    monkeypatch.setenv("ROBOT_STACK_LIBRARY", str(folder / "library"))


def test_each_picture_gets_a_line_in_order_and_out_gets_coco(folder, tmp_path):
    status, (without, within) = run("find", "red tea", folder / "without.png", folder / "with.png", "--out", tmp_path)
    assert (status, without["detections"]) == (0, [])
    (found,) = within["detections"]
    assert (found["label"], found["method"]) == ("red tea", "sift")
    np.testing.assert_allclose(found["box"], box_of(TRUTH), atol=6)
    coco = json.loads((tmp_path / "detections.json").read_text())
    (annotation,) = coco["annotations"]
    assert (annotation["image_id"], annotation["bbox"], coco["categories"][0]["name"]) == (2, found["box"], "red tea")
    polygon = np.float32(annotation["segmentation"][0]).reshape(-1, 2)
    assert cv2.contourArea(polygon) == pytest.approx(TRUTH.sum(), rel=0.1)
    assert (np.array(Image.open(tmp_path / "with-found.png")) != SCENE).any()


def test_finding_nothing_is_status_1(folder):
    assert run("find", "red tea", folder / "without.png")[0] == 1


def test_whole_gives_the_whole_picture(folder):
    (line,) = run("find", "--all", "--whole", folder / "label.png")[1]
    assert [(found["label"], found["box"]) for found in line["detections"]] == [("red tea", [0, 0, 260, 260])]


def test_a_large_photo_on_its_side_gives_boxes_in_the_upright_full_picture(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(cv2.resize(SCENE, None, fx=4, fy=4))).save(tmp_path / "phone.jpg", exif=exif)
    (line,) = run("find", "red tea", tmp_path / "phone.jpg")[1]
    np.testing.assert_allclose(line["detections"][0]["box"], np.multiply(box_of(TRUTH), 4), atol=24)


@pytest.mark.parametrize(("distortion", "steps", "unit"), [(0, 500, []), (-0.1, 2500, ["--depth-unit", "1/5000"])])
def test_depth_gives_a_position_even_for_what_lies_flat(folder, tmp_path, distortion, steps, unit):
    Image.fromarray(np.full(TRUTH.shape, steps, np.uint16)).save(tmp_path / "depth.png")
    camera = {"camera_matrix": [400, 0, 240, 0, 400, 150, 0, 0, 1], "distortion_coefficients": [distortion, 0, 0, 0]}
    (tmp_path / "camera.yaml").write_text(json.dumps(camera))
    options = "--depth", tmp_path / "depth.png", "--camera", tmp_path / "camera.yaml", *unit
    (found,) = run("find", "red tea", folder / "with.png", *options)[1][0]["detections"]
    row, column = np.median(np.argwhere(TRUTH), axis=0)
    np.testing.assert_allclose(found["position"], [(column - 240) / 800, (row - 150) / 800, 0.5], atol=0.006)
    np.testing.assert_allclose(found["box"], box_of(TRUTH), atol=6)


def test_a_broken_picture_does_not_lose_the_others(folder, tmp_path, command):
    (tmp_path / "broken.jpg").write_text("not a picture")
    done = command("find", "red tea", tmp_path / "broken.jpg", folder / "with.png", "--json")
    broken, good = map(json.loads, done.stdout.splitlines())
    assert (done.returncode, "error" in broken, len(good["detections"])) == (2, True, 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["cup"], "at least one picture"),
        (["cupp", "a.png"], "Known"),
        (["cup", "a.png", "--depth", "d.png"], "go together"),
        (["cup", "a.png", "--whole", "--depth", "d.png", "--camera", "c.yaml"], "colour alone"),
    ],
)
def test_bad_usage_says_what_to_do(arguments, message):
    with pytest.raises(InputError, match=message):
        run("find", *arguments)
