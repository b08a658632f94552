"""Lines of text. Rendered lines are cached, so redrawing one costs a single blit."""

import math
from functools import lru_cache
from itertools import product

import pygame
from pygame import Rect, Surface
from pygame.typing import Point

from game.ui.toolkit import palette
from game.ui.toolkit.fonts import render_glyphs
from game.ui.toolkit.palette import Color

FONT_HEADING, FONT_LARGE, FONT_NORMAL, FONT_SMALL = 52, 32, 24, 19  # em heights in pixels
LINE_SPACING = 1.3  # in em heights
MIN_DIRECT_RENDER_SIZE = 40  # smaller text is supersampled
SUPERSAMPLING_FACTOR = 3
OUTLINE_FRACTION = 0.05  # of the font size


@lru_cache(maxsize=192)
def render_text(text: str, size: int, color: Color = palette.TEXT, outline: Color | None = None) -> Surface:
    """Render `text` as one line, with control characters replaced by spaces.

    Returns:
        A cached surface. Copy it before modifying it.
    """
    glyphs = _render_smooth_glyphs(text, size, color)
    if outline is None:
        return glyphs
    outline_glyphs, thickness = _render_smooth_glyphs(text, size, outline), max(1, round(size * OUTLINE_FRACTION))
    image = Surface(glyphs.get_rect().inflate(2 * thickness, 2 * thickness).size, pygame.SRCALPHA)
    image.fblits([(outline_glyphs, offset) for offset in product((0, thickness, 2 * thickness), repeat=2)])
    image.blit(glyphs, (thickness, thickness))
    return image


def _render_smooth_glyphs(text: str, size: int, color: Color) -> Surface:
    if size >= MIN_DIRECT_RENDER_SIZE or not text:
        return render_glyphs(text, size, color)
    # Without supersampling, small glyphs snap to whole pixels and are unevenly spaced.
    supersampled = render_glyphs(text, size * SUPERSAMPLING_FACTOR, color)
    target_size = [math.ceil(length / SUPERSAMPLING_FACTOR) for length in supersampled.size]
    return pygame.transform.smoothscale(supersampled, target_size)


@lru_cache(maxsize=512)
def truncate_text(text: str, size: int, width: int) -> str:
    """Return `text` if it fits in `width` pixels, else its longest prefix that fits with an ellipsis."""
    if render_text(text, size).width <= width:
        return text
    prefix = ""
    for character in text:
        if render_text(f"{prefix}{character}…", size).width > width:
            break
        prefix += character
    return f"{prefix}…"


@lru_cache(maxsize=128)
def wrap_text(text: str, size: int, width: int) -> tuple[str, ...]:
    """Split `text` at whitespace into lines of at most `width` pixels. A wider word gets its own line."""
    lines: list[str] = []
    for word in text.split():
        if lines and render_text(f"{lines[-1]} {word}", size).width <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return tuple(lines)


def draw_text(
    surface: Surface,
    text: str,
    size: float,
    color: Color = palette.TEXT,
    *,
    outline: Color | None = None,
    width: float | None = None,
    **anchor: Point,
) -> Rect:
    """Draw one line of text and return its bounding rectangle.

    Args:
        surface: Destination.
        text: The line to draw.
        size: Em height in pixels.
        color: Glyph color.
        outline: Outline color, or None for no outline.
        width: Maximum width in pixels. Wider text is truncated with an ellipsis.
        **anchor: A `Rect` attribute that positions the line, such as `center=(x, y)`.
    """
    if width is not None:
        text = truncate_text(text, round(size), round(width))
    image = render_text(text, round(size), color, outline)
    rect = image.get_rect(**anchor)
    surface.blit(image, rect)
    return rect
