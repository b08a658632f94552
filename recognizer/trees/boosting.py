"""Gentle AdaBoost (Friedman, Hastie and Tibshirani) on scikit-learn's regression trees; scikit-learn lacks it."""

import numpy as np
from sklearn import config_context
from sklearn.tree import DecisionTreeRegressor

from recognizer.skeleton import FloatArray, IntArray

TREE_COUNT, MAX_DEPTH = 100, 5  # thesis 3.5.3
SAMPLES_PER_TREE = 600
FEATURES_PER_SPLIT = 12
LEAF_REGULARIZATION = 1e-3  # a leaf with this fraction of the total weight has its value halved


def fit_boosted_trees(
    rows: FloatArray, is_positive: np.ndarray, seed: int = 0
) -> tuple[list[DecisionTreeRegressor], FloatArray]:
    """Fit a binary Gentle AdaBoost classifier.

    An exhaustive split search would take hours, so each tree's splits are fitted on a weighted sample of the rows.
    Its leaf values, the weighted means that define Gentle AdaBoost, are computed from all rows.

    Args:
        rows: float32 features, `[rows, features]`.
        is_positive: Boolean labels, `[rows]`.
        seed: Seeds the row and feature sampling.

    Returns:
        Trees whose predictions sum to half the log-odds of the positive class, and the gain `[features]` of each
        feature.
    """
    rng = np.random.RandomState(seed)
    signs = np.where(is_positive, 1.0, -1.0)
    weights, trees = np.full(len(rows), 1 / len(rows)), []
    loss, gains = 1.0, np.zeros(rows.shape[1])
    for _ in range(TREE_COUNT):
        indices, counts = _sample_rows(weights, rng)
        tree = DecisionTreeRegressor(
            max_depth=MAX_DEPTH, max_features=min(FEATURES_PER_SPLIT, rows.shape[1]), random_state=rng
        )
        with config_context(skip_parameter_validation=True):
            tree.fit(rows[indices], signs[indices], counts.astype(float), check_input=False)
        leaves, node_count = tree.tree_.apply(rows), tree.tree_.node_count
        leaf_weights = np.bincount(leaves, weights, node_count)
        leaf_values = np.bincount(leaves, weights * signs, node_count) / (leaf_weights + LEAF_REGULARIZATION)
        tree.tree_.value[:, 0, 0] = leaf_values
        weights *= np.exp(-signs * leaf_values[leaves])
        gains += loss * tree.tree_.compute_feature_importances(normalize=False)
        loss *= weights.sum()
        weights /= weights.sum()
        trees.append(tree)
    return trees, gains


def _sample_rows(weights: FloatArray, rng: np.random.RandomState) -> tuple[IntArray, IntArray]:
    """Resample systematically by `weights`, and return the distinct row indices and their counts."""
    quantiles = (np.arange(SAMPLES_PER_TREE) + rng.random_sample()) / SAMPLES_PER_TREE
    return np.unique(np.searchsorted(np.cumsum(weights)[:-1], quantiles), return_counts=True)
