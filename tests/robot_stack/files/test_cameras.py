import json
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from robot_stack.errors import InputError
from robot_stack.files.cameras import Camera, read_camera

EXAMPLES = Path(__file__).parents[3] / "configs" / "cameras"
ROS = (EXAMPLES / "ros_camera_info.yaml").read_text()
MATRIX = np.array([[300.0, 0, 161], [0, 305, 118], [0, 0, 1]])
DISTORTION = np.array([-0.3, 0.1, 0.002, -0.001, 1e-5])


def read(tmp_path, content, name="camera.yaml"):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_camera(tmp_path / name)


def test_the_examples_load():
    found = {file.stem: read_camera(file) for file in EXAMPLES.iterdir()}
    assert {name: (camera.size, camera.matrix[0, 0], len(camera.distortion)) for name, camera in found.items()} == {
        "minimal": ((640, 480), 554.3, 0),
        "opencv": ((1280, 720), 918.4, 5),
        "ros_camera_info": ((640, 480), 612.4, 5),
    }


@pytest.mark.parametrize("suffix", ["yml", "xml", "json"])
@pytest.mark.parametrize(
    "keys",
    [
        ("camera_matrix", "distortion_coefficients"),
        ("cameraMatrix", "distCoeffs"),
        ("K", "D"),
        ("K", "distortion_vector"),
    ],
)
def test_what_opencv_writes_is_read(tmp_path, suffix, keys):
    storage = cv2.FileStorage(str(tmp_path / f"c.{suffix}"), cv2.FILE_STORAGE_WRITE)
    storage.write("calibration_time", "Mon 3 May 10:02:11")
    storage.writeComment("flags: +fix_aspectRatio")
    for key, value in zip(("image_width", "image_height", *keys), (320, 240, MATRIX, DISTORTION), strict=True):
        storage.write(key, value)
    storage.release()
    camera = read_camera(tmp_path / f"c.{suffix}")
    assert camera.size == (320, 240)
    assert np.allclose(camera.matrix, MATRIX) and np.allclose(camera.distortion, DISTORTION)


@pytest.mark.parametrize("suffix", ["yml", "xml", "json"])
@pytest.mark.parametrize("key", ["cameraResolution", "image_size"])
def test_a_size_written_as_a_pair_scales_the_camera(tmp_path, suffix, key):
    storage = cv2.FileStorage(str(tmp_path / f"c.{suffix}"), cv2.FILE_STORAGE_WRITE)
    storage.startWriteStruct(key, cv2.FileNode_SEQ | cv2.FileNode_FLOW)
    for side in (320, 240):
        storage.write("", side)
    storage.endWriteStruct()
    storage.write("cameraMatrix", MATRIX)
    storage.release()
    assert read_camera(tmp_path / f"c.{suffix}").resized((400, 300)).matrix[0, 0] == 375


OPEN3D = {"width": 320, "height": 240, "intrinsic_matrix": MATRIX.T.ravel().tolist()}
KALIBR = """cam0:
  camera_model: pinhole
  intrinsics: [300, 305, 161, 118]
  distortion_model: radtan
  distortion_coeffs: [-0.3, 0.1, 0.002, 0]
  resolution: [320, 240]
  rostopic: /cam0/image_raw
"""
SCALARS = "fx: 300\nfy: 305\ncx: 161\ncy: 118\nwidth: 320\nheight: 240\n"


@pytest.mark.parametrize(
    ("text", "distortion", "fisheye"),
    [
        (json.dumps(OPEN3D, indent="\t"), [], False),
        (json.dumps({"extrinsic": [0] * 16, "intrinsic": OPEN3D}, separators=(",", ":")), [], False),
        (KALIBR, [-0.3, 0.1, 0.002, 0], False),
        (KALIBR.replace("radtan", "equi"), [-0.3, 0.1, 0.002, 0], True),
        (SCALARS + "model: distortion.inverse_brown_conrady\ncoeffs: [0.1, 0, 0, 0, 0]", [0.1, 0, 0, 0, 0], False),
        (SCALARS + "k1: 0.1\nk2: 0.2\nk3: 0.3\np1: 0.001\np2: 0.002", [0.1, 0.2, 0.001, 0.002, 0.3], False),
        (
            "".join(f"Camera.{line}\n" for line in (SCALARS + "type: KannalaBrandt8\nk1: 0.1\nk4: 0.4").split("\n")),
            [0.1, 0, 0, 0.4],
            True,
        ),
    ],
    ids=["Open3D", "Open3D view", "Kalibr", "Kalibr fisheye", "RealSense", "scalars", "ORB-SLAM"],
)
def test_other_tools_files_are_read(tmp_path, caplog, text, distortion, fisheye):
    camera = read(tmp_path, text)
    assert (camera.size, camera.distortion.tolist(), camera.fisheye) == ((320, 240), distortion, fisheye)
    assert np.array_equal(camera.matrix, MATRIX)
    assert not caplog.text


def test_one_of_several_cameras_is_asked_for(tmp_path):
    with pytest.raises(InputError, match="--camera-name: cam0, cam1"):
        read(tmp_path, KALIBR + KALIBR.replace("cam0", "cam1").replace("300", "400"))
    assert read_camera(tmp_path / "camera.yaml", "cam1").matrix[0, 0] == 400


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("radial_terms: [-0.3, 0.1]", 'radial_terms.*"distortion_coefficients"'),
        ("verzeichnung: [-0.3, 0.1, 0, 0, 0]", 'verzeichnung.*"distortion_coefficients"'),
        ("sensor_mode: [640, 480]", 'sensor_mode.*"image_width"'),
        ("lens: {k1: -0.3, k2: 0.1}", 'lens.*"distortion_coefficients"'),
        ("optics: fisheye", 'optics.*"distortion_model"'),
        ("camera_model: omni", "omni"),
        ("D: [0.1, 0.02, -0.05, 0.03]", "four distortion coefficients and no model"),
    ],
)
def test_a_key_that_may_change_the_result_is_refused_by_name(tmp_path, line, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, f"K: {MATRIX.tolist()}\n{line}")


def test_any_other_unknown_key_and_a_missing_size_are_warned_of(tmp_path, caplog):
    read(tmp_path, f"K: {MATRIX.tolist()}\nflipped: true\nboard_size: [9, 6]\nroi: [4, 4, 300, 220]")
    assert "not used: flipped, roi\n" in caplog.text and "image_width" in caplog.text


@pytest.mark.parametrize(("line", "unit"), [("DepthMapFactor: 5000.0", 0.0002), ("depth_scale: 0.00025", 0.00025)])
def test_a_depth_scale_is_read_either_way_round(tmp_path, line, unit):
    assert read(tmp_path, SCALARS + line).depth_unit == unit


def test_the_projection_matrix_is_the_camera_of_rectified_images(tmp_path):
    camera = read(tmp_path, ROS + "projection_matrix: [500, 0, 319.5, 0, 0, 500, 239.5, 0, 0, 0, 1, 0]")
    rectified = camera.resized((320, 240)).rectified()
    assert rectified.matrix.tolist() == [[250, 0, 159.5], [0, 250, 119.5], [0, 0, 1]] and not rectified.has_distortion


def test_a_message_echoed_from_a_topic_is_read(tmp_path):
    message = (
        "header:\n  frame_id: cam\nheight: 240\nwidth: 320\ndistortion_model: equidistant\nd:\n- 0.1\n- 0\n- 0\n- 0\n"
    )
    camera = read(tmp_path, f"{message}k: {MATRIX.ravel().tolist()}\n---\n" * 2)
    assert camera.fisheye and np.array_equal(camera.matrix, MATRIX)


@pytest.mark.parametrize("example", ["ros_camera_info.yaml", "opencv.yaml"])
def test_files_saved_on_windows_read_the_same(tmp_path, example):
    text = (EXAMPLES / example).read_text().replace("\n", "\r\n")
    assert np.array_equal(read(tmp_path, text.encode("utf-8-sig")).matrix, read_camera(EXAMPLES / example).matrix)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("camera_matrix", "camera_matirx", 'Did you mean "camera_matrix"'),
        ("distortion_coefficients", "distortion_coeficients", 'Did you mean "distortion_coefficients"'),
        ("plumb_bob", "plum_bob", "Valid: plumb_bob"),
        ("612.4, 0, 321.7, 0, 611.8, 238.9, 0, 0, 1", "612.4, 0, 0, 0, 611.8, 0, 321.7, 238.9, 1", "by rows"),
        ("612.4, 0, 321.7, 0, 611.8, 238.9, 0, 0, 1", "0, 0, 0, 0, 0, 0, 0, 0, 0", "Calibrate"),
        ("612.4", "612,4", "10 numbers"),
        ("612.4", ".nan", "finite"),
        ("0.094", "0,094", "not 6"),
        ("image_width: 640", "image_width: 240", "outside the image"),
        ("image_width: 640", "", "both image_width and image_height"),
    ],
)
def test_a_slip_is_named(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message) as error:
        read(tmp_path, ROS.replace(old, new))
    assert "camera.yaml" in str(error.value)


@pytest.mark.parametrize("fisheye", [False, True])
def test_undistortion_puts_a_point_where_a_pinhole_would(fisheye):
    camera = Camera(MATRIX, DISTORTION[:4], (320, 240), fisheye)
    point, still = np.array([[[0.42, 0.3, 1.0]]]), np.zeros(3)
    seen = (cv2.fisheye if fisheye else cv2).projectPoints(point, still, still, MATRIX, camera.distortion)[0].ravel()
    ideal = (MATRIX @ point.ravel())[:2]
    mask = np.hypot(*(np.mgrid[:240, :320][::-1] - seen[:, None, None])) < 4
    assert np.linalg.norm(seen - ideal) > 8
    assert np.allclose(np.argwhere(camera.undistort(mask)).mean(axis=0)[::-1], ideal, atol=0.5)
    assert set(np.unique(camera.undistort(np.where(mask, 0.5, 2).astype(np.float32)))) <= {0, 0.5, 2}


def test_a_camera_scales_to_the_same_view_only():
    camera = Camera(np.array([[600.0, 0, 319.5], [0, 600, 239.5], [0, 0, 1]]), size=(640, 480))
    assert np.allclose(camera.resized((320, 240)).matrix, [[300, 0, 159.5], [0, 300, 119.5], [0, 0, 1]])
    with pytest.raises(InputError, match="another shape"):
        camera.resized((1280, 720))
    with pytest.raises(InputError, match="image_width"):
        Camera(camera.matrix).resized((1280, 960))


@pytest.mark.parametrize("name", ["camera.yaml", "camera.xml"])
def test_any_edit_gives_a_camera_or_a_message(tmp_path, name):
    storage = cv2.FileStorage(str(tmp_path / name), cv2.FILE_STORAGE_WRITE)
    storage.write("camera_matrix", MATRIX)
    storage.release()
    whole = (tmp_path / name).read_bytes()

    @given(
        st.integers(0, len(whole)),
        st.integers(0, 30),
        st.binary(max_size=4) | st.text("[]{}:-!&*<>\n 1e").map(str.encode),
    )
    def check(at, length, junk):
        try:
            assert np.isfinite(read(tmp_path, whole[:at] + junk + whole[at + length :], name).matrix).all()
        except InputError as error:
            assert name in str(error)

    check()
