"""Atomic file replacement: a crash leaves either the old file or the new one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from recognizer.errors import make_file_error


def get_partial_path(path: Path) -> Path:
    """Return the hidden sibling in which this process writes `path` until it is complete."""
    return path.with_name(f".{path.name}.{os.getpid()}.partial")


@contextmanager
def open_atomic(path: Path) -> Iterator[BinaryIO]:
    """Open a temporary binary file that replaces `path` if the block succeeds. Creates parent directories.

    Raises:
        InputError: If the file cannot be written.
    """
    temporary_path = get_partial_path(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with temporary_path.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        temporary_path.replace(path)
    except OSError as error:
        raise make_file_error(path, error) from error
    finally:
        with suppress(OSError):
            temporary_path.unlink()
