"""The interface between a match and a sport's simulation."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from typing_extensions import TypeVar

from recognizer.events import FrameEvents, Segment
from recognizer.rule_engine import RuleEngine
from recognizer.rules import RuleSet
from recognizer.skeleton import FloatArray, Hand

MISSING_HAND_TIMEOUT_S = 5.0  # longer than the body hides a hand


class Tick(NamedTuple):
    """The recognizer's output for one frame of play.

    Attributes:
        time_s: The match clock, which starts at 0 and stops during a pause.
        poses: Each player's cleaned and levelled joints `[25, 3]` in metres; NaN while tracking is lost.
        hands: Each player's playing hand.
        news: The segments and interactions that this frame announced.
        active_segments: The segments that have started and not ended, by player and action.
        rule_engine: For a sport with `gives_windows`, which calls `expect_counter` itself.
        set_hand: Changes a player's playing hand.
        missing_hands: Each player's hands that the sensor has not tracked for `MISSING_HAND_TIMEOUT_S`. `poses` has
            only an estimate of them.
    """

    time_s: float
    poses: Sequence[FloatArray]
    hands: Sequence[Hand]
    news: FrameEvents
    active_segments: Mapping[tuple[int, str], Segment]
    rule_engine: RuleEngine
    set_hand: Callable[[int, Hand], None]
    missing_hands: Sequence[Collection[Hand]] = ((), ())


@dataclass(frozen=True, kw_only=True)
class Cue:
    """An event for the presentation to draw and play. Each sport defines its own subclasses.

    Attributes:
        time_s: When it happened, on the match clock.
        player: The player that it concerns, if any.
        strength: Its intensity, from 0 to 1.
    """

    time_s: float
    player: int | None = None
    strength: float = 1.0


@dataclass(frozen=True, kw_only=True)
class FinishCue(Cue):
    """The match has finished. `player` is the winner, or None for a draw."""


class Sport(Protocol):
    """A deterministic simulation: a function of its ticks, tuning and seed. It imports no pygame.

    Code that needs a sport's own state takes a `Match` of the concrete class, such as `Match[Boxing]`.
    """

    @property
    def rules(self) -> RuleSet:
        """The interaction rules that the match applies."""
        ...

    @property
    def gives_windows(self) -> bool:
        """True if the sport calls `RuleEngine.expect_counter` itself; False if the rules' own window applies."""
        ...

    @property
    def cues(self) -> Sequence[Cue]:
        """Every cue so far, in time order. It is one list that grows."""
        ...

    @property
    def score(self) -> Sequence[int]:
        """Each player's score."""
        ...

    @property
    def finished(self) -> bool:
        """Whether the result is final."""
        ...

    @property
    def winner(self) -> int | None:
        """The winner's index; None for a draw or an unfinished match."""
        ...

    def update(self, tick: Tick) -> None:
        """Advance the simulation by one frame."""
        ...

    def statistics(self) -> Mapping[str, tuple[str, str]]:
        """Return the rows of the results screen: each title with both players' values."""
        ...


SportT = TypeVar("SportT", bound=Sport, default=Sport)
SportT_co = TypeVar("SportT_co", bound=Sport, covariant=True, default=Sport)
SportT_contra = TypeVar("SportT_contra", bound=Sport, contravariant=True, default=Sport)
