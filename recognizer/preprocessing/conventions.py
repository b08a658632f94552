"""Detect skeleton data whose units, axes or frame rate differ from those of `recognizer.skeleton`.

Every check uses medians or percentiles over the frames, and reports nothing unless the evidence is clear.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from recognizer.skeleton import RATE_HZ, FloatArray, IntArray, Joint, TrackingState

METRES_PER_UNIT = {"m": 1.0, "dm": 0.1, "cm": 0.01, "mm": 0.001, "in": 0.0254, "ft": 0.3048}
SECONDS_PER_UNIT = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "100ns": 1e-7, "ns": 1e-9}

# The distance from the hips to the head, with room for a toddler and for a very tall adult.
MIN_TRUNK_LENGTH_M, TYPICAL_TRUNK_LENGTH_M, MAX_TRUNK_LENGTH_M = 0.15, 0.65, 1.5
SHOULDER_HEIGHT_RATIO = 0.7  # of the trunk length
MIN_RATE_HZ, MAX_RATE_HZ = 4.9, 1200.0  # a punch lasts about 0.2 s; motion capture runs at up to 1000 Hz

MIN_UPRIGHT_COSINE = 0.8  # between the trunk and +y
MIN_UPRIGHT_FRACTION = 0.1  # of the frames, below which the trunk's usual direction is taken to be up
MIN_BENT_COSINE = 0.3  # a table tennis player's trunk can have a median of 0.6
MIN_SHOULDER_WIDTH_RATIO = 0.2  # of the trunk length; a shorter median shoulder vector has no reliable direction
# Cosines between the shoulder vector and +x. Real side-on stances have a median as low as 0.05.
MAX_REVERSED_COSINE, MAX_SIDE_ON_COSINE = -0.5, 0.3
# Bounds on `_measure_chirality`, whose median in real clips is about 0.6.
MAX_REVERSED_CHIRALITY = -0.05  # below this, a body whose shoulders also appear reversed is mirrored
MIN_CLEAR_CHIRALITY, MIN_CLEAR_FOOTLESS_CHIRALITY = 0.2, 0.4  # magnitudes that are evidence on their own
TOE_WEIGHT = 3.0  # toes are a more reliable sign of the body's front than wrists, and much shorter than arms

_SHOULDERS = [Joint.ShoulderLeft, Joint.ShoulderRight]
_WRISTS = [Joint.WristLeft, Joint.WristRight]
_ANKLES = [Joint.AnkleLeft, Joint.AnkleRight]
_FEET = [Joint.FootLeft, Joint.FootRight]
_X_AXIS, _Y_AXIS, _Z_AXIS = np.eye(3)


class ConventionProblem(NamedTuple):
    """A convention that the data violates. No field ends with a full stop.

    Attributes:
        cause: What is wrong, with the measured value.
        conversion: How the caller of a library function can fix it.
        option: The command-line option that reads such data, or an empty string if there is none.
    """

    cause: str
    conversion: str
    option: str = ""


def find_timing_problem(time_s: FloatArray, stored_unit: str = "s") -> ConventionProblem | None:
    """Check the frame rate, if there are at least 3 distinct times.

    Args:
        time_s: Timestamps `[frames]`.
        stored_unit: The key of `SECONDS_PER_UNIT` from which `time_s` was converted.
    """
    intervals_s = np.diff(time_s)
    intervals_s = intervals_s[intervals_s > 0]
    if len(intervals_s) < 2 or MIN_RATE_HZ <= 1 / (interval_s := float(np.median(intervals_s))) <= MAX_RATE_HZ:
        return None
    cause = f"the median frame interval is {interval_s:.4g} s"
    stored_interval = interval_s / SECONDS_PER_UNIT[stored_unit]
    if np.isclose(stored_interval, 1):
        return ConventionProblem(f"{cause}, as if times were frame numbers", "Divide them by the rate", "--rate HZ")
    unit = _find_nearest_unit(stored_interval, 1 / RATE_HZ, SECONDS_PER_UNIT)
    if MIN_RATE_HZ <= 1 / (stored_interval * SECONDS_PER_UNIT[unit]) <= 10 * RATE_HZ:
        return ConventionProblem(
            f"{cause}. Times must be in {'seconds' if stored_unit == 's' else stored_unit}, not {unit}",
            f"Multiply them by {SECONDS_PER_UNIT[unit]:g}",
            f"--time-units {unit}",
        )
    return ConventionProblem(
        f"{cause}, a frame rate of {1 / interval_s:.4g} Hz",
        f"Recognition requires {MIN_RATE_HZ:.0f} to {MAX_RATE_HZ:.0f} Hz, and times in seconds",
    )


def find_length_problem(joints: FloatArray, states: IntArray | None = None) -> ConventionProblem | None:
    """Check that one player's joints `[frames, 25, 3]`, with states `[frames, 25]`, are in metres."""
    lengths = np.linalg.norm(_compute_trunk_vectors(_mask_untracked_joints(joints, states)), axis=-1)
    lengths = lengths[lengths > 0]
    if not len(lengths) or MIN_TRUNK_LENGTH_M < (length := float(np.median(lengths))) < MAX_TRUNK_LENGTH_M:
        return None
    cause = f"the median distance from SpineBase to Head is {length:.4g}, but joints must be in metres"
    unit = _find_nearest_unit(length, TYPICAL_TRUNK_LENGTH_M, METRES_PER_UNIT)
    if not MIN_TRUNK_LENGTH_M < length * METRES_PER_UNIT[unit] < MAX_TRUNK_LENGTH_M:
        return ConventionProblem(cause, f"Scale them so that it is about {TYPICAL_TRUNK_LENGTH_M}")
    unit_name = "millimetres" if unit == "mm" else unit
    return ConventionProblem(
        f"{cause}, not {unit_name}", f"Multiply them by {METRES_PER_UNIT[unit]:g}", f"--units {unit}"
    )


def find_axes_problem(joints: FloatArray, states: IntArray | None = None) -> ConventionProblem | None:
    """Check the up axis, chirality and facing of one player's joints `[frames, 25, 3]`, in any length unit.

    A player who turns away or lies down for most of the frames cannot be told from data on other axes.
    """
    joints = _normalize_joints(joints, states)
    if not len(joints):
        return None
    if (np.nanmax(joints, axis=1) == np.nanmin(joints, axis=1)).all(axis=0).any():
        return ConventionProblem("all joints lie in one plane, as 2D positions do", "Provide x, y and z")
    up_axis = _find_up_axis(joints)
    shoulder_vector, chirality = _compute_median_shoulder_vector(joints), _measure_chirality(joints)
    min_clear_chirality = MIN_CLEAR_FOOTLESS_CHIRALITY if np.isnan(joints[:, _FEET]).all() else MIN_CLEAR_CHIRALITY
    if up_axis[1] != 1:
        horizontal_vector = (0 if shoulder_vector is None else shoulder_vector) * (up_axis == 0)
        right_axis = _snap_to_axis(horizontal_vector + 1e-6 * (up_axis == 0))
        cause = f"the body's up axis is {_format_axis(up_axis)}, expected y"
        return _make_axes_problem(cause, right_axis, up_axis, is_mirrored=chirality < 0)
    if shoulder_vector is None:
        return None
    cosine = shoulder_vector[0] / np.linalg.norm(shoulder_vector)
    mirrored = _make_axes_problem("x is mirrored: the right shoulder is at lesser x", -_X_AXIS, _Y_AXIS, True)
    turned = _make_axes_problem("the body is turned 180°, facing away from the sensor", -_X_AXIS, _Y_AXIS)
    if cosine < MAX_REVERSED_COSINE and abs(chirality) < MIN_CLEAR_CHIRALITY:
        return ConventionProblem(
            f"either {mirrored.cause}, or {turned.cause}",
            f"{mirrored.conversion} if it is mirrored. {turned.conversion} if it is turned",
            f"{mirrored.option} if it is mirrored, or {turned.option} if it is turned",
        )
    if cosine < 0 and chirality < MAX_REVERSED_CHIRALITY:
        return mirrored
    if cosine < MAX_REVERSED_COSINE:
        return turned
    if chirality < -min_clear_chirality:
        cause = "z is mirrored: the body's front is at greater z, but z must point from the sensor to the player"
        return _make_axes_problem(cause, _X_AXIS, _Y_AXIS, is_mirrored=True)
    return None


def find_side_on_problem(joints: FloatArray, states: IntArray | None = None) -> ConventionProblem | None:
    """Check that a player `[frames, 25, 3]` ever turns towards the sensor. A real stance can fail, so only warn."""
    joints = _normalize_joints(joints, states)
    if (shoulder_vector := _compute_median_shoulder_vector(joints)) is None:
        return None
    cosines = _normalize_vectors(joints[:, Joint.ShoulderRight] - joints[:, Joint.ShoulderLeft])[:, 0]
    if np.nanpercentile(cosines, 90) > MAX_SIDE_ON_COSINE:
        return None
    right_axis = _Z_AXIS if shoulder_vector[2] > 0 else -_Z_AXIS
    is_mirrored = _measure_chirality(joints) < 0
    return _make_axes_problem("the body is side-on to the sensor throughout", right_axis, _Y_AXIS, is_mirrored)


def find_tracked_joints(joints: FloatArray, states: IntArray | None = None) -> np.ndarray:
    """Return the boolean mask `[..., 25]` of tracked joints. Only SpineBase can be tracked at the origin."""
    tracked_mask = np.isfinite(joints).all(axis=-1) & (joints != 0).any(axis=-1)
    tracked_mask[..., Joint.SpineBase] |= tracked_mask.any(axis=-1) & (joints[..., Joint.SpineBase, :] == 0).all(-1)
    return tracked_mask if states is None else tracked_mask & (states != TrackingState.NOT_TRACKED)


def _mask_untracked_joints(joints: FloatArray, states: IntArray | None) -> FloatArray:
    return np.where(find_tracked_joints(joints, states)[..., None], joints.astype(np.float64), np.nan)


def _find_nearest_unit(value: float, typical_value: float, scale_by_unit: Mapping[str, float]) -> str:
    return min(scale_by_unit, key=lambda unit: abs(np.log(value * scale_by_unit[unit] / typical_value)))


def _compute_trunk_vectors(joints: FloatArray) -> FloatArray:
    """Return `[frames, 3]` from SpineBase to Head, extrapolated from the shoulders where Head is untracked."""
    to_head = joints[:, Joint.Head] - joints[:, Joint.SpineBase]
    to_shoulders = joints[:, _SHOULDERS].mean(axis=1) - joints[:, Joint.SpineBase]
    return np.where(np.isnan(to_head), to_shoulders / SHOULDER_HEIGHT_RATIO, to_head)


def _normalize_joints(joints: FloatArray, states: IntArray | None) -> FloatArray:
    """Return the frames that have a trunk, scaled to a trunk length of 1, without untracked joints or inferred feet."""
    joints = _mask_untracked_joints(joints, states)
    if states is not None:
        joints[:, _FEET] = np.where(states[:, _FEET, None] == TrackingState.TRACKED, joints[:, _FEET], np.nan)
    lengths = np.linalg.norm(_compute_trunk_vectors(joints), axis=-1)
    return joints[lengths > 0] / lengths[lengths > 0, None, None]


def _normalize_vectors(vectors: FloatArray) -> FloatArray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def _find_up_axis(joints: FloatArray) -> FloatArray:
    """Return the signed axis `[3]` that points up. It is +y unless bending cannot explain the trunk's direction."""
    trunks = _compute_trunk_vectors(joints)
    if np.mean(trunks[:, 1] > MIN_UPRIGHT_COSINE) >= MIN_UPRIGHT_FRACTION:
        return _Y_AXIS
    trunk_axis = _snap_to_axis(trunk := np.median(trunks, axis=0))
    legs = joints[:, Joint.SpineBase] - joints[:, _ANKLES].mean(axis=1)
    legs = legs[np.isfinite(legs[:, 0])]
    do_legs_agree = len(legs) and _snap_to_axis(np.median(legs, axis=0)) @ trunk_axis == 1
    return trunk_axis if do_legs_agree or trunk[1] < MIN_BENT_COSINE else _Y_AXIS


def _compute_median_shoulder_vector(joints: FloatArray) -> FloatArray | None:
    """Return `[3]` from the left shoulder to the right, or None if it has no consistent direction."""
    vectors = joints[:, Joint.ShoulderRight] - joints[:, Joint.ShoulderLeft]
    vectors = vectors[np.isfinite(vectors[:, 0])]
    if not len(vectors) or np.linalg.norm(median := np.median(vectors, axis=0)) < MIN_SHOULDER_WIDTH_RATIO:
        return None
    return median


def _measure_chirality(joints: FloatArray) -> float:
    """Return how far the wrists and toes extend to the body's front, in trunk lengths. Mirroring negates it.

    The front is derived from the trunk and the shoulders, so no rotation of the body changes the result.
    """
    shoulder_vectors = joints[:, Joint.ShoulderRight] - joints[:, Joint.ShoulderLeft]
    fronts = _normalize_vectors(np.cross(_compute_trunk_vectors(joints), shoulder_vectors))[:, None]

    def compute_forward_extent(end_joints: list[Joint], start_joints: list[Joint], percentiles: list[int]) -> float:
        extents = ((joints[:, end_joints] - joints[:, start_joints]) * fronts).sum(axis=-1)
        extents = extents[np.isfinite(extents)]
        return float(np.percentile(extents, percentiles).mean()) if len(extents) else 0.0

    wrist_extent = compute_forward_extent(_WRISTS, _SHOULDERS, [2, 50, 98])
    return wrist_extent + TOE_WEIGHT * compute_forward_extent(_FEET, _ANKLES, [50])


def _snap_to_axis(vector: FloatArray) -> FloatArray:
    """Return the signed coordinate axis `[3]` nearest to `vector`."""
    index = np.abs(vector).argmax()
    return np.eye(3)[index] * (-1 if vector[index] < 0 else 1)


def _format_axis(axis: FloatArray) -> str:
    return ("-" if axis.sum() < 0 else "") + "xyz"[np.abs(axis).argmax()]


def _make_axes_problem(
    cause: str, right_axis: FloatArray, up_axis: FloatArray, is_mirrored: bool = False
) -> ConventionProblem:
    back_axis = np.cross(right_axis, up_axis) * (-1 if is_mirrored else 1)
    names = [_format_axis(axis) for axis in (right_axis, up_axis, back_axis)]
    return ConventionProblem(cause, f"Replace (x, y, z) with ({', '.join(names)})", f"--axes={','.join(names)}")
