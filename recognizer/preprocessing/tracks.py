"""Feature extraction over blocks of frames and whole clips, with the same kernels as live recognition."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from recognizer.clip import Clip, Label
from recognizer.jit import kernel
from recognizer.preprocessing.cleaning import CLEANER_STATE_DTYPE, TRACKING_LOST, TRACKING_TIMEOUT_S, clean_frame
from recognizer.preprocessing.features import (
    BODY_PARTS,
    FEATURE_STATE_DTYPE,
    FEATURE_WIDTH,
    FeatureSet,
    extract_features,
)
from recognizer.skeleton import JOINT_COUNT, RATE_HZ, FloatArray, IntArray, TrackingState

# Defaults for missing `states` and `floor`. Kernels apply the single row to every frame.
ALL_TRACKED = np.full((1, JOINT_COUNT), TrackingState.TRACKED, np.uint8)
NO_FLOOR = np.zeros((1, 4), np.float32)


@dataclass(frozen=True, eq=False)
class Track:
    """One player's features over a contiguous sequence of 30 Hz ticks.

    Attributes:
        time_s: Tick times `[ticks]`.
        features: Feature values `[ticks, parts, width]`.
        labels: The player's labels.
        scored: The actions whose labels are complete.
        ignore: `(start_s, end_s)` spans excluded from training and scoring.
    """

    time_s: FloatArray
    features: FloatArray
    labels: tuple[Label, ...]
    scored: frozenset[str]
    ignore: tuple[tuple[float, float], ...]

    def find_tick(self, time_s: float) -> int:
        """Return the index of the tick nearest to `time_s`, clamped to the track."""
        return min(int(np.searchsorted(self.time_s, time_s - 0.5 / RATE_HZ)), len(self.time_s) - 1)

    def find_peak_ticks(self, action: str) -> list[int]:
        """Return the tick index of each labeled peak of `action`."""
        return [self.find_tick(label.peak_s) for label in self.labels if label.action == action]

    def get_fragments(self, ticks: IntArray | list[int], length: int, stride: int = 1) -> FloatArray:
        """Return the fragment that ends at each of `ticks` (equation 4-2), as `[len(ticks), length, parts, width]`.

        A fragment has `length` poses, `stride` ticks apart. Indices before the start of the track are clamped to 0.
        """
        return self.features[np.maximum(np.asarray(ticks, int)[:, None] + stride * np.arange(1 - length, 1), 0)]

    def get_windows(self, ticks: IntArray | list[int], length: int, strides: tuple[int, ...]) -> FloatArray:
        """Return `get_fragments` at each of `strides`, as `[len(ticks), strides, length, parts, width]`."""
        return np.stack([self.get_fragments(ticks, length, stride) for stride in strides], axis=1)


class TickRun(NamedTuple):
    """A contiguous sequence of ticks from one block of frames.

    Attributes:
        is_new_track: Whether tracking began at the first tick. If False, the run continues the previous one.
        frame_indices: For each tick, the index of the frame in the block that produced it.
        time_s: Tick times `[ticks]`.
        poses: Cleaned skeletons `[ticks, 25, 3]`.
        features: Feature values `[ticks, parts, width]`.
    """

    is_new_track: bool
    frame_indices: IntArray
    time_s: FloatArray
    poses: FloatArray
    features: FloatArray


class FeatureExtractor:
    """Converts one player's frames to 30 Hz features, keeping its state between blocks.

    Attributes:
        pose: A view of the latest cleaned skeleton `[25, 3]`. All NaN while tracking is lost.
    """

    def __init__(self, feature_set: FeatureSet) -> None:
        self._feature_set = feature_set
        self._cleaner_state = np.zeros(1, CLEANER_STATE_DTYPE)
        self._feature_state = np.zeros(1, FEATURE_STATE_DTYPE)
        self.pose: FloatArray = self._cleaner_state["pose"][0]
        self.pose[:] = np.nan

    def process_block(
        self,
        time_s: FloatArray,
        joints: FloatArray,
        states: IntArray | None,
        floor: FloatArray | None,
        is_mirrored: bool,
    ) -> list[TickRun]:
        """Extract the ticks of consecutive frames, starting a new run wherever tracking was lost.

        Args:
            time_s: Timestamps `[frames]`.
            joints: Positions `[frames, 25, 3]` in meters.
            states: `TrackingState` values `[frames, 25]`, or None if all joints are tracked.
            floor: Floor planes `[frames, 4]`, or None to estimate the sensor's tilt from the body.
            is_mirrored: Whether to swap left and right.

        Raises:
            ValueError: If an array has the wrong shape.
        """
        block = to_kernel_layout(time_s, joints, states, floor)
        is_track_start, frame_indices, tick_times_s, poses, features = _extract_block(
            self._cleaner_state, self._feature_state, *block, is_mirrored, int(self._feature_set)
        )
        boundaries = sorted({0, *np.flatnonzero(is_track_start).tolist(), len(is_track_start)})
        spans = (slice(start, stop) for start, stop in pairwise(boundaries))
        return [
            TickRun(
                bool(is_track_start[span.start]), frame_indices[span], tick_times_s[span], poses[span], features[span]
            )
            for span in spans
        ]


def extract_tracks(
    clip: Clip,
    feature_set: FeatureSet,
    is_handed: bool,
    get_features: Callable[[TickRun], FloatArray] = attrgetter("features"),
) -> Iterator[Track]:
    """Yield a track for each player and each period of continuous tracking.

    Args:
        clip: The skeletons and their labels. A label is assigned to the track that contains its peak.
        feature_set: The features to extract.
        is_handed: Whether to mirror left-handed players.
        get_features: Maps a run to `Track.features`, for methods that define their own features.
    """
    for player in range(clip.player_count):
        states = None if clip.states is None else clip.states[:, player]
        is_mirrored = is_handed and clip.hands[player] == "left"
        extractor = FeatureExtractor(feature_set)
        for run in extractor.process_block(clip.time_s, clip.joints[:, player], states, clip.floor, is_mirrored):
            start_s, end_s = run.time_s[0] - 1 / RATE_HZ, run.time_s[-1] + 1 / RATE_HZ
            labels = tuple(label for label in clip.labels if label.player == player and start_s < label.peak_s < end_s)
            yield Track(run.time_s, get_features(run), labels, clip.scored, clip.ignore)


def to_kernel_layout(
    time_s: FloatArray, joints: FloatArray, states: IntArray | None, floor: FloatArray | None
) -> tuple[FloatArray, FloatArray, IntArray, FloatArray]:
    """Convert one player's frames to fixed dtypes and memory layout, so that each kernel is compiled only once.

    Returns:
        The four arguments as contiguous, aligned, writable arrays, with `ALL_TRACKED` and `NO_FLOOR` replacing None.

    Raises:
        ValueError: If `joints` is not `[frames, 25, 3]`, `states` is not `[frames, 25]` or `floor` is not
            `[frames, 4]`.
    """
    frame_count = len(time_s)
    for name, array, expected_shape in (
        ("joints", joints, (frame_count, JOINT_COUNT, 3)),
        ("states", states, (frame_count, JOINT_COUNT)),
        ("floor", floor, (frame_count, 4)),
    ):
        if array is not None and np.shape(array) != expected_shape:
            raise ValueError(f"{name} has shape {np.shape(array)}, expected {expected_shape}")
    return (
        np.require(time_s, np.float64, ("C", "A", "W")),
        np.require(joints, np.float32, ("C", "A", "W")),
        ALL_TRACKED if states is None else np.require(states, np.uint8, ("C", "A", "W")),
        NO_FLOOR if floor is None else np.require(floor, np.float32, ("C", "A", "W")),
    )


@kernel
def _extract_block(
    cleaner_states: np.ndarray,
    feature_states: np.ndarray,
    time_s: FloatArray,
    joints: FloatArray,
    states: IntArray,
    floor: FloatArray,
    is_mirrored: bool,
    feature_set: int,
) -> tuple[np.ndarray, IntArray, FloatArray, FloatArray, FloatArray]:
    """Return per-tick arrays in the field order of `TickRun`. The two state arrays hold one record each."""
    cleaner, feature_state = cleaner_states[0], feature_states[0]
    capacity = len(time_s) + int(TRACKING_TIMEOUT_S * RATE_HZ) + 2  # allows for a gap before the first frame
    for frame in range(1, len(time_s)):
        gap_s = time_s[frame] - time_s[frame - 1]
        capacity += math.ceil((gap_s if 0 <= gap_s < TRACKING_TIMEOUT_S else TRACKING_TIMEOUT_S) * RATE_HZ)
    is_track_start = np.empty(capacity, np.bool_)
    frame_indices = np.empty(capacity, np.int64)
    tick_times_s = np.empty(capacity)
    poses = np.empty((capacity, JOINT_COUNT, 3), np.float32)
    features = np.empty((capacity, len(BODY_PARTS), FEATURE_WIDTH), np.float32)
    row = 0
    for frame in range(len(time_s)):
        tick_count = clean_frame(
            cleaner, time_s[frame], joints[frame], states[frame % len(states)], floor[frame % len(floor)]
        )
        if tick_count == TRACKING_LOST:
            feature_state["tick_count"] = 0
        for tick in range(1, tick_count + 1):
            is_track_start[row], frame_indices[row] = feature_state["tick_count"] == 0, frame
            extract_features(feature_state, cleaner, tick / tick_count, is_mirrored, feature_set)
            tick_times_s[row] = time_s[frame] - (tick_count - tick) / RATE_HZ
            _copy_matrix(feature_state["pose"], poses[row])
            _copy_matrix(feature_state["features"], features[row])
            row += 1
    return is_track_start[:row], frame_indices[:row], tick_times_s[:row], poses[:row].copy(), features[:row].copy()


@kernel
def _copy_matrix(source: FloatArray, target: FloatArray) -> None:
    """Equivalent to `target[:] = source`, which takes numba seconds to compile."""
    for row in range(source.shape[0]):
        for column in range(source.shape[1]):
            target[row, column] = source[row, column]
