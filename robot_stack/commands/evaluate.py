"""`robot-stack evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from robot_stack.commands.fetch import LawOption
from robot_stack.commands.output import JsonOption, Output
from robot_stack.errors import InputError


def evaluate(
    names: Annotated[list[str] | None, typer.Argument(help="What to ask for; by default all that it knows.")] = None,
    meshes: Annotated[Path | None, typer.Option(help="A folder with a subfolder of meshes for each category.")] = None,
    episodes: Annotated[int, typer.Option(min=1, max=100_000)] = 20,
    objects: Annotated[int, typer.Option(min=1, max=20, help="On each table.")] = 5,
    seed: Annotated[int, typer.Option(min=0, max=2**62, help="Of the first episode.")] = 0,
    scene: Annotated[Path | None, typer.Option(help="A scene file whose sensors, faults and table to use.")] = None,
    robot: Annotated[Path | None, typer.Option(help="An arm file.")] = None,
    law: LawOption = "cascade",
    jobs: Annotated[int | None, typer.Option(min=1, help="Processes; by default one a core.")] = None,
    scheduler: Annotated[str | None, typer.Option(help="The address of a Dask scheduler to run on.")] = None,
    report: Annotated[Path | None, typer.Option(help="Write evaluation.html here; a run resumes from it.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Run many seeded fetches in the simulator, and count the successes."""
    from dataclasses import asdict

    from robot_stack.commands.open_robot import is_factory
    from robot_stack.files.scenes import Scene, read_scene
    from robot_stack.library.library import ObjectLibrary
    from robot_stack.reports.evaluation_report import causes, rates, write_evaluation_report
    from robot_stack.robot.description import read_arm
    from robot_stack.scoring import evaluation
    from robot_stack.scoring.scene_sampler import SceneSampler, Stock

    if robot and is_factory(str(robot)):
        raise InputError(
            "evaluate sets each table and scores it in the simulator, which it cannot do for your own Robot. Give "
            "--robot the arm's file to simulate it, or try your Robot with `robot-stack check` and `robot-stack fetch`."
        )
    output, library = Output(as_json), ObjectLibrary()
    names = [library.entry(name).name for name in names or ()]
    stock = Stock.from_folder(meshes) if meshes else Stock.generated()
    names = names or [name for name in library.names if name in stock.items]
    if not names:
        raise InputError(f"No subfolder of {meshes} is named after a known object. Known: {', '.join(library.names)}.")
    tables = SceneSampler(
        stock, read_arm(robot) if robot else read_arm(), read_scene(scene) if scene else Scene(), objects
    )
    planned = tables.episodes(names, episodes, seed)
    if report:
        report.mkdir(parents=True, exist_ok=True)

    verdicts = []
    with output.progress("Fetching", episodes) as advance:
        for verdict in evaluation.evaluate(
            planned, library, law, report and report / "episodes.jsonl", jobs, scheduler
        ):
            verdicts.append(verdict)
            advance()
            if as_json:
                output.result({"success": not verdict.cause, **asdict(verdict)}, "")
    lines = [f"{name:<12}{share:<32}{seconds} median" for name, share, seconds in rates(verdicts)]
    lines += [f"failed: {cause}, {count}" for cause, count in causes(verdicts)]
    if as_json:
        output.say("\n".join(lines))
    else:
        output.result({}, "\n".join(lines))
    if report:
        options = ["--law", law, *(["--robot", str(robot.absolute())] if robot else [])]
        output.say(f"Report: {write_evaluation_report(report, planned, verdicts, options)}")
