import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from recognizer.algorithms.keyposes import KEY_POSE_COUNT, learn_key_poses, order_clusters, project_to_poses


def test_key_poses_follow_trajectory_in_time_order():
    rng = np.random.default_rng(0)
    angles_by_repetition = [np.linspace(0, 3, length) for length in (50, 60, 70, 80)]
    arcs = [
        np.stack([np.cos(angles), np.sin(angles)], axis=1) + rng.normal(0, 0.01, (len(angles), 2))
        for angles in angles_by_repetition
    ]
    poses = learn_key_poses(arcs)
    assert poses.shape == (KEY_POSE_COUNT, 2)
    np.testing.assert_allclose(np.linalg.norm(poses, axis=1), 1, atol=0.05)
    assert np.corrcoef(np.arctan2(poses[:, 1] + 0.1, poses[:, 0]), np.arange(KEY_POSE_COUNT))[0, 1] > 0.97


def test_order_clusters_breaks_cycle_of_most_frequent_transitions():
    assert order_clusters([np.array([0, 1, 0, 1, 0, 1, 2, 3])], np.eye(4)).tolist() == [0, 1, 2, 3]


@given(st.lists(st.lists(st.integers(0, 5), min_size=1), min_size=1))
def test_order_clusters_returns_permutation(sequences):
    assert sorted(order_clusters([np.array(sequence) for sequence in sequences], np.eye(6))) == list(range(6))


def test_project_to_poses_recovers_smooth_function_from_duplicate_points():
    points = np.repeat(np.linspace(-1, 1, 100), 3)[:, None]
    query_points = np.array([[-0.5], [0.123], [0.8]])
    poses = project_to_poses(points, np.sin(2 * points), query_points)
    np.testing.assert_allclose(poses, np.sin(2 * query_points), atol=0.02)
