"""Procedural textures for floors, walls and billboards."""

from collections.abc import Sequence

import numpy as np
import pygame

from game.ui.scene.render.camera import Size
from game.ui.toolkit.palette import Color
from game.ui.toolkit.text import draw_text
from recognizer.skeleton import FloatArray

GAME_TITLE = "COUNTERPUNCH"


def make_solid_texture(color: Color, size: Size = (1, 1)) -> pygame.Surface:
    """Create a texture filled with `color`."""
    texture = pygame.Surface(size, depth=32)
    texture.fill(color)
    return texture


def make_gradient_texture(colors: Sequence[Color], size: Size = (1, 64)) -> pygame.Surface:
    """Create a vertical gradient through `colors`, evenly spaced from top to bottom."""
    width, height = size
    stops = np.linspace(0, height - 1, len(colors))
    column = np.array([np.interp(range(height), stops, channel) for channel in zip(*colors, strict=True)]).T
    texture = pygame.surfarray.make_surface(np.tile(column, (width, 1, 1)).astype(np.uint8))
    return texture.convert(make_solid_texture(colors[0]))


def make_billboard_texture(boards: Sequence[tuple[str, Color, Color]], board_size: Size) -> pygame.Surface:
    """Create a horizontal row of advertising boards.

    Args:
        boards: Each board's text, text color and background color.
        board_size: Width and height of one board in pixels.
    """
    width, height = board_size
    texture = pygame.Surface((width * len(boards), height), depth=32)
    font_size, stripe_height = min(height * 0.55, width / 10.5), height // 16
    for index, (text, text_color, background) in enumerate(boards):
        rect = pygame.Rect(index * width, 0, width, height).inflate(-height // 16, 0)
        texture.fill(background, rect)
        texture.fill(text_color, (rect.topleft, (rect.width, stripe_height)))
        draw_text(texture, text, font_size, text_color, center=rect.move(0, stripe_height).center)
    return texture


def compute_radial_distances(size: Size) -> FloatArray:
    """Return each pixel's distance `[width, height]` from the center, scaled to 1 at the midpoint of each edge."""
    return np.hypot(*np.ix_(*(np.linspace(-1, 1, length, dtype=np.float32) for length in size)))


def apply_spotlight(
    texture: pygame.Surface, center_gain: float, edge_gain: float, noise_std: float = 0.012
) -> pygame.Surface:
    """Return a copy of `texture` multiplied by a radial light falloff.

    Args:
        texture: Its alpha channel is discarded.
        center_gain: Brightness factor at the center.
        edge_gain: Brightness factor at the midpoint of each edge.
        noise_std: Standard deviation of the per-pixel noise that is added to the factor.
    """
    gains = center_gain * (edge_gain / center_gain) ** compute_radial_distances(texture.size) ** 2
    gains += noise_std * np.random.default_rng(0).standard_normal(texture.size, np.float32)
    pixels = pygame.surfarray.array3d(texture) * gains[..., None]
    return pygame.surfarray.make_surface(pixels.clip(0, 255).astype(np.uint8))
