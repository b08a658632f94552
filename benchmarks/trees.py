"""Compare the single-frame latency and the outputs of the numba tree kernel and scikit-learn.

Usage: python benchmarks/trees.py CLIPS
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

import numpy as np

from recognizer.formats import read_clips
from recognizer.methods import list_labeled_actions
from recognizer.preprocessing.features import FeatureSet
from recognizer.skeleton import FloatArray
from recognizer.training.dataset import extract_training_tracks
from recognizer.trees import boosting, forest
from recognizer.trees.ensemble import Ensemble
from recognizer.trees.features import TreeFeatureExtractor
from recognizer.trees.training import build_training_rows

FRAME_COUNT = 200

Predictor: TypeAlias = Callable[[FloatArray], FloatArray]


def measure_latency(predict: Predictor, rows: FloatArray, repeat_count: int) -> tuple[float, FloatArray]:
    """Call `predict` on one row at a time, and return the CPU microseconds per call and the flattened outputs."""
    predict(rows[:1])
    start_s = time.process_time()
    outputs = [predict(row[None]) for _ in range(repeat_count) for row in rows]
    return 1e6 * (time.process_time() - start_s) / len(outputs), np.ravel(outputs[: len(rows)])


def print_comparison(name: str, predict_numba: Predictor, predict_sklearn: Predictor, rows: FloatArray) -> None:
    numba_us, numba_outputs = measure_latency(predict_numba, rows, repeat_count=50)
    sklearn_us, sklearn_outputs = measure_latency(predict_sklearn, rows, repeat_count=1)
    speedup, max_error = sklearn_us / numba_us, np.abs(numba_outputs - sklearn_outputs).max()
    print(f"{name}: {numba_us:.1f} µs against {sklearn_us:.0f} µs, {speedup:.0f} times as fast; gap {max_error:.0e}")


def main(clips_directory: Path) -> None:
    clips = read_clips(clips_directory)
    actions = list_labeled_actions(clips)
    _, tracks = extract_training_tracks(
        clips, actions, FeatureSet.ANGLES, lambda run: TreeFeatureExtractor().compute_features(run.poses)
    )
    rows, classes = build_training_rows(tracks, actions)
    test_rows = rows[:: len(rows) // FRAME_COUNT]

    classifier = forest.fit_forest(rows, classes)
    forest_ensemble = Ensemble.from_trees(classifier.estimators_, forest.MAX_DEPTH)
    print_comparison(
        "forest", lambda row: forest_ensemble.sum_leaves(row) / forest.TREE_COUNT, classifier.predict_proba, test_rows
    )

    groups = [boosting.fit_boosted_trees(rows, classes == class_index)[0] for class_index in range(len(actions) + 1)]
    boosted_ensemble = Ensemble.from_groups([Ensemble.from_trees(trees, boosting.MAX_DEPTH) for trees in groups])

    def predict_with_sklearn(row: FloatArray) -> FloatArray:
        return np.array([sum(tree.predict(row) for tree in trees) for trees in groups])

    print_comparison("adaboost", boosted_ensemble.sum_leaves, predict_with_sklearn, test_rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
