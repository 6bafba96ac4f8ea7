"""Depth from another lens is judged against the same scene ray-cast from the colour camera."""

import struct

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from robot_stack.recordings.reading import read_recording
from tests.robot_stack.recordings.writing import Bag

SIZE, DEPTH_SIZE = (160, 120), (212, 120)
COLOUR = np.array([[150.0, 0, 80], [0, 150, 60], [0, 0, 1]])
DEPTH = np.array([[100.0, 0, 104], [0, 100, 61], [0, 0, 1]])
RGB = np.zeros((120, 160, 3), np.uint8)
SDK_COLOUR, SDK_DEPTH = "/device_0/sensor_1/Color_0", "/device_0/sensor_0/Depth_0"


def pose(shift, turn_deg):
    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.from_rotvec(turn_deg, degrees=True).as_matrix()
    matrix[:3, 3] = shift
    return matrix


COLOUR_FROM_DEPTH = pose([0.03, 0.005, 0.01], [1, 3, 4])
IDENTITY = np.eye(4)


def ray_cast(matrix, size, colour_from_camera=IDENTITY, distortion=(0.0,) * 5):
    """Depth of a card at 0.4 m before a wall at 1 m, both facing the colour camera."""
    pixels = np.mgrid[: size[1], : size[0]][::-1].reshape(2, -1).T.astype(float)
    rays = cv2.undistortPoints(pixels[:, None], matrix, np.array(distortion)).reshape(-1, 2)
    rays = np.c_[rays, np.ones(len(rays))] @ colour_from_camera[:3, :3].T
    origin = colour_from_camera[:3, 3]
    card, wall = ((z - origin[2]) / rays[:, 2] for z in (0.4, 1.0))
    on_card = (np.abs((origin + card[:, None] * rays)[:, :2] - (0.06, 0.03)) < 0.07).all(axis=1)
    return np.where(on_card, card, wall).reshape(size[::-1])


def stored(depth, unit=0.001):
    return np.rint(depth / unit).astype(np.uint16)


UNALIGNED = ray_cast(DEPTH, DEPTH_SIZE, COLOUR_FROM_DEPTH)


def assert_aligned(frame):
    """Right wherever it is known, but within a pixel or two of the card's edge; unknown only in the card's shadow."""
    truth = ray_cast(COLOUR, SIZE)
    is_edge = cv2.morphologyEx(truth, cv2.MORPH_GRADIENT, np.ones((5, 5))) > 0.1
    known = frame.depth > 0
    assert known.mean() > 0.95 and known[(truth < 0.5) & ~is_edge].all()
    assert np.abs(frame.depth - truth)[known & ~is_edge].max() < 0.002


def write_ros_camera(bag, depth=UNALIGNED, distortion=(0.0,) * 5):
    bag.info("/cam/color/camera_info", COLOUR, SIZE, frame_id="colour")
    bag.info("/cam/depth/camera_info", DEPTH, DEPTH_SIZE, distortion, frame_id="depth")
    bag.image("/cam/color/image_raw", 0, RGB, "rgb8", frame_id="colour")
    bag.image("/cam/depth/image_raw", 0, stored(depth), "16UC1", frame_id="depth")


@pytest.mark.parametrize(("kind", "topic"), [("mcap", "/tf_static"), ("ros1", "/tf")])
def test_depth_is_aligned_through_the_tf_tree_and_its_own_lens(tmp_path, kind, topic):
    link_from_colour, distortion = pose([0, 0.02, 0.01], [-69.3, 69.3, -69.3]), (-0.2, 0.05, 0, 0, 0)
    with Bag(tmp_path, kind) as bag:
        bag.tf(topic, "link", "/colour", link_from_colour)
        bag.tf(topic, "link", "depth", link_from_colour @ COLOUR_FROM_DEPTH)
        write_ros_camera(bag, ray_cast(DEPTH, DEPTH_SIZE, COLOUR_FROM_DEPTH, distortion), distortion)
    assert_aligned(next(read_recording(bag.path)))


def test_depth_is_aligned_by_the_realsense_drivers_extrinsics(tmp_path):
    with Bag(tmp_path) as bag:
        by_columns, shift = COLOUR_FROM_DEPTH[:3, :3].T.ravel(), COLOUR_FROM_DEPTH[:3, 3].copy()
        definition = "float64[9] rotation\nfloat64[3] translation"
        message = bag.message("realsense2_camera_msgs/Extrinsics", definition, by_columns, shift)
        bag.write("/cam/extrinsics/depth_to_color", message)
        write_ros_camera(bag)
    assert_aligned(next(read_recording(bag.path)))


@pytest.mark.parametrize("depth_topic", [None, "/cam/depth/image_raw"])
def test_without_the_transform_it_is_left_out(tmp_path, caplog, depth_topic):
    with Bag(tmp_path) as bag:
        write_ros_camera(bag)
    assert next(read_recording(bag.path, depth_topic=depth_topic)).depth is None
    assert "/tf_static" in caplog.text


def test_raw_depth_is_undistorted_to_match_rectified_colour(tmp_path):
    raw, distortion = COLOUR + np.diag([10, 10, 0]), (-0.3, 0.1, 0, 0, 0)
    with Bag(tmp_path) as bag:
        bag.info("/cam/rgb/camera_info", raw, SIZE, distortion, COLOUR)
        bag.image("/cam/rgb/image_rect_color", 0, RGB, "rgb8")
        bag.image("/cam/depth_registered/image_raw", 0, stored(ray_cast(raw, SIZE, IDENTITY, distortion)), "16UC1")
    (frame,) = read_recording(bag.path)
    assert np.argwhere(abs(frame.depth - 0.4) < 0.01).mean(axis=0) == pytest.approx([71.25, 102.5], abs=0.5)


def test_a_stereo_pairs_depth_is_moved_to_its_right_camera_by_the_projection_matrix(tmp_path):
    right_from_left = pose([-0.03, 0, 0], [0, 0, 0])
    with Bag(tmp_path) as bag:
        bag.info("/stereo/right/camera_info", COLOUR, SIZE, projection=COLOUR @ right_from_left[:3])
        bag.info("/stereo/depth/camera_info", COLOUR, SIZE)
        bag.image("/stereo/right/image_rect_color", 0, RGB, "rgb8")
        bag.image("/stereo/depth/image", 0, stored(ray_cast(COLOUR, SIZE, right_from_left)), "16UC1")
    assert_aligned(next(read_recording(bag.path)))


def write_sdk_bag(folder, unit, is_unit_appended=False, has_transforms=True, depth_time_s=0.0, late_s=0.0):
    """As the RealSense SDK writes a .bag: every frame_id is "0", and a pose is the stream's from the reference."""
    with Bag(folder, "ros1") as bag:
        model = {"frame_id": "", "distortion_model": "Inverse Brown Conrady"}
        bag.info(f"{SDK_COLOUR}/info/camera_info", COLOUR, SIZE, (1e-4, 0, 0, 0, 0), np.zeros((3, 3)), **model)
        bag.info(f"{SDK_DEPTH}/info/camera_info", DEPTH, DEPTH_SIZE, projection=np.zeros((3, 3)), **model)
        definition = "uint32 fps\nstring encoding\nbool is_recommended"
        bag.write(f"{SDK_DEPTH}/info", bag.message("realsense_msgs/StreamInfo", definition, 6, "mono16", False))
        if not is_unit_appended:
            bag.write("/device_0/sensor_0/option/Depth Units/value", bag.message("std_msgs/Float32", "", unit))
        if has_transforms:
            bag.write(f"{SDK_COLOUR}/tf/0", bag.transform(COLOUR_FROM_DEPTH))
            bag.write(f"{SDK_DEPTH}/tf/0", bag.transform(IDENTITY))
        trailers = [struct.pack("<f", number) if is_unit_appended else b"" for number in (0, unit)]
        bag.image(f"{SDK_COLOUR}/image/data", 0, RGB, "rgb8", frame_id="0", trailer=trailers[0])
        bag.image("/device_0/sensor_0/Infrared_1/image/data", 0, stored(UNALIGNED), "16UC1", frame_id="0")
        options = {"frame_id": "0", "trailer": trailers[1], "late_s": late_s}
        bag.image(f"{SDK_DEPTH}/image/data", depth_time_s, stored(UNALIGNED, unit), "mono16", **options)
    return bag.path


@pytest.mark.parametrize(
    "options",
    [{}, {"is_unit_appended": True}, {"depth_time_s": 0.1}, {"depth_time_s": -5000, "late_s": 5000}],
    ids=["plain", "newer SDK", "unsynchronised", "two clocks"],
)
def test_an_sdk_bag_gives_aligned_depth_in_its_own_unit(tmp_path, caplog, options):
    assert_aligned(next(read_recording(write_sdk_bag(tmp_path, 0.00025, **options))))
    assert not caplog.text


def test_an_sdk_bags_equal_frame_ids_do_not_pass_for_alignment(tmp_path, caplog):
    assert next(read_recording(write_sdk_bag(tmp_path, 0.001, has_transforms=False))).depth is None
    assert "left out" in caplog.text


def test_an_sdk_db3_gives_aligned_depth_in_its_own_unit(tmp_path):
    with Bag(tmp_path, "sqlite3") as bag:
        bag.write("/device_0/sensor_0/option/Depth_Units/value", bag.message("std_msgs/String", "", "0.000100"))
        bag.tf("/tf_static", "ref_1", "Depth", IDENTITY)
        bag.tf("/tf_static", "ref_1", "Color", np.linalg.inv(COLOUR_FROM_DEPTH))
        bag.info(f"{SDK_COLOUR}/image/camera_info", COLOUR, SIZE, frame_id="Color")
        bag.info(f"{SDK_DEPTH}/image/camera_info", DEPTH, DEPTH_SIZE, frame_id="Depth")
        bag.image(f"{SDK_COLOUR}/image/data", 0, RGB, "rgb8", frame_id="Color")
        bag.compressed_depth(f"{SDK_DEPTH}/image/data/compressedDepth", 0, 10 * UNALIGNED, "16UC1", frame_id="Depth")
    assert_aligned(next(read_recording(next(bag.path.glob("*.db3")))))


def test_a_real_d435s_depth_is_aligned_as_its_sdk_aligns_it(data):
    """The expected metres are those of pyrealsense2's `align`, on slopes and beside edges."""
    pytest.importorskip("rosbags")
    (frame,) = read_recording(data / "recordings/single_depth_color_640x480.bag")
    rows, columns = [180, 180, 180, 230, 230, 300, 300], [280, 300, 316, 490, 558, 518, 534]
    assert frame.depth[rows, columns] == pytest.approx([1.79, 1.65, 1.48, 0.76, 0.64, 0.72, 0.66], rel=0.025)
