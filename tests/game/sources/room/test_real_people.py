"""Player tracking on corpus recordings, whose bone lengths and positions vary more than a puppet's."""

from itertools import permutations

import numpy as np
import pytest

from game.frames import Body, SensorFrame
from game.sources.room import Room
from recognizer.formats import read_clip, read_clips
from tests.game.sources.room.scenarios import (
    LEFT_X,
    ScriptedBody,
    ScriptedSensor,
    get_frame_index,
    make_sensor_frames,
    reset_timestamps,
)

JOINED_S, REACQUIRED_S, END_S = 4, 8, 12


@pytest.fixture(scope="module", params=["precog", "g3d-fighting", "g3d-tennis"])
def joint_sequences(request, corpus):
    clips, duration_s = read_clips(corpus / request.param)[::3], END_S - JOINED_S
    return [clip.joints[: get_frame_index(duration_s), 0] for clip in clips if clip.duration_s > duration_s - 2]


def prepend_join_gesture(joints):
    first_pose = np.repeat(joints[:1], get_frame_index(JOINED_S), axis=0)
    return ScriptedBody(np.concatenate([first_pose, joints]), LEFT_X).raise_hand()


def compute_assigned_mask(body):
    """Return whether `body` is assigned to slot 0 in each frame."""
    room = Room(ScriptedSensor(make_sensor_frames(body)), enabled_slots=[0])
    return np.array([np.isfinite(room.poll_frames(0)[0].joints[0]).any() for _ in body.ids])


def run_room(frames):
    room = Room(ScriptedSensor(frames), enabled_slots=[0])
    for _ in frames:
        room.poll_frames(0)
    return room


def test_sport_actions_do_not_trigger_join(joint_sequences):
    assert joint_sequences
    assert not any(compute_assigned_mask(ScriptedBody(joints, LEFT_X)).any() for joints in joint_sequences)


def test_player_stays_assigned_during_every_action(joint_sequences):
    masks = [compute_assigned_mask(prepend_join_gesture(joints)) for joints in joint_sequences]
    assert np.concatenate([mask[get_frame_index(JOINED_S) :] for mask in masks]).mean() > 0.999


def test_player_lost_during_play_is_reacquired_without_gesture(joint_sequences):
    for joints in joint_sequences:
        body = prepend_join_gesture(joints).drop_tracking(REACQUIRED_S - 0.3, REACQUIRED_S)
        assert compute_assigned_mask(body)[-1]


def test_no_other_person_gets_slot_after_absence_without_gesture(corpus):
    clips = {clip.subject: clip for clip in read_clips(corpus / "g3d-fighting")}
    poses = [np.repeat(clip.joints[:1, 0], get_frame_index(3), axis=0) for clip in clips.values()]
    arrivals = [make_sensor_frames(ScriptedBody(pose, LEFT_X)) for pose in poses]
    joins = [make_sensor_frames(ScriptedBody(pose, LEFT_X).raise_hand()) for pose in poses]
    absence = [frame._replace(bodies=()) for frame in joins[0]]
    assigned = []
    for player_index, stranger_index in permutations(range(len(poses)), 2):
        room = run_room(reset_timestamps([*joins[player_index], *absence, *arrivals[stranger_index]]))
        assert room.has_joined(0)
        assigned.append(room.is_present(0))
    assert (sum(assigned), len(assigned)) == (0, 90)


@pytest.mark.parametrize(
    ("name", "is_present"), [("prop_with_inferred_arms", False), ("rejoin_with_inferred_legs", True)]
)
def test_inferred_limbs_neither_join_nor_prevent_return(shared, name, is_present):
    clip = read_clip(shared / "cases" / "tracking" / f"{name}.npz")
    frames = [
        SensorFrame(time_s, (Body(1, joints, states),) if np.isfinite(joints).any() else ())
        for time_s, joints, states in zip(clip.time_s, clip.joints[:, 0], clip.states[:, 0], strict=True)
    ]
    room = run_room(frames)
    assert (room.has_joined(0), room.is_present(0)) == (is_present, is_present)
