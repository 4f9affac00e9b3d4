"""Where Dragoman keeps its local state."""

import os
from pathlib import Path


def home() -> Path:
    """`DRAGOMAN_HOME`, or the platform's user data folder. It may not exist yet."""
    if chosen := os.environ.get("DRAGOMAN_HOME"):
        return Path(chosen).expanduser().absolute()
    import platformdirs

    return platformdirs.user_data_path("dragoman", appauthor=False)
