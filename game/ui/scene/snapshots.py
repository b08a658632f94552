"""A buffer of recent match states, for interpolation between frames and for slow-motion replay."""

from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Sequence
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

from game.simulation import Cue
from game.ui.scene.character.rig import blend_postures
from recognizer.skeleton import FloatArray

RETENTION_S = 20.0  # longer than a knockdown and its count

CueT = TypeVar("CueT", bound=Cue)

_get_time_s = attrgetter("time_s")


class Snapshot(NamedTuple):
    """The drawable state of a match at one time.

    Attributes:
        time_s: Time on the match clock.
        postures: Each player's bone directions `[2, 14, 3]`.
        positions: Each player's world position `[2, 3]`.
        ball: World position `[3]` of the ball, if one is in play.
    """

    time_s: float
    postures: FloatArray
    positions: FloatArray
    ball: FloatArray | None = None


class SnapshotBuffer:
    """The snapshots of the last `RETENTION_S` seconds, and queries by time over a match's cues.

    Args:
        cues: The sport's cues in time order. The sport may keep appending to this sequence.
        initial_snapshot: The first snapshot; the buffer is never empty.
    """

    def __init__(self, cues: Sequence[Cue], initial_snapshot: Snapshot) -> None:
        self._cues = cues
        self._snapshots = deque([initial_snapshot])
        self._cues_by_type: defaultdict[type, list[Any]] = defaultdict(list)
        self._indexed_cue_count = 0

    @property
    def start_s(self) -> float:
        """The time of the oldest snapshot."""
        return self._snapshots[0].time_s

    @property
    def end_s(self) -> float:
        """The time of the newest snapshot."""
        return self._snapshots[-1].time_s

    def add_snapshot(self, snapshot: Snapshot) -> None:
        """Append `snapshot`, which must be later than `end_s`, and evict expired snapshots."""
        self._snapshots.append(snapshot)
        while self._snapshots[1].time_s < snapshot.time_s - RETENTION_S:
            self._snapshots.popleft()

    def interpolate_snapshot(self, time_s: float) -> Snapshot:
        """Return the state at `time_s`, or the nearest snapshot if `time_s` is outside the buffer."""
        snapshots = self._snapshots
        index = bisect_right(snapshots, time_s, key=_get_time_s)
        before, after = snapshots[max(index - 1, 0)], snapshots[min(index, len(snapshots) - 1)]
        if before is after:
            return before
        fraction = (time_s - before.time_s) / (after.time_s - before.time_s)
        ball = before.ball
        if before.ball is not None and after.ball is not None:
            ball = before.ball + (after.ball - before.ball) * fraction
        positions = before.positions + (after.positions - before.positions) * fraction
        return Snapshot(time_s, blend_postures(before.postures, after.postures, fraction), positions, ball)

    def find_recent_cues(
        self, cue_type: type[CueT], time_s: float, max_age_s: float, lookahead_s: float = 0.0
    ) -> list[tuple[CueT, float]]:
        """Return the instances of `cue_type` in `(time_s - max_age_s, time_s + lookahead_s]`, oldest first.

        Each is paired with its age at `time_s` in seconds, which is negative for a cue after `time_s`.
        """
        start = bisect_right(self._cues, time_s - max_age_s, key=_get_time_s)
        stop = bisect_right(self._cues, time_s + lookahead_s, key=_get_time_s)
        return [(cue, time_s - cue.time_s) for cue in self._cues[start:stop] if isinstance(cue, cue_type)]

    def find_latest_cue(self, time_s: float, *cue_types: type[CueT], player: int | None = None) -> CueT | None:
        """Return the latest instance of any of `cue_types` up to `time_s`, restricted to `player` if one is given."""
        self._index_new_cues()
        candidates = []
        for cue_type in cue_types:
            for cue in reversed(self._cues_by_type[cue_type]):
                if cue.time_s <= time_s and player in (None, cue.player):
                    candidates.append(cue)
                    break
        return max(candidates, key=_get_time_s, default=None)

    def _index_new_cues(self) -> None:
        for cue in self._cues[self._indexed_cue_count :]:
            for cue_type in type(cue).__mro__:
                self._cues_by_type[cue_type].append(cue)
        self._indexed_cue_count = len(self._cues)
