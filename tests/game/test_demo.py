from dataclasses import replace
from functools import cache

import pytest

from game.demo import create_demo_loop
from game.simulation import FinishCue
from game.sports import create_match, list_sport_names
from game.sports.boxing.cues import BellCue, PunchCue
from game.sports.boxing.punch import PunchResult
from game.sports.table_tennis.cues import BallCue, BounceCue, MissCue, NetCue, PointCue, StrokeCue, TossCue
from recognizer.skeleton import RATE_HZ, mirror_joints

EXPECTED_CUE_TYPES = {
    "boxing": {BellCue, PunchCue, FinishCue},
    "table-tennis": {TossCue, StrokeCue, BounceCue, NetCue, MissCue, PointCue, FinishCue},
}


@cache
def play_demo(sport):
    """Return a finished demo match and its frames."""
    loop, frames = create_demo_loop(sport), []
    while not loop.finished:
        loop.advance_time(1 / RATE_HZ)
        frames.append(loop.match.frame)
    return loop.match, frames


def replay_frames(setup, frames):
    match = create_match(setup)
    for frame in frames:
        match.process_frame(frame)
    return match


@pytest.mark.parametrize("sport", list_sport_names())
def test_demo_lasts_a_few_minutes_and_emits_the_main_cues(sport):
    match, _ = play_demo(sport)
    assert 60 < match.duration_s < 420
    assert {type(cue) for cue in match.sport.cues} >= EXPECTED_CUE_TYPES[sport]


def test_boxing_demo_has_every_punch_result():
    match, _ = play_demo("boxing")
    assert {cue.result for cue in match.sport.cues if isinstance(cue, PunchCue)} == set(PunchResult)


@pytest.mark.parametrize("sport", list_sport_names())
def test_demo_depends_on_the_seed_and_not_on_the_step_size(sport):
    match, _ = play_demo(sport)
    assert create_demo_loop(sport).run_to_end().sport.cues == match.sport.cues
    other_loop = create_demo_loop(sport, seed=2)
    other_loop.advance_time(20.0)
    assert other_loop.match.sport.cues != match.sport.cues[: len(other_loop.match.sport.cues)]


@pytest.mark.parametrize("sport", list_sport_names())
def test_match_is_a_function_of_its_setup_and_frames(sport):
    match, frames = play_demo(sport)
    assert replay_frames(match.setup, frames).sport.cues == match.sport.cues


def test_mirrored_left_handers_play_the_mirrored_table_tennis_game():
    match, frames = play_demo("table-tennis")
    setup = replace(match.setup, players=tuple(replace(player, hand="left") for player in match.setup.players))
    mirrored_match = replay_frames(setup, [frame._replace(joints=mirror_joints(frame.joints)) for frame in frames])
    for cue, mirrored_cue in zip(match.sport.cues, mirrored_match.sport.cues, strict=True):
        expected = replace(cue, strength=pytest.approx(cue.strength, abs=1e-3))
        if isinstance(cue, BallCue):
            expected = replace(expected, position=pytest.approx((-cue.position[0], *cue.position[1:])))
        assert mirrored_cue == expected
