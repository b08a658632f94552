"""Reaction time for computer players."""

from collections import deque
from typing import Generic, TypeVar

from recognizer.skeleton import RATE_HZ

T = TypeVar("T")


class DelayBuffer(Generic[T]):
    """Delays a 30 Hz sequence of samples by `delay_s` seconds."""

    def __init__(self, delay_s: float) -> None:
        self._samples: deque[T] = deque(maxlen=round(delay_s * RATE_HZ) + 1)

    def push_sample(self, sample: T) -> T:
        """Append `sample`, and return the sample from `delay_s` ago, or the oldest until there is one."""
        self._samples.append(sample)
        return self._samples[0]
