"""Scalar clamping and linear interpolation."""

from collections.abc import Sequence


def clamp_value(value: float, lower: float = 0.0, upper: float = 1.0) -> float:
    """Limit `value` to [`lower`, `upper`]."""
    return lower if value < lower else upper if value > upper else value


def lerp_bounds(bounds: Sequence[float], fraction: float) -> float:
    """Map `fraction` from [0, 1] to the two `bounds`, without clamping."""
    return bounds[0] + (bounds[1] - bounds[0]) * fraction


def inverse_lerp(value: float, bounds: Sequence[float]) -> float:
    """Map `value` from the two `bounds` to [0, 1], clamping the result."""
    return clamp_value((value - bounds[0]) / (bounds[1] - bounds[0] or 1e-9))
