"""The story of a fetch: look, choose, align, grasp, check, deliver."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event

from recognition.detection import ACCEPTED
from robot_stack.language.answers import confirm
from robot_stack.language.request import Request
from robot_stack.language.understanding import understand
from robot_stack.laws import LawSpec, resolve_law
from robot_stack.library.library import Library
from robot_stack.planning.grasps import Grasp
from robot_stack.planning.motion import MotionPlanner
from robot_stack.planning.pick import plan_pick
from robot_stack.robot.protocol import Robot
from robot_stack.task import pick_and_place
from robot_stack.task.depth_servo import DepthApproach
from robot_stack.task.result import FetchFailedError, Result
from robot_stack.task.search import PLAUSIBLE, Ask, Search
from robot_stack.task.servo_loop import UnfamiliarError, align, limits_of
from robot_stack.task.watching import Watcher
from robot_stack.task.world_model import TrackedObject, table_in
from servoing.control import Controller

ATTEMPTS = 4  # for each object asked for


def fetch(
    command: str | Request,
    robot: Robot,
    library: Library | None = None,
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
            among several ends as `ambiguous`.
        stop: set it from any thread to halt the arm; the fetch then ends as `interrupted`.
    """
    library = library or Library()
    request = understand(command, library.vocabulary()) if isinstance(command, str) else command
    request = confirm(request, ask, library.vocabulary())
    return FetchTask(request, robot, library, law, watcher or Watcher()).run(ask, stop or Event())


class FetchTask:
    """One request, from the first look to its result."""

    def __init__(self, request: Request, robot: Robot, library: Library, law: LawSpec, watcher: Watcher) -> None:
        self.result = Result(request)
        self._motion, self._library, self._law, self._watcher = MotionPlanner(robot), library, law, watcher
        self._failed_grasps: list[Grasp] = []
        self._unfamiliar: set[TrackedObject] = set()

    def run(self, ask: Ask | None, stop: Event) -> Result:
        self._stop = stop
        result, request = self.result, self.result.request
        if request.refusal:
            result.outcome, result.reason = request.refusal, str(request.reason)
            return result
        try:
            if pick_and_place.is_holding(self._motion):
                raise FetchFailedError("unreachable", "My hand is not empty. Take what it holds, and ask again.")
            for part in (request, *request.also):
                self._bring_all(part, ask)
            result.outcome, result.reason = "delivered", f"On the tray: {', '.join(result.brought)}."
        except FetchFailedError as failure:
            result.outcome, result.reason = failure.outcome, failure.reason
        except KeyboardInterrupt:
            result.outcome, result.reason = "interrupted", "I was told to stop."
        finally:
            self._motion.robot.stop()
        return result

    def _bring_all(self, request: Request, ask: Ask | None) -> None:
        self._describe(str(request.known))
        with self._stage("look", f"Looking for: {request.object}"):
            search = Search(self._motion, self._library, request, self._watcher)
            search.begin()
            request, count = search.settle(request, ask)
        for _ in range(count):
            self._motion.restart_clock()
            self._bring_one(request, search)

    def _bring_one(self, request: Request, search: Search) -> None:
        """Try until one is on the tray; if none gets there, raise the last setback with the likeliest object."""
        setback: FetchFailedError | None = None
        setbacks: dict[TrackedObject, FetchFailedError] = {}
        for _ in range(ATTEMPTS):
            try:
                with self._stage("look", f"{setback.reason} Looking again" if setback else "Looking closely"):
                    track = search.find(request)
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
        motion, (belief, label) = self._motion, search.label(track)
        self._describe(label)
        with self._stage("align", f"Found: {label} (score {belief:.2f}). Servoing to it"):
            controller = self._controller(search, track, label)
            base_from_object = align(motion, controller, track.observations[-1], label, self._watcher)
            observation = search.look_again(track, base_from_object[:3, 3])
            if not search.confirms(track, least=0 if observation.segment.cut else PLAUSIBLE):
                raise FetchFailedError("not_found", f"From close up it is no {label}.")
        plan = plan_pick(motion, base_from_object, observation, self._failed_grasps)
        try:
            with self._stage("grasp", f"Taking it by the {plan.grasp.style}, {plan.grasp.width * 1000:.0f} mm wide"):
                pick_and_place.pick_up(motion, plan)
            with self._stage("deliver", "Bringing it to the tray"):
                pick_and_place.set_down(motion, plan)
        except FetchFailedError:
            self._failed_grasps.append(plan.grasp)
            pick_and_place.let_go(motion, plan)
            raise
        with self._stage("check", "Checking the tray"):
            search.forget(track)
            pick_and_place.check_delivered(plan, observation, search.look_at_tray())
        self.result.brought.append(label)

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
        arm = self._motion.arm
        nearest, limits = arm.camera.nearest_depth, limits_of(arm)
        if source is not None and (source == label or track not in self._unfamiliar):
            controller = resolve_law(self._law, self._library.servo_model(source), handover=True, limits=limits)
            if controller.goal[2, 3] > nearest + DepthApproach.DEPTH_ROOM:
                self.result.law = self._law if isinstance(self._law, str) else "own"
                return controller
        self.result.law = "depth"
        return DepthApproach(nearest, table_in(track.observations[-1].frame, arm), limits)

    def _describe(self, name: str) -> None:
        entry = self._library.entry(name)
        self.result.category, self.result.method = entry.category, entry.method

    @contextmanager
    def _stage(self, name: str, message: str) -> Iterator[None]:
        self._watcher.stage(name, message)
        if self._stop.is_set():
            raise KeyboardInterrupt
        started = self._motion.robot.now()
        try:
            yield
        finally:
            self.result.seconds[name] = self.result.seconds.get(name, 0.0) + self._motion.robot.now() - started
