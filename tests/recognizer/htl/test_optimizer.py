import numpy as np
import pytest

from recognizer.htl.optimizer import Standardizer, compute_gradients
from recognizer.htl.readout import Readout
from recognizer.htl.targets import UNKNOWN_TARGET

RNG = np.random.default_rng(0)
READOUT = Readout(RNG.normal(size=(4, 5)), RNG.normal(size=5), RNG.normal(size=(3, 2)))
INPUTS, TARGETS = RNG.normal(size=(9, 4)), RNG.choice([UNKNOWN_TARGET, 0, 1], (9, 2))


def compute_loss():
    scores = READOUT.compute_scores(INPUTS)
    return ((np.logaddexp(0, scores) - TARGETS * scores) * (TARGETS != UNKNOWN_TARGET)).sum() / len(scores)


def test_gradients_match_finite_differences():
    for array, gradient in zip(READOUT, compute_gradients(READOUT, INPUTS, TARGETS), strict=True):
        for index in np.ndindex(array.shape):
            previous_loss = compute_loss()
            array[index] += 1e-6
            assert (compute_loss() - previous_loss) / 1e-6 == pytest.approx(gradient[index], abs=1e-4)


def test_standardizer_preserves_scores_in_both_directions():
    standardizer = Standardizer.from_inputs(INPUTS)
    expected = READOUT.compute_scores(INPUTS)
    standardized = standardizer.standardize_readout(READOUT)
    z_scores = standardizer.standardize_inputs(INPUTS)
    np.testing.assert_allclose(standardized.compute_scores(z_scores), expected, atol=1e-4)
    restored = standardizer.unstandardize_readout(standardized)
    np.testing.assert_allclose(restored.compute_scores(INPUTS), expected, atol=1e-4)
