import numpy as np
import pytest

from game.sources.kinect import messages
from game.sources.room import guidance
from tests.game.sources.room.scenarios import (
    LEFT_X,
    LOWER_LEG_JOINTS,
    RIGHT_X,
    ScenarioRun,
    get_final_ids,
    get_frame_index,
    get_frame_slice,
    make_body,
    make_jabs,
    make_player,
    make_sensor_frames,
    reset_timestamps,
    run_scenario,
)

parametrize_scale = pytest.mark.parametrize("scale", [1.0, 0.85], ids=["same dimensions", "different dimensions"])


def add_absence(body, exit_s, return_s, x_m=-1.2):
    """Walk out of view by `exit_s`, and back to the same position from `return_s`."""
    body.move_by(exit_s - 1, exit_s, x_m=x_m).drop_tracking(exit_s, return_s)
    return body.move_by(return_s, return_s + 1, x_m=-x_m)


def make_crossing_players(scale):
    """Make players who change sides between 7 and 9 s, with the second passing behind the first."""
    ann = make_player(13, LEFT_X, make_jabs(12)).move_by(7, 9, x_m=1.4)
    bo = make_player(13, RIGHT_X, scale=scale)
    bo.move_by(6.5, 7.5, z_m=0.45).move_by(7, 9, x_m=-1.4).move_by(8.5, 9.5, z_m=-0.45)
    return ann, bo


def swap_body_ids(ann, bo):
    frame_slice = get_frame_slice(8)
    ann.ids[frame_slice], bo.ids[frame_slice] = bo.ids[-1], ann.ids[-1]


@parametrize_scale
def test_match_pauses_for_absent_player_and_restores_slot_and_score(scale):
    ann = add_absence(make_player(20, LEFT_X, make_jabs(7, 18)), 9, 13).raise_hand(14, hold_s=1.2)
    bo = make_player(20, RIGHT_X, make_jabs(11, 12), scale=scale)
    run = run_scenario(ann, bo)
    paused_states = {(state.match_time_s, state.missing_players) for state in run.get_states(9.7, 15)}
    assert paused_states == {(run.get_state(10).match_time_s, (0,))}
    assert run.get_state(12).advice == (guidance.OUT_OF_VIEW, None)
    assert run.get_state(17).missing_players == ()
    assert run.final_state.body_ids == get_final_ids(ann, bo)
    baseline = run_scenario(make_player(20, LEFT_X, make_jabs(7, 18)), make_player(20, RIGHT_X, scale=scale))
    assert run.list_actions() == [(0, "punch_right")] * 2
    assert run.match.sport.score == baseline.match.sport.score
    assert run.match.get_summary()["counts"] == {"attack": 2}


def test_id_change_between_frames_does_not_interrupt_guard():
    def make_guarding_player():
        return make_player(10, RIGHT_X, [(7, "guard")])

    run = run_scenario(make_player(10, LEFT_X), make_guarding_player().drop_tracking(8.5, 8.5))
    assert run.list_actions() == [(1, "defend")]
    assert not any(None in state.body_ids for state in run.get_states(6))
    assert run.outcome == run_scenario(make_player(10, LEFT_X), make_guarding_player()).outcome


BYSTANDER_FACTORIES = {
    "visible with the player": lambda: make_body(14, LEFT_X, z=3.9).move_by(8, 10, z_m=-1.3).raise_hand(11),
    "walking past": lambda: make_body(14, -2, make_jabs(10)).drop_tracking(0, 8).move_by(8, 14, x_m=3, z_m=0.6),
    "sitting": lambda: make_body(14, LEFT_X, z=3.1).sit_down().drop_tracking(0, 8),
    "standing behind": lambda: make_body(14, LEFT_X, make_jabs(10), z=3.8).drop_tracking(0, 8),
    "standing to the side": lambda: make_body(14, -1.6, make_jabs(10)).drop_tracking(0, 8),
    "different dimensions": lambda: make_body(14, LEFT_X, scale=0.8).drop_tracking(0, 8),
    "same dimensions after an absence": lambda: make_body(14, LEFT_X).drop_tracking(0, 9.5),
    "walking in during a dropout": lambda: make_body(14, -1.9).drop_tracking(0, 7.5).move_by(7.5, 9, x_m=1.2),
    "previously seen with another id": lambda: make_body(14, LEFT_X, z=3.1).drop_tracking(6, 9),
}


@pytest.mark.parametrize("make_bystander", BYSTANDER_FACTORIES.values(), ids=BYSTANDER_FACTORIES)
def test_absent_player_slot_is_never_assigned_to_bystander(make_bystander):
    run = run_scenario(make_player(14, LEFT_X).drop_tracking(7), make_player(14, RIGHT_X), make_bystander())
    assert {state.body_ids[0] for state in run.get_states(7)} == {None}
    assert run.list_actions() == []


@pytest.mark.parametrize("sport", ["boxing", "table-tennis"])
def test_return_requires_raised_hand_that_causes_no_action(sport):
    ann = add_absence(make_player(19, LEFT_X, sport=sport), 7, 11).raise_hand(14)
    bo = make_player(19, RIGHT_X, sport=sport, scale=0.85)
    run = run_scenario(ann, bo, make_body(19, 0, z=3.8).drop_tracking(6), sport=sport)
    assert run.get_state(14).missing_players == (0,)
    assert run.get_state(14).advice[0] == guidance.RAISE_HAND
    assert run.final_state.body_ids == get_final_ids(ann, bo)
    assert run.final_state.missing_players == ()
    assert run.list_actions(after_s=8) == []


@pytest.mark.parametrize("scale", [0.7, 1.0])
def test_raised_hand_claims_slot_despite_dimensions_and_inferred_legs(scale):
    ann = make_body(13, LEFT_X, scale=scale).drop_tracking(0, 9).raise_hand(10, side="left")
    ann.infer_joints(joints=LOWER_LEG_JOINTS, offset_m=(0, 0.3, -0.3))
    run = run_scenario(make_player(13, LEFT_X).drop_tracking(5), make_player(13, RIGHT_X), ann)
    assert run.get_state(10).body_ids[0] is None and run.final_state.body_ids[0] == ann.ids[-1]
    assert run.room.needs_confirmation(0) and run.room.get_join_hand(0) == "right"


@pytest.mark.parametrize("dropout_s", [0.3, 1.5])
def test_brief_dropout_resumes_without_gesture_or_legs(dropout_s):
    ann = make_player(9, LEFT_X).drop_tracking(6, 6 + dropout_s)
    run = run_scenario(ann.infer_joints(6, joints=LOWER_LEG_JOINTS, offset_m=(0, 0.3, -0.3)))
    assert run.final_state.body_ids[0] == ann.ids[-1] and not run.room.needs_confirmation(0)


def test_person_who_enters_where_player_walked_out_gets_no_slot():
    ann = make_player(11, LEFT_X).move_by(5, 7, x_m=-1.2).drop_tracking(7)
    bystander = make_body(11, -2).drop_tracking(0, 7.3).move_by(7.3, 9, x_m=1.3)
    assert run_scenario(ann, bystander).final_state.body_ids == (None, None)


@pytest.mark.parametrize("retime_frames", [list, reset_timestamps], ids=["clock continued", "clock reset"])
def test_long_sensor_outage_requires_raised_hand(retime_frames):
    frames = make_sensor_frames(make_player(20, LEFT_X).raise_hand(17))
    outage = [messages.UNPLUGGED] * get_frame_index(10)
    run = ScenarioRun([*frames[get_frame_slice(0, 4)], *outage, *retime_frames(frames[get_frame_slice(14)])])
    assert run.get_state(17).advice[0] == guidance.RAISE_HAND and run.room.is_present(0)


@parametrize_scale
@pytest.mark.parametrize(
    "inject_fault",
    [
        pytest.param(lambda ann, bo: None, id="no fault"),
        pytest.param(lambda ann, bo: bo.drop_tracking(7.7, 8.3), id="one occluded"),
        pytest.param(lambda ann, bo: (ann.drop_tracking(7.8, 8.3), bo.drop_tracking(7.7, 8.3)), id="both lost"),
        pytest.param(swap_body_ids, id="ids swapped"),
    ],
)
def test_crossing_players_keep_their_slots(scale, inject_fault):
    ann, bo = make_crossing_players(scale)
    inject_fault(ann, bo)
    run = run_scenario(ann, bo)
    assert run.final_state.body_ids == get_final_ids(ann, bo)
    assert run.list_actions() == [(0, "punch_right")]


def test_gradually_swapped_skeletons_require_raised_hands():
    ann, bo = make_crossing_players(0.85)
    fraction = np.clip((np.arange(len(ann.ids)) - get_frame_index(7.8)) / 10, 0, 1, dtype=np.float32)[:, None, None]
    offsets = fraction * (bo.joints - ann.joints)
    ann.joints += offsets
    bo.joints -= offsets
    run = run_scenario(ann, bo)
    assert run.final_state.body_ids == (None, None)
    assert run.final_state.advice == (guidance.OWN_SIDE, guidance.OWN_SIDE)
    assert run.list_actions(after_s=11) == []


def test_id_reused_for_bystander_does_not_transfer_slot():
    ann, bystander = make_player(10, LEFT_X), make_body(10, 0, make_jabs(8, 9), z=3.5).drop_tracking(0, 7)
    bystander.ids[get_frame_slice(7)] = ann.ids[0]
    run = run_scenario(ann.drop_tracking(7), make_player(10, RIGHT_X), bystander)
    assert run.final_state.missing_players == (0,)
    assert run.list_actions() == []


def test_players_returning_on_opposite_sides_are_not_identified_by_dimensions():
    ann = make_player(14, LEFT_X).drop_tracking(7, 11).move_by(8, 9, x_m=1.4)
    bo = make_player(14, RIGHT_X, scale=0.9).drop_tracking(7, 11).move_by(8, 9, x_m=-1.4)
    assert run_scenario(ann, bo).final_state.body_ids == (None, None)


@pytest.mark.parametrize("raise_times_s", [(14, 14), (14, 15), (15, 14)])
def test_absent_players_reclaim_slots_by_side(raise_times_s):
    ann = add_absence(make_player(18, LEFT_X), 7, 11).raise_hand(raise_times_s[0])
    bo = add_absence(make_player(18, RIGHT_X), 7, 11, x_m=1.2).raise_hand(raise_times_s[1])
    run = run_scenario(ann, bo)
    assert run.get_state(14).advice == (guidance.OWN_SIDE, guidance.OWN_SIDE)
    assert run.final_state.body_ids == get_final_ids(ann, bo)


@pytest.mark.parametrize("retime_frames", [list, reset_timestamps], ids=["clock continued", "clock reset"])
@pytest.mark.parametrize("id_change", ["none", "new", "swapped"])
def test_match_pauses_while_unplugged_and_resumes_automatically(retime_frames, id_change):
    ann, bo = make_player(16, LEFT_X, make_jabs(7, 15)), make_player(16, RIGHT_X)
    if id_change == "new":
        ann.drop_tracking(8, 13)
        bo.drop_tracking(8, 13)
    elif id_change == "swapped":
        swap_body_ids(ann, bo)
    frames = make_sensor_frames(ann, bo)
    outage = [messages.UNPLUGGED] * get_frame_index(4)
    run = ScenarioRun([*frames[get_frame_slice(0, 8)], *outage, *retime_frames(frames[get_frame_slice(12)])])
    assert {(state.problem, state.body_ids) for state in run.get_states(8, 12)} == {(messages.UNPLUGGED, (None, None))}
    match_times_s = [state.match_time_s for state in run.states]
    assert match_times_s == sorted(match_times_s)
    assert run.get_state(12).match_time_s - run.get_state(8).match_time_s < 0.1
    assert run.final_state.body_ids == get_final_ids(ann, bo)
    assert run.list_actions() == [(0, "punch_right")] * 2


def test_players_are_reacquired_immediately_after_sensor_stall():
    frames = make_sensor_frames(make_player(9, LEFT_X), make_player(9, RIGHT_X))
    del frames[get_frame_slice(7, 8)]
    assert ScenarioRun(frames).get_state(7.1).missing_players == ()


def test_same_id_and_position_after_reconnection_does_not_identify_player():
    ann, bo, bystander = make_player(10, LEFT_X), make_player(10, RIGHT_X), make_body(10, LEFT_X, scale=0.8)
    bystander.ids[:] = ann.ids
    frames_before = make_sensor_frames(ann, bo)[get_frame_slice(0, 7)]
    frames_after = reset_timestamps(make_sensor_frames(bystander, bo)[get_frame_slice(7)])
    assert ScenarioRun([*frames_before, *frames_after]).final_state.body_ids == get_final_ids(None, bo)
