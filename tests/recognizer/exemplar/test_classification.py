import numpy as np
import pytest

from game.testing import puppet
from recognizer.exemplar.classification import classify_by_labels, classify_by_motion, classify_by_pose
from recognizer.exemplar.descriptors import BoneMotionExtractor, ExponentialMapExtractor
from recognizer.exemplar.medoids import assign_clusters, quantize_to_medoids
from recognizer.preprocessing.features import BODY_PARTS, FEATURE_WIDTH
from recognizer.training.transforms import rotate_yaw, scale_joints

PHASE_POSES = np.eye(4)


def make_performance(phase_order, ticks_per_phase=6, seed=0):
    poses = np.repeat(PHASE_POSES[phase_order], ticks_per_phase, axis=0)
    return poses + np.random.default_rng(seed).normal(0, 0.01, poses.shape)


def test_elbow_method_finds_one_cluster_per_distinct_phase():
    assert len(set(assign_clusters(make_performance([0, 1, 2, 0])))) == 3
    assert len(set(assign_clusters(np.ones((5, 4))))) == 1


def test_quantize_to_medoids_replaces_each_pose_with_its_cluster_medoid():
    poses = np.array([[0.0], [0.1], [0.5], [20], [20.3], [20.4]])
    assert quantize_to_medoids(poses).ravel().tolist() == [0.1] * 3 + [20.3] * 3


@pytest.mark.parametrize("classify", [classify_by_labels, classify_by_motion])
@pytest.mark.parametrize("ticks_per_phase", [4, 6, 10])
def test_dtw_classifier_distinguishes_phase_order_at_different_speeds(classify, ticks_per_phase):
    exemplars = [quantize_to_medoids(make_performance(order)) for order in ([0, 1, 2, 3], [0, 3, 1, 2])]
    assert classify(exemplars, make_performance([0, 3, 1, 2], ticks_per_phase, seed=1))[-1] == 1
    assert classify(exemplars, make_performance([0, 1, 2, 3], ticks_per_phase, seed=1))[-1] == 0


@pytest.mark.parametrize("classify", [classify_by_pose, classify_by_labels, classify_by_motion])
def test_classifier_is_causal(classify):
    *exemplars, trial = np.random.default_rng(0).normal(size=(5, 12, 4))
    assert classify(exemplars, trial[:7]).tolist() == classify(exemplars, trial)[:7].tolist()


def test_exponential_map_is_the_axis_times_the_angle():
    angles = np.tile([1.0, 0, 0, 0], (1, len(BODY_PARTS), FEATURE_WIDTH // 4))
    angles[0, 0, :4] = np.cos(0.6), 0, np.sin(0.6), 0
    assert ExponentialMapExtractor().compute_descriptors(None, angles)[0] == pytest.approx([0, 1.2, 0] + [0] * 36)


def test_bone_motion_is_invariant_to_yaw_and_scale():
    clip = puppet("boxing", [(0.1, "hook_left"), (0.2, "step_left")], 1)
    transformed_clip = scale_joints(rotate_yaw(clip, 130), 0.6)
    np.testing.assert_allclose(
        BoneMotionExtractor().compute_descriptors(clip.joints[:, 0], None),
        BoneMotionExtractor().compute_descriptors(transformed_clip.joints[:, 0], None),
        atol=1e-3,
    )
