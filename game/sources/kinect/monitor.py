"""Frame deduplication and fault detection for a Kinect device."""

from game.sources.images import SensorImage
from game.sources.kinect import messages
from game.sources.kinect.device import DeviceError, DeviceFrame, KinectDevice

STARTUP_TIMEOUT_S = 6.0  # A connected sensor takes a few seconds to become available.
FRAME_TIMEOUT_S = 0.5  # A shorter gap between frames is not reported.
REOPEN_TIMEOUT_S = 12.0  # An available sensor that delivers no frame for this long is reopened.


class DeviceMonitor:
    """Reads a device, drops repeated frames, and diagnoses missing ones.

    Args:
        device: An open device.
        now_s: Monotonic time at which it was opened.

    Attributes:
        problem: Why no frames are arriving, or None while they are.
        needs_reopening: Whether the device has been stalled or failing for `REOPEN_TIMEOUT_S`.
    """

    def __init__(self, device: KinectDevice, now_s: float) -> None:
        self.problem: str | None = messages.STARTING
        self.needs_reopening = False
        self._device = device
        self._opened_s = self._last_frame_s = self._stall_start_s = now_s
        self._last_timestamps_s: dict[str, float] = {}  # By stream name.

    def read_frames(self, now_s: float) -> list[DeviceFrame]:
        """Return the new frames at monotonic time `now_s`, and update `problem` and `needs_reopening`."""
        try:
            frames = [frame for frame in self._device.read_frames() if self._accept_frame(frame)]
            if frames:
                self.problem, self._last_frame_s, self._stall_start_s = None, now_s, now_s
            elif now_s - self._last_frame_s > FRAME_TIMEOUT_S:
                self.problem = self._diagnose_timeout(now_s)
        except DeviceError as error:
            frames = []
            if now_s - self._last_frame_s > FRAME_TIMEOUT_S:
                self.problem = messages.DEVICE_ERROR.format(cause=error)
        self.needs_reopening = now_s - self._stall_start_s > REOPEN_TIMEOUT_S
        return frames

    def _accept_frame(self, frame: DeviceFrame) -> bool:
        """Store the frame's timestamp, and return whether it differs from the previous one in its stream."""
        stream = frame.kind if isinstance(frame, SensorImage) else "bodies"
        last_timestamp_s = self._last_timestamps_s.get(stream)
        self._last_timestamps_s[stream] = frame.time_s
        # An earlier timestamp is new too, because the sensor's clock can reset on reconnection.
        return frame.time_s != last_timestamp_s

    def _diagnose_timeout(self, now_s: float) -> str:
        if self._device.is_available():
            is_starting = (
                self.problem not in (None, messages.NO_FRAMES) and now_s - self._stall_start_s < STARTUP_TIMEOUT_S
            )
            return messages.STARTING if is_starting else messages.NO_FRAMES
        self._stall_start_s = now_s  # The runtime detects reconnection itself, so reopening would not help.
        if self._last_timestamps_s:
            return messages.UNPLUGGED
        return messages.STARTING if now_s - self._opened_s < STARTUP_TIMEOUT_S else messages.NO_SENSOR
