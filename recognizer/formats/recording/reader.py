"""Read a recording: all the inputs of a match, and the events and result that they produced."""

import json
import struct
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import msgspec
import numpy as np

from recognizer.errors import InputError, make_file_error
from recognizer.events import Interaction, Segment
from recognizer.formats.recording.chunks import Chunk, ends_with_empty_chunk, scan_chunks
from recognizer.formats.recording.schema import (
    END_CHUNK,
    EVENT_BATCH_LENGTH,
    FRAME_DTYPE,
    HEADER_CHUNK,
    IMAGE_CHUNK,
    MAX_PLAY_BYTES,
    MODEL_CHUNK,
    PLAY_CHUNK,
    EventBatch,
    PlayerIndex,
    RecordedCommand,
    RecordedInteraction,
    RecordedSegment,
    RecordingHeader,
    merge_event_batches,
)
from recognizer.formats.structs import decode_struct
from recognizer.formats.validation import MAX_TIME_S

_TRUNCATED_SETUP = "is truncated before the first frame"


class RecordedResult(msgspec.Struct, frozen=True):
    """The result in a stored match summary. `winner` is None for a draw or an unfinished match."""

    duration_s: float = msgspec.field(name="seconds")
    score: tuple[int, int]
    winner: PlayerIndex | None = None


@dataclass(frozen=True, eq=False)
class Recording:
    """The contents of a `.match` file.

    Attributes:
        path: The file.
        header: The match setup.
        models: The bytes of each model file, indexed by `RecordedPlayer.model_index`.
        frames: `[frames]` of `FRAME_DTYPE`.
        commands: The players' commands, in order.
        segments: The detected actions, timed on the match clock.
        interactions: The resolved interactions, timed on the match clock.
        summary: The match summary after the last frame; None if there are no frames.
        result: The validated result in `summary`.
        image_chunks: The locations of the images, which `read_images` decodes on demand.
        is_complete: False if a crash or a full disk truncated the file.
    """

    path: Path
    header: RecordingHeader
    models: Sequence[bytes]
    frames: np.ndarray
    commands: Sequence[RecordedCommand]
    segments: Sequence[Segment]
    interactions: Sequence[Interaction]
    summary: dict[str, Any] | None
    result: RecordedResult
    image_chunks: Sequence[Chunk]
    is_complete: bool


class RecordingInfo(NamedTuple):
    """What a list of recordings shows of each. `duration_s` is rounded to whole seconds."""

    header: RecordingHeader
    duration_s: int
    score: tuple[int, int]
    has_images: bool
    size_bytes: int


def read_recording(path: Path, max_bytes: int = MAX_PLAY_BYTES) -> Recording:
    """Read a recording, up to its last intact chunk if it is truncated.

    Args:
        path: A `.match` file.
        max_bytes: The limit on the total size of its frames and events.

    Raises:
        InputError: If it is unreadable, too long, or corrupt anywhere except at a truncated end.
    """
    with open_recording_file(path) as file:
        chunks = list(scan_chunks(file))
        header = _read_header(file, chunks)
        models = [_read_setup_payload(file, chunk) for chunk in chunks if chunk.kind == MODEL_CHUNK]
        if not all(0 <= player.model_index < len(models) for player in header.players):
            raise InputError(_TRUNCATED_SETUP)
        is_complete = ends_with_empty_chunk(file, END_CHUNK)
        frames, events, is_intact = _read_play_chunks(file, chunks, max_bytes)
        if is_complete and not (is_intact and chunks[-1].kind == END_CHUNK):
            raise InputError(f"is corrupt after {len(frames)} frames. Copy it again from the original.")
        segments_by_id = {stored.segment_id: _decode_segment(stored) for stored in events.segments}
        return Recording(
            path=path,
            header=header,
            models=models,
            frames=frames,
            commands=events.commands,
            segments=list(segments_by_id.values()),
            interactions=[_decode_interaction(stored, segments_by_id) for stored in events.interactions],
            summary=events.summary,
            result=_decode_result(events.summary),
            image_chunks=[chunk for chunk in chunks if chunk.kind == IMAGE_CHUNK],
            is_complete=is_complete,
        )


def read_recording_info(path: Path) -> RecordingInfo:
    """Read only the header and the last summary of a recording.

    Raises:
        InputError: If either is unreadable or invalid.
    """
    with open_recording_file(path) as file:
        chunks = list(scan_chunks(file))
        result = _read_last_result(file, chunks)
        return RecordingInfo(
            header=_read_header(file, chunks),
            duration_s=round(result.duration_s),
            score=result.score,
            has_images=any(chunk.kind == IMAGE_CHUNK for chunk in chunks),
            size_bytes=path.stat().st_size,
        )


@contextmanager
def open_recording_file(path: Path) -> Iterator[BinaryIO]:
    """Open a recording, and convert any I/O or decoding error in the block to an `InputError` that names it."""
    try:
        with path.open("rb") as file:
            yield file
    except (OSError, InputError) as error:
        raise make_file_error(path, error) from error
    except (ValueError, OverflowError, RecursionError, struct.error) as error:
        raise make_file_error(path, f"has a malformed chunk: {error}; see docs/formats.md") from error


def _read_setup_payload(file: BinaryIO, chunk: Chunk) -> bytes:
    if (payload := chunk.read_payload(file)) is None:
        raise InputError(f"has a corrupt {chunk.kind.decode()} chunk. Copy it again from the original.")
    return payload


def _read_header(file: BinaryIO, chunks: Sequence[Chunk]) -> RecordingHeader:
    if not chunks or chunks[0].kind != HEADER_CHUNK:
        raise InputError(_TRUNCATED_SETUP)
    return decode_struct(json.loads(_read_setup_payload(file, chunks[0])), RecordingHeader, "HEAD chunk")


def _read_last_result(file: BinaryIO, chunks: Sequence[Chunk]) -> RecordedResult:
    for chunk in reversed(chunks):
        if chunk.kind == PLAY_CHUNK and (payload := chunk.read_payload(file)):
            _, events = _decode_play_payload(payload)
            if events.summary:
                return _decode_result(events.summary)
    return _decode_result(None)


def _decode_result(summary: dict[str, Any] | None) -> RecordedResult:
    return decode_struct(summary, RecordedResult, "`summary`") if summary else RecordedResult(0.0, (0, 0))


def _read_play_chunks(file: BinaryIO, chunks: Sequence[Chunk], max_bytes: int) -> tuple[np.ndarray, EventBatch, bool]:
    """Return the frames and events before the first bad checksum, and whether every checksum was correct."""
    # Chunks of unknown kinds are verified too, because one may be a `PLAY` chunk whose kind was corrupted.
    candidates = [chunk for chunk in chunks if chunk.kind not in (HEADER_CHUNK, MODEL_CHUNK, IMAGE_CHUNK)]
    if sum(chunk.length for chunk in candidates) > max_bytes:
        raise InputError(f"has more than the limit of {max_bytes // 2**20} MB of frames and events")
    frame_blocks = [np.empty(0, FRAME_DTYPE)]
    batches = []
    is_intact = True
    for chunk in candidates:
        if (payload := chunk.read_payload(file)) is None:
            is_intact = False
            break
        if chunk.kind == PLAY_CHUNK:
            frames, events = _decode_play_payload(payload)
            frame_blocks.append(frames)
            batches.append(events)
    return np.concatenate(frame_blocks), merge_event_batches(batches), is_intact


def _decode_play_payload(payload: bytes) -> tuple[np.ndarray, EventBatch]:
    frames_offset = EVENT_BATCH_LENGTH.size + EVENT_BATCH_LENGTH.unpack_from(payload)[0]
    events = decode_struct(json.loads(payload[EVENT_BATCH_LENGTH.size : frames_offset]), EventBatch, "PLAY chunk")
    frames = np.frombuffer(payload[frames_offset:], FRAME_DTYPE)
    if not (np.abs([frames["time_s"], frames["clock_s"]]) < MAX_TIME_S).all():
        raise InputError("has a frame whose `time_s` or `clock_s` is not a number of seconds")
    return frames, events


def _decode_segment(stored: RecordedSegment) -> Segment:
    kind = stored.kind or None
    return Segment(stored.player, stored.action, stored.start_s, stored.peak_s, stored.end_s, kind, stored.confidence)


def _decode_interaction(stored: RecordedInteraction, segments_by_id: dict[int, Segment]) -> Interaction:
    try:
        counter = None if stored.counter_id is None else segments_by_id[stored.counter_id]
        return Interaction(stored.name, stored.time_s, segments_by_id[stored.action_id], counter)
    except KeyError as error:
        raise InputError(f"`interactions` refers to segment {error}, which is not in `segments`") from error
