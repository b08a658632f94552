import pytest

from game.sports.table_tennis.cues import BounceCue, ShotStyle, StrokeCue
from game.sports.table_tennis.player import compute_ball_offset_m
from game.sports.table_tennis.state import TableTennisStage, get_facing_sign
from recognizer.skeleton import RATE_HZ
from tests.game.sports.harness import KeyboardHarness


@pytest.mark.parametrize("stroke", ["forehand", "backhand", "smash"])
@pytest.mark.parametrize("delay_s", [0.1, 0.5, 1.0])
def test_toss_key_then_any_stroke_key_serves(stroke, delay_s):
    game = KeyboardHarness("table-tennis")
    game.hold_control(0, "toss", delay_s)
    game.hold_control(0, stroke, 1.3)
    assert game.state.stage is TableTennisStage.RALLY


@pytest.mark.parametrize("hand", ["right", "left"])
@pytest.mark.parametrize(("held_control", "style"), [(None, ShotStyle.TOPSPIN), ("chop", ShotStyle.BACKSPIN)])
def test_stroke_keys_pressed_just_before_arrival_sustain_a_rally(hand, held_control, style):
    game = KeyboardHarness("table-tennis", hand)
    game.hold_control(0, "toss", 0.6)
    game.hold_control(0, "forehand", 0.7)
    for player in (1, 0) * 4:
        game.puppets[player].press_control(held_control)
        while game.state.arrival_s - game.match.time_s > 0.2:
            game.loop.advance_time(1 / RATE_HZ)
        stroke = "forehand" if compute_ball_offset_m(game.state, player, hand) >= 0 else "backhand"
        (cue,) = [cue for cue in game.hold_control(player, stroke, 0.4) if not isinstance(cue, BounceCue)]
        assert (type(cue), cue.player) == (StrokeCue, player)
        assert cue.style in (style, ShotStyle.SMASH)


@pytest.mark.parametrize("player", [0, 1])
def test_step_keys_move_a_player_to_their_own_left_and_right(player):
    game = KeyboardHarness("table-tennis")
    for control, sign in (("step_right", 1), ("step_left", -1)):
        game.hold_control(player, control, 0.8)
        assert game.state.standing_x[player] * get_facing_sign(player) * sign > 0.3
