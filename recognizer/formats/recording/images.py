"""Decode the color and depth images of a recording."""

import zlib
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile

from recognizer.errors import InputError
from recognizer.formats.recording.reader import Recording, open_recording_file, read_recording
from recognizer.formats.recording.schema import DEPTH_IMAGE, IMAGE_HEADER, IMAGE_KINDS, RecordedImage
from recognizer.skeleton import RATE_HZ, IntArray

MAX_PIXEL_COUNT = 4096 * 2160
MAX_ARRIVAL_LAG_FRAMES = 60  # how long before or after its skeleton frame an image can arrive


def read_images(recording: Recording) -> Iterator[RecordedImage]:
    """Yield each image that was captured with a recorded frame. Skips images that fail their checksum.

    Raises:
        InputError: If an image with a correct checksum is invalid.
    """
    with open_recording_file(recording.path) as file:
        for payload in filter(None, (chunk.read_payload(file) for chunk in recording.image_chunks)):
            time_s, arrival_index, kind_index, height, width = IMAGE_HEADER.unpack_from(payload)
            if height * width > MAX_PIXEL_COUNT:
                raise InputError(f"has a {width}x{height} image, larger than the limit of {MAX_PIXEL_COUNT} pixels")
            if kind_index >= len(IMAGE_KINDS):
                raise InputError(f"has an image of unknown kind {kind_index}")
            # Search only near the arrival, because the sensor clock repeats its times after a reconnection.
            first_index = max(arrival_index - MAX_ARRIVAL_LAG_FRAMES, 0)
            frame_times_s = recording.frames["time_s"][first_index : arrival_index + MAX_ARRIVAL_LAG_FRAMES]
            differences_s = np.abs(frame_times_s - time_s)
            if len(differences_s) and differences_s.min() <= 0.5 / RATE_HZ:
                kind = IMAGE_KINDS[kind_index]
                pixels = _decode_pixels(kind, payload[IMAGE_HEADER.size :], height, width)
                yield RecordedImage(first_index + int(differences_s.argmin()), kind, pixels)


def read_file_images(path: Path) -> Iterator[RecordedImage]:
    """Yield the images of the recording at `path`, which is not opened until the first one is requested."""
    yield from read_images(read_recording(path))


def _decode_pixels(kind: str, data: bytes, height: int, width: int) -> IntArray:
    try:
        if kind == DEPTH_IMAGE:
            depth_bytes = zlib.decompressobj().decompress(data, 2 * height * width + 1)
            return np.frombuffer(depth_bytes, "<u2").reshape(height, width)
        if (image := JpegImageFile(BytesIO(data))).size != (width, height):
            raise ValueError(f"its size is {image.width}x{image.height}, but its header says {width}x{height}")
        return np.asarray(image)
    except (zlib.error, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise InputError(f"has a corrupt {kind} image: {error}") from error
