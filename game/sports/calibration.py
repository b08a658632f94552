"""How a sport describes the moves of its warm-up. `game.annotation` finds their repetitions."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from game.sources.puppets import Script
from recognizer.skeleton import FloatArray, Joint

X, Y, Z = range(3)


class RepetitionPattern(NamedTuple):
    """A signal that peaks once in each repetition of a move.

    Attributes:
        measure: Maps level 30 Hz poses `[ticks, 25, 3]`, in arm lengths, to the signal `[ticks]`.
        min_height: The least value of the signal at a peak.
        min_prominence: The least prominence of a peak.
        min_interval_s: The least time between two peaks.
        arrival_fraction: The label is placed where the signal first reaches this fraction of the peak's prominence.
        is_held: Whether the pose is held, so that its label has an end.
        camera_pattern: Replaces this pattern for camera poses, if its measure relies on accurate depth.
    """

    measure: Callable[[FloatArray], FloatArray]
    min_height: float
    min_prominence: float
    min_interval_s: float
    arrival_fraction: float = 1.0
    is_held: bool = False
    camera_pattern: RepetitionPattern | None = None


class CalibrationMove(NamedTuple):
    """One move that the warm-up asks a player to repeat.

    Attributes:
        action: The action that each repetition is labelled with.
        title: The move's name on screen.
        advice: How to perform it, worded for players.
        scored: The actions whose labels are complete meanwhile: `action`, and those that cannot occur with it.
        script: What the coach performs.
        pattern: Finds the repetitions.
        is_handed: Whether `pattern` describes a right-hander, so that a left-hander's poses are mirrored first.
        opposite_pattern: Finds the same move made with the wrong arm.
    """

    action: str
    title: str
    advice: str
    scored: frozenset[str]
    script: Script
    pattern: RepetitionPattern
    is_handed: bool = False
    opposite_pattern: RepetitionPattern | None = None


def measure_wrist_height(poses: FloatArray, wrist: Joint) -> FloatArray:
    """Return the height `[ticks]` of `wrist` above the midpoint of the shoulders in `poses` `[ticks, 25, 3]`."""
    return poses[:, wrist, Y] - (poses[:, Joint.ShoulderLeft, Y] + poses[:, Joint.ShoulderRight, Y]) / 2
