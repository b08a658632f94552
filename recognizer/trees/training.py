"""Training of the three tree methods: `forest`, `adaboost` and `dfs`."""

from collections.abc import Sequence

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from recognizer.clip import Clip
from recognizer.errors import InputError
from recognizer.preprocessing.features import FeatureSet
from recognizer.preprocessing.tracks import Track
from recognizer.progress import ProgressCallback
from recognizer.skeleton import RATE_HZ, FloatArray, IntArray
from recognizer.training.dataset import extract_training_tracks
from recognizer.trees import boosting, forest
from recognizer.trees.ensemble import Ensemble
from recognizer.trees.features import TreeFeatureExtractor
from recognizer.trees.model import TreeModel

POSITIVE_RADIUS_TICKS = 8  # on each side of a peak (thesis 3.5.3)
SMOOTHING_TICKS = 10
EXPERT_COUNT = 10
MAX_ROW_COUNT = 16_000  # consecutive frames are highly correlated, so larger datasets are subsampled evenly
UNKNOWN_CLASS = -1


def train_model(
    method: str, target: Sequence[Clip], source: Sequence[Clip], actions: Sequence[str], progress: ProgressCallback
) -> TreeModel:
    """Train a tree model. The result is deterministic.

    Args:
        method: `forest`, `adaboost` or `dfs`.
        target: Labeled clips.
        source: More labeled clips, pooled with `target`.
        actions: The actions to detect.
        progress: Receives each stage's name and completed fraction.

    Raises:
        InputError: If an action has no tracked example or is never scored, or there are no background frames.
    """
    is_handed, tracks = extract_training_tracks(
        [*source, *target], actions, FeatureSet.ANGLES, lambda run: TreeFeatureExtractor().compute_features(run.poses)
    )
    rows, classes = build_training_rows(tracks, actions)
    class_count, feature_count = len(actions) + 1, rows.shape[1]
    if method == "adaboost":
        ensemble, importance = _fit_experts(rows, classes, class_count, [np.arange(feature_count)], progress)
    else:
        progress("Growing the forest", 0)
        classifier = forest.fit_forest(rows, classes)
        if method == "forest":
            ensemble, importance = _convert_forest(classifier, class_count), classifier.feature_importances_
        else:
            importance = forest.compute_permutation_importance(classifier, rows, classes)
            ensemble, _ = _fit_experts(rows, classes, class_count, select_feature_subsets(importance), progress)
    smoothing_ticks = 1 if method == "forest" else SMOOTHING_TICKS
    importance = np.broadcast_to(importance, (len(actions), feature_count))
    return TreeModel(method, tuple(actions), is_handed, FeatureSet.ANGLES, ensemble, smoothing_ticks, importance)


def build_training_rows(tracks: Sequence[Track], actions: Sequence[str]) -> tuple[FloatArray, IntArray]:
    """Select up to `MAX_ROW_COUNT` evenly spaced ticks whose class is known.

    Args:
        tracks: Labeled tracks with features `[ticks, 297]`.
        actions: The action names, in class order.

    Returns:
        The features `[rows, 297]` and the class indices `[rows]`.

    Raises:
        InputError: If no tick belongs to the background class.
    """
    classes = np.concatenate([assign_tick_classes(track, actions) for track in tracks])
    if len(actions) not in classes:
        raise InputError(
            "the training clips have no background frames. "
            f"Add a clip that includes rest and lists all of {', '.join(actions)} in `scored`."
        )
    indices = np.flatnonzero(classes != UNKNOWN_CLASS)
    indices = indices[np.linspace(0, len(indices) - 1, min(len(indices), MAX_ROW_COUNT)).astype(int)]
    rows = np.concatenate([track.features for track in tracks])
    return rows[indices], classes[indices]


def assign_tick_classes(track: Track, actions: Sequence[str]) -> IntArray:
    """Return the class index `[ticks]` of each tick.

    A tick within `POSITIVE_RADIUS_TICKS` of a peak has the nearest peak's action. Other ticks have the background
    class `len(actions)` if the track scores all `actions`, else `UNKNOWN_CLASS`, as do ticks in `ignore` spans.
    """
    classes = np.full(len(track.time_s), len(actions) if track.scored.issuperset(actions) else UNKNOWN_CLASS)
    min_gaps_s = np.full(len(track.time_s), (POSITIVE_RADIUS_TICKS + 0.5) / RATE_HZ)
    for label in (label for label in track.labels if label.action in actions):
        gaps_s = np.abs(track.time_s - label.peak_s)
        classes[gaps_s < min_gaps_s] = actions.index(label.action)
        min_gaps_s = np.minimum(min_gaps_s, gaps_s)
    for start_s, end_s in track.ignore:
        classes[(start_s <= track.time_s) & (track.time_s <= end_s)] = UNKNOWN_CLASS
    return classes


def select_feature_subsets(importance: FloatArray) -> list[IntArray]:
    """Return the indices of the top 10%, 20%, ..., 100% of the features by `importance` `[features]`."""
    ranking = np.argsort(-importance, kind="stable")
    return [ranking[: -(-len(ranking) * expert // EXPERT_COUNT)] for expert in range(1, EXPERT_COUNT + 1)]


def _convert_forest(classifier: RandomForestClassifier, class_count: int) -> Ensemble:
    """Convert a forest to an ensemble with one value per class, including classes absent from the training rows."""
    ensemble = Ensemble.from_trees(classifier.estimators_, forest.MAX_DEPTH)
    return ensemble._replace(leaves=ensemble.leaves @ np.eye(class_count)[classifier.classes_])


def _fit_experts(
    rows: FloatArray, classes: IntArray, class_count: int, subsets: Sequence[IntArray], progress: ProgressCallback
) -> tuple[Ensemble, FloatArray]:
    """Fit a one-vs-rest boosted classifier for each feature subset and class.

    Returns:
        The ensemble, with one group per classifier, and the total feature gains `[actions, features]`.
    """
    groups, importance = list[Ensemble](), np.zeros((class_count, rows.shape[1]))
    for subset in subsets:
        subset_rows = np.ascontiguousarray(rows[:, subset])
        for class_index in range(class_count):
            progress("Boosting", len(groups) / (class_count * len(subsets)))
            trees, gains = boosting.fit_boosted_trees(subset_rows, classes == class_index, seed=len(groups))
            groups.append(Ensemble.from_trees(trees, boosting.MAX_DEPTH, subset))
            importance[class_index, subset] += gains
    return Ensemble.from_groups(groups), importance[:-1]
