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
    "keys", [("camera_matrix", "distortion_coefficients"), ("cameraMatrix", "distCoeffs"), ("K", "D")]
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
