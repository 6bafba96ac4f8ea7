"""The objects that the robot knows, ready to find, track and servo to.

Heavy packages are imported by the calls that need them, so that reading names stays quick.
"""

import logging
import os
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from robot_stack.errors import InputError
from robot_stack.library import builtin
from robot_stack.library.catalogue import Catalogue
from robot_stack.library.entry import MODELS, RECOGNISERS, DamagedObjectError, Entry, UnreadableFileError
from robot_stack.library.names import folder_name
from robot_stack.library.store import Store, read_stored

if TYPE_CHECKING:
    from recognition.arrays import CameraMatrix, Depth, Rgb
    from recognition.detection import Detection
    from recognition.finder import Finder
    from recognition.recogniser import Recogniser
    from recognition.tracking.tracker import Tracker
    from robot_stack.language.vocabulary import Vocabulary
    from servoing.control import Controller
    from servoing.model import ServoModel

log = logging.getLogger(__name__)


def default_folder() -> Path:
    """`ROBOT_STACK_LIBRARY`, else the platform's folder for user data."""
    if chosen := os.environ.get("ROBOT_STACK_LIBRARY"):
        return Path(chosen)
    from platformdirs import user_data_path

    return user_data_path("robot-stack", appauthor=False) / "library"


class ObjectLibrary:
    """The built-in objects, and those taught into `folder`.

    Wherever a name is asked for, an alias serves too, and case does not matter. This class only uses and deletes
    objects, so the task needs none of the training code; `robot_stack.Library` adds `teach` to it.

    Args:
        folder: by default `ROBOT_STACK_LIBRARY`, else the platform's folder for user data.
            It is created when the first object is saved.
    """

    def __init__(self, folder: str | Path | None = None) -> None:
        self._store: Store | None = Store(Path(folder or default_folder()).expanduser().absolute())
        self._catalogue: Catalogue | None = None
        self._models: dict[Path, Any] = {}
        self._verified: set[Path] = set()
        self._finder: Finder | None = None
        self._findable: frozenset[str] = frozenset()

    @classmethod
    def builtin(cls) -> Self:
        """The built-in objects alone, whatever the user has taught."""
        library = cls(builtin.FOLDER)
        library._store = None
        return library

    @property
    def store(self) -> Store:
        """The user's objects on the disk."""
        if self._store is None:
            raise InputError("The built-in library cannot be changed. Use Library() or Library(folder).")
        return self._store

    @property
    def catalogue(self) -> Catalogue:
        """The objects as they were when the library was first read, or last reloaded."""
        if self._catalogue is None:
            self._catalogue = Catalogue(Store(builtin.FOLDER), self._store)
        return self._catalogue

    @property
    def names(self) -> tuple[str, ...]:
        """Every object that can be read, in alphabetical order."""
        return self.catalogue.names

    def reload(self) -> None:
        """See what other processes have taught or forgotten since this library was first read."""
        self._catalogue = self._finder = None
        self._verified, self._findable = set(), frozenset()
        layers = [*self.catalogue.builtin.values(), *self.catalogue.own.values()]
        in_use = {path for entry in layers for path in entry.parts.values()}
        self._models = {path: model for path, model in self._models.items() if path in in_use}

    def entry(self, name: str) -> Entry:
        """What is known about an object."""
        return self.catalogue.entry(name)

    def kinds(self, name: str) -> tuple[str, ...]:
        """The object's name, what it is a kind of, and so on upwards."""
        return tuple(entry.name for entry in self.catalogue.kinds(name))

    def vocabulary(self) -> Vocabulary:
        """The words by which a person can ask for the objects. Asking for a damaged one raises its error."""
        from robot_stack.library.vocabulary import LibraryVocabulary

        self._warn_of_problems()
        return LibraryVocabulary(self.catalogue, self._verify_models)

    def find(
        self,
        rgb: Rgb,
        names: str | Iterable[str] | None = None,
        depth: Depth | None = None,
        camera_matrix: CameraMatrix | None = None,
        whole: bool = False,
    ) -> list[Detection]:
        """The objects in a picture, best first; an empty list means that they are not there.

        Args:
            rgb: (height, width, 3) uint8.
            names: what to look for; by default every object.
            depth: (height, width) float metres, 0 where unknown. Gives each detection a position.
            camera_matrix: (3, 3) intrinsics, needed with `depth`.
            whole: classify the picture as one crop, and do not search it.
        """
        from robot_stack.files import arrays as checks

        rgb = checks.checked_rgb(rgb)
        if depth is not None:
            depth = checks.checked_depth(depth, rgb.shape)
            if camera_matrix is None:
                raise InputError("depth needs camera_matrix, the camera's 3x3 intrinsics.")
        if camera_matrix is not None:
            camera_matrix = checks.checked_camera_matrix(camera_matrix)
        asked = None if names is None else self._resolved(names)
        finder = self.finder(asked)
        wanted = sorted(self._findable) if asked is None else asked
        return finder.whole(rgb, wanted) if whole else finder.find(rgb, wanted, depth, camera_matrix)

    def finder(self, names: Iterable[str] | None = None) -> Finder:
        """A finder of every readable object, kept between calls. Damage to one of `names` is an error."""
        from recognition.finder import Finder

        needed = self._resolved(names or ())
        recognisers = {name: self.recogniser(name) for name in needed if name not in self._findable}
        if self._finder is None or recognisers:
            self._warn_of_problems()
            for name in self.names:
                try:
                    recognisers[name] = self.recogniser(name)
                except ValueError as error:
                    log.warning("Left out: %s", error)
            self._finder, self._findable = Finder(recognisers), frozenset(recognisers)
        return self._finder

    def tracker(
        self,
        detection: Detection,
        rgb: Rgb | None = None,
        depth: Depth | None = None,
        camera_matrix: CameraMatrix | None = None,
    ) -> Tracker:
        """A tracker whose `update` gives the detection's mask in each later frame.

        Give the frame in which it was found; without it, the first update's frame is taken for that one.
        """
        from recognition.tracking.tracker import Tracker

        return Tracker(detection, rgb, depth, camera_matrix)

    def controller(self, name: str, law: Any = "cascade") -> Controller:
        """A new controller that servos to the object.

        Args:
            law: "cascade", "linear", "kernel", "exemplar", "MODULE:FACTORY", a factory that takes
                the `ServoModel`, or a controller.
        """
        from robot_stack.laws import resolve_law

        return resolve_law(law, self.servo_model(name))

    def recogniser(self, name: str) -> Recogniser:
        """The object's recogniser: what was trained on meshes and on photos, over any built-in one."""
        from recognition.recogniser import Recogniser

        layers = self._load(name, RECOGNISERS, Recogniser.from_arrays)
        if not layers:
            raise DamagedObjectError(f'"{name}" has no recogniser. Teach it with --photos or --meshes.')
        return reduce(Recogniser.updated_with, layers)

    def servo_source(self, name: str) -> str | None:
        """Whose servo and grasp the object uses: its own, else those of what it is a kind of.

        With None, a fetch uses the category that the object is seen to be, or a generic approach by depth.
        """
        return next((entry.name for entry in self.catalogue.kinds(name) if "servo" in entry.parts), None)

    def servo_model(self, name: str) -> ServoModel:
        """The trained control laws of the object's `servo_source`."""
        from servoing.model import ServoModel

        if (source := self.servo_source(name)) is None:
            raise InputError(
                f'"{name}" has no servo. Teach it one with --meshes, or lend it one with: '
                "robot-stack teach NAME --kind-of cup (or bottle, can, bowl, box)"
            )
        return self._load(source, ["servo"], ServoModel.from_arrays)[-1]

    def verify(self, name: str) -> None:
        """Raise `DamagedObjectError` unless every file of the object is as it was written."""
        entry = self.entry(name)
        for file in entry.files:
            try:
                read_stored(file)
            except DamagedObjectError as error:
                advice = _repair_advice(error, is_trained=file in entry.parts.values())
                raise DamagedObjectError(f'"{name}" is not whole: {error} {advice}') from error

    def forget(self, name: str) -> str:
        """Delete what was taught under a name; a built-in of that name comes back. Returns the name.

        A damaged object can also be named by its folder.
        """
        self.reload()
        own = self.catalogue.own.keys() | self.catalogue.problems.keys()
        folder = next((folder for folder in (folder_name(name), name) if folder in own), None)
        if folder is None:
            entry = self.entry(name)
            if folder_name(entry.name) in own:
                raise InputError(f'"{name}" is only an alias. To delete the object, forget "{entry.name}".')
            raise InputError(f'"{entry.name}" is built in and has no additions, so there is nothing to forget.')
        forgotten = self.catalogue.own.get(folder)
        self.store.remove(folder)
        self.reload()
        return forgotten.name if forgotten else name

    def _resolved(self, names: str | Iterable[str]) -> list[str]:
        return list(dict.fromkeys(self.entry(name).name for name in ([names] if isinstance(names, str) else names)))

    def _verify_models(self, name: str) -> None:
        """Check the checksums of an object's models, each once. This is far quicker than loading them."""

        def verify_file(path: Path) -> None:
            if path not in self._verified:
                read_stored(path)
                self._verified.add(path)

        if folder_name(name) in self.catalogue.own:
            self._read_parts(name, MODELS, verify_file)

    def _load[Model](self, name: str, parts: Sequence[str], from_arrays: Callable[[Any], Model]) -> list[Model]:
        from robot_stack.library.encoding import load_model

        def load(path: Path) -> Model:
            if path not in self._models:
                self._models[path] = load_model(path, from_arrays)
            return self._models[path]

        return self._read_parts(name, parts, load)

    def _read_parts[Value](self, name: str, parts: Sequence[str], read: Callable[[Path], Value]) -> list[Value]:
        """`read` of each of `parts` that the object has, the built-in ones first."""
        paths = self._paths(name, parts)
        try:
            return [read(path) for path in paths]
        except DamagedObjectError as error:
            self._catalogue = None
            if self._paths(name, parts) != paths:  # another process has taught it again since it was listed
                return self._read_parts(name, parts, read)
            advice = _repair_advice(error, is_trained=True)
            raise DamagedObjectError(f'"{name}" cannot be used: {error} {advice}') from error

    def _paths(self, name: str, parts: Sequence[str]) -> list[Path]:
        layers = self.catalogue.layers(self.entry(name).name)
        return [layer.parts[part] for layer in layers for part in parts if part in layer.parts]

    def _warn_of_problems(self) -> None:
        for problem in self.catalogue.problems.values():
            log.warning("Left out: %s", problem)


def _repair_advice(error: DamagedObjectError, is_trained: bool) -> str:
    if isinstance(error, UnreadableFileError):
        return "Make it readable, and try again."
    if is_trained:
        return "To train it again from what the library kept, run robot-stack teach with its name alone."
    return "Restore the file from a copy, teach it the same photo or mesh again, or start afresh with --replace."
