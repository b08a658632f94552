"""Temporal Laplacian Eigenmaps (thesis 4.3.1.1): a low-dimensional embedding that aligns repetitions of an action."""

from collections.abc import Sequence

import numpy as np
from scipy import linalg, sparse
from scipy.spatial import KDTree

from recognizer.algorithms.dtw import compute_fragment_distances
from recognizer.skeleton import FloatArray, IntArray

TEMPORAL_NEIGHBOR_RADIUS = 2  # poses on each side, within the same repetition
MAX_REPETITION_NEIGHBORS = 8  # each from a different repetition
FRAGMENT_RADIUS = 3  # poses of context on each side, when comparing poses by DTW
NEIGHBORHOOD_SIZE_BOUNDS = (6, 12)  # for the intrinsic dimension estimate


def estimate_intrinsic_dimension(points: FloatArray) -> float:
    """Compute Levina and Bickel's maximum-likelihood estimate for `points` `[n, width]`.

    The estimate is averaged over a range of neighborhood sizes. It is 1 if there are fewer than 4 distinct points.
    """
    points = np.unique(points, axis=0)
    max_size = min(NEIGHBORHOOD_SIZE_BOUNDS[1], len(points) - 1)
    if max_size < 3:
        return 1.0
    log_distances = np.log(KDTree(points).query(points, max_size + 1)[0][:, 1:])
    sizes = range(min(NEIGHBORHOOD_SIZE_BOUNDS[0], max_size), max_size + 1)
    estimates = [1 / np.mean(log_distances[:, size - 1 : size] - log_distances[:, : size - 1]) for size in sizes]
    return float(np.mean(estimates))


def build_neighbor_graph(repetitions: Sequence[FloatArray]) -> sparse.csr_array:
    """Connect each pose to its temporal neighbors and to its best matches in other repetitions.

    Args:
        repetitions: Arrays `[poses, width]` of one action.

    Returns:
        Symmetric edge weights `[n, n]` over the `n` poses of the concatenated repetitions.
    """
    poses = np.concatenate(repetitions)
    lengths = np.array([len(repetition) for repetition in repetitions])
    ends = np.cumsum(lengths)
    starts = ends - lengths
    repetition_ids = np.repeat(np.arange(len(repetitions)), lengths)
    pose_indices = np.arange(len(poses))

    def get_window_indices(radius: int) -> IntArray:
        indices = pose_indices[:, None] + np.arange(-radius, radius + 1)
        return np.clip(indices, starts[repetition_ids, None], ends[repetition_ids, None] - 1)

    fragments = poses[get_window_indices(FRAGMENT_RADIUS)]
    distances = compute_fragment_distances(fragments, fragments)
    distances[repetition_ids[:, None] == repetition_ids] = np.inf
    matches = np.stack(
        [start + distances[:, start:end].argmin(axis=1) for start, end in zip(starts, ends, strict=True)], 1
    )
    ranking = np.argsort(np.take_along_axis(distances, matches, 1), axis=1, kind="stable")
    matches = np.take_along_axis(matches, ranking[:, : min(MAX_REPETITION_NEIGHBORS, len(repetitions) - 1)], 1)

    neighbors = np.hstack([get_window_indices(TEMPORAL_NEIGHBOR_RADIUS), matches])
    rows, columns = np.repeat(pose_indices, neighbors.shape[1]), neighbors.ravel()
    rows, columns = rows[rows != columns], columns[rows != columns]
    squared_distances = np.sum((poses[rows] - poses[columns]) ** 2, axis=1, dtype=np.float64)
    # A narrower heat kernel would disconnect an outlying pose, which would then occupy a whole eigenvector.
    weights = np.exp(-squared_distances / (squared_distances.max(initial=0) + 1e-12))
    graph = sparse.csr_array((weights, (rows, columns)), shape=(len(poses), len(poses)))
    return graph.maximum(graph.T)


def embed_repetitions(repetitions: Sequence[FloatArray], dimension_count: int) -> FloatArray:
    """Embed poses with the lowest non-constant eigenvectors of the neighbor graph's Laplacian.

    Args:
        repetitions: Arrays `[poses, width]` of one action, with `n` poses in total.
        dimension_count: Dimension of the embedding. It is limited to `n - 1`.

    Returns:
        Points `[n, dimensions]`, scaled to unit standard deviation.
    """
    graph = build_neighbor_graph(repetitions).toarray()
    scale = 1 / np.sqrt(graph.sum(axis=1))
    laplacian = np.eye(len(graph)) - scale[:, None] * graph * scale
    _, eigenvectors = linalg.eigh(laplacian, subset_by_index=(1, min(dimension_count, len(graph) - 1)))
    points = eigenvectors * scale[:, None]
    return points / points.std()
