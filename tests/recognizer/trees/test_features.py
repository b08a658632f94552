import numpy as np
import pytest

from game.testing import puppet
from recognizer.preprocessing.features import BODY_PARTS
from recognizer.skeleton import Joint
from recognizer.trees.features import FEATURE_NAMES, FEATURE_PARTS, TreeFeatureExtractor


@pytest.fixture
def poses():
    return np.repeat(puppet("boxing", [], 0.1).joints[0], 6, axis=0)


def compute_last_features(poses):
    return dict(zip(FEATURE_NAMES, TreeFeatureExtractor().compute_features(poses)[-1], strict=True))


def test_all_297_features_are_translation_invariant(poses):
    expected = compute_last_features(poses)
    assert len(expected) == 297
    assert compute_last_features(poses + np.float32([1, 0, 2])) == pytest.approx(expected, abs=1e-4)


def test_velocities_are_in_meters_per_second(poses):
    poses[:, Joint.HandLeft] += np.arange(6)[:, None] * np.float32([0.03, 0, -0.04])
    features = compute_last_features(poses)
    values = [features[f"HandLeft {name}"] for name in ("velocity x", "velocity z", "speed")]
    assert values == pytest.approx([0.9, -1.2, 1.5], abs=1e-4)
    assert features["HandRight speed"] == 0
    assert BODY_PARTS[FEATURE_PARTS[FEATURE_NAMES.index("HandLeft speed")]] == "left arm"


def test_wrist_angle_is_the_rotation_from_upper_arm_to_forearm(poses):
    poses[:, Joint.ElbowRight] = poses[:, Joint.ShoulderRight] + [0, -0.3, 0]
    poses[:, Joint.WristRight] = poses[:, Joint.ElbowRight] + [0, 0, -0.3]
    assert compute_last_features(poses)["WristRight angle w"] == pytest.approx(np.cos(np.pi / 4))


def test_missing_joint_gives_zeros_instead_of_nan(poses):
    poses[:, Joint.FootLeft] = np.nan
    assert np.isfinite(TreeFeatureExtractor().compute_features(poses)).all()
    assert compute_last_features(poses)["FootLeft position y"] == 0
