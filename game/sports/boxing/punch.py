"""Classifying a punch, resolving it against a defence, and computing its damage."""

from enum import StrEnum
from typing import NamedTuple

from game.interpolation import inverse_lerp, lerp_bounds
from game.sports.boxing.state import Boxer
from game.sports.boxing.tuning import BoxingTuning, PunchKindTuning
from game.sports.motion_history import MotionHistory
from recognizer.events import Action, Outcome, Segment
from recognizer.skeleton import Hand


class PunchKind(StrEnum):
    """A punch's path. The values are the `kind`s that the model reports."""

    STRAIGHT = "straight"
    HOOK = "hook"
    UPPERCUT = "uppercut"


class PunchTarget(StrEnum):
    """Where a punch is aimed."""

    HEAD = "head"
    BODY = "body"


class PunchResult(StrEnum):
    """What happened to a punch."""

    HIT = "hit"
    BLOCK = "block"
    DODGE = "dodge"


class Punch(NamedTuple):
    """One punch, measured at its peak.

    Attributes:
        power: From the hand's top speed, 0 to 1.
        vigor: From the puncher's stamina, 0 to 1.
        is_counter: Whether it is a charged counterpunch.
    """

    hand: Hand
    kind: PunchKind
    target: PunchTarget
    power: float
    vigor: float
    is_counter: bool


def get_kind_tuning(kind: PunchKind, tuning: BoxingTuning) -> PunchKindTuning:
    """Return the damage, stamina cost and speed range of `kind`."""
    kinds = tuning.kinds
    return {PunchKind.STRAIGHT: kinds.straight, PunchKind.HOOK: kinds.hook, PunchKind.UPPERCUT: kinds.uppercut}[kind]


def measure_punch(segment: Segment, history: MotionHistory, puncher: Boxer, tuning: BoxingTuning) -> Punch:
    """Measure the punch whose `segment` has just peaked. A segment of no known kind is a straight."""
    hand: Hand = "left" if segment.action == Action.PUNCH_LEFT else "right"
    kind = next((kind for kind in PunchKind if kind == segment.kind), PunchKind.STRAIGHT)
    swing = history.measure_swing(hand)
    # An uppercut peaks at rib height, on its way to the chin.
    is_low = swing.height < tuning.punch.body_shot_max_height_arms and kind is not PunchKind.UPPERCUT
    return Punch(
        hand,
        kind,
        PunchTarget.BODY if is_low else PunchTarget.HEAD,
        power=inverse_lerp(swing.speed, get_kind_tuning(kind, tuning).speed_arms_per_s),
        vigor=inverse_lerp(puncher.stamina, tuning.stamina.vigor_bounds),
        is_counter=puncher.charge >= 1,
    )


def resolve_punch(punch: Punch, outcome: str) -> PunchResult:
    """Resolve `punch` against the rules' `outcome`: a guard exposes the body, and a duck is open to an uppercut."""
    if outcome == Outcome.BLOCK and punch.target is PunchTarget.HEAD:
        return PunchResult.BLOCK
    if outcome == Outcome.DODGE and punch.kind is not PunchKind.UPPERCUT:
        return PunchResult.DODGE if punch.target is PunchTarget.HEAD else PunchResult.BLOCK  # a crouch covers the body
    return PunchResult.HIT


def compute_damage(punch: Punch, defender: Boxer, tuning: BoxingTuning) -> float:
    """Return the health that `defender` loses if `punch` lands."""
    factors = tuning.punch
    return (
        get_kind_tuning(punch.kind, tuning).damage
        * lerp_bounds(factors.power_factor, punch.power)
        * lerp_bounds(factors.vigor_factor, punch.vigor)
        * lerp_bounds(factors.defender_vigor_factor, inverse_lerp(defender.stamina, tuning.stamina.vigor_bounds))
        * (factors.body_factor if punch.target is PunchTarget.BODY else 1)
        * (tuning.counter.damage_factor if punch.is_counter else 1)
    )
