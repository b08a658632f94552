"""A journal of running exports, from which a later export removes the partial output of a killed one."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from shutil import rmtree

from game.paths import get_data_directory
from recognizer.errors import InputError
from recognizer.formats.atomic import open_atomic
from recognizer.formats.locking import lock_file

JOURNAL_DIRECTORY_NAME = "exports"
ENTRY_SUFFIX = ".path"  # an entry contains its export's output path, and is locked while that export runs


@contextmanager
def journal_export(output: Path) -> Iterator[None]:
    """Record an export to `output` for the duration of the block, after cleaning up every killed export.

    Raises:
        InputError: If the journal cannot be written, or another export to `output` is running.
    """
    directory = get_data_directory() / JOURNAL_DIRECTORY_NAME
    for stale_entry_path in directory.glob(f"*{ENTRY_SUFFIX}"):
        # A locked entry belongs to a running export. One that cannot be cleaned up now is retried next time.
        with suppress(InputError, OSError), lock_file(stale_entry_path, timeout_s=0):
            _remove_partial_outputs(Path(os.fsdecode(stale_entry_path.read_bytes())))
            stale_entry_path.unlink()
    encoded_output = os.fsencode(output.resolve())
    entry_path = directory / f"{hashlib.sha256(encoded_output).hexdigest()[:16]}{ENTRY_SUFFIX}"
    with lock_file(entry_path):
        with suppress(OSError):
            _remove_partial_outputs(output.resolve())
        with open_atomic(entry_path) as file:
            file.write(encoded_output)
        try:
            yield
        finally:
            with suppress(OSError):
                _remove_partial_outputs(output.resolve())
                entry_path.unlink()


def _remove_partial_outputs(output: Path) -> None:
    """Remove the `get_partial_path(output)` of every process."""
    for path in output.parent.glob(".*.partial"):
        if re.fullmatch(rf"\.{re.escape(output.name)}\.\d+\.partial", path.name):
            (rmtree if path.is_dir() else Path.unlink)(path)
