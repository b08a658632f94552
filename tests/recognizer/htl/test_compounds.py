import numpy as np
import pytest

from recognizer.clip import Label
from recognizer.htl.compounds import add_guard, combine_arms_and_body, combine_punches, generate_compound_tracks
from recognizer.preprocessing.features import ARM_PARTS, BODY_PARTS, FEATURE_WIDTH, TORSO_PART
from recognizer.preprocessing.tracks import Track

BOXING_ACTIONS = frozenset({"punch_left", "punch_right", "defend", "duck"})
LEFT_ARM, RIGHT_ARM = ARM_PARTS


def make_track(value, *labels):
    """Make a 3 s track whose features all equal `value`, plus 100 on the labeled ticks."""
    features = np.full((90, len(BODY_PARTS), FEATURE_WIDTH), value, np.float32)
    features[[round(label.peak_s * 30) for label in labels]] += 100
    return Track(np.arange(90) / 30, features, labels, BOXING_ACTIONS, ())


def get_peak_values(track, action, part):
    return [track.features[tick, part, 0] for tick in track.find_peak_ticks(action)]


def test_combine_arms_and_body_takes_labels_from_the_track_that_supplies_the_part():
    arm_track = make_track(1, Label(0, "punch_left", 1.0), Label(0, "duck", 0.2))
    body_track = make_track(2, Label(0, "duck", 2.0), Label(0, "punch_right", 0.5))
    compound = combine_arms_and_body(arm_track, body_track, np.random.default_rng(0))
    assert [label.action for label in compound.labels] == ["punch_left", "duck"]
    assert get_peak_values(compound, "punch_left", LEFT_ARM) == [101]
    assert get_peak_values(compound, "duck", TORSO_PART) == [102]


@pytest.mark.parametrize("seed", range(5))
def test_combine_punches_aligns_each_label_with_its_arm(seed):
    left, right = make_track(1, Label(0, "punch_left", 1.0)), make_track(2, Label(0, "punch_right", 2.0))
    compound = combine_punches(left, right, np.random.default_rng(seed))
    assert get_peak_values(compound, "punch_left", LEFT_ARM) == [101]
    assert get_peak_values(compound, "punch_right", RIGHT_ARM) == [102]


@pytest.mark.parametrize("seed", range(8))
def test_add_guard_labels_only_ticks_with_both_arms_in_guard(seed):
    punch_track = make_track(0, Label(0, "punch_left", 1.5))
    compound = add_guard(punch_track, make_track(1).features, np.random.default_rng(seed))
    assert get_peak_values(compound, "punch_left", LEFT_ARM) == [100]
    is_labeled = np.zeros(len(compound.time_s), bool)
    for label in compound.labels[1:]:
        is_labeled[compound.find_tick(label.peak_s) : compound.find_tick(label.end_s) + 1] = True
    assert is_labeled.tolist() == (abs(compound.features[:, ARM_PARTS, 0] - 1) < 0.1).all(axis=1).tolist()


def test_generate_compound_tracks_yields_nothing_for_actions_with_unknown_parts():
    tracks = [make_track(0, Label(0, "kick", 1.0))] * 50
    assert not list(generate_compound_tracks(tracks, ["kick"], np.random.default_rng(0)))


def test_an_action_with_unknown_parts_leaves_the_compounds_of_the_others():
    guard, punch = make_track(1, Label(0, "defend", 1.0, end_s=2.0)), make_track(0, Label(0, "punch_left", 1.5))
    tracks = [guard, punch, make_track(2, Label(0, "kick_right", 1.0))] * 20
    compounds = generate_compound_tracks(tracks, ["punch_left", "defend", "kick_right"], np.random.default_rng(0))
    label_sets = [{label.action for label in compound.labels} for compound in compounds]
    assert {"punch_left", "defend"} in label_sets
    assert not any("kick_right" in labels for labels in label_sets)
