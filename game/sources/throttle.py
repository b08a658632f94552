"""Real-time pacing for a match that has no window."""

from collections.abc import Sequence
from time import monotonic, sleep

from game.frames import Frame
from game.sources.base import FrameSource
from recognizer.skeleton import RATE_HZ


class ThrottledSource:
    """A `FrameSource` that sleeps so that `source` advances no faster than real time."""

    def __init__(self, source: FrameSource) -> None:
        self._source = source
        self._deadline_s = 0.0

    @property
    def finished(self) -> bool:
        return self._source.finished

    def poll_frames(self, elapsed_s: float) -> Sequence[Frame]:
        step_s = min(elapsed_s, 1 / RATE_HZ)
        self._deadline_s = max(self._deadline_s + step_s, monotonic())
        sleep(max(self._deadline_s - monotonic(), 0.0))
        return self._source.poll_frames(step_s)
