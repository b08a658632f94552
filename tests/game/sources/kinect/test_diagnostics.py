import math
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from game.sources import diagnostics as generic_diagnostics
from game.sources.diagnostics import NO_PLAYERS, ONE_PLAYER, DiagnosticContext
from game.sources.kinect import diagnostics, messages
from game.sources.kinect.definition import KINECT
from game.sources.room import guidance
from recognizer.skeleton import RATE_HZ
from tests.game.sources.room.scenarios import (
    LEFT_X,
    LOWER_LEG_JOINTS,
    RIGHT_X,
    ScriptedSensor,
    make_body,
    make_sensor_frames,
    reset_timestamps,
)

DURATION_S = 4


def run_checks(items):
    sensor = ScriptedSensor(items)
    sensor.is_supported = True
    context = DiagnosticContext(KINECT.title, sleep=lambda duration_s: None, report_progress=lambda text: None)
    return list(KINECT.run_diagnostics(sensor, context))


def list_issues(items):
    return [(status, text) for status, _, text in run_checks(items) if status != "ok"]


def make_room_frames(*positions, floor=(0, 1, 0, 1)):
    lean_m = 0.05  # In the boxing stance, the torso is in front of the hips.
    bodies = [make_body(DURATION_S, x, z=z + lean_m) for x, z in positions or ((LEFT_X, 2.6), (RIGHT_X, 2.6))]
    return [frame._replace(floor=floor and np.array(floor)) for frame in make_sensor_frames(*bodies)]


def test_valid_setup_passes_with_bystander_behind_players():
    assert run_checks(make_room_frames((RIGHT_X, 2.6), (0, 4.4), (LEFT_X, 2.6))) == [
        ("ok", "Runtime", "The Kinect runtime and pykinect2 are installed."),
        ("ok", "Sensor", "The Kinect is sending skeletons."),
        ("ok", "Frame rate", "30 frames a second."),
        ("ok", "Mounting", "The sensor is 1.0 m up, level."),
        ("ok", "Play space", "Someone is 2.6 m away, 0.7 m to the left."),
        ("ok", "Play space", "Someone is 2.6 m away, 0.7 m to the right."),
    ]


@pytest.mark.parametrize(
    "problem", [messages.NO_SENSOR, messages.NO_FRAMES, messages.DEVICE_ERROR, messages.READER_STOPPED]
)
def test_sensor_problem_is_reported_when_no_frame_arrives(problem):
    assert list_issues([messages.STARTING, problem]) == [("fix", problem)]


def test_startup_timeout_is_reported_as_no_frames():
    assert list_issues([messages.STARTING]) == [("fix", messages.NO_FRAMES)]


def test_disconnection_gap_and_clock_reset_are_reported_as_dropout():
    frames = make_room_frames()
    for continuation in ([messages.UNPLUGGED], frames[70:], reset_timestamps(frames[50:])):
        assert list_issues(frames[:50] + continuation) == [("fix", diagnostics.DROPOUT)]


@pytest.mark.parametrize("restart_s", [11, 22])
def test_overheating_sensor_is_reported_as_dropout(restart_s):
    frames, clock = make_room_frames(), SimpleNamespace(now_s=0.0, frame_count=0)

    def advance_clock(duration_s):
        clock.now_s += duration_s

    def poll():
        indices, clock.frame_count = range(clock.frame_count, int(clock.now_s * RATE_HZ)), int(clock.now_s * RATE_HZ)
        return [
            frames[index % len(frames)]._replace(time_s=index / RATE_HZ)
            for index in indices
            if index / RATE_HZ % (restart_s + 2) < restart_s
        ]

    sensor = SimpleNamespace(is_supported=True, problem=None, poll=poll)
    results = list(KINECT.run_diagnostics(sensor, DiagnosticContext(KINECT.title, advance_clock, lambda text: None)))
    assert results[-1] == ("fix", "Sensor", diagnostics.DROPOUT)


@pytest.mark.parametrize("fault", ["clipped", "inferred"])
@pytest.mark.parametrize(
    ("is_seated", "expected_issue"), [(False, ("fix", diagnostics.HIDDEN_LEGS)), (True, ("note", diagnostics.SEATED))]
)
def test_hidden_legs_fail_only_for_standing_player(fault, is_seated, expected_issue):
    ann = make_body(DURATION_S, LEFT_X)
    if is_seated:
        ann.sit_down()
    if fault == "inferred":
        ann.infer_joints(joints=LOWER_LEG_JOINTS)
    frames = [
        frame._replace(bodies=(frame.bodies[0]._replace(is_clipped_at_bottom=fault == "clipped"),))
        for frame in make_sensor_frames(ann)
    ]
    assert list_issues(frames) == [expected_issue, ("note", ONE_PLAYER)]


def test_frame_rate_is_measured_from_sensor_timestamps():
    assert list_issues(make_room_frames()[::2]) == [("fix", f"Only 15 frames a second. {diagnostics.LOW_FRAME_RATE}")]


def test_mounting_is_measured_from_floor_plane():
    # When the sensor is tilted down, the floor normal leans towards it.
    floor = (0, math.cos(math.radians(25)), -math.sin(math.radians(25)), 2.1)
    advice = f"{diagnostics.HEIGHT_OUT_OF_RANGE} {diagnostics.TILT_OUT_OF_RANGE}"
    expected = f"The sensor is 2.1 m up, tilted 25 degrees down. {advice}"
    assert list_issues(make_room_frames(floor=floor)) == [("fix", expected)]
    assert list_issues(make_room_frames(floor=None)) == [("note", diagnostics.NO_FLOOR)]


def test_play_space_check_gives_position_advice():
    assert list_issues(make_room_frames((0.2, 1.4))) == [
        ("fix", f"Someone is 1.4 m away, 0.2 m to the right. {guidance.TOO_NEAR}."),
        ("note", ONE_PLAYER),
    ]
    issues = list_issues(make_room_frames((-0.3, 2.6), (0.3, 2.6)))
    assert [guidance.TOO_CLOSE in text for _, text in issues] == [True, True]
    assert list_issues([frame._replace(bodies=()) for frame in make_room_frames()]) == [("note", NO_PLAYERS)]


@pytest.mark.parametrize("module", [messages, diagnostics, generic_diagnostics, guidance])
def test_docs_explain_every_message(module):
    page = (Path(__file__).parents[4] / "docs/kinect.md").read_text(encoding="utf-8")
    texts = [value for name, value in vars(module).items() if name.isupper() and isinstance(value, str)]
    first_sentences = [text.format(cause="code").split(". ")[0].rstrip(".") for text in texts]
    assert first_sentences and [sentence for sentence in first_sentences if sentence not in page] == []
