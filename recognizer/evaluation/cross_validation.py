"""Training one model per fold, and scoring each on its held-out clips."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from joblib import Parallel, delayed

from recognizer.camera.virtual import film_clip
from recognizer.clip import Clip
from recognizer.evaluation.conditions import Condition, keep_unchanged
from recognizer.evaluation.folds import Datasets, Fold
from recognizer.evaluation.ground_truth import add_interaction_labels, find_rule_set
from recognizer.methods import list_labeled_actions, train
from recognizer.metrics import DetectionCounts, count_action_detections, count_interaction_detections
from recognizer.pipeline import detect
from recognizer.progress import ProgressCallback, ignore_progress
from recognizer.protocols import Model
from recognizer.rules import RuleSet


class TrainedFold(NamedTuple):
    """A fold's model, and the clips that were held out from its training."""

    model: Model
    test_sets: Datasets


class DatasetCounts(NamedTuple):
    """The detection counts of one dataset, with one entry per fold that tested any of its clips."""

    actions: list[DetectionCounts]
    interactions: list[DetectionCounts]


def train_folds(
    folds: Sequence[Fold],
    method: str,
    actions: Sequence[str] | None = None,
    progress: ProgressCallback = ignore_progress,
) -> list[TrainedFold]:
    """Train one model per fold, in parallel on every core.

    Args:
        folds: The splits to train on.
        method: A key of `recognizer.methods.METHODS`.
        actions: The actions to learn; by default every labeled one. A fold skips any action that only its test
            subjects perform, so those labels count as false negatives.
        progress: Called after each fold.

    Raises:
        InputError: If `method` is unknown, or a fold has no labels to train on.
    """

    def list_trainable_actions(fold: Fold) -> list[str]:
        return [action for action in list_labeled_actions(fold.target_clips) if not actions or action in actions]

    jobs = (
        delayed(train)(fold.target_clips, method, fold.source_clips, list_trainable_actions(fold)) for fold in folds
    )
    trained_folds: list[TrainedFold] = []
    progress("Training folds", 0)
    for model, fold in zip(Parallel(n_jobs=-1, return_as="generator")(jobs), folds, strict=True):
        trained_folds.append(TrainedFold(model, fold.test_sets))
        progress("Training folds", len(trained_folds) / len(folds))
    return trained_folds


def evaluate_folds(
    trained_folds: Sequence[TrainedFold],
    actions: Collection[str],
    condition: Condition = keep_unchanged,
    rules: RuleSet | None = None,
) -> dict[str, DatasetCounts]:
    """Score each fold's model on its test clips.

    Args:
        trained_folds: The result of `train_folds`.
        actions: The actions to score.
        condition: Applied to each test clip first, with a fixed random seed.
        rules: The interaction rules; by default `find_rule_set(actions)`.

    Returns:
        The counts of each dataset that has test clips, by name.
    """
    rng = np.random.default_rng(0)
    counts: dict[str, DatasetCounts] = defaultdict(lambda: DatasetCounts([], []))
    for model, test_sets in trained_folds:
        for name, clips in test_sets.items():
            if clips:
                distorted_clips = [condition(clip, rng) for clip in clips]
                action_counts, interaction_counts = evaluate_clips(model, distorted_clips, actions, rules)
                counts[name].actions.append(action_counts)
                counts[name].interactions.append(interaction_counts)
    return {name: counts[name] for fold in trained_folds for name in fold.test_sets if name in counts}


def evaluate_clips(
    model: Model, clips: Sequence[Clip], actions: Collection[str], rules: RuleSet | None = None
) -> tuple[DetectionCounts, DetectionCounts]:
    """Score `model` on labeled clips, under `rules` or else `find_rule_set(actions)`.

    A camera model sees each 3D clip through a random virtual camera.

    Returns:
        The counts of `actions`, and the counts of the interactions that they produce in two-player clips.
    """
    rules = rules or find_rule_set(actions)
    action_counts, interaction_counts = DetectionCounts(), DetectionCounts()
    rng = np.random.default_rng(0)
    for clip in (clip.resolve_scored(actions) for clip in clips):
        detections = detect(film_clip(clip, rng) if model.model_kind == "camera" else clip, model, rules)
        action_counts += count_action_detections(clip, detections, actions)
        if rules and clip.player_count > 1:
            labeled_clip = add_interaction_labels(clip, rules)
            interaction_counts += count_interaction_detections(labeled_clip, detections, rules.outcomes)
    return action_counts, interaction_counts
