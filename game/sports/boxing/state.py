"""The visible state of a boxing match."""

from dataclasses import dataclass
from enum import Enum, auto


class BoxingStage(Enum):
    """The phase of a match."""

    READY = auto()
    FIGHT = auto()
    COUNT = auto()
    REST = auto()
    OVER = auto()


class BoxingResult(Enum):
    """How a match was decided."""

    KO = auto()
    TKO = auto()
    DECISION = auto()
    DRAW = auto()


@dataclass
class Boxer:
    """One boxer. `health`, `stamina`, `charge` and `recovery` range from 0 to 1.

    Attributes:
        charge: Raised by blocks and dodges. At 1, the next punch is a counterpunch.
        is_tired: Whether stamina is so low that punches do almost no damage.
        aims_low: Whether this boxer's latest punch was a body shot.
        recovery: Raised by holding a guard while down. At 1, the boxer rises.
        knockdown_count: The knockdowns suffered.
    """

    health: float = 1.0
    stamina: float = 1.0
    charge: float = 0.0
    is_tired: bool = False
    is_guarding: bool = False
    is_ducking: bool = False
    aims_low: bool = False
    is_down: bool = False
    recovery: float = 0.0
    knockdown_count: int = 0


@dataclass
class BoxingState:
    """The boxers and the clocks.

    Attributes:
        round_number: The current round, from 1.
        stage_remaining_s: The time left in the countdown or the rest.
        referee_count: The count during a knockdown, from 0 to 10.
        result: None until the match is over.
    """

    boxers: tuple[Boxer, Boxer]
    round_count: int
    round_number: int = 1
    stage: BoxingStage = BoxingStage.READY
    stage_remaining_s: float = 0.0
    round_remaining_s: float = 0.0
    referee_count: int = 0
    result: BoxingResult | None = None
