"""Running a person's requests on one robot, and showing each: in the terminal, on a page, in Rerun."""

import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Any

import numpy as np

from robot_stack.commands.conversation import Person
from robot_stack.commands.output import Output
from robot_stack.language.request import Request
from robot_stack.laws import resolve_law
from robot_stack.library.library import ObjectLibrary
from robot_stack.robot.protocol import Frame, Robot
from robot_stack.scoring.truth import Truth, truth_of
from robot_stack.simulated.robot import SimulatedRobot
from robot_stack.task.fetch import fetch
from robot_stack.task.result import Result
from robot_stack.task.watching import Watcher, Watchers
from robot_stack.task.world_model import Observation
from servoing.control import Step

if TYPE_CHECKING:
    from robot_stack.reports.rerun_log import RerunLog


def serve_requests(
    person: Person,
    robot: Robot,
    library: ObjectLibrary,
    output: Output,
    law: str = "cascade",
    report: Path | None = None,
    rerun: Path | None = None,
) -> int:
    """Serve a person's requests in turn. "Stop" ends one fetch; Ctrl-C, or a fault, ends the conversation.

    Returns:
        The exit status: 0 if every request was delivered.
    """
    resolve_law(law, ObjectLibrary.builtin().servo_model("cup"))  # a mistyped law is refused before the arm moves
    outcomes = []
    if report:
        report.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack, suppress(KeyboardInterrupt):
        watchers: list[Watcher] = [_Narrator(output)]
        if rerun:
            from robot_stack.reports.rerun_log import RerunLog

            watchers.append(_RerunWatcher(stack.enter_context(RerunLog(rerun)), robot.now))
        for number, request in enumerate(stack.enter_context(closing(person.requests())), 1):
            page = report and report / ("fetch.html" if number == 1 else f"fetch-{number}.html")
            outcomes.append("interrupted")  # unless the fetch returns
            confirmed = person.confirmed(request)
            with person.listening_for_stop() as stop:
                outcomes[-1] = _run_one(confirmed, person, robot, library, output, law, watchers, page, stop).outcome
            if outcomes[-1] == "fault" or (outcomes[-1] == "interrupted" and not stop.is_set()):
                break
    return int(any(outcome != "delivered" for outcome in outcomes))


def _run_one(
    request: Request,
    person: Person,
    robot: Robot,
    library: ObjectLibrary,
    output: Output,
    law: str,
    watchers: list[Watcher],
    page: Path | None,
    stop: Event,
) -> Result:
    stage = robot.stage if isinstance(robot, SimulatedRobot) else None
    if request.caveat and not request.reason:
        output.say(request.caveat)
    with ExitStack() as filming:
        if page:
            from robot_stack.reports.fetch_report import write_fetch_report
            from robot_stack.reports.film import Film

            film = Film(robot, stage.outside_view if stage else None)
            watchers = [*watchers, film]
            if stage:
                stage.watchers.append(film.tick)
                filming.callback(stage.watchers.remove, film.tick)
        ask = person.answer if person.can_answer else None
        result = fetch(request, robot, library, law=law, ask=ask, watcher=Watchers(watchers), stop=stop)
    truth = truth_of(robot) if isinstance(robot, SimulatedRobot) else None
    output.result(_fields(result, truth), _summary(result))
    if page:
        output.say(f"Report: {write_fetch_report(page, result, film, truth, person.speaks)}")
    return result


def _summary(result: Result) -> str:
    """The outcome, then what recognised the object and what drove the last steps towards it."""
    details = {"method": result.method, "law": result.law}
    how = ", ".join(f"{name}: {value}" for name, value in details.items() if value)
    return "\n  ".join(filter(None, [f"{result.outcome}: {result.reason}", how]))


def _fields(result: Result, truth: Truth | None) -> dict[str, Any]:
    fields = {"text": result.request.text, "object": result.request.object} | vars(result) | {"truth": truth}
    del fields["request"]
    return fields | {"seconds": {stage: round(seconds, 2) for stage, seconds in result.seconds.items()}}


class _Narrator(Watcher):
    """A line for each stage and, on a terminal, the servo's score as it falls."""

    def __init__(self, output: Output) -> None:
        self._output, self._steps = output, 0

    def stage(self, name: str, message: str) -> None:
        if self._steps and sys.stderr.isatty():
            print(file=sys.stderr)
        self._steps = 0
        self._output.say(f"{name:<8}{message}")

    def servoed(self, frame: Frame, mask: np.ndarray, label: str, step: Step) -> None:
        self._steps += 1
        if sys.stderr.isatty():
            speed = np.linalg.norm(step.twist[:3])
            line = f"step {self._steps}, score {step.score:+.2f}, {speed:.2f} m/s, {step.reason}"
            print(f"\r{'':<8}{line:<60}", end="", file=sys.stderr, flush=True)


class _RerunWatcher(Watcher):
    """Logs each stage and frame for the Rerun viewer."""

    def __init__(self, log: RerunLog, now: Callable[[], float]) -> None:
        self._log, self._now = log, now

    def stage(self, name: str, message: str) -> None:
        self._log.note(self._now(), message)

    def looked(self, frame: Frame, observations: Sequence[Observation]) -> None:
        self._frame(frame)

    def servoed(self, frame: Frame, mask: np.ndarray, label: str, step: Step) -> None:
        self._frame(frame, mask=mask, label=label, twist=step.twist, score=step.score)

    def _frame(self, frame: Frame, **more: Any) -> None:
        pose = frame.base_from_camera
        self._log.frame(frame.time, frame.rgb, frame.depth, frame.camera_matrix, world_from_camera=pose, **more)
