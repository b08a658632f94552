"""Label corrections, stored in a separate file so that the original is never modified."""

import hashlib
import json
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from recognizer.clip import Clip
from recognizer.errors import InputError, make_file_error
from recognizer.formats.atomic import open_atomic
from recognizer.formats.metadata import apply_annotations, encode_annotations
from recognizer.formats.structs import decode_struct, encode_struct
from recognizer.formats.text import read_limited_bytes
from recognizer.formats.validation import validate_format_version, validate_labels

FORMAT_NAME = "counterpunch-labels"
FORMAT_VERSION = 1
MAX_FILE_BYTES = 64 * 2**20


class CorrectionsHeader(msgspec.Struct):
    """The keys of a corrections file that precede its annotations."""

    format_name: str = msgspec.field(name="format")
    version: int
    source_digest: str = msgspec.field(name="skeletons")  # identifies the clip that was corrected
    times_digest: str | None = msgspec.field(name="times", default=None)  # release 0.1.0 stored none


def get_corrections_path(path: Path) -> Path:
    """Return the path of the corrections file for the clip at `path`, whether or not it exists."""
    resolved = path.resolve()  # a directory given as `.` has no name
    return resolved.with_name(f"{resolved.name}.labels.json")


def save_corrections(clip: Clip, path: Path) -> None:
    """Save the annotations of `clip` as the corrections for the file or directory at `path`.

    Raises:
        InputError: If the corrections file cannot be written.
    """
    source_digest = _compute_source_digest(clip, path)
    header = CorrectionsHeader(FORMAT_NAME, FORMAT_VERSION, source_digest, _compute_times_digest(clip))
    document = encode_struct(header) | encode_annotations(clip)
    with open_atomic(get_corrections_path(path)) as file:
        file.write(json.dumps(document, indent=1).encode())


def apply_corrections(clip: Clip, path: Path) -> Clip:
    """Return `clip`, which was read from `path`, with any corrections saved for it.

    Raises:
        InputError: If the corrections file is invalid or was saved for different joints or frame times.
    """
    corrections_path = get_corrections_path(path)
    if not corrections_path.exists():
        return clip
    document = _read_json(corrections_path)
    try:
        validate_format_version(document, FORMAT_NAME, FORMAT_VERSION)
        header = decode_struct(document, CorrectionsHeader, "corrections")
        if header.source_digest != _compute_source_digest(clip, path):
            raise InputError(f"`skeletons` does not match the joints in {path.name}. Move or delete the corrections.")
        if header.times_digest not in (None, _compute_times_digest(clip)):
            raise InputError(
                f"`times` does not match the frame times in {path.name}, so the labels would be at the wrong frames. "
                "Restore the file's timing, or move or delete the corrections."
            )
        return validate_labels(apply_annotations(clip, document, "corrections"))
    except InputError as error:
        raise make_file_error(corrections_path, error) from error


def _read_json(path: Path) -> Any:
    data = read_limited_bytes(path, MAX_FILE_BYTES)
    try:
        return json.loads(data)
    except (ValueError, RecursionError) as error:
        raise make_file_error(path, f"is not JSON ({error})") from error


def _compute_source_digest(clip: Clip, path: Path) -> str:
    # Tracking and lifting depend on the CPU and the program's version, so a camera clip is identified by its file.
    if clip.model_kind == "camera" and path.is_file():
        try:
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
        except OSError as error:
            raise make_file_error(path, error) from error
    joints = np.nan_to_num(clip.joints, posinf=0, neginf=0)
    return hashlib.sha256(joints.astype("<f4").tobytes()).hexdigest()


def _compute_times_digest(clip: Clip) -> str:
    return hashlib.sha256(np.rint(clip.time_s * 1e6).astype("<i8").tobytes()).hexdigest()  # of whole microseconds
