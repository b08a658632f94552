"""The readout network: a linear map from template distances and features to scores, plus an optional hidden layer."""

from typing import NamedTuple

import numpy as np

from recognizer.jit import kernel
from recognizer.skeleton import FloatArray

MAX_KIND_COUNT = 3
FORECAST_TICKS = 16

# Offsets within an action's block of scores. Each score is the log-odds that:
ACTIVE_SCORE = 0  # the action is in progress
PEAKED_SCORE = 1  # its peak has occurred
FORECAST_SCORE = 2  # its peak is at most `FORECAST_TICKS` ahead
FIRST_KIND_SCORE = 3  # it is of the first kind; the other kinds follow
SCORES_PER_ACTION = FIRST_KIND_SCORE + MAX_KIND_COUNT


class Readout(NamedTuple):
    """The network's parameters. The first `outputs` units are the scores, and the rest are hidden ReLU units.

    Attributes:
        weights: Input weights, `[inputs, outputs + hidden]`.
        biases: Unit biases, `[outputs + hidden]`.
        mixing: Weights from the hidden units to the scores, `[hidden, outputs]`.
    """

    weights: FloatArray
    biases: FloatArray
    mixing: FloatArray

    def compute_scores(self, inputs: FloatArray) -> FloatArray:
        """Compute log-odds `[rows, outputs]` from `inputs` `[rows, inputs]`."""
        return self.compute_activations(inputs)[0]

    def compute_activations(
        self, inputs: FloatArray, dropout_mask: FloatArray | float = 1.0
    ) -> tuple[FloatArray, FloatArray]:
        """Run the forward pass on a batch.

        Args:
            inputs: A batch `[rows, inputs]`.
            dropout_mask: Factors `[rows, hidden]` on the hidden activations.

        Returns:
            The scores `[rows, outputs]` and the hidden activations `[rows, hidden]`.
        """
        units, output_count = inputs @ self.weights + self.biases, self.mixing.shape[1]
        hidden = np.maximum(units[:, output_count:], 0) * dropout_mask
        return units[:, :output_count] + hidden @ self.mixing, hidden


@kernel
def evaluate_readout(readout: Readout, inputs: FloatArray, units: FloatArray) -> None:
    """Run the forward pass on one row, without allocating.

    Args:
        readout: The parameters.
        inputs: One row `[inputs]`.
        units: Output buffer `[outputs + hidden]`. Its first `outputs` elements receive the scores.
    """
    weights, mixing = readout.weights, readout.mixing
    output_count = mixing.shape[1]
    for unit in range(len(units)):
        units[unit] = readout.biases[unit]
    unrolled_count = len(inputs) // 4 * 4  # unrolling by 4 saves most of the loads and stores of `units`
    for row in range(0, unrolled_count, 4):
        a, b, c, d = inputs[row], inputs[row + 1], inputs[row + 2], inputs[row + 3]
        for unit in range(len(units)):
            partial_sum = a * weights[row, unit] + b * weights[row + 1, unit]
            units[unit] += partial_sum + c * weights[row + 2, unit] + d * weights[row + 3, unit]
    for row in range(unrolled_count, len(inputs)):
        value = inputs[row]
        for unit in range(len(units)):
            units[unit] += value * weights[row, unit]
    for hidden in range(len(mixing)):
        activation = units[output_count + hidden]
        if activation > 0:
            for output in range(output_count):
                units[output] += activation * mixing[hidden, output]
