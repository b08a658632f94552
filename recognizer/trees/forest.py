"""The Random Forest, and Breiman's out-of-bag permutation importance (thesis 3.3.1.1)."""

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from recognizer.skeleton import FloatArray, IntArray

TREE_COUNT, MAX_DEPTH, FEATURES_PER_SPLIT = 200, 8, 10  # thesis 3.5.3
MAX_SAMPLES_PER_TREE = 5000
MAX_OUT_OF_BAG_SAMPLES = 1000  # per tree


def fit_forest(rows: FloatArray, classes: IntArray) -> RandomForestClassifier:
    """Fit a seeded forest on `rows` `[rows, features]` and `classes` `[rows]`."""
    forest = RandomForestClassifier(
        TREE_COUNT,
        max_depth=MAX_DEPTH,
        max_features=min(FEATURES_PER_SPLIT, rows.shape[1]),
        max_samples=min(MAX_SAMPLES_PER_TREE, len(rows)),
        random_state=0,
    )
    return forest.fit(rows, classes)


def compute_permutation_importance(forest: RandomForestClassifier, rows: FloatArray, classes: IntArray) -> FloatArray:
    """Compute the mean increase in each tree's out-of-bag error rate when one feature is permuted.

    scikit-learn's `permutation_importance` differs: it scores the whole forest, on a separate validation set.

    Args:
        forest: The result of `fit_forest(rows, classes)`.
        rows: float32 training features, `[rows, features]`.
        classes: Training labels, `[rows]`.

    Returns:
        Importances `[features]`, which may be negative.
    """
    rng, error_increases = np.random.default_rng(0), np.zeros(rows.shape[1])
    for estimator, in_bag in zip(forest.estimators_, forest.estimators_samples_, strict=True):
        out_of_bag = rng.permutation(np.delete(np.arange(len(rows)), in_bag))[:MAX_OUT_OF_BAG_SAMPLES]
        tree, test_rows, test_classes = estimator.tree_, rows[out_of_bag], classes[out_of_bag]
        node_classes = forest.classes_[tree.value[:, 0].argmax(axis=1)]
        baseline_error_count = np.sum(node_classes[tree.apply(test_rows)] != test_classes)
        for feature in np.unique(tree.feature[tree.feature >= 0]):
            column = test_rows[:, feature].copy()
            test_rows[:, feature] = np.roll(column, 1)  # a shift suffices, since the rows are already shuffled
            error_count = np.sum(node_classes[tree.apply(test_rows)] != test_classes)
            error_increases[feature] += (error_count - baseline_error_count) / max(len(out_of_bag), 1)
            test_rows[:, feature] = column
    return error_increases / len(forest.estimators_)
