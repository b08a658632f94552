import numpy as np
import pytest

from game.frames import Body
from game.sources.room.body_metrics import detect_raised_hand, is_plausible_human
from game.sources.room.track import BodyDetection
from game.ui.input.gestures import compute_pointer_position, is_pause_gesture
from game.ui.toolkit.layout import CANVAS
from recognizer.camera.lifting import PoseLifter, lift_landmarks, project_joints, solve_bone_depth
from recognizer.preprocessing.features import FeatureSet
from recognizer.preprocessing.tracks import extract_tracks
from recognizer.skeleton import JOINT_COUNT, Joint, TrackingState
from tests.recognizer.camera.poses import (
    ARM_M,
    FORWARD,
    IMAGE_SIZE,
    LOWER_BODY,
    SHOULDERS,
    lift_poses,
    make_pose,
    measure_distance,
)

VIEWS = pytest.mark.parametrize("missing", [(), LOWER_BODY], ids=["whole body", "no hips"])
POSITIONS = pytest.mark.parametrize("position", [(0, 0.3, 2.5), (0.9, 0.5, 2.2), (-0.4, -0.1, 1.3)], ids=str)


def make_random_landmarks(seed, frame_count=200):
    """Return arbitrary times and pixels, with gaps, repeated and decreasing times, and missing landmarks."""
    rng = np.random.default_rng(seed)
    time_s = np.cumsum(rng.choice([1 / 30, 1 / 10, 0, 2, -1], frame_count, p=[0.7, 0.15, 0.05, 0.05, 0.05]))
    time_s[rng.integers(frame_count)] = np.nan
    pixels = 240 + rng.normal(size=(frame_count, JOINT_COUNT, 2)) * rng.choice([0, 1, 60, 200], (frame_count, 1, 1))
    pixels[rng.random((frame_count, JOINT_COUNT)) < rng.uniform(0, 0.7)] = np.nan
    return time_s, pixels.astype(np.float32)


@pytest.mark.parametrize("seed", range(10))
def test_every_landmark_lies_on_its_ray_in_front_of_the_lens(seed):
    time_s, pixels = make_random_landmarks(seed)
    joints, states = PoseLifter(IMAGE_SIZE).lift_block(time_s, pixels)
    is_given = np.isfinite(pixels).all(axis=-1)
    assert (joints.dtype, states.dtype) == (np.float32, np.uint8)
    np.testing.assert_allclose(project_joints(joints, IMAGE_SIZE)[is_given], pixels[is_given], atol=1e-3)
    assert (states[is_given] == TrackingState.TRACKED).all()
    assert (joints[states > 0][:, 2] > 0).all() and np.isfinite(joints[states > 0]).all()
    assert np.isnan(joints[states == 0]).all()


@pytest.mark.parametrize("seed", range(3))
def test_frame_by_frame_equals_one_block(seed):
    time_s, pixels = make_random_landmarks(seed)
    lifter = PoseLifter(IMAGE_SIZE)
    frames = [lifter.lift_frame(*frame) for frame in zip(time_s, pixels, strict=True)]
    for actual, expected in zip(
        zip(*frames, strict=True), PoseLifter(IMAGE_SIZE).lift_block(time_s, pixels), strict=True
    ):
        np.testing.assert_array_equal(actual, expected)


def test_result_is_independent_of_the_resolution():
    time_s, pixels = make_random_landmarks(0)
    expected, _ = PoseLifter((640, 480)).lift_block(time_s, pixels)
    np.testing.assert_array_equal(PoseLifter((1280, 960)).lift_block(time_s, 2 * pixels)[0], expected)


def test_image_left_is_greater_x_and_image_top_is_greater_y():
    pixels = np.full((JOINT_COUNT, 2), np.nan)
    pixels[SHOULDERS] = [(350, 100), (290, 100)]
    joints, _ = PoseLifter(IMAGE_SIZE).lift_frame(0.0, pixels)
    assert joints[Joint.ShoulderLeft, 0] < 0 < joints[Joint.ShoulderRight, 0]
    assert joints[Joint.Head, 1] > joints[Joint.ShoulderRight, 1] > 0


@pytest.mark.parametrize("direction", [-1, 1])
def test_bone_depth_matches_a_search_along_the_ray(direction):
    rng, depths_m = np.random.default_rng(0), np.linspace(-0.4, 0.4, 8001)
    for flat_m, ray in zip(rng.uniform(-0.08, 0.08, (50, 2)), rng.uniform(-0.6, 0.6, (50, 2)), strict=True):
        lengths_m = np.linalg.norm([*(flat_m[:, None] + ray[:, None] * depths_m), depths_m], axis=0)
        expected_m = direction * (direction * depths_m[lengths_m <= 0.25]).max()
        assert solve_bone_depth(*flat_m, *ray, 0.25, direction) == pytest.approx(expected_m, abs=2e-4)


@VIEWS
@POSITIONS
@pytest.mark.parametrize("rate_hz", [15, 30])
def test_punch_at_the_lens_reaches_forward_without_delay(position, missing, rate_hz):
    poses = [make_pose(position)] * 10 + [make_pose(position, right_arm=FORWARD)] * 2
    joints, _ = lift_poses(poses, missing, rate_hz)
    reach_m = measure_distance(joints) - joints[:, Joint.WristRight, 2]
    assert reach_m[9] == pytest.approx(0, abs=0.03)
    assert reach_m[11] == pytest.approx(ARM_M, abs=0.08)
    assert joints[11, Joint.WristRight, 1] == pytest.approx(position[1], abs=0.05)


@VIEWS
@POSITIONS
def test_menu_gestures_survive_lifting(position, missing):
    def lift_gesture(right_arm):
        return lift_poses([make_pose(position, right_arm)] * 30, missing)[0][-1].tolist()

    assert is_pause_gesture(lift_gesture((1, -1, 0)))
    assert not is_pause_gesture(lift_gesture((0.5, -0.5, -1)))
    raised = lift_gesture((0.2, 1, 0))
    assert detect_raised_hand(raised, raised) == "right"
    expected = compute_pointer_position(make_pose(position, (0.4, 0.2, -1)).tolist())
    assert compute_pointer_position(lift_gesture((0.4, 0.2, -1))).distance_to(expected) < CANVAS.width / 8


@VIEWS
def test_sideways_step_keeps_its_size(missing):
    joints, _ = lift_poses([make_pose((x, 0.3, 2.5)) for x in np.linspace(0.3, 0.8, 15)], missing)
    assert joints[-1, Joint.SpineBase, 0] - joints[0, Joint.SpineBase, 0] == pytest.approx(0.5, abs=0.03)


@VIEWS
@pytest.mark.parametrize("yaw_degrees", [0, 90])
def test_room_accepts_the_body(missing, yaw_degrees):
    joints, states = lift_poses([make_pose(yaw_degrees=yaw_degrees)] * 30, missing)
    detection = BodyDetection.from_body(Body(1, joints[-1], states[-1]))
    assert is_plausible_human(detection.pose, detection.tracked_pose)


def test_spine_and_hips_are_synthesized_and_a_missing_limb_is_not():
    left_arm, legs = [Joint.ElbowLeft, Joint.WristLeft], LOWER_BODY[2:]
    [joints], [states] = lift_poses([make_pose()], [*LOWER_BODY, *left_arm, Joint.Head, Joint.ElbowRight])
    spine = [Joint.SpineBase, Joint.SpineMid, Joint.SpineShoulder, Joint.Neck]
    assert (states[[*spine, Joint.HipLeft, Joint.HipRight]] == TrackingState.TRACKED).all()
    assert (np.diff(joints[[*spine, Joint.Head], 1]) > 0).all()
    assert (states[[Joint.Head, Joint.ElbowRight]] == TrackingState.INFERRED).all()
    assert (states[left_arm + legs] == TrackingState.NOT_TRACKED).all()


@pytest.mark.parametrize("joint", [Joint.Head, Joint.ShoulderLeft, Joint.ElbowRight, Joint.HipRight])
def test_brief_dropout_moves_no_joint(joint):
    pixels = project_joints(np.array([make_pose(torso_m=0.42, head_m=0.28)] * 33), IMAGE_SIZE)
    pixels[30:32, joint] = np.nan
    joints, _ = PoseLifter(IMAGE_SIZE).lift_block(np.arange(33) / 30, pixels)
    np.testing.assert_allclose(joints[30:], joints[[29, 29, 29]], atol=0.03)


def test_distance_restarts_after_a_gap():
    pixels = project_joints(np.array([make_pose((0, 0.3, 3.0))] * 30 + [make_pose((0, 0.3, 1.5))]), IMAGE_SIZE)
    joints, _ = PoseLifter(IMAGE_SIZE).lift_block(np.append(np.arange(30) / 30, 5.0), pixels)
    assert measure_distance(joints[-1]) == pytest.approx(1.5, rel=0.03)


def test_players_are_lifted_separately_and_the_cleaner_accepts_them():
    poses = np.array([[make_pose((-0.6 + x, 0.3, 2.0)), make_pose((0.6 + x, 0.3, 3.0))] for x in np.arange(9) / 100])
    poses[:, 1, LOWER_BODY] = np.nan
    clip = lift_landmarks(np.arange(9) / 30, project_joints(poses, IMAGE_SIZE), IMAGE_SIZE)
    assert clip.model_kind == "camera"
    assert measure_distance(clip.joints[-1]) == pytest.approx([2.0, 3.0], rel=0.03)
    assert [len(track.time_s) for track in extract_tracks(clip, FeatureSet(0), False)] == [9, 9]


def test_invalid_arguments_are_named():
    with pytest.raises(ValueError, match=r"image_size is \(0, 480\)"):
        PoseLifter((0, 480))
    with pytest.raises(ValueError, match=r"pixels has shape \(1, 13, 2\), expected \(1, 25, 2\)"):
        PoseLifter(IMAGE_SIZE).lift_frame(0.0, np.zeros((13, 2)))
