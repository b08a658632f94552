"""The values that the game and the camera's worker subprocess exchange. A problem is sent as a plain string."""

from pathlib import Path
from typing import NamedTuple, TypeAlias

from game.frames import SensorFrame
from recognizer.skeleton import FloatArray, IntArray

CameraSource: TypeAlias = int | Path | None  # a device index, a video file or FIFO, or None for the first device


class CameraDevice(NamedTuple):
    """A connected camera: its `device_index`, as `--camera` takes it, and its product `name`."""

    device_index: int
    name: str


class DeviceList(NamedTuple):
    """The connected `devices`, and the `selected_index` that the worker uses."""

    devices: tuple[CameraDevice, ...]
    selected_index: int


class WorkerOptions(NamedTuple):
    """What the game can change while the worker runs.

    Attributes:
        is_mirrored: Whether the source delivers mirrored images, which the worker then flips.
        is_previewing: Whether to send images, and to keep the device list current.
        is_capturing_images: Whether to send images for a recording.
        player_ids: See `PoseTracker`.
        is_seeking_players: See `PoseTracker`.
    """

    is_mirrored: bool = False
    is_previewing: bool = False
    is_capturing_images: bool = False
    player_ids: frozenset[int] = frozenset()
    is_seeking_players: bool = True


class CameraFrame(NamedTuple):
    """The result for one image.

    Attributes:
        sensor_frame: The lifted bodies.
        landmarks: Each body's joints `[25, 2]` by id, as fractions of the unmirrored image's width and height.
        image: The unmirrored image, reduced, as RGB uint8 `[height, width, 3]`; None unless an option requests it.
        arrival_s: `time.perf_counter()` when the source delivered the image. That clock is shared by all processes.
        warning: What degrades the tracking, worded for players, or None.
    """

    sensor_frame: SensorFrame
    landmarks: dict[int, FloatArray]
    image: IntArray | None
    arrival_s: float
    warning: str | None
