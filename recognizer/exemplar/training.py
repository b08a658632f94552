"""Selection of each action's exemplar and threshold from labeled clips."""

from collections.abc import Sequence

import numpy as np
from threadpoolctl import threadpool_limits

from recognizer.clip import Clip
from recognizer.exemplar.descriptors import VARIANTS, ExemplarVariant
from recognizer.exemplar.medoids import quantize_to_medoids
from recognizer.exemplar.model import (
    MAX_EXEMPLAR_TICKS,
    MIN_MATCH_GAP_TICKS,
    ExemplarModel,
    SubsequenceMatcher,
    detect_match_onsets,
)
from recognizer.point_detection import HistoryBuffer
from recognizer.preprocessing.features import FeatureSet
from recognizer.preprocessing.tracks import TickRun, Track
from recognizer.progress import ProgressCallback
from recognizer.skeleton import FloatArray
from recognizer.training.dataset import compute_point_f1, extract_training_tracks
from recognizer.training.source_templates import find_movement_span

MAX_CANDIDATE_COUNT = 8  # the paper picks an "ideal" performance manually; here the best of these is used
THRESHOLD_FACTORS = np.geomspace(0.6, 2.5, 12)  # times the median distance at the labeled peaks
# That median is 0 if the exemplar is the only example, so it is raised to this fraction of the median over all ticks.
MIN_DISTANCE_FRACTION = 0.2


def train_model(
    method: str, target: Sequence[Clip], source: Sequence[Clip], actions: Sequence[str], progress: ProgressCallback
) -> ExemplarModel:
    """Train an exemplar model. The result is deterministic.

    Args:
        method: A key of `VARIANTS`.
        target: Labeled clips.
        source: More labeled clips, pooled with `target`.
        actions: The actions to detect.
        progress: Receives each stage's name and completed fraction.

    Raises:
        InputError: If an action has no tracked example, or no clip scores it.
    """
    variant = VARIANTS[method]

    def compute_track_features(run: TickRun) -> FloatArray:
        """Return descriptors `[ticks, 1, width]`, since `find_movement_span` requires a body part axis."""
        return variant.create_extractor().compute_descriptors(run.poses, run.features)[:, None]

    is_handed, tracks = extract_training_tracks([*source, *target], actions, FeatureSet.ANGLES, compute_track_features)
    selections = []
    with threadpool_limits(1):  # the summation order, and so the model, depends on the thread count
        for index, action in enumerate(actions):
            progress("Trying exemplars", index / len(actions))
            results = [
                (*_tune_threshold(exemplar, tracks, action, variant), exemplar)
                for exemplar in _extract_candidates(tracks, action, variant)
            ]
            selections.append(max(results, key=lambda result: result[0]))
    _, thresholds, exemplars = zip(*selections, strict=True)
    return ExemplarModel(method, tuple(actions), is_handed, FeatureSet.ANGLES, exemplars, np.array(thresholds))


def _extract_candidates(tracks: Sequence[Track], action: str, variant: ExemplarVariant) -> list[FloatArray]:
    """Return up to `MAX_CANDIDATE_COUNT` evenly spaced performances, each from the movement's start to its peak."""
    performances = []
    for track in tracks:
        for label in track.labels:
            if label.action == action:
                peak_tick = track.find_tick(label.peak_s)
                start_tick = min(find_movement_span(track, label).start, peak_tick)
                performances.append(track.features[start_tick : peak_tick + 1, 0])
    step = -(-len(performances) // MAX_CANDIDATE_COUNT)
    candidates = [performance[-MAX_EXEMPLAR_TICKS:] for performance in performances[::step]]
    return [quantize_to_medoids(candidate) for candidate in candidates] if variant.uses_medoids else candidates


def _tune_threshold(
    exemplar: FloatArray, tracks: Sequence[Track], action: str, variant: ExemplarVariant
) -> tuple[float, float]:
    """Return the best F1 of `exemplar` on `tracks`, and the largest candidate threshold that reaches it."""
    track_distances = [
        SubsequenceMatcher(exemplar, variant).compute_distances(track.features[:, 0]) for track in tracks
    ]
    peak_distances = np.concatenate(
        [distances[track.find_peak_ticks(action)] for track, distances in zip(tracks, track_distances, strict=True)]
    )
    scale = max(np.median(peak_distances), MIN_DISTANCE_FRACTION * np.median(np.concatenate(track_distances)), 1e-6)
    padded_distances = [HistoryBuffer(MIN_MATCH_GAP_TICKS).extend_rows(distances) for distances in track_distances]
    results = []
    for threshold in scale * THRESHOLD_FACTORS:
        detections = [detect_match_onsets(distances < threshold) for distances in padded_distances]
        results.append((compute_point_f1(tracks, detections, action), float(threshold)))
    return max(results)
