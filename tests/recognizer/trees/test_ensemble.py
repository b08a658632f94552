import numpy as np
import pytest
from sklearn.tree import DecisionTreeRegressor

from recognizer.trees import boosting, forest
from recognizer.trees.ensemble import Ensemble


@pytest.fixture
def dataset(monkeypatch):
    """Rows and classes in which only features 2 and 5 are informative. Also reduces the forest to 20 trees."""
    monkeypatch.setattr(forest, "TREE_COUNT", 20)
    rows = np.random.default_rng(0).normal(size=(900, 14)).astype(np.float32)
    return rows, (rows[:, 2] > 0) + 2 * (rows[:, 5] > 0.5)


def test_forest_ensemble_matches_scikit_learn_probabilities(dataset):
    rows, classes = dataset
    classifier = forest.fit_forest(rows[:600], classes[:600])
    votes = Ensemble.from_trees(classifier.estimators_, forest.MAX_DEPTH).sum_leaves(rows)[:, 0]
    np.testing.assert_allclose(votes / len(classifier), classifier.predict_proba(rows), atol=1e-12)


def test_boosted_ensemble_on_a_feature_subset_matches_scikit_learn_predictions(dataset):
    rows, classes = dataset
    subset = np.array([9, 5, 2])
    trees, _ = boosting.fit_boosted_trees(rows[:600, subset], classes[:600] == 3)
    sums = Ensemble.from_trees(trees, boosting.MAX_DEPTH, subset).sum_leaves(rows)[:, 0, 0]
    np.testing.assert_allclose(sums, sum(tree.predict(rows[:, subset]) for tree in trees), atol=1e-12)


def test_rounded_threshold_separates_adjacent_float32_values():
    lower = np.nextafter(np.float32(1000), np.float32(2000))
    rows = np.array([[lower], [np.nextafter(lower, np.float32(2000))]])
    tree = DecisionTreeRegressor().fit(rows, [0, 1])
    assert Ensemble.from_trees([tree], 2).sum_leaves(rows).ravel().tolist() == [0, 1]


def test_boosting_is_more_accurate_than_its_first_tree(dataset):
    rows, _ = dataset
    is_positive = rows[:, :8].sum(axis=1) > 0
    trees, _ = boosting.fit_boosted_trees(rows[:700], is_positive[:700])
    staged_scores = np.cumsum([tree.predict(rows[700:]) for tree in trees], axis=0)
    is_correct = staged_scores * np.where(is_positive[700:], 1, -1) > 0
    assert is_correct[0].mean() < 0.75 < 0.85 < is_correct[-1].mean()


def test_permutation_importance_is_high_only_for_informative_features(dataset):
    rows, classes = dataset
    importance = forest.compute_permutation_importance(forest.fit_forest(rows, classes), rows, classes)
    assert np.flatnonzero(importance > 0.02).tolist() == [2, 5]
    assert importance[2] == pytest.approx(0.5, abs=0.05)  # a permutation flips the sign in half of the rows
