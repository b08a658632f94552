import numpy as np
from dtaidistance import dtw_ndim
from hypothesis import given
from hypothesis import strategies as st

from recognizer.algorithms.dtw import compute_fragment_distances
from recognizer.htl.template_bank import TemplateBank
from recognizer.preprocessing.features import BODY_PARTS, FEATURE_WIDTH

SEEDS = st.integers(0, 2**31)


def compute_reference_dtw(query, template):
    table = np.full((len(query) + 1, len(template) + 1), np.inf)
    table[0, 0] = 0
    for row, pose in enumerate(query):
        for column, key_pose in enumerate(template):
            min_cost = min(table[row, column], table[row, column + 1], table[row + 1, column])
            table[row + 1, column + 1] = np.linalg.norm(pose - key_pose) + min_cost
    return table[-1, -1] / len(query)


@given(SEEDS, st.integers(1, 9), st.integers(2, 13))
def test_fragment_distances_match_reference_and_dtaidistance(seed, length, width):
    queries, templates = np.split(np.random.default_rng(seed).normal(size=(5, length, width)), [2])
    distances = compute_fragment_distances(queries, templates)
    reference_distances = [[compute_reference_dtw(query, template) for template in templates] for query in queries]
    np.testing.assert_allclose(distances, reference_distances, rtol=1e-4)
    library_distances = [
        [dtw_ndim.distance(query, template, inner_dist="euclidean") / length for template in templates]
        for query in queries
    ]
    np.testing.assert_allclose(distances, library_distances, rtol=1e-4)


def test_fragment_distance_is_zero_between_time_warped_copies():
    poses = np.eye(4)
    assert compute_fragment_distances(poses[None, [0, 0, 1, 2, 3]], poses[None, [0, 1, 2, 2, 3]]) == 0


@given(SEEDS, st.integers(1, 4), st.sampled_from([(1,), (1, 3), (2, 5)]))
def test_incremental_distances_match_reference_at_every_tick(seed, length, strides):
    rng = np.random.default_rng(seed)
    fragments_by_part = [rng.normal(size=(rng.integers(3), len(strides), length, FEATURE_WIDTH)) for _ in BODY_PARTS]
    bank = TemplateBank.from_parts(fragments_by_part, strides)
    features = rng.normal(size=(18, len(BODY_PARTS), FEATURE_WIDTH)).astype(np.float32)
    offsets = np.arange(1 - length, 1)
    expected = [
        [
            compute_reference_dtw(features[np.maximum(tick + stride * offsets, 0), part], fragment[stride_index])
            for stride_index, stride in enumerate(strides)
            for part, fragment in zip(bank.parts, bank.fragments, strict=True)
        ]
        for tick in range(len(features))
    ]
    np.testing.assert_allclose(bank.compute_inputs(features), expected, rtol=1e-4)
