"""A statistical model of an image pose tracker: where it puts its landmarks, and the errors that it makes."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from recognizer.camera.proportions import compute_blend_weight
from recognizer.jit import kernel
from recognizer.skeleton import RATE_HZ, FloatArray, Joint

_PAIRED_PARTS = ("Shoulder", "Elbow", "Wrist", "Hip", "Knee", "Ankle")
# The landmarks that every tracker has. Arrays of 13 points are in this order, each left joint before its right.
LANDMARK_JOINTS = np.array([Joint.Head, *(Joint[part + side] for part in _PAIRED_PARTS for side in ("Left", "Right"))])
HEAD, SHOULDER, ELBOW, WRIST, HIP = 0, 1, 3, 5, 7
UPPER_BODY_COUNT = HIP

# Bounds of uniform distributions. Lengths are in arm lengths, from the shoulder through the elbow to the wrist.
TORSO_LENGTH_ARMS = (0.83, 1.22)
HEAD_HEIGHT_ARMS = (0.24, 0.5)  # from the nose to the top of the head
HEAD_FORWARD_ARMS = (0.0, 0.22)  # from between the ears to the nose
SHOULDER_WIDTH_ARMS = (0.5, 0.73)
BIAS_ARMS = 0.015  # standard deviation of each landmark's constant offset
PROPORTION_SAMPLE_COUNT = 32  # frames

# Bounds of log-uniform distributions; see `LandmarkErrorLevels`.
JITTER_M = (0.0004, 0.004)
DRIFT_M = (0.002, 0.01)
LAG_S = (0.002, 0.02)
BLUR_S = (0.001, 0.005)
DROPOUT_RATE_HZ = (0.005, 0.08)
OUTLIER_RATE_HZ = (0.01, 0.2)

ERROR_GAINS = np.array([0.7, *np.repeat([1.0, 1.4, 1.6, 1.0, 1.5, 1.5], 2)])  # of jitter and drift, per landmark
FORESHORTENING_GAIN = 1.5  # added fraction of the elbow's and wrist's errors when the forearm points at the lens
DRIFT_TIME_CONSTANT_S = 0.5
DROPOUT_DURATION_S = (0.02, 0.15)
DROPOUT_SPEED_M_PER_S = 2.0  # doubles the rates of dropouts and outliers
OUTLIER_M = 0.04  # standard deviation
MAX_INTERVAL_S = 0.2  # a longer interval is a gap, across which there is no lag or blur


class LandmarkErrorLevels(NamedTuple):
    """The quality of one simulated tracker. Lengths are standard deviations per image axis, at the person.

    Attributes:
        jitter_m: White noise.
        drift_m: Slowly varying noise.
        lag_s: Time constant with which the elbows and wrists trail their true positions.
        blur_s: White noise in meters for each meter per second of a landmark's speed.
        dropout_rate_hz: Brief losses of each still landmark.
        outlier_rate_hz: Single-frame jumps of each still landmark.
    """

    jitter_m: float
    drift_m: float
    lag_s: float
    blur_s: float
    dropout_rate_hz: float
    outlier_rate_hz: float


def sample_error_levels(rng: Generator) -> LandmarkErrorLevels:
    """Draw the error levels of one tracker."""
    bounds = (JITTER_M, DRIFT_M, LAG_S, BLUR_S, DROPOUT_RATE_HZ, OUTLIER_RATE_HZ)
    return LandmarkErrorLevels(*(low * (high / low) ** rng.random() for low, high in bounds))


def place_landmarks(points: FloatArray, rng: Generator) -> FloatArray:
    """Move a depth sensor's joints to where a random image tracker puts its landmarks.

    Args:
        points: float32 `LANDMARK_JOINTS` `[frames, 13, 3]` in meters.
        rng: Draws the torso length, the shoulder width, the head landmark and each landmark's bias.

    Returns:
        New points. If no frame has a complete head, torso and arms, `points` itself.
    """
    complete = points[np.isfinite(points[:, : HIP + 2].sum(axis=(1, 2)))]
    if not len(complete):
        return points
    sample = complete[:: len(complete) // PROPORTION_SAMPLE_COUNT + 1]
    chest, pelvis = (sample[:, SHOULDER] + sample[:, SHOULDER + 1]) / 2, (sample[:, HIP] + sample[:, HIP + 1]) / 2
    torso = np.stack([chest - pelvis, sample[:, HEAD] - chest, sample[:, SHOULDER + 1] - sample[:, SHOULDER]], axis=1)
    bones = np.concatenate([torso, sample[:, ELBOW:HIP] - sample[:, SHOULDER:WRIST]], axis=1)
    torso_m, head_m, width_m, *arm_bones_m = np.sort(np.linalg.norm(bones, axis=-1), axis=0)[len(bones) // 2].tolist()
    if not min(torso_m, head_m, width_m) > 0:
        return points
    arm_m = sum(arm_bones_m) / 2
    return _move_landmarks(
        points,
        rng.uniform(*TORSO_LENGTH_ARMS) * arm_m / torso_m,
        rng.uniform(*HEAD_HEIGHT_ARMS) * arm_m / head_m,
        rng.uniform(*SHOULDER_WIDTH_ARMS) * arm_m / width_m,
        rng.uniform(*HEAD_FORWARD_ARMS) * arm_m / width_m,
        rng.normal(0, BIAS_ARMS * arm_m, (len(LANDMARK_JOINTS), 3)),
    )


@kernel
def _move_landmarks(
    points: FloatArray,
    torso_scale: float,
    head_scale: float,
    width_scale: float,
    nose_widths: float,
    bias_m: FloatArray,
) -> FloatArray:
    """Scale the torso, head and shoulders about the chest, and move the head forward by `nose_widths` shoulder widths.

    In a frame without both shoulders, only `bias_m` `[13, 3]` is applied.
    """
    result = np.empty_like(points)
    for frame in range(len(points)):
        for axis in range(3):
            for index in range(points.shape[1]):
                result[frame, index, axis] = points[frame, index, axis] + bias_m[index, axis]
            left, right = points[frame, SHOULDER, axis], points[frame, SHOULDER + 1, axis]
            chest = (left + right) / 2
            if math.isnan(chest):
                continue
            result[frame, HEAD, axis] += (head_scale - 1) * (points[frame, HEAD, axis] - chest)
            if axis != 1:  # forward is the shoulder line turned by 90° about y
                across = points[frame, SHOULDER + 1, 2 - axis] - points[frame, SHOULDER, 2 - axis]
                result[frame, HEAD, axis] += (1 - axis) * nose_widths * across
            for side in range(2):
                widening = (width_scale - 1) * (points[frame, SHOULDER + side, axis] - chest)
                result[frame, SHOULDER + side, axis] += widening
                result[frame, ELBOW + side, axis] += widening / 2
                result[frame, HIP + side, axis] += (torso_scale - 1) * (points[frame, HIP + side, axis] - chest)
    return result


@kernel
def add_landmark_errors(time_s: FloatArray, points: FloatArray, levels: LandmarkErrorLevels, rng: Generator) -> None:
    """Add a tracker's errors to x and y of `points`, in place. A dropout makes x and y NaN.

    Args:
        time_s: Timestamps `[frames]`.
        points: The first 7 or all 13 `LANDMARK_JOINTS` `[frames, n, 3]`, on the camera's axes.
        levels: The size of each error.
        rng: The source of the errors.
    """
    count = points.shape[1]
    lagged_m, drift = np.full((count, 2), np.nan), np.zeros((count, 2))
    dropout_end_s, gains = np.full(count, -np.inf), ERROR_GAINS.copy()
    for frame in range(len(time_s)):
        interval_s = time_s[frame] - time_s[frame - 1] if frame else np.inf
        if not 0 < interval_s <= MAX_INTERVAL_S:
            interval_s = np.inf
        duration_s = 1 / RATE_HZ if math.isinf(interval_s) else interval_s
        drift_decay = math.exp(-interval_s / DRIFT_TIME_CONSTANT_S)
        drift_gain, arm_weight = math.sqrt(1 - drift_decay**2), compute_blend_weight(interval_s, levels.lag_s)
        for side in range(2):
            gain = 1 + FORESHORTENING_GAIN * _measure_foreshortening(points, frame, ELBOW + side, WRIST + side)
            gains[ELBOW + side], gains[WRIST + side] = gain * ERROR_GAINS[ELBOW], gain * ERROR_GAINS[WRIST]
        for index in range(count):
            x, y = points[frame, index, 0], points[frame, index, 1]
            change_x, change_y = x - lagged_m[index, 0], y - lagged_m[index, 1]
            if math.isnan(change_x + change_y):
                change_x = change_y = 0.0
            trailing = 1 - arm_weight if ELBOW <= index < HIP else 0.0
            lagged_m[index, 0], lagged_m[index, 1] = x - trailing * change_x, y - trailing * change_y
            speed_m_per_s = math.sqrt(change_x**2 + change_y**2) / interval_s
            noise_m = gains[index] * levels.jitter_m + levels.blur_s * speed_m_per_s
            exposure_s = duration_s * (1 + speed_m_per_s / DROPOUT_SPEED_M_PER_S)
            draw = rng.random()
            if draw < levels.dropout_rate_hz * exposure_s:
                dropout_end_s[index] = time_s[frame] + rng.uniform(*DROPOUT_DURATION_S)
            elif 1 - draw < levels.outlier_rate_hz * exposure_s:
                noise_m += OUTLIER_M
            for axis in range(2):
                drift[index, axis] = drift_decay * drift[index, axis] + drift_gain * rng.standard_normal()
                error_m = gains[index] * levels.drift_m * drift[index, axis] + noise_m * rng.standard_normal()
                is_lost = time_s[frame] < dropout_end_s[index]
                points[frame, index, axis] = np.nan if is_lost else lagged_m[index, axis] + error_m


@kernel
def _measure_foreshortening(points: FloatArray, frame: int, start: int, end: int) -> float:
    """Return the squared cosine between a bone and the ray to its end, or 0 if the bone is missing."""
    dot = squared_bone = squared_ray = 0.0
    for axis in range(3):
        ray = points[frame, end, axis]
        bone = ray - points[frame, start, axis]
        dot, squared_bone, squared_ray = dot + bone * ray, squared_bone + bone**2, squared_ray + ray**2
    return dot**2 / (squared_bone * squared_ray) if squared_bone * squared_ray > 0 else 0.0
