"""Measurements of a single skeleton. Any joint can be NaN, which makes every comparison with it false."""

import math
from collections.abc import Iterable, Sequence
from statistics import median
from typing import NamedTuple, TypeAlias

from game.sources.room.tuning import TRACK_TUNING
from recognizer.skeleton import MIRRORED_JOINT_INDICES, Hand, Joint

JointList: TypeAlias = Sequence[Sequence[float]]  # `[25][3]` in meters. Lists are faster than arrays at this size.

TORSO_JOINTS = (Joint.SpineBase, Joint.Head, Joint.ShoulderLeft, Joint.ShoulderRight)
ARM_JOINTS = (
    (Joint.ShoulderLeft, Joint.ElbowLeft, Joint.WristLeft),
    (Joint.ShoulderRight, Joint.ElbowRight, Joint.WristRight),
)
LEG_JOINTS = ((Joint.HipLeft, Joint.KneeLeft, Joint.AnkleLeft), (Joint.HipRight, Joint.KneeRight, Joint.AnkleRight))
MISSING_JOINT = (math.nan,) * 3


class FloorVector(NamedTuple):
    """A position or velocity in the sensor's horizontal plane: `x` is to the player's right, and `z` is depth."""

    x: float
    z: float


class BodyDimensions(NamedTuple):
    """Pose-invariant lengths of a body. An unknown length is NaN."""

    shoulder_width_m: float
    torso_length_m: float
    arm_length_m: float
    leg_length_m: float

    def compute_difference(self, other: "BodyDimensions") -> float:
        """Return the L1 distance to `other` as a fraction of this body's total length.

        Only lengths known in both bodies count. If there are none, the result is NaN.
        """
        pairs = [(first, second) for first, second in zip(self, other, strict=True) if first > 0 and second > 0]
        if not pairs:
            return math.nan
        return sum(abs(first - second) for first, second in pairs) / sum(first for first, _ in pairs)


def compute_nan_median(values: Iterable[float]) -> float:
    """Return the median of the values that are not NaN, or NaN if there are none."""
    valid_values = [value for value in values if not math.isnan(value)]
    return median(valid_values) if valid_values else math.nan


def measure_body(pose: JointList) -> BodyDimensions:
    """Measure the dimensions of `pose`, averaging the left and right limbs."""

    def measure_chain(*chain: Joint) -> float:
        return sum(math.dist(pose[chain[index]], pose[chain[index + 1]]) for index in range(len(chain) - 1))

    return BodyDimensions(
        measure_chain(Joint.ShoulderLeft, Joint.ShoulderRight),
        measure_chain(Joint.SpineBase, Joint.Head),
        compute_nan_median(measure_chain(*arm) for arm in ARM_JOINTS),
        compute_nan_median(measure_chain(*leg) for leg in LEG_JOINTS),
    )


def has_swapped_sides(pose: JointList) -> bool:
    """Return whether the left and right joints are exchanged, given that the body faces the sensor."""
    return pose[Joint.ShoulderLeft][0] > pose[Joint.ShoulderRight][0]


def swap_sides(pose: JointList) -> JointList:
    """Exchange the left and right joints of `pose` without moving them."""
    return [pose[index] for index in MIRRORED_JOINT_INDICES.tolist()]


def compute_floor_position(pose: JointList) -> FloorVector:
    """Return the median horizontal position of the torso joints, in meters."""
    return FloorVector(
        compute_nan_median(pose[joint][0] for joint in TORSO_JOINTS),
        compute_nan_median(pose[joint][2] for joint in TORSO_JOINTS),
    )


def is_plausible_human(pose: JointList, tracked_pose: JointList) -> bool:
    """Return whether the torso of `pose` has human dimensions, and at least half its joints are in `tracked_pose`.

    A skeleton fitted to furniture usually fails one of these conditions. One shoulder may be missing.
    """
    min_torso_m, max_torso_m = TRACK_TUNING.torso_range_m
    min_shoulder_m, max_shoulder_m = TRACK_TUNING.shoulder_range_m
    tracked_count = sum(not math.isnan(tracked_pose[joint][0]) for joint in TORSO_JOINTS)
    shoulder_width_m = math.dist(pose[Joint.ShoulderLeft], pose[Joint.ShoulderRight])
    return (
        2 * tracked_count >= len(TORSO_JOINTS)
        and min_torso_m < math.dist(pose[Joint.SpineBase], pose[Joint.Head]) < max_torso_m
        and (math.isnan(shoulder_width_m) or min_shoulder_m < shoulder_width_m < max_shoulder_m)
    )


def is_sitting(pose: JointList) -> bool:
    """Return whether both thighs are close to horizontal."""
    return all(
        pose[hip][1] - pose[knee][1] < TRACK_TUNING.max_sitting_slope * math.dist(pose[hip], pose[knee])
        for hip, knee, _ in LEG_JOINTS
    )


def detect_raised_hand(pose: JointList, tracked_pose: JointList) -> Hand | None:
    """Return the tracked hand that is above the head and half a torso length above the other hand, if any.

    The second condition rejects a guard and a two-handed stretch. If the other hand is not tracked, the raised one
    must clear the head by `one_hand_margin` instead. A wrist above the view is extrapolated from its elbow.

    Args:
        pose: All joints, which locate the head and the torso.
        tracked_pose: The same joints, with NaN for each inferred one.
    """
    head_y, torso_m = pose[Joint.Head][1], math.dist(pose[Joint.SpineBase], pose[Joint.Head])

    def estimate_wrist_y(shoulder: Joint, elbow: Joint, wrist: Joint) -> float:
        wrist_y, straight_arm_y = tracked_pose[wrist][1], 2 * tracked_pose[elbow][1] - pose[shoulder][1]
        return straight_arm_y if math.isnan(wrist_y) and straight_arm_y > head_y else wrist_y

    def is_raised(hand_y: float, other_y: float) -> bool:
        if math.isnan(other_y):
            return hand_y > head_y + TRACK_TUNING.one_hand_margin * torso_m
        return hand_y > max(head_y, other_y + torso_m / 2)

    left_y, right_y = (estimate_wrist_y(*arm) for arm in ARM_JOINTS)
    if is_raised(left_y, right_y):
        return "left"
    return "right" if is_raised(right_y, left_y) else None
