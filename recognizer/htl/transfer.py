"""The thesis's adaptation of source templates (5.3.2): selection of body parts, peak key poses and a threshold."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from recognizer.algorithms.dtw import compute_fragment_distances
from recognizer.algorithms.keyposes import select_peak_key_pose
from recognizer.htl.config import HtlConfig
from recognizer.htl.readout import ACTIVE_SCORE, PEAKED_SCORE, SCORES_PER_ACTION, Readout
from recognizer.htl.segments import START_PHASE, Debounce, compute_segment_updates
from recognizer.htl.template_bank import TemplateBank
from recognizer.metrics import DetectionCounts
from recognizer.preprocessing.features import BODY_PARTS
from recognizer.preprocessing.tracks import Track
from recognizer.skeleton import FloatArray

# Every non-empty subset of the body parts, largest first so that it wins ties. The weights average over the subset,
# because the sum of equation 5-1 would favor small subsets.
_PART_SUBSETS = np.array(sorted(product((1, 0), repeat=len(BODY_PARTS)), key=sum, reverse=True)[:-1], np.float32)
PART_SUBSET_WEIGHTS = _PART_SUBSETS / _PART_SUBSETS.sum(axis=1, keepdims=True)
THRESHOLD_QUANTILES = np.linspace(0.05, 0.95, 19)  # of the distances at labeled peaks
LOG_ODDS_PER_DISTANCE = 20.0  # affects confidences, but not detections


class TransferredTemplates(NamedTuple):
    """The result of `transfer_templates`.

    Attributes:
        part_weights: `[actions, parts]`; each row is uniform over the selected parts and sums to 1.
        peak_fragments: The fragments that end at the peak key poses, `[actions, strides, length, parts, width]`.
    """

    part_weights: FloatArray
    peak_fragments: FloatArray


def transfer_templates(
    key_poses: FloatArray, tracks_by_action: Mapping[str, Sequence[Track]], length: int, config: HtlConfig
) -> TransferredTemplates:
    """Select each action's body parts (algorithm 5-1) and peak key pose (algorithm 5-2).

    Args:
        key_poses: Source templates, `[actions, key poses, parts, width]`.
        tracks_by_action: The labeled tracks to select on, for each action in the order of `key_poses`.
        length: Fragment length, in poses.
        config: Gives `strides` and `selects_parts`.
    """
    fragments = extract_cyclic_fragments(key_poses, length, 1)
    part_weights, peak_indices = [], []
    for index, (action, tracks) in enumerate(tracks_by_action.items()):
        examples = np.concatenate([track.get_fragments(track.find_peak_ticks(action), length) for track in tracks])
        distances = _compute_part_distances(examples, fragments)
        part_weights.append(select_parts(distances, index) if config.selects_parts else PART_SUBSET_WEIGHTS[0])
        peak_indices.append(select_peak_key_pose(distances[:, index] @ part_weights[-1]))
    fragments_by_stride = [
        extract_cyclic_fragments(key_poses, length, stride)[np.arange(len(peak_indices)), peak_indices]
        for stride in config.strides
    ]
    return TransferredTemplates(np.array(part_weights), np.stack(fragments_by_stride, axis=1))


def extract_cyclic_fragments(key_poses: FloatArray, length: int, stride: int) -> FloatArray:
    """Extract the fragment that ends at each key pose, wrapping around the start of the template.

    Args:
        key_poses: Templates `[actions, key poses, parts, width]`.
        length: Fragment length, in poses.
        stride: Interval between a fragment's poses, in key poses.

    Returns:
        Fragments `[actions, key poses, length, parts, width]`.
    """
    key_pose_count = key_poses.shape[1]
    return key_poses[:, (np.arange(key_pose_count)[:, None] + stride * np.arange(1 - length, 1)) % key_pose_count]


def select_parts(distances: FloatArray, action_index: int) -> FloatArray:
    """Select the body part subset that classifies the most peaks of one action correctly (algorithm 5-1).

    Args:
        distances: From that action's peaks to all templates, `[examples, actions, key poses, parts]`.
        action_index: The action's index on the second axis.

    Returns:
        A row `[parts]` of `PART_SUBSET_WEIGHTS`.
    """
    nearest_actions = (distances @ PART_SUBSET_WEIGHTS.T).min(axis=2).argmin(axis=1)
    return PART_SUBSET_WEIGHTS[(nearest_actions == action_index).sum(axis=0).argmax()]


def select_threshold(
    bank: TemplateBank, part_weights: FloatArray, tracks: Sequence[Track], actions: Sequence[str], debounce: Debounce
) -> tuple[float, Readout]:
    """Select the distance threshold, shared by all actions, that maximizes action-point F1 (thesis 5.3.2.3).

    Args:
        bank: One template per body part and action, at one stride.
        part_weights: `[actions, parts]`.
        tracks: Labeled target tracks.
        actions: The action names, in score order.
        debounce: Maps scores to segments.

    Returns:
        The best F1 on `tracks`, and the readout that applies its threshold.
    """
    track_distances = [bank.compute_inputs(track.features) for track in tracks]
    zero_threshold_readout = _make_threshold_readout(part_weights, 0)
    peak_distances = []
    for track, distances in zip(tracks, track_distances, strict=True):
        for index, action in enumerate(actions):
            scores = zero_threshold_readout.compute_scores(distances[track.find_peak_ticks(action)])
            peak_distances.append(-scores[:, index * SCORES_PER_ACTION + ACTIVE_SCORE] / LOG_ODDS_PER_DISTANCE)
    thresholds = np.quantile(np.concatenate(peak_distances), THRESHOLD_QUANTILES)
    readouts = [_make_threshold_readout(part_weights, threshold) for threshold in thresholds]
    f1_scores = [_compute_readout_f1(tracks, track_distances, readout, actions, debounce) for readout in readouts]
    return max(f1_scores), readouts[int(np.argmax(f1_scores))]


def _compute_part_distances(examples: FloatArray, fragments: FloatArray) -> FloatArray:
    """Return DTW distances `[examples, actions, key poses, parts]` to the cyclic `fragments`."""
    templates = fragments.reshape(-1, *fragments.shape[2:])
    distances = [
        compute_fragment_distances(examples[:, :, part], templates[:, :, part]) for part in range(len(BODY_PARTS))
    ]
    return np.stack(distances, axis=-1).reshape(len(examples), *fragments.shape[:2], len(BODY_PARTS))


def _make_threshold_readout(part_weights: FloatArray, threshold: float) -> Readout:
    """Make a linear readout whose active score is positive where the part-weighted distance is below `threshold`."""
    action_count = len(part_weights)
    action_indices, output_count = np.arange(action_count), action_count * SCORES_PER_ACTION
    weights = np.zeros((len(BODY_PARTS), action_count, action_count, SCORES_PER_ACTION))
    weights[:, action_indices, action_indices, ACTIVE_SCORE] = -LOG_ODDS_PER_DISTANCE * part_weights.T
    biases = np.zeros((action_count, SCORES_PER_ACTION))
    biases[:, ACTIVE_SCORE] = LOG_ODDS_PER_DISTANCE * threshold
    biases[:, PEAKED_SCORE] = 1  # the template ends at the peak key pose, so every match is a peak
    return Readout(
        weights.reshape(-1, output_count).astype(np.float32),
        biases.ravel().astype(np.float32),
        np.zeros((0, output_count), np.float32),
    )


def _compute_readout_f1(
    tracks: Sequence[Track],
    track_distances: Sequence[FloatArray],
    readout: Readout,
    actions: Sequence[str],
    debounce: Debounce,
) -> float:
    """Compute the thesis's (non-strict) action-point F1 of the segment starts that `readout` produces."""
    counts = DetectionCounts()
    for track, distances in zip(tracks, track_distances, strict=True):
        updates = compute_segment_updates(readout.compute_scores(distances), debounce)
        starts = updates[updates["phase"] == START_PHASE]
        for index, action in enumerate(actions):
            if action in track.scored:
                times_s = track.time_s[starts["frame"][starts["action"] == index]].tolist()
                peaks_s = [label.peak_s for label in track.labels if label.action == action]
                counts.add_detections(action, times_s, peaks_s, track.ignore)
    return counts.compute_f1(strict=False) or 0.0
