"""Assignment of tracks to player slots."""

import math

from game.frames import PLAYER_COUNT
from game.sources.room.identity import PlayerIdentity
from game.sources.room.track import BodyTrack
from game.sources.room.tracker import BodyTracker
from game.sources.room.tuning import IDENTITY_TUNING


class SlotAssigner:
    """Assigns a free slot, or an absent player's slot, to a person who raises a hand.

    Without that gesture, a slot passes only to a track that continues the player's own after a brief dropout.

    Args:
        tracker: The source of tracks.
        enabled_slots: The slots that people can join.

    Attributes:
        identities: The player in each occupied slot.
    """

    def __init__(self, tracker: BodyTracker, enabled_slots: tuple[int, ...]) -> None:
        self.enabled_slots = enabled_slots
        self.identities: dict[int, PlayerIdentity] = {}
        self._tracker = tracker

    @property
    def player_tracks(self) -> dict[int, BodyTrack]:
        """The tracks of the players in the latest frame, by slot."""
        visible_tracks = self._tracker.visible_tracks
        return {
            slot: identity.track
            for slot, identity in self.identities.items()
            if identity.track in visible_tracks and not identity.is_detached
        }

    @property
    def absent_identities(self) -> dict[int, PlayerIdentity]:
        """The players missing from the latest frame, by slot."""
        player_tracks = self.player_tracks
        return {slot: identity for slot, identity in self.identities.items() if slot not in player_tracks}

    @property
    def unassigned_tracks(self) -> list[BodyTrack]:
        """The visible tracks that have no slot."""
        player_tracks = self.player_tracks.values()
        return [track for track in self._tracker.visible_tracks if track not in player_tracks]

    def set_enabled_slots(self, slots: tuple[int, ...]) -> None:
        """Enable only `slots`. A player in a disabled slot moves to a free one, or is removed if there is none."""
        self.enabled_slots = slots
        displaced = [self.identities.pop(slot) for slot in list(self.identities) if slot not in slots]
        self.identities.update(zip(self._list_free_slots(), displaced, strict=False))

    def swap_slots(self) -> None:
        """Exchange the two slots, including whether each is enabled."""
        self.enabled_slots = tuple(sorted(PLAYER_COUNT - 1 - slot for slot in self.enabled_slots))
        self.identities = {PLAYER_COUNT - 1 - slot: identity for slot, identity in self.identities.items()}

    def update_assignments(self) -> None:
        """Process the tracker's latest frame."""
        tracker = self._tracker
        for slot in self.player_tracks:
            self._detach_swapped_tracks(self.identities[slot])
        for slot in self.player_tracks:
            self.identities[slot].observe_frame(tracker.visible_tracks, tracker.now_s, tracker.interval_s)
        self._reacquire_players()
        for track in tracker.visible_tracks:
            if track.join_progress:
                self._handle_join_gesture(track)

    def find_slot(self, track: BodyTrack) -> int | None:
        """Return the slot that an unassigned `track` would get by raising a hand, or None.

        If it matches several absent players, the one with the nearest rest position is chosen. A free slot
        is preferred to that of a player who stood on the other side.
        """
        free_slots = self._list_free_slots()
        matches = [
            (math.dist(identity.rest_position, track.position), slot)
            for slot, identity in self.absent_identities.items()
            if not identity.is_ruled_out(track) and (not free_slots or identity.is_on_same_side(track))
        ]
        if matches:
            return min(matches)[1]
        if not free_slots:
            return None
        return free_slots[0] if track.position.x < 0 else free_slots[-1]  # The display is mirrored; slot 0 is left.

    def assign_slot(self, slot: int, track: BodyTrack) -> None:
        """Give `slot` to `track`, as a new player or as a claim to the absent one."""
        track.join_progress = 0.0
        self.identities[slot] = PlayerIdentity(track, self._tracker.now_s, self.identities.get(slot))

    def _list_free_slots(self) -> list[int]:
        return [slot for slot in sorted(self.enabled_slots) if slot not in self.identities]

    def _handle_join_gesture(self, track: BodyTrack) -> None:
        slot = self.find_slot(track) if track in self.unassigned_tracks else None
        if slot is None:
            track.join_progress = 0.0
        elif track.join_progress == 1 and track.has_moved:
            self.assign_slot(slot, track)

    def _reacquire_players(self) -> None:
        """Reassign each absent player who matches exactly one track, if that track matches no other player."""
        matches = [
            (identity, track)
            for identity in self.absent_identities.values()
            for track in self.unassigned_tracks
            if identity.is_reacquisition(track)
        ]
        for identity, track in matches:
            if sum(other is identity or other_track is track for other, other_track in matches) == 1:
                identity.assign_track(track, self._tracker.now_s)

    def _detach_swapped_tracks(self, identity: PlayerIdentity) -> None:
        """Require raised hands if dimensions suggest that the sensor swapped the player with a person who crossed."""
        for other_track in identity.crossing_times_s:
            if (
                other_track in self._tracker.visible_tracks
                and identity.compute_difference(identity.track) > IDENTITY_TUNING.min_swap_difference
                and identity.compute_difference(other_track) < IDENTITY_TUNING.max_swap_match_difference
            ):
                for player in self.identities.values():
                    if player.track in (identity.track, other_track):
                        player.detach_track()
                return
