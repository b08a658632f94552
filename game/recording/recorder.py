"""Record a match: collect its frames, commands and events on the game thread, and queue them for the writer."""

import errno
from datetime import datetime
from pathlib import Path

from game.frames import Frame
from game.loop import MatchLoop
from game.match import Command, Match
from game.recording.encoding import encode_frame, encode_preamble
from game.recording.setup_codec import encode_setup
from game.recording.storage import make_recording_path
from game.recording.writer import RecordingWriter
from game.sources.images import ImageSource
from recognizer.errors import make_file_error
from recognizer.events import Interaction, Segment
from recognizer.formats.recording.schema import (
    MAX_FRAME_COUNT,
    EventBatch,
    RecordedCommand,
    RecordedInteraction,
    RecordedSegment,
)

DISK_FULL_MESSAGE = "The disk is full, so recording has stopped. What was recorded is kept."
FRAME_LIMIT_MESSAGE = "Recording has stopped at its limit of 12 hours."


class Recorder:
    """A `MatchListener` that writes a match to a new file. `start_recording` creates and attaches one.

    Args:
        match: A match that has not yet processed a frame or command.
        path: The file to create.
        image_source: If given, its color and depth images are recorded too. They show everyone in the room, so the
            caller must have the user's consent.

    Raises:
        InputError: If `path` exists or cannot be written.
    """

    def __init__(self, match: Match, path: Path, image_source: ImageSource | None = None) -> None:
        self.path = path
        self._match = match
        preamble = encode_preamble(*encode_setup(match.setup, datetime.now()))
        self._writer = RecordingWriter(path, preamble, has_images=image_source is not None)
        self._image_source = image_source
        self._frame_count = 0
        self._interaction_count = 0
        self._segment_ids: dict[Segment, int] = {}
        self._active_segments: list[Segment] = []
        if image_source:
            image_source.is_capturing_images = True

    @property
    def is_active(self) -> bool:
        """Whether frames are still being recorded."""
        return self._writer.is_running

    @property
    def is_recording_images(self) -> bool:
        """Whether images are still being recorded."""
        return self.is_active and self._image_source is not None

    @property
    def problem(self) -> str | None:
        """The message for players if recording stopped because of an error or the frame limit."""
        if not (error := self._writer.error):
            return FRAME_LIMIT_MESSAGE if self._frame_count >= MAX_FRAME_COUNT else None
        if isinstance(error, OSError) and error.errno == errno.ENOSPC:
            return DISK_FULL_MESSAGE
        return f"{make_file_error('Recording has stopped', error)}. What was recorded is kept."

    def record_command(self, command: Command) -> None:
        if self.is_active:
            recorded = RecordedCommand(self._frame_count, command.name, command.player)
            self._writer.enqueue_events(EventBatch(commands=[recorded], segments=[], interactions=[], summary=None))

    def record_frame(self, frame: Frame) -> None:
        if self.is_active:
            frame_data = encode_frame(frame, self._match.time_s, self._match.hands)
            self._writer.enqueue_events(self._collect_events(), frame_data)
            self._frame_count += 1
            self._collect_images()
        if not self.is_active or self._match.finished or self._frame_count >= MAX_FRAME_COUNT:
            self.stop_recording()

    def stop_recording(self) -> None:
        """End the recording and image capture, without waiting for queued data to be written."""
        self._writer.request_stop()
        self.stop_image_capture()

    def stop_image_capture(self) -> None:
        """Record no more images. Skeletons are still recorded."""
        if self._image_source:
            self._image_source.is_capturing_images = False
            self._image_source = None

    def close(self) -> None:
        """End the recording, and block until it is on disk."""
        self.stop_recording()
        self._writer.close()

    def _collect_images(self) -> None:
        # Poll during a halt too, so that those images are discarded instead of being recorded later.
        images = self._image_source.poll_images() if self._image_source else ()
        if not self._match.halted:
            for image in images:
                self._writer.enqueue_image(image, self._frame_count)

    def _collect_events(self) -> EventBatch:
        """Return the segments that may have changed and the interactions that are new since the last call."""
        findings = self._match.findings
        for segment in findings.segments[len(self._segment_ids) :]:
            self._segment_ids[segment] = len(self._segment_ids)
            self._active_segments.append(segment)
        segments = list(map(self._encode_segment, self._active_segments))
        self._active_segments = [segment for segment in self._active_segments if segment.end_s is None]
        interactions = list(map(self._encode_interaction, findings.interactions[self._interaction_count :]))
        self._interaction_count += len(interactions)
        return EventBatch(commands=[], segments=segments, interactions=interactions, summary=self._match.get_summary())

    def _encode_segment(self, segment: Segment) -> RecordedSegment:
        return RecordedSegment(
            self._segment_ids[segment],
            segment.player,
            segment.action,
            segment.start_s,
            segment.peak_s,
            segment.end_s,
            segment.kind,
            segment.confidence,
        )

    def _encode_interaction(self, interaction: Interaction) -> RecordedInteraction:
        action_id = self._segment_ids[interaction.action]
        counter_id = self._segment_ids[interaction.counter] if interaction.counter else None
        return RecordedInteraction(interaction.name, interaction.time_s, action_id, counter_id)


def start_recording(loop: MatchLoop, path: Path | None = None, image_source: ImageSource | None = None) -> Recorder:
    """Attach a new `Recorder` to `loop`, which must not have processed a frame or command yet.

    Args:
        loop: The loop to record. Closing it completes the file.
        path: The file to create; by default, a new one in the user's recordings directory.
        image_source: See `Recorder`.

    Raises:
        InputError: If `path` exists or cannot be written.
    """
    recorder = Recorder(loop.match, path or make_recording_path(loop.match.setup.sport), image_source)
    loop.listeners.append(recorder)
    return recorder
