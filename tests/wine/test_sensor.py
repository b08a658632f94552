"""Tests of the unmodified pykinect2 and comtypes, from the DLL to `Kinect.poll`."""

import numpy as np
import pytest
from numpy.testing import assert_equal

from game.sources.kinect import messages
from tests.game.sources.room.scenarios import make_body, make_sensor_frames
from tests.wine.conftest import to_windows_path
from tests.wine.fake_kinect import (
    BODY,
    COLOR,
    COLOR_DELAY_S,
    DEPTH,
    make_expected_color,
    make_expected_depth,
    quantize_timestamps,
    wait_until,
)

pytestmark = pytest.mark.wine
E_FAIL_MESSAGE = messages.DEVICE_ERROR.format(cause="0x80004005")


@pytest.fixture(scope="module")
def frames():
    """Six bodies with dropouts, clipping, every tracking state, non-finite coordinates and intermittent floor."""
    bodies = [
        make_body(5, x).drop_tracking(0.5 * x, 0.5 * x + 0.2).infer_joints(x / 2, joints=[6, 7]) for x in range(1, 7)
    ]
    bodies[0].joints[1, 3] = np.nan, np.inf, -np.inf
    bodies[1].states[:, 15] = 0
    frames = make_sensor_frames(*bodies)
    for index in range(0, len(frames), 3):
        clipped_bodies = tuple(body._replace(is_clipped_at_bottom=True) for body in frames[index].bodies)
        frames[index] = frames[index]._replace(bodies=clipped_bodies, floor=None)
    return quantize_timestamps(frames)


@pytest.mark.parametrize("version", ["3.11", "3.12", "3.13", "3.14"])
def test_frames_arrive_unchanged_and_close_releases_everything(start_game, sensor, frames, version):
    game = start_game(version)
    sensor.send_frames(frames)
    assert_equal(game.collect_items(game.poll_frames, len(frames)), frames)
    game.close()
    wait_until(lambda: sensor.state["open_sensor_count"] == 0)
    assert sensor.state["reader_counts"].tolist() == [0, 0, 0]
    assert sensor.state["live_body_count"] == sensor.state["over_release_count"] == 0


def test_direct_import_of_pykinect2_fails(wine):
    process = wine.start_python("3.11", "-c", "import pykinect2.PyKinectV2")
    assert b"AssertionError: 80" in process.communicate()[1]


def test_repeated_frames_are_delivered_once(start_game, sensor, frames):
    game = start_game()
    sensor.send_frames([frames[0], frames[0], frames[1], frames[1], frames[2]])
    assert_equal(game.collect_items(game.poll_frames, 3), frames[:3])


def test_no_frame_is_dropped_while_game_holds_gil(start_game, sensor, frames, tmp_path):
    game = start_game()
    sensor.wait_for_readers()
    game.hold_gil(to_windows_path(tmp_path / "sentinel"))
    sensor.send_frames(frames)
    (tmp_path / "sentinel").touch()
    game.receive_result()
    assert_equal(game.collect_items(game.poll_frames, len(frames)), frames)


def test_missing_runtime_is_reported(wine, start_game):
    backup_path = wine.runtime_path.rename(wine.runtime_path.with_suffix(".backup"))
    try:
        game = start_game()
        assert (game.is_supported(), game.get_problem(), game.poll_frames()) == (False, messages.NO_RUNTIME, ())
    finally:
        backup_path.rename(wine.runtime_path)


def test_frames_resume_after_late_connection_and_reconnection(start_game, sensor, frames):
    sensor.set_connected(False)
    game = start_game()
    assert game.get_problem() == messages.STARTING
    for problem in (messages.NO_SENSOR, messages.UNPLUGGED):
        game.wait_for_problem(problem)
        sensor.set_connected(True)
        sensor.send_frames(frames[:5])
        assert_equal(game.collect_items(game.poll_frames, 5), frames[:5])
        sensor.set_connected(False)


@pytest.mark.parametrize("call", ["GetAndRefreshBodyData", "GetJoints", "RelativeTime"])
def test_single_failed_call_drops_one_frame_without_leaks(start_game, sensor, frames, call):
    game = start_game()
    sensor.inject_fault(call)
    sensor.send_frames(frames[:5])
    assert_equal(game.collect_items(game.poll_frames, 4), frames[1:5])
    assert sensor.state["live_body_count"] == sensor.state["over_release_count"] == 0


@pytest.mark.parametrize("call", ["Open", "IsAvailable", "AcquireLatestFrame"])
def test_persistent_failure_is_reported_until_call_succeeds(start_game, sensor, frames, call):
    sensor.inject_fault(call, call_count=-1)
    game = start_game()
    game.wait_for_problem(E_FAIL_MESSAGE)
    sensor.clear_fault()
    sensor.send_frames(frames[:5])
    assert_equal(game.collect_items(game.poll_frames, 5), frames[:5])


@pytest.mark.parametrize(("fault", "problem"), [("crash", messages.READER_STOPPED), ("hang", messages.NO_FRAMES)])
def test_reader_is_restarted_after_driver_fault(start_game, sensor, frames, fault, problem):
    game = start_game()
    sensor.send_frames(frames[:5])
    sensor.inject_fault("AcquireLatestFrame", fault)
    game.wait_for_problem(problem)
    sensor.wait_for_readers(reader_count=2)  # The first reader was never released.
    sensor.send_frames(frames[5:10])
    assert_equal(game.collect_items(game.poll_frames, 10), frames[:10])


def test_sensor_is_closed_when_game_is_killed(start_game, sensor):
    game = start_game()
    sensor.wait_for_readers()
    game.process.kill()
    wait_until(lambda: sensor.state["open_sensor_count"] == 0)
    assert sensor.state["reader_counts"][BODY] == 0


def test_images_are_captured_only_on_request_and_share_body_clock(start_game, sensor, frames):
    game = start_game()
    sensor.send_frames(frames[:5])
    assert sensor.state["reader_counts"].tolist() == [1, 0, 0]
    game.set_image_capture(True)
    frame_numbers = sensor.send_frames(frames[5:10], streams=(BODY, COLOR, DEPTH))
    all_images = game.collect_items(game.poll_images, 10)
    for kind, delay_s, make_pixels in (
        ("colour", COLOR_DELAY_S, make_expected_color),
        ("depth", 0, make_expected_depth),
    ):
        images = [image for image in all_images if image.kind == kind]
        assert [image.time_s - delay_s for image in images] == pytest.approx([frame.time_s for frame in frames[5:10]])
        assert_equal([image.pixels for image in images], [make_pixels(number) for number in frame_numbers])
    game.set_image_capture(False)
    wait_until(lambda: sensor.state["reader_counts"].tolist() == [1, 0, 0])


def test_failed_image_reader_is_reported(start_game, sensor):
    game = start_game()
    sensor.wait_for_readers()
    sensor.inject_fault("Open", call_count=-1)
    game.set_image_capture(True)
    wait_until(lambda: game.get_image_problem() == E_FAIL_MESSAGE, interval_s=0.05)
