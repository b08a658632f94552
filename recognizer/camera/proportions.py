"""Online estimation of a person's distance and segment lengths from their apparent size.

One camera cannot tell size from distance, so every person is scaled to a nominal adult. The shoulders and upper arms
set that scale. Trackers disagree on the height of the hips and the head, so those lengths are learned, and then carry
the scale while the shoulders are foreshortened.
"""

import math

import numpy as np

from recognizer.jit import Record, kernel
from recognizer.skeleton import RATE_HZ, FloatArray, Joint

SHOULDERS, TORSO, HEAD, UPPER_ARM, FOREARM, THIGH, SHANK = range(7)  # segment indices

# Per segment: the nominal, minimum and maximum length in meters, and the quantile of its observations that is tracked.
_SEGMENTS = np.array(
    [
        (0.33, 0.33, 0.33, 0.5),  # from shoulder to shoulder
        (0.50, 0.37, 0.52, 0.35),  # from the shoulders to the hips; a turn inflates its observations
        (0.25, 0.12, 0.34, 0.5),  # the height of the head landmark above the shoulders
        (0.255, 0.225, 0.30, 0.8),
        (0.235, 0.205, 0.28, 0.8),
        (0.38, 0.38, 0.38, 0.5),
        (0.38, 0.38, 0.38, 0.5),
    ]
)
_NOMINAL, _MINIMUM, _MAXIMUM, _QUANTILE = range(4)

# A length moves by up to its range in the time for which it has been observed, clamped to these bounds.
MIN_ADAPTATION_S = 0.6
MAX_ADAPTATION_S = 15.0

# The head and the upper arms are less reliable than the torso, so they give only a discounted lower bound on size.
HEAD_DISCOUNT = 0.9
UPPER_ARM_DISCOUNT = 0.9
TORSO_PRIOR_EXPONENT = 0.3  # weight of the nominal torso against the nominal shoulders, in log scale

DISTANCE_TIME_CONSTANT_S = 0.4
NO_HIPS_RECEDING_TIME_CONSTANT_S = 2.0  # without hips, a turn looks like a step back
DEFAULT_DISTANCE_M, MIN_DISTANCE_M, MAX_DISTANCE_M = 2.5, 0.3, 50.0

_HEAD_JOINT = int(Joint.Head)
_SHOULDER_LEFT, _ELBOW_LEFT, _HIP_LEFT = map(int, (Joint.ShoulderLeft, Joint.ElbowLeft, Joint.HipLeft))
_SHOULDER_RIGHT, _ELBOW_RIGHT, _HIP_RIGHT = map(int, (Joint.ShoulderRight, Joint.ElbowRight, Joint.HipRight))

PROPORTIONS_DTYPE = np.dtype(
    [
        ("distance_m", np.float64),  # z of the midpoint of the shoulders
        ("tracked_s", np.float64),  # for which the distance has been measured since the last gap
        ("lengths_m", np.float64, len(_SEGMENTS)),
        ("observed_s", np.float64, len(_SEGMENTS)),
    ],
    align=True,
)


def create_proportions() -> np.ndarray:
    """Return an array of one `PROPORTIONS_DTYPE` record, for a person who has not been seen yet."""
    proportions = np.zeros(1, PROPORTIONS_DTYPE)
    proportions["distance_m"], proportions["lengths_m"] = DEFAULT_DISTANCE_M, _SEGMENTS[:, _NOMINAL]
    return proportions


@kernel
def estimate_distance(proportions: Record, rays: FloatArray, interval_s: float) -> float:
    """Update a `PROPORTIONS_DTYPE` record with one frame, and return its `distance_m`.

    Args:
        proportions: The record, modified in place.
        rays: `(x / z, y / z)` of each landmark `[25, 2]`; NaN where missing.
        interval_s: Time since the previous frame; infinite after a gap.
    """
    if math.isinf(interval_s):
        proportions["tracked_s"] = 0.0
    lengths_m = proportions["lengths_m"]
    left_x, left_y = rays[_SHOULDER_LEFT, 0], rays[_SHOULDER_LEFT, 1]
    right_x, right_y = rays[_SHOULDER_RIGHT, 0], rays[_SHOULDER_RIGHT, 1]
    across_x, across_y = (right_x - left_x) / lengths_m[SHOULDERS], (right_y - left_y) / lengths_m[SHOULDERS]
    # A scale is an apparent length over a true length: the reciprocal of the distance, or less if foreshortened.
    shoulder_scale = math.sqrt(across_x**2 + across_y**2)
    if not shoulder_scale >= 0:
        return proportions["distance_m"]
    arm_scale = UPPER_ARM_DISCOUNT * _measure_longer_upper_arm(rays) / _SEGMENTS[UPPER_ARM, _NOMINAL]
    scale = max(shoulder_scale, arm_scale, 1 / MAX_DISTANCE_M)
    spine_x = (left_x + right_x - rays[_HIP_LEFT, 0] - rays[_HIP_RIGHT, 0]) / 2
    spine_y = (left_y + right_y - rays[_HIP_LEFT, 1] - rays[_HIP_RIGHT, 1]) / 2
    head_height = rays[_HEAD_JOINT, 1] - (left_y + right_y) / 2
    has_hips = not math.isnan(spine_x)
    if has_hips:
        observe_length(proportions, TORSO, math.sqrt(spine_x**2 + spine_y**2) / scale, interval_s)
        torso_m = lengths_m[TORSO]
        scale = max(compute_plane_scale(across_x, across_y, spine_x / torso_m, spine_y / torso_m), 1 / MAX_DISTANCE_M)
    prior_factor = (lengths_m[TORSO] / _SEGMENTS[TORSO, _NOMINAL]) ** TORSO_PRIOR_EXPONENT
    previous_scale = 1 / proportions["distance_m"]
    if head_height > 0:
        observe_length(proportions, HEAD, head_height / scale, interval_s)
        if not has_hips:  # a nod changes the head's height, so it can keep the scale through a turn but not raise it
            scale = max(scale, min(HEAD_DISCOUNT * head_height / lengths_m[HEAD], previous_scale / prior_factor))
    scale *= prior_factor
    is_ambiguous = not has_hips and scale < previous_scale
    time_constant_s = NO_HIPS_RECEDING_TIME_CONSTANT_S if is_ambiguous else DISTANCE_TIME_CONSTANT_S
    # Until `tracked_s` reaches the time constant, this is the mean of all frames.
    weight = compute_blend_weight(interval_s, min(proportions["tracked_s"], time_constant_s))
    proportions["tracked_s"] += _get_frame_duration(interval_s)
    proportions["distance_m"] = max(1 / (previous_scale + weight * (scale - previous_scale)), MIN_DISTANCE_M)
    return proportions["distance_m"]


@kernel
def compute_plane_scale(first_x: float, first_y: float, second_x: float, second_y: float) -> float:
    """Return the scale at which two orthonormal 3D vectors project to the given 2D vectors, whatever their rotation.

    It is the largest singular value of the 2 x 2 matrix of the vectors.
    """
    half_trace = (first_x**2 + first_y**2 + second_x**2 + second_y**2) / 2
    determinant = first_x * second_y - first_y * second_x
    return math.sqrt(half_trace + math.sqrt(max(half_trace**2 - determinant**2, 0.0)))


@kernel
def observe_length(proportions: Record, segment: int, length_m: float, interval_s: float) -> None:
    """Move the length of `segment` towards the tracked quantile of its observations, of which `length_m` is one."""
    lengths_m, observed_s = proportions["lengths_m"], proportions["observed_s"]
    min_m, max_m, quantile = _SEGMENTS[segment, _MINIMUM], _SEGMENTS[segment, _MAXIMUM], _SEGMENTS[segment, _QUANTILE]
    duration_s = _get_frame_duration(interval_s)
    step_m = (max_m - min_m) * duration_s / min(observed_s[segment] + MIN_ADAPTATION_S, MAX_ADAPTATION_S)
    if observed_s[segment] == 0 and segment in (TORSO, HEAD):  # these have no reliable nominal length
        step_m = np.inf
    change_m = min(max(length_m - lengths_m[segment], step_m * (quantile - 1)), step_m * quantile)
    lengths_m[segment] = min(max(lengths_m[segment] + change_m, min_m), max_m)
    observed_s[segment] += duration_s


@kernel
def compute_blend_weight(interval_s: float, time_constant_s: float) -> float:
    """Return the weight of a new sample in a first-order low-pass filter; 1 if `interval_s` is infinite."""
    return 1 - time_constant_s / (time_constant_s + interval_s) if time_constant_s > 0 else 1.0


@kernel
def _get_frame_duration(interval_s: float) -> float:
    return 1 / RATE_HZ if math.isinf(interval_s) else interval_s


@kernel
def _measure_longer_upper_arm(rays: FloatArray) -> float:
    """Return the apparent length of the longer visible upper arm, or 0 if neither is visible."""
    longest = 0.0
    for shoulder, elbow in ((_SHOULDER_LEFT, _ELBOW_LEFT), (_SHOULDER_RIGHT, _ELBOW_RIGHT)):
        squared_length = (rays[elbow, 0] - rays[shoulder, 0]) ** 2 + (rays[elbow, 1] - rays[shoulder, 1]) ** 2
        if squared_length > longest:
            longest = squared_length
    return math.sqrt(longest)
