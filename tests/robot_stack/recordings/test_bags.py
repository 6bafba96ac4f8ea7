import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from robot_stack.errors import InputError
from robot_stack.files.cameras import Camera
from robot_stack.recordings.reading import read_recording
from robot_stack.recordings.ros.rvl import decode_rvl
from tests.robot_stack.recordings.writing import Bag, compressed, rvl

MATRIX = np.array([[50.0, 0, 31.5], [0, 50, 23.5], [0, 0, 1]])
FULL_SENSOR = np.array([[300.0, 0, 160], [0, 300, 120], [0, 0, 1]])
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
        ("8UC3", RGB[..., ::-1]),
        ("rgb16", (RGB * np.uint16(257)).astype(">u2")),
        ("YUYV", cv2.cvtColor(RGB, cv2.COLOR_RGB2YUV_YUY2)),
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


def test_nv12_and_a_jpeg_compressed_in_rgb_order_keep_their_colours(tmp_path):
    luma, chroma = np.split(cv2.cvtColor(RGB, cv2.COLOR_RGB2YUV_I420), [48])
    with Bag(tmp_path) as bag:
        bag.image("/nv12", 0, np.vstack([luma, chroma.reshape(2, -1).T.reshape(24, 64)]), "nv12")
        bag.compressed("/jpeg", 0, cv2.imencode(".jpg", RGB)[1].tobytes(), "rgb8; jpeg compressed rgb8")
    for topic in ("nv12", "jpeg"):
        assert np.allclose(next(read_recording(bag.path, colour_topic=topic)).rgb, RGB, atol=3)


@pytest.mark.parametrize("codec", ["png", "rvl"])
@pytest.mark.parametrize("encoding", ["16UC1", "32FC1"])
def test_compressed_colour_and_depth(tmp_path, encoding, codec):
    with Bag(tmp_path, "ros1") as bag:
        bag.compressed("/rgb/image/compressed", 0, compressed(RGB, "JPEG"), "rgb8; jpeg compressed bgr8")
        bag.compressed_depth("/depth/image/compressedDepth", 0, DEPTH, encoding, codec)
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
    (frame,) = read_recording(bag.path, Camera(MATRIX, np.array([-0.3, 0.1, 0, 0]), rectified_matrix=rectified))
    assert np.array_equal(frame.rgb, picture)
    assert np.array_equal(frame.camera.matrix, rectified)


@given(arrays(np.uint16, st.integers(1, 60), elements=st.just(0) | st.integers(0, 65535)))
def test_rvl_is_lossless_and_notices_a_cut(values):
    data = rvl(values)
    assert np.array_equal(decode_rvl(data, len(values)), values)
    if np.any(values):
        with pytest.raises(ValueError):
            decode_rvl(data[: len(data) // 8 * 4], len(values))


def test_rvl_by_the_papers_bit_layout():
    """One hole, two known: +9 is zigzag 18, nibbles A 2; -1 is zigzag 1."""
    assert decode_rvl((0x12A21000).to_bytes(4, "little"), 3).tolist() == [0, 9, 8]


@pytest.mark.parametrize("override", [None, Camera(FULL_SENSOR, size=(320, 240))])
def test_a_moving_region_of_interest_and_binning_follow_rep_104(tmp_path, override):
    with Bag(tmp_path) as bag:
        for time_s, left in enumerate([40, 180]):
            window = {"roi": (left, 60, 128, 96), "binning_x": 2, "binning_y": 2}
            bag.info("/cam/camera_info", FULL_SENSOR, (320, 240), time_s=time_s, **window)
            bag.image("/cam/image_raw", time_s, RGB, "rgb8")
    first, second = read_recording(bag.path, override)
    assert first.camera.matrix.tolist() == [[150, 0, 60], [0, 150, 30], [0, 0, 1]]
    assert second.camera.matrix[0, 2] == -10


@pytest.mark.parametrize(
    ("infos", "focal"),
    [
        ([("/zed/left/camera_info", "left"), ("/zed/left/camera_info_raw", "left")], 70),
        ([("/zed/left/camera_info", "mislabelled")], 70),
        ([("/zed/info", "left"), ("/zed/right/camera_info", "left")], 70),
        ([("/zed/aligned_depth_to_color/camera_info", "left")], 70),
        ([("/zed/depth/camera_info", "depth")], None),
        ([("/zed/right/camera_info", "left")], None),
        ([("/webcam/camera_info", "webcam")], None),
    ],
)
def test_only_the_images_own_camera_info_is_used(tmp_path, caplog, infos, focal):
    with Bag(tmp_path) as bag:
        bag.image("/zed/left/image_raw", 0, RGB, "rgb8", frame_id="left")
        for more, (topic, frame_id) in enumerate(infos, 20):
            bag.info(topic, MATRIX + np.diag([more, more, 0]), (64, 48), frame_id=frame_id)
    (frame,) = read_recording(bag.path)
    assert frame.camera.matrix[0, 0] == pytest.approx(focal or 32 / np.tan(np.radians(32.5)))
    assert ("--camera" in caplog.text) == (focal is None)


def test_of_all_transports_those_that_carry_every_frame_are_chosen(tmp_path):
    with Bag(tmp_path) as bag:
        bag.image("/cam/rgb/image_raw", 0, RGB // 2, "rgb8")  # throttled
        for time_s in range(3):
            bag.compressed("/cam/rgb/image_raw/compressed", time_s, compressed(RGB), "rgb8; png compressed bgr8")
            bag.compressed("/cam/rgb/image_raw/compressedDepth", time_s, b"", "rgb8; compressedDepth")
            bag.image("/cam/rgb/image_mono", time_s, RGB[..., 0], "mono8")
            bag.image("/cam/ir/image_raw", time_s, MILLIMETRES // 3, "16UC1")
            bag.compressed("/cam/depth/image_raw/compressed", time_s, compressed(RGB[..., 0], "JPEG"), "16UC1; jpeg")
            bag.compressed_depth("/cam/depth/image_raw/compressedDepth", time_s, DEPTH, "16UC1")
    frames = list(read_recording(bag.path))
    assert len(frames) == 3
    assert np.array_equal(frames[0].rgb, RGB) and np.allclose(frames[0].depth, DEPTH)


def test_another_cameras_aligned_depth_is_not_taken(tmp_path, caplog):
    with Bag(tmp_path) as bag:
        bag.image("/robot/wrist/color/image_raw", 0, RGB, "rgb8", frame_id="wrist")
        bag.image("/robot/head/color/image_raw", 0, RGB, "rgb8", frame_id="head")
        bag.image("/robot/head/aligned_depth_to_color/image_raw", 0, MILLIMETRES, "16UC1", frame_id="head")
    assert next(read_recording(bag.path, colour_topic="/robot/wrist/color/image_raw")).depth is None
    assert "another camera's" in caplog.text


@pytest.mark.parametrize("kind", ["sqlite3", "mcap", "ros1"])
def test_the_parts_of_a_bag_are_read_without_its_metadata(tmp_path, kind):
    (tmp_path / "cut").mkdir()
    for part in (2, 10):
        (tmp_path / str(part)).mkdir()
        with Bag(tmp_path / str(part), kind) as bag:
            bag.image("/rgb", part, RGB + part, "rgb8")
        file = bag.path if kind == "ros1" else next(bag.path.glob("run*"))
        file.rename(tmp_path / f"cut/run_{part}{file.suffix}")
    assert [frame.rgb[0, 0, 0] for frame in read_recording(tmp_path / "cut")] == [202, 210]
    (tmp_path / f"cut/other{file.suffix}").touch()
    with pytest.raises(InputError, match="several bags"):
        list(read_recording(tmp_path / "cut"))


def test_float_millimetres_ask_for_the_unit(tmp_path):
    with Bag(tmp_path) as bag:
        bag.image("/rgb", 0, RGB, "rgb8")
        bag.image("/depth", 0, MILLIMETRES.astype(np.float32), "32FC1")
    with pytest.raises(InputError, match="--depth-unit mm"):
        list(read_recording(bag.path))
    assert np.allclose(next(read_recording(bag.path, depth_unit=0.001)).depth, DEPTH)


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
