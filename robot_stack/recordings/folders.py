"""Frames of a folder of pictures, with depth pictures if it has them."""

import re
from collections.abc import Iterator
from pathlib import Path

from robot_stack.errors import InputError
from robot_stack.files.cameras import read_camera
from robot_stack.files.folders import files_under
from robot_stack.files.images import SUFFIXES, read_depth, read_picture
from robot_stack.recordings.frames import RecordedFrame, with_nearest_depth

CAMERA_FILES = ("camera.yaml", "camera_info.yaml")

_COLOUR = re.compile("rgb(?!d)|colou?r")
_SECONDS = re.compile(r"\d+\.\d+")


def read_folder(folder: Path, fps: float, use_depth: bool = True) -> Iterator[RecordedFrame]:
    """The pictures in natural order, `fps` a second unless they are named by their time in seconds.

    A file with "depth" in its name or subfolder is the depth of the picture that has its number.
    """
    files = files_under(folder, "picture", SUFFIXES | {".npy", ".pfm"}, companions=(".yaml", ".txt"))
    names = {file: file.relative_to(folder).as_posix().lower() for file in files}
    depths = [file for file in files if use_depth and "depth" in names[file]]
    others = [file for file in files if "depth" not in names[file] and file.suffix.lower() in SUFFIXES]
    colours = [file for file in others if _COLOUR.search(names[file])] or others
    if not colours:
        raise InputError(f'{folder} holds no colour pictures: those with "depth" in their path are taken for depth.')
    if len(places := sorted({str(file.parent) for file in colours})) > 1:
        raise InputError(f"{folder} holds more than one sequence ({', '.join(places[:3])}). Give one of them.")
    camera = next((read_camera(folder / name) for name in CAMERA_FILES if (folder / name).is_file()), None)
    if all(_SECONDS.fullmatch(file.stem) for file in colours + depths):
        stream = [(float(f.stem), False, f) for f in colours] + [(float(f.stem), True, f) for f in depths]
        moments = list(with_nearest_depth(sorted(stream)))
    else:
        by_number = {_number(file): file for file in depths}
        if len(by_number) < len(depths):
            raise InputError(f"{folder} has several depth pictures with one number. Keep only those aligned to colour.")
        moments = [(index / fps, file, by_number.get(_number(file))) for index, file in enumerate(colours)]
    if depths and not any(depth for _, _, depth in moments):
        raise InputError(f"No depth picture in {folder} has the number or time of a colour one. Name them alike.")
    for time_s, colour, depth in moments:
        yield RecordedFrame(time_s, read_picture(colour), read_depth(depth) if depth else None, camera)


def _number(file: Path) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", file.stem)))
