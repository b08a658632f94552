from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from game.sources.room.body_metrics import detect_raised_hand
from game.ui.input.gestures import is_pause_gesture
from recognizer.camera.virtual import film_clip, film_player, sample_camera
from recognizer.clip import Clip, Label
from recognizer.formats import read_clip
from recognizer.skeleton import Joint, TrackingState
from tests.recognizer.camera.poses import FORWARD, LOWER_BODY, SHOULDERS, make_pose, measure_distance


def make_punch_clip():
    joints = np.array([make_pose()] * 20 + [make_pose(right_arm=FORWARD)] * 10, np.float32)[:, None]
    return Clip(np.arange(30) / 30, joints, labels=(Label(0, "punch_right", 0.7),), subject="ann")


def test_projection_matches_a_matrix_product():
    rng = np.random.default_rng(0)
    for _ in range(20):
        camera, points = sample_camera(np.array([0, 0, 2.5]), rng), rng.normal((0, 0, 2.5), 1.5, (5, 40, 3))
        local, size = (points - camera.position) @ camera.rotation.T, np.array(camera.image_size)
        focal_length = size.max() / 2 / np.tan(np.radians(camera.field_of_view_degrees) / 2)
        expected = size / 2 - focal_length * local[..., :2] / local[..., 2:]
        expected[(local[..., 2] <= 0.25) | ((expected < 0) | (expected > size)).any(axis=-1)] = np.nan
        np.testing.assert_allclose(camera.project_points(camera.transform_points(points)), expected, atol=0.01)


def test_cameras_vary_and_face_the_person():
    rng, target = np.random.default_rng(0), np.array([0.4, 0.3, 2.8])
    cameras = [sample_camera(target, rng) for _ in range(300)]
    distances_m = [np.linalg.norm((camera.position - target)[[0, 2]]) for camera in cameras]
    assert (min(distances_m), max(distances_m)) == pytest.approx((1.2, 3.5), abs=0.05)
    assert len({camera.image_size for camera in cameras}) == 3
    positions = np.array(
        [
            camera.project_points(camera.transform_points(target[None, None]))[0, 0] / camera.image_size
            for camera in cameras
        ]
    )
    assert np.nanquantile(positions[:, 0], [0.02, 0.98]) == pytest.approx([0.24, 0.76], abs=0.04)
    assert np.isfinite(positions).mean() > 0.97
    assert all(camera.position[2] < target[2] - 0.9 for camera in cameras)


def test_filming_is_seeded_and_keeps_the_source_and_its_metadata():
    clip = make_punch_clip()
    first, repeat, other = (film_clip(clip, np.random.default_rng(seed)) for seed in (0, 0, 1))
    np.testing.assert_array_equal(first.joints, repeat.joints)
    assert not np.array_equal(first.joints, other.joints, equal_nan=True)
    np.testing.assert_array_equal(clip.joints, make_punch_clip().joints)
    assert (first.model_kind, first.labels, first.subject) == ("camera", clip.labels, "ann")
    assert film_clip(first, np.random.default_rng(0)) is first


@pytest.mark.parametrize("has_lower_body", [True, False])
def test_filmed_punch_reaches_forward(has_lower_body):
    clip, rng = make_punch_clip(), np.random.default_rng(0)
    joints = np.array([film_clip(clip, rng, has_lower_body=has_lower_body).joints[:, 0] for _ in range(60)])
    reach_m = measure_distance(joints) - joints[..., Joint.WristRight, 2]
    assert np.nanquantile(reach_m[:, 25] - reach_m[:, 15], 0.1) > 0.3
    assert np.isnan(joints[:, :, Joint.WristRight]).mean() < 0.03


def test_legs_leave_some_images_and_all_without_a_lower_body():
    clip, rng = make_punch_clip(), np.random.default_rng(0)
    ankles = [film_player(clip, 0, rng)[0][0, Joint.AnkleLeft] for _ in range(100)]
    assert 0.1 < np.isnan(ankles).mean() < 0.9
    assert np.isnan(film_player(clip, 0, rng, has_lower_body=False)[0][:, LOWER_BODY]).all()


def test_sensor_tilt_is_removed_before_filming():
    clip, tilt = make_punch_clip(), Rotation.from_euler("x", 20, degrees=True).as_matrix()
    tilted = replace(clip, joints=clip.joints @ tilt.T, floor=np.tile([*tilt[:, 1], 1.0], (30, 1)))
    actual, expected = (film_player(source, 0, np.random.default_rng(0))[0] for source in (tilted, clip))
    np.testing.assert_allclose(actual, expected, atol=0.1)


def test_untracked_joints_and_players_stay_untracked():
    clip = make_punch_clip()
    states = np.zeros((30, 2, 25), np.uint8)
    states[:, 0] = TrackingState.TRACKED
    states[:, 0, Joint.WristLeft] = TrackingState.NOT_TRACKED
    filmed = film_clip(replace(clip, joints=clip.joints.repeat(2, axis=1), states=states), np.random.default_rng(0))
    assert not filmed.states[:, 1].any() and not filmed.states[:, 0, Joint.WristLeft].any()
    assert filmed.states[:, 0, SHOULDERS].all()


@pytest.mark.parametrize("has_lower_body", [True, False])
@pytest.mark.parametrize(
    ("pattern", "is_gesture", "min_recall"),
    [
        ("*raise_your_arm_to_one_side*", is_pause_gesture, 0.7),
        ("*raise_your_hand*", lambda pose: detect_raised_hand(pose, pose) is not None, 0.9),
    ],
    ids=["pause", "join"],
)
def test_filmed_people_trigger_the_gestures_that_their_skeletons_do(
    corpus, pattern, is_gesture, min_recall, has_lower_body
):
    def has_gesture(clip):
        return sum(map(is_gesture, clip.joints[:, 0].tolist())) >= 8

    rng, clips = (
        np.random.default_rng(0),
        list(filter(has_gesture, map(read_clip, sorted(corpus.glob(f"*/{pattern}"))))),
    )
    assert len(clips) >= 5
    assert (
        np.mean([has_gesture(film_clip(clip, rng, has_lower_body=has_lower_body)) for clip in clips * 4]) >= min_recall
    )
