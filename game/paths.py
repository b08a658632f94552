"""The location of the user's data."""

import os
from pathlib import Path

from platformdirs import user_data_path


def get_data_directory() -> Path:
    """Return the directory of settings, profiles and recordings: `$COUNTERPUNCH_HOME`, or the platform's default."""
    return Path(os.environ.get("COUNTERPUNCH_HOME") or user_data_path("counterpunch", appauthor=False))
