import numpy as np
import pytest
import trimesh

from simulation.camera import look_at, pinhole
from simulation.generators import generate
from simulation.sensor import Noise
from simulation.shape import Shape
from simulation.studio import Studio, Table

SIZE = (320, 240)
MATRIX = pinhole(*SIZE)


def ball(subdivisions=3, colour=(200, 30, 30)):
    mesh = trimesh.creation.icosphere(subdivisions, 0.04)
    return Shape(np.array(mesh.vertices), np.array(mesh.faces), np.zeros((len(mesh.vertices), 2)), np.uint8([[colour]]))


def world_points(view, camera_from_world, where, matrix=MATRIX):
    rows, columns = np.nonzero(where)
    points = np.linalg.solve(matrix, np.stack([columns, rows, np.ones_like(rows)])) * view.depth[where]
    return (points.T - camera_from_world[:3, 3]) @ camera_from_world[:3, :3]


@pytest.mark.parametrize("subdivisions", [4, 6])
def test_depth_puts_every_pixel_on_the_surface(subdivisions):
    matrix = np.array([[300.0, 0, 140], [0, 260, 130], [0, 0, 1]])
    camera = look_at([0.2, 0.1, 0.25], [0.03, -0.04, 0])
    with Studio() as studio:
        studio.show([ball(subdivisions)])
        view = studio.render(camera, matrix, SIZE)
    radii = np.linalg.norm(world_points(view, camera, view.mask, matrix), axis=1)
    assert view.mask.sum() > 3000
    assert np.abs(radii - 0.04).max() < 1e-4


def test_shapes_keep_their_index_and_colour_on_a_table_at_height_zero():
    camera = look_at([0.1, 0, 0.5], [0.4, 0, 0])
    poses = [trimesh.transformations.translation_matrix([0.4, y, 0.04]) for y in (0.1, -0.1)]
    with Studio(Table()) as studio:
        studio.show([ball(), ball(colour=(30, 30, 200))], poses)
        view = studio.render(camera, MATRIX, SIZE)
    assert np.abs(world_points(view, camera, ~view.mask)[:, 2]).max() < 1e-4
    assert [view.rgb[view.ids == index].mean(axis=0).argmax() for index in (0, 1)] == [0, 2]


def test_noise_has_the_stated_size():
    rgb, depth = np.full((240, 320, 3), 128, np.uint8), np.ones((240, 320), np.float32)
    rgb, depth = Noise(depth=0.003, holes=0.1, colour=4).apply(rgb, depth, np.random.default_rng(0))
    assert (depth == 0).mean() == pytest.approx(0.1, abs=0.02)
    assert depth[depth > 0].std() == pytest.approx(0.003, rel=0.05)
    assert rgb.std() == pytest.approx(4, rel=0.05)


def test_a_shape_that_was_out_of_view_is_drawn_as_before_when_it_is_back():
    towards, away = look_at([0.3, 0, 0.3], [0, 0, 0]), look_at([0.3, 0, 0.3], [1, 0, 0])
    with Studio() as studio:
        studio.show([generate("box", 1, "labelled")])
        first, none, again = (studio.render(pose, pinhole(80, 60), (80, 60)) for pose in (towards, away, towards))
    assert first.mask.any()
    assert not none.mask.any()
    assert np.array_equal(first.rgb, again.rgb)
