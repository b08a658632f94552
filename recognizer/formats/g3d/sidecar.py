"""The sidecar file of an exported take, which stores what G3D's XML cannot."""

from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np

from recognizer.clip import Clip, Label
from recognizer.errors import InputError, make_file_error
from recognizer.formats.arrays import read_arrays, write_arrays
from recognizer.formats.g3d.documents import ActionPoint, encode_action_name
from recognizer.formats.metadata import encode_clip_metadata
from recognizer.formats.npz import decode_clip, encode_clip_arrays
from recognizer.formats.structs import decode_struct, encode_struct
from recognizer.formats.validation import resolve_joint_names, validate_format_version
from recognizer.skeleton import RATE_HZ, V1_NAMES, FloatArray, IntArray

FORMAT_NAME = "counterpunch-g3d-side"
FORMAT_VERSION = 1
FRAME_NUMBERS_KEY = "numbers"
XML_JOINTS = resolve_joint_names(V1_NAMES)


class SidecarMetadata(msgspec.Struct):
    """The `meta` of a sidecar file."""

    format_name: str = msgspec.field(name="format")
    version: int
    clip_metadata: dict[str, Any] = msgspec.field(name="clip")  # as in a clip file


class Sidecar(NamedTuple):
    """The contents of a sidecar file.

    Attributes:
        clip: The exported clip, with NaN for the joints that the XML stores.
        frame_numbers: `[frames]`, the number in each frame's file name.
    """

    clip: Clip
    frame_numbers: IntArray

    def make_action_point(self, label: Label) -> ActionPoint:
        """Convert `label` to an action point at the frame nearest its peak."""
        frame_number = int(self.frame_numbers[np.abs(self.clip.time_s - label.peak_s).argmin()])
        player = label.player if self.clip.player_count > 1 else None
        return ActionPoint(encode_action_name(label.action), frame_number, player)


def write_sidecar(clip: Clip, path: Path) -> Sidecar:
    """Write the sidecar of `clip` to a new file, and return its contents."""
    joints = clip.joints.copy()
    joints[:, :, XML_JOINTS] = np.nan
    sidecar = Sidecar(replace(clip, joints=joints), _assign_frame_numbers(clip.time_s))
    arrays = encode_clip_arrays(sidecar.clip) | {FRAME_NUMBERS_KEY: sidecar.frame_numbers}
    metadata = SidecarMetadata(FORMAT_NAME, FORMAT_VERSION, encode_clip_metadata(clip))
    with path.open("xb") as file:
        write_arrays(file, arrays, encode_struct(metadata))
    return sidecar


def read_sidecar(path: Path) -> Sidecar:
    """Read a sidecar file.

    Raises:
        InputError: If it is unreadable, invalid, or of another version.
    """
    arrays, meta = read_arrays(path)
    try:
        validate_format_version(meta, FORMAT_NAME, FORMAT_VERSION)
        clip = decode_clip(arrays, decode_struct(meta, SidecarMetadata, "`meta`").clip_metadata, str(path.parent))
        frame_numbers = arrays.get(FRAME_NUMBERS_KEY)
        if frame_numbers is None or frame_numbers.size != len(clip.time_s):
            raise InputError(f"`{FRAME_NUMBERS_KEY}` must have one value for each of the {len(clip.time_s)} frames")
        return Sidecar(clip, frame_numbers.astype(np.int64).ravel())
    except ValueError as error:
        raise make_file_error(path, error) from error


def _assign_frame_numbers(time_s: FloatArray) -> IntArray:
    """Number frames at `RATE_HZ`, which preserves gaps, then increase numbers as needed to make them unique."""
    indices = np.arange(len(time_s))
    return np.maximum.accumulate(np.rint((time_s - time_s[0]) * RATE_HZ).astype(np.int64) - indices) + indices
