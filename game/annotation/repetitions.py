"""Detection of the repetitions of a known move, by peak finding on one kinematic measure.

No trained model is involved, so the labels do not inherit a model's errors.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d, median_filter
from scipy.signal import find_peaks

from game.sports.calibration import CalibrationMove, RepetitionPattern
from recognizer.clip import CAMERA_KIND, Clip, Label
from recognizer.preprocessing.features import FeatureSet
from recognizer.preprocessing.tracks import FeatureExtractor
from recognizer.skeleton import RATE_HZ, FloatArray, Joint, mirror_joints

LEFT_ARM = (Joint.ShoulderLeft, Joint.ElbowLeft, Joint.WristLeft)
RIGHT_ARM = (Joint.ShoulderRight, Joint.ElbowRight, Joint.WristRight)
MIN_FRAME_COUNT = 10
MIN_ARM_LENGTH_M = 0.2
SMOOTHING_SIGMA_TICKS = 1.0
REST_QUANTILE = 0.25  # of the measure: its value in the rest pose
REFERENCE_QUANTILE = 0.8  # of the peaks' amplitudes: that of a clear repetition
MIN_AMPLITUDE_FRACTION = 0.6  # of the reference amplitude; a smaller peak is uncertain
HOLD_FRACTION = 0.8  # a held move lasts while the measure stays above this fraction of its amplitude
UNCERTAINTY_MARGIN_S = 0.35  # on each side of an uncertain peak


class DetectedRepetitions(NamedTuple):
    """The result of `find_repetitions`.

    Attributes:
        labels: A label of player 0 for each clear repetition, in time order.
        uncertain_spans: `(start_s, end_s)` around each weak peak, which training should ignore.
    """

    labels: list[Label]
    uncertain_spans: list[tuple[float, float]]


def find_repetitions(
    clip: Clip, move: CalibrationMove, pattern: RepetitionPattern | None = None
) -> DetectedRepetitions:
    """Find the repetitions of `move` in `clip`.

    Args:
        clip: A one-player clip with any number of repetitions of `move`, and no other move.
        move: Gives the labels' action, and whether to mirror a left-handed player.
        pattern: The measure and its thresholds; `move.pattern` by default. A camera clip uses its `camera_pattern`.

    Returns:
        The repetitions, which are empty if `clip` has fewer than `MIN_FRAME_COUNT` tracked frames.
    """
    pattern = pattern or move.pattern
    if clip.model_kind == CAMERA_KIND:
        pattern = pattern.camera_pattern or pattern
    repetitions = DetectedRepetitions([], [])
    time_s, poses = _normalize_poses(clip)
    if len(time_s) < MIN_FRAME_COUNT:
        return repetitions
    signal = pattern.measure(mirror_joints(poses) if move.is_handed and clip.hands[0] == "left" else poses)
    peak_ticks, peak_properties = find_peaks(
        signal, height=pattern.min_height, prominence=pattern.min_prominence, distance=pattern.min_interval_s * RATE_HZ
    )
    amplitudes = np.minimum(peak_properties["prominences"], signal[peak_ticks] - np.quantile(signal, REST_QUANTILE))
    last_tick = -1
    for peak_tick, amplitude in zip(peak_ticks, amplitudes, strict=True):
        if peak_tick <= last_tick or amplitude <= 0:  # a second peak of the same hold, or not above the rest pose
            continue
        fractions = 1 - (signal[peak_tick] - signal) / amplitude
        first_tick, last_tick = _find_run_bounds(fractions >= HOLD_FRACTION, peak_tick)
        arrival_s = float(time_s[first_tick + np.argmax(fractions[first_tick:] >= pattern.arrival_fraction)])
        end_s = float(time_s[last_tick])
        if amplitude >= MIN_AMPLITUDE_FRACTION * np.quantile(amplitudes, REFERENCE_QUANTILE):
            repetitions.labels.append(Label(0, move.action, arrival_s, "model", end_s if pattern.is_held else None))
        else:
            repetitions.uncertain_spans.append((arrival_s - UNCERTAINTY_MARGIN_S, end_s + UNCERTAINTY_MARGIN_S))
    return repetitions


def _find_run_bounds(mask: NDArray[np.bool_], index: int) -> tuple[int, int]:
    """Return the first and last index of the run of true values in `mask` that contains `index`."""
    false_indices = np.flatnonzero(~np.pad(mask, 1)) - 1
    next_false = int(np.searchsorted(false_indices, index))
    return false_indices[next_false - 1] + 1, false_indices[next_false] - 1


def _normalize_poses(clip: Clip) -> tuple[FloatArray, FloatArray]:
    """Clean, resample, smooth and scale the skeleton of player 0, interpolating across untracked frames.

    Returns:
        Times `[ticks]` at `RATE_HZ`, and poses `[ticks, 25, 3]` in arm lengths.
    """
    states = None if clip.states is None else clip.states[:, 0]
    runs = FeatureExtractor(FeatureSet.DIRECTIONS).process_block(
        clip.time_s, clip.joints[:, 0], states, clip.floor, False
    )
    if sum(len(run.time_s) for run in runs) < MIN_FRAME_COUNT:
        return np.empty(0), clip.joints[:0, 0]
    tracked_time_s = np.concatenate([run.time_s for run in runs])
    joints = np.nan_to_num(np.concatenate([run.poses for run in runs]))
    time_s = np.arange(tracked_time_s[0], tracked_time_s[-1], 1 / RATE_HZ)
    columns = [np.interp(time_s, tracked_time_s, column) for column in joints.reshape(len(joints), -1).T]
    poses = median_filter(np.stack(columns, axis=1), size=(3, 1), mode="nearest")
    poses = gaussian_filter1d(poses, SMOOTHING_SIGMA_TICKS, axis=0).reshape(-1, *joints.shape[1:])
    bone_lengths_m = np.linalg.norm(np.diff(joints[:, [LEFT_ARM, RIGHT_ARM]], axis=2), axis=-1)
    return time_s, poses / max(np.median(bone_lengths_m.sum(axis=-1)), MIN_ARM_LENGTH_M)
