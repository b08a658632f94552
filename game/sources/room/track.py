"""The state of one tracked body, including whether it is a person, a frozen skeleton or furniture."""

import math
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from game.frames import Body, FieldOfView
from game.sources.room.body_metrics import (
    MISSING_JOINT,
    BodyDimensions,
    FloorVector,
    JointList,
    compute_floor_position,
    compute_nan_median,
    detect_raised_hand,
    has_swapped_sides,
    is_plausible_human,
    is_sitting,
    measure_body,
    swap_sides,
)
from game.sources.room.tuning import TRACK_TUNING
from recognizer.skeleton import MIRRORED_JOINT_INDICES, Hand, Joint, TrackingState

MAX_COORDINATE_M = 20.0  # Far beyond the sensor's range, so a larger coordinate is noise.
MOTION_JOINTS = (Joint.Head, Joint.WristLeft, Joint.WristRight, Joint.ElbowLeft, Joint.ElbowRight)
NAN_FLOAT32 = np.float32("nan")


class BodyDetection(NamedTuple):
    """One body in one frame.

    Attributes:
        body: The body, with NaN for each untracked or out-of-range joint.
        pose: The same joints as nested lists, with swapped sides corrected.
        tracked_pose: `pose` with NaN for each inferred joint, whose position can be arbitrary.
        position: The torso's horizontal position in meters.
    """

    body: Body
    pose: JointList
    tracked_pose: JointList
    position: FloorVector

    @classmethod
    def from_body(cls, body: Body) -> Self:
        """Create a detection from a raw sensor body."""
        is_in_range = (np.abs(body.joints) < MAX_COORDINATE_M).all(axis=1)
        is_valid = is_in_range & (body.states != TrackingState.NOT_TRACKED.value)
        joints = np.where(is_valid[:, None], body.joints, NAN_FLOAT32)
        pose: JointList = joints.tolist()
        is_tracked = (body.states == TrackingState.TRACKED.value).tolist()
        tracked_pose: JointList = [joint if is_tracked[index] else MISSING_JOINT for index, joint in enumerate(pose)]
        if has_swapped_sides(pose):
            pose, tracked_pose = swap_sides(pose), swap_sides(tracked_pose)
        return cls(body._replace(joints=joints), pose, tracked_pose, compute_floor_position(pose))


class BodyTrack:
    """A continuous sequence of detections of one body, which is not necessarily a person.

    Args:
        detection: The first detection. Pass it to `add_detection` too.
        now_s: Current tracker time.
        camera_view: See `SensorFrame`.

    Attributes:
        body: The latest body.
        detection: The latest detection.
        first_seen_s: Tracker time at which the track was created.
        last_seen_s: Tracker time of the latest detection.
        first_position: Position of the first detection, in meters.
        position: Latest valid position, in meters.
        velocity: Velocity in meters per second.
        stationary_s: Time for which the speed has been below walking speed.
        is_sitting: Whether the latest pose is seated.
        is_hand_raised: Whether the latest pose is the join gesture.
        last_raised_hand: The hand most recently raised, or "right" if none was.
        join_progress: Progress of the join gesture in [0, 1].
    """

    def __init__(self, detection: BodyDetection, now_s: float, camera_view: FieldOfView | None = None) -> None:
        self.camera_view = camera_view
        self.body, self.detection = detection.body, detection
        self.first_seen_s = self.last_seen_s = now_s
        self.position = self.first_position = detection.position
        self.velocity = FloorVector(0.0, 0.0)
        self.stationary_s = 0.0
        self.is_sitting = self.is_hand_raised = False
        self.last_raised_hand: Hand = "right"
        self.join_progress = 0.0
        self._dimension_history: deque[BodyDimensions] = deque(maxlen=TRACK_TUNING.history_frame_count)
        self._pose_history: deque[JointList] = deque(maxlen=TRACK_TUNING.history_frame_count)
        self._position_history: deque[tuple[float, FloorVector]] = deque()
        self._last_change_s = -math.inf
        self._confidence = 0.0
        self._motion_s = 0.0

    @property
    def is_person(self) -> bool:
        """Whether the skeleton is not frozen, and has been a plausible human in most recent frames."""
        return self.last_seen_s - self._last_change_s < TRACK_TUNING.frozen_timeout_s and self._confidence > 0.5

    @property
    def has_moved(self) -> bool:
        """Whether a tracked joint has ever moved. This rejects furniture, such as a coat stand with a raised "arm"."""
        return self._motion_s >= TRACK_TUNING.min_motion_s

    @property
    def dimensions(self) -> BodyDimensions:
        """The median body dimensions over recent frames. A camera's are unknown: they do not tell people apart."""
        if self.camera_view:
            return BodyDimensions(math.nan, math.nan, math.nan, math.nan)
        return BodyDimensions(*map(compute_nan_median, zip(*self._dimension_history, strict=True)))

    def add_detection(self, detection: BodyDetection, now_s: float, interval_s: float) -> None:
        """Extend the track with a detection at tracker time `now_s`, `interval_s` after the previous frame."""
        body, pose, tracked_pose, position = detection
        if body.joints.tobytes() != self.body.joints.tobytes():
            self._last_change_s = now_s
        self.body, self.detection, self.last_seen_s = body, detection, now_s
        self._dimension_history.append(measure_body(tracked_pose))
        self.is_sitting = is_sitting(tracked_pose)
        # A cumulative mean until the window fills, so that a new person is accepted immediately.
        weight = interval_s / min(now_s - self.first_seen_s + interval_s, TRACK_TUNING.confidence_window_s)
        self._confidence += weight * (is_plausible_human(pose, tracked_pose) - self._confidence)
        if not math.isnan(position.x + position.z):
            self._update_position(position, now_s, interval_s)
        self._update_join_progress(detect_raised_hand(pose, tracked_pose), interval_s)
        if not self.has_moved:
            self._detect_motion(tracked_pose, interval_s)

    def _update_position(self, position: FloorVector, now_s: float, interval_s: float) -> None:
        self.position = position
        history = self._position_history
        history.append((now_s, position))
        while len(history) > 1 and now_s - history[1][0] >= TRACK_TUNING.velocity_window_s:
            history.popleft()
        start_s, start = history[0]
        if (duration_s := now_s - start_s) >= TRACK_TUNING.velocity_window_s:
            self.velocity = FloorVector((position.x - start.x) / duration_s, (position.z - start.z) / duration_s)
            is_stationary = math.hypot(*self.velocity) < TRACK_TUNING.min_walking_speed_m_per_s
            self.stationary_s = self.stationary_s + interval_s if is_stationary else 0.0

    def _update_join_progress(self, raised_hand: Hand | None, interval_s: float) -> None:
        self.is_hand_raised = raised_hand is not None
        self.last_raised_hand = raised_hand or self.last_raised_hand
        # Progress holds at 1 until the body moves, so a hand raised before tracking began joins when it is lowered.
        if self.has_moved or self.join_progress < 1:
            change = (interval_s if raised_hand and self.stationary_s else -interval_s) / TRACK_TUNING.join_hold_s
            self.join_progress = min(max(self.join_progress + change, 0.0), 1.0)

    def _detect_motion(self, tracked_pose: JointList, interval_s: float) -> None:
        history = self._pose_history
        history.append(tracked_pose)
        if len(history) == history.maxlen:
            is_displaced = any(self._is_displaced(joint, tracked_pose[joint]) for joint in MOTION_JOINTS)
            self._motion_s = self._motion_s + interval_s if is_displaced else 0.0

    def _is_displaced(self, joint: Joint, position: Sequence[float]) -> bool:
        """Return whether `position` is far from the oldest tracked position of `joint`.

        A joint at the opposite joint's position has not moved: the sensor has swapped the arms.
        """
        oldest_pose = next((pose for pose in self._pose_history if not math.isnan(pose[joint][0])), None)
        return (
            oldest_pose is not None
            and math.dist(oldest_pose[joint], position) > TRACK_TUNING.min_motion_m
            and not math.dist(oldest_pose[MIRRORED_JOINT_INDICES[joint]], position) <= TRACK_TUNING.min_motion_m
        )
