"""Many episodes, on many cores or machines, kept as they finish so that an interrupted run resumes."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from pathlib import Path

from robot_stack.laws import resolve_law
from robot_stack.library.library import ObjectLibrary
from robot_stack.parallel import run_jobs
from robot_stack.scoring.episodes import Episode, Verdict, run_episode


def evaluate(
    episodes: Sequence[Episode],
    library: ObjectLibrary,
    law: str = "cascade",
    journal: Path | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Iterator[Verdict]:
    """Each episode's verdict, in order. Those already in `journal`, with the same settings, are not run again."""
    resolve_law(law, ObjectLibrary.builtin().servo_model("cup"))  # a mistyped law is refused before any work
    if scheduler:
        _load_models(library)
    models = [path.name for name in library.names for path in library.entry(name).parts.values()]
    keys = [_key(episode, law, models) for episode in episodes]
    done = _read_journal(journal) if journal and journal.exists() else {}
    pending = [episode for episode, key in zip(episodes, keys, strict=True) if key not in done]
    verdicts = run_jobs(partial(run_episode, library=library, law=law), pending, jobs, scheduler)
    for key in keys:
        verdict = done.get(key) or next(verdicts)
        if journal and key not in done:
            with journal.open("a", encoding="utf-8") as file:
                # The newline comes first, so that a line cut short by a kill spoils no other.
                file.write("\n" + json.dumps({"key": key, **asdict(verdict)}))
        yield verdict


def _load_models(library: ObjectLibrary) -> None:
    """A library carries the models that it has loaded, so workers then need no access to its folder."""
    for name in library.names:
        library.recogniser(name)
        if library.servo_source(name):
            library.servo_model(name)


def _key(episode: Episode, law: str, models: list[str]) -> str:
    """The models' file names are digests of their contents."""
    settings = [episode.name, episode.scene.model_dump_json(), episode.arm.model_dump_json(), law, *models]
    digest = hashlib.sha256(json.dumps(settings).encode())
    for mesh in episode.meshes.values():
        digest.update(mesh.vertices.tobytes())
    return digest.hexdigest()[:20]


def _read_journal(journal: Path) -> dict[str, Verdict]:
    done = {}
    for line in journal.read_text("utf-8", errors="replace").splitlines():
        with suppress(ValueError, TypeError, KeyError, AttributeError):
            fields = json.loads(line)
            key = fields.pop("key")
            done[key] = Verdict(**fields)
    return done
