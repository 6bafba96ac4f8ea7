from fractions import Fraction

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from robot_stack.errors import InputError
from robot_stack.files.cameras import Camera
from robot_stack.recordings.reading import read_recording
from tests.robot_stack.recordings.writing import write_video


def shade(value, size=(48, 64)):
    return np.full((*size, 3), value, np.uint8)


def save(folder, name, pixels):
    (folder / name).parent.mkdir(exist_ok=True)
    Image.fromarray(pixels).save(folder / name)


def test_a_video_keeps_its_times_and_says_that_its_camera_is_assumed(tmp_path, caplog):
    frames = list(read_recording(write_video(tmp_path / "a b é.mp4", [shade(40 * i) for i in range(4)], fps=10)))
    assert np.allclose([frame.time_s for frame in frames], [0, 0.1, 0.2, 0.3])
    assert np.allclose([frame.rgb.mean() for frame in frames], [0, 40, 80, 120], atol=3)
    assert caplog.text.count("--camera") == 1


def test_a_phone_video_is_turned_upright(tmp_path):
    stored = shade(0)
    stored[:, :16] = 255  # a phone held upright stores the top at the left, and asks for a clockwise turn
    (frame,) = read_recording(write_video(tmp_path / "phone.mp4", [stored], rotation=-90))
    assert frame.rgb.shape == (64, 48, 3)
    assert frame.rgb[:14].min() > 200 > frame.rgb[18:].max()


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("quarters", range(4))
def test_every_display_matrix_is_applied(tmp_path, quarters, mirrored):
    stored = shade(0)
    stored[:16, :16] = 255
    (frame,) = read_recording(write_video(tmp_path / "a.mp4", [stored], rotation=90 * quarters, mirrored=mirrored))
    shown = np.fliplr(np.rot90(stored, quarters)) if mirrored else np.rot90(stored, quarters)
    assert np.array_equal(frame.rgb > 128, shown > 128)


@pytest.mark.parametrize("rotation", [0, 90])
def test_pixels_are_made_square(tmp_path, rotation):
    stored = shade(0, (48, 48))
    stored[8:40, 12:36] = 255
    (frame,) = read_recording(write_video(tmp_path / "a.mp4", [stored], rotation=rotation, pixel_aspect=Fraction(4, 3)))
    assert np.ptp(np.argwhere(frame.rgb[..., 0] > 128), axis=0).tolist() == [31, 31]


@pytest.mark.parametrize(("fx", "cx", "size"), [(60, 23.5, (48, 48)), (80, 31.5, (64, 48))])
def test_a_calibration_may_be_of_the_stored_or_the_square_pixels(tmp_path, fx, cx, size):
    video = write_video(tmp_path / "a.mp4", [shade(0, (48, 48))], pixel_aspect=Fraction(4, 3))
    (frame,) = read_recording(video, Camera(np.array([[fx, 0, cx], [0, 80, 23.5], [0, 0, 1]]), size=size))
    assert np.allclose(frame.camera.matrix, [[80, 0, 31.5], [0, 80, 23.5], [0, 0, 1]])


def hlg(light):
    scene = 0.265 * light
    return np.where(scene <= 1 / 12, np.sqrt(3 * scene), 0.17883 * np.log(abs(12 * scene - 0.28467)) + 0.55991)


def pq(light):
    power = (203 * light / 10_000) ** (2610 / 16384)
    return ((3424 / 4096 + 2413 / 128 * power) / (1 + 2392 / 128 * power)) ** (2523 / 32)


@pytest.mark.parametrize(("transfer", "encode"), [("arib-std-b67", hlg), ("smpte2084", pq)])
def test_hdr_comes_back_as_the_srgb_that_it_was_made_from(tmp_path, transfer, encode):
    colour = np.array([210, 150, 40])
    bt2020_from_bt709 = [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]]
    red, green, blue = encode(bt2020_from_bt709 @ ((colour / 255 + 0.055) / 1.055) ** 2.4)
    luma = 0.2627 * red + 0.6780 * green + 0.0593 * blue
    codes = [64 + 876 * luma, 512 + 896 * (blue - luma) / 1.8814, 512 + 896 * (red - luma) / 1.4746]
    tags = {"color_trc": transfer, "color_primaries": "bt2020", "colorspace": "bt2020nc", "color_range": "tv"}
    with av.open(str(tmp_path / "hdr.mkv"), "w") as video:
        stream = video.add_stream("ffv1", rate=10, options=tags, width=64, height=48, pix_fmt="yuv420p10le")
        picture = av.VideoFrame(64, 48, "yuv420p10le")
        for plane, code in zip(picture.planes, codes, strict=True):
            plane.update(np.full(plane.buffer_size // 2, round(code), "<u2").tobytes())
        video.mux([*stream.encode(picture), *stream.encode(None)])
    (frame,) = read_recording(tmp_path / "hdr.mkv")
    assert np.allclose(frame.rgb, colour, atol=4)


@pytest.mark.parametrize(
    ("files", "option", "metres", "is_warned"),
    [
        ({}, None, 2.5, True),
        ({}, 1 / 5000, 0.5, False),
        ({"rgb.txt": "", "depth.txt": ""}, None, 0.5, True),
        ({"rgb.txt": "", "depth.txt": ""}, 0.001, 2.5, False),
        ({"camera.yaml": "K: [70, 0, 32, 0, 70, 24, 0, 0, 1]\ndepth_unit: 1/10000"}, None, 0.25, False),
    ],
)
def test_a_folders_depth_unit_is_given_known_or_warned_of(tmp_path, caplog, files, option, metres, is_warned):
    save(tmp_path, "rgb/1305031102.10.png", shade(0))
    save(tmp_path, "depth/1305031102.11.png", np.full((48, 64), 2500, np.uint16))
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert np.allclose(next(read_recording(tmp_path, depth_unit=option)).depth, metres)
    assert ("--depth-unit" in caplog.text) == is_warned
    assert ("taken to be aligned" in caplog.text) == ("rgb.txt" not in files)


@pytest.mark.parametrize(
    ("colour", "depth"),
    [("rgb/{}.png", "depth/{}.png"), ("{:06}-color.PNG", "{:06}-depth.png"), ("frame{}.png", "depth_{:03}.png")],
)
def test_a_folder_pairs_depth_by_number_in_natural_order(tmp_path, colour, depth):
    for number in (1, 2, 10):
        save(tmp_path, colour.format(number), shade(number))
        if number != 2:
            save(tmp_path, depth.format(number), np.full((24, 32), 100 * number, np.uint16))
    first, second, third = read_recording(tmp_path, fps=10)
    assert [frame.rgb[0, 0, 0] for frame in (first, second, third)] == [1, 2, 10]
    assert (first.depth.shape, second.depth, third.depth[0, 0], third.time_s) == ((48, 64), None, 1.0, 0.2)


def test_pictures_named_by_their_time_pair_with_the_nearest_depth(tmp_path):
    for index, (colour, depth) in enumerate([("5.10", "5.09"), ("5.2", "5.215")]):
        save(tmp_path, f"rgb/{colour}.png", shade(index))
        save(tmp_path, f"depth/{depth}.png", np.full((48, 64), 1000 * (index + 1), np.uint16))
    (tmp_path / "camera.yaml").write_text("K: [70, 0, 32, 0, 70, 24, 0, 0, 1]")
    found = [(frame.time_s, frame.depth[0, 0], frame.camera.matrix[0, 0]) for frame in read_recording(tmp_path)]
    assert found == [(5.1, 1, 70), (5.2, 2, 70)]


def test_large_frames_shrink_with_their_camera(tmp_path):
    save(tmp_path, "0.png", shade(9, (1080, 1920)))
    camera = Camera(np.array([[1400.0, 0, 959.5], [0, 1400, 539.5], [0, 0, 1]]), size=(1920, 1080))
    (frame,) = read_recording(tmp_path, camera)
    assert frame.rgb.shape == (540, 960, 3)
    assert np.allclose(frame.camera.matrix, [[700, 0, 479.5], [0, 700, 269.5], [0, 0, 1]])


def test_depth_of_another_shape_is_refused_unless_left_out(tmp_path):
    save(tmp_path, "rgb/0.png", shade(0))
    save(tmp_path, "depth/0.png", np.ones((48, 85), np.uint16))
    with pytest.raises(InputError, match="aligned"):
        list(read_recording(tmp_path))
    assert next(read_recording(tmp_path, use_depth=False)).depth is None


def test_two_sequences_are_not_run_together(tmp_path):
    for name in ("monday/0.png", "tuesday/0.png"):
        save(tmp_path, name, shade(0))
    with pytest.raises(InputError, match="more than one sequence"):
        list(read_recording(tmp_path))


@pytest.mark.parametrize("name", ["notes.txt", "film.mp4", "run.bag", "run.mcap", "run.db3"])
@pytest.mark.parametrize("content", [b"", b"Some notes on the run.\n" * 200])
def test_what_is_no_recording_is_named(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}|rosbags"):
        list(read_recording(tmp_path / name))


def test_a_playlist_cannot_pull_in_other_files(tmp_path):
    write_video(tmp_path / "private.mp4", [shade(0)])
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile private.mp4\n")
    with pytest.raises(InputError):
        list(read_recording(tmp_path / "list.mp4"))


def test_a_damaged_video_gives_frames_or_a_message(tmp_path):
    file = write_video(tmp_path / "film.mkv", [shade(30 * i) for i in range(3)])
    whole = file.read_bytes()

    @given(st.integers(0, len(whole)), st.binary(max_size=8), st.booleans())
    def check(at, junk, is_cut):
        file.write_bytes(whole[:at] + junk + (b"" if is_cut else whole[at + len(junk) :]))
        try:
            assert all(frame.rgb.dtype == np.uint8 for frame in read_recording(file))
        except InputError as error:
            assert "film.mkv" in str(error)

    check()
