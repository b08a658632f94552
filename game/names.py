"""Player names: their normal form, comparison and limits."""

import unicodedata

from recognizer.errors import InputError

MAX_NAME_LENGTH = 24  # code points
# The format characters that are part of a spelling: the zero-width non-joiner and joiner, the Mongolian vowel
# separator, and the tags of emoji flags. The others, such as direction marks, are removed.
SPELLING_FORMAT_CHARACTERS = frozenset(map(chr, (0x200C, 0x200D, 0x180E, *range(0xE0020, 0xE0080))))


def normalize_name(name: str) -> str:
    """Return `name` composed (NFC), with single spaces and no format characters that do not affect its spelling."""
    name = "".join(
        character
        for character in name
        if unicodedata.category(character) != "Cf" or character in SPELLING_FORMAT_CHARACTERS
    )
    return unicodedata.normalize("NFC", " ".join(name.split()))


def validate_name(name: str) -> str:
    """Return `normalize_name(name)`. Unassigned code points are accepted, because emoji are newer than Python.

    Raises:
        InputError: If the result is longer than `MAX_NAME_LENGTH`, has a control character, or has no visible one.
    """
    name = normalize_name(name)
    categories = set(map(unicodedata.category, name))
    if len(name) > MAX_NAME_LENGTH or categories & {"Cc", "Cs"} or categories <= {"Cf", "Zs"}:
        raise InputError(f"{name!r} cannot be a player's name, which is 1 to {MAX_NAME_LENGTH} printable characters")
    return name


def is_same_name(first: str, second: str) -> bool:
    """Return whether two names are equal after `normalize_name`, ignoring case."""
    return normalize_name(first).casefold() == normalize_name(second).casefold()


def get_guest_name(player: int) -> str:
    """Return the name that is shown and recorded for a player with no profile, at index `player`."""
    return f"Player {player + 1}"
