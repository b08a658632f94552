"""The puppets' rig: solves all 25 joints, with fixed bone lengths, from six animation channels.

A rig pose is an array `[6, 3]` with one row per channel:

- `torso`: yaw in degrees (positive brings the right shoulder forward), forward lean in degrees, and crouch in metres.
- `feet`: their separation, the left foot's lead, and the hips' offset to the right of their midpoint, in metres.
- Each wrist: its offset from the shoulder in metres, on the sensor's axes.
- Each elbow: the pole vector, which only sets the direction in which the arm bends.
"""

import math
from typing import TypeAlias

import numpy as np

from recognizer.jit import kernel
from recognizer.skeleton import JOINT_COUNT, FloatArray, Joint

CHANNEL_NAMES = ("torso", "feet", "left_wrist", "right_wrist", "left_elbow", "right_elbow")
TORSO, FEET, LEFT_WRIST, RIGHT_WRIST, LEFT_ELBOW, RIGHT_ELBOW = range(len(CHANNEL_NAMES))

FLOOR_Y = -1.0  # the sensor is 1 m above the floor
SENSOR_DISTANCE_M = 2.6
UPPER_ARM_M, FOREARM_M, THIGH_M, SHIN_M = 0.27, 0.25, 0.42, 0.41
HIP_HEIGHT_M, ANKLE_HEIGHT_M = 0.90, 0.08
SHOULDER_HALF_WIDTH_M, HIP_HALF_WIDTH_M, SHOULDER_HEIGHT_M = 0.18, 0.085, 0.46
HAND_M, HAND_TIP_M, THUMB_M, FOOT_M = 0.07, 0.14, 0.04, 0.13
SPINE = (Joint.SpineBase.value, Joint.SpineMid.value, Joint.SpineShoulder.value, Joint.Neck.value, Joint.Head.value)
SPINE_HEIGHTS_M = (0.0, 0.28, 0.49, 0.56, 0.70)
# The first joint of each chain, left then right. The rest of a chain has consecutive indices.
SHOULDERS = (Joint.ShoulderLeft.value, Joint.ShoulderRight.value)
HIPS = (Joint.HipLeft.value, Joint.HipRight.value)
HAND_TIPS = (Joint.HandTipLeft.value, Joint.HandTipRight.value)
HIP_YAW_FRACTION = 0.5  # of the shoulders' yaw
HIP_SETBACK_PER_CROUCH = 0.45
MAX_EXTENSION = 0.995  # of a limb's length

Vector: TypeAlias = tuple[float, float, float]


def mirror_pose(pose: FloatArray) -> FloatArray:
    """Return rig poses `[..., 6, 3]` with left and right exchanged."""
    signs = np.array([[-1, 1, 1], [1, -1, -1], *[[-1, 1, 1]] * 4])
    return pose[..., [TORSO, FEET, RIGHT_WRIST, LEFT_WRIST, RIGHT_ELBOW, LEFT_ELBOW], :] * signs


@kernel
def solve_joints(pose: FloatArray, x: float, foot_offsets: FloatArray) -> FloatArray:
    """Return a puppet's joints `[25, 3]` in metres, on the sensor's axes.

    Args:
        pose: The rig pose `[6, 3]`.
        x: Where the puppet stands, in metres.
        foot_offsets: Each foot's shift to the right and lift in metres, `[2, 2]`.
    """
    joints = np.empty((JOINT_COUNT, 3), np.float32)
    yaw, lean, crouch = math.radians(pose[TORSO, 0]), math.radians(pose[TORSO, 1]), pose[TORSO, 2]
    base = (x + pose[FEET, 2], FLOOR_Y + HIP_HEIGHT_M - crouch, SENSOR_DISTANCE_M + HIP_SETBACK_PER_CROUCH * crouch)
    forward = (-math.sin(yaw), 0.0, -math.cos(yaw))
    up = (forward[0] * math.sin(lean), math.cos(lean), forward[2] * math.sin(lean))
    for index in range(len(SPINE)):
        _set_joint(joints, SPINE[index], _add_scaled(base, up, SPINE_HEIGHTS_M[index]))
    for side in range(2):
        sign = 2.0 * side - 1.0
        chest = _add_scaled(base, up, SHOULDER_HEIGHT_M)
        shoulder = _add_scaled(chest, _make_right_vector(yaw), sign * SHOULDER_HALF_WIDTH_M)
        _solve_arm(joints, side, shoulder, _get_channel(pose, LEFT_WRIST + side), _get_channel(pose, LEFT_ELBOW + side))
        hip = _add_scaled(base, _make_right_vector(yaw * HIP_YAW_FRACTION), sign * HIP_HALF_WIDTH_M)
        ankle_target = (
            x + sign * pose[FEET, 0] / 2 + foot_offsets[side, 0],
            FLOOR_Y + ANKLE_HEIGHT_M + foot_offsets[side, 1],
            SENSOR_DISTANCE_M + sign * pose[FEET, 1] / 2,
        )
        _solve_leg(joints, side, hip, ankle_target)
    return joints


@kernel
def _solve_arm(joints: FloatArray, side: int, shoulder: Vector, wrist_offset: Vector, pole: Vector) -> None:
    elbow, wrist = _solve_two_bone_ik(shoulder, wrist_offset, pole, UPPER_ARM_M, FOREARM_M)
    forearm = _normalize_vector(_add_scaled(wrist, elbow, -1.0))
    hand = _add_scaled(wrist, forearm, HAND_M)
    _set_joint(joints, SHOULDERS[side], shoulder)
    _set_joint(joints, SHOULDERS[side] + 1, elbow)
    _set_joint(joints, SHOULDERS[side] + 2, wrist)
    _set_joint(joints, SHOULDERS[side] + 3, hand)
    _set_joint(joints, HAND_TIPS[side], _add_scaled(wrist, forearm, HAND_TIP_M))
    _set_joint(joints, HAND_TIPS[side] + 1, _add_scaled(hand, _make_perpendicular(forearm, pole), -THUMB_M))


@kernel
def _solve_leg(joints: FloatArray, side: int, hip: Vector, ankle_target: Vector) -> None:
    toe_direction = _normalize_vector((0.5 * side - 0.25, -0.45, -1.0))
    knee, ankle = _solve_two_bone_ik(hip, _add_scaled(ankle_target, hip, -1.0), toe_direction, THIGH_M, SHIN_M)
    _set_joint(joints, HIPS[side], hip)
    _set_joint(joints, HIPS[side] + 1, knee)
    _set_joint(joints, HIPS[side] + 2, ankle)
    _set_joint(joints, HIPS[side] + 3, _add_scaled(ankle, toe_direction, FOOT_M))


@kernel
def _solve_two_bone_ik(
    root: Vector, offset: Vector, pole: Vector, upper_m: float, lower_m: float
) -> tuple[Vector, Vector]:
    """Return the middle and end joints of a limb whose end is as near as possible to `root + offset`."""
    direction, max_span_m = _normalize_vector(offset), (upper_m + lower_m) * MAX_EXTENSION
    span_m = min(max(math.sqrt(_compute_dot(offset, offset)), max_span_m / 5), max_span_m)
    axial_m = (span_m**2 + upper_m**2 - lower_m**2) / (2 * span_m)
    radial_m = math.sqrt(upper_m**2 - axial_m**2)
    middle = _add_scaled(_add_scaled(root, direction, axial_m), _make_perpendicular(direction, pole), radial_m)
    return middle, _add_scaled(root, direction, span_m)


@kernel
def _make_perpendicular(direction: Vector, pole: Vector) -> Vector:
    """Return the unit vector towards `pole` that is perpendicular to the unit vector `direction`."""
    return _normalize_vector(_add_scaled(pole, direction, -_compute_dot(pole, direction)))


@kernel
def _make_right_vector(yaw: float) -> Vector:
    return math.cos(yaw), 0.0, -math.sin(yaw)


@kernel
def _add_scaled(origin: Vector, direction: Vector, scale: float) -> Vector:
    return origin[0] + direction[0] * scale, origin[1] + direction[1] * scale, origin[2] + direction[2] * scale


@kernel
def _compute_dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@kernel
def _normalize_vector(vector: Vector) -> Vector:
    return _add_scaled((0.0, 0.0, 0.0), vector, 1 / max(math.sqrt(_compute_dot(vector, vector)), 1e-9))


@kernel
def _get_channel(pose: FloatArray, channel: int) -> Vector:
    return pose[channel, 0], pose[channel, 1], pose[channel, 2]


@kernel
def _set_joint(joints: FloatArray, joint: int, position: Vector) -> None:
    joints[joint, 0], joints[joint, 1], joints[joint, 2] = position
