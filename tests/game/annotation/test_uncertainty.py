import numpy as np

from game.annotation.uncertainty import find_near_misses, find_uncertain_labels
from recognizer.clip import Label

TIME_S = np.arange(300) / 30
SCORES_BY_PEAK_S = {1: 0.9, 3: 0.6, 5: 0.2, 7: 0.45, 8: 0.55, 9: 0.03}
SCORES = {(0, "duck"): sum(score * np.exp(-50 * (TIME_S - peak_s) ** 2) for peak_s, score in SCORES_BY_PEAK_S.items())}
LABELS = [Label(0, "duck", 1, "model"), Label(0, "duck", 3, "model"), Label(0, "duck", 8, "user")]


def test_find_uncertain_labels_ranks_unconfirmed_labels_by_ascending_score():
    assert [candidate.time_s for candidate in find_uncertain_labels(TIME_S, LABELS, SCORES)] == [3, 1]


def test_find_near_misses_ranks_unlabeled_peaks_by_descending_score():
    assert [candidate.time_s for candidate in find_near_misses(TIME_S, LABELS, SCORES)] == [7, 5]
