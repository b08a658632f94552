"""Player tracking: `tracker` follows bodies, `slots` assigns them to players, and `guidance` gives position advice."""

from game.sources.room.room import Person, Room

__all__ = ["Person", "Room"]
