from dataclasses import replace

import numpy as np
import pytest

from game.annotation.repetitions import find_repetitions
from game.sports import list_sports
from recognizer.camera.virtual import film_clip
from recognizer.formats import read_clips
from recognizer.metrics import match_detections
from recognizer.training.tracking_faults import drop_arm, swap_sides
from tests.game.annotation.clips import make_repetition_clip

# Datasets with clips of a single action, and the actions that are evaluated in each.
ACTIONS_BY_DATASET = {
    "machete": {"punch_left", "punch_right", "duck"},
    "guard": {"defend"},
    "tennis-mocap": {"forehand", "backhand", "serve"},
    "utd-swipes": {"forehand", "backhand"},
    "utd-tennis": {"forehand", "serve"},
}


def find_peak_times(clip, action):
    move = next(move for sport in list_sports() for move in sport.calibration_moves if move.action == action)
    return [label.peak_s for label in find_repetitions(clip, move).labels]


def test_find_repetitions_is_invariant_to_body_scale_and_dropped_frames():
    clip = make_repetition_clip("boxing", "punch_left", repetition_count=4)
    degraded_joints = clip.joints * 0.6
    degraded_joints[::5] = np.nan
    expected_s = find_peak_times(clip, "punch_left")
    assert len(expected_s) == 4
    actual_s = find_peak_times(replace(clip, joints=degraded_joints), "punch_left")
    np.testing.assert_allclose(actual_s, expected_s, atol=0.07)


def test_find_repetitions_is_invariant_to_swapped_sides_and_an_untracked_arm():
    clip = make_repetition_clip("boxing", "punch_left", repetition_count=4)
    faulty_clip = swap_sides(drop_arm(clip, "right"), clip.time_s % 2 > 1.4)
    expected_s = find_peak_times(clip, "punch_left")[1:]  # the first starts while the cleaner waits for the arm
    np.testing.assert_allclose(find_peak_times(faulty_clip, "punch_left")[-3:], expected_s, atol=0.07)


@pytest.mark.parametrize("view", ["sensor", "camera", "desk"])
@pytest.mark.parametrize("dataset", ACTIONS_BY_DATASET)
def test_find_repetitions_matches_labeled_peaks_of_held_out_subjects(corpus, dataset, view):
    clips, rng = read_clips(corpus / dataset), np.random.default_rng(0)
    if view != "sensor":
        clips = [film_clip(clip, rng, has_lower_body=view == "camera") for clip in clips]
    held_out_subjects = sorted({clip.subject for clip in clips})[1::2]  # the patterns were tuned on the others
    detection_count = label_count = 0
    errors_s = []
    for clip in clips:
        actions = {label.action for label in clip.labels}
        if clip.subject in held_out_subjects and len(actions) == 1 and actions <= ACTIONS_BY_DATASET[dataset]:
            detected_s = find_peak_times(clip, actions.pop())
            labeled_s = sorted(label.peak_s for label in clip.labels)
            matches = dict(match_detections(detected_s, labeled_s).true_positives)
            is_ignored = [any(start_s <= time_s <= end_s for start_s, end_s in clip.ignore) for time_s in detected_s]
            detection_count += sum(index in matches or not is_ignored[index] for index in range(len(detected_s)))
            label_count += len(labeled_s)
            errors_s += [abs(detected_s[index] - labeled_s[label_index]) for index, label_index in matches.items()]
    match_count, mean_error_s = len(errors_s), np.mean(errors_s)
    print(
        f"{dataset}, {view}: {match_count} of {label_count} peaks found, "
        f"{detection_count - match_count} false positives, mean error {1000 * mean_error_s:.0f} ms"
    )
    min_f1, max_error_s = (0.85, 0.2) if dataset == "guard" else (0.94, 0.07)
    if view != "sensor":
        min_f1, max_error_s = (0.8, 0.2) if dataset == "guard" else (0.85, 0.12)
    assert 2 * match_count / (detection_count + label_count) > min_f1
    assert mean_error_s < max_error_s
