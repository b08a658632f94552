from dataclasses import replace

import numpy as np

from game.testing import puppet
from recognizer.camera.virtual import film_clip
from recognizer.preprocessing.features import (
    FEATURE_STATE_DTYPE,
    NOMINAL_BONE_M,
    FeatureSet,
    _compute_image_plane_features,
)
from recognizer.preprocessing.tracks import extract_tracks
from recognizer.skeleton import Joint


def film_jab():
    return film_clip(puppet("boxing", [(1, "jab_left")], 2), np.random.default_rng(0))


def compute_image_plane_features(pose):
    state = np.zeros(1, FEATURE_STATE_DTYPE)[0]
    state["pose"] = pose
    _compute_image_plane_features(state)
    return state["features"]


def test_image_plane_upper_arm_is_the_projected_bone():
    pose = film_jab().joints[35, 0]
    rays = pose[:, :2] / pose[:, 2:]
    bone = (rays[Joint.ElbowLeft] - rays[Joint.ShoulderLeft]) * pose[Joint.SpineShoulder, 2] / NOMINAL_BONE_M
    np.testing.assert_allclose(compute_image_plane_features(pose)[0, :3], [*bone, np.hypot(*bone)], atol=1e-5)


def test_image_plane_features_ignore_the_depth_of_every_joint_but_the_chest():
    pose = film_jab().joints[35, 0]
    scales = np.random.default_rng(0).uniform(0.8, 1.2, (len(pose), 1))
    scales[Joint.SpineShoulder] = 1
    expected = compute_image_plane_features(pose)
    np.testing.assert_allclose(compute_image_plane_features(pose * scales), expected, atol=1e-4)


def test_image_plane_features_are_finite_without_an_arm():
    clip = film_jab()
    joints = clip.joints.copy()
    joints[:, :, Joint.ElbowRight : Joint.HandRight + 1] = np.nan
    (track,) = extract_tracks(replace(clip, joints=joints), FeatureSet.IMAGE_PLANE, False)
    assert np.isfinite(track.features).all()
