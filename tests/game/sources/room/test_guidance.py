from itertools import groupby

import numpy as np
import pytest

from game.sources.room import guidance
from tests.game.sources.room.scenarios import LEFT_X, RIGHT_X, make_body, make_player, run_scenario


@pytest.mark.parametrize(
    ("x_m", "z_m", "expected_advice"),
    [
        (0, -1.2, guidance.TOO_NEAR),
        (0, 1.7, guidance.TOO_FAR),
        (-1.0, 0, guidance.MOVE_RIGHT),
        (2.4, -0.2, guidance.MOVE_LEFT),
    ],
)
def test_player_outside_play_space_gets_advice_without_pausing_match(x_m, z_m, expected_advice):
    ann = make_player(11, LEFT_X).move_by(3, 5, x_m, z_m).move_by(7, 9, -x_m, -z_m)
    run = run_scenario(ann, make_player(11, RIGHT_X, z=3.7))
    assert run.get_state(3).advice == (None, None)
    assert run.get_state(7).advice == (expected_advice, None)
    assert run.get_state(7).missing_players == ()
    assert run.final_state.advice == (None, None)


def test_players_below_min_separation_are_both_warned():
    run = run_scenario(make_player(6, LEFT_X).move_by(3, 4, x_m=0.6), make_player(6, RIGHT_X))
    assert run.final_state.advice == (guidance.TOO_CLOSE, guidance.TOO_CLOSE)


def test_head_above_field_of_view_gets_advice():
    ann = make_player(4, LEFT_X, z=1.8)
    ann.joints[..., 1] += 0.6  # Equivalent to lowering the sensor.
    assert run_scenario(ann).final_state.advice == (guidance.HEAD_CUT_OFF, None)


def test_advice_is_stable_when_position_oscillates_around_limit():
    ann = make_player(12, LEFT_X).move_by(3, 4, z_m=1.45)
    ann.joints[..., 2] += 0.06 * np.sin(np.arange(len(ann.ids)) / 10)[:, None]
    advice_runs = groupby(state.advice[0] for state in run_scenario(ann).states)
    assert [advice for advice, _ in advice_runs] == [None, guidance.TOO_FAR]


def test_brief_dropout_and_empty_slot_get_no_advice():
    run = run_scenario(make_player(6, LEFT_X).drop_tracking(4, 4.06), make_body(6, RIGHT_X, z=4.4))
    assert {state.advice for state in run.states} == {(None, None)}
