"""The frame source that maps a sensor's bodies to the two players."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from game.frames import PLAYER_COUNT, Body, Frame, SensorFrame, create_empty_joints
from game.sources.base import SelectiveSensor, Sensor
from game.sources.room import guidance
from game.sources.room.body_metrics import JointList
from game.sources.room.slots import SlotAssigner
from game.sources.room.track import BodyTrack
from game.sources.room.tracker import BodyTracker
from game.sources.room.tuning import IDENTITY_TUNING
from recognizer.skeleton import JOINT_COUNT, Hand, Joint

OUT_OF_PLAY_ADVICE = (guidance.TOO_FAR, guidance.MOVE_LEFT, guidance.MOVE_RIGHT)


class Person(NamedTuple):
    """A person in view, as the menu gestures need them.

    Attributes:
        body_id: The sensor's tracking id.
        player: The person's slot, or None for a bystander.
        pose: Joints `[25][3]` with swapped sides corrected, and NaN for each inferred joint except the shoulders,
            which a pointing hand often occludes.
    """

    body_id: int
    player: int | None
    pose: JointList


class Room:
    """A `FrameSource` that persists across menus and matches. Its frames contain players, never bystanders.

    A slot is a player index, 0 or 1.

    Args:
        sensor: The sensor to poll. The caller closes it.
        enabled_slots: The slots that people can join.

    Attributes:
        frame: The latest frame, or None before the first.
    """

    finished = False

    def __init__(self, sensor: Sensor, enabled_slots: Iterable[int] = (0, 1)) -> None:
        self.sensor = sensor
        self._selective_sensor = sensor if isinstance(sensor, SelectiveSensor) else None
        self.frame: Frame | None = None
        self._tracker = BodyTracker()
        self._assigner = SlotAssigner(self._tracker, tuple(enabled_slots))
        self._debouncers = [guidance.AdviceDebouncer() for _ in range(PLAYER_COUNT)]
        self._outage_s = 0.0

    @property
    def problem(self) -> str | None:
        """Why the sensor delivers no frames, or None."""
        return self.sensor.problem

    @property
    def enabled_slots(self) -> tuple[int, ...]:
        """The slots that people can join; the others belong to puppets.

        Disabling an occupied slot moves its player to a free slot, if there is one.
        """
        return self._assigner.enabled_slots

    @enabled_slots.setter
    def enabled_slots(self, slots: Iterable[int]) -> None:
        self._assigner.set_enabled_slots(tuple(slots))

    @property
    def bodies(self) -> tuple[Body, ...]:
        """Every person in view, including bystanders."""
        return () if self.problem else tuple(track.body for track in self._tracker.visible_tracks)

    @property
    def join_progress(self) -> dict[int, float]:
        """Progress of the join gesture in [0, 1], by body id, for each person without a slot."""
        tracks = () if self.problem else self._assigner.unassigned_tracks
        return {track.body.id: track.join_progress if track.has_moved else 0.0 for track in tracks}

    def list_people(self) -> list[Person]:
        """Return the players in view in slot order, then each bystander who has moved and is not walking."""
        if self.problem:
            return []
        assigner = self._assigner
        people = [_make_person(track, player) for player, track in sorted(assigner.player_tracks.items())]
        return people + [_make_person(track, None) for track in self._list_bystander_tracks()]

    def list_idle_players(self) -> list[int]:
        """Return the joined players who are absent, have left the play space, or have sat down since joining."""
        return [
            player
            for player, identity in sorted(self._assigner.identities.items())
            if not self.is_present(player)
            or self.get_advice(player) in OUT_OF_PLAY_ADVICE
            or (identity.track.is_sitting and not identity.joined_sitting)
        ]

    def find_blocked_body_id(self) -> int | None:
        """Return the id of a bystander who has raised a hand but can get no slot, if there is one."""
        tracks = () if self.problem else self._list_bystander_tracks()
        return next(
            (track.body.id for track in tracks if track.is_hand_raised and self._assigner.find_slot(track) is None),
            None,
        )

    def find_player(self, body_id: int) -> int | None:
        """Return the slot of the visible body `body_id`, or None if it has none."""
        return next((slot for slot, track in self._assigner.player_tracks.items() if track.body.id == body_id), None)

    def has_joined(self, player: int) -> bool:
        """Return whether the slot is occupied, even if its player is absent."""
        return player in self._assigner.identities

    def is_present(self, player: int) -> bool:
        """Return whether the sensor is working and has detected the player within `absence_timeout_s`."""
        identity = self._assigner.identities.get(player)
        return (
            identity is not None
            and not self.problem
            and self._tracker.now_s - identity.last_seen_s < IDENTITY_TUNING.absence_timeout_s
        )

    def needs_confirmation(self, player: int) -> bool:
        """Return whether someone has claimed the absent player's slot, and is neither confirmed nor rejected."""
        return self.has_joined(player) and not self._assigner.identities[player].is_confirmed

    def confirm_claim(self, player: int) -> None:
        """Accept the person who claimed the occupied slot."""
        self._assigner.identities[player].is_confirmed = True

    def reject_claim(self, player: int) -> None:
        """Remove the person who claimed the occupied slot, and wait for its player again."""
        self._assigner.identities[player].detach_track()

    def get_join_hand(self, player: int) -> Hand:
        """Return the hand that the player raised to join, or "right" for an empty slot."""
        return self._assigner.identities[player].join_hand if self.has_joined(player) else "right"

    def get_advice(self, player: int) -> str | None:
        """Return the `guidance` message to show to the player, or None."""
        return self._debouncers[player].advice if self.has_joined(player) and not self.problem else None

    def get_body_advice(self, body_id: int) -> str | None:
        """Return the `guidance` message for any visible body, without debouncing. The nearest two are kept apart."""
        tracks = sorted(self._tracker.visible_tracks, key=lambda track: track.position.z)
        track = next((track for track in tracks if track.body.id == body_id), None)
        return guidance.find_position_advice(track, tracks[:PLAYER_COUNT]) if track and not self.problem else None

    def join_nearest_person(self) -> int | None:
        """Join the nearest person who could get a slot by raising a hand, and return that slot, if there is one."""
        tracks = () if self.problem else self._assigner.unassigned_tracks
        for track in sorted(tracks, key=lambda track: track.position.z):
            if (slot := self._assigner.find_slot(track)) is not None:
                self._assigner.assign_slot(slot, track)
                return slot
        return None

    def release_slot(self, player: int) -> None:
        """Free the slot, so that anyone can join it."""
        self._assigner.identities.pop(player, None)

    def swap_slots(self) -> None:
        """Exchange the two slots, including whether each is enabled."""
        self._assigner.swap_slots()
        self._debouncers.reverse()

    def poll_frames(self, elapsed_s: float) -> list[Frame]:
        if self._selective_sensor:
            body_ids = frozenset(identity.track.body.id for identity in self._assigner.identities.values())
            self._selective_sensor.set_players(body_ids, len(self._assigner.player_tracks) < len(self.enabled_slots))
        sensor_frames = self.sensor.poll()
        if not sensor_frames:
            self._outage_s += elapsed_s
        return [self._process_frame(sensor_frame) for sensor_frame in sensor_frames]

    def _list_bystander_tracks(self) -> list[BodyTrack]:
        return [track for track in self._assigner.unassigned_tracks if track.has_moved and track.stationary_s]

    def _process_frame(self, sensor_frame: SensorFrame) -> Frame:
        self._tracker.process_frame(sensor_frame, self._outage_s)
        self._outage_s = 0.0
        self._assigner.update_assignments()
        for player, debouncer in enumerate(self._debouncers):
            debouncer.update_advice(self._find_advice(player), self._tracker.interval_s)
        joints, states = create_empty_joints(), np.zeros((PLAYER_COUNT, JOINT_COUNT), np.uint8)
        for player, track in self._assigner.player_tracks.items():
            joints[player], states[player] = track.body.joints, track.body.states
        self.frame = Frame(sensor_frame.time_s, joints, states, sensor_frame.floor)
        return self.frame

    def _find_advice(self, player: int) -> str | None:
        assigner = self._assigner
        tracks = assigner.player_tracks
        if player in tracks:
            return guidance.find_position_advice(tracks[player], tracks.values(), self._debouncers[player].advice)
        if not self.has_joined(player):
            return None
        claimable_slots = [
            assigner.find_slot(track)
            for track in assigner.unassigned_tracks
            if track.stationary_s >= IDENTITY_TUNING.min_stationary_s
        ]
        if player not in claimable_slots:
            return guidance.OUT_OF_VIEW
        return guidance.OWN_SIDE if len(assigner.absent_identities) > 1 else guidance.RAISE_HAND


def _make_person(track: BodyTrack, player: int | None) -> Person:
    pose = list(track.detection.tracked_pose)
    for shoulder in (Joint.ShoulderLeft, Joint.ShoulderRight):
        pose[shoulder] = track.detection.pose[shoulder]
    return Person(track.body.id, player, pose)
