"""The page of an evaluation: success rates, failures by cause, and how to repeat each."""

import shlex
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from ruamel.yaml import YAML

from robot_stack.reports import page
from robot_stack.scoring.episodes import UNDISTURBED, Episode, Verdict
from robot_stack.scoring.intervals import rate

RATES_HEADER = ("Asked for", "Success (95% interval)", "Median robot time")


def rates(verdicts: Sequence[Verdict]) -> list[tuple[str, str, str]]:
    """A row for each name, and one for all."""
    groups = [(name, [v for v in verdicts if v.name == name]) for name in dict.fromkeys(v.name for v in verdicts)]
    return [
        (name, rate(sum(not v.cause for v in group), len(group)), f"{median(v.robot_seconds for v in group):.1f} s")
        for name, group in [*groups, ("all", list(verdicts))]
    ]


def causes(verdicts: Sequence[Verdict]) -> list[tuple[str, int]]:
    return Counter(verdict.cause for verdict in verdicts if verdict.cause).most_common()


def write_evaluation_report(
    folder: Path, episodes: Sequence[Episode], verdicts: Sequence[Verdict], options: Sequence[str]
) -> Path:
    """Also writes each failed episode's scene. `options` are those of `fetch` that the episodes ran with."""
    failures = []
    for episode, verdict in zip(episodes, verdicts, strict=True):
        if verdict.cause:
            scene = folder.absolute() / f"scene-{verdict.seed}.yaml"
            YAML(typ="safe").dump(episode.scene.model_dump(mode="json", exclude_none=True), scene)
            command = shlex.join(["robot-stack", "fetch", episode.command, "--scene", str(scene), *options])
            failures.append((verdict.seed, verdict.cause, verdict.reason, command))
    sections = [
        page.paragraph(
            f"Success is the right object at rest upright on the tray, with no other moved by more than "
            f"{UNDISTURBED * 100:.0f} cm; or, for an object wider than the hand, saying so and moving nothing."
        ),
        page.table(RATES_HEADER, rates(verdicts)),
    ]
    if failures:
        sections += [
            page.heading("Failures"),
            page.table(["Cause", "Episodes"], causes(verdicts)),
            page.table(["Seed", "Cause", "The robot said", "To repeat it"], failures),
        ]
    return page.write_page(folder / "evaluation.html", f"Evaluation: {len(verdicts)} fetches", sections)
