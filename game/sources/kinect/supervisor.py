"""Supervision of a reader subprocess from the game process."""

import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from threading import Event, Thread
from typing import IO, Generic, TypeVar, cast

from game.sources.kinect import messages

READER_MODULE = "game.sources.kinect.reader"
BUFFER_SIZES = {"bodies": 1800, "images": 30}  # 60 s of body frames; 0.5 s (100 MB) of images.
RESTART_DELAY_S = 1.0
EXIT_TIMEOUT_S = 2.0  # Time allowed for a reader to close the sensor before it is killed.
CREATE_NO_WINDOW = getattr(subprocess, "CREATE_NO_WINDOW", 0)

FrameT = TypeVar("FrameT")


class ReaderSupervisor(Generic[FrameT]):
    """Runs a reader subprocess, restarts it when it exits, and buffers its frames.

    Args:
        arguments: Python interpreter arguments that start the reader.
        buffer_size: Maximum number of buffered frames. On overflow the oldest are dropped.

    Attributes:
        problem: Why no frames are arriving, or None while they are.
    """

    def __init__(self, arguments: Sequence[str], buffer_size: int) -> None:
        self.problem: str | None = messages.STARTING
        self._arguments = arguments
        self._frames: deque[FrameT] = deque(maxlen=buffer_size)
        self._stop_event = Event()
        self._thread = Thread(target=self._supervise_reader, name="kinect supervisor", daemon=True)
        self._thread.start()

    def drain_frames(self) -> list[FrameT]:
        """Remove and return the buffered frames, oldest first."""
        return [self._frames.popleft() for _ in range(len(self._frames))]

    def request_stop(self) -> None:
        """Stop the reader without waiting for it to exit."""
        self._stop_event.set()

    def close(self) -> None:
        """Stop the reader, and wait up to `EXIT_TIMEOUT_S` for it to exit."""
        self.request_stop()
        self._thread.join(EXIT_TIMEOUT_S)

    def _supervise_reader(self) -> None:
        while not self._stop_event.is_set():
            try:
                self._run_reader()
            except OSError as error:
                self.problem = messages.DEVICE_ERROR.format(cause=error)
            self._stop_event.wait(RESTART_DELAY_S)

    def _run_reader(self) -> None:
        with subprocess.Popen(
            [sys.executable, "-P", *self._arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},  # Required when running from a checkout.
            creationflags=CREATE_NO_WINDOW,
        ) as process:
            with cast(IO[bytes], process.stdout) as pipe:
                self._receive_messages(pipe)
            with suppress(subprocess.TimeoutExpired):
                process.wait(EXIT_TIMEOUT_S)
            process.kill()

    def _receive_messages(self, pipe: IO[bytes]) -> None:
        try:
            while not self._stop_event.is_set():
                message = pickle.load(pipe)
                if isinstance(message, str):
                    self.problem = message
                else:
                    self.problem = None
                    self._frames.append(message)
        except (EOFError, pickle.UnpicklingError):
            if self.problem in (None, messages.STARTING):
                self.problem = messages.READER_STOPPED


def start_reader(stream: str) -> ReaderSupervisor:
    """Start a supervised reader for `stream`, which is "bodies" or "images"."""
    return ReaderSupervisor(["-m", READER_MODULE, stream], BUFFER_SIZES[stream])
