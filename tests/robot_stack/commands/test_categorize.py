import json

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from robot_stack.commands.app import app
from robot_stack.errors import InputError
from tests.recognition.categoriser.test_categoriser import CLASSES, DISC


def run(*arguments):
    return json.loads(CliRunner().invoke(app, [*map(str, arguments), "--json"], catch_exceptions=False).stdout)


def photographed(folder, category):
    folder.mkdir(parents=True)
    for number, picture in enumerate(CLASSES[category]):
        Image.fromarray(np.where(DISC[..., None], picture, np.uint8([0, 60, 200]))).save(folder / f"{number}.png")
    return folder


def test_the_evidence_of_each_step_is_given_and_plotted(tmp_path):
    found = run("categorize", photographed(tmp_path / "a&b", 3), "--report", tmp_path)
    assert (found["category"], found["method"], found["specific_method"]) == (3, "intensity", "sift")
    assert min(found["keypoints"]["counts"]) > 100 and found["orientations"]["alike"] > 0.5 and found["greys"]["used"]
    page = (tmp_path / "categorize.html").read_text()
    assert page.count("data:image/png") == 3 and "a&amp;b" in page


def test_a_plain_object_stops_at_the_first_step(tmp_path):
    found = run("categorize", photographed(tmp_path / "plain", 1) / "0.png")
    assert (found["category"], found["method"], found["orientations"]["used"]) == (1, "gabor", False)


def test_a_refit_on_own_photos_holds_until_it_is_reset(tmp_path):
    wide = photographed(tmp_path / "labelled" / "4" / "wide", 3)
    photographed(tmp_path / "labelled" / "3", 4)
    assert run("fit-categoriser", "--photos", tmp_path / "labelled")["kept_built_in"] == ["textured", "alike"]
    assert run("categorize", wide)["category"] == 4
    run("fit-categoriser", "--reset")
    assert run("categorize", wide)["category"] == 3


def test_a_folder_that_is_not_laid_out_by_category_is_explained(tmp_path):
    with pytest.raises(InputError, match="DIR/CATEGORY/CLASS"):
        run("fit-categoriser", "--photos", photographed(tmp_path / "cups", 1))
