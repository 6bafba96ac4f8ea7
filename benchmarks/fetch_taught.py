"""Fetching what was taught: one can among others, a banana, and shoes."""

import tempfile
from dataclasses import replace
from pathlib import Path

from benchmarks.data import data_folder
from benchmarks.fetching.trials import FIRST_SEED, HEADER, row, run_all, stock, untrue
from benchmarks.tables import section, table
from robot_stack import Library
from robot_stack.files.scenes import SceneObject
from robot_stack.scoring.scene_sampler import SceneSampler, Stock

TITLE = "Fetching what was taught"
TAUGHT_SHOES = 4


def run() -> str:
    if data_folder() is None:
        return section(TITLE, "Skipped, as ROBOT_STACK_DATA is not set.")
    everything = stock()
    pepsi, cans = singled_out(everything, "can", "gendp_pepsi")
    banana, oddments = singled_out(everything, "misc", "ycb_banana")
    shoes = everything.items["shoe"]
    among_cans = SceneSampler(replace(everything, items={"pepsi": [pepsi], "can": cans}))
    among_all = SceneSampler(
        replace(
            everything, items={**everything.items, "banana": [banana], "misc": oddments, "shoe": shoes[TAUGHT_SHOES:]}
        )
    )
    seed = FIRST_SEED + 6000
    with tempfile.TemporaryDirectory() as folder:
        library = Library(Path(folder))
        library.teach("pepsi", meshes=[pepsi.mesh], specific=True, kind_of="can")
        library.teach("banana", meshes=[banana.mesh], specific=True)
        library.teach("shoe", meshes=[shoe.mesh for shoe in shoes[:TAUGHT_SHOES]])
        cases = [
            ("The Pepsi among four other cans", among_cans.episodes(["pepsi"], 30, seed)),
            (
                "Other cans alone, and `not_found`",
                [among_cans.episode("pepsi", None, seed + n) for n in range(50, 60)],
            ),
            ("The banana, by the generic approach", among_all.episodes(["banana"], 10, seed + 100)),
            ("Shoes that it was not taught from", among_all.episodes(["shoe"], 12, seed + 200)),
        ]
        results = [(case, run_all(episodes, library)) for case, episodes in cases]
    return section(
        TITLE,
        f"""Set and judged as above. The Pepsi and the banana are each taught from their one mesh with `--specific`, and
stand at any yaw; the other cans are never taught. The shoe is taught from {TAUGHT_SHOES} meshes and tried on the other
{len(shoes) - TAUGHT_SHOES}.""",
        table(HEADER, [row(*result) for result in results]),
        f"Wrong objects and false deliveries: {untrue(verdict for _, verdicts in results for verdict in verdicts)}.",
    )


def singled_out(objects: Stock, category: str, instance: str) -> tuple[SceneObject, list[SceneObject]]:
    """One instance, and the rest of its category."""
    [one] = [item for item in objects.items[category] if item.mesh.parent.name == instance]
    return one, [item for item in objects.items[category] if item is not one]
