"""Dynamic time warping (DTW) of the most recent poses against many template fragments in parallel.

Templates are stored along the last axis, one per SIMD lane, so that every inner loop vectorizes. The cost of a pose
against each key pose is computed once, when the pose arrives, and cached in a ring buffer.
"""

import numpy as np

from recognizer.jit import kernel
from recognizer.skeleton import FloatArray, IntArray


@kernel
def compute_pose_costs(
    features: FloatArray, templates: FloatArray, part_bounds: IntArray, scratch: FloatArray, costs: FloatArray
) -> None:
    """Compute the Euclidean distance (equation 4-4) from one pose to every key pose of every template.

    Args:
        features: The pose `[parts, width]`. The width must be a multiple of 4.
        templates: Key poses `[length, width, templates]`.
        part_bounds: Offsets `[parts + 1]`. Templates `part_bounds[p]:part_bounds[p + 1]` belong to body part `p`.
        scratch: Work buffer `[width, templates]`.
        costs: Receives the distances `[length, templates]`.
    """
    length, width, template_count = templates.shape
    for column in range(width):
        for part in range(len(part_bounds) - 1):
            value = features[part, column]
            for lane in range(np.uint32(part_bounds[part]), np.uint32(part_bounds[part + 1])):
                scratch[column, lane] = value
    for key_pose in range(length):
        for lane in range(template_count):
            costs[key_pose, lane] = 0
        for column in range(0, width, 4):
            for lane in range(template_count):
                a = scratch[column, lane] - templates[key_pose, column, lane]
                b = scratch[column + 1, lane] - templates[key_pose, column + 1, lane]
                c = scratch[column + 2, lane] - templates[key_pose, column + 2, lane]
                d = scratch[column + 3, lane] - templates[key_pose, column + 3, lane]
                costs[key_pose, lane] += a * a + b * b + c * c + d * d
        for lane in range(template_count):
            costs[key_pose, lane] = np.sqrt(costs[key_pose, lane])


@kernel
def compute_dtw_distances(
    cost_ring: FloatArray, tick: int, stride: int, scratch: FloatArray, distances: FloatArray
) -> None:
    """Compute each template's minimum warping path cost (equation 4-7), divided by the fragment length.

    Args:
        cost_ring: Ring buffer `[capacity, length, templates]` with the pose costs of tick `t` at `t % capacity`.
        tick: The last tick of the query. Ticks before 0 are clamped to 0.
        stride: Number of ticks between the query's poses.
        scratch: Work buffer `[length + 1, templates]`.
        distances: Receives the distances `[templates]`.
    """
    _, length, template_count = cost_ring.shape
    # One row of the DTW table is updated in place, and `distances` holds the cell to the left. Reading one row while
    # writing another row of the same array would prevent vectorization.
    cells, diagonals = scratch[:length], scratch[length]
    for key_pose in range(length):
        for lane in range(template_count):
            cells[key_pose, lane] = np.inf
    for row in range(length):
        ring_index = max(tick - (length - 1 - row) * stride, 0) % len(cost_ring)
        for lane in range(template_count):
            diagonals[lane], distances[lane] = np.inf if row else 0, np.inf
        for key_pose in range(length):
            for lane in range(template_count):
                diagonal, up, left = diagonals[lane], cells[key_pose, lane], distances[lane]
                best = diagonal if diagonal < up else up
                diagonals[lane] = up
                path_cost = cost_ring[ring_index, key_pose, lane] + (best if best < left else left)
                cells[key_pose, lane] = distances[lane] = path_cost
    for lane in range(template_count):
        distances[lane] /= np.float32(length)


@kernel
def _compute_pairwise_distances(queries: FloatArray, templates: FloatArray) -> FloatArray:
    length, width, template_count = templates.shape
    distances = np.empty((len(queries), template_count), np.float32)
    cost_ring = np.empty((length, length, template_count), np.float32)
    cost_scratch = np.empty((width, template_count), np.float32)
    path_scratch = np.empty((length + 1, template_count), np.float32)
    part_bounds = np.array([0, template_count])
    for query in range(len(queries)):
        for pose in range(length):
            compute_pose_costs(queries[query, pose : pose + 1], templates, part_bounds, cost_scratch, cost_ring[pose])
        compute_dtw_distances(cost_ring, length - 1, 1, path_scratch, distances[query])
    return distances


def compute_fragment_distances(queries: FloatArray, templates: FloatArray) -> FloatArray:
    """Compute the DTW distances between two batches of fragments, offline.

    Args:
        queries: Fragments `[queries, length, width]`, of any width.
        templates: Fragments `[templates, length, width]`.

    Returns:
        Distances `[queries, templates]`.
    """
    padding = ((0, 0), (0, 0), (0, -queries.shape[2] % 4))
    queries, templates = np.pad(queries, padding), np.pad(templates, padding).transpose(1, 2, 0)
    return _compute_pairwise_distances(
        np.ascontiguousarray(queries, np.float32), np.ascontiguousarray(templates, np.float32)
    )
