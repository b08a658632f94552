from dataclasses import replace

import numpy as np
import pytest

from game.sports.boxing.cues import PunchCue
from game.testing import play, puppet, side_by_side
from recognizer.camera.virtual import film_clip
from recognizer.formats import read_clip
from recognizer.pipeline import detect
from recognizer.preprocessing.features import FeatureSet
from recognizer.preprocessing.sides import LEG_CHAIN
from recognizer.preprocessing.tracks import FeatureExtractor
from recognizer.skeleton import Joint, TrackingState
from recognizer.training import tracking_faults as faults
from recognizer.training import transforms
from trained_models import shipped_model

SCRIPT = [(1, "jab_left"), (2, "hook_right"), (3, "guard"), (5, "stance"), (6, "jab_right"), (7, "hook_left")]
ACTIONS = ["punch_left", "punch_right", "defend", "punch_right", "punch_left"]
LEFT_ARM = faults.get_arm_joints("left")


@pytest.fixture(scope="module")
def clip():
    return puppet("boxing", SCRIPT, 8.5)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def clean_clip(clip):
    """Return the cleaned pose of player 0 after each frame, `[frames, 25, 3]`."""
    extractor, poses = FeatureExtractor(FeatureSet.DIRECTIONS), []
    for index in range(len(clip.time_s)):
        frame = clip.select_frames(slice(index, index + 1))
        states = None if frame.states is None else frame.states[:, 0]
        extractor.process_block(frame.time_s, frame.joints[:, 0], states, frame.floor, False)
        poses.append(extractor.pose.copy())
    return np.stack(poses)


def detect_actions(clip, sport="boxing"):
    return [segment.action for segment in detect(clip, shipped_model(sport)).segments]


def set_joints(clip, joints, value, frames=slice(None)):
    positions = clip.joints.copy()
    positions[frames, :, joints] = value
    return replace(clip, joints=positions)


def make_span_mask(clip, start_s, duration_s):
    return (clip.time_s >= start_s) & (clip.time_s < start_s + duration_s)


@pytest.mark.parametrize(
    ("sport", "script"),
    [
        ("boxing", [(0, "duck"), (2, "stance"), (3, "uppercut_left"), (3.2, "hook_right")]),
        ("table-tennis", [(0, "forehand"), (0.3, "backhand"), (2, "smash"), (2.2, "backhand_chop")]),
    ],
)
def test_level_puppet_is_unchanged(sport, script):
    clip = puppet(sport, script, 4)
    np.testing.assert_array_equal(clean_clip(clip), clip.joints[:, 0])


@pytest.mark.parametrize("has_lower_body", [True, False])
def test_camera_skeleton_keeps_its_rays(clip, rng, has_lower_body):
    filmed = film_clip(clip, rng, has_lower_body=has_lower_body)
    is_unchanged = (clean_clip(filmed) == filmed.joints[:, 0]).all(axis=-1)
    assert is_unchanged[filmed.states[:, 0] == TrackingState.TRACKED].mean() > 0.97  # the rest are outliers


@pytest.mark.parametrize("left_joints", [faults.LEFT_JOINTS, LEFT_ARM, LEFT_ARM[1:], LEG_CHAIN, LEG_CHAIN[1:]])
@pytest.mark.parametrize(("start_s", "duration_s"), [(0, 0.3), (0.5, 0.03), (1.05, 0.1), (1.9, 0.5), (2.5, 4)])
def test_swapped_sides_are_restored(clip, left_joints, start_s, duration_s):
    swapped = faults.swap_sides(clip, make_span_mask(clip, start_s, duration_s), left_joints)
    first_index = 10 if start_s == 0 and Joint.ShoulderLeft not in left_joints else 0
    compared = np.s_[first_index:, LEFT_ARM if start_s == 0 else slice(None)]
    np.testing.assert_array_equal(clean_clip(swapped)[compared], clip.joints[:, 0][compared])


@pytest.mark.parametrize("yaw_deg", [-85, 85])
def test_swapped_sides_are_restored_in_a_side_on_stance(clip, yaw_deg):
    turned = transforms.rotate_yaw(clip, yaw_deg)
    swapped = faults.swap_sides(turned, make_span_mask(clip, 3.5, 0.5))
    np.testing.assert_array_equal(clean_clip(swapped), clean_clip(turned))


def test_full_turn_is_not_a_swap(clip):
    frames = [clip.select_frames(slice(index, index + 1)) for index in range(25)]
    centered = [replace(frame, joints=frame.joints - np.float32([0, 0, 2.6])) for frame in frames]
    joints = np.concatenate([transforms.rotate_yaw(frame, 15 * index).joints for index, frame in enumerate(centered)])
    turning = replace(clip.select_frames(slice(25)), joints=joints + np.float32([0, 0, 2.6]))
    np.testing.assert_array_equal(clean_clip(turning), turning.joints[:, 0])


def test_inferred_legs_are_treated_as_missing(clip, rng):
    np.testing.assert_array_equal(clean_clip(faults.infer_joints(clip, rng)), clean_clip(transforms.drop_legs(clip)))


@pytest.mark.parametrize(("side", "other_side"), [("left", "right"), ("right", "left")])
@pytest.mark.parametrize("fault", ["missing", "missing with the shoulder", "inferred"])
def test_only_the_tracked_arm_punches(clip, rng, side, other_side, fault):
    arm = faults.get_arm_joints(side)
    faulty = {
        "missing": faults.drop_arm(clip, side),
        "missing with the shoulder": set_joints(clip, arm, np.nan),
        "inferred": faults.infer_joints(clip, rng, arm[1:]),
    }[fault]
    assert [action for action in detect_actions(faulty) if action != "defend"] == [f"punch_{other_side}"] * 2


def test_strokes_are_detected_without_the_free_arm():
    clip = puppet("table-tennis", [(1, "forehand"), (3, "backhand")], 5)
    assert detect_actions(faults.drop_arm(clip, "left"), "table-tennis") == ["forehand", "backhand"]


def test_arm_lost_in_a_guard_ends_up_hanging(clip):
    pose = clean_clip(set_joints(clip, LEFT_ARM[1:], np.nan, slice(120, None)))[-1]
    assert pose[Joint.WristLeft, 1] < pose[Joint.ShoulderLeft, 1] - 0.45


def test_guard_stays_open_while_both_arms_are_inferred(clip):
    states = np.full(clip.joints.shape[:3], TrackingState.TRACKED, np.uint8)
    states[105:148, :, LEFT_ARM[1:] + faults.get_arm_joints("right")[1:]] = TrackingState.INFERRED
    segments = detect(replace(clip, states=states), shipped_model("boxing")).segments
    assert [segment.action for segment in segments] == ACTIONS
    assert segments[2].end_s > 5


@pytest.mark.parametrize("value", [np.nan, 0.0])
@pytest.mark.parametrize("joints", [[Joint.Head], [Joint.SpineBase], transforms.LEG_JOINTS])
def test_actions_are_detected_without_some_joints(clip, joints, value):
    assert detect_actions(set_joints(clip, joints, value)) == ACTIONS


def test_root_at_the_origin_is_tracked_only_in_hip_centered_data(clip):
    centered = replace(clip, joints=clip.joints - clip.joints[:, :, :1])
    np.testing.assert_array_equal(clean_clip(centered), centered.joints[:, 0])
    assert clean_clip(set_joints(clip, [Joint.SpineBase], 0.0, slice(30, 60)))[:, Joint.SpineBase, 2].min() > 2


@pytest.mark.parametrize("degrees", [-25, 12])
def test_latest_floor_plane_is_used_while_there_is_none(clip, degrees):
    tilted = faults.interrupt_floor(clip, degrees, clip.time_s % 1 > 0.4)
    np.testing.assert_allclose(clean_clip(tilted), clip.joints[:, 0], atol=1e-4)


@pytest.mark.parametrize("degrees", [-9, 9, 25])
def test_late_floor_plane_does_not_move_the_player(clip, degrees):
    tilted = faults.interrupt_floor(clip, degrees, clip.time_s < 0.5)
    assert np.abs(np.diff(clean_clip(tilted)[:25, Joint.Head], axis=0)).max() < 0.03
    assert detect_actions(tilted) == ACTIONS


@pytest.mark.parametrize("degrees", [-30, -20, 20, 30])
@pytest.mark.parametrize("has_legs", [True, False])
def test_tilt_is_estimated_without_a_floor_plane(clip, degrees, has_legs):
    poses = clean_clip(transforms.rotate_pitch(clip if has_legs else transforms.drop_legs(clip), degrees))
    arm, expected_arm = (
        joints[:, Joint.WristRight] - joints[:, Joint.ShoulderRight] for joints in (poses, clip.joints[:, 0])
    )
    max_error_m = 0.04 if has_legs or degrees != 20 else 0.18  # a trunk that leans back by 14° may be a posture
    assert np.abs(arm - expected_arm).max() < max_error_m


def list_punches(clip):
    match = play(side_by_side(clip, puppet("boxing", [], clip.duration_s)), "boxing").match
    return [cue.punch for cue in match.sport.cues if isinstance(cue, PunchCue)]


@pytest.mark.parametrize(
    "distort",
    [
        lambda clip: transforms.rotate_pitch(clip, -20),
        lambda clip: transforms.rotate_pitch(clip, 20),
        lambda clip: faults.drop_arm(clip, "left"),
    ],
)
def test_punches_keep_their_target_and_power(distort):
    clip = puppet("boxing", [(1, "jab_right"), (2.5, "body_right")], 4)
    punches = list_punches(distort(clip))
    assert [punch.target for punch in punches] == ["head", "body"]
    assert [punch.power for punch in punches] == pytest.approx([punch.power for punch in list_punches(clip)], abs=0.1)


@pytest.mark.parametrize("name", ["legs_inferred", "sides_swapped", "body_flipped", "floor_intermittent"])
def test_real_boxer_with_a_tracking_fault_matches_the_control(shared, name):
    actual, expected = (
        [action for action in detect_actions(read_clip(shared / f"cases/tracking/{stem}.npz")) if action != "defend"]
        for stem in (name, "control")
    )
    assert actual == expected
