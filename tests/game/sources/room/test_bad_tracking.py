from itertools import groupby

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from game.frames import Body
from recognizer.skeleton import JOINT_COUNT, Joint, TrackingState
from tests.game.sources.room.scenarios import (
    ARM_JOINTS,
    LEFT_X,
    RIGHT_X,
    ScenarioRun,
    get_final_ids,
    get_frame_index,
    get_frame_slice,
    make_body,
    make_jabs,
    make_player,
    make_sensor_frames,
    run_scenario,
)

FOREARM_JOINTS = [*ARM_JOINTS["left"][1:], *ARM_JOINTS["right"][1:]]
GUARD = (1, "defend")
ARBITRARY_SKELETONS = st.tuples(
    arrays(np.float32, (JOINT_COUNT, 3)), arrays(np.uint8, JOINT_COUNT, elements=st.integers(0, 2))
)


def make_coat_stand(**options):
    return make_body(6, LEFT_X, **options).raise_hand(-1, hold_s=99)


def add_wrist_outliers(body):
    body.joints[::20, Joint.WristLeft] += 0.5
    return body


def add_wandering_inferred_arms(body):
    body.joints[:, FOREARM_JOINTS, 0] += 0.3 * np.sin(np.arange(len(body.ids)) / 12)[:, None]
    return body.infer_joints(joints=FOREARM_JOINTS)


def mark_joints_untracked(body):
    body.states[get_frame_slice(9)] = TrackingState.NOT_TRACKED
    return body


@pytest.mark.parametrize(
    "make_false_body",
    [
        pytest.param(lambda: make_coat_stand().freeze_joints(0), id="frozen skeleton"),
        pytest.param(lambda: make_body(6, LEFT_X).raise_hand(1).freeze_joints(1.4), id="frozen with a raised hand"),
        pytest.param(lambda: make_coat_stand(noise_m=0.01), id="coat stand with jitter"),
        pytest.param(lambda: add_wrist_outliers(make_coat_stand()), id="coat stand with outliers"),
        pytest.param(lambda: add_wandering_inferred_arms(make_coat_stand()), id="coat stand with inferred arms"),
        pytest.param(lambda: make_coat_stand().swap_sides(2, 3), id="coat stand with swapped sides"),
        pytest.param(lambda: make_coat_stand().swap_sides(2, 3, FOREARM_JOINTS), id="coat stand with swapped arms"),
        pytest.param(lambda: make_player(6, LEFT_X).infer_joints(joints=FOREARM_JOINTS), id="raised hand inferred"),
        pytest.param(lambda: make_player(6, LEFT_X).infer_joints(), id="all joints inferred"),
        pytest.param(lambda: make_player(6, LEFT_X, scale=0.3), id="too small"),
    ],
)
def test_frozen_skeletons_and_furniture_never_join(make_false_body):
    run = run_scenario(make_false_body())
    assert not run.room.has_joined(0)
    assert run.list_actions(after_s=0) == []


def test_frozen_player_is_missing_and_guard_ends():
    run = run_scenario(make_player(11, LEFT_X), make_player(11, RIGHT_X, [(7, "guard")]).freeze_joints(9))
    assert GUARD in run.get_state(9).active_actions
    assert {(state.missing_players, len(state.active_actions)) for state in run.get_states(10)} == {((1,), 0)}


def test_player_is_reacquired_next_to_own_frozen_skeleton():
    frozen_body = make_player(10, LEFT_X).freeze_joints(7)
    ann = make_body(10, LEFT_X, make_jabs(9)).drop_tracking(0, 7.1)
    run = run_scenario(frozen_body, ann, make_player(10, RIGHT_X))
    assert run.final_state.body_ids[0] == ann.ids[-1]
    assert run.list_actions() == [(0, "punch_right")]


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf, 3e38, 0.0])
@pytest.mark.parametrize("joints", [[Joint.WristRight], [Joint.SpineBase], list(Joint)], ids=["wrist", "spine", "all"])
def test_invalid_coordinates_cause_no_action_or_pause(value, joints):
    ann = make_player(10, LEFT_X, make_jabs(9))
    ann.joints[get_frame_slice(7, 7.2), joints] = value
    run = run_scenario(ann, make_player(10, RIGHT_X))
    assert run.list_actions() == [(0, "punch_right")]
    assert run.list_actions(after_s=8.5) == run.list_actions()
    assert not any(state.missing_players for state in run.get_states(6))


@pytest.mark.parametrize("sport", ["boxing", "table-tennis"])
@pytest.mark.parametrize(
    "joints",
    [[Joint.WristRight], ARM_JOINTS["left"][1:], ARM_JOINTS["right"][1:], [Joint.Head], list(Joint)],
    ids=["wrist", "left arm", "right arm", "head", "all"],
)
def test_single_frame_outlier_causes_no_action(sport, joints):
    ann = make_player(14, LEFT_X, sport=sport)
    offsets = [sign * length_m * axis for length_m in (0.25, 0.4, 1.5) for axis in np.eye(3) for sign in (1, -1)]
    for index, offset in enumerate(offsets):
        ann.joints[get_frame_index(6.5 + 0.4 * index), joints] += offset
    run = run_scenario(ann, make_player(14, RIGHT_X, sport=sport), sport=sport)
    assert run.list_actions() == []
    assert not any(state.missing_players for state in run.get_states(6))


@pytest.mark.parametrize("offset_m", [(0, -0.45, 0.15), (0, 0, -0.3), (0.2, -0.2, 0)])
def test_guard_still_blocks_while_forearms_are_briefly_inferred(offset_m):
    bo = make_player(11, RIGHT_X, [(7, "guard")]).infer_joints(9, 9.17, FOREARM_JOINTS, offset_m)
    run = run_scenario(make_player(11, LEFT_X, make_jabs(8.9)), bo)
    assert run.list_actions() == [GUARD, (0, "punch_right")]
    assert run.match.get_summary()["counts"] == {"block": 1}


def test_jitter_does_not_split_segment():
    ann = make_player(16, LEFT_X, make_jabs(9, 11, 13), noise_m=0.015)
    run = run_scenario(ann, make_player(16, RIGHT_X, [(7, "guard"), (14, "stance")], noise_m=0.015))
    assert run.list_actions() == [GUARD, *[(0, "punch_right")] * 3]
    guard_runs = groupby(GUARD in state.active_actions for state in run.get_states(6))
    assert [is_guarding for is_guarding, _ in guard_runs] == [False, True, False]


@pytest.mark.parametrize(
    "lose_tracking", [lambda body: body.drop_tracking(9), mark_joints_untracked], ids=["no body", "no tracked joint"]
)
def test_segment_ends_when_tracking_is_lost(lose_tracking):
    run = run_scenario(make_player(11, LEFT_X), lose_tracking(make_player(11, RIGHT_X, [(7, "guard")])))
    assert GUARD in run.get_state(8.9).active_actions
    assert not any(state.active_actions for state in run.get_states(9.5))


def test_frame_gap_splits_guard_into_two_segments():
    frames = make_sensor_frames(make_player(14, LEFT_X), make_player(14, RIGHT_X, [(7, "guard")]))
    del frames[get_frame_slice(9, 11)]
    run = ScenarioRun(frames)
    assert GUARD in run.states[get_frame_index(9) - 1].active_actions
    assert run.get_state(9).active_actions == set()
    assert run.list_actions() == [GUARD, GUARD]


@pytest.fixture(scope="module")
def joined_players():
    ann, bo = make_player(4, LEFT_X), make_player(4, RIGHT_X)
    return make_sensor_frames(ann, bo), get_final_ids(ann, bo)


@given(st.lists(st.lists(ARBITRARY_SKELETONS, max_size=6), max_size=4))
def test_arbitrary_joint_values_neither_crash_nor_unassign_players(joined_players, skeletons_by_frame):
    frames, player_ids = list(joined_players[0]), joined_players[1]
    for index, skeletons in enumerate(skeletons_by_frame, get_frame_index(3)):
        body_ids = [*player_ids, 1, 2, 3, 4]
        bodies = tuple(Body(body_ids.pop(0), *skeleton) for skeleton in skeletons)
        frames[index] = frames[index]._replace(bodies=bodies)
    assert ScenarioRun(frames).final_state.body_ids == player_ids
