import csv
import json

import av
import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from robot_stack.commands.app import app
from robot_stack.errors import InputError
from robot_stack.files.cameras import Camera
from robot_stack.library.library import ObjectLibrary
from robot_stack.recordings.frames import RecordedFrame
from robot_stack.recordings.reading import read_recording
from robot_stack.recordings.replay import MAX_LOST_FRAMES, SEARCH_EVERY, replay
from servoing.poses import moved, orbit_pose
from simulation.camera import pinhole
from simulation.generators import generate
from simulation.studio import Studio
from simulation.table import Table
from tests.robot_stack.recordings.writing import Bag, compressed, write_video

SIZE, DT = (320, 240), 0.1
MATRIX = pinhole(*SIZE)


@pytest.fixture(scope="module")
def run():
    """(view, twist) at each step of a closed loop that servos to a cup beside a box, on true masks."""
    shapes = [generate("cup", 1_000_001), generate("box", 1_000_002)]
    poses = np.tile(np.eye(4), (2, 1, 1))
    poses[:, :3, 3] = [(0, y, -shape.bounds[0, 2]) for y, shape in zip((0, -0.2), shapes, strict=True)]
    controller, pose, steps = ObjectLibrary.builtin().controller("cup"), orbit_pose(0.45, 50, 20), []
    with Studio(Table()) as studio:
        studio.show(shapes, poses)
        for _ in range(14):
            view = studio.render(pose @ np.linalg.inv(poses[0]), MATRIX, SIZE)
            twist = controller.step(view.rgb, view.ids == 0, MATRIX, view.depth, dt=DT).twist
            steps.append((view, twist))
            pose = moved(pose, twist, DT)
    return steps


def write_bag(folder, run, kind):
    with Bag(folder, kind) as bag:
        bag.info("/wrist/color/camera_info", MATRIX, SIZE)
        for index, (view, _) in enumerate(run):
            bag.compressed("/wrist/color/image_raw/compressed", index * DT, compressed(view.rgb, "JPEG"), "jpeg")
            bag.image("/wrist/depth/image_raw", index * DT, np.rint(view.depth * 1000).astype(np.uint16), "16UC1")
    return bag.path


def assert_like_the_run(twists, run):
    commanded = np.array([twist for _, twist in run])
    assert np.linalg.norm(twists - commanded) < 0.25 * np.linalg.norm(commanded)


def test_a_bag_gives_the_twists_of_the_run_a_video_and_a_rerun_log(command, tmp_path, run):
    pytest.importorskip("rerun")
    out, log = tmp_path / "out", tmp_path / "run.rrd"
    done = command("replay", "mug", write_bag(tmp_path, run, "mcap"), "--out", out, "--rerun", log, "--json")
    assert done.returncode == 0
    assert (json.loads(done.stdout)["frames"], json.loads(done.stdout)["seen"]) == (len(run), len(run))
    rows = list(csv.DictReader((out / "twists.csv").read_text().splitlines()))
    assert_like_the_run(np.array([[float(row[a]) for a in ("vx", "vy", "vz", "wx", "wy", "wz")] for row in rows]), run)
    with av.open(str(out / "annotated.mp4")) as video:
        assert np.allclose([frame.time for frame in video.decode(video=0)], DT * np.arange(len(run)), atol=0.002)
    assert all(part in log.read_bytes() for part in (b"image/rgb", b"image/depth", b"image/mask", b"linear/vx"))


def test_a_ros_1_bag_is_tracked_on_the_right_object(tmp_path, run):
    moments = list(replay("cup", read_recording(write_bag(tmp_path, run, "ros1")), ObjectLibrary()))
    assert_like_the_run(np.array([moment.step.twist for moment in moments]), run)
    for moment, (view, _) in zip(moments, run, strict=True):
        assert (moment.seen.mask & (view.ids == 0)).sum() > 0.85 * (moment.seen.mask | (view.ids == 0)).sum()


def test_the_commands_messages_name_its_options_and_they_work(tmp_path, run):
    view = run[0][0]
    with Bag(tmp_path) as bag:
        bag.image("/rgb", 0, view.rgb, "rgb8")
        bag.image("/depth", 0, (1000 * view.depth).astype(np.float32), "32FC1")
    camera = {"camera_matrix": MATRIX.tolist(), "resolution": SIZE}
    (tmp_path / "rig.json").write_text(json.dumps({"head": camera, "wrist": camera}))
    line = ["replay", "cup", bag.path, "--out", tmp_path / "out", "--camera", tmp_path / "rig.json"]
    for option, value in (("--camera-name", "wrist"), ("--depth-unit", "mm")):
        with pytest.raises(InputError, match=option):
            CliRunner().invoke(app, list(map(str, line)), catch_exceptions=False)
        line += [option, value]
    assert "seen in 1 of 1" in CliRunner().invoke(app, list(map(str, line))).stdout


def test_the_object_is_followed_through_frames_without_depth(tmp_path, run):
    video = write_video(tmp_path / "run.mp4", [view.rgb for view, _ in run])
    first, *rest = read_recording(video, Camera(MATRIX))
    *_, last = replay("cup", [first._replace(depth=run[0][0].depth), *rest], ObjectLibrary())
    cup = run[-1][0].ids == 0
    assert (last.seen.mask & cup).sum() > 0.6 * (last.seen.mask | cup).sum()
    assert last.step is not None


def test_an_object_that_is_hidden_gets_no_twist_and_is_found_again(run):
    view = run[0][0]
    dark = (0 * view.rgb, 0 * view.depth)
    pictures = [dark, *[(view.rgb, view.depth)] * SEARCH_EVERY, *[dark] * (MAX_LOST_FRAMES + 2), (view.rgb, view.depth)]
    frames = [RecordedFrame(index * DT, *picture, Camera(MATRIX)) for index, picture in enumerate(pictures)]
    moments = list(replay("cup", frames, ObjectLibrary()))
    assert [moment.index for moment in moments if moment.step] == [SEARCH_EVERY, len(frames) - 1]


def test_an_absent_object_is_status_1_and_bad_input_spares_earlier_results(command, tmp_path):
    (tmp_path / "frames").mkdir()
    Image.new("RGB", (161, 121), "grey").save(tmp_path / "frames" / "0.png")
    done = command("replay", "cup", "frames", cwd=tmp_path)
    assert done.returncode == 1 and "seen in 0 of 1 frames" in done.stdout
    out = tmp_path / "out" / "replay" / "frames"
    earlier = {file: file.read_bytes() for file in out.iterdir()}
    for recording in (out / "twists.csv", out / "annotated.mp4"):
        assert command("replay", "cup", recording, "--out", out).returncode == 2
    assert len(earlier) == 2 and earlier == {file: file.read_bytes() for file in out.iterdir()}
