import io
from contextlib import suppress

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms

from robot_stack.errors import InputError
from robot_stack.files.images import picture_files, picture_size, read_depth, read_picture
from robot_stack.files.units import parse_depth_unit

QUARTERS = np.kron([[[250, 0, 0], [0, 250, 0]], [[0, 0, 250], [250, 250, 0]]], np.ones((32, 48, 1))).astype(np.uint8)
# How a camera stores the upright picture under each EXIF orientation.
STORED = {
    1: lambda a: a,
    2: np.fliplr,
    3: lambda a: np.rot90(a, 2),
    4: np.flipud,
    5: lambda a: a.transpose(1, 0, 2),
    6: np.rot90,
    7: lambda a: np.rot90(a, 2).transpose(1, 0, 2),
    8: lambda a: np.rot90(a, -1),
}


def difference(a, b):
    assert a.shape == b.shape
    return np.abs(a.astype(float) - b).mean()


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".tif"])
@pytest.mark.parametrize("orientation", STORED)
def test_every_orientation_reads_upright(tmp_path, suffix, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    path = tmp_path / f"photo{suffix}"
    Image.fromarray(STORED[orientation](QUARTERS)).save(path, exif=exif)
    assert difference(read_picture(path), QUARTERS) < 8
    assert picture_size(path) == (96, 64)
    assert difference(read_picture(path, max_side=48), QUARTERS[::2, ::2]) < 15


@pytest.mark.parametrize(("mode", "suffix"), [("CMYK", ".jpg"), ("P", ".gif"), ("RGB", ".heic"), ("RGBA", ".png")])
def test_colour_modes_read_as_they_look(tmp_path, mode, suffix):
    Image.fromarray(QUARTERS).convert(mode).save(tmp_path / f"a{suffix}")
    assert difference(read_picture(tmp_path / f"a{suffix}"), QUARTERS) < 8


def test_a_colour_profile_is_applied(tmp_path):
    """A profile whose red and blue primaries are swapped makes red numbers look blue."""
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"----").replace(b"bXYZ", b"rXYZ").replace(b"----", b"bXYZ")
    renamed = swapped.replace("sRGB".encode("utf-16-be"), "Mine".encode("utf-16-be"))
    Image.fromarray(QUARTERS).save(tmp_path / "a.png", icc_profile=renamed)
    assert difference(read_picture(tmp_path / "a.png"), QUARTERS[..., ::-1]) < 2


def test_sixteen_bit_grey_is_scaled_and_transparency_is_white(tmp_path):
    cv2.imwrite(str(tmp_path / "deep.png"), np.array([[0, 257 * 100, 65535]], np.uint16))
    assert read_picture(tmp_path / "deep.png")[0, :, 1].tolist() == [0, 100, 255]
    Image.new("RGBA", (2, 2), (9, 9, 9, 0)).save(tmp_path / "clear.png")
    assert (read_picture(tmp_path / "clear.png") == 255).all()


def test_third_party_formats_agree_with_opencv(data):
    files = picture_files(data / "photos/file-formats")
    compared = 0
    for file in files:
        rgb, reference = read_picture(file), cv2.imread(str(file))
        assert rgb.shape[1::-1] == picture_size(file)
        with Image.open(file) as image:
            if reference is not None and not image.has_transparency_data and "icc_profile" not in image.info:
                assert difference(rgb, reference[..., ::-1]) < 3, file
                compared += 1
    assert compared > len(files) / 3


def test_a_folder_gives_its_pictures_in_order_and_names_the_rest(tmp_path, caplog):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub/loop").symlink_to(tmp_path)
    for name in ["a10.JPG", "a2.png", "sub/b.HEIC", "notes.txt", "._a10.JPG"]:
        (tmp_path / name).touch()
    assert [file.name for file in picture_files(tmp_path)] == ["a2.png", "a10.JPG", "b.HEIC"]
    assert "notes.txt" in caplog.text
    assert "._a10.JPG" in caplog.text


def test_too_many_pixels_are_refused_from_the_header(tmp_path):
    (tmp_path / "huge.ppm").write_bytes(b"P6 12000 11000 255\n")
    with pytest.raises(InputError, match="megapixels"):
        read_picture(tmp_path / "huge.ppm")


def test_a_cut_off_photo_is_refused(tmp_path):
    Image.fromarray(QUARTERS).save(tmp_path / "a.jpg")
    (tmp_path / "a.jpg").write_bytes((tmp_path / "a.jpg").read_bytes()[:-150])
    with pytest.raises(InputError, match="damaged"):
        read_picture(tmp_path / "a.jpg")


@pytest.mark.parametrize("name", ["mm.png", "mm.npy", "mm.pgm", "metres.tiff", "metres.npy", "metres.pfm"])
def test_depth_reads_in_metres_with_zero_for_holes(tmp_path, name):
    millimetres = np.array([[500, 0], [65535, 1250]], np.uint16)
    values = millimetres if name.startswith("mm") else np.array([[0.5, np.nan], [np.inf, 1.25]], np.float32)
    (np.save if name.endswith("npy") else cv2.imwrite)(str(tmp_path / name), values)
    depth = read_depth(tmp_path / name)
    assert depth.dtype == np.float32
    assert depth.tolist() == [[0.5, 0], [0, 1.25]]


@pytest.mark.parametrize("content", [b"P5 2 1 4095\n\x01\xf4\x04\xe2", b"P2\n# Kinect\n2 1\n10000\n500 1250\n"])
def test_a_pgm_is_not_rescaled_by_its_maxval(tmp_path, content):
    (tmp_path / "depth.pgm").write_bytes(content)
    assert read_depth(tmp_path / "depth.pgm").tolist() == [[0.5, 1.25]]


@pytest.mark.parametrize(
    ("unit", "value"), [("mm", 500.0), ("CM", 50.0), ("m", 0.5), ("1/5000", np.uint16(2500)), ("2.5e-4", 2000)]
)
def test_depth_is_read_in_the_unit_given(tmp_path, unit, value):
    np.save(tmp_path / "depth.npy", np.full((2, 2), value))
    assert np.allclose(read_depth(tmp_path / "depth.npy", parse_depth_unit(unit)), 0.5)


@pytest.mark.parametrize("unit", ["5000", "0", "-1", "1/0", "nan", "furlong", ""])
def test_a_unit_that_cannot_be_is_refused(unit):
    with pytest.raises(InputError, match="1/5000"):
        parse_depth_unit(unit)


def test_metres_taken_for_millimetres_are_refused(tmp_path):
    np.save(tmp_path / "depth.npy", np.full((2, 2), 0.5))
    with pytest.raises(InputError, match=r"--depth-unit m\."):
        read_depth(tmp_path / "depth.npy", 0.001)


@pytest.mark.parametrize(
    ("values", "message"),
    [(np.ones((4, 4), np.uint8), "8-bit"), (QUARTERS, "one channel"), (np.full((4, 4), 700.0), "--depth-unit mm")],
)
def test_what_is_not_depth_is_refused(tmp_path, values, message):
    np.save(tmp_path / "depth.npy", values)
    with pytest.raises(InputError, match=message):
        read_depth(tmp_path / "depth.npy")


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".tif", ".gif", ".bmp", ".heic", ".npy"])
@given(edits=st.lists(st.tuples(st.integers(0, 400), st.binary(max_size=4)), max_size=3), keep=st.floats(0.5, 2))
def test_a_damaged_file_is_read_or_refused(tmp_path_factory, suffix, edits, keep):
    buffer = io.BytesIO()
    if suffix == ".npy":
        np.save(buffer, np.ones((8, 8), np.float32))
    else:
        Image.fromarray(QUARTERS[::8, ::8]).save(buffer, Image.registered_extensions()[suffix])
    content = bytearray(buffer.getvalue())
    for place, new in edits:
        content[place : place + len(new)] = new
    path = tmp_path_factory.getbasetemp() / f"damaged{suffix}"
    path.write_bytes(content[: int(keep * len(content))])
    with suppress(InputError):
        rgb = read_picture(path)
        assert (rgb.dtype, rgb.shape[2]) == (np.uint8, 3)
    with suppress(InputError):
        assert (read_depth(path) >= 0).all()
