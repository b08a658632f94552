"""The container of a recording: append-only checksummed chunks, so that a crash can corrupt only the last one."""

import os
import struct
import zlib
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from recognizer.errors import InputError

MAGIC = b"\x89MATCH\r\n"
FORMAT_VERSION = 1
FILE_SIGNATURE = struct.Struct("<8sI")  # magic, version
CHUNK_HEADER = struct.Struct("<4sII")  # kind, payload length, checksum
MAX_PAYLOAD_BYTES = 2**28


class Chunk(NamedTuple):
    """A chunk's header and location.

    Attributes:
        kind: Four ASCII letters.
        offset: The position of the payload in the file, in bytes.
        length: The size of the payload in bytes.
        checksum: The stored result of `compute_checksum`.
    """

    kind: bytes
    offset: int
    length: int
    checksum: int

    def read_payload(self, file: BinaryIO) -> bytes | None:
        """Return the payload, or None if it fails its checksum."""
        file.seek(self.offset)
        payload = file.read(self.length)
        return payload if compute_checksum(self.kind, payload) == self.checksum else None


def compute_checksum(kind: bytes, payload: bytes) -> int:
    """Return the CRC-32 of `kind` followed by `payload`."""
    return zlib.crc32(payload, zlib.crc32(kind))


def scan_chunks(file: BinaryIO) -> Iterator[Chunk]:
    """Yield each chunk without reading its payload, up to the end of the file or the first incomplete chunk.

    Raises:
        InputError: If the file is empty, is not a recording, or has another version.
    """
    file_size = file.seek(0, os.SEEK_END)
    _validate_signature(file)
    offset = FILE_SIGNATURE.size
    while offset + CHUNK_HEADER.size <= file_size:
        file.seek(offset)
        kind, length, checksum = CHUNK_HEADER.unpack(file.read(CHUNK_HEADER.size))
        offset += CHUNK_HEADER.size
        if not kind.isalpha() or length > min(MAX_PAYLOAD_BYTES, file_size - offset):
            return
        yield Chunk(kind, offset, length, checksum)
        offset += length


def ends_with_empty_chunk(file: BinaryIO, kind: bytes) -> bool:
    """Return whether the file's last bytes are an empty chunk of `kind`, even if a scan cannot reach them."""
    file.seek(-CHUNK_HEADER.size, os.SEEK_END)
    return CHUNK_HEADER.unpack(file.read(CHUNK_HEADER.size)) == (kind, 0, compute_checksum(kind, b""))


def _validate_signature(file: BinaryIO) -> None:
    file.seek(0)
    signature = file.read(FILE_SIGNATURE.size)
    if not signature:
        raise InputError("is empty")
    if len(signature) < FILE_SIGNATURE.size or not signature.startswith(MAGIC):
        raise InputError("is not a Counterpunch recording")
    if (version := FILE_SIGNATURE.unpack(signature)[1]) != FORMAT_VERSION:
        raise InputError(f"is a recording of version {version}. Upgrade Counterpunch to open it.")
