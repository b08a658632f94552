import runpy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recognizer.metrics import DetectionCounts

SORTED_TIMES_S = st.lists(st.integers(0, 150).map(lambda frame: frame / 30), max_size=8).map(sorted)


def count_punches(times_s, peaks_s, ignore=()):
    counts = DetectionCounts()
    counts.add_detections("punch", times_s, peaks_s, ignore)
    return counts


@pytest.mark.parametrize(("offset_frames", "expected_f1"), [(-11, 0), (-10, 1), (10, 1), (11, 0)])
def test_detection_matches_within_ten_frames_of_peak(offset_frames, expected_f1):
    assert count_punches([1 + offset_frames / 30], [1]).compute_f1() == expected_f1


def test_only_strict_f1_penalizes_duplicates():
    counts = count_punches([0.9, 1.2], [1])
    assert (counts.compute_f1(strict=False), counts.compute_f1()) == (1, pytest.approx(2 / 3))


def test_errors_in_ignored_span_are_not_counted():
    assert count_punches([1, 3], [1, 4], ignore=[(2.5, 4.5)]).compute_f1() == 1


@pytest.fixture(scope="module")
def reference_scorer(shared):
    return runpy.run_path(str(shared / "score.py"))["score"]


@given(st.fixed_dictionaries({name: st.tuples(SORTED_TIMES_S, SORTED_TIMES_S) for name in "abc"}))
def test_strict_f1_matches_reference_scorer(reference_scorer, times_by_action):
    counts, ignore, labels, events = DetectionCounts(), [(2.0, 2.5)], [], []
    for name, (times_s, peaks_s) in times_by_action.items():
        counts.add_detections(name, times_s, peaks_s, ignore)
        labels += [{"player": 0, "action": name, "peak": peak_s} for peak_s in peaks_s]
        events += [{"file": "f", "player": 0, "name": name, "time": time_s} for time_s in times_s]
    meta = {"scored": list(times_by_action), "labels": labels, "ignore": ignore}
    expected = reference_scorer({"f": (meta, 5)}, events)["f1_by_action"]
    assert counts.compute_f1_by_name() == pytest.approx(expected, abs=6e-4)
