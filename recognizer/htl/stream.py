"""Online body-part matching (algorithm 5-3), compiled from raw frames to segment updates."""

import math
from collections.abc import Sequence

import numpy as np

from recognizer.algorithms.forecast import Forecast
from recognizer.events import Phase, SegmentUpdate
from recognizer.htl.readout import (
    ACTIVE_SCORE,
    FORECAST_SCORE,
    FORECAST_TICKS,
    SCORES_PER_ACTION,
    Readout,
    evaluate_readout,
)
from recognizer.htl.segments import (
    NEVER_STARTED_TICK,
    SEGMENT_STATE_DTYPE,
    UPDATE_DTYPE,
    Debounce,
    advance_segments,
    reset_segments,
)
from recognizer.htl.template_bank import MatcherState, TemplateBank, compute_tick_inputs, push_features
from recognizer.jit import kernel
from recognizer.preprocessing.cleaning import (
    CLEANER_STATE_DTYPE,
    MAX_REJECTED_INFERRED_FRAMES,
    TRACKING_LOST,
    TRACKING_TIMEOUT_S,
    clean_frame,
)
from recognizer.preprocessing.features import FEATURE_STATE_DTYPE, FeatureSet, extract_features
from recognizer.preprocessing.tracks import ALL_TRACKED, NO_FLOOR, to_kernel_layout
from recognizer.skeleton import JOINT_COUNT, RATE_HZ, FloatArray, Hand, IntArray

UNTRACKED_SCORE = -20.0  # log-odds of every score while the player is not tracked
FORECAST_THRESHOLD = -0.5  # log-odds; slightly below 0 gives the best F1
MAX_UPDATES_PER_FRAME = len(Phase) * (int(TRACKING_TIMEOUT_S * RATE_HZ) + 2)  # per action
PHASES = tuple(Phase)


class HtlStream:
    """The `ActionStream` of an HTL model, created by `HtlModel.stream`.

    Args:
        hand: The player's playing hand. The keyword arguments are the `HtlModel` attributes of the same names.
    """

    def __init__(
        self,
        hand: Hand,
        *,
        actions: Sequence[str],
        kinds: Sequence[Sequence[str]],
        feature_set: FeatureSet,
        is_handed: bool,
        bank: TemplateBank,
        readout: Readout,
        debounce: Debounce,
    ) -> None:
        self.hand = hand
        self._actions, self._kinds, self._is_handed = actions, kinds, is_handed
        cleaner_state, feature_state = np.zeros(1, CLEANER_STATE_DTYPE), np.zeros(1, FEATURE_STATE_DTYPE)
        self.pose: FloatArray = cleaner_state["pose"][0]
        self.pose[:] = np.nan
        segments = np.zeros(len(actions), SEGMENT_STATE_DTYPE)
        segments["start_tick"] = NEVER_STARTED_TICK
        self._units = np.full(len(readout.biases), UNTRACKED_SCORE, np.float32)
        self._updates = np.zeros(4 * MAX_UPDATES_PER_FRAME * len(actions), UPDATE_DTYPE)
        # Plain tuples, because numba infers a named tuple's type in Python on every call.
        self._kernel_arguments = (
            *(cleaner_state, feature_state, segments, self._units, self._updates),
            *(tuple(bank.create_matcher_state()), tuple(readout), tuple(debounce), int(feature_set)),
        )
        # One-frame buffers that `process_frame` reuses.
        self._time_s, self._joints = np.zeros(1), np.zeros((1, JOINT_COUNT, 3), np.float32)
        self._states, self._floor = ALL_TRACKED.copy(), NO_FLOOR.copy()

    def process_block(
        self, time_s: FloatArray, joints: FloatArray, states: IntArray | None = None, floor: FloatArray | None = None
    ) -> Sequence[SegmentUpdate]:
        block = to_kernel_layout(time_s, joints, states, floor)
        updates: list[SegmentUpdate] = []
        next_frame = 0
        while next_frame < len(time_s):
            next_frame, new_updates = self._run_kernel(next_frame, *block)
            updates += new_updates
        return updates

    def process_frame(
        self, time_s: float, joints: FloatArray, states: IntArray | None = None, floor: FloatArray | None = None
    ) -> Sequence[SegmentUpdate]:
        self._time_s[0], self._joints[0] = time_s, joints
        if states is not None:
            self._states[0] = states
        if floor is not None:
            self._floor[0] = floor
        states_block = ALL_TRACKED if states is None else self._states
        floor_block = NO_FLOOR if floor is None else self._floor
        return self._run_kernel(0, self._time_s, self._joints, states_block, floor_block)[1]

    def end_segments(self) -> Sequence[SegmentUpdate]:
        return self.process_frame(math.nan, np.full((JOINT_COUNT, 3), np.nan))

    def get_scores(self) -> dict[str, float]:
        scores = self._units[ACTIVE_SCORE::SCORES_PER_ACTION].tolist()
        return {action: _compute_probability(score) for action, score in zip(self._actions, scores, strict=False)}

    def forecast_peak(self) -> Forecast | None:
        """Return the action that will peak in about `FORECAST_TICKS`, if any; only the `htl` preset learns this."""
        scores = self._units[FORECAST_SCORE : len(self._actions) * SCORES_PER_ACTION : SCORES_PER_ACTION]
        action = self._actions[int(scores.argmax())]
        return Forecast(action, FORECAST_TICKS / RATE_HZ) if scores.max() > FORECAST_THRESHOLD else None

    def _run_kernel(
        self, start_frame: int, time_s: FloatArray, joints: FloatArray, states: IntArray, floor: FloatArray
    ) -> tuple[int, list[SegmentUpdate]]:
        """Call `_process_frames` once, and return the next unprocessed frame index and the decoded updates."""
        is_mirrored = self._is_handed and self.hand == "left"
        next_frame, update_count = _process_frames(
            start_frame, time_s, joints, states, floor, is_mirrored, *self._kernel_arguments
        )
        updates = []
        records = self._updates[:update_count].tolist() if update_count else ()
        for frame, action_index, phase, kind_index, max_score in records:
            action, kinds = self._actions[action_index], self._kinds[action_index]
            kind = kinds[kind_index] if kinds and phase == Phase.PEAK else None
            updates.append(SegmentUpdate(frame, action, PHASES[phase], kind, _compute_probability(max_score)))
        return next_frame, updates


def _compute_probability(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2


@kernel
def _process_frames(
    start_frame: int,
    time_s: FloatArray,
    joints: FloatArray,
    states: IntArray,
    floor: FloatArray,
    is_mirrored: bool,
    cleaner_states: np.ndarray,
    feature_states: np.ndarray,
    segments: np.ndarray,
    units: FloatArray,
    updates: np.ndarray,
    matcher_fields: tuple,
    readout_fields: tuple,
    debounce_fields: tuple,
    feature_set: int,
) -> tuple[int, int]:
    """Process frames from `start_frame` until the block ends or `updates` could overflow.

    Returns:
        The index of the next unprocessed frame, and the number of records written to `updates`.
    """
    cleaner_state, feature_state, update_count = cleaner_states[0], feature_states[0], 0
    matcher, readout, debounce = MatcherState(*matcher_fields), Readout(*readout_fields), Debounce(*debounce_fields)
    for frame in range(start_frame, len(time_s)):
        if update_count + MAX_UPDATES_PER_FRAME * len(segments) > len(updates):
            return frame, update_count
        tick_count = clean_frame(
            cleaner_state, time_s[frame], joints[frame], states[frame % len(states)], floor[frame % len(floor)]
        )
        if tick_count == TRACKING_LOST:
            feature_state["tick_count"], units[:] = 0, UNTRACKED_SCORE
            update_count = reset_segments(segments, frame, updates, update_count)
        is_reliable = not 0 < cleaner_state["inferred_wrist_frame_count"] <= MAX_REJECTED_INFERRED_FRAMES
        for step in range(1, tick_count + 1):
            tick = feature_state["tick_count"]
            extract_features(feature_state, cleaner_state, step / tick_count, is_mirrored, feature_set)
            push_features(matcher, feature_state["features"], tick)
            compute_tick_inputs(matcher, tick, matcher.inputs)
            evaluate_readout(readout, matcher.inputs, units)
            update_count = advance_segments(segments, units, debounce, is_reliable, tick, frame, updates, update_count)
    return len(time_s), update_count
