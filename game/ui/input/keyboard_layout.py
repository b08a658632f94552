"""Physical keys, and their names in the user's keyboard layout.

A character key is bound by its scancode, and identified by the key code that it has in the US layout: `pygame.K_a` is
the key to the right of Caps Lock, whether its keycap shows A, Q or Ф.
"""

import re
import string
from functools import cache

import pygame
from pygame import Event

US_KEY_BY_SCANCODE: dict[int, int] = {
    **{pygame.KSCAN_A + index: ord(letter) for index, letter in enumerate(string.ascii_lowercase)},
    pygame.KSCAN_MINUS: pygame.K_MINUS,
    pygame.KSCAN_EQUALS: pygame.K_EQUALS,
    pygame.KSCAN_LEFTBRACKET: pygame.K_LEFTBRACKET,
    pygame.KSCAN_RIGHTBRACKET: pygame.K_RIGHTBRACKET,
    pygame.KSCAN_SEMICOLON: pygame.K_SEMICOLON,
    pygame.KSCAN_APOSTROPHE: pygame.K_QUOTE,
    pygame.KSCAN_COMMA: pygame.K_COMMA,
    pygame.KSCAN_PERIOD: pygame.K_PERIOD,
    pygame.KSCAN_SLASH: pygame.K_SLASH,
}
ARROW_KEY_NAMES = {pygame.K_LEFT: "Left", pygame.K_RIGHT: "Right", pygame.K_UP: "Up", pygame.K_DOWN: "Down"}
SCANCODE_COUNT = 512
LAYOUT_CODE_POINTS = range(0x21, 0x2000)  # every alphabet up to Greek Extended


def get_physical_key(event: Event) -> int:
    """Return the US key code of the character key in a key `event`, or `event.key` for any other key."""
    return US_KEY_BY_SCANCODE.get(event.scancode, event.key)


def get_key_name(key: int) -> str:
    """Return the keycap text of the arrow or character key with the US key code `key`.

    A dead key has its US name, as has every key until the display is initialized.
    """
    if key in ARROW_KEY_NAMES:
        return ARROW_KEY_NAMES[key]
    character = (_read_layout() if pygame.display.get_init() else {}).get(key, chr(key))
    return character.upper() if len(character.upper()) == 1 else character  # the upper case of ß is SS


def format_key_names(template: str) -> str:
    """Replace each US character in angle brackets in `template`, such as `<a>`, with the name of its key."""
    return re.sub("<(.)>", lambda match: get_key_name(ord(match[1])), template)


def clear_layout_cache() -> None:
    """Make `get_key_name` read the keyboard layout again."""
    _read_layout.cache_clear()


@cache
def _read_layout() -> dict[int, str]:
    """Return the unshifted character of each character key, by US key code."""
    # pygame has no mapping from scancodes to key codes, but indexing a `ScancodeWrapper` applies the inverse.
    scancodes = pygame.key.ScancodeWrapper(range(SCANCODE_COUNT))  # type: ignore[arg-type]
    characters: dict[int, str] = {scancodes[code_point]: chr(code_point) for code_point in LAYOUT_CODE_POINTS}
    return {key: characters[scancode] for scancode, key in US_KEY_BY_SCANCODE.items() if scancode in characters}
