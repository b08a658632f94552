import sys
import time
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from game.cli import app
from game.commands import doctor
from game.settings import SettingsFile
from game.sources.camera import messages as camera_messages
from game.sources.camera.diagnostics import NOT_ALLOWED
from game.sources.camera.sensor import CameraSensor
from game.sources.diagnostics import SAMPLING_PROMPT
from game.sources.kinect import messages
from game.sources.sensors import SensorDefinition, register_sensor, unregister_sensor
from tests.game.sources.room.scenarios import LEFT_X, RIGHT_X, ScriptedSensor, make_body, make_sensor_frames

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="a Kinect could be connected")

KINECT_REPORT = f"Runtime     {messages.UNSUPPORTED_PLATFORM}"
CAMERA_LINES = ["Camera", f"note  Sensor      {NOT_ALLOWED}"]


@pytest.fixture
def minimal_sensor(monkeypatch):
    """A second registered sensor that has only `problem`, `poll` and `close`."""
    monkeypatch.setattr(doctor, "time", SimpleNamespace(sleep=lambda duration_s: None))
    sensor = ScriptedSensor([])
    register_sensor(SensorDefinition("minimal", "Tracker", lambda: sensor))
    yield sensor
    unregister_sensor("minimal")


@pytest.fixture(scope="module")
def frames():
    return make_sensor_frames(make_body(6, LEFT_X, z=2.65), make_body(6, RIGHT_X, z=2.65))


def test_doctor_fails_on_unsupported_platform():
    result = CliRunner().invoke(app, ["doctor"])
    assert (result.exit_code, result.stdout.splitlines()) == (1, ["Kinect", f"fix   {KINECT_REPORT}", *CAMERA_LINES])


def test_doctor_reports_every_sensor_and_passes_if_one_works(minimal_sensor, frames):
    minimal_sensor.pending_items.extend(frames)
    result = CliRunner().invoke(app, ["doctor"])
    assert result.stdout.splitlines() == [
        "Kinect",
        f"note  {KINECT_REPORT}",
        *CAMERA_LINES,
        "Tracker",
        "ok    Sensor      The Tracker is sending skeletons.",
        "ok    Frame rate  30 frames a second.",
        "ok    Play space  Someone is 2.6 m away, 0.7 m to the left.",
        "ok    Play space  Someone is 2.6 m away, 0.7 m to the right.",
    ]
    assert result.stderr.splitlines() == ["Looking for the Tracker...", f"{SAMPLING_PROMPT} Watching for 10 seconds..."]
    assert result.exit_code == 0
    assert not minimal_sensor.pending_items  # `close` discards the remaining frames.


@pytest.mark.parametrize(
    ("select_items", "expected_line"),
    [
        (lambda frames: [], "Sensor      The Tracker sends nothing. Check its connection."),
        (lambda frames: ["Switch it on."], "Sensor      Switch it on."),
        (lambda frames: frames[:30] + frames[60:], "Sensor      The Tracker keeps dropping out. Check its connection."),
        (
            lambda frames: frames[::2],
            "Frame rate  Only 15 frames a second. Close other programs, and plug a laptop in.",
        ),
    ],
    ids=["no frames", "sensor problem", "dropout", "low frame rate"],
)
def test_doctor_fails_if_every_sensor_fails(minimal_sensor, frames, select_items, expected_line):
    minimal_sensor.pending_items.extend(select_items(frames))
    result = CliRunner().invoke(app, ["doctor"])
    assert f"fix   {expected_line}" in result.stdout.splitlines()
    assert result.exit_code == 1


@pytest.mark.parametrize(("is_allowed", "expected_sources"), [(None, []), (False, []), (True, [3])])
def test_doctor_opens_camera_only_after_consent(pose_models, monkeypatch, is_allowed, expected_sources):
    sources = []
    monkeypatch.setattr(CameraSensor, "open_source", lambda camera, source: sources.append(source))
    SettingsFile().update_settings(camera_allowed=is_allowed, camera_index=3)
    assert CliRunner().invoke(app, ["doctor"]).exit_code == 1
    assert sources == expected_sources


def test_doctor_says_how_to_get_pose_models(monkeypatch):
    monkeypatch.delenv("COUNTERPUNCH_POSE_MODELS", raising=False)
    result = CliRunner().invoke(app, ["doctor", "--camera", __file__])
    assert (result.exit_code, result.stdout) == (1, f"fix   Models      {camera_messages.NO_MODELS}\n")


def test_doctor_checks_light_and_framing_of_video(pose_models, shared, tmp_path, monkeypatch):
    from tests.game.sources.camera.videos import read_images, write_video

    monkeypatch.setattr(doctor, "time", SimpleNamespace(sleep=lambda duration_s: time.sleep(duration_s * 0.4)))
    images = read_images(shared / "camera" / "punches" / "acm_orthodox_jab.mp4")
    path = write_video(tmp_path / "dim.avi", [image // 5 for image in images])
    lines = CliRunner().invoke(app, ["doctor", "--camera", str(path)]).stdout.splitlines()
    assert f"fix   Light       {camera_messages.DIM_LIGHT}" in lines
    assert [line[6:16].strip() for line in lines[:5]] == ["Models", "Sensor", "Frame rate", "Light", "Framing"]
