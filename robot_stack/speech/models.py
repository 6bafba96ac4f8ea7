"""Where the Whisper model is, and how it gets there."""

import hashlib
import logging
import os
import re
import shutil
import tempfile
from pathlib import Path

import platformdirs

from robot_stack.errors import InputError

log = logging.getLogger(__name__)

DEFAULT_MODEL = "tiny.en"
SECOND_OPINION = "base.en"  # on what the default model is unsure of
_FILES = ["config.json", "generation_config.json", "preprocessor_config.json", "tokenizer.json"]
_FILES += ["model.safetensors", "model.bin", "vocabulary.*"]


def model_names(model: str | Path | None = None) -> list[str]:
    """`model`, else ROBOT_STACK_SPEECH_MODEL, else the default and its second opinion."""
    name = model or os.environ.get("ROBOT_STACK_SPEECH_MODEL")
    return [str(name)] if name else [DEFAULT_MODEL, SECOND_OPINION]


def model_is_here(model: str | Path | None = None) -> bool:
    """Whether a listener can be loaded without a network."""
    names = model_names(model)
    return all(Path(name).expanduser().is_dir() or (_cached(name) / "model.bin").is_file() for name in names)


def model_folder(model: str | Path | None = None) -> Path:
    """The folder of the model in CTranslate2's format, downloaded and converted if need be.

    Args:
        model: a Whisper size such as "tiny.en", a Hugging Face repository, or a folder.
    """
    name = model_names(model)[0]
    source = Path(name).expanduser()
    if (source / "model.bin").is_file():
        _require(source, name, "config.json", "tokenizer.json")
        return source
    target = _cached(name)
    if not (target / "model.bin").is_file():
        _install(source if source.is_dir() else _download(name), target, name)
    return target


def _cached(name: str) -> Path:
    cache = Path(os.environ.get("ROBOT_STACK_SPEECH_CACHE") or platformdirs.user_cache_path("robot-stack") / "whisper")
    weights = Path(name).expanduser() / "model.safetensors"
    if weights.is_file():
        version = f"{weights.resolve()} {weights.stat().st_mtime_ns}"
        return cache / hashlib.sha256(os.fsencode(version)).hexdigest()[:16]
    return cache / re.sub(r"[^\w.-]", "--", _repository(name))


def _repository(name: str) -> str:
    return name if "/" in name else f"openai/whisper-{name}"


def _download(name: str) -> Path:
    if not re.fullmatch(r"(\w[\w.-]*/)?\w[\w.-]*", name):
        raise InputError(f'The speech model "{name}" is no folder. Give a folder, or a name such as {DEFAULT_MODEL}.')
    from huggingface_hub import snapshot_download

    repository = _repository(name)
    log.warning("Downloading the speech model %s, once. Speech is then recognised on this machine.", repository)
    try:
        return Path(snapshot_download(repository, allow_patterns=_FILES))
    except Exception as error:  # the hub's client passes on whatever its HTTP library raises
        raise InputError(
            f"The speech model {repository} is not on this machine, and could not be downloaded "
            f"({type(error).__name__}). Check the name and run this once with a network, or copy that Hugging Face "
            "repository to a folder and set ROBOT_STACK_SPEECH_MODEL to it. Typed commands work without it."
        ) from error


def _install(source: Path, target: Path, name: str) -> None:
    """Fill `target` in one step, so that an interrupted run leaves no half a model."""
    from filelock import FileLock

    from robot_stack.speech.conversion import convert

    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{target}.lock"), tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        if (target / "model.bin").is_file():
            return
        staged = Path(scratch) / "model"
        if (source / "model.bin").is_file():
            _require(source, name, "config.json", "tokenizer.json")
            shutil.copytree(source, staged)
        else:
            _require(source, name, "model.safetensors", "config.json", "generation_config.json", "tokenizer.json")
            convert(source, staged)
        shutil.rmtree(target, ignore_errors=True)
        staged.rename(target)


def _require(folder: Path, name: str, *files: str) -> None:
    if missing := [file for file in files if not (folder / file).is_file()]:
        raise InputError(f'"{name}" is not a whole Whisper model: it lacks {", ".join(missing)}.')
