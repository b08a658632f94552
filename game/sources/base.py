"""The interfaces of everything that supplies skeletons."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from game.frames import Frame, SensorFrame
from game.match import Match
from game.simulation import SportT_contra
from recognizer.skeleton import FloatArray


class FrameSource(Protocol):
    """Supplies the two players' frames, whose timestamps drive the match clock."""

    @property
    def finished(self) -> bool:
        """Whether the last frame has been returned."""
        ...

    def poll_frames(self, elapsed_s: float) -> Sequence[Frame]:
        """Return every new frame without blocking. `elapsed_s` is the time since the previous call."""
        ...


class Sensor(Protocol):
    """A device that tracks bodies, as Kinect v2 joints on the Kinect's axes."""

    @property
    def problem(self) -> str | None:
        """Why no frames are arriving and how to fix it, worded for players; None while frames arrive."""
        ...

    def poll(self) -> Sequence[SensorFrame]:
        """Return every frame since the previous call, once each, without blocking."""
        ...

    def close(self) -> None:
        """Release the device."""
        ...


@runtime_checkable
class SelectiveSensor(Protocol):
    """Optional for a `Sensor` that can follow only a few people, and so needs to know who the players are."""

    def set_players(self, body_ids: frozenset[int], is_seeking_players: bool) -> None:
        """Give priority to the players' `body_ids`. Unless `is_seeking_players`, nobody else needs to be tracked."""
        ...


class Puppet(Protocol[SportT_contra]):
    """An animated skeleton that replaces a tracked player."""

    def generate_pose(self, match: Match[SportT_contra], player: int) -> FloatArray:
        """Advance by one 30 Hz frame, and return joints `[25, 3]` in metres as a level sensor would report them."""
        ...
