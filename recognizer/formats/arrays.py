"""The container of clips, models and profiles: arrays and JSON metadata in an `.npz`, without pickle."""

import json
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

import msgspec
import numpy as np

from recognizer.errors import make_file_error

MAX_UNPACKED_BYTES = 2**30  # about 12 hours of two players


def read_arrays(
    path: Path, file: IO[bytes] | None = None, max_bytes: int = MAX_UNPACKED_BYTES
) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    """Read an `.npz` container.

    Args:
        path: The file to read. If `file` is given, `path` only names it in error messages.
        file: An open stream to read instead of `path`.
        max_bytes: The limit on the total unpacked size.

    Returns:
        The arrays by name, and the JSON object stored as `meta` (empty if there is none).

    Raises:
        InputError: If the file is unreadable, corrupt or too large, or contains pickled or complex values.
    """
    try:
        if file is None and path.stat().st_size == 0:
            raise make_file_error(path, "is empty")
        with zipfile.ZipFile(file or path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > max_bytes:
                raise make_file_error(path, f"unpacks to more than the limit of {max_bytes // 2**20} MB. Split it.")
            keys = [name.removesuffix(".npy") for name in archive.namelist() if name.endswith(".npy")]
            arrays = {key: _read_array(path, archive, key) for key in keys}
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise make_file_error(path, f"is truncated, corrupt or not an .npz file ({error})") from error
    except OSError as error:
        raise make_file_error(path, error) from error
    return arrays, _parse_metadata(path, arrays.pop("meta", np.array("{}")))


def write_arrays(file: IO[bytes], arrays: Mapping[str, np.ndarray], meta: Mapping[str, Any]) -> None:
    """Write `arrays` to a compressed `.npz`, with `meta` as a JSON string under the key `meta`."""
    contents: dict[str, Any] = {**arrays, "meta": np.array(json.dumps(meta))}
    np.savez_compressed(file, **contents)


def _read_array(path: Path, archive: zipfile.ZipFile, key: str) -> np.ndarray:
    try:
        with archive.open(f"{key}.npy") as entry:
            array = np.lib.format.read_array(entry, allow_pickle=False)
    except (ValueError, MemoryError, OverflowError) as error:
        if "pickle" in str(error):
            cause = f"`{key}` contains pickled objects, which could run code. Save plain arrays."
            raise make_file_error(path, cause) from None
        raise make_file_error(path, f"`{key}` is corrupt ({error})") from error
    if array.dtype.kind == "c":
        raise make_file_error(path, f"`{key}` contains complex numbers")
    return array


def _parse_metadata(path: Path, stored: np.ndarray) -> dict[str, Any]:
    try:
        return msgspec.convert(json.loads(stored.item()), dict)
    except (ValueError, TypeError, RecursionError) as error:
        raise make_file_error(path, f"`meta` is not a JSON string that encodes an object ({error})") from error
