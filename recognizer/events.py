"""Recognition results: action segments and the interactions between them."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum, StrEnum
from typing import NamedTuple


class Action(StrEnum):
    """The actions that the built-in rules refer to. A model may use any string as an action name."""

    PUNCH_LEFT = "punch_left"
    PUNCH_RIGHT = "punch_right"
    DEFEND = "defend"
    DUCK = "duck"
    SERVE = "serve"
    FOREHAND = "forehand"
    BACKHAND = "backhand"
    UNDERHAND_HIT = "underhand_hit"
    OVERHAND_HIT = "overhand_hit"
    JUMP_HIT = "jump_hit"
    KICK = "kick"
    BLOCK = "block"
    SAVE = "save"


class Outcome(StrEnum):
    """The name of an interaction."""

    ATTACK = "attack"
    BLOCK = "block"
    DODGE = "dodge"
    RALLY = "rally"
    MISS = "miss"
    SET = "set"


class Phase(IntEnum):
    """A segment's life cycle. Each phase occurs once, in this order; several may occur in one frame."""

    START = 0
    PEAK = 1
    END = 2


class SegmentUpdate(NamedTuple):
    """A phase transition of one action, emitted by an `ActionStream`.

    Attributes:
        frame: Index of the frame within the processed block.
        action: Name of the action.
        phase: The phase that the segment entered.
        kind: Subtype of the action, such as `hook`. Set only at `Phase.PEAK`.
        confidence: The segment's maximum score so far, in [0, 1].
    """

    frame: int
    action: str
    phase: Phase
    kind: str | None = None
    confidence: float = 1.0


@dataclass(slots=True, eq=False)
class Segment:
    """One occurrence of an action. The recognizer updates it in place as frames arrive.

    Attributes:
        player: Index of the player.
        action: Name of the action.
        start_s: Time of the frame on which the action was detected.
        peak_s: Time of the estimated peak, or None before the peak.
        end_s: Time of the end, or None while the segment is active.
        kind: Subtype of the action, such as `hook`. Set at the peak.
        confidence: Maximum score as of the latest phase transition, in [0, 1].
    """

    player: int
    action: str
    start_s: float
    peak_s: float | None = None
    end_s: float | None = None
    kind: str | None = None
    confidence: float = 1.0


@dataclass(slots=True, frozen=True)
class Interaction:
    """The outcome that the rules assign to an action.

    Attributes:
        name: Name of the outcome, such as `block`.
        time_s: Time of the frame on which the outcome was resolved.
        action: The initiating action.
        counter: The counter-action, or None if none occurred within the window.
    """

    name: str
    time_s: float
    action: Segment
    counter: Segment | None

    @property
    def player(self) -> int:
        """Index of the initiating player."""
        return self.action.player


class FrameEvents(NamedTuple):
    """The events of one frame. The same `Segment` object appears in `started`, then `peaked`, then `ended`."""

    started: Sequence[Segment] = ()
    peaked: Sequence[Segment] = ()
    ended: Sequence[Segment] = ()
    interactions: Sequence[Interaction] = ()


NO_EVENTS = FrameEvents()


class Detections(NamedTuple):
    """All segments and interactions of a clip or match, in detection order."""

    segments: list[Segment]
    interactions: list[Interaction]
