"""All five categories in clutter."""

from statistics import median

from benchmarks.fetching.trials import CATEGORIES, FIRST_SEED, HEADER, row, run_all, source, stock, untrue
from benchmarks.tables import section, table
from robot_stack.scoring.scene_sampler import SceneSampler

EPISODES = 200


def run() -> str:
    episodes = SceneSampler(stock()).episodes(CATEGORIES, EPISODES, FIRST_SEED)
    verdicts = run_all(episodes)
    graspable = [v for v, episode in zip(verdicts, episodes, strict=True) if "delivered" in episode.expected]
    rows = [row("All five categories", graspable)]
    rows += [row(name, [v for v in graspable if v.name == name]) for name in CATEGORIES]
    rows.append(row("Too wide for the hand, and refused", [v for v in verdicts if v not in graspable]))
    seconds = median(verdict.robot_seconds for verdict in verdicts if verdict.outcome == "delivered")
    faults = sum(verdict.outcome == "fault" for verdict in verdicts)
    return section(
        "Fetching in clutter",
        f"""{EPISODES} fetches by the Panda, fingers in view, with the built-in models and the default sensor noise, on
{source()}. Each table holds one object of the category asked for and four of others, at least 3 cm apart.
Meshes of assumed size are scaled by up to ±15%. Success is the right object at rest within 15° of upright on the tray,
with no other moved by 2 cm. A bottle, can or box whose top is 84 mm wide or more must be refused as `too_wide`; from
74 mm either answer is right. No model was trained on these meshes; the task was debugged on them at other seeds.""",
        table(HEADER, rows),
        f"""Wrong objects and false deliveries: {untrue(verdicts)}. Runs that ended as `fault`: {faults}. The median
delivery takes {seconds:.1f} s on the robot's clock.""",
    )
