"""Checks shared by every reader, so that invalid data is rejected instead of misread.

The messages of the `InputError`s raised here do not name the file: the caller adds it.
"""

import logging
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from recognizer.clip import Clip
from recognizer.errors import InputError, make_file_error
from recognizer.skeleton import JOINT_BY_NAME, JOINT_COUNT, FloatArray, Joint

logger = logging.getLogger(__name__)

# How far outside the frames a label's times may be. A clip can be cut in the middle of a movement, but not of its peak.
PEAK_MARGIN_S, MOVEMENT_MARGIN_S = 0.1, 2.0
MAX_TIME_S = 1e15  # of a recording's clocks
MAX_STORED_TIME = 1e19  # admits nanoseconds since 1970, which a reading option converts

_JOINT_BY_CASEFOLDED_NAME = {name.casefold(): joint for name, joint in JOINT_BY_NAME.items()}
_JOINT_NAMES_HINT = "Clips require Kinect v1 or v2 joint names; see docs/formats.md."


class NoSkeletonError(InputError):
    """A valid file that contains no person. `read_clips` skips it in a directory of several clips."""

    def __init__(self, path: Path | str, cause: str) -> None:
        super().__init__(*make_file_error(path, cause).args)


def parse_joint_names(names: Sequence[str]) -> list[Joint]:
    """Return the joint for each name, ignoring case and surrounding whitespace.

    Raises:
        InputError: If a name is unknown or duplicated.
    """
    joints = []
    for name in names:
        if (joint := _JOINT_BY_CASEFOLDED_NAME.get(name.strip().casefold())) is None:
            raise InputError(f"unknown joint {name!r}. {_JOINT_NAMES_HINT}")
        if joint in joints:
            raise InputError(f"duplicate joint {joint.name}")
        joints.append(joint)
    return joints


def resolve_joint_names(names: Sequence[str]) -> list[Joint]:
    """Return `parse_joint_names` of a skeleton's `names`.

    Raises:
        InputError: If a name is unknown or duplicated, or a required joint is missing.
    """
    joints = parse_joint_names(names)
    if missing_name := find_missing_joint(joints):
        raise InputError(f"no joint named {missing_name}. {_JOINT_NAMES_HINT}")
    return joints


def find_missing_joint(joints: Collection[Joint]) -> str | None:
    """Name a joint that recognition requires and `joints` lacks: SpineBase, one whole arm, and Head or a shoulder."""
    if Joint.SpineBase not in joints:
        return Joint.SpineBase.name
    missing_names = [
        next((part + side for part in ("Shoulder", "Elbow", "Wrist") if Joint[part + side] not in joints), None)
        for side in ("Left", "Right")
    ]
    if all(missing_names):
        return " or ".join(map(str, missing_names))
    has_trunk = Joint.Head in joints or (Joint.ShoulderLeft in joints and Joint.ShoulderRight in joints)
    return None if has_trunk else Joint.Head.name


def expand_joints(joints: FloatArray, names: Sequence[str]) -> FloatArray:
    """Reorder `[..., len(names), 3]` into float32 `[..., 25, 3]`, with NaN for the joints not in `names`."""
    source_indices = np.full(JOINT_COUNT, -1)
    source_indices[resolve_joint_names(names)] = range(len(names))
    with np.errstate(over="ignore"):
        expanded = joints.astype(np.float32, copy=False).take(source_indices, axis=-2)
    expanded[..., source_indices < 0, :] = np.nan
    return expanded


def validate_clip(clip: Clip) -> Clip:
    """Return `clip` unchanged if it is well formed. `convert_parsed_clip` checks its units and axes later.

    Raises:
        InputError: If it is empty, its times do not increase, or a label refers to a missing player.
    """
    if not len(clip.time_s):
        raise InputError("has no frames")
    if not (valid_mask := np.abs(clip.time_s) < MAX_STORED_TIME).all():
        raise InputError(f"the time of frame {np.argmin(valid_mask)} is not a number of seconds")
    intervals_s = np.diff(clip.time_s)
    if (intervals_s < 0).any():
        raise InputError(f"time decreases at frame {np.argmax(intervals_s < 0) + 1}")
    if len(intervals_s) > 1 and not np.median(intervals_s):
        raise InputError("most frames repeat the previous time. Times must be in seconds, with their fractions.")
    return validate_labels(clip)


def validate_labels(clip: Clip) -> Clip:
    """Return `clip` unchanged if every label refers to one of its players.

    Raises:
        InputError: Otherwise.
    """
    for index, label in enumerate(clip.labels):
        if not 0 <= label.player < clip.player_count:
            raise InputError(f"labels[{index}].player is {label.player}, expected 0 to {clip.player_count - 1}")
    return clip


def validate_label_times(clip: Clip) -> Clip:
    """Return `clip` unchanged if every label lies within its frames, or if it is a single frame.

    Raises:
        InputError: Otherwise. The message names the label and the field.
    """
    for index, label in enumerate(clip.labels if clip.duration_s else ()):
        times_s = {"peak": label.peak_s, "end": label.end_s, "onset": label.onset_s, "offset": label.offset_s}
        for key, time_s in times_s.items():
            if time_s is not None and not _is_within_clip(
                clip, time_s, PEAK_MARGIN_S if key == "peak" else MOVEMENT_MARGIN_S
            ):
                raise InputError(
                    f"labels[{index}].{key} is {time_s:g} s ({label.action}), but the clip runs from "
                    f"{clip.time_s[0]:.2f} to {clip.time_s[-1]:.2f} s. Labels are frame times, not frame numbers."
                )
    return clip


def discard_outside_labels(clip: Clip) -> Clip:
    """Return `clip` without the labels whose peaks are outside its frames, and log a warning for each."""
    labels = []
    for label in clip.labels:
        if _is_within_clip(clip, label.peak_s, PEAK_MARGIN_S):
            labels.append(label)
        else:
            logger.warning("%s: %s at %.2f s is outside its frames. Skipped.", clip.name, label.action, label.peak_s)
    return replace(clip, labels=tuple(labels))


def _is_within_clip(clip: Clip, time_s: float, margin_s: float) -> bool:
    return clip.time_s[0] - margin_s <= time_s <= clip.time_s[-1] + margin_s


def validate_format_version(document: object, format_name: str, version: int) -> None:
    """Check `format` and `version` in parsed JSON. Call it first, as other versions may have different fields.

    Raises:
        InputError: If either differs.
    """
    if not isinstance(document, dict) or document.get("format") != format_name:
        raise InputError(f"`format` is not {format_name!r}; see docs/formats.md")
    if (stored_version := document.get("version")) != version:
        raise InputError(f"`version` is {stored_version!r}, expected {version}. Upgrade Counterpunch to open it.")
