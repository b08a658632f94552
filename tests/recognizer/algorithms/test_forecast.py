import numpy as np
import pytest

from recognizer.algorithms.forecast import estimate_ticks_until


def test_estimate_extrapolates_linear_history_to_target():
    assert estimate_ticks_until(10, np.array([1, 2, 3, 4])) == pytest.approx(6)


def test_doubling_slope_halves_estimate():
    assert estimate_ticks_until(10, np.array([-2, 0, 2, 4])) == pytest.approx(3)


@pytest.mark.parametrize(
    "history",
    [
        pytest.param([4, 4, 4], id="zero-slope"),
        pytest.param([4, 3, 2], id="negative-slope"),
        pytest.param([9, 11, 13], id="past-target"),
        pytest.param([0, 0.1, 0.2], id="beyond-horizon"),
        pytest.param([0, 4, 8], id="above-max-slope"),
    ],
)
def test_estimate_is_none_for_out_of_range_slope_or_time(history):
    assert estimate_ticks_until(10, np.array(history), max_slope=3) is None
