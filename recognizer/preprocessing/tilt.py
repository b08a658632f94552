"""Tracking of the sensor's tilt: from the latest floor plane, or from the player's posture if there has been none.

A pitch is the angle from +y towards +z. An upright body has a negative pitch when the sensor is tilted down.
"""

import math

import numpy as np

from recognizer.jit import Record, kernel
from recognizer.preprocessing.floor import is_floor_plausible, level_points
from recognizer.preprocessing.vectors import (
    Vector3,
    add_scaled,
    compute_distance,
    compute_length,
    get_bone,
    get_point,
    lerp_points,
    normalize_vector,
    set_point,
)
from recognizer.skeleton import FloatArray, Joint

# The two measures of posture, which index the arrays below: ankles to shoulders, or the trunk if no legs are tracked.
STANDING_AXIS, TRUNK_AXIS = 0, 1
UPRIGHT_PITCH_DEG = -3.0  # the median of players in front of a level sensor
DEAD_BANDS_DEG = np.array([10.0, 16.0])  # a smaller deviation from upright is posture, and is not corrected
RAMP_DEG = 5.0  # beyond the dead band, the correction rises to the whole deviation over this range
# Limits on one frame's deviation from the running mean. A trunk often bends forwards, so that counts for less.
MAX_FORWARD_ERRORS_DEG, MAX_BACKWARD_ERROR_DEG = np.array([10.0, 2.0]), 10.0
PITCH_WINDOW_FRAMES = 150  # of the running mean
MAX_PITCH_DEG = 50.0  # beyond this, the player is bending or lying down
MIN_STANDING_LEG_EXTENSION = 0.85  # hip-to-ankle distance, as a fraction of the leg's length
MAX_NORMAL_STEP = math.radians(0.5)  # per frame; a faster correction would be recognized as movement

TILT_FIELDS = [
    ("floor", np.float32, 4),  # the latest plausible plane; zeros if there has been none
    ("mean_pitches_deg", np.float64, 2),
    ("pitch_sample_counts", np.int64, 2),
    ("normal", np.float32, 3),  # the up direction in use
    ("target_normal", np.float32, 3),
    ("offset", np.float32, (1, 3)),  # added after leveling, so that a change of `normal` does not move the player
    ("anchor", np.float32, (1, 3)),  # scratch space
]

# NumPy integers, because numba compiles a separate callee for each Python integer constant.
_BASE, _HEAD, _ONLY_ROW = np.int64(Joint.SpineBase), np.int64(Joint.Head), np.int64(0)
_SHOULDERS = np.array([Joint.ShoulderLeft, Joint.ShoulderRight])
_HIPS = np.array([Joint.HipLeft, Joint.HipRight])  # the knee and the ankle have the next two indices
_ANCHOR_JOINTS = np.array([_BASE, *_SHOULDERS])


@kernel
def level_joints(state: Record, joints: FloatArray, previous: FloatArray) -> None:
    """Update the tilt with one frame, and rotate that frame so that +y is up.

    Args:
        state: A record with `TILT_FIELDS`, modified in place. The caller stores each plausible plane in `floor`.
        joints: Positions `[25, 3]` on the sensor's axes, NaN where missing. Modified in place.
        previous: The previous leveled pose `[25, 3]`, or NaN if tracking begins with this frame.
    """
    target, has_floor = state["target_normal"], is_floor_plausible(state["floor"])
    if has_floor:
        target[0], target[1], target[2] = state["floor"][0], state["floor"][1], state["floor"][2]
    else:
        _update_mean_pitch(state, joints)
        tilt = math.radians(_estimate_tilt_deg(state))
        target[0], target[1], target[2] = 0.0, math.cos(tilt), math.sin(tilt)
    normal = state["normal"]
    if math.isnan(previous[_BASE, 0]):
        normal[0], normal[1], normal[2] = target[0], target[1], target[2]
        set_point(state["offset"], _ONLY_ROW, (0.0, 0.0, 0.0))
    elif normal[0] != target[0] or normal[1] != target[1] or normal[2] != target[2]:
        _approach_target(state, joints, previous, has_floor)
    level_points(joints, normal, joints)
    for joint in range(len(joints)):
        for axis in range(3):
            joints[joint, axis] += state["offset"][0, axis]


@kernel
def _update_mean_pitch(state: Record, joints: FloatArray) -> None:
    left, right = get_point(joints, _SHOULDERS[0]), get_point(joints, _SHOULDERS[1])
    chest = lerp_points(left, right, 0.5)
    if math.isnan(chest[0]):
        chest = get_point(joints, _HEAD)
    extension = 0.0
    for hip in _HIPS:
        leg_m = compute_length(get_bone(joints, hip, hip + 1)) + compute_length(get_bone(joints, hip + 1, hip + 2))
        extension += compute_length(get_bone(joints, hip, hip + 2)) / leg_m / 2
    if extension < MIN_STANDING_LEG_EXTENSION:  # a seated or crouching player may lean at any angle
        return
    measure, start = TRUNK_AXIS, get_point(joints, _BASE)
    if not math.isnan(extension):
        measure = STANDING_AXIS
        start = lerp_points(get_point(joints, _HIPS[0] + 2), get_point(joints, _HIPS[1] + 2), 0.5)
    pitch_deg = math.degrees(math.atan2(chest[2] - start[2], chest[1] - start[1]))
    if abs(pitch_deg) < MAX_PITCH_DEG:
        means_deg, counts = state["mean_pitches_deg"], state["pitch_sample_counts"]
        error_deg = pitch_deg - means_deg[measure]
        if counts[measure]:
            error_deg = min(max(error_deg, -MAX_FORWARD_ERRORS_DEG[measure]), MAX_BACKWARD_ERROR_DEG)
        counts[measure] = min(counts[measure] + 1, PITCH_WINDOW_FRAMES)
        means_deg[measure] += error_deg / counts[measure]


@kernel
def _estimate_tilt_deg(state: Record) -> float:
    for measure in range(len(DEAD_BANDS_DEG)):
        if state["pitch_sample_counts"][measure]:
            deviation_deg = state["mean_pitches_deg"][measure] - UPRIGHT_PITCH_DEG
            return deviation_deg * min(max((abs(deviation_deg) - DEAD_BANDS_DEG[measure]) / RAMP_DEG, 0.0), 1.0)
    return 0.0


@kernel
def _approach_target(state: Record, joints: FloatArray, previous: FloatArray, has_floor: bool) -> None:
    """Move `normal` towards `target_normal` gradually and about the player, unless the sensor itself has moved."""
    normal, target = state["normal"], state["target_normal"]
    start = normalize_vector((normal[0] + 0.0, normal[1] + 0.0, normal[2] + 0.0))
    end = normalize_vector((target[0] + 0.0, target[1] + 0.0, target[2] + 0.0))
    fraction = MAX_NORMAL_STEP / compute_distance(start, end)
    for joint in _ANCHOR_JOINTS:
        point, previous_point = get_point(joints, joint), get_point(previous, joint)
        if math.isnan(point[0]):
            continue
        before, after = _level_point(state, point, normal), _level_point(state, point, target)
        has_sensor_moved = compute_distance(after, previous_point) < compute_distance(before, previous_point)
        is_immediate = has_floor and (has_sensor_moved or fraction >= 1)
        if is_immediate or fraction >= 1:
            normal[0], normal[1], normal[2] = target[0], target[1], target[2]
        else:
            normal[0], normal[1], normal[2] = lerp_points(start, end, fraction)
        if not is_immediate:
            shift = add_scaled(before, _level_point(state, point, normal), -1.0)
            set_point(state["offset"], _ONLY_ROW, add_scaled(get_point(state["offset"], _ONLY_ROW), shift, 1.0))
        return


@kernel
def _level_point(state: Record, point: Vector3, normal: FloatArray) -> Vector3:
    set_point(state["anchor"], _ONLY_ROW, point)
    level_points(state["anchor"], normal, state["anchor"])
    return add_scaled(get_point(state["anchor"], _ONLY_ROW), get_point(state["offset"], _ONLY_ROW), 1.0)
