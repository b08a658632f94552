import numpy as np
import pytest

from game.testing import puppet
from recognizer.evaluation.conditions import CONDITIONS
from recognizer.skeleton import Joint
from recognizer.training.tracking_faults import drop_arm, seat_players
from tests.clip_factory import make_boxer_clip


@pytest.mark.parametrize("name", list(CONDITIONS)[1:])
def test_condition_changes_a_copy_of_the_clip(name):
    clip = make_boxer_clip("ann")
    original_joints = clip.joints.copy()
    distorted = CONDITIONS[name](clip, np.random.default_rng(0))
    np.testing.assert_array_equal(clip.joints, original_joints)
    assert not np.array_equal(distorted.joints, clip.joints)


def test_drop_arm_unscores_the_actions_of_that_arm():
    clip = drop_arm(make_boxer_clip("ann"), "left")
    assert clip.scored == {label.action for label in clip.labels} == {"punch_right"}


def test_seated_player_ducks_without_moving_the_hips():
    joints = seat_players(puppet("boxing", [(1, "duck"), (2, "stance")], 3)).joints[:, 0]
    assert np.ptp(joints[:, Joint.SpineBase], axis=0).max() < 1e-6
    assert np.ptp(joints[:, Joint.Head, 1]) > 0.25
