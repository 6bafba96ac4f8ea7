"""How long the servo takes to learn a category."""

import os
import time

from benchmarks.tables import section, table
from benchmarks.visual_servoing.subjects import subjects_of
from robot_stack.teaching.servo import teach_servo


def run() -> str:
    shapes = [cup.shape for cup in subjects_of("cup")]
    began = time.perf_counter()
    teach_servo(shapes)
    seconds = time.perf_counter() - began
    return section(
        "Servo: teaching time",
        f"`teach_servo` on {len(shapes)} cup meshes, with {os.cpu_count()} cores: rendering, and every law with and "
        "without depth.",
        table(["Seconds"], [[f"{seconds:.0f}"]]),
    )
