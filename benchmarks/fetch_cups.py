"""Cups by each law, by depth alone, and with the servo's twist spoiled."""

from functools import partial

from benchmarks.fetching.baselines import fetch_by_depth, fetch_with_scaled_twists
from benchmarks.fetching.trials import FIRST_SEED, HEADER, row, run_all, source, stock
from benchmarks.tables import section, table
from robot_stack.scoring.scene_sampler import SceneSampler

CUPS = 10


def run() -> str:
    episodes = SceneSampler(stock()).episodes(["cup"], CUPS, FIRST_SEED + 1000)
    rows = [row("cascade", run_all(episodes))]
    for law in ("linear", "kernel", "exemplar"):
        verdicts = run_all(episodes, law=law)
        own = sum(verdict.law == law for verdict in verdicts)
        rows.append(row(f"{law} for the final approach, which drove the last steps in {own}", verdicts))
    rows.append(row("No learned servo: the approach by depth", run_all(episodes, task=fetch_by_depth)))
    rows.append(row("cascade, twist flipped", run_all(episodes, task=partial(fetch_with_scaled_twists, -1.0))))
    return section(
        "Fetching cups, by each law",
        f"The same {CUPS} tables for every row, each with another cup, set and judged as above, on {source()}.",
        table(HEADER, rows),
    )
