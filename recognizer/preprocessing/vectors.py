"""Allocation-free vector arithmetic for kernels. A vector is a tuple, and NaN propagates through every function."""

import math
from typing import TypeAlias

import numpy as np

from recognizer.jit import kernel
from recognizer.skeleton import FloatArray

Vector3: TypeAlias = tuple[float, float, float]
RowIndex: TypeAlias = int | np.integer


@kernel
def get_point(points: FloatArray, index: RowIndex) -> Vector3:
    """Return row `index` of `points` `[n, 3]`."""
    return points[index, 0] + 0.0, points[index, 1] + 0.0, points[index, 2] + 0.0  # the addition widens to float64


@kernel
def set_point(points: FloatArray, index: RowIndex, point: Vector3) -> None:
    """Write `point` to row `index` of `points` `[n, 3]`."""
    points[index, 0], points[index, 1], points[index, 2] = point


@kernel
def get_bone(points: FloatArray, start: RowIndex, end: RowIndex) -> Vector3:
    """Return the vector from row `start` to row `end` of `points` `[n, 3]`."""
    return add_scaled(get_point(points, end), get_point(points, start), -1.0)


@kernel
def add_scaled(origin: Vector3, direction: Vector3, scale: float) -> Vector3:
    """Return `origin + direction * scale`."""
    return origin[0] + direction[0] * scale, origin[1] + direction[1] * scale, origin[2] + direction[2] * scale


@kernel
def lerp_points(start: Vector3, end: Vector3, fraction: float) -> Vector3:
    """Interpolate linearly from `start` (`fraction` 0) to `end` (1)."""
    return add_scaled(start, add_scaled(end, start, -1.0), fraction)


@kernel
def compute_dot(a: Vector3, b: Vector3) -> float:
    """Return the dot product."""
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@kernel
def compute_length(vector: Vector3) -> float:
    """Return the Euclidean norm."""
    return math.sqrt(compute_dot(vector, vector))


@kernel
def compute_distance(a: Vector3, b: Vector3) -> float:
    """Return the Euclidean distance."""
    return compute_length(add_scaled(a, b, -1.0))


@kernel
def normalize_vector(vector: Vector3) -> Vector3:
    """Return the unit vector along `vector`; NaN if its length is zero."""
    return add_scaled((0.0, 0.0, 0.0), vector, 1 / compute_length(vector))
