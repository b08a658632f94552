"""Selection of one player's skeletons from files that may show other people."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

from game.frames import PLAYER_COUNT
from game.names import get_guest_name, is_same_name
from game.profiles import list_profile_names
from recognizer.clip import Clip
from recognizer.errors import InputError, make_file_error
from recognizer.formats.players import get_player_names, get_puppet_indices, select_player

logger = logging.getLogger(__name__)

GUEST_NAMES = frozenset(map(get_guest_name, range(PLAYER_COUNT)))


class AttributedClip(NamedTuple):
    """A clip as it was read, and the one-player clip of the requested player in it."""

    source: Clip
    player_clip: Clip


def select_player_clips(clips: Sequence[Clip], player_name: str, side: int | None = None) -> list[AttributedClip]:
    """Find a player in each clip. A clip in which they cannot be identified is skipped with a logged warning.

    A column that names someone else is never selected. A guest could be anyone, so if any of `clips` has a named
    person, a guest is selected only by `side`.

    Args:
        clips: Clips with their puppets.
        player_name: The name to look for.
        side: The player's number, 1 or 2, in a clip of two people that does not name them.

    Raises:
        InputError: If every clip is skipped. The message gives the cause for the last one.
    """
    profile_names = list_profile_names()
    names_by_clip = [_get_person_names(clip, player_name, profile_names) for clip in clips]
    has_named_person = any(name for names in names_by_clip for name in names.values())
    selected, errors = [], []
    for clip, names in zip(clips, names_by_clip, strict=True):
        try:
            player = _find_player_index(clip, names, player_name, side, accepts_guest=not has_named_person)
            selected.append(AttributedClip(clip, select_player(clip, player)))
        except InputError as error:
            errors.append(error)
    fatal_error = errors.pop() if errors and not selected else None
    for skip_cause in errors:
        logger.warning("%s Skipped.", skip_cause)
    if fatal_error:
        raise fatal_error
    return selected


def _get_person_names(clip: Clip, player_name: str, profile_names: Sequence[str]) -> dict[int, str | None]:
    """Return the name of each column that is not a puppet, or None where it has no name or a guest's."""
    names: dict[int, str | None] = {}
    for index, name in enumerate(get_player_names(clip)):
        if index not in get_puppet_indices(clip):
            # A `subject` is usually an identifier such as `g3d-4`, so it is a name only if a profile has it.
            is_name = name not in GUEST_NAMES and "names" in clip.extra and bool(name.strip())
            is_known = any(is_same_name(name, known_name) for known_name in (player_name, *profile_names))
            names[index] = name if is_name or is_known else None
    return names


def _find_player_index(
    clip: Clip, names: dict[int, str | None], player_name: str, side: int | None, accepts_guest: bool
) -> int:
    if not names:
        raise make_file_error(clip.name, "has only puppets, which are never used as training data.")
    named_indices = [index for index, name in names.items() if name and is_same_name(name, player_name)]
    if len(named_indices) == 1:
        return named_indices[0]
    stored_names = get_player_names(clip)
    if any(is_same_name(stored_names[index], player_name) for index in get_puppet_indices(clip)):
        raise make_file_error(clip.name, f"has {player_name!r} as a puppet, which is never used as training data.")
    candidates = named_indices or [index for index, name in names.items() if name is None]
    if not candidates:
        other_names = " and ".join(map(repr, names.values()))
        raise make_file_error(clip.name, f"names {other_names}, not --player {player_name!r}.")
    if len(names) == 1:
        (index,) = candidates
        if stored_names[index] in GUEST_NAMES and side is None and not accepts_guest:
            raise make_file_error(clip.name, f"has a guest. If that is {player_name!r}, add --side {index + 1}.")
        return index
    if side is None:
        options = " or ".join(f"--side {index + 1}" for index in candidates)
        cause = f"has two people, and --player {player_name!r} does not identify one. Add {options}."
        raise make_file_error(clip.name, cause)
    if side - 1 not in candidates:
        raise make_file_error(clip.name, f"names {names[side - 1]!r} at --side {side}, not --player {player_name!r}.")
    return side - 1
