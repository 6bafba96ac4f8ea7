"""What a replay leaves behind: an annotated video and a table of twists."""

import csv
from contextlib import ExitStack
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np

from recognition.arrays import Rgb
from recognition.detection import box_of
from robot_stack.recordings.replay import ReplayedFrame
from robot_stack.reports.detections import annotated

VIDEO, TWISTS = "annotated.mp4", "twists.csv"
COLUMNS = ("frame", "time_s", "stamp_s", "state", "score", "vx", "vy", "vz", "wx", "wy", "wz")

MIN_WIDTH_PX = 640  # for the caption to be legible
CAPTION_PX, LINE_PX, MARGIN_PX = 64, 19, 8
FRAME_RATE = 30  # a second, where the recording's clock cannot be followed
MAX_GAP_MS = 10_000
ARROW_PX_PER_M_S = 600
_MILLISECOND = Fraction(1, 1000)


class ReplayWriter(ExitStack):
    """Writes VIDEO and TWISTS into `folder`. Nothing is touched before the first frame comes."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._folder = folder
        self._stream: Any = None
        self._video_ms, self._last_s = 0, 0.0

    def add(self, replayed: ReplayedFrame) -> None:
        """Write one frame of the video and one row of the table."""
        picture = draw_frame(replayed)
        if self._stream is None:
            self._open(picture.shape[1], picture.shape[0])
        else:
            self._video_ms += self._gap_ms(replayed.time_s)
        self._last_s = replayed.time_s

        row = [str(replayed.index), f"{replayed.time_s:.6f}", f"{replayed.frame.time_s:.6f}", replayed.state]
        if replayed.step:
            row += [f"{value:.6g}" for value in (replayed.step.score, *replayed.step.twist)]
        self._table.writerow(row + [""] * (len(COLUMNS) - len(row)))

        frame = av.VideoFrame.from_ndarray(picture, format="rgb24")
        frame.pts, frame.time_base = self._video_ms, _MILLISECOND
        self._video.mux(self._stream.encode(frame))

    def _gap_ms(self, time_s: float) -> int:
        """A clock that jumps, as simulated time does, must not stop the video or stretch it to hours."""
        gap_ms = round(1000 * (time_s - self._last_s))
        return gap_ms if 0 < gap_ms < MAX_GAP_MS else 1000 // FRAME_RATE

    def _open(self, width: int, height: int) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        self._table = csv.writer(self.enter_context((self._folder / TWISTS).open("w", newline="", encoding="utf-8")))
        self._table.writerow(COLUMNS)
        self._video = self.enter_context(av.open(self.enter_context((self._folder / VIDEO).open("wb")), "w", "mp4"))
        self._stream = self._video.add_stream("h264", rate=FRAME_RATE, options={"preset": "veryfast"})
        codec = self._stream.codec_context
        codec.width, codec.height = width // 2 * 2, height // 2 * 2
        codec.pix_fmt, codec.time_base = "yuv420p", _MILLISECOND
        self.callback(lambda: self._video.mux(self._stream.encode(None)))


def draw_frame(replayed: ReplayedFrame) -> Rgb:
    """The frame with the object's outline and an arrow for the camera's sideways speed, above a caption."""
    rgb, seen = replayed.frame.rgb, replayed.seen
    if (scale := MIN_WIDTH_PX / max(rgb.shape[:2])) > 1:
        rgb = cv2.resize(rgb, None, fx=scale, fy=scale)
        if seen:
            mask = cv2.resize(seen.mask.astype(np.uint8), rgb.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT) > 0
            seen = replace(seen, mask=mask, box=box_of(mask))
    picture = np.pad(np.asarray(annotated(rgb, [seen] if seen else [])), ((0, CAPTION_PX), (0, 0), (0, 0)))
    height, width = picture.shape[0] - CAPTION_PX, picture.shape[1]
    lines = [f"{replayed.time_s:.2f} s   {replayed.state.replace('_', ' ')}"]
    if step := replayed.step:
        lines[0] += f"   score {step.score:.2f}"
        lines.append("v {:+.1f} {:+.1f} {:+.1f} cm/s".format(*100 * step.twist[:3]))
        lines.append("w {:+.1f} {:+.1f} {:+.1f} deg/s".format(*np.degrees(step.twist[3:])))
        centre = np.array([width, height]) // 2
        tip = np.rint(centre + ARROW_PX_PER_M_S * step.twist[:2]).astype(int)
        for colour, thickness in (((0, 0, 0), 5), ((255, 255, 255), 2)):
            cv2.arrowedLine(picture, centre.tolist(), tip.tolist(), colour, thickness, cv2.LINE_AA, tipLength=0.2)
    for row, line in enumerate(lines):
        origin = MARGIN_PX, height + LINE_PX * (row + 1) - 1
        cv2.putText(picture, line, origin, cv2.FONT_HERSHEY_SIMPLEX, 0.5, (255, 255, 255), 1, cv2.LINE_AA)
    return picture
