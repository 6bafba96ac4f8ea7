"""The public `Library`: the object library, and teaching on top of it.

The training code is imported by `teach` alone, so that reading names stays quick.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from robot_stack.library.library import ObjectLibrary

if TYPE_CHECKING:
    from recognition.arrays import Pose
    from robot_stack.teaching.inputs import Paths, Pictures
    from robot_stack.teaching.teach import Taught


class Library(ObjectLibrary):
    """The built-in objects and those that were taught: `find`, `tracker`, `controller` and `teach`.

    Args:
        folder: by default `ROBOT_STACK_LIBRARY`, else the platform's folder for user data.
    """

    def teach(
        self,
        name: str,
        photos: Pictures = (),
        meshes: Paths = (),
        negatives: Pictures = (),
        *,
        specific: bool = False,
        kind_of: str | None = None,
        aliases: str | Iterable[str] = (),
        goal: Pose | None = None,
        method: str | None = None,
        preset: str | None = None,
        features: str | None = None,
        mesh_scale: float = 1.0,
        mesh_up: str | None = None,
        replace: bool = False,
        jobs: int | None = None,
        scheduler: str | None = None,
    ) -> Taught:
        """Learn an object, or add to one. With a name alone, train it again from what the library kept.

        Args:
            photos: of the object: files, folders or RGB arrays.
            meshes: of the object, or of members of its class: files or folders.
            negatives: pictures without the object.
            specific: one particular instance and not a class; one photo is then enough.
            kind_of: the object whose servo and grasp it borrows.
            aliases: other words for it.
            goal: 4x4 `camera_from_object` for its servo.
            method: "sift", "gabor" or "intensity" overrides the categoriser; "auto" undoes that.
            preset: "paper" for Mansur and Kuno's stated settings, or "default".
            features: "classical", "learned" or "auto".
            mesh_scale: metres per unit of the mesh files.
            mesh_up: their upward axis, "y" or "z"; see `read_mesh`.
            replace: discard what was taught under this name before.
            jobs: processes that render; by default one a core.
            scheduler: the address of a Dask scheduler, whose workers render the servo's views.
        """
        from robot_stack.teaching.inputs import list_inputs
        from robot_stack.teaching.options import TeachOptions
        from robot_stack.teaching.teach import teach

        options = TeachOptions(
            name,
            list_inputs(photos, negatives, meshes),
            specific=specific,
            kind_of=kind_of,
            aliases=[aliases] if isinstance(aliases, str) else list(aliases),
            goal=goal,
            settings={"method": method, "preset": preset, "features": features},
            mesh_scale=mesh_scale,
            mesh_up=mesh_up,
            replace=replace,
            jobs=jobs,
            scheduler=scheduler,
        )
        return teach(self, options)
