"""`Room` on camera frames: landmarks projected from a puppet, cropped to the image, and lifted."""

import numpy as np
import pytest

from game.frames import Body, FieldOfView, SensorFrame
from game.sources.puppets.script import perform_script
from game.sources.room import Room, guidance
from game.sports import get_sport
from recognizer.camera.lifting import PoseLifter, compute_intrinsics, project_joints
from recognizer.skeleton import RATE_HZ, Joint
from tests.game.sources.room.scenarios import ScriptedSensor

IMAGE_SIZE = (1280, 720)
FRAME_COUNT = 45


class SelectiveScriptedSensor(ScriptedSensor):
    def set_players(self, body_ids, is_seeking_players):
        self.players = body_ids, is_seeking_players


def film_people(*positions, first_id=1, start_s=0.0):
    """Return frames of one person at each `(x, z)`, with the lens at the height of their shoulders."""
    joints = perform_script(get_sport("boxing").motions_file, [], FRAME_COUNT / RATE_HZ)
    time_s = start_s + np.arange(FRAME_COUNT) / RATE_HZ
    people = []
    for x, z in positions:
        pixels = project_joints(joints - joints[0, Joint.SpineShoulder] + (x, 0, z), IMAGE_SIZE)
        pixels[((pixels < 0) | (pixels > IMAGE_SIZE)).any(axis=-1)] = np.nan
        people.append(PoseLifter(IMAGE_SIZE).lift_block(time_s, pixels))
    center_x, center_y, focal_length = compute_intrinsics(IMAGE_SIZE)
    return [
        SensorFrame(
            time_s[index],
            tuple(Body(key, joints[index], states[index]) for key, (joints, states) in enumerate(people, first_id)),
            camera_view=FieldOfView(center_x / focal_length, center_y / focal_length),
        )
        for index in range(FRAME_COUNT)
    ]


def poll_room(room, frame_count):
    for _ in range(frame_count):
        room.poll_frames(1 / RATE_HZ)


@pytest.mark.parametrize(
    ("positions", "expected_advice"),
    [
        ([(0.0, 0.8)], None),
        ([(-0.7, 2.0), (0.7, 2.0)], None),
        ([(-0.4, 2.0), (0.4, 2.0)], guidance.TOO_CLOSE),
        ([(1.25, 2.0)], guidance.MOVE_LEFT),
        ([(0.0, 6.0)], guidance.TOO_FAR),
    ],
    ids=["desk", "side by side", "too close", "at the edge", "too far"],
)
def test_advice_uses_camera_limits(positions, expected_advice):
    room = Room(ScriptedSensor(film_people(*positions)))
    poll_room(room, 10)
    assert room.get_body_advice(1) == expected_advice
    slots = [room.join_nearest_person() for _ in positions]
    poll_room(room, 30)
    assert room.join_nearest_person() is None
    assert [(room.is_present(slot), room.get_advice(slot)) for slot in slots] == [(True, expected_advice)] * len(slots)


def test_nearest_person_joins_and_sensor_learns_players():
    sensor = SelectiveScriptedSensor(film_people((-0.8, 3.0), (0.6, 2.0)))
    room = Room(sensor, enabled_slots=[0])
    poll_room(room, 10)
    assert sensor.players == (frozenset(), True)
    assert (room.join_nearest_person(), room.find_player(2)) == (0, 0)
    poll_room(room, 1)
    assert sensor.players == ({2}, False)


def test_player_is_reacquired_whatever_size_the_new_track_has():
    later_frames = film_people((0.0, 2.0), first_id=2, start_s=2.2)
    for frame in later_frames:
        frame.bodies[0].joints[:, 1] *= 1.2
    room = Room(ScriptedSensor(film_people((0.0, 2.0)) + later_frames))
    poll_room(room, FRAME_COUNT)
    slot = room.join_nearest_person()
    poll_room(room, FRAME_COUNT)
    assert room.find_player(2) == slot is not None
