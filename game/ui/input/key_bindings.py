"""The mapping from keys to a sport's controls."""

from collections.abc import Sequence
from typing import NamedTuple

import pygame

from game.sports import get_sport
from game.ui.input.keyboard_layout import get_key_name

PAUSE_KEY = pygame.K_ESCAPE
OVERLAY_KEY = pygame.K_TAB


class Key(NamedTuple):
    """A physical key. `code` is its key code in the US layout, as returned by `get_physical_key`."""

    code: int

    @property
    def name(self) -> str:
        """The text on the keycap in the current layout."""
        return get_key_name(self.code)


def _make_letter_keys(letters: str) -> list[Key]:
    return [Key(ord(letter.lower())) for letter in letters]


JOIN_KEY = Key(pygame.K_j)
ARROW_KEYS = [Key(code) for code in (pygame.K_LEFT, pygame.K_RIGHT, pygame.K_UP, pygame.K_DOWN)]
# One set per player. Key `i` operates `SportDefinition.controls[i]`; a sport may leave the last keys unbound.
KEY_SETS = (_make_letter_keys("ADWSFGH"), [*ARROW_KEYS, *_make_letter_keys("IOP")])


def get_control_keys(sport: str, player: int) -> dict[str, Key]:
    """Return the keys of `player` by control name."""
    return {control.name: key for control, key in zip(get_sport(sport).controls, KEY_SETS[player], strict=False)}


def make_key_bindings(sport: str, players: Sequence[int]) -> dict[int, tuple[int, str]]:
    """Return `(player, control name)` by `Key.code`.

    Args:
        sport: Name of a registered sport.
        players: Indices of the keyboard players. A single player gets both key sets.
    """
    return {
        key.code: (owner if owner in players else players[0], control_name)
        for owner in range(len(KEY_SETS) if players else 0)
        for control_name, key in get_control_keys(sport, owner).items()
    }
