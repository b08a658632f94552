"""Reading options, which convert a file's axes, units and frame rate to those of `recognizer.skeleton`."""

import math
import re
from dataclasses import dataclass, replace

import numpy as np

from recognizer.clip import Clip
from recognizer.errors import InputError
from recognizer.preprocessing.conventions import METRES_PER_UNIT, SECONDS_PER_UNIT
from recognizer.skeleton import FloatArray

AXIS_PATTERN = re.compile(r"([+-]?)([xyz])")


@dataclass(frozen=True)
class ReadOptions:
    """The conventions of the files to read. None keeps the format's own.

    Recordings ignore every option, and camera clips ignore `axes` and `length_unit`.

    Attributes:
        axes: The file's axes that point right, up and away from the sensor, such as `x,z,-y`. The value `x,y,z`
            accepts any orientation as it is stored.
        length_unit: The unit of positions, a key of `METRES_PER_UNIT`.
        time_unit: The unit of frame and label times, a key of `SECONDS_PER_UNIT`.
        rate_hz: The true frame rate. Frame and label times are scaled to match it.

    Raises:
        InputError: If a value is invalid, or if both `time_unit` and `rate_hz` are given.
    """

    axes: str | None = None
    length_unit: str | None = None
    time_unit: str | None = None
    rate_hz: float | None = None

    def __post_init__(self) -> None:
        if self.axes is not None:
            _parse_axes(self.axes)
        if self.length_unit not in (None, *METRES_PER_UNIT):
            raise InputError(f"--units must be one of {', '.join(METRES_PER_UNIT)}, got {self.length_unit!r}")
        if self.time_unit not in (None, *SECONDS_PER_UNIT):
            raise InputError(f"--time-units must be one of {', '.join(SECONDS_PER_UNIT)}, got {self.time_unit!r}")
        if self.rate_hz is not None and not 0 < self.rate_hz < math.inf:
            raise InputError(f"--rate must be a positive number of frames a second, got {self.rate_hz:g}")
        if self.time_unit and self.rate_hz:
            raise InputError("--time-units and --rate are mutually exclusive")

    @property
    def accepts_any_orientation(self) -> bool:
        return self.axes is not None and np.array_equal(_parse_axes(self.axes), np.eye(3))

    def convert_clip(self, clip: Clip, stored_time_unit: str = "s") -> Clip:
        """Return `clip` in metres and seconds on the Kinect's axes, given the unit in which its parser read times."""
        if self.time_unit:
            clip = _scale_times(clip, SECONDS_PER_UNIT[self.time_unit] / SECONDS_PER_UNIT[stored_time_unit])
        if self.rate_hz and clip.duration_s:
            clip = _scale_times(clip, 1 / (self.rate_hz * _measure_frame_interval(clip.time_s)))
        if (self.axes or self.length_unit) and clip.model_kind == "skeleton":  # lifted joints must stay on their rays
            clip = _transform_joints(clip, _parse_axes(self.axes or "x,y,z"), METRES_PER_UNIT[self.length_unit or "m"])
        return clip


DEFAULT_READ_OPTIONS = ReadOptions()


def _parse_axes(text: str) -> FloatArray:
    """Return the signed permutation matrix `[3, 3]` that `text` describes."""
    compact_text = re.sub(r"[\s,]", "", text.lower())
    axes = AXIS_PATTERN.findall(compact_text)
    if AXIS_PATTERN.sub("", compact_text) or sorted(name for _, name in axes) != ["x", "y", "z"]:
        raise InputError(f"--axes must name each of x, y and z once, such as x,z,-y, got {text!r}")
    return np.array([np.eye(3)["xyz".index(name)] * int(f"{sign}1") for sign, name in axes], np.float32)


def _measure_frame_interval(time_s: FloatArray) -> float:
    """Return the mean interval without gaps. The median alone would keep the rounding error of the timestamps."""
    intervals_s = np.diff(time_s)
    return float(intervals_s[intervals_s <= 1.5 * np.median(intervals_s)].mean())


def _scale_times(clip: Clip, scale: float) -> Clip:
    return replace(
        clip,
        time_s=clip.time_s * scale,
        labels=tuple(label.transform_times(scale) for label in clip.labels),
        ignore=tuple((start_s * scale, end_s * scale) for start_s, end_s in clip.ignore),
    )


def _transform_joints(clip: Clip, matrix: FloatArray, scale: float) -> Clip:
    floor = None if clip.floor is None else np.hstack([clip.floor[:, :3] @ matrix.T, clip.floor[:, 3:] * scale])
    return replace(clip, joints=clip.joints @ matrix.T * scale, floor=floor)
