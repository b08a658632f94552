import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from game.sports import get_sport, list_sport_names
from game.ui.input.gestures import (
    HANGING_DEGREES,
    PAUSE_DEGREES,
    PAUSE_DWELL_S,
    RAISED_DEGREES,
    DwellTimer,
    compute_pointer_position,
    is_pause_gesture,
)
from game.ui.screen_stack import MAX_TIME_STEP_S
from game.ui.toolkit.layout import CANVAS
from recognizer.formats import read_clips
from recognizer.skeleton import JOINT_COUNT, Joint, mirror_joints
from tests.game.ui.driver import make_pointing_pose, make_standing_pose, tilt_joints

PAUSE_GESTURE_CLASS = "raise_your_arm_to_one_side"  # takes of this class can be the pause gesture itself


def triggers_pause(clip, player):
    timer, steps_s = DwellTimer(PAUSE_DWELL_S), np.diff(clip.time_s).clip(max=MAX_TIME_STEP_S)
    frames = zip(steps_s, clip.joints[1:, player].tolist(), strict=True)
    return any(timer.advance_time(is_pause_gesture(pose) or None, step_s) for step_s, pose in frames)


def test_pointer_follows_hand_right_and_up():
    for side in ("Left", "Right"):
        before = make_pointing_pose(CANVAS.center, side.lower())
        after = before.copy()
        after[Joint[f"Wrist{side}"]] += [0.1, 0.1, 0]
        displacement = compute_pointer_position(after.tolist()) - compute_pointer_position(before.tolist())
        assert displacement.x > 100 and displacement.y < -100


@pytest.mark.parametrize("hand", ["left", "right"])
@pytest.mark.parametrize("corner", [(64, 32), (1216, 32), (64, 666), (1216, 666)])
def test_pointer_reaches_every_corner_with_small_body(hand, corner):
    assert compute_pointer_position((0.6 * make_pointing_pose(corner, hand)).tolist()).distance_to(corner) < 15


@pytest.mark.parametrize("degrees", [HANGING_DEGREES, 90, RAISED_DEGREES])
def test_pointer_position_is_none_with_hands_at_equal_height(degrees):
    assert compute_pointer_position(make_standing_pose(degrees, degrees).tolist()) is None


def test_join_gesture_points_above_canvas():
    assert compute_pointer_position(make_standing_pose(right_degrees=RAISED_DEGREES).tolist()).y < 0


def test_pause_gesture_accepts_either_arm_but_not_both():
    pose = make_standing_pose(left_degrees=PAUSE_DEGREES)
    assert is_pause_gesture(pose.tolist()) and is_pause_gesture(mirror_joints(pose).tolist())
    assert not is_pause_gesture(make_standing_pose(PAUSE_DEGREES, PAUSE_DEGREES).tolist())


@pytest.mark.parametrize("degrees", [-20, -15, 15, 20])
def test_gestures_do_not_depend_on_sensor_tilt(degrees):
    assert is_pause_gesture(tilt_joints(make_standing_pose(left_degrees=PAUSE_DEGREES), degrees).tolist())
    pose = tilt_joints(make_pointing_pose((300, 600)), degrees)
    assert compute_pointer_position(pose.tolist()).distance_to((300, 600)) < 5


@pytest.mark.parametrize(
    "missing_joints",
    [[Joint.WristLeft], [Joint.ShoulderLeft, Joint.ElbowLeft, Joint.WristLeft], [Joint.ElbowRight]],
    ids=["other wrist", "other arm", "own elbow"],
)
def test_gestures_work_with_missing_arm_joints(missing_joints):
    pause_pose, pointing_pose = make_standing_pose(right_degrees=PAUSE_DEGREES), make_pointing_pose((300, 600))
    pause_pose[missing_joints] = pointing_pose[missing_joints] = np.nan
    assert is_pause_gesture(pause_pose.tolist())
    assert compute_pointer_position(pointing_pose.tolist()).distance_to((300, 600)) < 5


def test_pause_gesture_accepts_other_hand_in_lap():
    pose = make_standing_pose(right_degrees=PAUSE_DEGREES)
    pose[Joint.ElbowLeft] = pose[Joint.ShoulderLeft] + [0, -0.27, 0]
    pose[Joint.WristLeft] = pose[Joint.ElbowLeft] + [0.08, -0.13, -0.2]
    assert is_pause_gesture(pose.tolist())


@pytest.mark.parametrize("sport", list_sport_names())
def test_no_puppet_move_is_pause_gesture(sport):
    definition = get_sport(sport)
    script = list(enumerate(definition.list_moves()))
    assert not any(map(is_pause_gesture, definition.perform_script(script, len(script)).tolist()))


@pytest.mark.accuracy
def test_nobody_in_the_corpus_pauses_by_accident(corpus):
    all_clips = [clip for directory in corpus.iterdir() if directory.is_dir() for clip in read_clips(directory)]
    clips = [clip for clip in all_clips if PAUSE_GESTURE_CLASS not in clip.name]
    assert clips
    assert [clip.name for clip in clips for player in range(clip.player_count) if triggers_pause(clip, player)] == []


@given(arrays(np.float32, (JOINT_COUNT, 3), elements=st.sampled_from([0.0, 0.5, -1.0, np.nan])))
def test_pointer_position_is_finite_for_degenerate_skeleton(joints):
    position = compute_pointer_position(joints.tolist())
    assert position is None or np.isfinite(tuple(position)).all()


def test_dwell_timer_tolerates_dropped_frame_but_resets_on_new_target():
    dropout_timer, switch_timer = DwellTimer(1.0), DwellTimer(1.0)
    assert any(dropout_timer.advance_time(target, 0.1) for target in ["a"] * 7 + [None] + ["a"] * 6)
    assert not any(switch_timer.advance_time(target, 0.1) for target in ["a"] * 7 + ["b"] * 7)
