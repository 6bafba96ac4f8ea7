import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import ConvexHull

from simulation.camera import look_at, pinhole
from simulation.generators import KINDS, LOOKS, generate
from simulation.studio import Studio

kinds, seeds = st.sampled_from(KINDS), st.integers(0, 2**31)


def outside_parts(shape, points):
    """How far each point is outside the nearest collision piece."""
    hulls = [ConvexHull(part).equations for part in shape.parts]
    return np.min([(points @ hull[:, :3].T + hull[:, 3]).max(axis=1) for hull in hulls], axis=0)


@given(kinds, seeds, st.booleans())
def test_a_shape_is_light_outward_wound_and_hangs_from_its_origin(kind, seed, unusual):
    shape = generate(kind, seed, unusual=unusual)
    a, b, c = shape.vertices[shape.faces].transpose(1, 0, 2)
    assert np.einsum("ij,ij", a, np.cross(b, c)) > 0
    assert len(shape.faces) <= 1200
    assert shape.bounds[1, 2] == pytest.approx(0)
    assert 0.005 < shape.height < 0.33
    assert 0 <= shape.uv.min() <= shape.uv.max() <= 1


@given(kinds, seeds)
def test_collision_pieces_cover_the_surface(kind, seed):
    shape = generate(kind, seed)
    assert len(shape.parts) <= 40
    assert outside_parts(shape, shape.vertices).max() < 0.003


@given(st.sampled_from(["cup", "bowl"]), seeds)
def test_a_finger_fits_inside_a_vessel(kind, seed):
    assert outside_parts(generate(kind, seed), np.array([[0, 0, -0.005]]))[0] > 0.012


@given(kinds, seeds, st.sampled_from(LOOKS))
def test_the_seed_alone_decides_the_form(kind, seed, look):
    assert np.array_equal(generate(kind, seed).vertices, generate(kind, seed, look).vertices)
    assert np.array_equal(generate(kind, seed, look).texture, generate(kind, seed, look).texture)


def test_handles_point_along_y_and_a_few_cups_have_none():
    reach = np.array([generate("cup", seed).bounds[:, 1].sum() for seed in range(100)])
    assert reach.min() > -1e-9
    assert 80 < (reach > 0.008).sum() < 100


@given(st.sampled_from(["bottle", "can", "box"]), seeds)
def test_the_wide_face_looks_along_x(kind, seed):
    thickness, width, _ = np.ptp(generate(kind, seed).vertices, axis=0)
    assert thickness <= width + 1e-9


def test_a_cup_shows_its_floor_and_a_can_its_lid():
    with Studio() as studio:
        drops = {}
        for kind in ("cup", "can"):
            studio.show([shape := generate(kind, 3)])
            view = studio.render(look_at([0, 0, 0.3], [0, 0, 0]), pinhole(64, 48), (64, 48))
            drops[kind] = (view.depth[24, 32] - 0.3) / shape.height
    assert 0.75 < drops["cup"] < 1
    assert 0 <= drops["can"] < 0.2


def test_an_unknown_kind_or_look_lists_the_known_ones():
    with pytest.raises(ValueError, match="cup, bottle"):
        generate("mug", 0)
    with pytest.raises(ValueError, match="plain, patterned"):
        generate("cup", 0, "shiny")
