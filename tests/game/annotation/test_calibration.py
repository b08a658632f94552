import numpy as np
import pytest

from game.annotation.calibration import MOVE_TIMEOUT_S, REPETITION_COUNT, CalibrationSession
from game.frames import Frame, create_empty_joints
from game.sports import get_sport
from recognizer.skeleton import RATE_HZ
from tests.game.annotation.clips import REPETITION_PERIOD_S, make_repetition_clip


def create_session(sport, hand="right"):
    return CalibrationSession(get_sport(sport).calibration_moves, "Ann", hand)


def perform_moves(session, sport, substitutions=None):
    """Perform each prompted action, or its entry in `substitutions`, as player 1. Return the duration in seconds."""
    frame_count = 0
    while not session.is_finished:
        move = session.current_move
        action = (substitutions or {}).get(move.action, move.action)
        for pose in make_repetition_clip(sport, action, session.hand).joints[:, 0]:
            if session.current_move is move and not session.is_finished:
                frame_count += 1
                joints = np.stack([create_empty_joints()[0], pose])
                session.process_frame(Frame(frame_count / RATE_HZ, joints), player=1)
    return frame_count / RATE_HZ


@pytest.mark.parametrize(("sport", "hand"), [("boxing", "right"), ("table-tennis", "right"), ("table-tennis", "left")])
def test_session_labels_five_repetitions_of_each_move_in_about_30_seconds(sport, hand):
    session = create_session(sport, hand)
    assert 22 < perform_moves(session, sport) < 38
    expected_actions = [[move.action] * REPETITION_COUNT for move in get_sport(sport).calibration_moves]
    assert [[label.action for label in clip.labels] for clip in session.clips] == expected_actions
    for clip in session.clips:
        np.testing.assert_allclose(np.diff([label.peak_s for label in clip.labels]), REPETITION_PERIOD_S, atol=0.1)
        assert (clip.player_count, clip.hands[0], clip.subject) == (1, hand, "Ann")
        assert clip.labels[0].action in clip.scored
        assert {label.by for label in clip.labels} == {"model"}


def test_session_skips_unperformed_move_after_timeout():
    session = create_session("boxing")
    duration_s = perform_moves(session, "boxing", substitutions={"duck": None, "punch_left": "punch_right"})
    assert [move.action for move in session.missed_moves] == ["punch_left", "duck"]
    assert [clip.labels[0].action for clip in session.clips] == ["punch_right", "defend"]
    assert duration_s < 2 * MOVE_TIMEOUT_S + 20


def test_session_detects_wrong_hand():
    session = create_session("boxing")
    for frame_index, joints in enumerate(make_repetition_clip("boxing", "punch_right", repetition_count=3).joints):
        session.process_frame(Frame(frame_index / RATE_HZ, joints), player=0)
    assert (session.is_wrong_hand, session.repetition_count) == (True, 0)


def test_session_time_stops_while_player_is_untracked():
    session = create_session("boxing")
    for frame_index in range(600):
        session.process_frame(Frame(frame_index / RATE_HZ, create_empty_joints()), player=0)
    assert (session.move_elapsed_s, session.finished_move_count) == (0, 0)
