"""The exception type for invalid user input."""

from pathlib import Path

MAX_CAUSE_LENGTH = 400  # characters; a cause may quote arbitrarily long file content


class InputError(ValueError):
    """An invalid file or setting. The message is one line that gives the file, the cause and the fix."""


def make_file_error(path: Path | str, cause: object) -> InputError:
    """Build an `InputError` with the single-line message `<path>: <cause>`.

    Args:
        path: The invalid file.
        cause: A message or an exception, shortened to about `MAX_CAUSE_LENGTH` characters. For an `OSError` only
            `strerror` is used, because the full text repeats the path.
    """
    reason = cause.strerror.lower() if isinstance(cause, OSError) and cause.strerror else str(cause)
    if len(reason) > MAX_CAUSE_LENGTH:
        reason = f"{reason[: MAX_CAUSE_LENGTH // 2]} ... {reason[-MAX_CAUSE_LENGTH // 2 :]}"
    return InputError(" ".join(f"{path}: {reason}".splitlines()))
