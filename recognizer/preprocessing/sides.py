"""Correction of frames in which a body tracker swaps left and right, in the whole body or in part of a limb."""

import math

import numpy as np

from recognizer.jit import kernel
from recognizer.preprocessing.vectors import (
    Vector3,
    add_scaled,
    compute_distance,
    compute_dot,
    get_bone,
    get_point,
    lerp_points,
    normalize_vector,
    set_point,
)
from recognizer.skeleton import JOINT_COUNT, MIRRORED_JOINT_INDICES, FloatArray, IntArray, Joint

# Cosines of the angle between two left-to-right axes.
REVERSED_COSINE = -0.5  # no torso turns by 120° between two frames, or twists that far
FACING_COSINE = 0.5  # with +x: within 60° of facing the sensor
FACING_AWAY_COSINE = -0.7

# A pair of limb joints is swapped if swapping shortens their displacement since the previous pose by both of these.
MAX_DISPLACEMENT_RATIO, MIN_DISPLACEMENT_GAIN_M = 0.5, 0.1
BONE_ERROR_TOLERANCE_M = 0.05  # by how much such a swap may worsen the two bone lengths
MIN_BONE_ERROR_GAIN_M = 0.2  # elbows or knees are also swapped if that shortens their two bones by this much

# The left joints of each limb, from the trunk outwards.
ARM_CHAIN = np.array(
    [Joint.ShoulderLeft, Joint.ElbowLeft, Joint.WristLeft, Joint.HandLeft, Joint.HandTipLeft, Joint.ThumbLeft]
)
LEG_CHAIN = np.array([Joint.HipLeft, Joint.KneeLeft, Joint.AnkleLeft, Joint.FootLeft])
# By end joint, for an adult. Elbows and knees do not cross, so the shorter pair of bones is the right one.
EXPECTED_BONES_M = np.zeros(JOINT_COUNT)
EXPECTED_BONES_M[[Joint.WristLeft, Joint.AnkleLeft]] = 0.22, 0.39

_LEFT_SHOULDER, _RIGHT_SHOULDER = np.int64(Joint.ShoulderLeft), np.int64(Joint.ShoulderRight)
_LEFT_HIP, _RIGHT_HIP = np.int64(Joint.HipLeft), np.int64(Joint.HipRight)


@kernel
def is_torso_swapped(joints: FloatArray, previous: FloatArray, was_swapped: bool) -> bool:
    """Return whether the shoulders are swapped: their axis has reversed, which a real turn takes many frames to do.

    Args:
        joints: Positions `[25, 3]`, NaN where missing.
        previous: The previous corrected pose `[25, 3]`. If it is NaN, the player is assumed not to face away.
        was_swapped: The result for the previous frame.
    """
    if math.isnan(previous[_LEFT_SHOULDER, 0]):
        return _get_shoulder_axis(joints)[0] < FACING_AWAY_COSINE
    left, right = get_point(joints, _LEFT_SHOULDER), get_point(joints, _RIGHT_SHOULDER)
    center = lerp_points(get_point(previous, _LEFT_SHOULDER), get_point(previous, _RIGHT_SHOULDER), 0.5)
    axis = add_scaled(center if math.isnan(right[0]) else right, center if math.isnan(left[0]) else left, -1.0)
    cosine = compute_dot(normalize_vector(axis), _get_shoulder_axis(previous))
    return not cosine > 0 if was_swapped else cosine < REVERSED_COSINE


@kernel
def is_facing_sensor(joints: FloatArray) -> bool:
    """Return whether the shoulders of `joints` `[25, 3]` face the sensor. False if either is NaN."""
    return _get_shoulder_axis(joints)[0] > FACING_COSINE


@kernel
def correct_sides(joints: FloatArray, states: IntArray, previous: FloatArray, is_swapped: bool, scale: float) -> None:
    """Restore left and right in one frame.

    Args:
        joints: Positions `[25, 3]`, NaN where missing. Modified in place.
        states: `TrackingState` values `[25]`. Modified in place.
        previous: The previous corrected pose `[25, 3]`, or NaN.
        is_swapped: The result of `is_torso_swapped`.
        scale: The body's size, 1 for an adult.
    """
    if is_swapped:
        _swap_joints(joints, states, ARM_CHAIN[0:])
        _swap_joints(joints, states, LEG_CHAIN[0:])
    hip_axis = normalize_vector(get_bone(joints, _LEFT_HIP, _RIGHT_HIP))
    if compute_dot(hip_axis, _get_shoulder_axis(joints)) < REVERSED_COSINE:
        _swap_joints(joints, states, LEG_CHAIN[0:])
    for index in range(1, 3):
        if _is_pair_swapped(joints, previous, ARM_CHAIN[index], scale):
            _swap_joints(joints, states, ARM_CHAIN[index:])
        if _is_pair_swapped(joints, previous, LEG_CHAIN[index], scale):
            _swap_joints(joints, states, LEG_CHAIN[index:])


@kernel
def _get_shoulder_axis(joints: FloatArray) -> Vector3:
    return normalize_vector(get_bone(joints, _LEFT_SHOULDER, _RIGHT_SHOULDER))


@kernel
def _is_pair_swapped(joints: FloatArray, previous: FloatArray, left: int, scale: float) -> bool:
    """Test joint `left` and its mirror. The parent of each has the preceding index and is already corrected."""
    bone_m = EXPECTED_BONES_M[left] * scale if EXPECTED_BONES_M[left] else 0.0  # `scale` may be NaN
    displacement_m = swapped_displacement_m = bone_error_gain_m = 0.0
    for joint in (left, MIRRORED_JOINT_INDICES[left]):
        point, opposite = get_point(joints, joint), MIRRORED_JOINT_INDICES[joint]
        if not math.isnan(point[0]):
            displacement_m += compute_distance(point, get_point(previous, joint))
            swapped_displacement_m += compute_distance(point, get_point(previous, opposite))
        error_m = abs(compute_distance(point, get_point(joints, joint - 1)) - bone_m)
        gain_m = error_m - abs(compute_distance(point, get_point(joints, opposite - 1)) - bone_m)
        if not math.isnan(gain_m):
            bone_error_gain_m += gain_m
    return (bone_m == 0 and bone_error_gain_m > MIN_BONE_ERROR_GAIN_M) or (
        swapped_displacement_m < MAX_DISPLACEMENT_RATIO * displacement_m
        and swapped_displacement_m < displacement_m - MIN_DISPLACEMENT_GAIN_M
        and bone_error_gain_m > -BONE_ERROR_TOLERANCE_M
    )


@kernel
def _swap_joints(joints: FloatArray, states: IntArray, left_joints: IntArray) -> None:
    for left in left_joints:
        right, left_point = MIRRORED_JOINT_INDICES[left], get_point(joints, left)
        set_point(joints, left, get_point(joints, right))
        set_point(joints, right, left_point)
        states[left], states[right] = states[right], states[left]
