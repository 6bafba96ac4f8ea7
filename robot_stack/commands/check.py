"""`robot-stack check`."""

from pathlib import Path
from typing import Annotated

import typer

from robot_stack.commands.fetch import GuiOption, RobotOption, SeedOption
from robot_stack.commands.output import JsonOption, Output


def check(
    robot: RobotOption = None,
    scene: Annotated[Path | None, typer.Option(help="A simulated table, with any faults to inject.")] = None,
    seed: SeedOption = None,
    gui: GuiOption = False,
    as_json: JsonOption = False,
) -> None:
    """Test a robot's set-up. The arm moves slowly through a few views."""
    from robot_stack.checking.check import check as findings_of
    from robot_stack.commands.open_robot import open_robot

    output, faults = Output(as_json), []
    with open_robot(robot, scene, seed, gui=gui) as arm:
        for finding in findings_of(arm):
            status = finding.status.upper() if finding.status == "fault" else finding.status
            output.result(finding._asdict(), f"{status:<7}{finding.topic:<17}{finding.text}")
            if finding.status == "fault":
                faults.append(finding.topic)
    output.say(f"Not fit to fetch: {', '.join(faults)}." if faults else "Fit to fetch.")
    raise typer.Exit(1 if faults else 0)
