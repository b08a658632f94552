"""Estimation of joints that stay missing or inferred for too long to be held at their last position."""

import math
from itertools import pairwise

import numpy as np

from recognizer.jit import Record, kernel
from recognizer.preprocessing.vectors import (
    Vector3,
    add_scaled,
    compute_dot,
    compute_length,
    get_bone,
    get_point,
    lerp_points,
    normalize_vector,
    set_point,
)
from recognizer.skeleton import JOINT_COUNT, MIRRORED_JOINT_INDICES, FloatArray, IntArray, Joint, TrackingState

MAX_DROPOUT_FRAMES = 5  # after this, a missing trunk joint, or an arm that has never been seen, is estimated
MAX_HELD_LIMB_FRAMES = 30  # after this, a missing limb moves to hanging straight down
MAX_INFERRED_ARM_FRAMES = 6  # after this, an arm whose elbow and wrist are both inferred is low-pass filtered
LIMB_TIME_CONSTANT_FRAMES = 15.0  # of both movements; too slow to be recognized as a punch or a stroke

HEAD_HEIGHT_TRUNKS = 1.48  # hips to head, relative to hips to shoulders
TRUNK_SHOULDER_WIDTHS = 1.35
DEFAULT_BONE_M = 0.25

_PARENT_NAMES = {
    "SpineMid": "SpineBase",
    "SpineShoulder": "SpineBase",
    "Neck": "SpineBase",
    "Head": "SpineBase",
    **{f"{part}{side}": "SpineBase" for side in ("Left", "Right") for part in ("Shoulder", "Hip")},
    **{
        f"{child}{side}": f"{parent}{side}"
        for side in ("Left", "Right")
        for limb in (("Shoulder", "Elbow", "Wrist", "Hand", "HandTip"), ("Hip", "Knee", "Ankle", "Foot"))
        for parent, child in (*pairwise(limb), ("Wrist", "Thumb"))
    },
}
# A parent's index is lower than its children's, so one pass in index order updates parents first.
PARENT_JOINTS = np.array([Joint[_PARENT_NAMES.get(joint.name, joint.name)] for joint in Joint])

MISSING_JOINT_FIELDS = [
    ("missing_frame_counts", np.int64, JOINT_COUNT),  # consecutive, per joint
    ("inferred_frame_counts", np.int64, JOINT_COUNT),  # consecutive frames in which the joint's arm is inferred
]

_BASE, _HEAD = np.int64(Joint.SpineBase), np.int64(Joint.Head)
_SHOULDERS = np.array([Joint.ShoulderLeft, Joint.ShoulderRight])
_HIPS = np.array([Joint.HipLeft, Joint.HipRight])
_UPPER_SPINE = np.array([Joint.SpineShoulder, Joint.Neck, Joint.Head])
_LIMB_JOINTS = np.flatnonzero(np.not_equal(PARENT_JOINTS, Joint.SpineBase))
_ARMS = np.array(
    [[Joint[f"{part}{side}"] for part in ("Elbow", "Wrist", "Hand", "HandTip", "Thumb")] for side in ("Left", "Right")]
)
_IS_ARM_BONE_END = np.isin(np.arange(JOINT_COUNT), _ARMS[:, :2])
_SIDE_INDICES = np.isin(np.arange(JOINT_COUNT), _ARMS[1]).astype(np.int64)  # of arm joints: 0 left, 1 right
_IS_HAND = np.isin(np.arange(JOINT_COUNT), _ARMS[:, 2])


@kernel
def count_faulty_frames(state: Record, joints: FloatArray, states: IntArray) -> None:
    """Count each joint's missing and inferred frames. An arm that has only ever been inferred becomes missing.

    Args:
        state: A record with `MISSING_JOINT_FIELDS` and `frame_count`, modified in place.
        joints: Positions `[25, 3]`, NaN where missing. Modified in place.
        states: `TrackingState` values `[25]`.
    """
    missing_counts, inferred_counts = state["missing_frame_counts"], state["inferred_frame_counts"]
    # If not even a shoulder is tracked, the states do not distinguish the arms from the rest of the body.
    is_trunk_tracked = max(states[_SHOULDERS[0]], states[_SHOULDERS[1]]) == TrackingState.TRACKED.value
    for side in range(len(_ARMS)):
        is_inferred = max(states[_ARMS[side, 0]], states[_ARMS[side, 1]]) == TrackingState.INFERRED.value
        for index in range(_ARMS.shape[1]):
            joint = _ARMS[side, index]
            inferred_counts[joint] = inferred_counts[joint] + 1 if is_inferred and is_trunk_tracked else 0
            if inferred_counts[joint] > state["frame_count"]:
                set_point(joints, joint, (np.nan, np.nan, np.nan))
    for joint in range(JOINT_COUNT):
        missing_counts[joint] = missing_counts[joint] + 1 if math.isnan(joints[joint, 0]) else 0


@kernel
def estimate_trunk(state: Record, joints: FloatArray) -> None:
    """Estimate an absent root, shoulder or head from the rest of the trunk.

    Args:
        state: A record with `MISSING_JOINT_FIELDS`, after `count_faulty_frames`.
        joints: Leveled positions `[25, 3]`, NaN where missing. Modified in place.
    """
    counts = state["missing_frame_counts"]
    if counts[_BASE] > MAX_DROPOUT_FRAMES:
        base = _get_midpoint(joints, _HIPS)
        if math.isnan(base[0]):
            trunk_m = TRUNK_SHOULDER_WIDTHS * compute_length(get_bone(joints, _SHOULDERS[0], _SHOULDERS[1]))
            base = add_scaled(_get_midpoint(joints, _SHOULDERS), (0.0, -1.0, 0.0), trunk_m)
        set_point(joints, _BASE, base)
    base = get_point(joints, _BASE)
    for shoulder in _SHOULDERS:
        for top in _UPPER_SPINE:
            if counts[shoulder] > MAX_DROPOUT_FRAMES and math.isnan(joints[shoulder, 0]):
                spine, opposite = normalize_vector(get_bone(joints, _BASE, top)), MIRRORED_JOINT_INDICES[shoulder]
                chest = add_scaled(base, spine, compute_dot(get_bone(joints, _BASE, opposite), spine))
                set_point(joints, shoulder, lerp_points(get_point(joints, opposite), chest, 2.0))
    if counts[_HEAD] > MAX_DROPOUT_FRAMES:
        set_point(joints, _HEAD, lerp_points(base, _get_midpoint(joints, _SHOULDERS), HEAD_HEIGHT_TRUNKS))


@kernel
def estimate_limbs(state: Record, joints: FloatArray, previous: FloatArray) -> None:
    """Replace limb joints that have long been missing or inferred. Legs that have never been seen stay NaN.

    Args:
        state: A record with `MISSING_JOINT_FIELDS`, after `count_faulty_frames`.
        joints: Leveled positions `[25, 3]`, NaN where missing. Modified in place.
        previous: The previous cleaned pose `[25, 3]`, or NaN.
    """
    missing_counts, inferred_counts = state["missing_frame_counts"], state["inferred_frame_counts"]
    is_flexed = _is_arm_flexed(joints, _SHOULDERS[0]), _is_arm_flexed(joints, _SHOULDERS[1])
    for joint in _LIMB_JOINTS:
        is_inferred = inferred_counts[joint] > MAX_INFERRED_ARM_FRAMES and not missing_counts[joint]
        if not is_inferred and missing_counts[joint] <= MAX_DROPOUT_FRAMES:
            continue
        parent_joint = PARENT_JOINTS[joint]
        parent = get_point(previous if math.isnan(joints[parent_joint, 0]) else joints, parent_joint)
        bone, direction = get_bone(previous, parent_joint, joint), (0.0, -1.0, 0.0)
        length_m = compute_length(bone)
        if length_m > 0:
            if is_inferred:
                # A guard can occlude an arm for long. Any other inferred arm is a guess, and is left to hang.
                if is_flexed[_SIDE_INDICES[joint]]:
                    direction = normalize_vector(add_scaled(get_point(joints, joint), parent, -1.0))
            elif missing_counts[joint] <= MAX_HELD_LIMB_FRAMES:
                continue
            direction = normalize_vector(lerp_points(normalize_vector(bone), direction, 1 / LIMB_TIME_CONSTANT_FRAMES))
        elif missing_counts[joint] and (_IS_ARM_BONE_END[joint] or (_IS_HAND[joint] and missing_counts[parent_joint])):
            opposite = MIRRORED_JOINT_INDICES[joint]
            length_m = compute_length(get_bone(joints, PARENT_JOINTS[opposite], opposite))
            length_m = length_m if length_m > 0 else DEFAULT_BONE_M
        else:
            continue
        set_point(joints, joint, add_scaled(parent, direction, length_m))


@kernel
def _is_arm_flexed(joints: FloatArray, shoulder: int) -> bool:
    return compute_dot(get_bone(joints, shoulder, shoulder + 1), get_bone(joints, shoulder + 1, shoulder + 2)) < 0


@kernel
def _get_midpoint(joints: FloatArray, pair: IntArray) -> Vector3:
    return lerp_points(get_point(joints, pair[0]), get_point(joints, pair[1]), 0.5)
