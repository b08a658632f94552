"""Prediction of the time of an action's peak (thesis 4.3.2.3)."""

from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np

from recognizer.skeleton import FloatArray

MAX_FORECAST_TICKS = 20  # a longer extrapolation has too small a slope to be reliable


class Forecast(NamedTuple):
    """A prediction that `action` will peak `ahead_s` seconds after the latest frame."""

    action: str
    ahead_s: float


@runtime_checkable
class Forecaster(Protocol):
    """An action stream that can predict peaks."""

    def forecast_peak(self) -> Forecast | None:
        """Return the predicted next peak, or None if no action is approaching its peak."""
        ...


def estimate_ticks_until(target: float, history: FloatArray, max_slope: float = np.inf) -> float | None:
    """Extrapolate the least-squares line through `history` to `target` (equation 4-11).

    Args:
        target: The value to reach.
        history: One value per tick, oldest first. At least 2 are required.
        max_slope: The largest accepted increase per tick.

    Returns:
        The number of ticks after the last value, or None if the slope is outside `(0, max_slope]` or the result is
        outside `[0, MAX_FORECAST_TICKS]`.
    """
    ticks = np.arange(len(history)) - (len(history) - 1) / 2
    slope = float(ticks @ history / (ticks @ ticks))
    remaining = target - (float(np.mean(history)) + slope * ticks[-1])
    return remaining / slope if 0 < slope <= max_slope and 0 <= remaining <= slope * MAX_FORECAST_TICKS else None
