"""Causal estimation of 3D joints from one person's image landmarks.

Each landmark is back-projected through a nominal pinhole camera to an estimated depth, so `(x / z, y / z)` of a joint
is its landmark. That pair is called a ray here. The shoulders' depth comes from the apparent size of a nominal adult,
and the depth of each limb from the foreshortening of its bones.
"""

import math
from typing import TypeAlias

import numpy as np

from recognizer.camera.proportions import (
    FOREARM,
    SHANK,
    SHOULDERS,
    THIGH,
    TORSO,
    UPPER_ARM,
    compute_blend_weight,
    create_proportions,
    estimate_distance,
    observe_length,
)
from recognizer.clip import Clip
from recognizer.jit import Record, kernel
from recognizer.skeleton import JOINT_COUNT, FloatArray, IntArray, Joint, TrackingState

ImageSize: TypeAlias = tuple[int, int]  # width and height in pixels

FIELD_OF_VIEW_DEGREES = 70.0  # of the nominal camera, across the longer side of the image
MAX_RAY_SLOPE = 10.0  # a landmark further than this from the optical axis is treated as missing
MAX_GAP_S = 0.5  # after a longer gap the filters restart, but the person's proportions are kept
MIN_DEPTH_FRACTION = 0.3  # of the parent joint's depth; keeps every joint in front of the lens

# A ratio is a bone's apparent length over its true length. Above its flat ratio a bone gets no depth, as
# a small error in length would otherwise give a large error in depth. Below it, the depth fades in over the ramp.
HANGING_FLAT_RATIO = 0.85
RAISED_FLAT_RATIO = 1.1  # a limb that does not hang is more likely to point forward
FLAT_RAMP = 0.4
HANGING_DROP_RATIO = 0.8  # a bone hangs if it descends by this fraction of its length

DEPTH_TIME_CONSTANT_S = 0.05  # of a still bone
FAST_DEPTH_CHANGE_M = 0.08  # a change of this size halves the time constant
YAW_GAIN = 0.7  # the direction of a turn is uncertain, so its depth is underestimated
YAW_TIME_CONSTANT_S = 0.1
SHOULDER_REACH_GAIN = 0.2  # a shoulder leads the other by this fraction of the difference in the arms' reach
MIN_REACH_DIFFERENCE_M = 0.1  # between the arms, to change which shoulder is in front
REST_TIME_CONSTANT_S = 0.5  # for a synthesized joint to move from its last seen offset to its rest offset

_BASE, _MID, _TOP, _NECK, _HEAD = map(
    int, (Joint.SpineBase, Joint.SpineMid, Joint.SpineShoulder, Joint.Neck, Joint.Head)
)
_SHOULDERS = (int(Joint.ShoulderLeft), int(Joint.ShoulderRight))
_ELBOWS = (int(Joint.ElbowLeft), int(Joint.ElbowRight))
_WRISTS = (int(Joint.WristLeft), int(Joint.WristRight))
_HIPS = (int(Joint.HipLeft), int(Joint.HipRight))
_NOT_TRACKED, _INFERRED, _TRACKED = map(int, TrackingState)
_FORWARD, _BACKWARD, _NO_SEGMENT = -1, 1, -1

# Rows of (parent, child, segment, direction in z), parents first. A child without a segment has its parent's depth.
_BONES = np.array(
    [
        (Joint.SpineShoulder, Joint.Neck, _NO_SEGMENT, 0),
        (Joint.SpineShoulder, Joint.Head, _NO_SEGMENT, 0),
        (Joint.SpineShoulder, Joint.SpineBase, TORSO, _BACKWARD),
        *(
            (Joint[parent.format(side)], Joint[child + side], segment, direction)
            for side in ("Left", "Right")
            for parent, child, segment, direction in (
                ("Shoulder{}", "Elbow", UPPER_ARM, _FORWARD),
                ("Elbow{}", "Wrist", FOREARM, _FORWARD),
                *(("Wrist{}", part, _NO_SEGMENT, 0) for part in ("Hand", "HandTip", "Thumb")),
                ("SpineBase", "Hip", _NO_SEGMENT, 0),
                ("Hip{}", "Knee", THIGH, _FORWARD),
                ("Knee{}", "Ankle", SHANK, _BACKWARD),
                ("Ankle{}", "Foot", _NO_SEGMENT, 0),
            )
        ),
    ]
)

# (x, y) in meters from the midpoint of the shoulders, for the joints that can be synthesized.
_REST_OFFSETS_M = np.zeros((JOINT_COUNT, 2))
_REST_OFFSETS_M[_HEAD] = (0.0, 0.2)
_REST_OFFSETS_M[list(_SHOULDERS)] = [(-0.16, 0.0), (0.16, 0.0)]
_REST_OFFSETS_M[list(_ELBOWS)] = [(-0.2, -0.23), (0.2, -0.23)]
_REST_OFFSETS_M[list(_HIPS)] = [(-0.09, -0.48), (0.09, -0.48)]

_LIFTER_STATE_DTYPE = np.dtype(
    [
        ("time_s", np.float64),  # of the latest frame with a shoulder
        ("yaw_sign", np.float64),  # smoothed; 1 if the left shoulder is in front, -1 if the right is
        ("target_yaw_sign", np.float64),
        ("offsets_m", np.float64, (JOINT_COUNT, 2)),  # the latest counterparts of `_REST_OFFSETS_M`
        ("bone_depths_m", np.float64, JOINT_COUNT),  # smoothed z of each joint relative to its parent
    ],
    align=True,
)


class PoseLifter:
    """Lifts one person's landmarks to joints on the Kinect's axes, keeping its state between calls.

    While a shoulder is visible, the spine and any missing hip are synthesized as `TRACKED`. A missing head, other
    shoulder, or elbow of a visible wrist is synthesized as `INFERRED`. Other missing joints are NaN and `NOT_TRACKED`.

    Args:
        image_size: Width and height of the unmirrored image, in pixels.

    Raises:
        ValueError: If the width or height is not positive.
    """

    def __init__(self, image_size: ImageSize) -> None:
        self._intrinsics = compute_intrinsics(image_size)
        self._state = np.zeros(1, _LIFTER_STATE_DTYPE)
        self._state["time_s"], self._state["target_yaw_sign"] = np.nan, 1.0
        self._state["offsets_m"] = _REST_OFFSETS_M
        self._proportions = create_proportions()

    def lift_frame(self, time_s: float, pixels: FloatArray) -> tuple[FloatArray, IntArray]:
        """Lift one frame of `pixels` `[25, 2]` to joints `[25, 3]` and states `[25]`; see `lift_block`."""
        joints, states = self.lift_block(np.array([time_s]), np.asarray(pixels)[None])
        return joints[0], states[0]

    def lift_block(self, time_s: FloatArray, pixels: FloatArray) -> tuple[FloatArray, IntArray]:
        """Lift consecutive frames.

        Args:
            time_s: Timestamps `[frames]`.
            pixels: Landmarks `[frames, 25, 2]` in `Joint` order, with x right and y down; NaN where missing.

        Returns:
            float32 joints `[frames, 25, 3]` in meters, and uint8 `TrackingState` values `[frames, 25]`.

        Raises:
            ValueError: If `pixels` has the wrong shape.
        """
        if np.shape(pixels) != (expected_shape := (len(time_s), JOINT_COUNT, 2)):
            raise ValueError(f"pixels has shape {np.shape(pixels)}, expected {expected_shape}")
        time_s = np.require(time_s, np.float64, ("C", "A", "W"))
        pixels = np.require(pixels, np.float32, ("C", "A", "W"))
        return _lift_block(self._state, self._proportions, time_s, pixels, *self._intrinsics)


def lift_landmarks(time_s: FloatArray, pixels: FloatArray, image_size: ImageSize) -> Clip:
    """Lift every player's landmarks to an unlabeled camera clip.

    Args:
        time_s: Timestamps `[frames]`.
        pixels: Landmarks `[frames, players, 25, 2]`, as for `PoseLifter.lift_block`.
        image_size: Width and height of the image, in pixels.
    """
    players = [PoseLifter(image_size).lift_block(time_s, pixels[:, player]) for player in range(pixels.shape[1])]
    joints, states = (np.stack(arrays, axis=1) for arrays in zip(*players, strict=True))
    return Clip(np.asarray(time_s, np.float64), joints, states, model_kind="camera")


def project_joints(joints: FloatArray, image_size: ImageSize) -> FloatArray:
    """Project `joints` `[..., 3]` to float32 pixels `[..., 2]`, the inverse of lifting. NaN where z is not positive."""
    center_x, center_y, focal_length = compute_intrinsics(image_size)
    depths_m = np.where(joints[..., 2:] > 0, joints[..., 2:], np.nan)
    return (np.array([center_x, center_y]) - focal_length * joints[..., :2] / depths_m).astype(np.float32)


def compute_intrinsics(
    image_size: ImageSize, field_of_view_degrees: float = FIELD_OF_VIEW_DEGREES
) -> tuple[float, float, float]:
    """Return a pinhole camera's principal point x and y and its focal length, in pixels.

    Args:
        image_size: Width and height of the image, in pixels.
        field_of_view_degrees: The angle across the longer side.

    Raises:
        ValueError: If the width or height is not positive.
    """
    width, height = image_size
    if not (width > 0 and height > 0):
        raise ValueError(f"image_size is {image_size}, expected a positive width and height")
    return width / 2, height / 2, max(width, height) / 2 / math.tan(math.radians(field_of_view_degrees / 2))


@kernel
def _lift_block(
    lifter_states: np.ndarray,
    proportion_states: np.ndarray,
    time_s: FloatArray,
    pixels: FloatArray,
    center_x: float,
    center_y: float,
    focal_length: float,
) -> tuple[FloatArray, IntArray]:
    """Implement `PoseLifter.lift_block`. The two state arrays hold one record each."""
    lifter, proportions = lifter_states[0], proportion_states[0]
    joints = np.empty((len(time_s), JOINT_COUNT, 3), np.float32)
    states = np.empty((len(time_s), JOINT_COUNT), np.uint8)
    rays, depths_m = np.empty((JOINT_COUNT, 2)), np.empty(JOINT_COUNT)
    for frame in range(len(time_s)):
        frame_states = states[frame]
        for joint in range(JOINT_COUNT):
            x = (center_x - pixels[frame, joint, 0]) / focal_length
            y = (center_y - pixels[frame, joint, 1]) / focal_length
            is_visible = abs(x) + abs(y) < MAX_RAY_SLOPE
            rays[joint, 0], rays[joint, 1] = (x, y) if is_visible else (np.nan, np.nan)
            frame_states[joint] = _TRACKED if is_visible else _NOT_TRACKED
            depths_m[joint] = proportions["distance_m"]
        if frame_states[_SHOULDERS[0]] or frame_states[_SHOULDERS[1]]:
            interval_s = time_s[frame] - lifter["time_s"]
            if not 0 <= interval_s <= MAX_GAP_S:  # also true for NaN
                interval_s = np.inf
            lifter["time_s"] = time_s[frame]
            distance_m = estimate_distance(proportions, rays, interval_s)
            _synthesize_joints(lifter, rays, frame_states, distance_m, interval_s)
            _estimate_depths(lifter, proportions, rays, frame_states, interval_s, depths_m)
        for joint in range(JOINT_COUNT):
            depth_m = depths_m[joint] if frame_states[joint] else np.nan
            joints[frame, joint, 0], joints[frame, joint, 1] = rays[joint, 0] * depth_m, rays[joint, 1] * depth_m
            joints[frame, joint, 2] = depth_m
    return joints, states


@kernel
def _synthesize_joints(
    lifter: Record, rays: FloatArray, states: IntArray, distance_m: float, interval_s: float
) -> None:
    """Fill in the `rays` `[25, 2]` and `states` `[25]` of the joints listed by `PoseLifter`."""
    offsets_m = lifter["offsets_m"]
    left, right = _SHOULDERS
    if states[left] and states[right]:
        x, y = (rays[left, 0] + rays[right, 0]) / 2, (rays[left, 1] + rays[right, 1]) / 2
    else:
        visible = left if states[left] else right
        x = rays[visible, 0] - offsets_m[visible, 0] / distance_m
        y = rays[visible, 1] - offsets_m[visible, 1] / distance_m
    weight = compute_blend_weight(interval_s, REST_TIME_CONSTANT_S)
    for joint in (_HEAD, *_SHOULDERS, *_ELBOWS, *_HIPS):
        if states[joint]:
            offsets_m[joint, 0] = (rays[joint, 0] - x) * distance_m
            offsets_m[joint, 1] = (rays[joint, 1] - y) * distance_m
            continue
        for axis in range(2):
            offsets_m[joint, axis] += weight * (_REST_OFFSETS_M[joint, axis] - offsets_m[joint, axis])
        if joint not in _ELBOWS or states[joint + 1]:  # a wrist follows its elbow in `Joint`
            rays[joint, 0], rays[joint, 1] = x + offsets_m[joint, 0] / distance_m, y + offsets_m[joint, 1] / distance_m
            states[joint] = _TRACKED if joint in _HIPS else _INFERRED
    for joint, first, second in ((_TOP, left, right), (_BASE, *_HIPS), (_MID, _BASE, _TOP), (_NECK, _TOP, _HEAD)):
        if not states[joint]:
            states[joint] = _TRACKED
            for axis in range(2):
                rays[joint, axis] = (rays[first, axis] + rays[second, axis]) / 2


@kernel
def _estimate_depths(
    lifter: Record, proportions: Record, rays: FloatArray, states: IntArray, interval_s: float, depths_m: FloatArray
) -> None:
    """Write the z of every joint to `depths_m` `[25]`. A missing joint keeps its last depth relative to its parent."""
    distance_m, lengths_m, bone_depths_m = proportions["distance_m"], proportions["lengths_m"], lifter["bone_depths_m"]
    left, right = _SHOULDERS
    width_m = distance_m * math.sqrt((rays[right, 0] - rays[left, 0]) ** 2 + (rays[right, 1] - rays[left, 1]) ** 2)
    yaw_depth_m = _estimate_yaw_depth(lifter, width_m, lengths_m[SHOULDERS], interval_s)
    yaw_depth_m = min(max(yaw_depth_m, -distance_m), distance_m)
    depths_m[_TOP] = distance_m
    depths_m[left], depths_m[right] = distance_m - yaw_depth_m / 2, distance_m + yaw_depth_m / 2
    for bone in range(len(_BONES)):
        parent, child, segment, direction = _BONES[bone, 0], _BONES[bone, 1], _BONES[bone, 2], _BONES[bone, 3]
        parent_depth_m = depths_m[parent]
        if segment != _NO_SEGMENT and states[parent] and states[child]:
            x, y = rays[child, 0], rays[child, 1]
            flat_x_m, flat_y_m = (x - rays[parent, 0]) * parent_depth_m, (y - rays[parent, 1]) * parent_depth_m
            if direction == _FORWARD and states[parent] == states[child] == _TRACKED:
                observe_length(proportions, segment, math.sqrt(flat_x_m**2 + flat_y_m**2), interval_s)
            depth_m = solve_bone_depth(flat_x_m, flat_y_m, x, y, lengths_m[segment], direction)
            bone_depths_m[child] = _smooth_depth(bone_depths_m[child], depth_m, interval_s)
        depths_m[child] = max(parent_depth_m + bone_depths_m[child], MIN_DEPTH_FRACTION * parent_depth_m)
    depths_m[_MID] = (depths_m[_TOP] + depths_m[_BASE]) / 2


@kernel
def _estimate_yaw_depth(lifter: Record, flat_width_m: float, width_m: float, interval_s: float) -> float:
    """Return z from the left shoulder to the right, in meters. The arm that reaches further leads the turn."""
    depths_m = lifter["bone_depths_m"]
    difference_m = depths_m[_ELBOWS[1]] + depths_m[_WRISTS[1]] - depths_m[_ELBOWS[0]] - depths_m[_WRISTS[0]]
    if abs(difference_m) > MIN_REACH_DIFFERENCE_M:
        lifter["target_yaw_sign"] = math.copysign(1.0, difference_m)
    weight = compute_blend_weight(interval_s, YAW_TIME_CONSTANT_S)
    lifter["yaw_sign"] += weight * (lifter["target_yaw_sign"] - lifter["yaw_sign"])
    turn_m = solve_bone_depth(0.0, -flat_width_m, 0.0, 0.0, width_m, _BACKWARD)  # with the caution of a hanging bone
    return YAW_GAIN * lifter["yaw_sign"] * turn_m + SHOULDER_REACH_GAIN * difference_m


@kernel
def solve_bone_depth(
    flat_x_m: float, flat_y_m: float, ray_x: float, ray_y: float, length_m: float, direction: int
) -> float:
    """Return the z of a child joint relative to its parent, by intersecting its ray with a sphere about the parent.

    Args:
        flat_x_m: The bone's x extent if the child had the parent's depth.
        flat_y_m: The bone's y extent if the child had the parent's depth.
        ray_x: The child's x / z.
        ray_y: The child's y / z.
        length_m: The bone's true length.
        direction: Which intersection a foreshortened bone takes: -1 for the nearer, 1 for the further.
    """
    squared_flat_m = flat_x_m**2 + flat_y_m**2
    squared_ray_norm = 1 + ray_x**2 + ray_y**2
    closest_m = -direction * (flat_x_m * ray_x + flat_y_m * ray_y) / squared_ray_norm
    half_chord_m = math.sqrt(max(closest_m**2 + (length_m**2 - squared_flat_m) / squared_ray_norm, 0.0))
    least_m, most_m = max(closest_m - half_chord_m, 0.0), max(closest_m + half_chord_m, 0.0)
    hanging_fraction = min(max(-flat_y_m / length_m / HANGING_DROP_RATIO, 0.0), 1.0)
    # Perspective shortens a hanging bone, so it is measured in the image plane, and a raised bone across its ray.
    ratio = math.sqrt(max(squared_flat_m - (1 - hanging_fraction) * closest_m**2 * squared_ray_norm, 0.0)) / length_m
    flat_ratio = RAISED_FLAT_RATIO + hanging_fraction * (HANGING_FLAT_RATIO - RAISED_FLAT_RATIO)
    return direction * (least_m + (most_m - least_m) * min(max((flat_ratio - ratio) / FLAT_RAMP, 0.0), 1.0))


@kernel
def _smooth_depth(previous_m: float, measured_m: float, interval_s: float) -> float:
    """Low-pass filter with a cutoff that rises with speed, to remove jitter without delaying a punch."""
    change_m = measured_m - previous_m
    time_constant_s = DEPTH_TIME_CONSTANT_S / (1 + (change_m / FAST_DEPTH_CHANGE_M) ** 2)
    return previous_m + change_m * compute_blend_weight(interval_s, time_constant_s)
