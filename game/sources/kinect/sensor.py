"""The Kinect's implementation of `Sensor` and `ImageSource`."""

import ctypes
import sys
from collections.abc import Sequence
from importlib.util import find_spec

from game.frames import SensorFrame
from game.sources.images import SensorImage
from game.sources.kinect import messages
from game.sources.kinect.supervisor import ReaderSupervisor, start_reader


class Kinect:
    """A `Sensor` and `ImageSource` that never raises or blocks on a poll, and reconnects automatically."""

    def __init__(self) -> None:
        self._setup_problem = _find_setup_problem()
        self._body_reader: ReaderSupervisor[SensorFrame] | None = start_reader("bodies") if self.is_supported else None
        self._image_reader: ReaderSupervisor[SensorImage] | None = None

    @property
    def is_supported(self) -> bool:
        """Whether the platform, pykinect2 and the runtime are all present. If not, `problem` is permanent."""
        return self._setup_problem is None

    @property
    def problem(self) -> str | None:
        return self._body_reader.problem if self._body_reader else self._setup_problem

    @property
    def is_capturing_images(self) -> bool:
        """Whether color and depth are being read. They use a separate subprocess, so they never delay body frames."""
        return self._image_reader is not None

    @is_capturing_images.setter
    def is_capturing_images(self, is_enabled: bool) -> None:
        if is_enabled and self.is_supported and not self._image_reader:
            self._image_reader = start_reader("images")
        elif not is_enabled and self._image_reader:
            self._image_reader.request_stop()
            self._image_reader = None

    @property
    def image_problem(self) -> str | None:
        problem = self._image_reader.problem if self._image_reader else None
        return None if problem == messages.STARTING else problem

    def poll(self) -> Sequence[SensorFrame]:
        return self._body_reader.drain_frames() if self._body_reader else ()

    def poll_images(self) -> Sequence[SensorImage]:
        """Return the images captured since the last call, limited to the latest 0.5 s."""
        return self._image_reader.drain_frames() if self._image_reader else ()

    def close(self) -> None:
        self.is_capturing_images = False
        if self._body_reader:
            self._body_reader.close()


def _find_setup_problem() -> str | None:
    if sys.platform != "win32":
        return messages.UNSUPPORTED_PLATFORM
    if find_spec("pykinect2") is None:
        return messages.NO_PACKAGE
    try:
        ctypes.WinDLL("Kinect20")
    except OSError:
        return messages.NO_RUNTIME
    return None
