"""Locks that serialize a read-modify-write of one file between processes and threads."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from recognizer.errors import make_file_error

LOCK_TIMEOUT_S = 2.0  # short, because the window's thread waits for it


def get_lock_path(path: Path) -> Path:
    """Return the hidden file beside `path` that `lock_file` locks."""
    return path.with_name(f".{path.name}.lock")


@contextmanager
def lock_file(path: Path, timeout_s: float = LOCK_TIMEOUT_S) -> Iterator[None]:
    """Hold the lock of `path`, which need not exist. The operating system releases it if the process is killed.

    Readers need no lock, because `open_atomic` never exposes a partial file.

    Raises:
        InputError: If the lock cannot be created, or is still held by another owner after `timeout_s`.
    """
    from filelock import FileLock, Timeout  # imports asyncio, which the home screen does not need

    try:
        acquired_lock = FileLock(get_lock_path(path)).acquire(timeout_s)
    except Timeout as error:
        raise make_file_error(path, "is being changed by another running Counterpunch. Try again.") from error
    except OSError as error:
        raise make_file_error(path, error) from error
    with acquired_lock:
        yield
