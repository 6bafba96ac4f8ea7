"""Find, servo to and fetch objects that the robot has never seen.

`__init__.pyi` lists the public names. Each is imported when it is first used, so importing the package costs nothing.
"""

import ast
import os
from importlib import import_module
from pathlib import Path

# These dependencies read their switches once, as they are imported. Worker processes inherit them.
os.environ.update(
    ORT_DISABLE_TELEMETRY="1",  # onnxruntime: a device id, and events queued for upload
    HF_HUB_DISABLE_TELEMETRY="1",  # huggingface_hub and hf_xet: usage reports, and the environment in each request
    HF_HUB_DISABLE_UPDATE_CHECK="1",
)

# lazy_loader reads such stubs too, but refuses names from other packages.
_HOMES = {
    alias.name: statement.module
    for statement in ast.parse(Path(__file__).with_suffix(".pyi").read_bytes()).body
    if isinstance(statement, ast.ImportFrom)
    for alias in statement.names
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
