"""Pretrained DINOv2 features, the optional extra `learned`. Nothing else needs this package's libraries."""

from importlib.util import find_spec

INSTALL = 'pip install ".[learned]" (in the checkout)'


class MissingExtra(ValueError):
    """Learned features were asked for, and their libraries or weights are not here."""


def available() -> bool:
    """Whether the extra is installed. Imports none of it."""
    return all(find_spec(name) for name in ("onnx", "onnxruntime"))


def require(needed_by: str) -> None:
    """Raise MissingExtra, naming what needs the extra, unless it is installed."""
    if not available():
        raise MissingExtra(
            f"{needed_by} needs the extra `learned`, which is not installed. "
            f"Install it with: {INSTALL}, or teach with --features classical."
        )
