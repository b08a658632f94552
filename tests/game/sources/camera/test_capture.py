import sys
from types import SimpleNamespace

import numpy as np
import pytest

pytest.importorskip("cv2")

from game.sources.camera import capture, devices, messages
from game.sources.camera.capture import CapturedImage, ImageCapture
from game.sources.camera.protocol import CameraDevice, DeviceList
from game.sources.camera.quality import QualityMonitor

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="simulates Linux's device permissions")

WEBCAM = CameraDevice(2, "Webcam")


@pytest.fixture
def system(monkeypatch):
    """Simulated hardware: `read_image` is the open camera's `read`, which by default delivers nothing."""
    state = SimpleNamespace(devices=(WEBCAM,), is_permitted=True, read_image=lambda: None, opened=[], released=[])

    def open_device(index):
        state.opened.append(index)
        return SimpleNamespace(read=lambda: (None, state.read_image()), release=lambda: state.released.append(index))

    monkeypatch.setattr(devices, "open_device", open_device)
    monkeypatch.setattr(devices, "list_devices", lambda: state.devices)
    monkeypatch.setattr(devices, "os", SimpleNamespace(access=lambda *_: state.is_permitted, R_OK=4, W_OK=2))
    return state


@pytest.mark.parametrize(
    ("index", "changes", "expected_problem"),
    [
        (None, {"devices": ()}, messages.NO_CAMERA),
        (5, {}, "Camera 5 is not connected. Plug it in, or choose another: 2 (Webcam)."),
        (2, {}, messages.BUSY),
        (None, {"is_permitted": False}, messages.DENIED_LINUX),
    ],
)
def test_each_failure_to_open_has_its_own_message(system, index, changes, expected_problem):
    vars(system).update(changes)
    image_capture = ImageCapture(index, lambda device_list: None)
    image_capture.capture_until_failure()
    assert image_capture.take_latest() == expected_problem
    assert system.released == system.opened


def test_only_newest_image_is_kept_until_camera_is_unplugged(system):
    device_lists, taken, levels = [], [], iter(range(5))
    image_capture = ImageCapture(None, device_lists.append)

    def read_image():
        if (level := next(levels, None)) is not None:
            return np.full((2, 2, 3), level, np.uint8)
        taken.append(image_capture.take_latest())
        system.devices = ()
        return None

    system.read_image = read_image
    image_capture.capture_until_failure()
    assert (taken[0].sequence_number, taken[0].image.max()) == (5, 4)
    assert image_capture.take_latest() == messages.UNPLUGGED
    assert device_lists == [DeviceList((WEBCAM,), 2)]


def test_slow_opening_is_reported_while_driver_blocks(system, monkeypatch):
    monkeypatch.setattr(capture, "SLOW_OPENING_S", 0.01)
    image_capture, problems = ImageCapture(2, lambda device_list: None), []
    system.read_image = lambda: problems.append(image_capture.take_latest())
    image_capture.capture_until_failure()
    assert problems == [messages.SLOW_OPENING]


def test_damaged_video_is_named(tmp_path):
    (tmp_path / "bad.mp4").write_bytes(b"text")
    image_capture = ImageCapture(tmp_path / "bad.mp4", lambda device_list: None)
    image_capture.capture_until_failure()
    assert image_capture.take_latest().startswith("bad.mp4: is damaged")


@pytest.mark.parametrize(
    ("level", "camera_hz", "stride", "is_device", "expected_warning"),
    [
        (120, 30, 1, True, None),
        (30, 30, 1, True, messages.DIM_LIGHT),
        (120, 15, 1, True, messages.SLOW_CAMERA),
        (120, 15, 1, False, None),
        (120, 30, 3, True, messages.SLOW_COMPUTER),
        (120, 60, 2, True, None),
    ],
)
def test_quality_warning_names_its_cause(level, camera_hz, stride, is_device, expected_warning):
    monitor, image = QualityMonitor(is_device), np.full((64, 64, 3), level, np.uint8)
    image[:, :40] = 5  # a dark wall is not dim light
    for number in range(0, 5 * camera_hz, stride):
        time_s = number / camera_hz
        monitor.observe_image(CapturedImage(time_s, time_s, number, image))
    assert monitor.warning == expected_warning
