"""What every fetch does first: make sure of the camera, measure the table and the tray, and look overhead."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from recognition.arrays import Pose
from robot_stack.planning.execution import Executor, ObstructedError
from robot_stack.planning.surfaces import MAX_OFFSET, MAX_TILT_DEG, Support, measure_table, measure_tray
from robot_stack.robot.description import Arm, Surface
from robot_stack.robot.faults import RobotFaultError
from robot_stack.robot.self_filter import FilteredFrame, pixel_grid
from robot_stack.robot.transforms import rays_to_height
from robot_stack.task.result import FetchFailedError
from robot_stack.task.viewpoints import SURVEY_RADII, overviews, surveys, tray_views

TABLE_IN_VIEW = 0.2  # share of the image that the search area fills, from which its plane must be found
LEAST_SPREAD = 0.05  # metres; a narrower strip of the table does not give its tilt
RETREATS = 3  # to get the hand clear of what it has just set down


def wake_camera(executor: Executor) -> FilteredFrame:
    """Two frames at rest, which show that the camera is alive and whether it has noise. Returns the second."""
    executor.robot.frame_at_rest()
    frame = executor.robot.frame_at_rest()
    if executor.occupancy.is_kept_out(executor.planner.own_points()):
        raise RobotFaultError("The arm stands in, or right by, a keep_out box of its arm file. Move it clear first.")
    return frame


def level_on_table(executor: Executor, frame: FilteredFrame) -> Support:
    """Measure the table, from an overview if `frame` does not face it, and make it the executor's ground."""
    arm = executor.arm
    table = measure_table(frame, arm)
    may_be_floor = table is None or table.height_at(arm.table.centre) < arm.table.z - MAX_OFFSET
    is_sliver = table is not None and table.spread < LEAST_SPREAD
    if is_sliver or (may_be_floor and not _faces_table(frame, arm)):
        executor.record(frame)
        if not any(go_to_any(executor, views) for views in overviews(arm)):
            raise FetchFailedError("unreachable", "I cannot get the camera over the table.", final=True)
        table = measure_table(executor.robot.frame_at_rest(), arm)
    table = _as_declared(table, arm.table, "table")
    executor.level(table)
    return table


def look_overhead(executor: Executor) -> None:
    """Pan across the space that the elbow and wrist will use, which no view of the table shows.

    If the pan itself comes too near to something, it is made again from farther back.
    """
    for radii in SURVEY_RADII:
        if route := _pan(executor, radii):
            with suppress(ObstructedError):
                executor.follow(route)
                return


def _pan(executor: Executor, radii: Sequence[float]) -> list[Pose] | None:
    planner, arm = executor.planner, executor.arm
    for views in surveys(arm, (executor.robot.pose() @ arm.tool_from_camera)[:3, 3], radii):
        first, *rest = map(planner.tool_for, views)
        route = planner.route(first, then=rest)
        if route and planner.hand_clears([first, *rest], arm.gripper.opening):
            return [*route, *rest]
    return None


def look_at_tray(executor: Executor) -> FilteredFrame:
    """Measure the tray's floor, and map what stands on it."""
    for _ in range(RETREATS):
        if go_to_any(executor, tray_views(executor.arm)):
            frame = executor.robot.frame_at_rest(detailed=True)
            if executor.occupancy.tray.spread == np.inf:  # as declared; once measured, it may be covered
                tray = measure_tray(frame, executor.arm, executor.occupancy.tray, 2 * MAX_OFFSET)
                executor.occupancy.set_tray(_as_declared(tray, executor.arm.tray, "tray"))
            executor.record(frame)
            return frame
        executor.back_off()
    raise FetchFailedError("unreachable", "I cannot get the camera over the tray.", final=True)


def go_to_any(executor: Executor, views: Sequence[Pose]) -> bool:
    """Take the camera to the first of these poses that the arm can reach."""
    return any(executor.go(executor.planner.tool_for(view)) for view in views)


def _faces_table(frame: FilteredFrame, arm: Arm) -> bool:
    rows, columns = pixel_grid(frame)
    points, depths = rays_to_height(frame, columns, rows, arm.table.z)
    on_table = arm.table.holds(points) & (depths > 2 * arm.camera.nearest_depth)
    return bool(on_table.mean() > TABLE_IN_VIEW)


def _as_declared(measured: Support | None, declared: Surface, name: str) -> Support:
    causes = f"Check `{name}` and `camera` in the arm file, and the depth's unit and scale."
    if measured is None:
        raise RobotFaultError(f"The camera shows no level surface where the {name} should be. {causes}")
    if not measured.is_near(declared):
        offset = float(measured.height_at(declared.centre)) - declared.z
        raise RobotFaultError(
            f"The {name} measures {abs(offset) * 100:.0f} cm {'higher' if offset > 0 else 'lower'} than the arm file "
            f"says, and tilts by {measured.tilt_deg:.0f}°; up to {MAX_OFFSET * 100:.0f} cm and {MAX_TILT_DEG}° are "
            f"taken in stride. {causes}"
        )
    return measured
