"""Continuity of a player across tracks. Body dimensions can cast doubt on a track, but never assign one."""

import math
from collections.abc import Sequence

from game.sources.room.body_metrics import BodyDimensions, FloorVector, compute_nan_median
from game.sources.room.track import BodyTrack
from game.sources.room.tuning import IDENTITY_TUNING
from recognizer.skeleton import Hand


class PlayerIdentity:
    """A player who has joined, persisting across any number of tracks.

    Args:
        track: The track that joined.
        now_s: Current tracker time.
        previous: The absent player whose slot `track` claims, if any.

    Attributes:
        track: The player's most recent track.
        is_detached: Whether `track` is in doubt, so that only a raised hand can claim the slot.
        is_confirmed: False from a claim until the claimant is accepted as the previous player.
        last_seen_s: Tracker time of the player's latest detection.
        join_hand: The hand that the player raised to join.
        joined_sitting: Whether the player was seated when joining.
        dimensions: Running mean of the player's body dimensions.
        rest_position: Where the player was last stationary.
        co_visible_durations_s: Time for which each other track was visible with the player, most recent last.
        crossing_times_s: When each other track was last close enough for the sensor to swap their skeletons.
    """

    def __init__(self, track: BodyTrack, now_s: float, previous: "PlayerIdentity | None" = None) -> None:
        self.track = track
        self.is_detached = False
        self.is_confirmed = previous is None
        self.last_seen_s = now_s
        self.join_hand: Hand = previous.join_hand if previous else track.last_raised_hand
        self.joined_sitting = track.is_sitting
        self.dimensions = track.dimensions
        self.rest_position = track.position
        self.co_visible_durations_s: dict[BodyTrack, float] = {}
        self.crossing_times_s: dict[BodyTrack, float] = {}
        self._last_sample_s = now_s
        self._sample_count = 1

    def assign_track(self, track: BodyTrack, now_s: float) -> None:
        """Make `track` the player's current track."""
        self.track, self.last_seen_s = track, now_s

    def detach_track(self) -> None:
        """Make the player absent immediately, and let anyone claim the slot."""
        self.is_detached = self.is_confirmed = True
        self.last_seen_s = -math.inf
        self.co_visible_durations_s, self.crossing_times_s = {}, {}

    def observe_frame(self, visible_tracks: Sequence[BodyTrack], now_s: float, interval_s: float) -> None:
        """Update the identity from a frame in which the player is visible.

        Args:
            visible_tracks: All tracks in the frame, including the player's.
            now_s: Tracker time of the frame.
            interval_s: Time since the previous frame.
        """
        self.last_seen_s = now_s
        if self.track.stationary_s:
            self.rest_position = self.track.position
        for other in visible_tracks:
            if other is not self.track:
                self.co_visible_durations_s[other] = self.co_visible_durations_s.pop(other, 0.0) + interval_s
                if math.dist(other.position, self.track.position) < IDENTITY_TUNING.crossing_radius_m:
                    self.crossing_times_s[other] = now_s
        while len(self.co_visible_durations_s) > IDENTITY_TUNING.max_co_visible_tracks:
            del self.co_visible_durations_s[next(iter(self.co_visible_durations_s))]
        self.crossing_times_s = {
            track: time_s
            for track, time_s in self.crossing_times_s.items()
            if now_s - time_s < IDENTITY_TUNING.crossing_timeout_s
        }
        if now_s - self._last_sample_s >= IDENTITY_TUNING.sample_interval_s and not self.crossing_times_s:
            self._last_sample_s = now_s
            self._sample_dimensions()

    def compute_difference(self, track: BodyTrack) -> float:
        """Return the relative difference between the body dimensions of the player and `track`, or NaN."""
        return self.dimensions.compute_difference(track.dimensions)

    def is_ruled_out(self, track: BodyTrack) -> bool:
        """Return whether `track` was visible together with the player for too long to be the same person."""
        return self.co_visible_durations_s.get(track, 0.0) >= IDENTITY_TUNING.min_co_visible_s

    def is_reacquisition(self, track: BodyTrack) -> bool:
        """Return whether `track` appeared where and when the player's track was lost, and has no other dimensions."""
        lost_track, gap_s = self.track, max(track.first_seen_s - self.last_seen_s, 0.0)
        if gap_s >= IDENTITY_TUNING.reacquire_timeout_s or self.is_ruled_out(track):
            return False
        radius_m = IDENTITY_TUNING.reacquire_radius_m
        if math.dist(lost_track.position, self.rest_position) < radius_m:
            expected_positions = [lost_track.position, self.rest_position]
        elif self._is_in_play_area(lost_track.position):
            x, z = lost_track.position
            expected_positions = [FloorVector(x + lost_track.velocity.x * gap_s, z + lost_track.velocity.z * gap_s)]
        else:  # The player walked away, so a track that appears there can be someone who walks in.
            return False
        # An outlier can start a second track of the same body, whose first position is then wrong.
        has_same_id = track.body.id == lost_track.body.id
        is_recent = track.last_seen_s - self.last_seen_s < IDENTITY_TUNING.absence_timeout_s
        start_position = track.position if has_same_id and is_recent else track.first_position
        return (
            any(math.dist(start_position, position) < radius_m for position in expected_positions)
            and (track.stationary_s > 0 or has_same_id)
            and not self.compute_difference(track) > IDENTITY_TUNING.max_reacquire_difference
        )

    def is_on_same_side(self, track: BodyTrack) -> bool:
        """Return whether `track` is near the rest position, or on the same side of the sensor."""
        is_near = math.dist(track.position, self.rest_position) < IDENTITY_TUNING.play_radius_m
        return is_near or track.position.x * self.rest_position.x > 0

    def _is_in_play_area(self, position: FloorVector) -> bool:
        """Return whether `position` is near the line from the rest position to its mirror image."""
        x_offset_m = max(abs(position.x) - abs(self.rest_position.x), 0.0)
        return math.hypot(x_offset_m, position.z - self.rest_position.z) < IDENTITY_TUNING.play_radius_m

    def _sample_dimensions(self) -> None:
        """Update the running mean. One sample is unreliable, because the sensor's bone lengths vary with the pose."""
        self._sample_count = min(self._sample_count + 1, IDENTITY_TUNING.max_sample_count)

        def update_mean(mean: float, sample: float) -> float:
            if math.isnan(mean + sample):
                return compute_nan_median((mean, sample))
            return mean + (sample - mean) / self._sample_count

        self.dimensions = BodyDimensions(*map(update_mean, self.dimensions, self.track.dimensions))
