"""Parsing and geometry shared by the motion capture formats."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from recognizer.clip import Clip
from recognizer.errors import InputError
from recognizer.formats.validation import expand_joints, validate_clip
from recognizer.skeleton import FloatArray, Joint

MEAN_HIP_POSITION_M = np.array([0.0, 0.0, 2.5])  # as seen by a sensor at hip height


def parse_floats(tokens: Sequence[str], location: str, expected_count: int) -> list[float]:
    """Parse exactly `expected_count` finite numbers.

    Raises:
        InputError: Otherwise. The message starts with `location`, such as `line 7`.
    """
    try:
        values = [float(token) for token in tokens]
    except ValueError as error:
        raise InputError(f"{location}: {error}") from error
    if len(values) != expected_count or not np.isfinite(values).all():
        raise InputError(f"{location} must have {expected_count} finite numbers, got {' '.join(tokens)[:40]!r}")
    return values


def make_rotations(axis_order: str, angles_rad: FloatArray) -> Rotation:
    """Make one rotation per frame from Euler angles.

    Args:
        axis_order: Lowercase for extrinsic axes, uppercase for intrinsic axes, or empty for the identity.
        angles_rad: `[frames, len(axis_order)]`.
    """
    return Rotation.from_euler(axis_order, angles_rad) if axis_order else Rotation.identity(len(angles_rad))


def make_sensor_facing_clip(
    path: Path, positions_m: Mapping[str, FloatArray], interval_s: float, subject: str | None = None
) -> Clip:
    """Make a one-player clip in which the body, on average, faces the sensor from `MEAN_HIP_POSITION_M`.

    Args:
        path: The source file, which names the clip.
        positions_m: `[frames, 3]` positions with y up, by Kinect joint name.
        interval_s: The time between frames.
        subject: The performer's identifier, if known.

    Raises:
        InputError: If the clip fails validation.
    """
    joints = expand_joints(np.stack(list(positions_m.values()), axis=1), list(positions_m))
    shoulder_axis = (joints[:, Joint.ShoulderRight] - joints[:, Joint.ShoulderLeft]).mean(axis=0)
    rotation = Rotation.from_euler("y", np.arctan2(shoulder_axis[2], shoulder_axis[0])).as_matrix()
    joints = ((joints - joints[:, Joint.SpineBase].mean(axis=0)) @ rotation.T + MEAN_HIP_POSITION_M).astype(np.float32)
    time_s = interval_s * np.arange(len(joints))
    return validate_clip(Clip(time_s, joints[:, None], name=str(path), joint_names=tuple(positions_m), subject=subject))
