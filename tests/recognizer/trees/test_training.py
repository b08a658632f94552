import numpy as np
import pytest

from recognizer.clip import Label
from recognizer.errors import InputError
from recognizer.preprocessing.tracks import Track
from recognizer.trees.training import UNKNOWN_CLASS, assign_tick_classes, build_training_rows, select_feature_subsets

ACTIONS = ("kick", "punch")


def make_track(scored=ACTIONS, ignore=()):
    labels = (Label(0, "punch", 10 / 30), Label(0, "kick", 21 / 30))
    return Track(np.arange(40) / 30, np.zeros((40, 297)), labels, frozenset(scored), ignore)


def test_tick_class_is_the_action_of_the_nearest_peak_within_8_ticks():
    assert assign_tick_classes(make_track(), ACTIONS).tolist() == [2] * 2 + [1] * 14 + [0] * 14 + [2] * 10


def test_unscored_and_ignored_ticks_are_not_background():
    assert set(assign_tick_classes(make_track(scored=["kick"]), ACTIONS)) == {0, 1, UNKNOWN_CLASS}
    assert set(assign_tick_classes(make_track(ignore=((1.0, 2.0),)), ACTIONS)[30:]) == {UNKNOWN_CLASS}


def test_build_training_rows_requires_background_frames():
    with pytest.raises(InputError, match="no background frames"):
        build_training_rows([make_track(scored=["kick"])], ACTIONS)


def test_feature_subsets_are_nested_deciles_of_importance():
    subsets = select_feature_subsets(np.arange(297.0))
    assert [len(subset) for subset in subsets] == [30, 60, 90, 119, 149, 179, 208, 238, 268, 297]
    assert all(set(subset) == set(range(297 - len(subset), 297)) for subset in subsets)
