"""A subset of docs/papers.md: each method on held-out subjects. It uses fewer folds, and so less training data."""

from pathlib import Path

import numpy as np
import pytest

from recognizer.evaluation.cross_validation import evaluate_folds, train_folds
from recognizer.evaluation.curves import FRAME_OFFSETS, compute_curves
from recognizer.evaluation.folds import make_subject_folds
from recognizer.evaluation.summary import summarize_counts
from recognizer.exemplar.classification import classify_by_labels, classify_by_motion
from recognizer.exemplar.descriptors import MOTION_VARIANT, PUBLISHED_VARIANT
from recognizer.exemplar.medoids import quantize_to_medoids
from recognizer.exemplar.signature import learn_signature
from recognizer.formats import read_clip, read_clips
from recognizer.methods import list_labeled_actions
from recognizer.pipeline import detect
from recognizer.preprocessing.features import FeatureSet
from recognizer.preprocessing.tracks import FeatureExtractor

pytestmark = pytest.mark.accuracy


def train_three_folds(directory, method):
    clips = read_clips(directory)
    return train_folds(make_subject_folds({"dataset": clips}, (), 3), method), list_labeled_actions(clips)


@pytest.mark.parametrize(
    ("dataset", "method", "min_f1"),
    [
        ("g3d-fighting", "forest", 0.82),
        ("g3d-fighting", "adaboost", 0.9),
        ("g3d-fighting", "dfs", 0.87),
        ("g3d-fighting", "cstm", 0.89),
        ("g3d-fighting", "exemplar-motion", 0.75),
        ("msrc12", "adaboost", 0.635),
        ("msrc12", "cstm", 0.68),
    ],
)
def test_action_point_f1_is_close_to_published(corpus, dataset, method, min_f1):
    assert summarize_counts(evaluate_folds(*train_three_folds(corpus / dataset, method))["dataset"])["f1"] >= min_f1


def test_cstm_recognizes_most_actions_ten_frames_before_peak(corpus):
    curves = compute_curves(*train_three_folds(corpus / "g3d-fighting", "cstm"))["dataset"]
    assert curves.early_f1[FRAME_OFFSETS.index(-10)] > 0.65
    assert curves.early_f1[-1] > 0.95
    assert curves.prediction_f1[FRAME_OFFSETS.index(-10)] > 0.2


def test_motion_variant_has_lower_error_rate_than_published_variant(shared):
    def extract_runs(actor):
        paths = sorted((shared / "samples/hdm05").glob(f"HDM_{actor}_*"), reverse=True)
        clips = map(read_clip, {path.stem.split("_")[2]: path for path in paths}.values())
        return [
            FeatureExtractor(FeatureSet.ANGLES).process_block(clip.time_s, clip.joints[:, 0], None, None, False)[0]
            for clip in clips
        ]

    def compute_error_rate(variant, make_exemplar, classify_trial):
        training_trials, *test_trials_by_actor = (
            [variant.create_extractor().compute_descriptors(run.poses, run.features) for run in runs]
            for runs in runs_by_actor
        )
        exemplars = list(map(make_exemplar, training_trials))
        error_masks = [
            classify_trial(exemplars, trial) != action_index
            for trials in test_trials_by_actor
            for action_index, trial in enumerate(trials)
        ]
        return np.concatenate(error_masks).mean()

    runs_by_actor = list(map(extract_runs, ("bd", "bk", "dg", "mm")))
    motion_error_rate = compute_error_rate(MOTION_VARIANT, np.asarray, classify_by_motion)
    published_error_rate = compute_error_rate(PUBLISHED_VARIANT, quantize_to_medoids, classify_by_labels)
    assert motion_error_rate < 0.6 * published_error_rate < 0.33


def test_signature_has_high_recall_and_low_false_positive_rate(corpus):
    paths = sorted((corpus / "machete").glob("u023_*_[01].npz"))
    clips_by_stem = {Path(clip.name).stem: clip for clip in map(read_clip, paths)}
    training_clips, test_clips = (
        [clip for stem, clip in clips_by_stem.items() if stem.endswith(suffix)] for suffix in "01"
    )
    is_detected = np.array(
        [[bool(detect(clip, model).segments) for clip in test_clips] for model in map(learn_signature, training_clips)]
    )
    assert is_detected.diagonal().mean() > 0.8
    assert is_detected[~np.eye(len(is_detected), dtype=bool)].mean() < 0.1
