"""The inputs that are fixed before a match starts."""

import math
from dataclasses import dataclass
from typing import Generic

from msgspec import Struct
from typing_extensions import TypeVar

from recognizer.clip import ModelKind
from recognizer.protocols import Model
from recognizer.skeleton import Hand

TuningT_co = TypeVar("TuningT_co", bound=Struct, covariant=True, default=Struct)


@dataclass(frozen=True)
class Player:
    """One side of a match.

    Attributes:
        name: The name shown on screen and stored in recordings.
        model: The model that recognizes this player's actions.
        hand: The playing hand at the start of the match.
        puppet: Whether the skeleton is animated rather than tracked. Puppets never become training data.
        model_kind: The kind of the player's poses: their sensor's, or `skeleton` for a puppet.
    """

    name: str
    model: Model
    hand: Hand = "right"
    puppet: bool = False
    model_kind: ModelKind = "skeleton"


@dataclass(frozen=True)
class MatchSetup(Generic[TuningT_co]):
    """Everything that determines a match, apart from its frames and commands.

    Attributes:
        sport: The name of a registered sport.
        players: The two players, from the left of the screen.
        tuning: An instance of the sport's tuning type.
        seed: Seeds the simulation's random numbers.
        countdown: False to start play on the first frame, as for a clip whose people start at once.
        timing_offset_s: The display latency, by which timed actions are expected later.
        practice: True for a match that recognizes actions but never starts or finishes, as in the tutorial.
    """

    sport: str
    players: tuple[Player, Player]
    tuning: TuningT_co
    seed: int = 0
    countdown: bool = True
    timing_offset_s: float = 0.0
    practice: bool = False

    def get_countdown_s(self, default_s: float) -> float:
        """Return the seconds before play starts, for a sport whose countdown is normally `default_s`."""
        if self.practice:
            return math.inf
        return default_s if self.countdown else 0.0
