import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from robot_stack.errors import InputError
from robot_stack.files.cameras import Camera
from robot_stack.recordings.reading import read_recording
from tests.robot_stack.recordings.writing import Bag, compressed

MATRIX = np.array([[50.0, 0, 31.5], [0, 50, 23.5], [0, 0, 1]])
RGB = np.full((48, 64, 3), (200, 90, 30), np.uint8)
DEPTH = np.tile(np.linspace(0.3, 0.9, 64, dtype=np.float32).round(3), (48, 1)) * (np.arange(48) > 3)[:, None]
MILLIMETRES = np.rint(DEPTH * 1000).astype(np.uint16)


def write_rgbd(folder, kind):
    with Bag(folder, kind) as bag:
        bag.info("/camera/color/camera_info", MATRIX, (64, 48))
        bag.info(
            "/camera/depth/camera_info", MATRIX * [[2], [2], [1]] - [[0, 0, 31.5], [0, 0, 23.5], [0] * 3], (64, 48)
        )
        for index in range(3):
            bag.image("/camera/color/image_raw", index / 10, RGB + index, "rgb8")
            bag.image("/camera/depth/image_rect_raw", index / 10, MILLIMETRES * 2, "16UC1", frame_id="depth")
            bag.image("/camera/aligned_depth_to_color/image_raw", index / 10, MILLIMETRES, "16UC1")
    return bag.path


@pytest.mark.parametrize(
    ("kind", "file"), [("ros1", ""), ("sqlite3", ""), ("mcap", ""), ("mcap", "*.mcap"), ("sqlite3", "*.db3")]
)
def test_every_kind_of_bag_gives_colour_aligned_depth_and_the_colour_camera(tmp_path, kind, file):
    path = write_rgbd(tmp_path, kind)
    frames = list(read_recording(next(path.glob(file)) if file else path))
    assert np.allclose(np.diff([frame.time_s for frame in frames]), 0.1, atol=1e-5)
    for index, frame in enumerate(frames):
        assert np.array_equal(frame.rgb, RGB + index)
        assert np.allclose(frame.depth, DEPTH)
        assert np.array_equal(frame.camera.matrix, MATRIX)


def mosaic(pattern):
    return np.tile(RGB[0, 0][["rgb".index(c) for c in pattern]].reshape(2, 2), (24, 32))


@pytest.mark.parametrize(
    ("encoding", "pixels"),
    [
        ("bgr8", RGB[..., ::-1]),
        ("rgba8", np.dstack([RGB, RGB[..., 0]])),
        ("bgra8", np.dstack([RGB[..., ::-1], RGB[..., 0]])),
        ("yuv422", cv2.cvtColor(RGB, cv2.COLOR_RGB2YUV_UYVY)),
        ("yuv422_yuy2", cv2.cvtColor(RGB, cv2.COLOR_RGB2YUV_YUY2)),
        *((f"bayer_{pattern}8", mosaic(pattern)) for pattern in ("rggb", "bggr", "gbrg", "grbg")),
    ],
)
def test_raw_encodings_with_padded_rows_keep_their_colours(tmp_path, encoding, pixels):
    with Bag(tmp_path) as bag:
        bag.image("/image", 0, pixels, encoding, padding=4)
    (frame,) = read_recording(bag.path)
    assert np.allclose(frame.rgb, RGB, atol=3)


@pytest.mark.parametrize("encoding", ["16UC1", "32FC1"])
def test_compressed_colour_and_depth(tmp_path, encoding):
    with Bag(tmp_path, "ros1") as bag:
        bag.compressed("/rgb/image/compressed", 0, compressed(RGB, "JPEG"), "rgb8; jpeg compressed bgr8")
        bag.compressed_depth("/depth/image/compressedDepth", 0, DEPTH, encoding)
    (frame,) = read_recording(bag.path)
    assert np.allclose(frame.rgb, RGB, atol=3)
    assert np.allclose(frame.depth, DEPTH, atol=0.001)


@pytest.mark.parametrize(
    ("encoding", "pixels"), [("16UC1", MILLIMETRES.astype(">u2")), ("32FC1", np.where(DEPTH > 0, DEPTH, np.nan))]
)
def test_big_endian_and_nan_depth(tmp_path, encoding, pixels):
    with Bag(tmp_path) as bag:
        bag.image("/rgb", 0, RGB, "rgb8")
        bag.image("/depth", 0, pixels, encoding)
    assert np.allclose(next(read_recording(bag.path)).depth, DEPTH)


def test_depth_is_paired_by_stamp_although_it_is_recorded_late_or_dropped(tmp_path):
    with Bag(tmp_path) as bag:
        for index in range(5):
            bag.image("/rgb", index / 10, RGB, "rgb8")
            if index != 2:
                bag.image("/depth", index / 10 + 0.01, np.full((48, 64), 500 + index, np.uint16), "16UC1", late_s=0.25)
    depths = [None if f.depth is None else round(f.depth[0, 0] * 1000) for f in read_recording(bag.path)]
    assert depths == [500, 501, None, 503, 504]


def test_depth_from_another_lens_is_left_out_unless_named(tmp_path, caplog):
    with Bag(tmp_path) as bag:
        bag.image("/rgb", 0, RGB, "rgb8")
        bag.image("/depth", 0, MILLIMETRES, "16UC1", frame_id="depth_lens")
    assert next(read_recording(bag.path)).depth is None
    assert "--depth-topic" in caplog.text
    assert next(read_recording(bag.path, depth_topic="depth")).depth is not None


def test_two_cameras_are_not_guessed_between(tmp_path):
    with Bag(tmp_path) as bag:
        for shade, name in enumerate(["head", "wrist"]):
            bag.image(f"/{name}/color/image_raw", 0, RGB + shade, "rgb8")
            bag.image(f"/{name}/depth/image_raw", 0, MILLIMETRES * (1 + shade), "16UC1")
            bag.info(f"/{name}/color/camera_info", MATRIX + np.diag([shade, shade, 0]), (64, 48))
    with pytest.raises(InputError, match=r"--color-topic: /head/color/image_raw, /wrist/color/image_raw"):
        list(read_recording(bag.path))
    (frame,) = read_recording(bag.path, colour_topic="/wrist/color/image_raw")
    assert (frame.rgb[0, 0, 0], frame.camera.matrix[0, 0]) == (201, 51)
    assert np.allclose(frame.depth, 2 * DEPTH)
    with pytest.raises(InputError, match="no images on"):
        list(read_recording(bag.path, colour_topic="/foot"))


def test_rectified_images_are_not_undistorted_again(tmp_path):
    picture = np.random.default_rng(0).integers(0, 255, RGB.shape, np.uint8)
    rectified = MATRIX - np.diag([5, 5, 0])
    with Bag(tmp_path) as bag:
        bag.image("/cam/image_rect_color", 0, picture, "rgb8")
        bag.info("/cam/camera_info", MATRIX, (64, 48), (-0.3, 0.1, 0, 0, 0), rectified)
    (frame,) = read_recording(bag.path)
    assert np.array_equal(frame.rgb, picture)
    assert np.array_equal(frame.camera.matrix, rectified)
    assert np.array_equal(next(read_recording(bag.path, Camera(MATRIX))).camera.matrix, MATRIX)


def test_a_bag_without_images_lists_its_topics(tmp_path):
    with Bag(tmp_path) as bag:
        bag.info("/camera_info", MATRIX, (64, 48))
    with pytest.raises(InputError, match=r"no colour images.*/camera_info"):
        list(read_recording(bag.path))


@pytest.mark.parametrize("kind", ["ros1", "mcap", "sqlite3"])
def test_a_damaged_bag_gives_frames_or_a_message(tmp_path, kind):
    path = write_rgbd(tmp_path, kind)
    file = path if path.is_file() else next(path.glob("run*"))
    whole = file.read_bytes()

    @given(st.integers(0, len(whole)), st.binary(max_size=8), st.booleans())
    def check(at, junk, is_cut):
        file.write_bytes(whole[:at] + junk + (b"" if is_cut else whole[at + len(junk) :]))
        try:
            assert all(frame.rgb.dtype == np.uint8 for frame in read_recording(file))
        except InputError as error:
            assert str(error)

    check()
