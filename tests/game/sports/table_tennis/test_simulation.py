import numpy as np
import pytest

from game.match import Command
from game.sports.table_tennis.cues import (
    BounceCue,
    MissCue,
    MissReason,
    NetCue,
    PickupCue,
    PointCue,
    ShotStyle,
    StrokeCue,
    TossCue,
)
from game.sports.table_tennis.state import TableTennisStage, get_facing_sign
from recognizer.skeleton import Joint
from tests.game.sports.table_tennis.harness import TableTennisHarness

NO_ERRORS = {"errors": {"scatter_by_pace": [0, 0], "scatter_by_strain": 0, "droop_by_strain": 0}}
FOREHAND_SIGNS = [("right", 1), ("left", -1)]


def get_miss_reason(cue):
    return None if isinstance(cue, StrokeCue) else cue.reason


def get_arrival_right_m(game):
    """Return how far to the hitter's right the return will arrive."""
    return -game.state.arrival[0] * get_facing_sign(game.state.receiver)


def raise_hands(game, *wrists):
    def raise_arms(joints):
        for wrist in wrists:
            joints[1, wrist - 1 : wrist + 1] = joints[1, wrist - 2] + [(0, 0.2, -0.15), (0, 0.45, -0.15)]
        return joints

    game.transform_joints = raise_arms
    game.advance_time(0.8)
    game.transform_joints = lambda joints: joints


@pytest.mark.parametrize("move", ["forehand", "backhand", "forehand_chop", "smash"])
def test_toss_and_any_stroke_serves_with_a_bounce_on_each_half(move):
    game = TableTennisHarness()
    game.serve_ball(move)
    game.advance_time(game.state.arrival_s - game.time_s)
    assert [type(cue) for cue in game.sport.cues] == [TossCue, StrokeCue, BounceCue, BounceCue]
    assert [cue.position[2] > 0 for cue in game.get_cues(BounceCue)] == [False, True]


def test_stroke_without_toss_does_not_serve():
    game = TableTennisHarness()
    game.advance_time(game.start_stroke(0, "backhand") + 1.0)
    assert game.sport.cues == []


def test_only_the_server_can_toss_and_serve():
    game = TableTennisHarness()
    game.toss_ball(1)
    assert not game.state.is_tossed
    game.toss_ball(0)
    game.advance_time(game.start_stroke(1) + 0.2)
    assert (game.state.stage, game.state.is_tossed) == (TableTennisStage.SERVE, True)


@pytest.mark.parametrize(("hand", "free_wrist"), [("right", Joint.WristLeft), ("left", Joint.WristRight)])
def test_ball_is_tossed_only_for_a_server_whose_free_hand_is_untracked(hand, free_wrist):
    game = TableTennisHarness(hands=(hand, hand))
    game.advance_time(6.0)
    assert not game.state.is_tossed
    game.transform_joints = lambda joints: np.where(np.arange(25)[:, None] == free_wrist, np.nan, joints)
    game.advance_time(4.0)
    assert not game.state.is_tossed
    game.wait_until(lambda: game.state.is_tossed, timeout_s=1.5)
    game.advance_time(game.start_stroke(0) + 0.1)
    assert game.state.stage is TableTennisStage.RALLY


def test_paddle_hand_cannot_toss():
    game = TableTennisHarness()
    game.match.apply_command(Command("left_hand", 0))
    game.toss_ball(0)
    assert not game.state.is_tossed


def test_unhit_toss_has_no_penalty():
    game = TableTennisHarness()
    game.toss_ball(0)
    game.advance_time(2.5)
    assert (game.state.ball, game.sport.score) == (None, (0, 0))
    game.serve_ball()
    assert game.state.stage is TableTennisStage.RALLY


def test_timed_strokes_make_a_rally_and_an_unplayed_ball_is_a_miss():
    game = TableTennisHarness(tuning=NO_ERRORS).serve_to()
    for player in (1, 0, 1, 0):
        game.set_arrival_offset(0.0)
        cue = game.return_ball()
        assert (type(cue), cue.player) == (StrokeCue, player)
    game.wait_until(lambda: game.get_cues(PointCue))
    assert game.get_interaction_names() == ["rally"] * 4 + ["miss"]
    assert (game.sport.score, game.get_cues(MissCue)[0].reason) == ((1, 0), MissReason.NO_STROKE)
    assert game.sport.statistics()["Longest rally won"] == ("5", "0")


@pytest.mark.parametrize("display_latency_s", [0.0, 0.25])
@pytest.mark.parametrize(
    ("lateness_s", "expected"),
    [(-0.5, MissReason.EARLY), (-0.3, MissReason.EARLY), (-0.2, None), (0.2, None), (0.3, MissReason.NO_STROKE)],
)
def test_stroke_is_timed_against_the_displayed_arrival(display_latency_s, lateness_s, expected):
    game = TableTennisHarness(timing_offset_s=display_latency_s).serve_to()
    assert get_miss_reason(game.return_ball(lateness_s=lateness_s + display_latency_s)) == expected


@pytest.mark.parametrize(("hand", "forehand_sign"), FOREHAND_SIGNS)
@pytest.mark.parametrize(
    ("move", "offset_m", "expected"),
    [
        ("forehand", 0.4, None),
        ("backhand", 0.4, MissReason.WRONG_SIDE),
        ("backhand", -0.4, None),
        ("forehand", -0.4, MissReason.WRONG_SIDE),
        ("forehand", -0.1, None),
        ("backhand", 0.1, None),
        ("forehand", 1.0, MissReason.OUT_OF_REACH),
    ],
)
def test_stroke_must_match_the_side_of_the_ball(hand, forehand_sign, move, offset_m, expected):
    game = TableTennisHarness(hands=(hand, hand)).serve_to(forehand_sign * offset_m)
    assert get_miss_reason(game.return_ball(move)) == expected


@pytest.mark.parametrize("seed", [0, 1])
def test_step_right_reaches_a_ball_on_the_right_at_either_end(seed):
    game = TableTennisHarness(seed=seed).serve_to(1.0)
    game.animators[game.state.receiver].step_to(0.3)
    assert isinstance(game.return_ball(), StrokeCue)


def test_position_between_rallies_becomes_the_center():
    game = TableTennisHarness()
    game.animators[1].step_to(0.5)
    game.advance_time(10.0)
    assert game.state.standing_x == pytest.approx([0, 0], abs=0.05)


def test_windup_recognized_as_the_other_stroke_does_not_lose_the_point():
    game = TableTennisHarness().serve_to(-0.4)
    due_s = game.state.arrival_s
    game.models[1].schedule_segment("forehand", due_s - 0.27, due_s - 0.2, due_s - 0.1)
    assert game.return_ball("backhand").stroke == "backhand"
    assert game.get_interaction_names() == ["rally"]


@pytest.mark.parametrize(("hand", "forehand_sign"), FOREHAND_SIGNS)
@pytest.mark.parametrize(("move", "stroke_sign"), [("forehand", 1), ("backhand", -1)])
def test_early_stroke_goes_across_the_body_and_late_stroke_outwards(hand, forehand_sign, move, stroke_sign):
    for lateness_s in (-0.07, 0.07):
        game = TableTennisHarness(hands=(hand, hand), tuning=NO_ERRORS).serve_to()
        game.return_ball(move, lateness_s)
        assert get_arrival_right_m(game) * forehand_sign * stroke_sign * np.sign(lateness_s) > 0.15


def test_swing_direction_relative_to_the_player_mean_aims_the_ball():
    def measure_arrival(shear):
        game = TableTennisHarness(tuning=NO_ERRORS)
        game.advance_time(game.start_stroke(1) + 3.0)
        game.serve_to()

        def shear_wrist(joints):
            wrist = joints[1, Joint.WristRight]
            wrist[0] -= shear * (wrist[2] - joints[1, Joint.ShoulderRight, 2])
            return joints

        game.transform_joints = shear_wrist
        game.return_ball()
        return get_arrival_right_m(game)

    left_m, center_m, right_m = map(measure_arrival, (-0.4, 0.0, 0.4))
    assert left_m + 0.1 < center_m < right_m - 0.1


def test_flight_time_decreases_with_hand_speed():
    def measure_flight_s(tempo):
        game = TableTennisHarness(tuning=NO_ERRORS).serve_to()
        cue = game.return_ball(tempo=tempo)
        return game.state.arrival_s - cue.time_s

    assert measure_flight_s(0.6) > measure_flight_s(1.0) > measure_flight_s(1.4)


@pytest.mark.parametrize("stroke", ["forehand", "backhand"])
@pytest.mark.parametrize(("suffix", "style"), [("", ShotStyle.TOPSPIN), ("_chop", ShotStyle.BACKSPIN)])
def test_upward_swing_gives_topspin_and_downward_swing_backspin(stroke, suffix, style):
    cue = TableTennisHarness().serve_to().return_ball(stroke + suffix)
    assert (cue.stroke, cue.style) == (stroke, style)


@pytest.mark.parametrize(("lateness_s", "expected"), [(0.0, False), (0.2, True)])
def test_only_a_mistimed_return_is_high_and_can_be_smashed(lateness_s, expected):
    game = TableTennisHarness(tuning=NO_ERRORS).serve_to()
    game.return_ball(lateness_s=lateness_s)
    game.set_arrival_offset(0.2)
    assert game.state.is_high_ball == expected
    assert (game.return_ball("smash").style is ShotStyle.SMASH) == expected


def test_second_air_swing_removes_the_pace_of_the_return():
    def measure_pace(air_swing_count):
        game = TableTennisHarness().serve_to()
        for index in range(air_swing_count):
            peak_s = game.state.arrival_s - 0.6 - 0.3 * index
            game.models[1].schedule_segment("backhand", peak_s, peak_s, peak_s + 0.1)
        return game.return_ball().strength

    assert measure_pace(0) == measure_pace(1) > measure_pace(2) == 0


@pytest.mark.parametrize(("drop", "reason"), [(1.8, MissReason.NET), (-3.0, MissReason.OUT), (4.0, MissReason.SHORT)])
def test_return_error_loses_the_point(drop, reason):
    errors = NO_ERRORS["errors"] | {"droop_by_strain": drop, "mistimed_s": [-1, 4]}
    game = TableTennisHarness(tuning={"errors": errors}).serve_to()
    game.return_ball()
    game.wait_until(lambda: game.get_cues(PointCue))
    assert [(cue.player, cue.reason) for cue in game.get_cues(MissCue)] == [(1, reason)]
    assert bool(game.get_cues(NetCue)) == (reason is MissReason.NET)


def test_game_continues_past_eleven_until_a_two_point_lead():
    game = TableTennisHarness()
    while sum(game.sport.score) < 22:  # nobody returns, so the server wins each point
        game.serve_ball()
        game.wait_until(lambda: game.state.stage is TableTennisStage.POINT)
    assert [cue.player for cue in game.get_cues(PointCue)] == [0, 0, 1, 1] * 5 + [0, 1]
    game.serve_ball()
    game.wait_until(lambda: game.state.match_point == 0)
    game.serve_to().return_ball()
    game.wait_until(lambda: game.sport.finished)
    assert (game.sport.score, game.sport.winner) == ((13, 11), 0)


def test_raised_hand_takes_the_paddle_during_the_countdown():
    game = TableTennisHarness(countdown=True, tuning={"game": {"countdown_s": 4.0}})
    raise_hands(game, Joint.WristLeft)
    assert game.match.hands == ["right", "left"]
    raise_hands(game, Joint.WristRight)
    assert game.match.hands == ["right", "right"]
    assert [(cue.player, cue.hand) for cue in game.get_cues(PickupCue)] == [(1, "left"), (1, "right")]


def test_two_raised_hands_or_one_raised_in_play_do_not_move_the_paddle():
    game = TableTennisHarness(countdown=True)
    raise_hands(game, Joint.WristLeft, Joint.WristRight)
    game.wait_until(lambda: game.state.stage is TableTennisStage.SERVE)
    raise_hands(game, Joint.WristLeft)
    assert game.get_cues(PickupCue) == []
