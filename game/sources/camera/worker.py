"""The subprocess that turns a camera's images into bodies: `python -m game.sources.camera.worker`.

Threads in the game would wait for the GIL several times per image while it draws. A subprocess does not, and it can
be killed while a driver hangs. It reads a pickled source and model directory from standard input, then
`WorkerOptions`, and exits when that pipe closes. It writes the values of `protocol` to standard output.
"""

import os
import pickle
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from threading import Lock, Thread
from typing import BinaryIO

import cv2
import numpy as np

from game.frames import Body, FieldOfView, SensorFrame
from game.sources.camera import messages
from game.sources.camera.capture import CapturedImage, ImageCapture
from game.sources.camera.model_store import PoseModels, load_pose_models
from game.sources.camera.protocol import CameraFrame, CameraSource, WorkerOptions
from game.sources.camera.quality import QualityMonitor
from game.sources.camera.tracking import LOST_TIMEOUT_S, PoseTracker
from game.sources.camera.video_reader import limit_image_size
from recognizer.camera.lifting import PoseLifter, compute_intrinsics
from recognizer.errors import InputError
from recognizer.skeleton import JOINT_COUNT

SENT_IMAGE_SIDE = 640
MODEL_RETRY_S = 1.0


class FrameProcessor:
    """Converts captured images to `CameraFrame`s. `is_device` is false for a video."""

    def __init__(self, models: PoseModels, is_device: bool) -> None:
        self._tracker = PoseTracker(models)
        self._quality = QualityMonitor(is_device)
        self._lifters: dict[int, tuple[PoseLifter, float]] = {}  # by body id, with the time of its latest use
        PoseLifter((1, 1)).lift_frame(0.0, np.zeros((JOINT_COUNT, 2), np.float32))  # compiles before the first image

    def process_image(self, captured: CapturedImage, options: WorkerOptions) -> CameraFrame:
        """Track and lift the people in `captured`."""
        time_s, image = captured.time_s, limit_image_size(captured.image)
        if options.is_mirrored:
            image = cv2.flip(image, 1)
        image_size = image.shape[1], image.shape[0]
        self._tracker.player_ids, self._tracker.is_seeking_players = options.player_ids, options.is_seeking_players
        people = self._tracker.track_people(time_s, image)
        bodies = []
        for body_id, pixels in people.items():
            lifter = self._lifters[body_id][0] if body_id in self._lifters else PoseLifter(image_size)
            self._lifters[body_id] = lifter, time_s
            bodies.append(Body(body_id, *lifter.lift_frame(time_s, pixels)))
        self._lifters = {key: item for key, item in self._lifters.items() if time_s - item[1] <= LOST_TIMEOUT_S}
        self._quality.observe_image(captured)
        sent_image = None
        if options.is_previewing or options.is_capturing_images:
            sent_image = np.asarray(cv2.cvtColor(limit_image_size(image, SENT_IMAGE_SIDE), cv2.COLOR_BGR2RGB), np.uint8)
        center_x, center_y, focal_length = compute_intrinsics(image_size)
        camera_view = FieldOfView(center_x / focal_length, center_y / focal_length)
        return CameraFrame(
            SensorFrame(time_s, tuple(bodies), camera_view=camera_view),
            {body_id: pixels / image_size for body_id, pixels in people.items()},
            sent_image,
            captured.arrival_s,
            self._quality.warning,
        )


class CameraWorker:
    """The subprocess's three threads: capture, inference and options. `input_pipe` and `output_pipe` join the game."""

    def __init__(self, input_pipe: BinaryIO, output_pipe: BinaryIO) -> None:
        self._input_pipe, self._output_pipe = input_pipe, output_pipe
        self._output_lock = Lock()
        self._options = WorkerOptions()

    def run_forever(self) -> None:
        """Run until the game closes either pipe or a thread fails, and then end the process."""
        self._run_and_exit(self._capture_images)

    def _capture_images(self) -> None:
        source: CameraSource
        source, model_directory, self._options = pickle.load(self._input_pipe)
        self._start_thread(self._receive_options)
        processor = FrameProcessor(self._wait_for_models(model_directory), is_device=not isinstance(source, Path))
        capture = ImageCapture(source, self._send_message)
        self._start_thread(partial(self._process_images, capture, processor))
        capture.run_forever()

    def _wait_for_models(self, directory: Path) -> PoseModels:
        while True:
            try:
                models = load_pose_models(directory)
            except InputError as error:
                self._send_message(str(error))
                time.sleep(MODEL_RETRY_S)
            else:
                self._send_message(messages.STARTING)
                return models

    def _process_images(self, capture: ImageCapture, processor: FrameProcessor) -> None:
        while True:
            item = capture.take_latest()
            capture.is_listing_devices = self._options.is_previewing
            self._send_message(item if isinstance(item, str) else processor.process_image(item, self._options))

    def _receive_options(self) -> None:
        with suppress(EOFError):
            while True:
                self._options = pickle.load(self._input_pipe)

    def _send_message(self, message: object) -> None:
        with self._output_lock:
            pickle.dump(message, self._output_pipe, pickle.HIGHEST_PROTOCOL)
            self._output_pipe.flush()

    def _start_thread(self, function: Callable[[], None]) -> None:
        Thread(target=self._run_and_exit, args=[function], daemon=True).start()

    def _run_and_exit(self, function: Callable[[], None]) -> None:
        try:
            function()
        except Exception as error:  # this process has no console, so every error is reported through the pipe
            self._send_message(messages.WORKER_ERROR.format(cause=" ".join(str(error).split())[:120] or repr(error)))
        finally:
            os._exit(0)  # other threads may be blocked in a driver


def main() -> None:
    """Serve the game on the standard streams."""
    output_pipe = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # keeps driver output out of the pickle stream
    cv2.setNumThreads(1)
    CameraWorker(sys.stdin.buffer, output_pipe).run_forever()


if __name__ == "__main__":
    main()
