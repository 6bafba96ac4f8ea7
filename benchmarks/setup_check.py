"""`robot-stack check` on sound robots, and on each set-up fault."""

from benchmarks.tables import rate, section, table
from robot_stack import SimulatedRobot
from robot_stack.checking.check import check
from robot_stack.files.scenes import Scene
from robot_stack.parallel import run_jobs

FIRST_SEED, SOUND, FAULTY = 910_000, 100, 5
# Each fault's scene keys, and words that must name it.
FAULTS = {
    "Frozen camera": ({"faults": [{"kind": "frozen_camera"}]}, "frozen"),
    "Frozen camera, fresh stamps": ({"faults": [{"kind": "frozen_picture"}]}, "frozen"),
    "Stamps on another clock": ({"faults": [{"kind": "other_clock"}]}, "another clock"),
    "5 frames a second": ({"sensors": {"frame_rate": 5}}, "frame rate"),
    "400 ms of delay": ({"sensors": {"delay": 0.4}}, "delay"),
    "Pose read 100 ms after capture": ({"sensors": {"delay": 0.1}, "faults": [{"kind": "stamped_on_arrival"}]}, "lag"),
    "No depth": ({"faults": [{"kind": "no_depth"}]}, "no depth"),
    "Depth in millimetres": ({"sensors": {"depth_scale": 1000}}, "millimetres"),
    "Depth 6% long": ({"sensors": {"depth_scale": 1.06}}, "too long"),
    "Depth not aligned": ({"faults": [{"kind": "unaligned_depth"}]}, "not aligned"),
    "Table 12 cm lower": ({"misplaced": {"table": -0.12}}, "lower than the arm file"),
    "Hand-eye error of 2 cm": ({"sensors": {"hand_eye_error": 0.02}}, "hand-eye"),
    "Hand-eye error of 5°": ({"sensors": {"hand_eye_error_deg": 5}}, "hand-eye"),
    "Stuck gripper": ({"faults": [{"kind": "stuck_gripper"}]}, "gripper"),
    "Protective stop": ({"faults": [{"kind": "protective_stop"}]}, "protective stop"),
}


def run() -> str:
    sound = list(run_jobs(faults_in, [Scene(seed=FIRST_SEED + n) for n in range(SOUND)]))
    rows = [("None: it passes", rate(sum(not text for text in sound), SOUND))]
    for case, (keys, words) in FAULTS.items():
        texts = run_jobs(faults_in, [Scene(seed=FIRST_SEED + n, **keys) for n in range(FAULTY)])
        rows.append((case, f"{sum(words in text for text in texts)}/{FAULTY}"))
    return section(
        "The set-up check",
        """The simulated Panda before five generated objects, on seeds that were not used in tuning. A fault counts as
found if the check fails and names it.""",
        table(("Fault", "Right"), rows),
    )


def faults_in(scene: Scene) -> str:
    with SimulatedRobot(scene) as robot:
        return " ".join(finding.text for finding in check(robot) if finding.status == "fault")
