"""The `.npz` clip format, for exchanging skeletons with NumPy. docs/formats.md describes it."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from recognizer.clip import Clip
from recognizer.errors import InputError, make_file_error
from recognizer.formats.arrays import MAX_UNPACKED_BYTES, read_arrays, write_arrays
from recognizer.formats.atomic import open_atomic
from recognizer.formats.landmarks import decode_landmark_clip
from recognizer.formats.metadata import apply_clip_metadata, encode_clip_metadata
from recognizer.formats.validation import expand_joints, resolve_joint_names, validate_clip
from recognizer.skeleton import JOINT_COUNT, TrackingState

REQUIRED_ARRAYS = ("time", "joints", "joint_names")


def read_npz(path: Path, max_bytes: int = MAX_UNPACKED_BYTES) -> Clip:
    """Read a clip file.

    Raises:
        InputError: If the file is unreadable, is invalid, or unpacks to more than `max_bytes`.
    """
    arrays, meta = read_arrays(path, max_bytes=max_bytes)
    try:
        return decode_clip(arrays, meta, str(path))
    except ValueError as error:
        raise make_file_error(path, error) from error


def write_npz(clip: Clip, path: Path) -> None:
    """Write a clip file atomically.

    Raises:
        InputError: If `path` cannot be written.
    """
    with open_atomic(path) as file:
        write_arrays(file, encode_clip_arrays(clip), encode_clip_metadata(clip))


def export_npz_file(clips: Sequence[Clip], path: Path) -> None:
    """Implement `FormatWriter.write_file`, for exactly one clip."""
    if len(clips) != 1:
        raise make_file_error(path, f"can store 1 clip, got {len(clips)}. Name a directory, and add --to npz.")
    write_npz(clips[0], path)


def export_npz_directory(
    clips: Sequence[Clip], images: Sequence[Iterable[object]], staging_directory: Path, output_directory: Path
) -> None:
    """Implement `FormatWriter.write_directory`: one file per clip, named after its source, without images."""
    for number, clip in enumerate(clips, 1):
        file_name = f"{Path(clip.name).stem}.npz"
        while (staging_directory / file_name).exists():
            file_name = f"{number}_{file_name}"
        write_npz(clip, staging_directory / file_name)


def decode_clip(arrays: Mapping[str, np.ndarray], meta: Mapping[str, Any], name: str) -> Clip:
    """Validate the stored arrays and metadata of a clip, and return it under `name`.

    Raises:
        InputError: If an array or field is invalid. The message names it; the caller adds the file.
    """
    is_landmark_clip = "pixels" in arrays and "joints" not in arrays
    for key in REQUIRED_ARRAYS:
        if key not in arrays and not (is_landmark_clip and key == "joints"):
            raise InputError(
                f"has no `{key}` array. A clip requires {', '.join(REQUIRED_ARRAYS)}; see docs/formats.md."
            )
    if arrays["joint_names"].ndim != 1 or arrays["joint_names"].dtype.kind not in "US":
        raise InputError("`joint_names` must be a list of strings")
    joint_names = tuple(arrays["joint_names"].astype(str).tolist())
    time_s = _get_numeric_array(arrays, "time", frames=None)
    if is_landmark_clip:
        pixels = _get_numeric_array(arrays, "pixels", frames=len(time_s), players=None, joints=len(joint_names), xy=2)
        return validate_clip(decode_landmark_clip(time_s, pixels, joint_names, meta, name))
    joints = _get_numeric_array(arrays, "joints", frames=len(time_s), players=None, joints=len(joint_names), xyz=3)
    frame_count, player_count = joints.shape[:2]
    if player_count not in (1, 2):
        raise InputError(f"`joints` has {player_count} players, expected 1 or 2")
    states = floor = None
    if "states" in arrays:
        stored = _get_numeric_array(arrays, "states", frames=frame_count, players=player_count, joints=len(joint_names))
        if not np.isin(stored, list(TrackingState)).all():
            raise InputError("`states` must contain only 0 (not tracked), 1 (inferred) or 2 (tracked)")
        states = np.zeros((frame_count, player_count, JOINT_COUNT), np.uint8)
        states[..., resolve_joint_names(joint_names)] = stored
    if "floor" in arrays:
        floor = _get_numeric_array(arrays, "floor", frames=frame_count, plane=4).astype(np.float32)
    clip = Clip(time_s.astype(np.float64), expand_joints(joints, joint_names), states, floor, name, joint_names)
    return validate_clip(apply_clip_metadata(clip, meta))


def encode_clip_arrays(clip: Clip) -> dict[str, np.ndarray]:
    """Return the arrays of `clip` by stored key, with only the joints in `clip.joint_names`."""
    joint_indices = resolve_joint_names(clip.joint_names)
    arrays: dict[str, np.ndarray] = {
        "time": clip.time_s,
        "joints": clip.joints[:, :, joint_indices],
        "joint_names": np.array(clip.joint_names),
    }
    if clip.states is not None:
        arrays["states"] = clip.states[:, :, joint_indices]
    if clip.floor is not None:
        arrays["floor"] = clip.floor
    return arrays


def _get_numeric_array(arrays: Mapping[str, np.ndarray], key: str, **dimensions: int | None) -> np.ndarray:
    """Return `arrays[key]` if it is numeric and has the named `dimensions`, where None allows any size."""
    array = arrays[key]
    if array.dtype.kind not in "fiu":
        raise InputError(f"`{key}` must contain numbers, got {array.dtype}")
    size_matches = (size in (None, actual) for size, actual in zip(dimensions.values(), array.shape, strict=False))
    if array.ndim != len(dimensions) or not all(size_matches):
        expected = ", ".join(name if size is None else f"{name}={size}" for name, size in dimensions.items())
        raise InputError(f"`{key}` has shape {list(array.shape)}, expected [{expected}]")
    return array
