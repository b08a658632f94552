"""The events that a table-tennis match reports to its presentation, besides `FinishCue`."""

from dataclasses import dataclass
from enum import StrEnum

from game.simulation import Cue
from game.sports.table_tennis.state import Point3D
from recognizer.skeleton import Hand


class ShotStyle(StrEnum):
    """How the ball was hit."""

    FLAT = "flat"
    TOPSPIN = "topspin"
    BACKSPIN = "backspin"
    SMASH = "smash"


class MissReason(StrEnum):
    """Why a player lost a point. The values are shown on screen."""

    OUT = "out"
    NET = "in the net"
    SHORT = "too short"
    EARLY = "too early"
    OUT_OF_REACH = "out of reach"
    WRONG_SIDE = "wrong side"
    NO_STROKE = "missed"


@dataclass(frozen=True, kw_only=True)
class BallCue(Cue):
    """An event at the ball's `position`."""

    player: int
    position: Point3D


@dataclass(frozen=True, kw_only=True)
class TossCue(BallCue):
    """`player` has tossed the ball to serve."""


@dataclass(frozen=True, kw_only=True)
class StrokeCue(BallCue):
    """`player` has hit the ball. `stroke` is forehand, backhand or serve, and `strength` is the pace."""

    stroke: str
    style: ShotStyle


@dataclass(frozen=True, kw_only=True)
class BounceCue(BallCue):
    """The ball that `player` hit has bounced on the table."""


@dataclass(frozen=True, kw_only=True)
class NetCue(BallCue):
    """The ball that `player` hit has struck the net."""


@dataclass(frozen=True, kw_only=True)
class MissCue(BallCue):
    """`player` has lost the point."""

    reason: MissReason


@dataclass(frozen=True, kw_only=True)
class PointCue(BallCue):
    """`player` has won the point."""


@dataclass(frozen=True, kw_only=True)
class PickupCue(Cue):
    """`player` has moved the paddle to `hand`."""

    hand: Hand
