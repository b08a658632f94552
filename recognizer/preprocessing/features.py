"""Per-tick feature extraction: a `[parts, FEATURE_WIDTH]` matrix in which unused columns are zero."""

import math
from enum import IntEnum

import numpy as np

from recognizer.clip import ModelKind
from recognizer.jit import Record, kernel
from recognizer.preprocessing.cleaning import POSE_FIELD_TYPE
from recognizer.skeleton import JOINT_COUNT, MIRRORED_JOINT_INDICES, FloatArray, Joint

BODY_PARTS = ("left arm", "right arm", "left leg", "right leg", "torso")
ARM_PARTS = (0, 1)
TORSO_PART = 4
FEATURE_WIDTH = 16

# In `DIRECTIONS` and `IMAGE_PLANE`: an arm's reach vector and extension, and the corresponding two-tick differences.
ARM_POSITION_COLUMNS = (6, 7, 8, 12)
ARM_VELOCITY_COLUMNS = (9, 10, 11, 13)
# In the same two feature sets, a mirror exchanges the limbs and negates the columns that have -1 here.
MIRRORED_PARTS = (1, 0, 3, 2, TORSO_PART)
MIRROR_SIGNS = np.ones((len(BODY_PARTS), FEATURE_WIDTH), np.float32)
MIRROR_SIGNS[:TORSO_PART, [0, 3, 6, 9]] = MIRROR_SIGNS[TORSO_PART, [1, 2, 3, 6]] = -1


class FeatureSet(IntEnum):
    """The available pose representations. Model files store the lower-case name."""

    ANGLES = 0  # the thesis's 13 joint-angle quaternions
    DIRECTIONS = 1  # bone directions and velocities, which transfer between sensors and are stable on straight limbs
    IMAGE_PLANE = 2  # bones as a camera sees them, not normalized, so that foreshortening is the cue for depth

    @property
    def model_kind(self) -> ModelKind:
        """The kind of input that the features are meant for."""
        return "camera" if self is FeatureSet.IMAGE_PLANE else "skeleton"


HEAD, HIPS = int(Joint.Head), int(Joint.SpineBase)
LEFT_SHOULDER, RIGHT_SHOULDER = int(Joint.ShoulderLeft), int(Joint.ShoulderRight)
CHEST = int(Joint.SpineShoulder)
# In `BODY_PARTS` order. A limb consists of its root and the next three joint indices.
LIMB_ROOTS = np.array([Joint.ShoulderLeft, Joint.ShoulderRight, Joint.HipLeft, Joint.HipRight])

# These gains make all features contribute about equally to a Euclidean distance.
SWING_GAIN = 2.0
EXTENSION_GAIN = 3.0
WRIST_OFFSET_GAIN = 2.0
HEAD_SPEED_GAIN = 5.0
CROUCH_GAIN = 3.0

STANDING_HEIGHT_TIME_CONSTANT_TICKS = 30.0
# A lifted camera pose has an adult's size. These lengths scale its image-plane vectors to about 1.
NOMINAL_BONE_M, NOMINAL_SHOULDERS_M = 0.27, 0.35

FEATURE_STATE_DTYPE = np.dtype(
    [
        ("pose", *POSE_FIELD_TYPE),  # interpolated at the current tick
        ("features", np.float32, (len(BODY_PARTS), FEATURE_WIDTH)),
        ("history", np.float32, (2, len(BODY_PARTS), 4)),  # inputs of `_update_difference` one and two ticks ago
        ("standing_height", np.float64),  # moving average of the head's y, or of its y / z in the image plane
        ("tick_count", np.int64),  # since tracking began
    ],
    align=True,
)


@kernel
def extract_features(state: Record, cleaner: Record, fraction: float, is_mirrored: bool, feature_set: int) -> None:
    """Advance by one tick, writing the interpolated pose and its features to `state`.

    Args:
        state: A `FEATURE_STATE_DTYPE` record, modified in place.
        cleaner: A `CLEANER_STATE_DTYPE` record, updated by `clean_frame`.
        fraction: Position of the tick between the cleaner's `previous_pose` (0) and `pose` (1).
        is_mirrored: Whether to swap left and right.
        feature_set: A `FeatureSet` value.
    """
    pose, start_pose, end_pose = state["pose"], cleaner["previous_pose"], cleaner["pose"]
    for joint in range(JOINT_COUNT):
        source_joint = MIRRORED_JOINT_INDICES[joint] if is_mirrored else joint
        for axis in range(3):
            start = start_pose[source_joint, axis]
            pose[joint, axis] = start + fraction * (end_pose[source_joint, axis] - start)
        if is_mirrored:
            pose[joint, 0] = -pose[joint, 0]
    for axis in range(3):  # spine joints are defined differently by each sensor, but shoulders are consistent
        pose[CHEST, axis] = (pose[LEFT_SHOULDER, axis] + pose[RIGHT_SHOULDER, axis]) / 2
    if feature_set == FeatureSet.ANGLES.value:
        _compute_angle_features(pose, state["features"])
    elif feature_set == FeatureSet.DIRECTIONS.value:
        _compute_direction_features(state, cleaner["body_scale"])
    else:
        _compute_image_plane_features(state)
    state["tick_count"] += 1


@kernel
def _compute_bone_direction(pose: FloatArray, start: int, end: int) -> tuple[float, float, float]:
    """Return the unit vector from joint `start` to joint `end`, or -y if the bone is NaN or has zero length."""
    x, y, z = pose[end, 0] - pose[start, 0], pose[end, 1] - pose[start, 1], pose[end, 2] - pose[start, 2]
    length = math.sqrt(x * x + y * y + z * z)
    return (float(x / length), float(y / length), float(z / length)) if length > 0 else (0.0, -1.0, 0.0)


@kernel
def _update_difference(state: Record, part: int, column: int, value: float) -> float:
    """Push `value` into the history and return its change over the last two ticks."""
    history = state["history"]
    if state["tick_count"] == 0:
        history[0, part, column] = history[1, part, column] = value
    difference = value - history[1, part, column]
    history[1, part, column], history[0, part, column] = history[0, part, column], value
    return difference


@kernel
def _compute_direction_features(state: Record, body_scale: float) -> None:
    pose, out = state["pose"], state["features"]
    for part in range(len(LIMB_ROOTS)):
        root = LIMB_ROOTS[part]
        upper, lower = _compute_bone_direction(pose, root, root + 1), _compute_bone_direction(pose, root + 1, root + 2)
        for axis in range(3):
            reach = (upper[axis] + lower[axis]) / 2
            out[part, axis], out[part, 3 + axis], out[part, 6 + axis] = upper[axis], lower[axis], reach
            out[part, 9 + axis] = SWING_GAIN * _update_difference(state, part, axis, reach)
        if part < len(ARM_PARTS):
            extension = math.sqrt(out[part, 6] ** 2 + out[part, 7] ** 2 + out[part, 8] ** 2)  # view-invariant
            out[part, 12] = EXTENSION_GAIN * extension
            out[part, 13] = SWING_GAIN * EXTENSION_GAIN * _update_difference(state, part, 3, extension)
            out[part, 14] = WRIST_OFFSET_GAIN * (pose[root + 2, 2] - pose[HEAD, 2]) / body_scale
            out[part, 15] = 2 * WRIST_OFFSET_GAIN * (pose[root + 2, 1] - pose[CHEST, 1]) / body_scale
    shoulders = _compute_bone_direction(pose, LEFT_SHOULDER, RIGHT_SHOULDER)
    spine = _compute_bone_direction(pose, HIPS, CHEST)
    for axis in range(3):
        out[TORSO_PART, axis], out[TORSO_PART, 3 + axis] = shoulders[axis], spine[axis]
        head_displacement = _update_difference(state, TORSO_PART, axis, pose[HEAD, axis])
        out[TORSO_PART, 6 + axis] = HEAD_SPEED_GAIN * head_displacement / body_scale
    out[TORSO_PART, 9] = CROUCH_GAIN * _update_crouch(state, pose[HEAD, 1]) / body_scale


@kernel
def _update_crouch(state: Record, head_y: float) -> float:
    """Update the moving average of the head's height, and return `head_y` relative to it."""
    if state["tick_count"] == 0:
        state["standing_height"] = head_y
    state["standing_height"] += (head_y - state["standing_height"]) / STANDING_HEIGHT_TIME_CONSTANT_TICKS
    return head_y - state["standing_height"]


@kernel
def _project_offset(pose: FloatArray, start: int, end: int, scale: float) -> tuple[float, float, float]:
    """Return the x, y and length of the image-plane vector from joint `start` to joint `end`, times `scale`."""
    x = scale * (pose[end, 0] / pose[end, 2] - pose[start, 0] / pose[start, 2])
    y = scale * (pose[end, 1] / pose[end, 2] - pose[start, 1] / pose[start, 2])
    length = math.sqrt(x * x + y * y)
    return (x, y, length) if length < math.inf else (0.0, -1.0, 1.0)


@kernel
def _compute_image_plane_features(state: Record) -> None:
    """Use only each joint's ray, and the chest's depth for scale. The columns correspond to those of `DIRECTIONS`."""
    pose, out = state["pose"], state["features"]
    depth_m = float(pose[CHEST, 2])
    for part in range(len(LIMB_ROOTS)):
        root = LIMB_ROOTS[part]
        upper = _project_offset(pose, root, root + 1, depth_m / NOMINAL_BONE_M)
        lower = _project_offset(pose, root + 1, root + 2, depth_m / NOMINAL_BONE_M)
        reach = _project_offset(pose, root, root + 2, depth_m / (2 * NOMINAL_BONE_M))
        for axis in range(3):
            out[part, axis], out[part, 3 + axis], out[part, 6 + axis] = upper[axis], lower[axis], reach[axis]
            out[part, 9 + axis] = SWING_GAIN * _update_difference(state, part, axis, reach[axis])
        if part < len(ARM_PARTS):
            out[part, 12] = bone_lengths = upper[2] + lower[2]
            out[part, 13] = SWING_GAIN * _update_difference(state, part, 3, bone_lengths)
            out[part, 14] = WRIST_OFFSET_GAIN * _project_offset(pose, HEAD, root + 2, depth_m)[2]
            out[part, 15] = 2 * WRIST_OFFSET_GAIN * _project_offset(pose, CHEST, root + 2, depth_m)[1]
    shoulders = _project_offset(pose, LEFT_SHOULDER, RIGHT_SHOULDER, depth_m / NOMINAL_SHOULDERS_M)
    neck = _project_offset(pose, CHEST, HEAD, depth_m / NOMINAL_SHOULDERS_M)
    for axis in range(2):
        out[TORSO_PART, axis], out[TORSO_PART, 3 + axis] = shoulders[axis], neck[axis]
        head_displacement = _update_difference(state, TORSO_PART, axis, pose[HEAD, axis] / pose[HEAD, 2])
        out[TORSO_PART, 6 + axis] = HEAD_SPEED_GAIN * head_displacement * depth_m
    out[TORSO_PART, 8] = SWING_GAIN * _update_difference(state, TORSO_PART, 2, shoulders[0])
    out[TORSO_PART, 9] = CROUCH_GAIN * _update_crouch(state, pose[HEAD, 1] / pose[HEAD, 2]) * depth_m


@kernel
def _compute_angle_features(pose: FloatArray, out: FloatArray) -> None:
    """Write the quaternions of each shoulder, elbow, wrist, hip, knee and ankle, and of the neck."""
    for part in range(len(LIMB_ROOTS)):
        root = LIMB_ROOTS[part]
        for offset in range(3):
            parent = root + offset - 1 if offset else (CHEST if part < len(ARM_PARTS) else HIPS)
            compute_joint_angle(pose, parent, root + offset, root + offset + 1, out[part, 4 * offset :])
    compute_joint_angle(pose, HIPS, CHEST, HEAD, out[TORSO_PART])


@kernel
def compute_joint_angle(pose: FloatArray, parent: int, joint: int, child: int, out: FloatArray) -> None:
    """Compute the rotation between two adjacent bones (equation 2-9), in a frame that yaws with the shoulders.

    The half-angle form tends to the identity on a straight limb, where the rotation axis is undefined.

    Args:
        pose: Positions `[25, 3]`.
        parent: Index of the joint at the start of the first bone.
        joint: Index of the joint that the bones share.
        child: Index of the joint at the end of the second bone.
        out: Receives the unit quaternion `(w, x, y, z)` in its first four elements.
    """
    a, b = _compute_bone_direction(pose, parent, joint), _compute_bone_direction(pose, joint, child)
    w = 1 + a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
    x, y, z = a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]
    norm = math.sqrt(w * w + x * x + y * y + z * z) + 1e-9
    shoulders = _compute_bone_direction(pose, LEFT_SHOULDER, RIGHT_SHOULDER)
    yaw = math.atan2(shoulders[2], shoulders[0])
    x, z = x * math.cos(yaw) + z * math.sin(yaw), z * math.cos(yaw) - x * math.sin(yaw)
    out[0], out[1], out[2], out[3] = w / norm, x / norm, y / norm, z / norm
