"""Reads a camera or plays a video in real time, reopening it after any failure, and keeps only the newest image."""

import os
import select
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from threading import Condition, Timer
from typing import NamedTuple

from cv2.typing import MatLike

from game.sources.camera import devices, messages
from game.sources.camera.protocol import CameraSource, DeviceList
from game.sources.camera.video_reader import VideoReader
from recognizer.errors import InputError, make_file_error

SLOW_OPENING_S = 4.0
DEVICE_RETRY_S = 1.0
VIDEO_RETRY_S = 0.2
DEVICE_LIST_INTERVAL_S = 3.0
STREAM_OPTIONS = "analyzeduration;100000|fpsprobesize;0"  # by default FFmpeg probes up to 5 s before the first image


class CapturedImage(NamedTuple):
    """One image from the source.

    Attributes:
        time_s: When it was taken, on the clock of `time.perf_counter()`.
        arrival_s: When it was delivered, on the same clock.
        sequence_number: Its position among all delivered images, including dropped ones.
        image: BGR uint8 `[height, width, 3]`.
    """

    time_s: float
    arrival_s: float
    sequence_number: int
    image: MatLike


class ImageCapture:
    """Hands the newest image of `source`, or its problem, from a capture thread to a consumer thread.

    Args:
        source: The camera or video. A video file loops, and a FIFO is reopened when its writer leaves.
        report_devices: Receives the connected cameras, on the capture thread.

    Attributes:
        is_listing_devices: Whether to report the connected cameras at intervals, and not only on opening one.
    """

    def __init__(self, source: CameraSource, report_devices: Callable[[DeviceList], None]) -> None:
        self.is_listing_devices = False
        self._source = source
        self._report_devices = report_devices
        self._condition = Condition()
        self._latest: CapturedImage | str | None = None
        self._image_count = 0

    def take_latest(self) -> CapturedImage | str:
        """Wait for an image or a problem, and return the newest. Older ones are dropped."""
        with self._condition:
            while (latest := self._latest) is None:
                self._condition.wait()
            self._latest = None
            return latest

    def run_forever(self) -> None:
        """Capture on the calling thread, which on macOS must be the main thread."""
        while True:
            self.capture_until_failure()
            time.sleep(VIDEO_RETRY_S if isinstance(self._source, Path) else DEVICE_RETRY_S)

    def capture_until_failure(self) -> None:
        """Open the source, deliver its images until it fails, and then deliver the problem."""
        if not isinstance(self._source, Path):
            self._publish_item(self._read_device(self._source))
            return
        try:
            self._play_fifo(self._source) if self._source.is_fifo() else self._loop_file(self._source)
            self._publish_item(messages.FEED_CUT)
        except (InputError, OSError) as error:
            self._publish_item(str(make_file_error(self._source.name, error)))

    def _read_device(self, index: int | None) -> str:
        """Deliver a camera's images until it fails, and return the problem."""
        connected = devices.list_devices()
        if index is None:
            index = connected[0].device_index if connected else 0
        self._report_devices(DeviceList(connected, index))
        with self._report_slow_opening():
            capture = devices.open_device(index)
            image = capture.read()[1]
        had_image, listed_s = image is not None, time.perf_counter()
        while image is not None:
            now_s = time.perf_counter()
            self._publish_image(now_s, image)
            if self.is_listing_devices and now_s - listed_s > DEVICE_LIST_INTERVAL_S:
                self._report_devices(DeviceList(devices.list_devices(), index))
                listed_s = now_s
            image = capture.read()[1]
        capture.release()
        problem = devices.diagnose_failure(index, devices.list_devices(), has_streamed=self._image_count > 0)
        return messages.NO_FRAMES if had_image and problem == messages.BUSY else problem

    @contextmanager
    def _report_slow_opening(self) -> Iterator[None]:
        timer = Timer(SLOW_OPENING_S, self._publish_item, [messages.SLOW_OPENING])
        timer.start()
        try:
            yield
        finally:
            timer.cancel()

    def _loop_file(self, path: Path) -> None:
        path.open("rb").close()  # OpenCV would report a missing or forbidden file as damaged
        start_s = None
        while True:
            with closing(VideoReader(str(path.absolute()), is_live=True)) as reader:
                start_s = self._play_video(reader, start_s or time.perf_counter())

    def _play_fifo(self, path: Path) -> None:
        if not self._image_count:
            self._publish_item(messages.WAITING_FOR_FEED)
        os.environ.setdefault("OPENCV_FFMPEG_CAPTURE_OPTIONS", STREAM_OPTIONS)
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        try:
            while not select.select([descriptor], [], [], VIDEO_RETRY_S)[0]:
                if not os.path.samestat(os.fstat(descriptor), path.stat()):
                    return
            os.set_blocking(descriptor, True)
            start_s = time.perf_counter()  # before the decoder probes, so that the images it buffers are not a backlog
            with closing(VideoReader(f"pipe:{descriptor}", is_live=True)) as reader:
                self._play_video(reader, None if reader.is_untimed else start_s)
        finally:
            os.close(descriptor)

    def _play_video(self, reader: VideoReader, start_s: float | None) -> float:
        """Deliver each image at its time after `start_s`, or on arrival if that is None. Return the end time."""
        due_s = None
        for offset_s, image in reader.read_images():
            due_s = time.perf_counter() if start_s is None else start_s + offset_s
            time.sleep(max(due_s - time.perf_counter(), 0.0))
            self._publish_image(due_s, image)
        if due_s is None:
            raise InputError("has no frame that can be decoded")
        return due_s + 1 / reader.rate_hz

    def _publish_image(self, time_s: float, image: MatLike) -> None:
        self._image_count += 1
        self._publish_item(CapturedImage(time_s, time.perf_counter(), self._image_count, image))

    def _publish_item(self, item: CapturedImage | str) -> None:
        with self._condition:
            self._latest = item
            self._condition.notify()
