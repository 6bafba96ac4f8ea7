"""Users' own code, named on the command line as MODULE:FACTORY."""

import pkgutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from robot_stack.errors import InputError


def load_factory(spec: str) -> Callable[..., Any]:
    """Import `MODULE:FACTORY`, from the installed packages or the current folder."""
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        factory = pkgutil.resolve_name(spec)
    except (ImportError, AttributeError, ValueError, SyntaxError) as error:
        raise InputError(
            f'Cannot load "{spec}": {error}. Write MODULE:FACTORY, such as my_file:make for make() in my_file.py.'
        ) from error
    if not callable(factory):
        raise InputError(f'"{spec}" is not a function or class. Write MODULE:FACTORY, such as my_file:make.')
    return factory
