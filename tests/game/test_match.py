import numpy as np
import pytest

from game.frames import Frame
from game.match import Command
from game.match_setup import MatchSetup, Player
from game.sports import create_match, get_sport
from recognizer.skeleton import RATE_HZ

TIME_S = np.arange(4 * RATE_HZ) / RATE_HZ
BOXING = get_sport("boxing")


def create_boxing_match():
    player = Player("", BOXING.load_model())
    return create_match(MatchSetup("boxing", (player, player), BOXING.default_tuning, countdown=False))


def make_joints(first_script=(), second_script=()):
    scripts = enumerate((first_script, second_script))
    return np.stack([BOXING.perform_script(script, 4.0, player=player) for player, script in scripts], axis=1)


def process_frames(match, time_s, joints):
    """Return the match clock after each frame."""
    clock_s = []
    for frame in map(Frame, time_s.tolist(), joints):
        match.process_frame(frame)
        clock_s.append(match.time_s)
    return np.array(clock_s)


@pytest.mark.parametrize("jump_s", [-1000.0, -1 / RATE_HZ, 600.0])
def test_clock_treats_a_jump_in_sensor_time_as_one_frame(jump_s):
    time_s = 1000.0 + TIME_S + jump_s * (TIME_S >= 2)
    assert process_frames(create_boxing_match(), time_s, make_joints()) == pytest.approx(TIME_S, abs=1 / RATE_HZ + 1e-6)


def test_pause_ignores_actions_until_resume():
    match, joints = create_boxing_match(), make_joints([(1.2, "jab_left"), (3.0, "jab_right")])
    process_frames(match, TIME_S[:30], joints[:30])
    match.apply_command(Command("pause"))
    assert np.ptp(process_frames(match, TIME_S[30:60], joints[30:60])) == 0
    match.apply_command(Command("resume"))
    process_frames(match, TIME_S[60:], joints[60:])
    assert [segment.action for segment in match.findings.segments] == ["punch_right"]
    assert (match.time_s, match.get_summary()["seconds"]) == (pytest.approx(3.0, abs=0.05), 4.0)


def test_pause_ends_a_guard():
    match, joints = create_boxing_match(), make_joints([(0.5, "guard")])
    process_frames(match, TIME_S[:60], joints[:60])
    assert match.sport.state.boxers[0].is_guarding
    match.apply_command(Command("pause"))
    process_frames(match, TIME_S[60:61], joints[60:61])
    assert not match.sport.state.boxers[0].is_guarding


def test_match_halts_for_a_missing_player_who_cannot_be_hit():
    match, joints = create_boxing_match(), make_joints([(2.0, "jab_left")])
    joints[30:90, 1] = np.nan
    process_frames(match, TIME_S[:90], joints[:90])
    assert (match.missing_players, match.time_s) == ((1,), pytest.approx(1.5, abs=0.1))
    process_frames(match, TIME_S[90:], joints[90:])
    assert (match.missing_players, match.get_summary()["counts"]) == ((), {})


def test_brief_tracking_loss_does_not_stop_the_clock():
    joints = make_joints()
    joints[30:40, 0] = np.nan
    assert process_frames(create_boxing_match(), TIME_S, joints) == pytest.approx(TIME_S)


def test_hand_command_changes_only_that_player():
    match = create_boxing_match()
    match.apply_command(Command("left_hand", 1))
    assert match.hands == ["right", "left"]
    match.apply_command(Command("right_hand", 1))
    assert match.hands == ["right", "right"]
