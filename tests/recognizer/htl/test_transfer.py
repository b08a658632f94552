import numpy as np

from recognizer.algorithms.keyposes import select_peak_key_pose
from recognizer.htl.transfer import extract_cyclic_fragments, select_parts


def test_select_parts_excludes_a_part_that_causes_misclassification():
    distances = np.ones((6, 2, 3, 5))  # examples, actions, key poses, parts
    distances[:, 0, 1, 0] = 0  # the left arm matches the correct action
    distances[:, 0, :, 2] = 9  # the left leg is far from that action's whole template
    assert (select_parts(distances, action_index=0) > 0).tolist() == [True, True, False, True, True]


def test_select_parts_never_returns_the_empty_subset():
    assert select_parts(np.ones((2, 2, 3, 5)), action_index=1).sum() == 1


def test_select_peak_key_pose_returns_the_majority_nearest_key_pose():
    assert select_peak_key_pose(np.array([[9, 1, 2], [9, 1, 2], [9, 9, 0]])) == 1


def test_cyclic_fragments_wrap_around_and_have_the_requested_length():
    key_poses = np.arange(5).reshape(1, 5, 1, 1)
    assert extract_cyclic_fragments(key_poses, 3, 1)[0, 1].ravel().tolist() == [4, 0, 1]
