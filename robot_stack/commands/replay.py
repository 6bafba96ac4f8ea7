"""`robot-stack replay`: recognition, tracking and the servo over a recording."""

from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from robot_stack.commands.camera_options import CameraNameOption, CameraOption, DepthUnitOption, read_camera_options
from robot_stack.commands.output import JsonOption, Output
from robot_stack.errors import InputError

if TYPE_CHECKING:
    from robot_stack.recordings.replay import ReplayedFrame
    from robot_stack.reports.rerun_log import RerunLog


def replay(
    name: Annotated[str, typer.Argument(help="The object to follow.")],
    recording: Annotated[Path, typer.Argument(help="A video, a folder of frames, a ROS 1 or ROS 2 bag, or MCAP.")],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="For the video and the twists. Default: out/replay/RECORDING.")
    ] = None,
    camera: CameraOption = None,
    camera_name: CameraNameOption = None,
    law: Annotated[str, typer.Option(help="cascade, linear, kernel, exemplar or MODULE:FACTORY.")] = "cascade",
    fps: Annotated[float, typer.Option(help="The rate of frames that carry no time.")] = 30.0,
    color_topic: Annotated[str | None, typer.Option(metavar="TOPIC", help="In a bag with several cameras.")] = None,
    depth_topic: Annotated[str | None, typer.Option(metavar="TOPIC", help="Likewise, for its depth.")] = None,
    depth_unit: DepthUnitOption = None,
    no_depth: Annotated[bool, typer.Option("--no-depth", help="Leave out any depth.")] = False,
    rerun: Annotated[Path | None, typer.Option(metavar="FILE.rrd", help="Also log for the Rerun viewer.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Follow an object through a recording, and write an annotated video and the servo's twists.

    The exit status is 1 if the object is never seen.
    """
    from robot_stack.library.library import ObjectLibrary
    from robot_stack.recordings import replay as replaying
    from robot_stack.recordings.reading import read_recording
    from robot_stack.reports.replay_files import TWISTS, VIDEO, ReplayWriter
    from robot_stack.reports.rerun_log import RerunLog

    library, output = ObjectLibrary(), Output(as_json)
    name = library.entry(name).name
    out = out or Path("out", "replay", recording.resolve().name)
    if (out / VIDEO).exists() and recording.exists() and recording.samefile(out / VIDEO):
        raise InputError(f"The annotated video would replace {recording}. Give another --out.")
    calibrated, unit = read_camera_options(camera, camera_name, depth_unit)
    frames = read_recording(recording, calibrated, fps, color_topic, depth_topic, not no_depth, unit)
    states: Counter[str] = Counter()
    with ExitStack() as stack:
        log = stack.enter_context(RerunLog(rerun)) if rerun else None
        writer = stack.enter_context(ReplayWriter(out))
        advance = stack.enter_context(output.progress("Replaying"))
        for replayed in replaying.replay(name, frames, library, law):
            states[replayed.state] += 1
            writer.add(replayed)
            if log:
                _log(log, replayed)
            advance(description=f"Frame {replayed.index + 1}: {replayed.state.replace('_', ' ')}")
    total, seen = states.total(), states.total() - states["not_seen"]
    files = {"video": str(out / VIDEO), "twists": str(out / TWISTS)}
    output.result(
        {"recording": str(recording), "name": name, "frames": total, "seen": seen, "states": dict(states), **files},
        f"{name}: seen in {seen} of {total} frames, and at the servo's goal in {states['arrived']}.\n"
        f"Wrote {files['video']} and {files['twists']}",
    )
    raise typer.Exit(0 if seen else 1)


def _log(log: RerunLog, replayed: ReplayedFrame) -> None:
    frame, seen, step = replayed.frame, replayed.seen, replayed.step
    log.frame(
        replayed.time_s,
        frame.rgb,
        frame.depth,
        camera_matrix=frame.camera.matrix if frame.camera else None,
        mask=seen.mask if seen else None,
        label=seen.label if seen else None,
        twist=step.twist if step else None,
        score=step.score if step else None,
    )
