"""Extraction, validation and scoring of training tracks."""

from collections.abc import Callable, Sequence
from operator import attrgetter

import numpy as np

from recognizer.clip import Clip
from recognizer.errors import InputError
from recognizer.metrics import DetectionCounts
from recognizer.preprocessing.features import FeatureSet
from recognizer.preprocessing.tracks import TickRun, Track, extract_tracks
from recognizer.rules import STROKES
from recognizer.skeleton import FloatArray, mirror_name


def extract_training_tracks(
    clips: Sequence[Clip],
    actions: Sequence[str],
    feature_set: FeatureSet,
    get_features: Callable[[TickRun], FloatArray] = attrgetter("features"),
) -> tuple[bool, list[Track]]:
    """Extract and validate the tracks for training a model of `actions`.

    Args:
        clips: Labeled clips.
        actions: The actions to learn.
        feature_set: The features to extract.
        get_features: Maps a run to `Track.features`, for methods that define their own features.

    Returns:
        Whether left-handed players were mirrored, and the tracks of all clips.

    Raises:
        InputError: If `validate_training_tracks` rejects the tracks.
    """
    is_handed = are_actions_handed(actions)
    tracks = [track for clip in clips for track in extract_tracks(clip, feature_set, is_handed, get_features)]
    validate_training_tracks(tracks, actions)
    return is_handed, tracks


def are_actions_handed(actions: Sequence[str]) -> bool:
    """Return whether to mirror left-handed players: `actions` has a stroke, and no name that mirroring would change."""
    return bool(STROKES.intersection(actions)) and all(mirror_name(action) == action for action in actions)


def has_labeled_example(tracks: Sequence[Track], action: str) -> bool:
    """Return whether any of `tracks` has a label of `action`."""
    return any(label.action == action for track in tracks for label in track.labels)


def validate_training_tracks(tracks: Sequence[Track], actions: Sequence[str]) -> None:
    """Check that `tracks` provide positive and negative examples of each of `actions`.

    Raises:
        InputError: If an action is labeled in no track, or scored in no track.
    """
    for action in actions:
        if not has_labeled_example(tracks, action):
            raise InputError(f"the training clips have no tracked example of {action}")
        if not any(action in track.scored for track in tracks):
            raise InputError(f"no training clip lists {action} in `scored`, so it has no negative examples")


def compute_point_f1(tracks: Sequence[Track], detected_ticks: Sequence[np.ndarray], action: str) -> float:
    """Compute the non-strict action-point F1 of `action`, or 0 if it has no scored labels.

    Args:
        tracks: Labeled tracks. Those that do not score `action` are skipped.
        detected_ticks: For each track, a boolean mask or index array of the ticks with a detection.
        action: The action to score.
    """
    counts = DetectionCounts()
    for track, ticks in zip(tracks, detected_ticks, strict=True):
        if action in track.scored:
            peaks_s = [label.peak_s for label in track.labels if label.action == action]
            counts.add_detections(action, track.time_s[ticks].tolist(), peaks_s, track.ignore)
    return counts.compute_f1(strict=False) or 0.0
