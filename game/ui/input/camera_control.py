"""The window's access to the camera: consent, the model download, and when the device is open."""

from collections.abc import Callable
from pathlib import Path

from game.settings import Settings
from game.sources.camera import messages
from game.sources.camera.definition import CAMERA
from game.sources.camera.model_store import DOWNLOAD_SIZE_MB, ModelDownload, has_pose_models
from game.sources.camera.protocol import CameraSource
from game.sources.camera.sensor import CameraSensor
from game.sources.sensors import SensorSelector

__all__ = ["DOWNLOAD_SIZE_MB", "CameraControl"]

FALLBACK_DELAY_S = 5.0  # how long another sensor that has worked may fail before the camera replaces it
STARTING_PROBLEMS = (messages.STARTING, messages.SLOW_OPENING, messages.WAITING_FOR_FEED)


class CameraControl:
    """Keeps the camera open exactly while the player allows it and no other sensor is in use.

    Args:
        sensors: The selector that holds `sensor`.
        sensor: The camera.
        get_settings: Returns the current settings.
        update_settings: Saves the `Settings` fields given as keyword arguments.
        source: The value of `--camera`, or None for the camera in the settings.

    Attributes:
        sensor: The camera, for its preview, device list and warning.
        download: The running or failed download of the pose models, or None.
    """

    def __init__(
        self,
        sensors: SensorSelector,
        sensor: CameraSensor,
        get_settings: Callable[[], Settings],
        update_settings: Callable[..., None],
        source: CameraSource = None,
    ) -> None:
        self.sensor = sensor
        self.download: ModelDownload | None = None
        self._sensors, self._default_definition = sensors, sensors.definition
        self._get_settings, self._update_settings = get_settings, update_settings
        self._source = get_settings().camera_index if source is None else source
        self._has_models: bool | None = None
        self._fallback_remaining_s = 0.0

    @property
    def is_video(self) -> bool:
        """Whether the source is a video file or FIFO, which needs no consent."""
        return isinstance(self._source, Path)

    @property
    def is_permitted(self) -> bool:
        """Whether the source may be opened."""
        return self.is_video or self._get_settings().camera_allowed is True

    @property
    def is_selected(self) -> bool:
        """Whether the camera is the active sensor, even if it sends no frames."""
        return self._sensors.definition is CAMERA

    @property
    def is_starting(self) -> bool:
        """Whether frames are expected soon without any action by the player."""
        return self.is_selected and self.sensor.problem in STARTING_PROBLEMS and not self.needs_models

    @property
    def needs_models(self) -> bool:
        """Whether the pose models are missing or damaged."""
        if self._has_models is None:
            self._has_models = has_pose_models()
        return not self._has_models

    @property
    def needs_mirroring_check(self) -> bool:
        """Whether the source is a device other than the one that `set_mirroring` or `select_device` stored."""
        return not self.is_video and not self._is_stored_device

    @property
    def is_downloading(self) -> bool:
        """Whether the pose models are being downloaded."""
        return self.download is not None and self.download.error is None

    @property
    def problem(self) -> str | None:
        """Why the camera sends no frames, including the state of the download, worded for players."""
        if self.download is None:
            return self.sensor.problem
        return self.download.error or f"Downloading the pose models: {self.download.fraction:.0%}"

    def grant_consent(self) -> None:
        """Store the player's agreement to the camera and to the download, and start both."""
        self._update_settings(camera_allowed=True)
        if self.needs_models:
            self.start_download()
        self.advance_time(0.0)

    def revoke_consent(self) -> None:
        """Store the player's refusal, which also ends the opt-in to recording images, and close the device."""
        self._update_settings(camera_allowed=False, record_camera_images=False)
        self.advance_time(0.0)

    def start_download(self) -> None:
        """Start or retry the download of the pose models. The player must have agreed to it."""
        if not self.is_downloading:
            self.download = ModelDownload()

    def select_device(self, device_index: int) -> None:
        """Switch to another camera and store the choice. It is taken as unmirrored."""
        self._source = device_index
        self._update_settings(camera_index=device_index, camera_mirrored=False)
        self._open_source()

    def set_mirroring(self, is_mirrored: bool) -> None:
        """Set whether the source delivers mirrored images. For a device, this is stored with its index."""
        self.sensor.is_mirrored = is_mirrored
        if (device_index := self.sensor.device_index) is not None:
            self._source = device_index
            self._update_settings(camera_index=device_index, camera_mirrored=is_mirrored)

    def advance_time(self, elapsed_s: float) -> None:
        """Open or close the camera as the settings and the other sensors require. Call it once per frame."""
        sensors = self._sensors
        is_other_sending = not self.is_selected and sensors.problem is None
        self._fallback_remaining_s = FALLBACK_DELAY_S if is_other_sending else self._fallback_remaining_s - elapsed_s
        is_needed = self.is_selected or (self._fallback_remaining_s <= 0 and not sensors.is_locked)
        if not self.is_permitted:
            self.close()
            if self.is_selected and not sensors.is_locked:
                sensors.select_sensor(self._default_definition)
        elif not is_needed:
            self.sensor.close_source()
        elif self.sensor.is_supported and not self.sensor.is_open:
            self._open_source()
        self._poll_download()

    def close(self) -> None:
        """Cancel any download and release the device."""
        if self.download:
            self.download.cancel_download()
            self.download = None
        self.sensor.close_source()

    @property
    def _is_stored_device(self) -> bool:
        return self._source is not None and self._source == self._get_settings().camera_index

    def _open_source(self) -> None:
        self.sensor.is_mirrored = (
            self._source is None or self._is_stored_device
        ) and self._get_settings().camera_mirrored
        self.sensor.open_source(self._source)
        self._sensors.select_sensor(CAMERA)

    def _poll_download(self) -> None:
        if self.download and self.download.is_finished and self.download.error is None:
            self.download, self._has_models = None, True
            if self.sensor.is_open:
                self._open_source()  # the worker would report missing models until its next retry
        elif self.sensor.problem is None:  # another process may have fetched the models
            self.download, self._has_models = None, True
