"""The camera's implementation of `Sensor` and `ImageSource`."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from game.frames import SensorFrame
from game.sources.camera import messages
from game.sources.camera.model_store import get_model_directory, has_pose_runtime
from game.sources.camera.protocol import CameraDevice, CameraFrame, CameraSource, WorkerOptions
from game.sources.camera.supervisor import WorkerSupervisor
from game.sources.images import SensorImage
from recognizer.errors import InputError
from recognizer.skeleton import FloatArray, IntArray


class CameraPreview(NamedTuple):
    """The latest image as a mirror would show it.

    Attributes:
        time_s: The time of its `SensorFrame`.
        image: Contiguous RGB uint8 `[height, width, 3]`, at most 640 pixels on a side.
        landmarks: Each body's joints `[25, 2]` by `Body.id`, as fractions of the width and height; NaN where missing.
    """

    time_s: float
    image: IntArray
    landmarks: dict[int, FloatArray]


class CameraSensor:
    """A `Sensor` and `ImageSource` that opens nothing until `open_source`, never blocks, and reconnects by itself.

    Attributes:
        is_supported: Whether LiteRT and OpenCV are installed. If not, `problem` is permanent.
        source: The argument of the latest `open_source`.
        polled_frames: The results behind the latest `poll`, with their arrival times.
    """

    image_problem = None  # images arrive with the bodies, so they fail only together

    def __init__(self) -> None:
        self.is_supported = has_pose_runtime()
        self.source: CameraSource = None
        self.polled_frames: list[CameraFrame] = []
        self._options = WorkerOptions()
        self._supervisor: WorkerSupervisor | None = None

    @property
    def is_open(self) -> bool:
        """Whether the camera is in use or is being opened."""
        return self._supervisor is not None

    @property
    def problem(self) -> str | None:
        if self._supervisor:
            return self._supervisor.problem
        return messages.CAMERA_OFF if self.is_supported else messages.NO_RUNTIME

    @property
    def warning(self) -> str | None:
        """What degrades the tracking while frames arrive, such as dim light, worded for players."""
        frame = self._get_latest_frame()
        return frame.warning if frame else None

    @property
    def devices(self) -> tuple[CameraDevice, ...]:
        """The connected cameras. Empty while closed or starting, and for a video."""
        device_list = self._supervisor.device_list if self._supervisor else None
        return device_list.devices if device_list else ()

    @property
    def device_index(self) -> int | None:
        """The index of the camera in use. None while closed or starting, and for a video."""
        device_list = self._supervisor.device_list if self._supervisor else None
        return device_list.selected_index if device_list else None

    @property
    def is_mirrored(self) -> bool:
        """Whether the source delivers mirrored images, which are then flipped before tracking."""
        return self._options.is_mirrored

    @is_mirrored.setter
    def is_mirrored(self, is_mirrored: bool) -> None:
        self._update_options(is_mirrored=is_mirrored)

    @property
    def is_previewing(self) -> bool:
        """Whether `get_preview` and `devices` are kept current."""
        return self._options.is_previewing

    @is_previewing.setter
    def is_previewing(self, is_enabled: bool) -> None:
        self._update_options(is_previewing=is_enabled)

    @property
    def is_capturing_images(self) -> bool:
        """Whether `poll_images` returns images. Setting it requires the camera's own opt-in."""
        return self._options.is_capturing_images

    @is_capturing_images.setter
    def is_capturing_images(self, is_enabled: bool) -> None:
        self._update_options(is_capturing_images=is_enabled)
        if not is_enabled:
            self.poll_images()

    def open_source(self, source: CameraSource = None) -> None:
        """Start reading `source` in place of any other. For a device, the caller must have the user's agreement."""
        self.close_source()
        self.source = source
        if self.is_supported:
            self._supervisor = WorkerSupervisor(source, get_model_directory(), self._options)

    def close_source(self) -> None:
        """Release the camera without waiting. It can be opened again."""
        if self._supervisor:
            self._supervisor.request_stop()
            self._supervisor = None

    def set_players(self, body_ids: frozenset[int], is_seeking_players: bool) -> None:
        """Implement `SelectiveSensor`."""
        self._update_options(player_ids=body_ids, is_seeking_players=is_seeking_players)

    def get_preview(self) -> CameraPreview | None:
        """Return the latest image with its landmarks, or None unless `is_previewing` and frames are arriving."""
        frame = self._get_latest_frame()
        if not self.is_previewing or frame is None or frame.image is None:
            return None
        landmarks = {body_id: points * (-1, 1) + (1, 0) for body_id, points in frame.landmarks.items()}
        return CameraPreview(frame.sensor_frame.time_s, np.ascontiguousarray(frame.image[:, ::-1]), landmarks)

    def poll(self) -> Sequence[SensorFrame]:
        self.polled_frames = self._supervisor.drain_frames() if self._supervisor else []
        return [frame.sensor_frame for frame in self.polled_frames]

    def poll_images(self) -> Sequence[SensorImage]:
        """Return the unmirrored images captured since the last call, limited to the latest 0.5 s."""
        return self._supervisor.drain_images() if self._supervisor else ()

    def close(self) -> None:
        if self._supervisor:
            self._supervisor.close()
            self._supervisor = None

    def _get_latest_frame(self) -> CameraFrame | None:
        return self._supervisor.latest_frame if self._supervisor and not self.problem else None

    def _update_options(self, **changes: Any) -> None:
        self._options = self._options._replace(**changes)
        if self._supervisor:
            self._supervisor.options = self._options


def parse_camera_source(text: str) -> int | Path:
    """Convert the value of `--camera` to a device index, or to the path of a video file or FIFO.

    Raises:
        InputError: If it is neither.
    """
    if match := re.fullmatch(r"(?:/dev/video)?([0-9]{1,3})", text):
        return int(match[1])
    path = Path(text)
    if not (path.is_file() or path.is_fifo()):
        raise InputError(f"--camera is {text!r}, expected a camera's index, such as 0, or an existing video file.")
    return path
