"""Sensor tilt correction from the floor plane."""

import math

import numpy as np

from recognizer.jit import kernel
from recognizer.skeleton import FloatArray

MIN_FLOOR_NORMAL_Y = 0.5  # rejects planes steeper than 60° (walls) and the all-zero plane (no floor detected)


@kernel
def is_floor_plausible(floor: FloatArray) -> bool:
    """Return whether the plane `floor` `[4]` can be a floor. False for zeros and NaN."""
    return floor[1] / math.sqrt(floor[0] ** 2 + floor[1] ** 2 + floor[2] ** 2) > MIN_FLOOR_NORMAL_Y


@kernel
def level_points(points: FloatArray, floor: FloatArray, out: FloatArray) -> None:
    """Rotate points about the sensor by the minimal rotation that aligns the floor normal with +y.

    Args:
        points: Positions `[n, 3]`.
        floor: Floor plane `[4]`, or its normal `[3]`. An implausible plane gives the identity rotation.
        out: Receives the rotated positions `[n, 3]`. It may be `points`.
    """
    norm = math.sqrt(floor[0] ** 2 + floor[1] ** 2 + floor[2] ** 2)
    normal_x, normal_y, normal_z = floor[0] / norm, floor[1] / norm, floor[2] / norm
    if not is_floor_plausible(floor):
        normal_x, normal_y, normal_z = 0.0, 1.0, 0.0
    for index in range(len(points)):
        x, y, z = points[index, 0], points[index, 1], points[index, 2]
        correction = (normal_x * x + normal_z * z) / (1 + normal_y) + y
        out[index, 0] = x - normal_x * correction
        out[index, 1] = normal_x * x + normal_y * y + normal_z * z
        out[index, 2] = z - normal_z * correction


def compute_leveling_matrix(floor: FloatArray) -> FloatArray:
    """Return the rotation of `level_points` as a `[3, 3]` matrix, to apply as `joints @ matrix.T`."""
    rotated_axes = np.empty((3, 3), np.float32)
    level_points(np.eye(3, dtype=np.float32), np.array(floor, np.float32), rotated_axes)
    return rotated_axes.T
