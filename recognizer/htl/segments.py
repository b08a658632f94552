"""The state machine from per-tick scores to segments with a start, peak and end (last step of algorithm 5-3)."""

from typing import NamedTuple

import numpy as np

from recognizer.events import Phase
from recognizer.htl.readout import ACTIVE_SCORE, FIRST_KIND_SCORE, MAX_KIND_COUNT, PEAKED_SCORE, SCORES_PER_ACTION
from recognizer.jit import Record, kernel
from recognizer.skeleton import FloatArray

START_PHASE, PEAK_PHASE, END_PHASE = map(int, Phase)
WARMUP_TICKS = 2  # one pose has no velocity, and a frozen skeleton never produces a second
PEAK_TIMEOUT_TICKS = 7  # from a segment's start until its peak is forced
NEVER_STARTED_TICK = -(2**40)


class Debounce(NamedTuple):
    """Hysteresis for opening and closing segments. The defaults are the thesis's single threshold.

    Attributes:
        open_above: Active score, in log-odds, above which a segment can open.
        close_below: Active score at or below which a segment can close.
        due_above: Peaked score above which a segment can open, so that a slow movement is not reported early.
        open_after: Consecutive ticks above `open_above` that open a segment.
        close_after: Consecutive ticks at or below `close_below` that close a segment.
        rest_ticks: Minimum interval between two starts of the same action.
        exclusive: Whether only the highest-scoring action can be active.
    """

    open_above: float = 0.0
    close_below: float = 0.0
    due_above: float = 0.0
    open_after: int = 1
    close_after: int = 1
    rest_ticks: int = 0
    exclusive: bool = True


SEGMENT_STATE_DTYPE = np.dtype(
    [
        ("is_open", np.bool_),
        ("has_peaked", np.bool_),
        ("high_tick_count", np.int32),
        ("low_tick_count", np.int32),
        ("start_tick", np.int64),
        ("max_score", np.float32),
        ("kind_scores", np.float32, MAX_KIND_COUNT),  # exponentially weighted sums up to the peak
    ],
    align=True,
)
UPDATE_DTYPE = np.dtype([("frame", "i8"), ("action", "i8"), ("phase", "i8"), ("kind", "i8"), ("max_score", "f8")])


@kernel
def advance_segments(
    segments: np.ndarray,
    scores: FloatArray,
    debounce: Debounce,
    is_reliable: bool,
    tick: int,
    frame: int,
    updates: np.ndarray,
    update_count: int,
) -> int:
    """Advance every action's segment state by one tick.

    Args:
        segments: `SEGMENT_STATE_DTYPE` records `[actions]`, modified in place.
        scores: This tick's log-odds, `SCORES_PER_ACTION` for each action.
        debounce: The thresholds.
        is_reliable: If False, this tick does not count toward closing a segment.
        tick: Ticks since tracking began.
        frame: The frame index to write into updates.
        updates: `UPDATE_DTYPE` buffer with room for 3 more records per action.
        update_count: Records already in `updates`.

    Returns:
        The new number of records in `updates`.
    """
    top_action = 0
    for action in range(len(segments)):
        if scores[action * SCORES_PER_ACTION + ACTIVE_SCORE] > scores[top_action * SCORES_PER_ACTION + ACTIVE_SCORE]:
            top_action = action
    for action in range(len(segments)):
        segment, offset = segments[action], action * SCORES_PER_ACTION
        score = scores[offset + ACTIVE_SCORE] if action == top_action or not debounce.exclusive else -np.inf
        segment["high_tick_count"] = segment["high_tick_count"] + 1 if score > debounce.open_above else 0
        if not segment["is_open"]:
            can_start = tick - segment["start_tick"] >= debounce.rest_ticks and tick >= WARMUP_TICKS
            is_sustained = segment["high_tick_count"] >= debounce.open_after
            if not (can_start and is_sustained and scores[offset + PEAKED_SCORE] > debounce.due_above):
                continue
            segment["is_open"], segment["has_peaked"] = True, False
            segment["start_tick"], segment["max_score"] = tick, score
            segment["kind_scores"][:] = 0
            update_count = _append_update(updates, update_count, frame, action, START_PHASE, segment)
        segment["max_score"] = max(segment["max_score"], score)
        if not segment["has_peaked"]:
            kind_scores = segment["kind_scores"]
            for kind in range(MAX_KIND_COUNT):
                kind_scores[kind] = kind_scores[kind] / 2 + scores[offset + FIRST_KIND_SCORE + kind]
            if scores[offset + PEAKED_SCORE] > 0 or tick - segment["start_tick"] >= PEAK_TIMEOUT_TICKS:
                segment["has_peaked"] = True
                update_count = _append_update(updates, update_count, frame, action, PEAK_PHASE, segment)
        segment["low_tick_count"] = 0 if score > debounce.close_below else segment["low_tick_count"] + is_reliable
        if segment["low_tick_count"] >= debounce.close_after:
            update_count = _close_segment(segment, action, frame, updates, update_count)
    return update_count


@kernel
def reset_segments(segments: np.ndarray, frame: int, updates: np.ndarray, update_count: int) -> int:
    """Close all open segments and clear their history. Arguments and result are as in `advance_segments`."""
    for action in range(len(segments)):
        if segments[action]["is_open"]:
            update_count = _close_segment(segments[action], action, frame, updates, update_count)
        segments[action]["start_tick"], segments[action]["high_tick_count"] = NEVER_STARTED_TICK, 0
    return update_count


@kernel
def compute_segment_updates(scores: FloatArray, debounce: Debounce) -> np.ndarray:
    """Run the state machine offline on `scores` `[ticks, outputs]`.

    Returns:
        `UPDATE_DTYPE` records in time order, whose `frame` is the tick index.
    """
    segments = np.zeros(scores.shape[1] // SCORES_PER_ACTION, SEGMENT_STATE_DTYPE)
    updates = np.empty(len(scores) * len(segments) * 3, UPDATE_DTYPE)
    update_count = reset_segments(segments, 0, updates, 0)
    for tick in range(len(scores)):
        update_count = advance_segments(segments, scores[tick], debounce, True, tick, tick, updates, update_count)
    return updates[:update_count].copy()


@kernel
def _close_segment(segment: Record, action: int, frame: int, updates: np.ndarray, update_count: int) -> int:
    if not segment["has_peaked"]:
        update_count = _append_update(updates, update_count, frame, action, PEAK_PHASE, segment)
    segment["is_open"] = False
    return _append_update(updates, update_count, frame, action, END_PHASE, segment)


@kernel
def _append_update(updates: np.ndarray, update_count: int, frame: int, action: int, phase: int, segment: Record) -> int:
    update = updates[update_count]
    update["frame"], update["action"], update["phase"] = frame, action, phase
    update["kind"], update["max_score"] = np.argmax(segment["kind_scores"]), segment["max_score"]
    return update_count + 1
