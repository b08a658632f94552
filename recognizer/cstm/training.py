"""CSTM training: a template, a peak key pose and a gate for each action (thesis 4.3.1 and 4.4.2.2)."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from threadpoolctl import threadpool_limits

from recognizer.algorithms.keyposes import select_peak_key_pose
from recognizer.clip import Clip
from recognizer.cstm.matching import FragmentMatcher, PeakGate, detect_gate_entries, match_key_poses
from recognizer.cstm.model import CstmModel
from recognizer.cstm.templates import ClusteredManifold, extract_repetitions
from recognizer.preprocessing.features import BODY_PARTS, FEATURE_WIDTH, FeatureSet
from recognizer.preprocessing.tracks import Track
from recognizer.progress import ProgressCallback, ignore_progress
from recognizer.skeleton import FloatArray, IntArray
from recognizer.training.dataset import compute_point_f1, extract_training_tracks

# The search grid for `PeakGate`. Earlier values win ties.
PEAK_OFFSET_GRID = sorted(range(-5, 6), key=abs)
MAX_SKIP_GRID = (7, 14, 2)
MIN_APPROACH_GRID = (3, 1, 6)


def train_model(
    method: str, target: Sequence[Clip], source: Sequence[Clip], actions: Sequence[str], progress: ProgressCallback
) -> CstmModel:
    """Run `train_cstm_model` on `source` and `target` pooled. This is the registry's trainer; `method` is unused."""
    return train_cstm_model([*source, *target], actions, progress)


def train_cstm_model(
    clips: Sequence[Clip],
    actions: Sequence[str],
    progress: ProgressCallback = ignore_progress,
    feature_set: FeatureSet = FeatureSet.ANGLES,
) -> CstmModel:
    """Train a CSTM model. The result is deterministic.

    Args:
        clips: Labeled clips.
        actions: The actions to detect.
        progress: Receives each stage's name and completed fraction.
        feature_set: The pose features. The thesis uses joint angles.

    Raises:
        InputError: If an action has no tracked example, or no clip scores it.
    """
    is_handed, tracks = extract_training_tracks(clips, actions, feature_set)
    with threadpool_limits(1):  # the summation order, and so the model, depends on the thread count
        action_templates = []
        for index, action in enumerate(actions):
            progress("Learning key poses", index / len(actions))
            repetitions = extract_repetitions(tracks, action)
            poses = np.concatenate([repetition.poses for repetition in repetitions])
            action_templates.append(ClusteredManifold.from_repetitions(repetitions).compute_key_poses(poses))
    templates = np.stack(action_templates)

    track_distances = [FragmentMatcher(templates).compute_distances(track.features) for track in tracks]
    track_matches, gates = [match_key_poses(distances) for distances in track_distances], []
    for index, action in enumerate(actions):
        progress("Finding peak key poses", index / len(actions))
        peak_distances = [
            distances[track.find_peak_ticks(action), index]
            for track, distances in zip(tracks, track_distances, strict=True)
        ]
        action_matches = [matches[:, index] for matches in track_matches]
        gates.append(_select_gate(np.concatenate(peak_distances), tracks, action_matches, action))
    key_poses = templates.reshape(len(actions), -1, len(BODY_PARTS), FEATURE_WIDTH)
    return CstmModel("cstm", tuple(actions), is_handed, feature_set, key_poses, np.array(gates))


def _select_gate(
    peak_distances: FloatArray, tracks: Sequence[Track], track_matches: Sequence[IntArray], action: str
) -> PeakGate:
    """Grid-search the gate with the best training F1, around the key pose that most labeled peaks match.

    Args:
        peak_distances: From the action's labeled peaks to its template, `[examples, key poses]`.
        tracks: The training tracks.
        track_matches: For each track, the action's column `[ticks]` of `match_key_poses`.
        action: The action's name.
    """

    def compute_gate_f1(gate: PeakGate) -> float:
        return compute_point_f1(tracks, [detect_gate_entries(matches, *gate) for matches in track_matches], action)

    peak_index = select_peak_key_pose(peak_distances)
    gates = [
        PeakGate(peak_index + offset, max_skip, min_approach)
        for offset, max_skip, min_approach in product(PEAK_OFFSET_GRID, MAX_SKIP_GRID, MIN_APPROACH_GRID)
    ]
    return max(gates, key=compute_gate_f1)
