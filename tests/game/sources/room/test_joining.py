import numpy as np
import pytest

from game.sources.room import Room
from recognizer.skeleton import Joint, TrackingState
from tests.game.sources.room.scenarios import (
    ARM_JOINTS,
    LEFT_X,
    RIGHT_X,
    ScriptedSensor,
    get_final_ids,
    make_body,
    make_jabs,
    make_player,
    make_sensor_frames,
    run_scenario,
)


def test_joining_requires_raised_hand():
    run = run_scenario(make_body(5, LEFT_X, make_jabs(1, 2, 3)), make_body(5, RIGHT_X, [(1, "guard")]))
    assert run.final_state.missing_players == (0, 1)
    assert run.final_state.body_ids == (None, None)
    assert run.list_actions(after_s=0) == []


def test_slot_depends_on_side_and_not_on_join_order():
    ann, bo = make_body(7, LEFT_X).raise_hand(3), make_player(7, RIGHT_X)
    run = run_scenario(ann, bo)
    assert run.get_state(3).body_ids == get_final_ids(None, bo)
    assert run.final_state.body_ids == get_final_ids(ann, bo)
    assert run.final_state.missing_players == ()


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("scale", [0.6, 1.0, 1.15])
def test_any_body_size_joins_with_either_hand(side, scale):
    room = run_scenario(make_body(3, LEFT_X, scale=scale).raise_hand(side=side)).room
    assert room.has_joined(0) and room.is_present(0) and not room.has_joined(1)
    assert room.get_join_hand(0) == side


def test_sitting_person_can_join():
    assert run_scenario(make_body(3, LEFT_X).sit_down().raise_hand()).room.has_joined(0)


@pytest.mark.parametrize("first_joint_index", [0, 1], ids=["with shoulder", "from elbow"])
@pytest.mark.parametrize("state", [TrackingState.NOT_TRACKED, TrackingState.INFERRED])
def test_person_with_one_untracked_arm_can_join(state, first_joint_index):
    ann = make_player(3, LEFT_X)
    ann.joints[:, ARM_JOINTS["left"][1:], 1] += 0.7
    ann.states[:, ARM_JOINTS["left"][first_joint_index:]] = state
    room = run_scenario(ann).room
    assert room.has_joined(0) and room.get_join_hand(0) == "right"


def test_guard_with_one_untracked_arm_does_not_join():
    ann = make_body(5, LEFT_X, [*make_jabs(1.2), (2, "guard")]).infer_joints(joints=ARM_JOINTS["left"][1:])
    assert not run_scenario(ann).room.has_joined(0)


def test_hand_above_field_of_view_joins():
    assert run_scenario(make_player(3, LEFT_X).infer_joints(0.9, joints=ARM_JOINTS["right"][2:])).room.has_joined(0)


def test_arms_that_are_visible_only_when_lifted_can_join():
    ann = make_body(4, LEFT_X, sport="table-tennis").raise_hand(1.5, hold_s=9)
    for arm in ARM_JOINTS.values():
        is_below_view = ann.joints[:, arm[1:], 1] < ann.joints[:, arm[:1], 1] - 0.1
        ann.states[:, arm[1:]] = np.where(is_below_view, TrackingState.NOT_TRACKED, TrackingState.TRACKED)
    assert run_scenario(ann).room.has_joined(0)


def test_swapped_sides_do_not_change_join_hand():
    room = run_scenario(make_player(3, LEFT_X).swap_sides(1.2, 2.2)).room
    assert room.has_joined(0) and room.get_join_hand(0) == "right"


def test_hand_raised_before_first_frame_joins_when_lowered():
    assert run_scenario(make_body(4, LEFT_X).raise_hand(-1, hold_s=3)).room.has_joined(0)


def test_person_with_missing_joints_in_first_frame_can_join():
    ann = make_player(3, LEFT_X)
    ann.joints[0, [Joint.Head, *ARM_JOINTS["left"], *ARM_JOINTS["right"]]] = np.nan
    assert run_scenario(ann).room.has_joined(0)


@pytest.mark.parametrize(
    "add_gesture",
    [
        pytest.param(lambda body: body.raise_hand(1, hold_s=0.2), id="too brief"),
        pytest.param(lambda body: body.raise_hand(1).raise_hand(1, "left"), id="both hands"),
        pytest.param(lambda body: body.raise_hand(1).move_by(0, 4, x_m=2.5), id="while walking"),
    ],
)
def test_other_gestures_do_not_join(add_gesture):
    assert run_scenario(add_gesture(make_body(4, -1.2))).final_state.body_ids == (None, None)


def test_join_progress_increases_until_player_joins():
    room = Room(ScriptedSensor(make_sensor_frames(make_player(3, LEFT_X))))
    progress = []
    while not room.has_joined(0) and room.poll_frames(0):
        progress.extend(room.join_progress.values())
    assert progress == sorted(progress)
    assert progress[0] == 0 and progress[-1] > 0.9
    assert room.join_progress == {}


def test_four_bystanders_do_not_affect_outcome():
    def make_players():
        return make_player(12, LEFT_X, make_jabs(7, 9, 11)), make_player(12, RIGHT_X, [(8.2, "guard"), (10, "stance")])

    script = make_jabs(*range(1, 12))
    bystanders = (
        make_body(12, -2, script, z=3.3).move_by(5, 10, x_m=4),
        make_body(12, 0, script, z=3.9).sit_down().raise_hand(7),
        make_body(12, 1.8, script, scale=0.6).raise_hand(8),
        make_body(12, 0, script, z=1.5).drop_tracking(0, 6).raise_hand(8),
    )
    baseline = run_scenario(*make_players())
    assert baseline.list_actions().count((0, "punch_right")) == 3
    assert run_scenario(*make_players(), *bystanders).outcome == baseline.outcome


def test_single_enabled_slot_is_joined_from_either_side():
    first, second = make_player(6, RIGHT_X), make_body(6, LEFT_X).raise_hand(3)
    assert run_scenario(first, second, enabled_slots=[0]).final_state.body_ids == get_final_ids(first, None)


def test_player_in_disabled_slot_moves_to_free_slot():
    bo = make_player(3, RIGHT_X)
    room = run_scenario(bo).room
    room.enabled_slots = [0]
    assert room.find_player(*get_final_ids(bo)) == 0


def test_swap_slots_exchanges_players():
    ann, bo = make_body(3, LEFT_X).raise_hand(side="left"), make_player(3, RIGHT_X)
    room = run_scenario(ann, bo).room
    room.swap_slots()
    assert [room.find_player(body_id) for body_id in get_final_ids(ann, bo)] == [1, 0]
    assert room.get_join_hand(1) == "left"


def test_released_slot_is_assigned_to_next_raised_hand():
    new_player = make_body(7, 0, scale=0.7).raise_hand(4)
    frames = make_sensor_frames(make_player(7, LEFT_X), make_player(7, RIGHT_X), new_player)
    room = Room(ScriptedSensor(frames))
    for index in range(len(frames)):
        room.poll_frames(0)
        if index == 100:
            room.release_slot(0)
    assert room.find_player(*get_final_ids(new_player)) == 0
