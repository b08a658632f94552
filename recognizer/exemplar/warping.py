"""Dynamic time warping under the Itakura constraint, which limits the speed ratio to between 0.5 and 2."""

import numpy as np

from recognizer.jit import kernel
from recognizer.skeleton import FloatArray


@kernel
def compute_itakura_costs(costs: FloatArray, is_anchored: bool) -> FloatArray:
    """Compute the minimum cumulative cost of a warping path to each cell.

    From one row to the next, a path advances by 0, 1 or 2 columns, but not by 0 twice in succession. All paths to a
    row therefore have the same length, and their costs are comparable.

    Args:
        costs: Local costs, `[rows, columns]`.
        is_anchored: Whether paths must start in column 0. Otherwise they may start in any column of row 0.

    Returns:
        Cumulative costs `[rows, columns]`, infinite for unreachable cells.
    """
    row_count, column_count = costs.shape
    totals = np.empty((row_count, column_count))
    advanced_totals = np.empty(column_count)  # of the paths whose last step advanced by 1 or 2 columns
    for column in range(column_count):
        totals[0, column] = advanced_totals[column] = np.inf if is_anchored and column else costs[0, column]
    for row in range(1, row_count):
        for column in range(column_count):
            single_step_total = totals[row - 1, column - 1] if column > 0 else np.inf
            double_step_total = totals[row - 1, column - 2] if column > 1 else np.inf
            repeated_total = costs[row, column] + advanced_totals[column]
            advanced_totals[column] = costs[row, column] + min(single_step_total, double_step_total)
            totals[row, column] = min(advanced_totals[column], repeated_total)
    return totals
