"""Supervision of the camera's worker subprocess from the game process."""

import os
import pickle
import subprocess
import sys
import time
from collections import deque
from contextlib import suppress
from pathlib import Path
from threading import Event, Lock, Thread
from typing import IO, cast

from game.sources.camera import messages
from game.sources.camera.protocol import CameraFrame, CameraSource, DeviceList, WorkerOptions
from game.sources.images import SensorImage

WORKER_ARGUMENTS = ("-m", "game.sources.camera.worker")
WORKER_ENVIRONMENT = {"OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS": "0"}  # they delay opening by up to 20 s on Windows
FRAME_BUFFER_SIZE = 1800  # 60 s
IMAGE_BUFFER_SIZE = 15
STALL_TIMEOUT_S = 1.0
HANG_TIMEOUT_S = 12.0  # a device that stalls for this long is reopened by a new worker
RESTART_DELAY_S = 1.0
EXIT_TIMEOUT_S = 2.0


class WorkerSupervisor:
    """Runs a worker for `source`, restarts it when it exits or hangs, and buffers its results. No call blocks.

    Args:
        source: The camera or video.
        model_directory: Where the worker waits for the pose models.
        options: The initial options.

    Attributes:
        options: Assign to it to change the worker's options, which takes about two frames.
        latest_frame: The latest result, or None.
        device_list: The connected cameras; None for a video, and until the worker has listed them.
    """

    def __init__(self, source: CameraSource, model_directory: Path, options: WorkerOptions) -> None:
        self.options = options
        self.latest_frame: CameraFrame | None = None
        self.device_list: DeviceList | None = None
        self._source, self._model_directory = source, model_directory
        self._reported_problem: str | None = messages.STARTING
        self._last_frame_s = 0.0
        self._frames: deque[CameraFrame] = deque(maxlen=FRAME_BUFFER_SIZE)
        self._images: deque[SensorImage] = deque(maxlen=IMAGE_BUFFER_SIZE)
        self._process: subprocess.Popen[bytes] | None = None
        self._process_lock = Lock()
        self._stop_event = Event()
        self._thread = Thread(target=self._supervise_worker, name="camera supervisor", daemon=True)
        self._thread.start()

    @property
    def problem(self) -> str | None:
        """Why no frames are arriving, or None while they are."""
        if self._reported_problem is None and time.perf_counter() - self._last_frame_s > STALL_TIMEOUT_S:
            return messages.FEED_CUT if isinstance(self._source, Path) else messages.NO_FRAMES
        return self._reported_problem

    def drain_frames(self) -> list[CameraFrame]:
        """Remove and return the buffered results, oldest first and without their images."""
        is_stalled = self._reported_problem is None and time.perf_counter() - self._last_frame_s > HANG_TIMEOUT_S
        if is_stalled and not isinstance(self._source, Path):
            self._reported_problem = messages.NO_FRAMES
            self._kill_worker()
        return [self._frames.popleft() for _ in range(len(self._frames))]

    def drain_images(self) -> list[SensorImage]:
        """Remove and return the images that were buffered while `options.is_capturing_images` was set."""
        return [self._images.popleft() for _ in range(len(self._images))]

    def request_stop(self) -> None:
        """Kill the worker, which releases the camera, without waiting for it to exit."""
        self._stop_event.set()
        self._kill_worker()

    def close(self) -> None:
        """Kill the worker, and wait up to `EXIT_TIMEOUT_S` for it to exit."""
        self.request_stop()
        self._thread.join(EXIT_TIMEOUT_S)

    def _kill_worker(self) -> None:
        with self._process_lock:
            if self._process:
                self._process.kill()

    def _supervise_worker(self) -> None:
        while not self._stop_event.is_set():
            try:
                self._run_worker()
            except OSError as error:
                self._reported_problem = messages.WORKER_ERROR.format(cause=error)
            self._stop_event.wait(RESTART_DELAY_S)

    def _run_worker(self) -> None:
        process = subprocess.Popen(
            [sys.executable, "-P", *WORKER_ARGUMENTS],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**WORKER_ENVIRONMENT, **os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        with self._process_lock:
            self._process = process
        with suppress(OSError, EOFError, pickle.UnpicklingError), process:
            try:
                self._exchange_messages(cast(IO[bytes], process.stdin), cast(IO[bytes], process.stdout))
            finally:
                process.kill()
        if self._reported_problem in (None, messages.STARTING):
            self._reported_problem = messages.WORKER_STOPPED

    def _exchange_messages(self, input_pipe: IO[bytes], output_pipe: IO[bytes]) -> None:
        sent_options = self.options
        pickle.dump((self._source, self._model_directory, sent_options), input_pipe)
        while not self._stop_event.is_set():
            if sent_options != (sent_options := self.options):
                pickle.dump(sent_options, input_pipe)
            input_pipe.flush()
            self._handle_message(pickle.load(output_pipe))

    def _handle_message(self, message: CameraFrame | DeviceList | str) -> None:
        if isinstance(message, DeviceList):
            self.device_list = message
        elif isinstance(message, str):
            self._reported_problem = message
        else:
            self.latest_frame, self._last_frame_s = message, time.perf_counter()
            self._reported_problem = None
            if message.image is not None and self.options.is_capturing_images:
                self._images.append(SensorImage(message.sensor_frame.time_s, "colour", message.image))
            self._frames.append(message._replace(image=None))
