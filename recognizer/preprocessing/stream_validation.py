"""Detection of live input in which nothing could be recognized: wrong shapes, units, axes or frame rate, or no body."""

import logging
import math
from collections.abc import Sequence

import numpy as np

from recognizer.errors import InputError
from recognizer.preprocessing.conventions import (
    MAX_RATE_HZ,
    MIN_RATE_HZ,
    ConventionProblem,
    find_axes_problem,
    find_length_problem,
    find_side_on_problem,
    find_timing_problem,
    find_tracked_joints,
)
from recognizer.protocols import ActionStream
from recognizer.skeleton import JOINT_COUNT, FloatArray, IntArray, Joint, TrackingState

logger = logging.getLogger(__name__)

# Consecutive frames with an unsupported interval. Short intervals need more, because queued frames arrive in bursts.
MAX_SLOW_FRAMES, MAX_FAST_FRAMES = 8, 60
TIMING_SAMPLE_COUNT = 60  # frames with a supported interval, which confirm the time unit
MIN_SAMPLE_INTERVAL_S = 0.025  # so that a number of samples spans at least as long at any higher frame rate
LENGTH_SAMPLE_COUNT, AXES_SAMPLE_COUNT = 10, 60
FIRST_BODY_TIMEOUT_S = 5.0

SHAPE_HINTS = {
    "joints": "Pass one skeleton per stream, in the order of recognizer.skeleton.Joint, with NaN for absent joints",
    "states": "Pass one TrackingState per stream and joint, or None",
    "floor": "Pass the floor's unit normal and the sensor's height, or None",
}


class StreamValidator:
    """Checks the frames of one or two players as they arrive.

    Shapes are always checked. Times, and a player's units and axes, are checked only until they have been right once,
    so a sensor that stalls or a player who turns away later is not an error.

    Args:
        streams: The streams that process the frames, one per player.
    """

    def __init__(self, streams: Sequence[ActionStream]) -> None:
        self._streams, player_count = streams, len(streams)
        self._regular_frame_count = 0
        self._previous_time_s = self._sample_time_s = math.nan
        self._irregular_times_s: list[float] = []
        self._irregular_joints = np.empty(0)
        self._samples_by_player: dict[int, list[tuple[FloatArray, IntArray]]] = {
            player: [] for player in range(player_count)
        }
        self._side_on_players: set[int] = set()
        self._untracked_s: float | None = 0.0  # None once a body has been tracked, or its absence reported

    def validate_frame(
        self, time_s: float, joints: FloatArray, states: IntArray | None, floor: FloatArray | None
    ) -> None:
        """Add the arguments of `Recognizer.step` to the evidence.

        Raises:
            InputError: If a shape is wrong, or the frames so far show a wrong convention or an incomplete body.
        """
        # Skeletons beyond the streams are ignored, so that one stream can read a two-player source.
        skeleton_count = max(len(self._streams), len(joints) if np.ndim(joints) == 3 else 0)
        _validate_shape("joints", joints, (skeleton_count, JOINT_COUNT, 3))
        if states is not None:
            _validate_shape("states", states, (skeleton_count, JOINT_COUNT))
        if floor is not None:
            _validate_shape("floor", floor, (4,))
        interval_s, self._previous_time_s = time_s - self._previous_time_s, time_s
        if not 1 / MAX_RATE_HZ <= interval_s <= 1 / MIN_RATE_HZ:
            if self._regular_frame_count < TIMING_SAMPLE_COUNT:
                self._validate_timing(time_s, interval_s, joints)
        else:
            self._regular_frame_count += 1
            self._irregular_times_s.clear()
            if self._untracked_s is not None:
                self._validate_presence(self._untracked_s + interval_s, joints, states)
        if self._samples_by_player and not 0 <= time_s - self._sample_time_s < MIN_SAMPLE_INTERVAL_S:
            self._sample_time_s = time_s
            for player in list(self._samples_by_player):
                player_states = np.full(JOINT_COUNT, TrackingState.TRACKED) if states is None else states[player]
                self._validate_geometry(player, np.array(joints[player]), np.array(player_states))

    def _validate_timing(self, time_s: float, interval_s: float, joints: FloatArray) -> None:
        if interval_s == 0 and np.array_equal(joints, self._irregular_joints, equal_nan=True):
            return  # the caller polls faster than its sensor
        self._irregular_joints = np.array(joints)
        self._irregular_times_s.append(time_s)
        times_s = np.array(self._irregular_times_s, float)
        if len(times_s) >= MAX_FAST_FRAMES or (len(times_s) >= MAX_SLOW_FRAMES and interval_s > 1 / MIN_RATE_HZ):
            self._irregular_times_s.clear()
            _raise_problem("time_s", find_timing_problem(times_s))
            if not (np.diff(times_s) > 0).any():
                raise InputError(f"time_s is {time_s} and does not increase. Pass each frame's timestamp in seconds.")

    def _validate_presence(self, untracked_s: float, joints: FloatArray, states: IntArray | None) -> None:
        is_tracked = any(not math.isnan(stream.pose[Joint.SpineBase, 0]) for stream in self._streams)
        self._untracked_s = None if is_tracked or untracked_s > FIRST_BODY_TIMEOUT_S else untracked_s
        if is_tracked or self._untracked_s is not None:
            return
        from recognizer.preprocessing.cleaning import UPPER_BODY_JOINTS  # imports numba

        is_joint_tracked = find_tracked_joints(np.asarray(joints), None if states is None else np.asarray(states))
        is_missing = is_joint_tracked.sum(axis=0) == 0
        if is_missing.all():  # an empty room is valid input
            logger.warning(
                "joints: no body was tracked in the first %g s: all joints are NaN, zero or not tracked.",
                FIRST_BODY_TIMEOUT_S,
            )
            return
        names = ", ".join(Joint(joint).name for joint in UPPER_BODY_JOINTS if is_missing[joint])
        cause = f"{names} are NaN, zero or not tracked"
        raise InputError(
            f"joints: no body was tracked in the first {FIRST_BODY_TIMEOUT_S:g} s{f': {cause}' if names else ''}. "
            "Pass at least the trunk and one arm, in metres, or use validate_input=False to wait for a player."
        )

    def _validate_geometry(self, player: int, joints: FloatArray, states: IntArray) -> None:
        if not (states.any() and (np.abs(joints) > 0).any()):
            return
        samples = self._samples_by_player[player]
        samples.append((joints, states))
        if len(samples) not in (LENGTH_SAMPLE_COUNT, AXES_SAMPLE_COUNT):
            return
        window = np.stack([sample[0] for sample in samples]), np.stack([sample[1] for sample in samples])
        is_complete = len(samples) == AXES_SAMPLE_COUNT
        if is_complete:
            samples.clear()
        _raise_problem(f"joints[{player}]", find_length_problem(*window))
        if is_complete:
            _raise_problem(f"joints[{player}]", find_axes_problem(*window))
            # A side-on body does not show whether x is mirrored, so its checks continue.
            if (side_on := find_side_on_problem(*window)) is None:
                del self._samples_by_player[player]
            elif player not in self._side_on_players:
                self._side_on_players.add(player)
                logger.warning(
                    "joints[%d]: %s. %s if it should face the sensor.", player, side_on.cause, side_on.conversion
                )


def _validate_shape(argument: str, array: np.ndarray, expected_shape: tuple[int, ...]) -> None:
    if np.shape(array) != expected_shape:
        raise InputError(f"{argument} has shape {np.shape(array)}, expected {expected_shape}. {SHAPE_HINTS[argument]}.")


def _raise_problem(argument: str, problem: ConventionProblem | None) -> None:
    if problem is not None:
        raise InputError(f"{argument}: {problem.cause}. {problem.conversion}.")
