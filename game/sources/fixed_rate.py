"""The frame clock of a match that only puppets play."""

from game.frames import Frame, create_empty_joints
from recognizer.skeleton import RATE_HZ


class FixedRateSource:
    """A `FrameSource` of empty frames at 30 Hz, for puppets to fill."""

    finished = False

    def __init__(self) -> None:
        self._elapsed_s = 0.0
        self._frame_count = 0

    def poll_frames(self, elapsed_s: float) -> list[Frame]:
        self._elapsed_s += elapsed_s
        first_index, self._frame_count = self._frame_count, int(self._elapsed_s * RATE_HZ + 1e-6)
        return [Frame(index / RATE_HZ, create_empty_joints()) for index in range(first_index, self._frame_count)]
