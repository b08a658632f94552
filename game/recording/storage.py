"""The recordings in the user's data directory."""

from datetime import datetime
from itertools import count
from pathlib import Path

from game.paths import get_data_directory
from recognizer.errors import make_file_error
from recognizer.formats.corrections import get_corrections_path
from recognizer.formats.locking import get_lock_path
from recognizer.formats.recording.schema import RECORDING_SUFFIX


def get_recordings_directory() -> Path:
    """Return the directory in which the game saves recordings. It may not exist yet."""
    return get_data_directory() / "recordings"


def make_recording_path(sport: str) -> Path:
    """Return an unused timestamped path. It has no player names, so it is valid on any system and safe to share."""
    stem = f"{datetime.now():%Y-%m-%d_%H-%M-%S}_{sport}"
    stems = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
    paths = (get_recordings_directory() / f"{candidate}{RECORDING_SUFFIX}" for candidate in stems)
    return next(path for path in paths if not path.exists())


def list_recordings() -> list[Path]:
    """Return the saved recordings, newest first."""
    return sorted(get_recordings_directory().glob(f"*{RECORDING_SUFFIX}"), reverse=True)


def delete_recording(path: Path) -> None:
    """Permanently delete a recording and its corrections.

    Raises:
        InputError: If either exists and cannot be deleted.
    """
    try:
        path.unlink(missing_ok=True)
        get_corrections_path(path).unlink(missing_ok=True)
        get_lock_path(get_corrections_path(path)).unlink(missing_ok=True)
    except OSError as error:
        raise make_file_error(path, error) from error
