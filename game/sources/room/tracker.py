"""Frame-to-frame association of bodies with tracks."""

import math
from collections.abc import Sequence

from game.frames import MAX_FRAME_GAP_S, SensorFrame
from game.sources.room.track import BodyDetection, BodyTrack
from game.sources.room.tuning import ASSOCIATION_TUNING
from recognizer.skeleton import RATE_HZ


class BodyTracker:
    """Tracks every body that a sensor reports.

    Attributes:
        now_s: Tracker time, which advances with the frames, and by `max_outage_s` after a longer outage.
        interval_s: Tracker time between the last two frames.
        visible_tracks: The tracks in the latest frame that are classified as people.
    """

    def __init__(self) -> None:
        self.now_s = 0.0
        self.interval_s = 1 / RATE_HZ
        self.visible_tracks: list[BodyTrack] = []
        self._tracks: list[BodyTrack] = []
        self._last_timestamp_s = math.nan

    def process_frame(self, frame: SensorFrame, outage_s: float = 0.0) -> None:
        """Extend or create a track for each body in `frame`.

        Args:
            frame: The next frame.
            outage_s: Wall-clock time without frames before it. Timestamps omit this if the sensor's clock restarts.
        """
        interval_s, self._last_timestamp_s = frame.time_s - self._last_timestamp_s, frame.time_s
        if max(outage_s, interval_s) > ASSOCIATION_TUNING.max_outage_s:
            self.now_s += ASSOCIATION_TUNING.max_outage_s  # Longer than every timeout, so all players become absent.
        if not 0 < interval_s <= MAX_FRAME_GAP_S:
            interval_s = 1 / RATE_HZ
            self._tracks = []  # A restarted sensor can reuse ids for other people.
        self._tracks = [
            track for track in self._tracks if self.now_s - track.last_seen_s < ASSOCIATION_TUNING.track_timeout_s
        ]
        detections = [BodyDetection.from_body(body) for body in frame.bodies]
        matched_tracks = self._match_detections(detections)
        self.interval_s = interval_s
        self.now_s += interval_s
        self.visible_tracks = []
        for index, detection in enumerate(detections):
            track = matched_tracks.get(index) or self._create_track(detection, frame)
            track.add_detection(detection, self.now_s, interval_s)
            if track.is_person:
                self.visible_tracks.append(track)

    def _create_track(self, detection: BodyDetection, frame: SensorFrame) -> BodyTrack:
        self._tracks.append(BodyTrack(detection, self.now_s, frame.camera_view))
        return self._tracks[-1]

    def _match_detections(self, detections: Sequence[BodyDetection]) -> dict[int, BodyTrack]:
        """Map detection indices to existing tracks, greedily in order of increasing cost."""
        candidates = [
            (cost_m, index, track)
            for index, detection in enumerate(detections)
            for track in self._tracks
            if (cost_m := self._compute_match_cost_m(track, detection)) < math.inf
        ]
        matched_tracks: dict[int, BodyTrack] = {}
        for _, index, track in sorted(candidates, key=lambda candidate: candidate[0]):
            if index not in matched_tracks and track not in matched_tracks.values():
                matched_tracks[index] = track
        return matched_tracks

    def _compute_match_cost_m(self, track: BodyTrack, detection: BodyDetection) -> float:
        """Return the cost of continuing `track` with `detection`, or infinity if they cannot match.

        Position outweighs the id: the sensor renews and swaps ids, but a person's position is continuous.
        """
        tuning = ASSOCIATION_TUNING
        distance_m, gap_s = math.dist(track.position, detection.position), self.now_s - track.last_seen_s
        if track.body.id != detection.body.id:
            is_near = gap_s < tuning.id_change_timeout_s and distance_m < tuning.id_change_radius_m
            return distance_m + tuning.id_change_radius_m if is_near else math.inf
        if math.isnan(distance_m):
            return tuning.max_jump_m
        return distance_m if distance_m < tuning.max_jump_m + tuning.max_speed_m_per_s * gap_s else math.inf
