"""Glyph rendering in pygame's default font, and in the system's fonts for the scripts that it lacks."""

import unicodedata
from functools import cache, lru_cache
from itertools import groupby

import pygame
from pygame import Surface

from game.ui.toolkit.palette import Color

# In order of preference: fonts that come with Windows, macOS and Linux distributions.
SYSTEM_FONT_NAMES = (
    *("segoeui", "nirmalaui", "leelawadeeui", "microsoftyahei", "malgungothic", "ebrima", "segoeuisymbol"),
    *("arialunicodems", "geezapro", "sinhalasangammn", "applesymbols"),
    *("notosansarabic", "notosanshebrew", "notosansdevanagari", "notosansbengali", "notosanssinhala"),
    *("notosanstamil", "notosansthai", "notosanscjksc", "notoemoji", "dejavusans"),
)
# The ISO 15924 tags of the scripts that need shaping, by the first word of their characters' Unicode names.
SHAPED_SCRIPT_TAGS = {
    **{"ARABIC": "Arab", "HEBREW": "Hebr", "SYRIAC": "Syrc", "THAANA": "Thaa", "THAI": "Thai", "LAO": "Laoo"},
    **{"DEVANAGARI": "Deva", "BENGALI": "Beng", "GURMUKHI": "Guru", "GUJARATI": "Gujr", "ORIYA": "Orya"},
    **{"TAMIL": "Taml", "TELUGU": "Telu", "KANNADA": "Knda", "MALAYALAM": "Mlym", "SINHALA": "Sinh", "KHMER": "Khmr"},
}
COVERAGE_FONT_SIZE = 64
MISSING_CHARACTER = "\U0010ffff"  # no font has a glyph for it
WHITESPACE_CATEGORIES = ("Cc", "Cs", "Zl", "Zp", "Zs")  # drawn as a space


@lru_cache(maxsize=64)
def get_font(size: int, path: str | None = None) -> pygame.Font:
    """Return the font at `path`, or else the default font, with an em height of `size` pixels."""
    pygame.font.init()
    pygame.register_quit(get_font.cache_clear)  # `pygame.quit` invalidates every font
    return pygame.Font(path or pygame.font.get_default_font(), max(size, 1))


def render_glyphs(text: str, size: int, color: Color) -> Surface:
    """Render `text` as one line of the default font's height. Control characters become spaces.

    Each run of characters from one system font is shaped on its own, so joiners and right-to-left order apply in it.
    """
    default_font, runs = get_font(size), _split_runs(text)
    if not any(path for path, _ in runs):
        return _render_run(default_font, "".join(run for _, run in runs), color)
    images = [_render_run(get_font(size, path), run, color) for path, run in runs]
    line = Surface((sum(image.width for image in images), default_font.get_height()), pygame.SRCALPHA)
    left = 0
    for (path, _), image in zip(runs, images, strict=True):
        line.blit(image, (left, default_font.get_ascent() - get_font(size, path).get_ascent()))
        left += image.width
    return line


def _split_runs(text: str) -> list[tuple[str | None, str]]:
    """Split `text` into `(font path, characters)`, where None is the default font."""
    text = "".join(" " if unicodedata.category(character) in WHITESPACE_CATEGORIES else character for character in text)
    paths: list[str | None] = []
    for index, character in enumerate(text):
        previous_path = paths[-1] if paths else None
        if _is_format_character(character):
            paths.append(previous_path)
        elif character == " ":  # between two words of one font it stays in their run, which may be right-to-left
            next_character = text[index:].lstrip()[:1] or " "
            paths.append(previous_path if previous_path and previous_path == _find_font_path(next_character) else None)
        else:
            paths.append(_find_font_path(character))
    # The default font would draw a box for a format character.
    pairs = (pair for pair in zip(paths, text, strict=True) if pair[0] or not _is_format_character(pair[1]))
    return [(path, "".join(pair[1] for pair in run)) for path, run in groupby(pairs, key=lambda pair: pair[0])]


def _render_run(font: pygame.Font, text: str, color: Color) -> Surface:
    first_character = text[:1] or " "
    is_right_to_left = unicodedata.bidirectional(first_character) in ("R", "AL")
    font.set_direction(pygame.DIRECTION_RTL if is_right_to_left else pygame.DIRECTION_LTR)
    font.set_script(_get_script_tag(first_character) or "Zyyy")
    return font.render(text if font.size(text)[0] else "", True, color)  # SDL_ttf rejects other text of no width


def _get_script_tag(character: str) -> str | None:
    return SHAPED_SCRIPT_TAGS.get(unicodedata.name(character, "").partition(" ")[0])


def _is_format_character(character: str) -> bool:
    return unicodedata.category(character) == "Cf" or "\ufe00" <= character <= "\ufe0f"  # or a variation selector


@cache
def _find_font_path(character: str) -> str | None:
    """Return the first system font that has `character`, or None if the default font has it or no font does."""
    # The default font has only a few letters of the shaped scripts, and a word must not mix fonts.
    if character.isascii() or (not _get_script_tag(character) and _has_glyph(None, character)):
        return None
    paths = filter(None, (pygame.font.match_font(name, bold=True) for name in SYSTEM_FONT_NAMES))
    return next((path for path in paths if _has_glyph(path, character)), None)


def _has_glyph(path: str | None, character: str) -> bool:
    font = get_font(COVERAGE_FONT_SIZE, path)
    return font.metrics(character) != font.metrics(MISSING_CHARACTER)  # a missing glyph has the metrics of the box
