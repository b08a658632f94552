from itertools import pairwise, product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from recognizer.exemplar.warping import compute_itakura_costs


def compute_brute_force_costs(costs, is_anchored):
    """Return the minimum cost to each cell of the last row, by enumerating all paths."""
    row_count, column_count = costs.shape
    totals = np.full(column_count, np.inf)
    for start, steps in product(range(1 if is_anchored else column_count), product((0, 1, 2), repeat=row_count - 1)):
        path = np.cumsum([start, *steps])
        if path[-1] < column_count and (0, 0) not in pairwise(steps):
            totals[path[-1]] = min(totals[path[-1]], costs[np.arange(row_count), path].sum())
    return totals


@given(arrays(float, array_shapes(min_dims=2, max_dims=2, max_side=6), elements=st.integers(0, 9)), st.booleans())
def test_itakura_costs_match_brute_force(costs, is_anchored):
    expected = compute_brute_force_costs(costs, is_anchored)
    assert compute_itakura_costs(costs, is_anchored)[-1].tolist() == expected.tolist()
