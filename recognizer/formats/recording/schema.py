"""The payloads of a recording's chunks: binary layouts and JSON Structs, shared by the reader and the writer."""

import struct
from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any, NamedTuple, TypeAlias

import msgspec
import numpy as np

from recognizer.clip import ModelKind
from recognizer.skeleton import JOINT_COUNT, IntArray

RECORDING_SUFFIX = ".match"

HEADER_CHUNK = b"HEAD"
MODEL_CHUNK = b"MODL"
PLAY_CHUNK = b"PLAY"
IMAGE_CHUNK = b"PICT"
END_CHUNK = b"DONE"

# A `PLAY` payload is the length of its `EventBatch`, that batch as JSON, and then frames.
EVENT_BATCH_LENGTH = struct.Struct("<I")
FRAME_DTYPE = np.dtype(
    [
        ("time_s", "<f8"),  # the sensor clock
        ("clock_s", "<f8"),  # the match clock after this frame, on which events are timed
        ("joints", "<f4", (2, JOINT_COUNT, 3)),
        ("states", "u1", (2, JOINT_COUNT)),
        ("floor", "<f4", (4,)),
        ("left_handed", "?", (2,)),  # after this frame
    ]
)
MAX_FRAME_COUNT = 12 * 3600 * 30
MAX_PLAY_BYTES = 2 * MAX_FRAME_COUNT * FRAME_DTYPE.itemsize  # allows as many bytes of events as of frames

# A `PICT` payload is this header and then the compressed pixels.
IMAGE_HEADER = struct.Struct("<dIBHH")  # sensor time, frames recorded so far, index into `IMAGE_KINDS`, height, width
COLOR_IMAGE = "colour"
DEPTH_IMAGE = "depth"
IMAGE_KINDS = (COLOR_IMAGE, DEPTH_IMAGE)

PlayerIndex: TypeAlias = Annotated[int, msgspec.Meta(ge=0, le=1)]


class RecordedPlayer(msgspec.Struct, frozen=True, omit_defaults=True):
    """A player in a recording's header.

    Attributes:
        name: The display name.
        hand: The playing hand at the start. Any value other than `left` means right.
        is_puppet: Whether a keyboard or the computer controlled the skeleton.
        model_index: The index of the player's model among the `MODL` chunks.
        model_kind: The kind of the player's poses.
    """

    name: str
    hand: str
    is_puppet: bool = msgspec.field(name="puppet")
    model_index: int = msgspec.field(name="model")
    model_kind: ModelKind = "skeleton"


class RecordingHeader(msgspec.Struct, frozen=True, omit_defaults=True):
    """The payload of the `HEAD` chunk: the match setup, without the models.

    Attributes:
        sport: The sport's registered name.
        players: Both players.
        actions: The actions that both players' models detect.
        tuning: The sport's tuning under its stored keys. The sport validates it.
        seed: The seed of the simulation's random number generator.
        countdown: Whether the match started with a countdown.
        timing_offset_s: The display latency that the match compensated for.
        started: The local start time.
        program_version: The version of Counterpunch that recorded the match; None for 0.1.0, which stored none.
        tuning_version: The sport's `tuning_version` at that time.
    """

    sport: str
    players: tuple[RecordedPlayer, RecordedPlayer]
    actions: tuple[str, ...]
    tuning: dict[str, Any]
    seed: int
    countdown: bool
    timing_offset_s: float
    started: datetime
    program_version: str | None = None
    tuning_version: Annotated[int, msgspec.Meta(ge=1)] = 1

    @property
    def model_kind(self) -> ModelKind:
        """The kind of the people's poses. A match has one sensor, and puppets are always skeletons."""
        return "camera" if any(player.model_kind == "camera" for player in self.players) else "skeleton"


class RecordedCommand(msgspec.Struct, frozen=True, array_like=True, forbid_unknown_fields=True):
    """A command that was applied just before the frame at `frame_index`."""

    frame_index: int
    name: str
    player: PlayerIndex


class RecordedSegment(msgspec.Struct, frozen=True, array_like=True, forbid_unknown_fields=True):
    """A snapshot of a `Segment`. A later snapshot with the same `segment_id` replaces it."""

    segment_id: int
    player: PlayerIndex
    action: str
    start_s: float
    peak_s: float | None
    end_s: float | None
    kind: str | None
    confidence: float


class RecordedInteraction(msgspec.Struct, frozen=True, array_like=True, forbid_unknown_fields=True):
    """An `Interaction` that refers to its action and counter-action by `RecordedSegment.segment_id`."""

    name: str
    time_s: float
    action_id: int
    counter_id: int | None


class EventBatch(msgspec.Struct, frozen=True):
    """The events of consecutive frames, and the match summary after the last one (None if there are no frames)."""

    commands: list[RecordedCommand]
    segments: list[RecordedSegment]
    interactions: list[RecordedInteraction]
    summary: dict[str, Any] | None


class RecordedImage(NamedTuple):
    """A decoded image.

    Attributes:
        frame_index: The index of the skeleton frame that was captured with it.
        kind: One of `IMAGE_KINDS`.
        pixels: uint8 RGB `[height, width, 3]` for color, or uint16 millimetres `[height, width]` for depth.
    """

    frame_index: int
    kind: str
    pixels: IntArray


def merge_event_batches(batches: Sequence[EventBatch]) -> EventBatch:
    """Concatenate consecutive batches, keeping the latest snapshot of each segment and the latest summary."""
    segments = {segment.segment_id: segment for batch in batches for segment in batch.segments}
    return EventBatch(
        commands=[command for batch in batches for command in batch.commands],
        segments=list(segments.values()),
        interactions=[interaction for batch in batches for interaction in batch.interactions],
        summary=next((batch.summary for batch in reversed(batches) if batch.summary), None),
    )
