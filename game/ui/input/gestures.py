"""Menu gestures. Distances are in the person's arm lengths, so they do not depend on body size.

Up is the direction of the spine, so the gestures depend on neither the sensor's tilt nor a floor plane.
"""

import math
from typing import Generic, NamedTuple, TypeVar

from pygame import Vector2

from game.sources.room.body_metrics import ARM_JOINTS, JointList, compute_nan_median
from game.ui.toolkit.layout import CANVAS
from recognizer.skeleton import Joint

TargetT = TypeVar("TargetT")

POINTER_RANGE_ARMS = Vector2(1.3, 0.9)  # hand travel that spans the canvas
POINTER_CENTER_ARMS = Vector2(0.2, -0.05)  # (outward, up) offset from the shoulder that maps to the canvas center
MIN_POINTING_HEIGHT_ARMS = -0.65  # relative to the shoulder
MIN_HAND_HEIGHT_GAP_ARMS = 0.2  # rejects guards and cheers, where both hands are at one height

# Arm angles, outwards from straight down, at which the screens demonstrate each gesture.
HANGING_DEGREES, PAUSE_DEGREES, RAISED_DEGREES = 12.0, 47.0, 160.0

MIN_STRAIGHT_LENGTH_ARMS = 0.9
MIN_PAUSE_DEGREES, MAX_PAUSE_DEGREES = 30, 65
MAX_PAUSE_DEPTH_ARMS = 0.4
MAX_RESTING_HEIGHT_ARMS, MAX_RESTING_OUTWARD_ARMS = -0.65, 0.37  # a hand at the side, or in the lap
PAUSE_DWELL_S = 1.5

ARM_LENGTH_SHOULDER_WIDTHS = 1.5  # used if neither elbow is tracked
SPINE_SEGMENTS = (  # in order of preference
    (Joint.SpineBase, Joint.SpineShoulder),
    (Joint.SpineBase, Joint.Head),
    (Joint.SpineMid, Joint.SpineShoulder),
)


class ArmVector(NamedTuple):
    """The offset from a shoulder to its wrist, in arm lengths."""

    side: int  # -1 for the left arm, 1 for the right
    outward: float
    up: float
    depth: float

    @property
    def is_straight(self) -> bool:
        """Whether the elbow is extended."""
        return math.hypot(self.outward, self.up, self.depth) > MIN_STRAIGHT_LENGTH_ARMS

    @property
    def is_resting(self) -> bool:
        """Whether the hand is low and close to the body."""
        return self.up < MAX_RESTING_HEIGHT_ARMS and self.outward < MAX_RESTING_OUTWARD_ARMS

    @property
    def angle_degrees(self) -> float:
        """The angle in the frontal plane, outwards from straight down."""
        return math.degrees(math.atan2(self.outward, -self.up))


def _compute_pitch_radians(pose: JointList) -> float:
    """Return the angle by which the spine leans away from the sensor, or 0 if it is not tracked."""
    angles = (math.atan2(pose[top][2] - pose[base][2], pose[top][1] - pose[base][1]) for base, top in SPINE_SEGMENTS)
    return next((angle for angle in angles if not math.isnan(angle)), 0.0)


def _compute_arm_vectors(pose: JointList) -> list[ArmVector]:
    """Return the arms whose shoulder and wrist are tracked, higher wrist first."""
    pitch = _compute_pitch_radians(pose)
    cosine, sine = math.cos(pitch), math.sin(pitch)
    lengths_m = [
        math.dist(pose[shoulder], pose[elbow]) + math.dist(pose[elbow], pose[wrist])
        for shoulder, elbow, wrist in ARM_JOINTS
    ]
    estimates_m = (
        compute_nan_median(lengths_m),
        ARM_LENGTH_SHOULDER_WIDTHS * math.dist(pose[Joint.ShoulderLeft], pose[Joint.ShoulderRight]),
    )
    vectors = []
    for side, (shoulder, _, wrist), measured_m in zip((-1, 1), ARM_JOINTS, lengths_m, strict=True):
        arm_m = next((length_m for length_m in (measured_m, *estimates_m) if length_m > 0), math.nan)
        x, y, z = ((end - start) / arm_m for start, end in zip(pose[shoulder], pose[wrist], strict=True))
        if math.isfinite(x + y + z):
            vectors.append(ArmVector(side, side * x, y * cosine + z * sine, z * cosine - y * sine))
    return sorted(vectors, key=lambda vector: -vector.up)


def compute_pointer_position(pose: JointList) -> Vector2 | None:
    """Map the higher hand of `pose` to canvas pixels.

    Args:
        pose: Joints `[25][3]` in meters. An arm whose wrist is NaN counts as lowered.

    Returns:
        A position that may lie outside the canvas, or None unless exactly one hand is lifted.
    """
    arms = _compute_arm_vectors(pose)
    if not arms or arms[0].up <= MIN_POINTING_HEIGHT_ARMS:
        return None
    higher = arms[0]
    if any(higher.up - lower.up <= MIN_HAND_HEIGHT_GAP_ARMS for lower in arms[1:]):
        return None
    offset = Vector2(higher.side * (higher.outward - POINTER_CENTER_ARMS.x), POINTER_CENTER_ARMS.y - higher.up)
    return offset.elementwise() / POINTER_RANGE_ARMS.elementwise() * Vector2(CANVAS.size).elementwise() + CANVAS.center


def is_pause_gesture(pose: JointList) -> bool:
    """Return whether `pose` (`[25][3]`) has one straight arm about 45° out to the side and the other at rest.

    This is the Xbox guide gesture, accepted with either arm. An arm whose wrist is NaN counts as at rest.
    """
    arms = [arm for arm in _compute_arm_vectors(pose) if not arm.is_resting]
    return (
        len(arms) == 1
        and arms[0].is_straight
        and MIN_PAUSE_DEGREES < arms[0].angle_degrees < MAX_PAUSE_DEGREES
        and abs(arms[0].depth) < MAX_PAUSE_DEPTH_ARMS
    )


class DwellTimer(Generic[TargetT]):
    """Fires when one target has been held for `duration_s`.

    Sensors lose a hand for single frames, so a missing target drains the progress instead of resetting it.

    Attributes:
        progress: Fraction of `duration_s` accumulated, from 0 to 1.
    """

    def __init__(self, duration_s: float) -> None:
        self.progress = 0.0
        self._target: TargetT | None = None
        self._duration_s = duration_s

    def advance_time(self, target: TargetT | None, elapsed_s: float) -> bool:
        """Accumulate `elapsed_s` on `target`, or drain at twice that rate if `target` is None.

        Returns:
            Whether the timer fired. Firing resets the progress, as does a change of target.
        """
        if target is None:
            self.progress = max(0.0, self.progress - 2 * elapsed_s / self._duration_s)
            return False
        if target != self._target:
            self._target, self.progress = target, 0.0
        self.progress += elapsed_s / self._duration_s
        has_fired = self.progress >= 1
        if has_fired:
            self.progress = 0.0
        return has_fired
