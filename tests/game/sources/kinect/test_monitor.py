import numpy as np
import pytest

from game.frames import SensorFrame
from game.sources.images import SensorImage
from game.sources.kinect import messages
from game.sources.kinect.device import DeviceError
from game.sources.kinect.monitor import FRAME_TIMEOUT_S, REOPEN_TIMEOUT_S, STARTUP_TIMEOUT_S, DeviceMonitor


class StubDevice:
    """A scriptable `KinectDevice` with its own monitor and clock."""

    def __init__(self, is_connected=True):
        self.is_connected, self.is_failing = is_connected, False
        self._frames, self._now_s = [], 0.0
        self.monitor = DeviceMonitor(self, self._now_s)

    def is_available(self):
        return self.is_connected

    def read_frames(self):
        if self.is_failing:
            raise DeviceError("0x80004005")
        return self._frames

    def deliver_frames(self, *frames):
        """Offer images or body frame timestamps to the monitor, and return the timestamps that it accepts."""
        self._frames = [SensorFrame(frame, ()) if isinstance(frame, float) else frame for frame in frames]
        return [frame.time_s for frame in self.monitor.read_frames(self._now_s)]

    def advance_time(self, duration_s, *frames):
        """Deliver `frames` every 0.1 s for `duration_s`, and return the monitor's problem."""
        for _ in range(round(duration_s * 10)):
            self._now_s += 0.1
            self.deliver_frames(*frames)
        return self.monitor.problem


def test_monitor_drops_repeated_frames_and_accepts_clock_reset():
    device = StubDevice()
    assert [device.deliver_frames(time_s) for time_s in (5.0, 5.0, 5.1, 0.0, 0.0)] == [[5.0], [], [5.1], [0.0], []]


def test_monitor_deduplicates_color_and_depth_separately():
    images = [SensorImage(1.0, kind, np.zeros((1, 1))) for kind in ("colour", "depth")]
    device = StubDevice()
    assert (device.deliver_frames(*images), device.deliver_frames(*images)) == ([1.0, 1.0], [])


@pytest.mark.parametrize(("is_connected", "problem"), [(False, messages.NO_SENSOR), (True, messages.NO_FRAMES)])
def test_monitor_reports_starting_until_startup_timeout(is_connected, problem):
    device = StubDevice(is_connected)
    assert device.advance_time(STARTUP_TIMEOUT_S - 1) == messages.STARTING
    assert device.advance_time(2) == problem


def test_monitor_waits_indefinitely_for_reconnection():
    device = StubDevice()
    device.deliver_frames(1.0)
    device.is_connected = False
    assert device.advance_time(FRAME_TIMEOUT_S - 0.1) is None
    assert device.advance_time(3 * REOPEN_TIMEOUT_S) == messages.UNPLUGGED
    assert not device.monitor.needs_reopening
    device.is_connected = True
    assert device.advance_time(1) == messages.STARTING
    assert device.advance_time(0.1, 0.0) is None


def test_monitor_requests_reopening_when_device_only_repeats_one_frame():
    device = StubDevice()
    assert device.advance_time(1, 1.0) == messages.NO_FRAMES
    assert not device.monitor.needs_reopening
    device.advance_time(REOPEN_TIMEOUT_S, 1.0)
    assert device.monitor.needs_reopening


def test_monitor_reports_error_code_only_after_frame_timeout():
    device = StubDevice()
    device.deliver_frames(1.0)
    device.is_failing = True
    assert device.advance_time(FRAME_TIMEOUT_S - 0.1) is None
    assert device.advance_time(1) == messages.DEVICE_ERROR.format(cause="0x80004005")
    device.is_failing = False
    assert device.advance_time(0.1, 2.0) is None
