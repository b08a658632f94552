"""Readout training: Adam on a masked logistic loss.

Most clips leave some targets unknown, and scikit-learn's networks cannot mask targets, so Adam is implemented here.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from recognizer.htl.config import ReadoutConfig, ScoreThresholds
from recognizer.htl.readout import ACTIVE_SCORE, PEAKED_SCORE, SCORES_PER_ACTION, Readout
from recognizer.htl.symmetry import MirrorPermutation
from recognizer.htl.targets import UNKNOWN_TARGET, TrainingSet
from recognizer.htl.template_bank import TemplateBank
from recognizer.preprocessing.features import BODY_PARTS
from recognizer.skeleton import FloatArray

BATCH_SIZE = 512
NOISE_POOL_SIZE = 16 * BATCH_SIZE  # rows of noise and dropout masks, sampled once: sampling costs more than a step
POSITIVE_OVERSAMPLING = 3  # for the few rows on which an action is active
LEARNING_RATE = 4e-3
MIN_STEP_COUNT = 1500  # so that training converges on small datasets
WARMUP_STEP_COUNT = 100
ADAM_BETA1, ADAM_BETA2 = 0.9, 0.99
MAX_STATISTICS_ROW_COUNT = 20000


class Standardizer(NamedTuple):
    """Converts between raw inputs, which streams use, and z-scores, which training uses.

    Attributes:
        mean: Mean of each input, `[inputs]`.
        std: Standard deviation of each input plus 0.001, `[inputs]`.
    """

    mean: FloatArray
    std: FloatArray

    @classmethod
    def from_inputs(cls, inputs: FloatArray) -> Standardizer:
        """Estimate the statistics from evenly spaced rows of `inputs` `[rows, inputs]`."""
        sample = inputs[:: len(inputs) // MAX_STATISTICS_ROW_COUNT + 1].astype(np.float32)
        return cls(sample.mean(axis=0), sample.std(axis=0) + 1e-3)

    def standardize_inputs(self, inputs: FloatArray) -> FloatArray:
        """Convert raw inputs `[rows, inputs]` to z-scores."""
        return (inputs.astype(np.float32) - self.mean) / self.std

    def standardize_readout(self, readout: Readout) -> Readout:
        """Convert a readout of raw inputs to the equivalent readout of z-scores."""
        biases = readout.biases + self.mean @ readout.weights
        return Readout(readout.weights * self.std[:, None], biases, readout.mixing)

    def unstandardize_readout(self, readout: Readout) -> Readout:
        """Convert a readout of z-scores to the equivalent readout of raw inputs."""
        weights = readout.weights / self.std[:, None]
        return Readout(weights, readout.biases - self.mean @ weights, readout.mixing)


class AdamOptimizer:
    """Updates the arrays of `readout` in place."""

    def __init__(self, readout: Readout) -> None:
        self._readout = readout
        self._first_moments = [np.zeros_like(array) for array in readout]
        self._second_moments = [np.zeros_like(array) for array in readout]
        self._step_count = 0

    def apply_gradients(self, gradients: Readout, learning_rate: float) -> None:
        """Take one bias-corrected step. `gradients` has the shapes of the readout."""
        self._step_count += 1
        learning_rate *= (1 - ADAM_BETA2**self._step_count) ** 0.5 / (1 - ADAM_BETA1**self._step_count)
        for array, gradient, first_moment, second_moment in zip(
            self._readout, gradients, self._first_moments, self._second_moments, strict=True
        ):
            first_moment += (1 - ADAM_BETA1) * (gradient - first_moment)
            second_moment += (1 - ADAM_BETA2) * (gradient**2 + 1e-16 - second_moment)
            array -= learning_rate * first_moment / np.sqrt(second_moment + 1e-14)


def compute_probabilities(scores: FloatArray) -> FloatArray:
    """Apply the logistic function to log-odds."""
    return (1 + np.tanh(scores / 2)) / 2


def compute_gradients(
    readout: Readout, inputs: FloatArray, targets: np.ndarray, dropout_mask: FloatArray | float = 1.0
) -> Readout:
    """Compute the gradients of the logistic loss, summed over outputs and averaged over rows.

    Args:
        readout: The parameters to differentiate.
        inputs: A batch `[rows, inputs]`.
        targets: Probabilities `[rows, outputs]`. `UNKNOWN_TARGET` contributes no loss.
        dropout_mask: Factors `[rows, hidden]` on the hidden activations.

    Returns:
        One gradient for each array of `readout`.
    """
    scores, hidden = readout.compute_activations(inputs, dropout_mask)
    errors = (compute_probabilities(scores) - targets) * (targets != UNKNOWN_TARGET) / len(targets)
    unit_errors = np.hstack([errors, (errors @ readout.mixing.T) * (hidden > 0) * dropout_mask])
    return Readout(inputs.T @ unit_errors, unit_errors.sum(axis=0), hidden.T @ errors)


def train_readout(
    training_set: TrainingSet,
    bank: TemplateBank,
    actions: Sequence[str],
    config: ReadoutConfig,
    rng: Generator,
    progress: Callable[[float], None],
) -> Readout:
    """Train a readout from a random initialization.

    Args:
        training_set: The inputs that `bank` computed, and their targets.
        bank: Gives the body part and stride of each input, for part dropout.
        actions: The action names, in score order.
        config: The hyperparameters.
        rng: Source of the initial weights, batches, noise and dropout.
        progress: Called after each step with the completed fraction.

    Returns:
        A float32 readout of raw inputs.
    """
    (row_count, input_count), output_count = training_set.inputs.shape, training_set.targets.shape[1]
    standardizer = Standardizer.from_inputs(training_set.inputs)
    readout = _initialize_readout(input_count, config.hidden_unit_count, output_count, rng)

    mirror = MirrorPermutation.from_bank(bank, actions, config.hidden_unit_count) if config.is_symmetric else None
    if mirror:  # symmetric statistics, initial weights and gradients keep every step symmetric
        mean, std = standardizer
        mirrored_mean = mirror.input_signs * mean[mirror.inputs]
        standardizer = Standardizer((mean + mirrored_mean) / 2, (std + std[mirror.inputs]) / 2)
        readout = Readout(*(array * np.float32(0.5**0.5) for array in mirror.add_mirror_image(readout)))
    # Standardization, input noise and part dropout are folded into one scale and one offset per pool row.
    noise = config.input_noise * rng.standard_normal((NOISE_POOL_SIZE, input_count), np.float32)
    input_groups = bank.input_parts + len(BODY_PARTS) * (np.arange(input_count) // len(bank.parts))
    group_masks = _sample_dropout_masks(config.part_dropout, input_groups.max() + 1, rng)
    input_masks = np.ascontiguousarray(group_masks[:, input_groups])
    scales, offsets = input_masks / standardizer.std, input_masks * (noise - standardizer.mean / standardizer.std)
    hidden_masks = _sample_dropout_masks(config.hidden_dropout, config.hidden_unit_count, rng)

    is_positive = (training_set.targets[:, ACTIVE_SCORE::SCORES_PER_ACTION] == 1).any(axis=1)
    row_indices = np.repeat(np.arange(row_count), np.where(is_positive, POSITIVE_OVERSAMPLING, 1))
    optimizer, step_count = AdamOptimizer(readout), max(MIN_STEP_COUNT, config.epoch_count * row_count // BATCH_SIZE)
    for step in range(step_count):
        batch = row_indices[rng.integers(len(row_indices), size=BATCH_SIZE)]
        pool_start = rng.integers(NOISE_POOL_SIZE - BATCH_SIZE)
        pool_rows = slice(pool_start, pool_start + BATCH_SIZE)
        inputs = training_set.inputs[batch].astype(np.float32)
        inputs *= scales[pool_rows]
        inputs += offsets[pool_rows]
        learning_rate = LEARNING_RATE * min(1.0, (step + 1) / WARMUP_STEP_COUNT, 1.5 * (1 - step / step_count))
        gradients = compute_gradients(readout, inputs, training_set.targets[batch], hidden_masks[pool_rows])
        optimizer.apply_gradients(mirror.add_mirror_image(gradients) if mirror else gradients, learning_rate)
        for array in (readout.weights, readout.mixing):
            array *= 1 - learning_rate * config.weight_decay
        progress(step / step_count)
    # Oversampling multiplied the prior odds of the positive rows.
    readout.biases[ACTIVE_SCORE:output_count:SCORES_PER_ACTION] -= np.log(POSITIVE_OVERSAMPLING)
    for index, action in enumerate(actions):
        scores = index * SCORES_PER_ACTION + np.array([ACTIVE_SCORE, PEAKED_SCORE])
        readout.biases[scores] -= config.thresholds.get(action, ScoreThresholds())
    return standardizer.unstandardize_readout(readout)


def _initialize_readout(input_count: int, hidden_count: int, output_count: int, rng: Generator) -> Readout:
    hidden_weights = rng.normal(0, input_count**-0.5, (input_count, hidden_count))
    weights = np.hstack([np.zeros((input_count, output_count)), hidden_weights])
    arrays = weights, np.zeros(output_count + hidden_count), rng.normal(0, 0.1, (hidden_count, output_count))
    return Readout(*(array.astype(np.float32) for array in arrays))


def _sample_dropout_masks(probability: float, column_count: int, rng: Generator) -> FloatArray:
    """Sample inverted dropout masks `[NOISE_POOL_SIZE, column_count]`."""
    return (rng.random((NOISE_POOL_SIZE, column_count)) >= probability) / np.float32(1 - probability)
