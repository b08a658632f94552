"""Encode the chunks of a recording, in the layouts that `recognizer.formats.recording` defines."""

import json
import zlib
from collections.abc import Sequence
from datetime import datetime
from tempfile import TemporaryFile

import msgspec
import numpy as np

from game.frames import Frame
from game.sources.images import SensorImage
from recognizer.formats.recording.chunks import CHUNK_HEADER, FILE_SIGNATURE, FORMAT_VERSION, MAGIC, compute_checksum
from recognizer.formats.recording.schema import (
    COLOR_IMAGE,
    EVENT_BATCH_LENGTH,
    FRAME_DTYPE,
    HEADER_CHUNK,
    IMAGE_CHUNK,
    IMAGE_HEADER,
    IMAGE_KINDS,
    MODEL_CHUNK,
    PLAY_CHUNK,
    EventBatch,
    RecordingHeader,
)
from recognizer.formats.structs import encode_struct
from recognizer.skeleton import Hand, IntArray, TrackingState

JPEG_QUALITY = 85


def encode_signature() -> bytes:
    """Return the magic number and version with which every recording starts."""
    return FILE_SIGNATURE.pack(MAGIC, FORMAT_VERSION)


def encode_chunk(kind: bytes, payload: bytes = b"") -> bytes:
    """Prefix `payload` with its four-letter `kind`, its length and its checksum."""
    return CHUNK_HEADER.pack(kind, len(payload), compute_checksum(kind, payload)) + payload


def encode_preamble(header: RecordingHeader, models: Sequence[bytes]) -> bytes:
    """Encode everything that precedes the first frame: the signature, the header and each model file."""
    model_chunks = b"".join(encode_chunk(MODEL_CHUNK, model) for model in models)
    return encode_signature() + encode_chunk(HEADER_CHUNK, _encode_json(header)) + model_chunks


def encode_frame(frame: Frame, clock_s: float, hands: Sequence[Hand]) -> bytes:
    """Encode one `FRAME_DTYPE` record, given the match clock and the playing hands after `frame` was processed."""
    states = TrackingState.TRACKED if frame.states is None else frame.states
    floor = 0.0 if frame.floor is None else frame.floor
    left_handed = [hand == "left" for hand in hands]
    return np.array((frame.time_s, clock_s, frame.joints, states, floor, left_handed), FRAME_DTYPE).tobytes()


def encode_play_chunk(frame_data: bytes, events: EventBatch) -> bytes:
    """Encode consecutive frame records and their events in one chunk, so that a crash cannot separate them."""
    event_data = _encode_json(events)
    return encode_chunk(PLAY_CHUNK, EVENT_BATCH_LENGTH.pack(len(event_data)) + event_data + frame_data)


def encode_image_chunk(image: SensorImage, arrival_index: int) -> bytes:
    """Encode an image that arrived after `arrival_index` frames had been recorded.

    Depth is lossless. Color is JPEG, because no lossless encoder sustains the camera's frame rate.
    """
    if image.kind == COLOR_IMAGE:
        data = _encode_jpeg(image.pixels)
    else:
        data = zlib.compress(image.pixels.astype("<u2").tobytes(), level=1)
    header = IMAGE_HEADER.pack(image.time_s, arrival_index, IMAGE_KINDS.index(image.kind), *image.pixels.shape[:2])
    return encode_chunk(IMAGE_CHUNK, header + data)


def _encode_json(value: msgspec.Struct) -> bytes:
    return json.dumps(encode_struct(value), default=datetime.isoformat).encode()


def _encode_jpeg(pixels: IntArray) -> bytes:
    from PIL import Image  # imported here because most matches record no images

    with TemporaryFile() as file:  # Pillow releases the GIL only while it encodes to a real file
        Image.fromarray(pixels).save(file, "JPEG", quality=JPEG_QUALITY)
        file.seek(0)
        return file.read()
