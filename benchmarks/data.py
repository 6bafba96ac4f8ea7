"""Where the third-party data is; docs/data.md gives its sources and layout."""

import os
from pathlib import Path


def data_folder() -> Path | None:
    folder = os.environ.get("ROBOT_STACK_DATA")
    return Path(folder) if folder else None
