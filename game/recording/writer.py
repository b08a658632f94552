"""Write a recording on background threads, so that disk I/O never delays a frame."""

import atexit
import os
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Event, Lock, Thread

from game.recording.encoding import encode_chunk, encode_image_chunk, encode_play_chunk
from game.sources.images import SensorImage
from recognizer.errors import make_file_error
from recognizer.formats.recording.schema import END_CHUNK, EventBatch, merge_event_batches

SYNC_INTERVAL_S = 0.25
IMAGE_POLL_INTERVAL_S = 0.01
MAX_FRAMES_PER_CHUNK = 15  # bounds what a crash loses even in a headless match, which runs faster than real time
MAX_QUEUED_IMAGES = 16  # beyond this, the oldest are dropped


class RecordingWriter:
    """Creates a recording and appends queued data to it until it is stopped or a write fails.

    Args:
        path: The file to create.
        preamble: The result of `encode_preamble`, which is written before the constructor returns.
        has_images: Whether to start the thread that encodes images.

    Attributes:
        error: The first exception on a background thread, after which nothing more is written.

    Raises:
        InputError: If `path` exists or `preamble` cannot be written.
    """

    def __init__(self, path: Path, preamble: bytes, has_images: bool) -> None:
        self.error: Exception | None = None
        self._event_queue: deque[tuple[EventBatch, bytes]] = deque()
        self._image_queue: deque[tuple[SensorImage, int]] = deque(maxlen=MAX_QUEUED_IMAGES)
        self._stop_event = Event()
        self._file_lock = Lock()
        self._create_file(path, preamble)
        self._image_thread = self._start_thread(self._run_image_loop) if has_images else None
        self._event_thread = self._start_thread(self._run_event_loop)
        atexit.register(self.close)

    @property
    def is_running(self) -> bool:
        """Whether it still accepts data."""
        return not self._stop_event.is_set()

    def enqueue_events(self, events: EventBatch, frame_data: bytes = b"") -> None:
        """Queue `events` with the encoded frame that produced them, if any."""
        self._event_queue.append((events, frame_data))

    def enqueue_image(self, image: SensorImage, arrival_index: int) -> None:
        """Queue an image that arrived after `arrival_index` frames had been recorded."""
        self._image_queue.append((image, arrival_index))

    def request_stop(self) -> None:
        """Make the threads write the queued data and complete the file. Does not block."""
        self._stop_event.set()

    def close(self) -> None:
        """Stop, and block until the file is on disk."""
        self.request_stop()
        self._event_thread.join()
        atexit.unregister(self.close)

    def _create_file(self, path: Path, preamble: bytes) -> None:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._file = path.open("xb")
        except OSError as error:
            raise make_file_error(path, "already exists. Choose another name." if path.exists() else error) from error
        try:
            self._append_bytes(preamble)
        except OSError as error:
            with suppress(OSError):
                self._file.close()
            path.unlink()
            raise make_file_error(path, error) from error

    def _start_thread(self, target: Callable[[], None]) -> Thread:
        def run_target() -> None:
            try:
                target()
            except Exception as error:  # any failure must be reported to the players without ending the match
                self.error = self.error or error
            finally:
                self.request_stop()

        thread = Thread(target=run_target, name="recording", daemon=True)
        thread.start()
        return thread

    def _run_event_loop(self) -> None:
        with self._file:
            while self.is_running:
                self._write_queued_events()
                os.fsync(self._file.fileno())
                self._stop_event.wait(SYNC_INTERVAL_S)
            self._write_queued_events()
            if self._image_thread:
                self._image_thread.join()
            self._append_bytes(encode_chunk(END_CHUNK))
            os.fsync(self._file.fileno())

    def _write_queued_events(self) -> None:
        for remaining_count in range(len(self._event_queue), 0, -MAX_FRAMES_PER_CHUNK):
            entries = [self._event_queue.popleft() for _ in range(min(remaining_count, MAX_FRAMES_PER_CHUNK))]
            batches, frame_records = zip(*entries, strict=True)
            self._append_bytes(encode_play_chunk(b"".join(frame_records), merge_event_batches(batches)))

    def _run_image_loop(self) -> None:
        while self.is_running or self._image_queue:
            if self._image_queue:
                self._append_bytes(encode_image_chunk(*self._image_queue.popleft()))
            else:
                self._stop_event.wait(IMAGE_POLL_INTERVAL_S)

    def _append_bytes(self, data: bytes) -> None:
        with self._file_lock:
            # Nothing may follow a partially written chunk, even if disk space becomes available again.
            if self.error:
                raise self.error
            try:
                self._file.write(data)
                self._file.flush()
            except OSError as error:
                self.error = error
                raise
