"""End-to-end tests of a two-player boxing match, from the DLL to the score and the recording."""

import json

import numpy as np
import pytest
from typer.testing import CliRunner

from game.cli import app
from game.sources.kinect import messages
from game.sports import get_sport
from recognizer.formats.recording.images import read_images
from recognizer.formats.recording.reader import read_recording
from tests.game.sources.room.scenarios import (
    LEFT_X,
    RIGHT_X,
    ScenarioRun,
    get_frame_slice,
    make_body,
    make_jabs,
    make_player,
    make_sensor_frames,
    reset_timestamps,
)
from tests.wine.conftest import to_windows_path
from tests.wine.fake_kinect import (
    BODY,
    COLOR,
    DEPTH,
    make_expected_color,
    make_expected_depth,
    quantize_timestamps,
    wait_until,
)

pytestmark = pytest.mark.wine
SHORT_TUNING = get_sport("boxing").decode_tuning({"rounds": {"count": 2, "length_s": 10.0}})


@pytest.fixture
def start_match(start_game, sensor, tmp_path):
    def start_recorded_match(version="3.11", record_images=False):
        sensor.set_connected(False)  # Compilation outlasts the timeout after which an idle sensor is reopened.
        game = start_game(version)
        game.start_match(SHORT_TUNING, to_windows_path(tmp_path / "live.match"), record_images)
        sensor.set_connected(True)
        return game

    return start_recorded_match


def list_events(detections):
    return (
        [(segment.player, segment.action, segment.start_s, segment.end_s) for segment in detections.segments],
        [(interaction.player, interaction.name, interaction.time_s) for interaction in detections.interactions],
    )


@pytest.mark.parametrize("version", ["3.11", "3.14"])
def test_match_with_reconnection_equals_direct_replay(start_match, sensor, tmp_path, version):
    duration_s, disconnect_s, reconnect_s = 42, 10, 14
    ann = make_player(duration_s, LEFT_X, make_jabs(*np.arange(6.5, duration_s, 1.1)))
    bo = make_player(duration_s, RIGHT_X, [(8, "guard"), (18, "stance"), *make_jabs(29, 33)], scale=0.9)
    bystander = make_body(duration_s, -2, make_jabs(7, 17), z=3.8).move_by(5, 20, x_m=4)
    frames = make_sensor_frames(*(body.drop_tracking(disconnect_s, reconnect_s + 0.5) for body in (ann, bo, bystander)))
    frames_before = quantize_timestamps(frames[get_frame_slice(0, disconnect_s)])
    frames_after = quantize_timestamps(reset_timestamps(frames[get_frame_slice(reconnect_s)]))
    expected_match = ScenarioRun([*frames_before, *frames_after], tuning=SHORT_TUNING).match

    game = start_match(version)
    sensor.send_frames(frames_before)
    sensor.set_connected(False)
    game.advance_to_frame(frames_before[-1])
    game.wait_for_problem(messages.UNPLUGGED)
    assert game.advance_match() == frames_before[-1].time_s
    sensor.set_connected(True)
    sensor.send_frames(frames_after)
    game.advance_to_frame(expected_match.frame)
    summary, detections = game.finish_match()

    assert expected_match.sport.finished and summary["winner"] == 0
    assert summary["counts"]["attack"] > 5 and summary["counts"]["block"] > 2
    assert summary == expected_match.get_summary()
    assert list_events(detections) == list_events(expected_match.findings)
    result = CliRunner().invoke(app, ["replay", str(tmp_path / "live.match"), "--headless"])
    assert (result.exit_code, json.loads(result.stdout)) == (0, summary)


def test_recorded_images_are_aligned_with_their_body_frames(start_match, sensor, tmp_path):
    frames = quantize_timestamps(make_sensor_frames(make_player(3, LEFT_X), make_player(3, RIGHT_X)))
    game = start_match(record_images=True)
    frame_numbers = []
    for frame in frames:
        frame_numbers += sensor.send_frames([frame], streams=(BODY, COLOR, DEPTH))
        wait_until(lambda: game.count_buffered_images() == 2)
        game.advance_to_frame(frame)
    game.finish_match()
    wait_until(lambda: sensor.state["reader_counts"].tolist() == [1, 0, 0])

    stored_keys = set()
    for index, kind, pixels in read_images(read_recording(tmp_path / "live.match")):
        stored_keys.add((index, kind))
        if kind == "depth":
            np.testing.assert_array_equal(pixels, make_expected_depth(frame_numbers[index]))
        else:  # JPEG is lossy.
            assert np.abs(pixels.astype(int) - make_expected_color(frame_numbers[index])).mean() < 2
            assert pixels[..., 0].mean() == pytest.approx(frame_numbers[index], abs=0.5)
    # Earlier images can be dropped on a slow disk, and none is stored until both players have joined.
    assert stored_keys >= {(index, kind) for index in range(len(frames))[-5:] for kind in ("colour", "depth")}
