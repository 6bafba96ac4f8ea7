"""Frames of a folder of pictures, with depth pictures if it has them."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path

from robot_stack.errors import InputError
from robot_stack.files.cameras import Camera, read_camera
from robot_stack.files.folders import files_under
from robot_stack.files.images import SUFFIXES, depth_unit_of, read_depth, read_picture
from robot_stack.recordings.frames import RawFrame, pair_by_time

log = logging.getLogger(__name__)

type Pairs = list[tuple[float, Path, Path | None]]  # seconds, a colour file and its depth file

CAMERA_FILES = ("camera.yaml", "camera_info.yaml")
TUM_LISTS = ("rgb.txt", "depth.txt")
TUM_DEPTH_UNIT = 1 / 5000  # metres

_COLOUR = re.compile("rgb(?!d)|colou?r")
_SAYS_ALIGNED = re.compile("(?i)(?<!un)(aligned|registered)")
_SECONDS = re.compile(r"\d+\.\d+")


def read_folder(
    folder: Path, camera: Camera | None, fps: float, use_depth: bool, depth_unit: float | None
) -> Iterator[RawFrame]:
    """The pictures in natural order, `fps` a second unless they are named by their time in seconds.

    A file with "depth" in its name or subfolder is the depth of the picture that has its number.
    """
    colours, depths = _sort_files(folder)
    depths = depths if use_depth else []
    is_timed = all(_SECONDS.fullmatch(file.stem) for file in colours + depths)
    pairs = _pairs_by_time(colours, depths) if is_timed else _pairs_by_number(colours, depths, fps, folder)
    if depths and not any(depth for _, _, depth in pairs):
        raise InputError(f"No depth picture in {folder} has the number or time of a colour one. Name them alike.")
    if camera is None:
        camera = next((read_camera(folder / name) for name in CAMERA_FILES if (folder / name).is_file()), None)
    if depths and depth_unit is None:
        depth_unit = (camera.depth_unit if camera else None) or _unit_of_layout(folder) or depth_unit_of(depths[0])
    if depths and not (_is_tum(folder) or _SAYS_ALIGNED.search(depths[0].relative_to(folder).as_posix())):
        log.warning("Depth in %s is taken to be aligned to colour. If it is not, give --no-depth.", folder)
    for time_s, colour, depth in pairs:
        yield RawFrame(time_s, read_picture(colour), read_depth(depth, depth_unit) if depth else None, camera)


def _sort_files(folder: Path) -> tuple[list[Path], list[Path]]:
    """The colour files and the depth files."""
    files = files_under(folder, "picture", SUFFIXES | {".npy", ".pfm"}, companions=(".yaml", ".txt"))
    names = {file: file.relative_to(folder).as_posix().lower() for file in files}
    depths = [file for file in files if "depth" in names[file]]
    others = [file for file in files if "depth" not in names[file] and file.suffix.lower() in SUFFIXES]
    colours = [file for file in others if _COLOUR.search(names[file])] or others
    if not colours:
        raise InputError(f'{folder} holds no colour pictures: those with "depth" in their path are taken for depth.')
    if len(places := sorted({str(file.parent) for file in colours})) > 1:
        raise InputError(f"{folder} holds more than one sequence ({', '.join(places[:3])}). Give one of them.")
    return colours, depths


def _pairs_by_time(colours: list[Path], depths: list[Path]) -> Pairs:
    stream = [(float(file.stem), False, file) for file in colours] + [(float(file.stem), True, file) for file in depths]
    return list(pair_by_time(sorted(stream)))


def _pairs_by_number(colours: list[Path], depths: list[Path], fps: float, folder: Path) -> Pairs:
    by_number = {_numbers_in(file): file for file in depths}
    if len(by_number) < len(depths):
        raise InputError(f"{folder} has several depth pictures with one number. Keep only those aligned to colour.")
    return [(index / fps, file, by_number.get(_numbers_in(file))) for index, file in enumerate(colours)]


def _numbers_in(file: Path) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", file.stem)))


def _is_tum(folder: Path) -> bool:
    return all((folder / name).is_file() for name in TUM_LISTS)


def _unit_of_layout(folder: Path) -> float | None:
    if not _is_tum(folder):
        return None
    log.warning("%s is in TUM's format, so depth is read at 5,000 steps a metre. If not, give --depth-unit.", folder)
    return TUM_DEPTH_UNIT
