"""`robot-stack servo`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from robot_stack.commands.mesh_options import MeshScaleOption, MeshUnitsOption, MeshUpOption, scale_of
from robot_stack.commands.output import JsonOption, Output

MAX_GENERATED = 100  # objects; further episodes use them again


def servo(
    name: Annotated[str, typer.Argument(help="The object whose servo to try.")],
    law: Annotated[
        list[str] | None,
        typer.Option(help="cascade (default), linear, kernel, exemplar, or MODULE:FACTORY. Repeat it to compare."),
    ] = None,
    meshes: Annotated[Path | None, typer.Option(help="What to servo to; by default unseen generated objects.")] = None,
    starts: Annotated[
        Literal["basin", "near", "far"],
        typer.Option(help="basin: 5 cm and 15° away. near: up to 30° of yaw and 7 cm. far: any yaw, and 10 cm."),
    ] = "near",
    episodes: Annotated[int, typer.Option(min=1, max=10_000)] = 10,
    depth: Annotated[bool, typer.Option(help="Give the laws depth images.")] = True,
    harsh: Annotated[bool, typer.Option("--harsh", help="Changed light, poor masks, occlusion and holes.")] = False,
    handover: Annotated[
        bool, typer.Option("--handover", help="The cascade brings the paper's laws into their basin, as in a fetch.")
    ] = False,
    seed: Annotated[int, typer.Option(min=0, max=2**62, help="Chooses the starts and the noise.")] = 0,
    jobs: Annotated[int | None, typer.Option(min=1, help="Processes; by default one a core.")] = None,
    report: Annotated[Path | None, typer.Option(help="Write servo.html and steps.csv here.")] = None,
    mesh_units: MeshUnitsOption = "m",
    mesh_scale: MeshScaleOption = 1.0,
    mesh_up: MeshUpOption = None,
    as_json: JsonOption = False,
) -> None:
    """Compare control laws with a free-flying camera and the simulator's true masks, on the same starts."""
    from robot_stack.laws import resolve_law
    from robot_stack.library.library import ObjectLibrary
    from robot_stack.scoring import servo_results
    from robot_stack.scoring.servo_runs import RunConditions, ServoRun, fly, law_of, plan

    output = Output(as_json)
    library = ObjectLibrary()
    model = library.servo_model(name)
    name = library.entry(name).name
    results: dict[str, list[ServoRun]] = {spec: [] for spec in law or ["cascade"]}
    for spec in results:
        resolve_law(spec, model)  # a mistyped law is refused before any work
    if meshes:
        scale = scale_of(mesh_units, mesh_scale)
        subjects = servo_results.mesh_subjects(meshes, episodes, model.symmetry_deg, scale, mesh_up)
    else:
        kind = str(library.servo_source(name))
        subjects = servo_results.generated_subjects(kind, min(episodes, MAX_GENERATED), model.symmetry_deg)
    trials = plan(model, subjects, starts, episodes, RunConditions(depth, harsh), seed)
    if report:
        report.mkdir(parents=True, exist_ok=True)

    for spec, runs in results.items():
        with output.progress(spec, episodes) as advance:
            for run in fly(law_of(model, spec, handover), trials, jobs):
                runs.append(run)
                advance()
        fields = {"name": name, "law": spec, "handover": handover, "starts": starts, "depth": depth}
        fields |= servo_results.summary(runs)
        lines = [f"  {measure:<22}{text}" for measure, text in servo_results.text_summary(runs).items()]
        output.result(fields, "\n".join([f"{spec}: {episodes} episodes from {starts} starts", *lines]))
    if report:
        from robot_stack.reports.servo import write_servo_report

        output.say(f"Report: {write_servo_report(report, f'Servoing to {name}', trials, results)}")
