"""All five categories in clutter, in one process."""

from statistics import median

import psutil

from benchmarks.fetching.trials import CATEGORIES, FIRST_SEED, HEADER, logged, row, source, stock, untrue
from benchmarks.tables import section, table
from robot_stack import Library
from robot_stack.scoring.episodes import run_episode
from robot_stack.scoring.scene_sampler import SceneSampler

EPISODES = 200


def run() -> str:
    episodes = SceneSampler(stock()).episodes(CATEGORIES, EPISODES, FIRST_SEED)
    library, verdicts, memory = Library.builtin(), [], []
    for episode in episodes:
        verdicts.append(logged(run_episode(episode, library)))
        memory.append(psutil.Process().memory_info().rss / 1e6)
    graspable = [v for v, episode in zip(verdicts, episodes, strict=True) if "delivered" in episode.expected]
    rows = [row("All five categories", graspable, "≥ 95%")]
    rows += [row(name, [v for v in graspable if v.name == name], "≥ 90%") for name in CATEGORIES]
    rows.append(row("Too wide for the hand, and refused", [v for v in verdicts if v not in graspable]))
    delivered = [verdict for verdict in verdicts if verdict.outcome == "delivered"]
    others = [
        ("Wrong object, or `delivered` when it was not", untrue(verdicts), "0"),
        ("Median robot time of a delivery", f"{median(v.robot_seconds for v in delivered):.1f} s", "≤ 15 s"),
        (
            "Memory after fetches 20, 100 and 200",
            ", ".join(f"{memory[n - 1]:.0f}" for n in (20, 100, 200)) + " MB",
            "flat",
        ),
    ]
    return section(
        "Fetching in clutter",
        f"""{EPISODES} fetches by the Panda, with the built-in models and the default sensor noise, on {source()}. Each
table holds one object of the category asked for and four of other categories, shoes and oddments among them, at random
places and yaws and at least 3 cm apart. Meshes of assumed size are scaled by up to ±15%. Success is the right object at
rest within 15° of upright on the tray, with no other moved by 2 cm. A bottle, can or box whose top 2 cm are 84 mm wide
or more must be refused as `too_wide`; from 74 mm either answer is right. No model was trained on these meshes. The
task was debugged on generated objects and on these meshes at other seeds.""",
        table(HEADER, rows),
        table(("Measure", "Result", "Target"), others),
    )
