"""The story of a fetch: look, choose, align, grasp, check, deliver."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event

from recognition.arrays import Pose
from recognition.detection import ACCEPTED
from robot_stack.language.answers import confirm
from robot_stack.language.request import Request
from robot_stack.language.understanding import understand
from robot_stack.laws import LawSpec, resolve_law
from robot_stack.library.library import ObjectLibrary
from robot_stack.planning.execution import Executor, ObstructedError
from robot_stack.planning.grasps import Grasp
from robot_stack.planning.pick import NoPlanError, Plan, plan_pick
from robot_stack.robot.faults import RobotFaultError, StopRequestedError
from robot_stack.robot.protocol import Robot
from robot_stack.robot.supervisor import Supervisor
from robot_stack.task import holding, preflight
from robot_stack.task.depth_servo import DepthApproach
from robot_stack.task.pick_and_place import PickAndPlace
from robot_stack.task.result import FetchFailedError, Result
from robot_stack.task.search import PLAUSIBLE, Ask, Search
from robot_stack.task.servo_loop import UnfamiliarError, align, limits_of
from robot_stack.task.watching import Watcher
from robot_stack.task.world_model import Observation, TrackedObject
from servoing.control import Controller

ATTEMPTS = 4  # for each object asked for


def fetch(
    command: str | Request,
    robot: Robot,
    library: ObjectLibrary | None = None,
    *,
    law: LawSpec = "cascade",
    ask: Ask | None = None,
    watcher: Watcher | None = None,
    stop: Event | None = None,
) -> Result:
    """Bring what the command asks for to the robot's tray. The arm is at rest when this returns, even on Ctrl-C.

    Args:
        law: as for `Library.controller`.
        ask: puts a question ("Which one: ...?") to the person and returns the answer. Without it, "the cup"
            among several ends as `ambiguous`, and a request that needs a yes moves nothing.
        stop: set it from any thread to halt the arm; the fetch then ends as `interrupted`.
    """
    library = library or ObjectLibrary()
    request = understand(command, library.vocabulary()) if isinstance(command, str) else command
    request = confirm(request, ask, library.vocabulary())
    return FetchTask(request, Supervisor(robot, stop), library, law, watcher or Watcher()).run(ask)


class FetchTask:
    """One request, from the first look to its result."""

    def __init__(
        self, request: Request, robot: Supervisor, library: ObjectLibrary, law: LawSpec, watcher: Watcher
    ) -> None:
        self.result = Result(request)
        self._robot, self._executor = robot, Executor(robot)
        self._library, self._law, self._watcher = library, law, watcher
        self._failed_grasps: list[Grasp] = []
        self._unfamiliar: set[TrackedObject] = set()

    def run(self, ask: Ask | None) -> Result:
        result, request = self.result, self.result.request
        if request.refusal:
            result.outcome, result.reason = request.refusal, str(request.reason)
            return result
        try:
            self._serve(request, ask)
            result.outcome, result.reason = "delivered", f"On the tray: {', '.join(result.brought)}."
        except FetchFailedError as failure:
            result.outcome, result.reason = failure.outcome, failure.reason
        except RobotFaultError as fault:
            result.outcome, result.reason = "fault", str(fault)
        except KeyboardInterrupt, StopRequestedError:
            result.outcome, result.reason = "interrupted", "I was told to stop."
        finally:
            self._halt()
        return result

    def _serve(self, request: Request, ask: Ask | None) -> None:
        try:
            for part in (request, *request.also):
                self._bring_all(part, ask)
        except FetchFailedError:
            self._executor.check_calibration()  # if that is wrong, it is the cause to report
            raise

    def _bring_all(self, request: Request, ask: Ask | None) -> None:
        entry = self._library.entry(str(request.known))
        self.result.category = entry.category
        with self._stage("look", f"Looking for: {request.object}"):
            search = Search(self._executor, self._library, request, self._watcher)
            if self.result.attempts:
                search.look()
            else:
                self._prepare(search)
            request, count = search.settle(request, ask)
        for _ in range(count):
            self._executor.restart_clock()
            self._bring_one(request, search, ask)

    def _prepare(self, search: Search) -> None:
        """Make sure of the camera and the hand, and get to know the table, what is overhead, and the tray."""
        executor = self._executor
        frame = preflight.wake_camera(executor)
        if not holding.is_empty(self._robot, frame):
            raise FetchFailedError("unreachable", "My hand is not empty. Take what it holds, and ask again.")
        preflight.level_on_table(executor, frame)
        search.look()
        preflight.look_overhead(executor)
        search.look_at_tray()

    def _bring_one(self, request: Request, search: Search, ask: Ask | None) -> None:
        """Try until one is on the tray; if none gets there, raise the last setback with the likeliest object."""
        setback: FetchFailedError | None = None
        setbacks: dict[TrackedObject, FetchFailedError] = {}
        for _ in range(ATTEMPTS):
            try:
                with self._stage("look", f"{setback.reason} Looking again" if setback else "Looking closely"):
                    holding.clear_the_view(self._executor)
                    track = search.find(request, ask)
            except FetchFailedError as failure:
                if setbacks and failure.outcome != "timeout":
                    break
                raise
            try:
                self.result.attempts += 1
                return self._attempt(search, track)
            except FetchFailedError as failure:
                if failure.final or (setback and setback.outcome == failure.outcome == "timeout"):
                    raise
                setback = setbacks[track] = failure
                self._recover(search, track, failure)
        raise setbacks[max(reversed(setbacks), key=lambda track: search.label(track)[0])]

    def _attempt(self, search: Search, track: TrackedObject) -> None:
        belief, label = search.label(track)
        self.result.category, self.result.method = self._library.entry(label).category, track.method(label)
        with self._stage("align", f"Found: {label} (score {belief:.2f}). Servoing to it"):
            controller = self._controller(search, track, label)
            arrival = align(self._executor, controller, track.observations[-1], label, self._watcher)
            self.result.law = arrival.law
            observation = search.look_again(track, arrival.base_from_object[:3, 3])
            if not search.confirms(track, least=0 if observation.segment.cut else PLAUSIBLE):
                raise FetchFailedError("not_found", f"From close up it is no {label}.")
            plan = self._plan(search, observation, arrival.base_from_object)
        handling = PickAndPlace(self._executor, plan, observation)
        try:
            with self._stage("grasp", f"Taking it by the {plan.grasp.style}, {plan.grasp.width * 1000:.0f} mm wide"):
                handling.pick_up()
            with self._stage("deliver", "Bringing it to the tray"):
                handling.set_down()
        except FetchFailedError as failure:
            self._failed_grasps.append(plan.grasp)
            if not failure.final:
                handling.give_up()
            raise
        with self._stage("check", "Checking the tray"):
            search.forget(track)
            handling.check_delivered(search.look_at_tray(plan.displacement @ observation.frame.base_from_camera))
        self.result.brought.append(label)

    def _plan(self, search: Search, observation: Observation, base_from_object: Pose) -> Plan:
        self._executor.check_calibration()
        target = observation.target(base_from_object)
        plan = plan_pick(self._executor.planner, target, self._failed_grasps)
        if not plan.sees_spot:  # the load will fill the camera's view, so this is the last chance to see the tray
            search.look_at_tray()
            self._executor.go(self._executor.planner.tool_for(observation.frame.base_from_camera))
            plan = plan_pick(self._executor.planner, target, self._failed_grasps)
        return plan

    def _recover(self, search: Search, track: TrackedObject, failure: FetchFailedError) -> None:
        if isinstance(failure, UnfamiliarError):
            self._unfamiliar.add(track)
        if failure.outcome in ("too_wide", "not_found"):
            search.rule_out(track)
        search.allow_another_look(track)

    def _controller(self, search: Search, track: TrackedObject, label: str) -> Controller:
        """The object's own servo or its kind's; else that of the category that it looks like; else by depth."""
        source = self._library.servo_source(label)
        if source is None:
            belief, category = search.label(track, search.categories)
            source = category if belief >= ACCEPTED else None
        arm = self._robot.arm
        nearest, limits = arm.camera.nearest_depth, limits_of(arm)
        if source is not None and (source == label or track not in self._unfamiliar):
            controller = resolve_law(self._law, self._library.servo_model(source), handover=True, limits=limits)
            if controller.goal[2, 3] > nearest + DepthApproach.DEPTH_ROOM:
                return controller
        table = self._executor.occupancy.table.seen_from(track.observations[-1].frame.base_from_camera)
        return DepthApproach(nearest, table, limits)

    def _halt(self) -> None:
        try:
            self._robot.stop()
        except RobotFaultError as fault:
            self.result.outcome, self.result.reason = "fault", f"{self.result.reason} {fault}".strip()

    @contextmanager
    def _stage(self, name: str, message: str) -> Iterator[None]:
        """Times a stage, and turns what the planner or the executor cannot do into an outcome."""
        self._watcher.stage(name, message)
        started = self._robot.now()
        try:
            yield
        except NoPlanError as error:
            raise FetchFailedError(error.outcome, str(error)) from error
        except ObstructedError as error:
            raise FetchFailedError("unreachable", str(error)) from error
        except TimeoutError as error:
            raise FetchFailedError("timeout", "I ran out of time.", final=True) from error
        finally:
            with suppress(RobotFaultError):
                self.result.seconds[name] = self.result.seconds.get(name, 0.0) + self._robot.now() - started
