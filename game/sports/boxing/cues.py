"""The events that a boxing match reports to its presentation, besides `FinishCue`."""

from dataclasses import dataclass

from game.simulation import Cue
from game.sports.boxing.punch import Punch, PunchResult


@dataclass(frozen=True, kw_only=True)
class BellCue(Cue):
    """A round has started or ended."""


@dataclass(frozen=True, kw_only=True)
class PunchCue(Cue):
    """`player` has thrown a punch. `strength` is the damage that it did, or would have done."""

    player: int
    punch: Punch
    result: PunchResult


@dataclass(frozen=True, kw_only=True)
class KnockdownCue(Cue):
    """`player` has been knocked down."""


@dataclass(frozen=True, kw_only=True)
class CountCue(Cue):
    """The referee's count over `player` has reached `count`."""

    count: int


@dataclass(frozen=True, kw_only=True)
class RiseCue(Cue):
    """`player` has risen from a knockdown."""


@dataclass(frozen=True, kw_only=True)
class KnockoutCue(Cue):
    """`player` has lost by KO or TKO."""


@dataclass(frozen=True, kw_only=True)
class TiredCue(Cue):
    """`player` has become tired."""
