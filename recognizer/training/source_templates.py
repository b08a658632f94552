"""Source-domain training (thesis 5.3.1): movement segmentation and one key pose template per action."""

from collections.abc import Sequence

import numpy as np

from recognizer.algorithms.keyposes import learn_key_poses
from recognizer.clip import Label
from recognizer.preprocessing.tracks import Track
from recognizer.skeleton import FloatArray

# Bounds on the duration of a movement on each side of its peak.
MIN_HALF_SPAN_TICKS = 6
MAX_HALF_SPAN_TICKS = 24

# Fractions of the maximum feature distance from the peak pose.
REST_DISTANCE_FRACTION = 0.9  # the body is at rest
RUN_UP_DISTANCE_FRACTION = 0.6  # the run-up to the peak begins

SLOW_RUN_UP_TICKS = 8.5  # the run-up of a punch takes about 5


def learn_template(tracks: Sequence[Track], action: str) -> FloatArray:
    """Learn key poses `[key poses, parts, width]` from the labels of `action`. At least one is required."""
    repetitions = [
        track.features[find_movement_span(track, label)]
        for track in tracks
        for label in track.labels
        if label.action == action
    ]
    key_poses = learn_key_poses([poses.reshape(len(poses), -1) for poses in repetitions])
    return key_poses.reshape(-1, *repetitions[0].shape[1:])


def find_movement_span(track: Track, label: Label) -> slice:
    """Return the ticks from the label's onset to its offset or, if it lacks those, between the adjacent rest poses."""
    if label.onset_s is not None and label.offset_s is not None and label.onset_s < label.offset_s:
        return slice(track.find_tick(label.onset_s), track.find_tick(label.offset_s) + 1)
    peak_tick = track.find_tick(label.peak_s)
    end_tick = track.find_tick(max(label.peak_s, label.end_s or label.peak_s))
    return slice(
        peak_tick - _count_ticks_to_rest(track.features[peak_tick::-1]),
        end_tick + _count_ticks_to_rest(track.features[end_tick:]) + 1,
    )


def are_actions_slow(tracks: Sequence[Track], actions: Sequence[str]) -> bool:
    """Return whether the mean run-up of `actions` exceeds `SLOW_RUN_UP_TICKS`. Held actions are excluded."""
    run_up_ticks = [
        _count_ticks_to_distance(track.features[track.find_tick(label.peak_s) :: -1], RUN_UP_DISTANCE_FRACTION)
        for track in tracks
        for label in track.labels
        if label.action in actions and label.end_s is None
    ]
    return sum(run_up_ticks) > SLOW_RUN_UP_TICKS * len(run_up_ticks)


def _count_ticks_to_rest(features_from_peak: FloatArray) -> int:
    tick_count = _count_ticks_to_distance(features_from_peak, REST_DISTANCE_FRACTION)
    return min(max(tick_count, MIN_HALF_SPAN_TICKS), len(features_from_peak) - 1)


def _count_ticks_to_distance(features_from_peak: FloatArray, fraction: float) -> int:
    """Return the first index at which the distance from row 0 reaches `fraction` of its maximum."""
    distances = np.linalg.norm(features_from_peak[: MAX_HALF_SPAN_TICKS + 1] - features_from_peak[0], axis=(1, 2))
    return int(np.argmax(distances >= fraction * distances.max()))
