import numpy as np
import pytest

from recognizer.algorithms.dtw import compute_fragment_distances
from recognizer.cstm.matching import (
    APPROACH_TIMEOUT_TICKS,
    FRAGMENT_LENGTH,
    FragmentMatcher,
    PeakGate,
    detect_gate_entries,
    match_key_poses,
)
from recognizer.cstm.templates import ActionRepetition, ClusteredManifold

GATE = PeakGate(peak_index=10, max_skip=2, min_approach=3)


def test_fragment_matcher_equals_separate_dtw_on_cyclic_fragments():
    rng = np.random.default_rng(0)
    templates, poses = rng.normal(size=(2, 13, 4)), rng.normal(size=(25, 4))
    offsets = np.arange(1 - FRAGMENT_LENGTH, 1)
    queries = poses[np.maximum(np.arange(25)[:, None] + offsets, 0)]
    fragments = templates[:, (np.arange(13)[:, None] + offsets) % 13].reshape(-1, FRAGMENT_LENGTH, 4)
    distances = FragmentMatcher(templates).compute_distances(poses)
    np.testing.assert_allclose(distances.reshape(25, -1), compute_fragment_distances(queries, fragments), rtol=1e-5)


def test_match_key_poses_returns_an_index_only_for_the_nearest_action():
    assert match_key_poses(np.array([[[3, 2, 4], [5, 6, 1]]])).tolist() == [[-1, 2]]


@pytest.mark.parametrize(
    ("matches", "expected_ticks"),
    [
        pytest.param([5, 7, 9, 10, 11, 12, 13], [3], id="single entry at the peak"),
        pytest.param([5, 7, 12], [2], id="skip within max_skip"),
        pytest.param([5, 7, 13], [], id="skip beyond max_skip"),
        pytest.param([-1, 10, 11], [], id="no approach"),
        pytest.param([14, 12, 10], [], id="reverse direction"),
        pytest.param([7, 10, 9, 10, 9, 10], [1], id="held peak"),
        pytest.param([7, 10, 7, 10], [1, 3], id="second approach"),
        pytest.param([7, -1, -1, 10], [3], id="brief match of another action"),
        pytest.param([7, *[-1] * APPROACH_TIMEOUT_TICKS, 10], [], id="approach timeout"),
    ],
)
def test_gate_entry_requires_a_recent_approach(matches, expected_ticks):
    assert np.flatnonzero(detect_gate_entries(np.array(matches), *GATE)).tolist() == expected_ticks


def test_key_poses_are_in_time_order_for_a_symmetric_movement():
    rng, repetitions = np.random.default_rng(0), []
    for tick_count in (35, 41, 47, 53):
        progress = np.linspace(-1, 1, tick_count)
        poses = np.outer(1 - np.abs(progress), [1, 0.5, 0, 0]) + rng.normal(0, 0.01, (tick_count, 4))
        repetitions.append(ActionRepetition(poses, progress))
    all_poses = np.concatenate([repetition.poses for repetition in repetitions])
    extensions = ClusteredManifold.from_repetitions(repetitions).compute_key_poses(all_poses)[:, 0]
    np.testing.assert_allclose(extensions, 1 - np.abs(np.linspace(-1, 1, len(extensions))), atol=0.2)
