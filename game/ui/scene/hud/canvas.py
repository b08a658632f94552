"""Drawing in resolution-independent units, so that one HUD layout fits every window size."""

from functools import lru_cache

import pygame
from pygame.typing import Point, RectLike

from game.interpolation import clamp_value
from game.ui.scene.icons import Icon, render_icon
from game.ui.toolkit import palette
from game.ui.toolkit.palette import Color
from game.ui.toolkit.text import draw_text, render_text

MIN_WIDTH, MIN_HEIGHT = 1280, 720  # of a canvas, in HUD units
PANEL_ALPHA = 215


class HudCanvas:
    """Wraps a surface. The drawing methods take positions and sizes in HUD units.

    Attributes:
        rect: The surface's bounds in HUD units, at least `MIN_WIDTH` by `MIN_HEIGHT`.
    """

    def __init__(self, surface: pygame.Surface) -> None:
        self._surface = surface
        self._px_per_unit = min(surface.width / MIN_WIDTH, surface.height / MIN_HEIGHT)
        self.rect = self.to_units(surface.get_rect())

    def to_units(self, rect: pygame.Rect) -> pygame.FRect:
        """Convert `rect` from pixels to HUD units."""
        return pygame.FRect([length / self._px_per_unit for length in rect])

    def draw_panel(
        self, rect: RectLike, color: Color = palette.INK, radius: float = 12, alpha: int = PANEL_ALPHA
    ) -> None:
        """Draw a rectangle with corners of the given `radius` and an `alpha` in [0, 255]."""
        pixel_rect = self._to_pixels(rect)
        self._surface.blit(_render_panel(pixel_rect.size, color, round(radius * self._px_per_unit), alpha), pixel_rect)

    def fill_rect(self, rect: RectLike, color: Color, radius: float = 0) -> None:
        """Draw an opaque rectangle with corners of the given `radius`."""
        pygame.draw.rect(self._surface, color, self._to_pixels(rect), border_radius=round(radius * self._px_per_unit))

    def draw_bar(self, rect: pygame.FRect, fraction: float, color: Color, is_right_aligned: bool = False) -> None:
        """Fill `fraction` of the width of `rect`, clamped to [0, 1]."""
        filled = rect.move_to(width=rect.width * clamp_value(fraction))
        self.fill_rect(filled.move_to(right=rect.right) if is_right_aligned else filled, color, radius=4)

    def draw_text(
        self, text: str, size: float, color: Color = palette.TEXT, max_width: float | None = None, **anchor: Point
    ) -> pygame.FRect:
        """Draw one line and return its bounds.

        Args:
            text: Truncated with an ellipsis if it is wider than `max_width`.
            size: Font size.
            color: Text of any color but `palette.INK` is outlined in `palette.INK`.
            max_width: None for no limit.
            **anchor: A `pygame.Rect` attribute that positions the text, such as `center=(x, y)`.
        """
        scale = self._px_per_unit
        pixel_anchor = {name: (point[0] * scale, point[1] * scale) for name, point in anchor.items()}
        outline = None if color == palette.INK else palette.INK
        width_px = None if max_width is None else max_width * scale
        return self.to_units(
            draw_text(self._surface, text, size * scale, color, outline=outline, width=width_px, **pixel_anchor)
        )

    def draw_icon(self, icon: Icon, size: float, center: Point) -> None:
        """Draw `icon` in a square with sides of length `size`."""
        pixel_rect = self._to_pixels(pygame.FRect(0, 0, size, size).move_to(center=center))
        self._surface.blit(render_icon(icon, *pixel_rect.size), pixel_rect)

    def draw_notice(
        self, text: str, size: float, center: Point, color: Color = palette.TEXT, background: Color = palette.INK
    ) -> None:
        """Draw `text` at font size `size` on a panel that fits it."""
        text_width = render_text(text, round(size * self._px_per_unit), color).width / self._px_per_unit
        panel = pygame.FRect(0, 0, text_width + size, size * 1.6).move_to(center=center)
        self.draw_panel(panel, background, radius=size * 0.4)
        self.draw_text(text, size, color, center=(center[0], center[1] + size * 0.04))

    def _to_pixels(self, rect: RectLike) -> pygame.Rect:
        return pygame.Rect([round(length * self._px_per_unit) for length in pygame.FRect(rect)])


@lru_cache(maxsize=64)
def _render_panel(size: tuple[int, int], color: Color, radius: int, alpha: int) -> pygame.Surface:
    image = pygame.Surface(size, pygame.SRCALPHA)
    pygame.draw.rect(image, (*color, alpha), image.get_rect(), border_radius=radius)
    return image
