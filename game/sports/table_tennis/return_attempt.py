"""The receiver's strokes at one ball."""

from collections.abc import Callable, Iterable

from game.sports.table_tennis.cues import MissReason
from recognizer.events import Segment


class ReturnAttempt:
    """Finds the first of the receiver's strokes that meets the ball.

    The rules report a rally when any stroke starts, but contact is at a stroke's peak. A stroke that cannot meet the
    ball does not end the point while there is time for another, so a wind-up recognized as a stroke costs nothing.

    Args:
        first_stroke: The counter-action that the rules reported.
        deadline_s: The last time at which a stroke may start, on the match clock.

    Attributes:
        miss_reason: Why the latest stroke failed.
    """

    def __init__(self, first_stroke: Segment, deadline_s: float) -> None:
        self.miss_reason = MissReason.NO_STROKE
        self._player = first_stroke.player
        self._deadline_s = deadline_s
        self._is_checked = {first_stroke: False}

    def find_contact(
        self, active_segments: Iterable[Segment], find_miss_reason: Callable[[Segment], MissReason | None]
    ) -> Segment | None:
        """Return the first peaked stroke for which `find_miss_reason` returns None. Each is checked once."""
        for segment in active_segments:
            if segment.player == self._player and segment.start_s <= self._deadline_s:
                self._is_checked.setdefault(segment, False)
        for segment, is_checked in self._is_checked.items():
            if not is_checked and segment.peak_s is not None:
                self._is_checked[segment] = True
                if not (reason := find_miss_reason(segment)):
                    return segment
                self.miss_reason = reason
        return None

    def has_failed(self, time_s: float) -> bool:
        """Return whether the deadline has passed and every stroke has been checked."""
        return time_s >= self._deadline_s and all(self._is_checked.values())
