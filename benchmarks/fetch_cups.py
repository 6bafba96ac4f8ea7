"""Every cup once: by each law, and with the servo's twist spoiled."""

from functools import partial

from benchmarks.fetching.baselines import fetch_with_scaled_twists
from benchmarks.fetching.trials import FIRST_SEED, HEADER, row, run_all, source, stock
from benchmarks.tables import section, table
from robot_stack.scoring.scene_sampler import SceneSampler

CUPS = 20


def run() -> str:
    episodes = SceneSampler(stock()).episodes(["cup"], CUPS, FIRST_SEED + 1000)
    rows = [row("cascade", run_all(episodes), "≥ 80%")]
    rows += [
        row(f"{law}, for the final approach", run_all(episodes, law=law)) for law in ("linear", "kernel", "exemplar")
    ]
    for case, factor in (("cascade, twist zeroed", 0.0), ("cascade, twist flipped", -1.0)):
        rows.append(row(case, run_all(episodes, task=partial(fetch_with_scaled_twists, factor)), "< 20%"))
    return section(
        "Fetching cups, by each law",
        f"The same {CUPS} tables for every row, one for each cup, set and judged as above, on {source()}.",
        table(HEADER, rows),
    )
