"""Tracking of player slots between matches."""

from game.frames import PLAYER_COUNT
from game.sources.room import Room
from game.ui.input.gestures import DwellTimer

JOIN_REQUEST_S = 1.2


class SlotMonitor:
    """Reports slot changes, and releases an idle player's slot when someone who can get no slot raises a hand."""

    def __init__(self, room: Room) -> None:
        self._room = room
        self._occupancy = [False] * PLAYER_COUNT
        self._join_timer: DwellTimer[int] = DwellTimer(JOIN_REQUEST_S)

    def swap_slots(self) -> None:
        """Swap the room's slots without reporting that as a change."""
        self._room.swap_slots()
        self._occupancy.reverse()

    def poll_changes(self, elapsed_s: float, can_release: bool) -> list[int]:
        """Return the indices of the slots that were taken or released since the previous call.

        Args:
            elapsed_s: Time since the previous call.
            can_release: Whether an idle player's slot may be released for another person.
        """
        room, players = self._room, range(PLAYER_COUNT)
        idle_players = room.list_idle_players() if can_release else []
        if self._join_timer.advance_time(room.find_blocked_body_id() if idle_players else None, elapsed_s):
            room.release_slot(min(idle_players, key=room.is_present))
        previous_occupancy, self._occupancy = self._occupancy, [room.has_joined(player) for player in players]
        return [player for player in players if previous_occupancy[player] != self._occupancy[player]]
