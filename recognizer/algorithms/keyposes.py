"""Key pose learning (thesis 4.3.1.2 to 4.3.1.4): cluster a manifold, order the clusters and map them back to poses."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans

from recognizer.algorithms.manifold import embed_repetitions, estimate_intrinsic_dimension
from recognizer.skeleton import FloatArray, IntArray

KEY_POSE_COUNT = 35
DIMENSION_BOUNDS = (2, 6)  # the intrinsic dimension estimate is clamped, because sensor noise inflates it
MAX_POSE_COUNT = 1500  # the eigendecomposition takes cubic time, so repetitions are subsampled to about this many poses
RBF_CENTER_COUNT = 60
RBF_RIDGE = 1e-2


def learn_key_poses(repetitions: Sequence[FloatArray]) -> FloatArray:
    """Learn an action's key poses `[KEY_POSE_COUNT, width]`, in time order, from its repetitions `[poses, width]`."""
    repetitions = repetitions[:: -(-sum(map(len, repetitions)) // MAX_POSE_COUNT)]
    poses = np.concatenate(repetitions)
    dimension_count = int(np.clip(round(estimate_intrinsic_dimension(poses)), *DIMENSION_BOUNDS))
    points = embed_repetitions(repetitions, dimension_count)
    centers, assignments = cluster_points(points, KEY_POSE_COUNT)
    split_indices = np.cumsum([len(repetition) for repetition in repetitions])[:-1]
    order = order_clusters(np.split(assignments, split_indices), centers)
    # A short example gives fewer than `KEY_POSE_COUNT` clusters, so some are repeated.
    resampled_order = order[np.arange(KEY_POSE_COUNT) * len(order) // KEY_POSE_COUNT]
    return project_to_poses(points, poses, centers[resampled_order]).astype(np.float32)


def cluster_points(points: FloatArray, max_cluster_count: int) -> tuple[FloatArray, IntArray]:
    """Run k-means with a fixed seed on `points` `[n, dimensions]`.

    Returns:
        The centers `[clusters, dimensions]`, at most one per distinct point, and each point's cluster index `[n]`.
    """
    kmeans = KMeans(min(max_cluster_count, len(np.unique(points, axis=0))), n_init=1, random_state=0).fit(points)
    return kmeans.cluster_centers_, kmeans.labels_


def order_clusters(sequences: Sequence[IntArray], centers: FloatArray) -> IntArray:
    """Order clusters by following the most frequent Markov transition from each (equation 4-1).

    The published rule can cycle, so only unvisited clusters are candidates. Ties, including the case of no observed
    transition, go to the nearest center.

    Args:
        sequences: For each repetition, the cluster index of each pose.
        centers: Cluster centers `[clusters, dimensions]`.

    Returns:
        A permutation of the cluster indices, starting with the most frequent initial cluster.
    """
    transition_counts = np.zeros((len(centers), len(centers)))
    for sequence in sequences:
        np.add.at(transition_counts, (sequence[:-1], sequence[1:]), 1)
    distances = cdist(centers, centers)
    order = [int(np.bincount([sequence[0] for sequence in sequences]).argmax())]
    while len(order) < len(centers):
        unvisited = (index for index in range(len(centers)) if index not in order)
        order.append(
            max(unvisited, key=lambda index: (transition_counts[order[-1], index], -distances[order[-1], index]))
        )
    return np.array(order)


def project_to_poses(points: FloatArray, poses: FloatArray, query_points: FloatArray) -> FloatArray:
    """Map manifold points to poses with a radial basis function (RBF) network.

    Exact interpolation takes cubic time and is ill-conditioned, so this uses ridge regression on fewer centers.

    Args:
        points: Training inputs `[n, dimensions]`.
        poses: Training outputs `[n, width]`.
        query_points: The points to map `[queries, dimensions]`.

    Returns:
        Poses `[queries, width]`.
    """
    centers, _ = cluster_points(points, RBF_CENTER_COUNT)
    bandwidth = np.median(cdist(points, centers)) / 2 + 1e-9

    def evaluate_basis(inputs: FloatArray) -> FloatArray:
        return np.exp(-cdist(inputs, centers, "sqeuclidean") / (2 * bandwidth**2))

    design, mean = evaluate_basis(points), poses.mean(axis=0)
    weights = np.linalg.solve(design.T @ design + RBF_RIDGE * np.eye(len(centers)), design.T @ (poses - mean))
    return mean + evaluate_basis(query_points) @ weights


def select_peak_key_pose(distances: FloatArray) -> int:
    """Return the index of the key pose that is nearest to the most labeled peaks (algorithm 5-2).

    Args:
        distances: Distances `[peaks, key poses]`.
    """
    return int(np.bincount(distances.argmin(axis=1)).argmax())
