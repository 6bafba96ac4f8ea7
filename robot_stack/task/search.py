"""Active search for what was asked for: from afar, then from close up, until the robot is sure."""

from collections.abc import Callable, Sequence

import numpy as np

from recognition.arrays import Pose, Vector
from recognition.detection import ACCEPTED
from robot_stack.language.answers import is_stop, is_yes, understand_answer
from robot_stack.language.request import Request
from robot_stack.library.library import ObjectLibrary
from robot_stack.planning.execution import Executor
from robot_stack.planning.occupancy import FLAT
from robot_stack.planning.surfaces import OUTSKIRTS, measure_tray
from robot_stack.robot.transforms import viewpoint
from robot_stack.task import preflight
from robot_stack.task.grounding import Candidate, Choice, choose, question
from robot_stack.task.result import FetchFailedError
from robot_stack.task.viewpoints import close_views, outlooks, overviews
from robot_stack.task.watching import Watcher
from robot_stack.task.world_model import Observation, TrackedObject, match, observe, observe_on

WORTH_A_LOOK = 0.05  # probability that earns an object a closer look
PLAUSIBLE = 0.15  # probability that one more view must give, not to speak against the others
CONFIRMED = 0.75  # probability, over all views, below which bringing nothing is the better mistake
CLEAR = 0.8  # probability in one view; two such views make up for others in which a handle is hidden
SURE = 0.85  # probability at which an object counts as a rival or a landmark without one
SIDES = {False: 3, True: 4}  # close views spent on a class, and on a specific object, whose label may face away
TRAY_MARGIN = 0.01  # metres round the tray within which an object is on it
AREA_MARGIN = 0.05  # metres round the search area within which a half-seen object earns a look
VANISHINGS = 2  # objects that are not there from close up, each of which starts the search afresh
QUESTIONS = 3
SERVO_END = (0.3, 62)  # metres and degrees of elevation: about where a servo will take the camera

type Ask = Callable[[str], str]


class Search:
    """The robot's knowledge of the table, for one request."""

    def __init__(self, executor: Executor, library: ObjectLibrary, request: Request, watcher: Watcher) -> None:
        self._executor, self._library, self._watcher = executor, library, watcher
        self._wanted = request.names
        self._marks = request.landmark.names if request.landmark else ()
        self.categories = tuple(name for name in library.names if library.entry(name).builtin)
        self._names = list(dict.fromkeys((*self._wanted, *self._marks, *self.categories)))
        self._specific = {name: library.entry(name).specific for name in self._names}
        self._finder = library.finder(self._names)
        self._tracks: list[TrackedObject] = []
        self._ruled_out: set[TrackedObject] = set()
        self._approved: set[TrackedObject] = set()
        self._overviews = overviews(executor.arm)
        self._close_to: TrackedObject | None = None
        self._vanished = 0
        self._out_of_reach = self._looked_beyond = self._chosen_by_comparison = False

    def settle(self, request: Request, ask: Ask | None) -> tuple[Request, int]:
        """Decide which objects are meant, where that takes seeing them all.

        Returns a request that any one of them fits, and how many to bring.
        """
        compares = request.is_relative
        compares |= request.definite and not self._specific[str(request.known)]
        count = 1
        if compares or request.count != 1:
            while self._look_further() or self._look_closer((*self._wanted, *self._marks), below=SURE):
                pass
            request, chosen = self._decide(request, ask)
            count = len(chosen)
            self._chosen_by_comparison = request.is_relative
            if compares:
                self._ruled_out |= set(self._tracks) - set(chosen)
        return request.without_comparisons(), count

    def find(self, request: Request, ask: Ask | None) -> TrackedObject:
        """An object that fits, confirmed from close up, with the camera left looking at it."""
        while True:
            tracks, _, choice = self._choose(request)
            if choice.chosen:
                track = tracks[choice.chosen[0]]
                if track is self._close_to and self.confirms(track):
                    if self._is_approved(track, ask):
                        return track
                    self.rule_out(track)
                elif not self._inspect(track):
                    self._out_of_reach |= not track.sides or (
                        len(track.sides) == 1 and self.label(track)[0] >= CONFIRMED
                    )
                    self.rule_out(track)
            elif not (self._look_further() or self._look_closer(self._wanted, below=ACCEPTED) or self._look_beyond()):
                if self._out_of_reach:
                    raise FetchFailedError("unreachable", f"The {request.known} is out of my reach.", final=True)
                doubted = any(ACCEPTED <= self.label(other)[0] < CONFIRMED for other in self._ruled_out)
                doubt = " One thing might be it, but I am not sure enough to bring it." if doubted else ""
                raise FetchFailedError("not_found", f"{choice.reason}{doubt}", final=True)

    def label(self, track: TrackedObject, names: Sequence[str] | None = None) -> tuple[float, str]:
        """The likeliest of the names, by default of those asked for, after its probability."""
        return max((track.belief(name, self._specific[name]), name) for name in names or self._wanted)

    def confirms(self, track: TrackedObject, least: float = ACCEPTED) -> bool:
        """Whether the newest view agrees with the earlier ones. A specific object need only look plausible in it."""
        belief, name = self.label(track)
        least = min(least, PLAUSIBLE) if self._specific[name] else least
        clear_views = sum(observation.whole and observation.scores[name] >= CLEAR for observation in track.observations)
        sure = belief >= CONFIRMED or (belief >= ACCEPTED and clear_views >= 2)
        return sure and track.observations[-1].scores[name] >= least

    def look(self, beyond: bool = False) -> list[Observation]:
        """Take a frame from here, and add what it shows to what is known; with `beyond`, outside the search area."""
        frame, arm = self._executor.look(), self._executor.arm
        table = self._executor.occupancy.table.seen_from(frame.base_from_camera)
        observations = observe(frame, table, self._finder, self._names)
        self._watcher.looked(frame, observations)
        on_table = [each for each in observations if not arm.tray.holds(each.position, TRAY_MARGIN)]
        if beyond:
            on_table = [each for each in on_table if not arm.table.holds(each.position, OUTSKIRTS)]
        known = match(self._tracks, on_table)
        for observation in on_table:
            track = known.get(observation)
            if track and not observation.differs_from(track.observations[-1]):
                track.observations.append(observation)
                continue
            self._tracks.append(TrackedObject([observation]))
            if track:  # another object has taken its place
                self.forget(track)
                if self._chosen_by_comparison:
                    self.rule_out(self._tracks[-1])
        self._close_to = None
        return observations

    def look_at_tray(self, view: Pose | None = None) -> list[Observation]:
        """What stands on the tray, seen from `view` if the arm can take the camera there, and else from above."""
        executor, self._close_to = self._executor, None
        if view is not None and preflight.go_to_any(executor, [view]):
            frame = executor.look()
        else:
            frame = preflight.look_at_tray(executor)
        floor = measure_tray(frame, executor.arm, executor.occupancy.tray, FLAT) or executor.occupancy.tray
        observations = observe_on(frame, floor.seen_from(frame.base_from_camera), self._finder, self._names)
        observations = [each for each in observations if executor.arm.tray.holds(each.position, TRAY_MARGIN)]
        self._watcher.looked(frame, observations)
        return observations

    def look_again(self, track: TrackedObject, axis: Vector) -> Observation:
        """A new view of an object that the servo has followed to `axis`, where it may not have stood before."""
        observations = [observation for observation in self.look() if observation.stands_at(axis)]
        if not observations:
            raise FetchFailedError("lost", "It was no longer where I had followed it to.")
        observation = min(
            observations,
            key=lambda observation: (
                observation not in track.observations,
                np.linalg.norm(observation.position - axis),
            ),
        )
        owner = next((other for other in self._tracks if other.observations[-1] is observation), None)
        if owner is None or (owner is not track and len(owner.observations) > 1):
            raise FetchFailedError("lost", "I had followed another object.")
        if owner is not track:
            if track not in self._tracks or observation.differs_from(track.observations[-1]):
                raise FetchFailedError("lost", "Something else has taken its place.")
            self._tracks.remove(owner)
            track.observations.append(observation)
        return observation

    def rule_out(self, track: TrackedObject) -> None:
        self._ruled_out.add(track)

    def allow_another_look(self, track: TrackedObject) -> None:
        """After a failed approach: the next one starts from any side but the last."""
        track.sides[:] = track.sides[-1:]
        self._close_to = None

    def forget(self, track: TrackedObject) -> None:
        """The object has gone from its place, so the whole table is worth another look."""
        self._tracks = [other for other in self._tracks if other is not track]
        self._overviews = overviews(self._executor.arm)

    def _is_approved(self, track: TrackedObject, ask: Ask | None) -> bool:
        """Photos hold no size, so a plain object known only from them may have a larger or smaller twin: ask."""
        name = self.label(track)[1]
        known = self._library.recogniser(name)
        if ask is None or not known.specific or known.sift or known.surface or track in self._approved:
            return True
        height = track.best.segment.height * 100
        answer = ask(
            f'I know "{name}" only from photos, which show no size. This is {height:.0f} cm tall. Is it the one?'
        )
        self._executor.restart_clock()
        if is_stop(answer):
            raise FetchFailedError("ambiguous", "I have left it where it is.", final=True)
        if is_yes(answer):
            self._approved.add(track)
        return track in self._approved

    def _choose(self, request: Request) -> tuple[list[TrackedObject], list[Candidate], Choice]:
        labelled = []
        for track in self._tracks:
            belief, name = self.label(track)
            if belief < ACCEPTED and request.landmark:
                belief, name = self.label(track, self._marks)
            if belief >= ACCEPTED and track not in self._ruled_out:
                labelled.append((belief + (track is self._close_to), track, name))
        labelled.sort(key=lambda entry: -entry[0])
        candidates = [track.candidate(name) for _, track, name in labelled]
        return [track for _, track, _ in labelled], candidates, choose(request, candidates)

    def _decide(self, request: Request, ask: Ask | None) -> tuple[Request, list[TrackedObject]]:
        for questions_left in reversed(range(QUESTIONS + 1)):
            tracks, candidates, choice = self._choose(request)
            if choice.chosen:
                return request, [tracks[index] for index in choice.chosen]
            if not choice.options:
                raise FetchFailedError("not_found", str(choice.reason), final=True)
            if ask is None or not questions_left:
                break
            answer = understand_answer(ask(question(candidates, choice.options)), request, self._library.vocabulary())
            self._executor.restart_clock()
            needs = () if answer is None else (*answer.names, *(answer.landmark.names if answer.landmark else ()))
            if answer is None or answer.reason or not set(answer.names) <= set(self._wanted):
                raise FetchFailedError("ambiguous", "I have left them where they are. Ask me again.", final=True)
            if not set(needs) <= set(self._names):
                raise FetchFailedError("ambiguous", f"Ask me again, in full: {choice.reason}", final=True)
            request, self._wanted = answer, answer.names
            self._marks = answer.landmark.names if answer.landmark else ()
        raise FetchFailedError("ambiguous", str(choice.reason), final=True)

    def _look_further(self) -> bool:
        while self._overviews:
            if preflight.go_to_any(self._executor, self._overviews.pop(0)):
                self.look()
                return True
        return False

    def _look_beyond(self) -> bool:
        first_time, self._looked_beyond = not self._looked_beyond, True
        return (
            first_time
            and preflight.go_to_any(self._executor, outlooks(self._executor.arm))
            and bool(self.look(beyond=True))
        )

    def _look_closer(self, names: Sequence[str], below: float) -> bool:
        """Inspect the likeliest object that is still in doubt, if there is one."""
        for track in sorted(self._tracks, key=lambda track: -self.label(track, names)[0]):
            belief = self.label(track, names)[0]
            unseen = not track.sides and not any(observation.whole for observation in track.observations)
            doubtful = WORTH_A_LOOK <= belief < below or (
                unseen and self._executor.arm.table.holds(track.position, AREA_MARGIN)
            )
            if doubtful and track not in self._ruled_out and self._inspect(track):
                return True
        return False

    def _inspect(self, track: TrackedObject) -> bool:
        """Look at it closely from a new side; False if there is none left that the arm can take."""
        executor, top = self._executor, track.position
        if len(track.sides) >= SIDES[any(self._specific[name] for name in self._wanted)]:
            return False
        tool_for = executor.planner.tool_for
        for view, facing in close_views(executor.arm, executor.occupancy, top, track.best.radius, track.sides):
            if executor.go(tool_for(view), then=[tool_for(viewpoint(top, *SERVO_END, facing))]):
                track.sides.append(facing)
                if any(observation is track.observations[-1] for observation in self.look()):
                    self._close_to = track
                elif self._vanished < VANISHINGS:
                    self._vanished += 1
                    self.forget(track)
                else:
                    self.rule_out(track)
                return True
        return False
