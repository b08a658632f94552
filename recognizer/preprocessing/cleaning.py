"""Causal leveling, side correction, outlier rejection, gap filling and resampling of raw skeletons.

A frame is one sample from the sensor, at any rate. A tick is one sample of the resampled 30 Hz stream.
"""

import math
from itertools import pairwise

import numpy as np

from recognizer.jit import Record, kernel
from recognizer.preprocessing.floor import is_floor_plausible
from recognizer.preprocessing.missing_joints import (
    MISSING_JOINT_FIELDS,
    PARENT_JOINTS,
    count_faulty_frames,
    estimate_limbs,
    estimate_trunk,
)
from recognizer.preprocessing.sides import correct_sides, is_facing_sensor, is_torso_swapped
from recognizer.preprocessing.tilt import TILT_FIELDS, level_joints
from recognizer.skeleton import JOINT_COUNT, RATE_HZ, FloatArray, IntArray, Joint, TrackingState

TRACKING_TIMEOUT_S = 0.4  # since the last usable frame
MAX_COORDINATE_M = 1000.0  # sensors use larger values as a sentinel for "unknown"
MAX_ROOT_RELATIVE_SHOULDER_M = 1.0  # L1 norm; a shoulder further from the origin means that a zero root is missing
ADULT_SIZE_M = 1.12  # length of the trunk plus one arm
MIN_BODY_SCALE = 0.1
BODY_SCALE_WINDOW_FRAMES = 60  # of the running mean

# A joint is an outlier if it is further than the jump limit from both its previous and its predicted position.
# After the maximum number of consecutive rejections, it is accepted anyway.
MAX_TRACKED_JUMP_M, MAX_REJECTED_TRACKED_FRAMES = 0.35, 1
MAX_INFERRED_JUMP_M, MAX_REJECTED_INFERRED_FRAMES = 0.15, 6

TRACKING_LOST, FRAME_SKIPPED = -1, 0  # returned by `clean_frame` instead of a tick count

_LEFT_ARM = (Joint.ShoulderLeft, Joint.ElbowLeft, Joint.WristLeft)
_RIGHT_ARM = (Joint.ShoulderRight, Joint.ElbowRight, Joint.WristRight)
UPPER_BODY_JOINTS = np.array([Joint.SpineBase, Joint.Head, *_LEFT_ARM, *_RIGHT_ARM])
MIN_UPPER_BODY_JOINT_COUNT = 5  # in a usable frame, including estimated trunk joints
MIN_MEASURED_JOINT_COUNT = 3  # of the upper body: one arm
# A sensor infers these when they are out of view, and the positions are then arbitrary.
IS_LOWER_LEG_JOINT = np.array([joint.name.startswith(("Knee", "Ankle", "Foot")) for joint in Joint])
# The trunk is listed twice, so half the total length is the trunk plus the mean arm.
BODY_SCALE_BONES = np.array([(Joint.SpineBase, Joint.Head)] * 2 + [*pairwise(_LEFT_ARM), *pairwise(_RIGHT_ARM)])

POSE_FIELD_TYPE = (np.float32, (JOINT_COUNT, 3))
CLEANER_STATE_DTYPE = np.dtype(
    [
        ("pose", *POSE_FIELD_TYPE),  # the latest cleaned pose
        ("previous_pose", *POSE_FIELD_TYPE),
        ("velocity", *POSE_FIELD_TYPE),  # meters per tick
        ("raw_joints", *POSE_FIELD_TYPE),
        ("measured_joints", *POSE_FIELD_TYPE),  # the current frame, corrected step by step; NaN where missing
        ("measured_states", np.uint8, JOINT_COUNT),
        ("is_torso_swapped", np.bool_),
        *TILT_FIELDS,
        *MISSING_JOINT_FIELDS,
        ("rejected_frame_counts", np.int32, JOINT_COUNT),  # consecutive, per joint
        ("inferred_wrist_frame_count", np.int64),  # consecutive frames in which either wrist is inferred
        ("frame_count", np.int64),  # accepted since tracking began
        ("time_s", np.float64),  # of the latest accepted frame
        ("tick_remainder", np.float64),  # rounding error carried to the next frame
        ("body_scale", np.float64),  # 1 for an adult
    ],
    align=True,
)


@kernel
def reset_cleaner(cleaner: Record) -> None:
    """Mark tracking as lost in a `CLEANER_STATE_DTYPE` record. The tilt is kept, as it belongs to the sensor."""
    cleaner["pose"][:] = np.nan
    cleaner["missing_frame_counts"][:] = 0
    cleaner["inferred_frame_counts"][:] = 0
    cleaner["frame_count"] = 0


@kernel
def clean_frame(cleaner: Record, time_s: float, joints: FloatArray, states: IntArray, floor: FloatArray) -> int:
    """Update the cleaner state with one raw frame.

    Args:
        cleaner: A `CLEANER_STATE_DTYPE` record, modified in place.
        time_s: Timestamp of the frame.
        joints: Positions `[25, 3]` in meters.
        states: `TrackingState` values `[25]`.
        floor: Floor plane `[4]`. If it is implausible, the latest plausible one is used.

    Returns:
        The number of ticks from `previous_pose` to `pose`; `FRAME_SKIPPED` if the frame is repeated, unusable or too
        early for a new tick; or `TRACKING_LOST` if `time_s` is NaN, goes backwards or exceeds the tracking timeout,
        or if the sides of the previous poses turn out to have been swapped.
    """
    if is_floor_plausible(floor):
        for index in range(len(floor)):
            cleaner["floor"][index] = floor[index]
    gap_s = time_s - cleaner["time_s"]
    if cleaner["frame_count"] and not 0 <= gap_s <= TRACKING_TIMEOUT_S:
        reset_cleaner(cleaner)
        return TRACKING_LOST
    # A live body never gives bit-identical frames, but a stale skeleton from the sensor does.
    if _compare_and_store(cleaner["raw_joints"], joints):
        return FRAME_SKIPPED
    elapsed_ticks = cleaner["tick_remainder"] + gap_s * RATE_HZ if cleaner["frame_count"] else 1.0
    tick_count = int(elapsed_ticks + 0.5)
    measured, measured_states, pose = cleaner["measured_joints"], cleaner["measured_states"], cleaner["pose"]
    _copy_valid_joints(joints, states, measured, measured_states)
    if tick_count == 0 or _count_upper_body_joints(measured) < MIN_MEASURED_JOINT_COUNT:
        return FRAME_SKIPPED
    level_joints(cleaner, measured, pose)
    cleaner["is_torso_swapped"] = is_torso_swapped(measured, pose, cleaner["is_torso_swapped"])
    if cleaner["is_torso_swapped"] and is_facing_sensor(measured):  # more likely right than poses that face away
        reset_cleaner(cleaner)
        return TRACKING_LOST
    is_first_frame = cleaner["frame_count"] == 0
    scale = _measure_body_scale(measured) if is_first_frame else cleaner["body_scale"]
    correct_sides(measured, measured_states, pose, cleaner["is_torso_swapped"], scale)
    count_faulty_frames(cleaner, measured, measured_states)
    estimate_trunk(cleaner, measured)
    if _count_upper_body_joints(measured) < MIN_UPPER_BODY_JOINT_COUNT:
        return FRAME_SKIPPED
    estimate_limbs(cleaner, measured, pose)
    if is_first_frame:
        if not _measure_body_scale(measured) > MIN_BODY_SCALE:  # NaN if a joint is missing, with no history to hold
            return FRAME_SKIPPED
        cleaner["velocity"][:] = 0
        cleaner["rejected_frame_counts"][:] = 0
    _update_pose(cleaner, measured_states, tick_count)
    is_wrist_inferred = TrackingState.INFERRED.value in (states[Joint.WristLeft.value], states[Joint.WristRight.value])
    cleaner["inferred_wrist_frame_count"] = cleaner["inferred_wrist_frame_count"] + 1 if is_wrist_inferred else 0
    cleaner["frame_count"] += 1
    cleaner["time_s"], cleaner["tick_remainder"] = time_s, elapsed_ticks - tick_count
    scale_error = _measure_body_scale(cleaner["pose"]) - cleaner["body_scale"]
    cleaner["body_scale"] += scale_error / min(cleaner["frame_count"], BODY_SCALE_WINDOW_FRAMES)
    return tick_count


@kernel
def _compare_and_store(stored_joints: FloatArray, joints: FloatArray) -> bool:
    """Copy `joints` to `stored_joints` and return whether they were already equal, treating NaNs as equal."""
    is_equal = True
    for joint in range(JOINT_COUNT):
        for axis in range(3):
            value, stored_value = joints[joint, axis], stored_joints[joint, axis]
            is_equal &= value == stored_value or (value != value and stored_value != stored_value)
            stored_joints[joint, axis] = value
    return is_equal


@kernel
def _copy_valid_joints(joints: FloatArray, states: IntArray, out_joints: FloatArray, out_states: IntArray) -> None:
    """Copy one frame, with NaN for each joint that is untracked, zero, out of range, or an inferred leg joint."""
    is_root_relative = False
    for joint in range(JOINT_COUNT - 1, -1, -1):  # the root last, because its validity depends on the shoulders
        l1_norm = abs(joints[joint, 0]) + abs(joints[joint, 1]) + abs(joints[joint, 2])
        if joint in (Joint.ShoulderLeft.value, Joint.ShoulderRight.value):
            is_root_relative |= 0 < l1_norm < MAX_ROOT_RELATIVE_SHOULDER_M
        is_valid = (
            (l1_norm > 0 or (joint == Joint.SpineBase.value and is_root_relative))
            and l1_norm < MAX_COORDINATE_M
            and states[joint] != TrackingState.NOT_TRACKED.value
            and not (states[joint] == TrackingState.INFERRED.value and IS_LOWER_LEG_JOINT[joint])
        )
        out_states[joint] = states[joint]
        for axis in range(3):
            out_joints[joint, axis] = joints[joint, axis] if is_valid else np.nan


@kernel
def _count_upper_body_joints(joints: FloatArray) -> int:
    count = 0
    for joint in UPPER_BODY_JOINTS:
        count += not math.isnan(joints[joint, 0])
    return count


@kernel
def _update_pose(cleaner: Record, states: IntArray, tick_count: int) -> None:
    """Copy valid joints to `pose`. An invalid or outlying joint keeps its previous offset from its parent."""
    pose, previous, velocity = cleaner["pose"], cleaner["previous_pose"], cleaner["velocity"]
    measured, rejected_counts = cleaner["measured_joints"], cleaner["rejected_frame_counts"]
    for joint in range(JOINT_COUNT):
        squared_displacement = squared_prediction_error = 0.0
        for axis in range(3):
            previous[joint, axis] = pose[joint, axis]
            displacement = measured[joint, axis] - pose[joint, axis]
            squared_displacement += displacement**2
            squared_prediction_error += (displacement - velocity[joint, axis] * tick_count) ** 2
        max_jump_m, max_rejected_count = (
            (MAX_INFERRED_JUMP_M, MAX_REJECTED_INFERRED_FRAMES)
            if states[joint] == TrackingState.INFERRED.value
            else (MAX_TRACKED_JUMP_M, MAX_REJECTED_TRACKED_FRAMES)
        )
        is_outlier = (
            min(squared_displacement, squared_prediction_error) > (max_jump_m * cleaner["body_scale"] * tick_count) ** 2
            and rejected_counts[joint] < max_rejected_count
        )
        is_held = is_outlier or math.isnan(measured[joint, 0])
        is_reacquired = not is_held and rejected_counts[joint] > 0
        rejected_counts[joint] = rejected_counts[joint] + 1 if is_outlier else 0
        parent = PARENT_JOINTS[joint]
        for axis in range(3):
            pose[joint, axis] = (
                previous[joint, axis] + (pose[parent, axis] - previous[parent, axis])
                if is_held
                else measured[joint, axis]
            )
            if math.isnan(previous[joint, axis]):
                previous[joint, axis] = pose[joint, axis]
            velocity[joint, axis] = 0.0 if is_reacquired else (pose[joint, axis] - previous[joint, axis]) / tick_count


@kernel
def _measure_body_scale(pose: FloatArray) -> float:
    total_m = 0.0
    for bone in range(len(BODY_SCALE_BONES)):
        start, end = pose[BODY_SCALE_BONES[bone, 0]], pose[BODY_SCALE_BONES[bone, 1]]
        total_m += math.sqrt((end[0] - start[0]) ** 2 + (end[1] - start[1]) ** 2 + (end[2] - start[2]) ** 2)
    return total_m / 2 / ADULT_SIZE_M
