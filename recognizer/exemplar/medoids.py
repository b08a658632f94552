"""Quantization of a performance to its cluster medoids, the "delegates" of Leightley et al., section 2.2."""

import numpy as np
from scipy.spatial.distance import cdist

from recognizer.algorithms.keyposes import cluster_points
from recognizer.skeleton import FloatArray, IntArray

MAX_CLUSTER_COUNT = 30
MIN_EXPLAINED_VARIANCE = 0.01  # fraction of the total variance that one more cluster must explain


def assign_clusters(poses: FloatArray) -> IntArray:
    """Return the k-means cluster index `[ticks]` of each of `poses` `[ticks, width]`, with k by the elbow method."""
    assignments = np.zeros(len(poses), int)
    total_inertia = inertia = float(np.sum((poses - poses.mean(axis=0)) ** 2))
    for cluster_count in range(2, MAX_CLUSTER_COUNT + 1):
        centers, candidate = cluster_points(poses, cluster_count)
        previous_inertia, inertia = inertia, float(np.sum((poses - centers[candidate]) ** 2))
        if previous_inertia - inertia <= MIN_EXPLAINED_VARIANCE * total_inertia:
            break
        assignments = candidate
    return assignments


def quantize_to_medoids(poses: FloatArray) -> FloatArray:
    """Return `poses` `[ticks, width]` with each pose replaced by its cluster's city-block medoid."""
    assignments, quantized = assign_clusters(poses), np.empty_like(poses)
    for cluster_index in np.unique(assignments):
        mask = assignments == cluster_index
        members = poses[mask]
        quantized[mask] = members[cdist(members, members, "cityblock").sum(axis=1).argmin()]
    return quantized
