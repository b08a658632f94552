"""End-to-end tests of `counterpunch doctor` on Windows Python."""

from itertools import count

import pytest

from game.sources.kinect import messages
from recognizer.skeleton import RATE_HZ
from tests.game.sources.room.scenarios import LEFT_X, RIGHT_X, make_body, make_sensor_frames
from tests.wine.conftest import REPOSITORY_DIRECTORY, to_windows_path
from tests.wine.fake_kinect import wait_until

pytestmark = pytest.mark.wine


def start_doctor(wine):
    return wine.start_python("3.13", to_windows_path(REPOSITORY_DIRECTORY / "main.py"), "doctor")


def read_report(process):
    """Return the status and text of each of the Kinect's results."""
    lines = process.communicate()[0].decode().splitlines()
    return [line.split(maxsplit=1) for line in lines[lines.index("Kinect") + 1 : lines.index("Camera")]]


def test_doctor_passes_with_valid_setup(wine, sensor):
    frames = make_sensor_frames(make_body(1, LEFT_X), make_body(1, RIGHT_X))
    process = start_doctor(wine)
    sensor.wait_for_readers()
    for index in count():
        sensor.publish_frame(frames[index % len(frames)]._replace(time_s=index / RATE_HZ))
        wait_until(lambda: sensor.is_frame_consumed() or not sensor.state["open_sensor_count"], interval_s=1 / RATE_HZ)
        if not sensor.state["open_sensor_count"]:
            break
    statuses, texts = zip(*read_report(process), strict=True)
    assert statuses == ("ok",) * 6
    assert "30 frames a second" in texts[2]
    assert process.returncode == 0


def test_doctor_fails_with_advice_when_no_sensor_is_connected(wine, sensor):
    sensor.set_connected(False)
    process = start_doctor(wine)
    status, text = read_report(process)[-1]
    assert status == "fix" and text.endswith(messages.NO_SENSOR)
    assert process.returncode == 1
