"""Read text files under a size limit."""

from pathlib import Path

from recognizer.errors import make_file_error

MAX_MOCAP_BYTES = 128 * 2**20


def read_limited_bytes(path: Path, max_bytes: int) -> bytes:
    """Read a whole file.

    Raises:
        InputError: If it is unreadable, empty, or larger than `max_bytes`.
    """
    try:
        if path.stat().st_size > max_bytes:
            raise make_file_error(path, f"is larger than the limit of {max_bytes / 2**20:g} MB")
        data = path.read_bytes()
    except OSError as error:
        raise make_file_error(path, error) from error
    if not data:
        raise make_file_error(path, "is empty")
    return data


def read_utf8_lines(path: Path, max_bytes: int) -> list[str]:
    """Read the lines of a UTF-8 file that may start with a byte-order mark.

    Raises:
        InputError: If it is unreadable, empty, larger than `max_bytes`, or not UTF-8.
    """
    data = read_limited_bytes(path, max_bytes)
    try:
        return data.decode("utf-8-sig").splitlines()
    except UnicodeDecodeError as error:
        raise make_file_error(path, "is not UTF-8 text. Save it as UTF-8.") from error


def read_mocap_text(path: Path, max_bytes: int) -> str:
    """Read a motion capture file with normalized line endings.

    Invalid UTF-8 is replaced, because only comments and names are not ASCII, and they may have any encoding.

    Raises:
        InputError: If it is unreadable, empty, or larger than `max_bytes`.
    """
    return "\n".join(read_limited_bytes(path, max_bytes).decode("utf-8-sig", errors="replace").splitlines())
