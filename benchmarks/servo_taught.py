"""Categories taught from a few meshes, measured on other instances."""

from benchmarks.data import data_folder
from benchmarks.tables import section, table
from benchmarks.visual_servoing.subjects import SEED, source, subjects_of
from robot_stack.scoring.servo_results import HEADER, row
from robot_stack.scoring.servo_runs import RunConditions, fly, law_of, plan
from robot_stack.teaching.servo import teach_servo
from simulation.generators import generate

METHOD = """
The cascade, taught as by `teach --meshes` with neither kind nor symmetry given. Far starts, with depth and true masks.
"""


def run() -> str:
    cases = [("20 generated cups", [generate("cup", seed) for seed in range(20)], subjects_of("cup", 2))]
    if data_folder():
        shoes = subjects_of("shoe")
        cases.append(("4 of the 7 shoes", [shoe.shape for shoe in shoes[::2]], shoes[1::2] * 6))
    rows = []
    for name, shapes, subjects in cases:
        model = teach_servo(shapes)
        runs = list(fly(law_of(model), plan(model, subjects, "far", len(subjects), RunConditions(), SEED)))
        rows.append([name, len({subject.name for subject in subjects}), *row(runs)])
    return section("Servo: taught categories", f"{METHOD}{source()}", table(["Taught from", "Others", *HEADER], rows))
