import numpy as np

from recognizer.events import Phase
from recognizer.htl.readout import ACTIVE_SCORE, PEAKED_SCORE, SCORES_PER_ACTION
from recognizer.htl.segments import Debounce, compute_segment_updates

HYSTERESIS = Debounce(open_above=1, close_below=-1, due_above=-2, close_after=2, rest_ticks=6, exclusive=False)
SCORE_BY_SYMBOL = {"#": 5, "+": 3, "o": 0, ".": -5}


def parse_scores(pattern):
    return np.array([SCORE_BY_SYMBOL[symbol] for symbol in pattern])


def detect_segments(debounce, *active_patterns, peaked_pattern=None):
    """Return (action index, start, peak, end) tuples for one pattern per action, with one symbol per tick."""
    scores = np.zeros((len(active_patterns[0]), len(active_patterns), SCORES_PER_ACTION), np.float32)
    scores[..., ACTIVE_SCORE] = np.transpose([parse_scores(pattern) for pattern in active_patterns])
    scores[..., PEAKED_SCORE] = parse_scores(peaked_pattern or "#" * len(scores))[:, None]
    updates = compute_segment_updates(scores.reshape(len(scores), -1), debounce)
    return [
        (action, *ticks)
        for action in range(len(active_patterns))
        for ticks in updates["frame"][updates["action"] == action].reshape(-1, len(Phase)).tolist()
    ]


def test_hysteresis_keeps_one_segment_through_score_jitter():
    assert detect_segments(HYSTERESIS, "...##o#.#oo#....") == [(0, 3, 3, 13)]


def test_single_threshold_splits_a_segment_on_score_jitter():
    assert len(detect_segments(Debounce(), "...##o#.#oo#....")) == 4


def test_rest_ticks_is_the_minimum_interval_between_starts():
    assert [start for _, start, _, _ in detect_segments(HYSTERESIS, "...#..#..#...")] == [3, 9]


def test_actions_overlap_unless_exclusive():
    assert len(detect_segments(HYSTERESIS, "...####...", "...++++...")) == 2
    assert detect_segments(Debounce(), "...####...", "...++++...") == [(0, 3, 3, 7)]


def test_segment_start_waits_for_the_peaked_score():
    assert detect_segments(HYSTERESIS, "...#########...", peaked_pattern="........oo#####") == [(0, 8, 10, 13)]


def test_segment_does_not_start_while_the_peaked_score_is_low():
    assert detect_segments(HYSTERESIS, "...###.....", peaked_pattern="...........") == []


def test_open_after_ignores_a_single_tick_spike():
    assert detect_segments(HYSTERESIS._replace(open_after=2), "...#..##....") == [(0, 7, 7, 9)]
