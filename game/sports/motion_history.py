"""A player's recent arm movement, measured in arm lengths so that it does not depend on body size."""

import math
from collections import deque
from statistics import median
from typing import NamedTuple

from game.interpolation import clamp_value
from recognizer.skeleton import FloatArray, Hand, Joint

HANDS: tuple[Hand, Hand] = ("left", "right")
HISTORY_S = 1.0
SWING_WINDOW_S = 0.27  # a punch is fastest well before its peak
VELOCITY_BASELINE_S = 0.06  # two frames: over one, sensor jitter dominates the speed
RISE_EXTRAPOLATION = 0.75  # a swing is fastest at the bottom of its arc, so its rise is extrapolated along the arc
ARM_TIME_CONSTANT_S = 1.0  # tracked bone lengths vary from frame to frame
MIN_ARM_M = 0.2

_ARM_JOINTS = (
    *(Joint.ShoulderLeft, Joint.ElbowLeft, Joint.WristLeft),
    *(Joint.ShoulderRight, Joint.ElbowRight, Joint.WristRight),
)
_HIPS = int(Joint.SpineBase)


class _ArmSample(NamedTuple):
    time_s: float
    shoulders_y: float
    wrists: dict[Hand, list[float]]


class Swing(NamedTuple):
    """A hand's movement up to the latest frame.

    Attributes:
        speed: The top speed, in arm lengths per second.
        across: The component of the unit direction towards the player's right.
        rise: The upward component of the unit direction, in the follow-through.
        height: The wrist's height above the recent median of the shoulders, in arm lengths.
    """

    speed: float = 0.0
    across: float = 0.0
    rise: float = 0.0
    height: float = 0.0

    def scale_speed(self, factor: float) -> "Swing":
        """Return the swing with `factor` times the speed, all of the difference being in depth."""
        return self._replace(speed=self.speed * factor, across=self.across / factor, rise=self.rise / factor)


class MotionHistory:
    """The last second of one player's arms. It uses Python floats, as NumPy's call overhead exceeds this arithmetic.

    Attributes:
        arm_m: The smoothed length from shoulder to wrist.
        hips_x: The latest x of the hips in metres; None until the player has been seen.
    """

    def __init__(self) -> None:
        self.arm_m = MIN_ARM_M
        self.hips_x: float | None = None
        self._samples: deque[_ArmSample] = deque()

    def add_pose(self, time_s: float, pose: FloatArray) -> None:
        """Append `pose` `[25, 3]`. It is ignored if `time_s` has not advanced, or an arm or the hips are NaN."""
        samples = self._samples
        if samples and time_s <= samples[-1].time_s:
            return
        joints = pose.tolist()
        left_shoulder, left_elbow, left_wrist, right_shoulder, right_elbow, right_wrist = [
            joints[joint] for joint in _ARM_JOINTS
        ]
        upper_arms_m = math.dist(left_shoulder, left_elbow) + math.dist(right_shoulder, right_elbow)
        arm_m = (upper_arms_m + math.dist(left_elbow, left_wrist) + math.dist(right_elbow, right_wrist)) / 2
        if not math.isfinite(arm_m + joints[_HIPS][0]):
            return
        weight = min(1.0, (time_s - samples[-1].time_s) / ARM_TIME_CONSTANT_S) if samples else 1.0
        self.arm_m += (max(arm_m, MIN_ARM_M) - self.arm_m) * weight
        self.hips_x = joints[_HIPS][0]
        shoulders_y = (left_shoulder[1] + right_shoulder[1]) / 2
        samples.append(_ArmSample(time_s, shoulders_y, {"left": left_wrist, "right": right_wrist}))
        while time_s - samples[0].time_s > HISTORY_S:
            samples.popleft()

    def measure_swing(self, hand: Hand) -> Swing:
        """Measure the swing of `hand` that ends at the latest pose; all zeros with fewer than 2 poses."""
        if len(self._samples) < 2:
            return Swing()
        latest = self._samples[-1]
        window = self._get_recent_samples(SWING_WINDOW_S - VELOCITY_BASELINE_S)
        speed = max(self._compute_speed(hand, sample) for sample in window)
        across, rise = self._compute_direction(hand, latest)
        _, previous_rise = self._compute_direction(hand, self._find_baseline(latest))
        rise = clamp_value(rise + RISE_EXTRAPOLATION * (rise - previous_rise), -1.0, 1.0)
        # Relative to the median shoulder height, so that bending the knees lowers a punch as lowering the arm does.
        height_m = latest.wrists[hand][1] - median(sample.shoulders_y for sample in self._samples)
        return Swing(speed, across, rise, height_m / self.arm_m)

    def measure_lift(self, hand: Hand, window_s: float) -> float:
        """Return how far `hand` has risen in the last `window_s`, in arm lengths.

        Height is relative to the shoulders, so a jump does not count.
        """
        heights = [sample.wrists[hand][1] - sample.shoulders_y for sample in self._get_recent_samples(window_s)]
        return (heights[-1] - min(heights)) / self.arm_m if heights else 0.0

    def find_raised_hand(self, duration_s: float, min_height_arms: float) -> Hand | None:
        """Return the only hand that has stayed `min_height_arms` above the shoulders for `duration_s`, or None."""
        samples, min_height_m = self._get_recent_samples(duration_s), min_height_arms * self.arm_m
        if len(samples) == len(self._samples):
            return None
        raised_hands = [
            hand
            for hand in HANDS
            if all(sample.wrists[hand][1] - sample.shoulders_y > min_height_m for sample in samples)
        ]
        return raised_hands[0] if len(raised_hands) == 1 else None

    def _get_recent_samples(self, window_s: float) -> list[_ArmSample]:
        start_s = self._samples[-1].time_s - window_s if self._samples else 0.0
        return [sample for sample in self._samples if sample.time_s >= start_s]

    def _find_baseline(self, sample: _ArmSample) -> _ArmSample:
        """Return the latest sample at least `VELOCITY_BASELINE_S` before `sample`, or else the oldest."""
        candidates = (older for older in reversed(self._samples) if sample.time_s - older.time_s >= VELOCITY_BASELINE_S)
        return next(candidates, self._samples[0])

    def _compute_direction(self, hand: Hand, sample: _ArmSample) -> tuple[float, float]:
        end, start = sample.wrists[hand], self._find_baseline(sample).wrists[hand]
        distance_m = math.dist(end, start) or math.inf
        return (end[0] - start[0]) / distance_m, (end[1] - start[1]) / distance_m

    def _compute_speed(self, hand: Hand, sample: _ArmSample) -> float:
        baseline = self._find_baseline(sample)
        interval_s = max(sample.time_s - baseline.time_s, VELOCITY_BASELINE_S)
        return math.dist(sample.wrists[hand], baseline.wrists[hand]) / interval_s / self.arm_m
