import numpy as np
import pytest

from recognizer.algorithms.manifold import (
    TEMPORAL_NEIGHBOR_RADIUS,
    build_neighbor_graph,
    embed_repetitions,
    estimate_intrinsic_dimension,
)


def make_repetitions(lengths):
    """Return the concatenated phases, and one noisy sampling of the same 3D arc for each length."""
    rng = np.random.default_rng(0)
    phases = [np.linspace(0, 1, length) for length in lengths]
    arcs = [np.stack([np.cos(3 * phase), np.sin(3 * phase), phase], axis=1) for phase in phases]
    return np.concatenate(phases), [arc + rng.normal(0, 0.005, arc.shape) for arc in arcs]


@pytest.mark.parametrize("dimension_count", [1, 2, 4])
def test_intrinsic_dimension_of_linear_subspace(dimension_count):
    rng = np.random.default_rng(0)
    points = rng.random((1500, dimension_count)) @ np.linalg.qr(rng.normal(size=(12, dimension_count)))[0].T
    assert estimate_intrinsic_dimension(points) == pytest.approx(dimension_count, rel=0.12)


def test_neighbor_graph_links_adjacent_poses_and_same_phase_across_repetitions():
    phases, repetitions = make_repetitions([30, 45])
    rows, columns = build_neighbor_graph(repetitions).nonzero()
    is_same_repetition = (rows < 30) == (columns < 30)
    assert set(abs(rows - columns)[is_same_repetition]) == set(range(1, TEMPORAL_NEIGHBOR_RADIUS + 1))
    assert set(rows[~is_same_repetition]) == set(range(75))
    assert abs(phases[rows] - phases[columns])[~is_same_repetition].max() < 0.07


def test_embedding_aligns_repetitions_of_different_speeds():
    phases, repetitions = make_repetitions([25, 40, 60])
    assert abs(np.corrcoef(embed_repetitions(repetitions, 2)[:, 0], phases)[0, 1]) > 0.97
