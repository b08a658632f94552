"""Position advice for players. docs/kinect.md explains each message."""

import math
from collections.abc import Iterable

from game.sources.room.track import BodyTrack
from game.sources.room.tuning import GUIDANCE_TUNING
from recognizer.skeleton import Joint

TOO_CLOSE = "Move apart: you could hit each other"
TOO_NEAR = "Step back"
TOO_FAR = "Come closer"
MOVE_LEFT = "Move to your left"
MOVE_RIGHT = "Move to your right"
HEAD_CUT_OFF = "Step back, or tilt the sensor up"
OUT_OF_VIEW = "Come back into view"
RAISE_HAND = "Raise a hand to carry on"
OWN_SIDE = "Go to your own side and raise a hand"

# Half extents of the field of view per meter of depth.
VIEW_HALF_WIDTH, VIEW_HALF_HEIGHT = (
    math.tan(math.radians(degrees / 2)) for degrees in GUIDANCE_TUNING.field_of_view_degrees
)


def find_position_advice(
    track: BodyTrack, player_tracks: Iterable[BodyTrack], current_advice: str | None = None
) -> str | None:
    """Return the advice for the highest-priority limit that `track` violates, or None.

    Args:
        track: The player to advise.
        player_tracks: Players to keep a distance from. May include `track`.
        current_advice: The advice on screen, whose limit is tightened by `hysteresis_m`.
    """
    x, z = track.position
    _, head_y, head_z = track.body.joints[Joint.Head].tolist()
    separation_m = min(
        (math.dist(track.position, other.position) for other in player_tracks if other is not track), default=math.inf
    )
    tuning = GUIDANCE_TUNING
    half_width, half_height = track.camera_view or (VIEW_HALF_WIDTH, VIEW_HALF_HEIGHT)
    if track.camera_view:
        (min_distance_m, max_distance_m), edge_margin_m = tuning.camera_distance_range_m, tuning.camera_edge_margin_m
    else:
        min_distance_m, max_distance_m = tuning.min_distance_m, tuning.max_distance_m
        edge_margin_m = tuning.edge_margin_m
    max_offset_m = z * half_width - edge_margin_m
    margins_m = {
        TOO_CLOSE: separation_m - tuning.min_separation_m,
        TOO_NEAR: z - min_distance_m,
        TOO_FAR: max_distance_m - z,
        MOVE_LEFT: max_offset_m - x,
        MOVE_RIGHT: max_offset_m + x,
        HEAD_CUT_OFF: head_z * half_height - head_y,
    }
    for advice, margin_m in margins_m.items():
        if margin_m < (tuning.hysteresis_m if advice == current_advice else 0):
            return advice
    return None


class AdviceDebouncer:
    """Delays changes of advice, so that each message stays on screen long enough to read.

    Attributes:
        advice: The message to show, or None.
    """

    def __init__(self) -> None:
        self.advice: str | None = None
        self._stale_s = 0.0

    def update_advice(self, advice: str | None, interval_s: float) -> None:
        """Adopt `advice` once the input has differed from the shown message for `debounce_s`."""
        self._stale_s = 0.0 if advice == self.advice else self._stale_s + interval_s
        if self._stale_s >= GUIDANCE_TUNING.debounce_s:
            self.advice, self._stale_s = advice, 0.0
