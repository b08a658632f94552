"""Detects an incompletely copied video file. OpenCV reads one to its premature end without reporting an error."""

import os
import struct
from pathlib import Path
from typing import BinaryIO

HEADER_BYTES = 256
ZERO_TAIL_BYTES = 1024  # an interrupted download can leave a file of full size that ends in zeros
MAX_BOX_COUNT = 100_000
MATROSKA_SIGNATURE = b"\x1a\x45\xdf\xa3"
MATROSKA_SEGMENT_ID = b"\x18\x53\x80\x67"


def is_file_incomplete(path: Path) -> bool:
    """Return whether an MP4, QuickTime, Matroska or AVI file is shorter than it declares, or ends in zeros."""
    with path.open("rb") as file:
        header, file_size = file.read(HEADER_BYTES), file.seek(0, os.SEEK_END)
        file.seek(max(file_size - ZERO_TAIL_BYTES, 0))
        if not any(file.read()):
            return True
        if header.startswith(b"RIFF"):
            return 8 + int.from_bytes(header[4:8], "little") > file_size
        if header.startswith(MATROSKA_SIGNATURE):
            return _find_segment_end(header) > file_size
        return _find_last_box_end(file, file_size) > file_size


def _find_segment_end(header: bytes) -> int:
    """Return the offset at which Matroska's segment ends, or 0 if its size is unknown, as in a live recording."""
    prefix, _, rest = header.partition(MATROSKA_SEGMENT_ID)
    if not rest:
        return 0
    size_length = 9 - rest[0].bit_length()  # the leading zero bits give the length of the size field
    unknown_size = 2 ** (7 * size_length) - 1
    size = int.from_bytes(rest[:size_length]) & unknown_size
    return 0 if size == unknown_size else len(prefix) + len(MATROSKA_SEGMENT_ID) + size_length + size


def _find_last_box_end(file: BinaryIO, file_size: int) -> int:
    """Return the offset at which the last top-level box of an MP4 or QuickTime file ends."""
    offset = 0
    for _ in range(MAX_BOX_COUNT):
        file.seek(min(offset, file_size))
        size, box_type, long_size = struct.unpack(">I4sQ", file.read(16).ljust(16, b"\0"))
        if not (size and box_type.isalnum()):  # the end of the file, a box that extends to it, or a trailer
            break
        offset += long_size if size == 1 else size
    return offset
