"""Drawing primitives for screens. Antialiased shapes are rendered once and cached.

`**anchor` is always a `Rect` attribute that positions the result, such as `center=(x, y)`.
"""

import math
from functools import lru_cache

import numpy as np
import pygame
from pygame import Rect, Surface, Vector2
from pygame.typing import Point

from game.ui.toolkit import palette
from game.ui.toolkit.layout import CANVAS, SAFE_AREA
from game.ui.toolkit.palette import Color, mix_colors
from game.ui.toolkit.text import (
    FONT_HEADING,
    FONT_NORMAL,
    FONT_SMALL,
    LINE_SPACING,
    draw_text,
    render_text,
    truncate_text,
    wrap_text,
)

CORNER_RADIUS = 14
SUPERSAMPLING_FACTOR = 3
SHEAR = 0.18  # of headings and background stripes: horizontal pixels per vertical pixel
PANEL_SHADING = 0.14  # how much a panel's default edge is lightened and its bottom darkened
BACKGROUND_GLOWS = (((0.0, 1.0), palette.RED), ((1.0, 0.0), palette.BLUE))  # normalized position, color
RING_STEP_COUNT = 40
BADGE_FONT_SIZE, BADGE_HEIGHT, BADGE_MARGIN = 15, 24, 3


def draw_menu_background(surface: Surface) -> None:
    """Fill `surface` with the default menu background."""
    surface.blit(_render_menu_background())


def dim_surface(surface: Surface, strength: float = 0.75) -> None:
    """Darken `surface` by `strength`, from 0 (unchanged) to 1 (solid `palette.INK`)."""
    overlay = _render_dim_overlay()
    overlay.set_alpha(round(255 * strength))
    surface.blit(overlay)


def draw_panel(
    surface: Surface, rect: Rect, color: Color = palette.PANEL, edge: Color | None = None, opacity: int = 255
) -> None:
    """Draw a shaded, rounded rectangle.

    Args:
        surface: Destination.
        rect: Bounds of the panel.
        color: Fill color.
        edge: Border color. Defaults to a lighter `color`.
        opacity: Alpha of the fill, from 0 to 255.
    """
    surface.blit(_render_panel(rect.size, color, edge, opacity), rect)


def draw_heading(
    surface: Surface, text: str, size: int = FONT_HEADING, color: Color = palette.TEXT, **anchor: Point
) -> Rect:
    """Draw `text` in slanted upper case with a drop shadow, and return its bounding rectangle."""
    image = _render_heading(truncate_text(text.upper(), size, SAFE_AREA.width - size), size, color)
    return surface.blit(image, image.get_rect(**anchor), special_flags=pygame.BLEND_PREMULTIPLIED)


def draw_paragraph(
    surface: Surface,
    text: str,
    rect: Rect,
    size: int = FONT_NORMAL,
    color: Color = palette.TEXT,
    centered: bool = False,
) -> int:
    """Draw `text` wrapped to `rect.width` from `rect.top`, and return the y coordinate below its last line."""
    top = rect.top
    for line in wrap_text(text, size, rect.width):
        anchor = {"midtop": (rect.centerx, top)} if centered else {"topleft": (rect.left, top)}
        draw_text(surface, line, size, color, outline=None, width=rect.width, **anchor)
        top += round(size * LINE_SPACING)
    return top


def draw_keycap(
    surface: Surface, name: str, size: int = FONT_SMALL, edge: Color = palette.MUTED, **anchor: Point
) -> Rect:
    """Draw a keyboard key labeled `name`, and return the rectangle of its face."""
    height = round(size * 1.5)
    rect = Surface((max(height, render_text(name, size).width + size), height)).get_rect(**anchor)
    pygame.draw.rect(surface, edge, rect.move(0, size // 5), border_radius=size // 3)
    pygame.draw.rect(surface, palette.TEXT, rect, border_radius=size // 3)
    draw_text(surface, name, size, palette.INK, center=rect.move(0, 1).center)
    return rect


def draw_edge_badge(surface: Surface, label: str, warning: str | None, top: int) -> None:
    """Draw `label` with a green light at the right edge of the canvas from y = `top`, and any `warning` to its left."""
    width = render_text(label, BADGE_FONT_SIZE).width + BADGE_HEIGHT + 12
    badge = Rect(0, top + BADGE_MARGIN, width, BADGE_HEIGHT).move_to(right=CANVAS.right - 4 * BADGE_MARGIN)
    draw_panel(surface, badge, palette.INK, opacity=230)
    pygame.draw.aacircle(surface, palette.GOOD, (badge.left + 14, badge.centery), 5)
    draw_text(surface, label, BADGE_FONT_SIZE, midleft=badge.move(BADGE_HEIGHT, 1).midleft)
    if warning:
        width = render_text(warning, BADGE_FONT_SIZE).width + BADGE_HEIGHT
        warning_rect = badge.move_to(width=width, right=badge.left - 2 * BADGE_MARGIN)
        draw_panel(surface, warning_rect, palette.GOLD)
        draw_text(surface, warning, BADGE_FONT_SIZE, palette.INK, center=warning_rect.move(0, 1).center)


def draw_progress_bar(surface: Surface, rect: Rect, fraction: float, color: Color = palette.GOLD) -> None:
    """Draw a bar filled from the left by `fraction`, from 0 to 1."""
    pygame.draw.rect(surface, palette.PANEL_LIGHT, rect, border_radius=rect.height)
    pygame.draw.rect(surface, color, (*rect.topleft, rect.width * fraction, rect.height), border_radius=rect.height)


def draw_progress_ring(
    surface: Surface, center: Point, radius: int, fraction: float, color: Color = palette.GOLD
) -> None:
    """Draw a ring filled clockwise from the top by `fraction`, from 0 to 1."""
    image = _render_ring(radius, round(fraction * RING_STEP_COUNT), color)
    surface.blit(image, image.get_rect(center=center))


def draw_arrow(surface: Surface, center: Point, direction: int, color: Color, size: int = 11) -> None:
    """Draw a triangle of half-height `size` that points left (`direction` -1) or right (1)."""
    x, y = Vector2(center)
    tip = (x + direction * size * 0.8, y)
    vertices = [tip, *((x - direction * size * 0.6, y + sign * size) for sign in (-1, 1))]
    pygame.draw.polygon(surface, color, vertices)
    pygame.draw.aalines(surface, color, True, vertices)


def draw_gesture_dial(
    surface: Surface, center: Point, radius: int, fraction: float, left_degrees: float, right_degrees: float
) -> None:
    """Draw a pictogram of a gesture inside a progress ring.

    Args:
        surface: Destination.
        center: Center of the ring.
        radius: Outer radius in pixels.
        fraction: Progress of the gesture, from 0 to 1.
        left_degrees: Angle of the left arm, outwards from straight down.
        right_degrees: Angle of the right arm, outwards from straight down.
    """
    draw_progress_ring(surface, center, radius, fraction)
    image = _render_pictogram(round(1.25 * radius), left_degrees, right_degrees)
    surface.blit(image, image.get_rect(center=center))


@lru_cache(maxsize=1)
def _render_menu_background() -> Surface:
    """Render two corner glows overlaid with diagonal stripes."""
    grid_x, grid_y = np.meshgrid(np.linspace(0, 1, 160), np.linspace(0, 1, 90), indexing="ij")
    pixels = np.full((*grid_x.shape, 3), palette.INK, float)
    for (x, y), color in BACKGROUND_GLOWS:
        pixels += 0.5 * np.exp(-4 * (grid_x - x) ** 2 - 1.5 * (grid_y - y) ** 2)[..., None] * color
    image = Surface(CANVAS.size)
    image.blit(pygame.transform.smoothscale(pygame.surfarray.make_surface(pixels.astype(np.uint8)), CANVAS.size))
    stripes, shear_px = Surface(CANVAS.size), CANVAS.height * SHEAR
    for left in range(-160, CANVAS.width, 160):
        pygame.draw.line(stripes, (4, 4, 6), (left, CANVAS.bottom), (left + shear_px, 0), 80)
    image.blit(stripes, special_flags=pygame.BLEND_RGB_ADD)
    return image


@lru_cache(maxsize=1)
def _render_dim_overlay() -> Surface:
    overlay = Surface(CANVAS.size)
    overlay.fill(palette.INK)
    return overlay


@lru_cache(maxsize=96)
def _render_panel(size: tuple[int, int], color: Color, edge: Color | None, opacity: int) -> Surface:
    supersampled = Surface((size[0] * 2, size[1] * 2), pygame.SRCALPHA)
    edge = edge or mix_colors(color, palette.WHITE, PANEL_SHADING)
    radius = 2 * min(CORNER_RADIUS, min(size) // 2)
    supersampled.fill((*edge, 0))
    pygame.draw.rect(supersampled, (*color, opacity), supersampled.get_rect(), border_radius=radius)
    pygame.draw.rect(supersampled, edge, supersampled.get_rect(), width=4, border_radius=radius)
    gradient = Surface((1, 3), pygame.SRCALPHA)
    gradient.fill(palette.WHITE)
    gradient.set_at((0, 2), mix_colors(palette.WHITE, palette.BLACK, PANEL_SHADING))
    image = pygame.transform.smoothscale(supersampled, size)
    image.blit(pygame.transform.smoothscale(gradient, size), special_flags=pygame.BLEND_RGB_MULT)
    return image


@lru_cache(maxsize=48)
def _render_heading(text: str, size: int, color: Color) -> Surface:
    glyphs, shadow = (render_text(text, 2 * size, layer_color) for layer_color in (color, palette.INK))
    shadow_offset = size // 8
    upright = Surface((glyphs.width + shadow_offset, glyphs.height + shadow_offset), pygame.SRCALPHA)
    upright.fblits([(shadow, (shadow_offset, shadow_offset)), (glyphs, (0, 0))])
    sheared = Surface((upright.width + upright.height * SHEAR, upright.height), pygame.SRCALPHA)
    for y in range(upright.height):
        sheared.blit(upright, ((upright.height - y) * SHEAR, y), (0, y, upright.width, 1))
    return pygame.transform.smoothscale_by(sheared.premul_alpha(), 0.5)


@lru_cache(maxsize=256)
def _render_ring(radius: int, filled_step_count: int, color: Color) -> Surface:
    outer_radius = radius * SUPERSAMPLING_FACTOR
    supersampled, center = Surface((2 * outer_radius, 2 * outer_radius), pygame.SRCALPHA), Vector2(outer_radius)
    supersampled.fill((*palette.PANEL_LIGHT, 0))
    pygame.draw.circle(supersampled, palette.PANEL_LIGHT, center, outer_radius)
    if filled_step_count:
        angles = np.linspace(0, math.tau * filled_step_count / RING_STEP_COUNT, 2 * filled_step_count + 1).tolist()
        arc = [center + Vector2(0, -outer_radius).rotate_rad(angle) for angle in angles]
        pygame.draw.polygon(supersampled, color, [center, *arc])
    pygame.draw.circle(supersampled, palette.INK, center, 0.76 * outer_radius)
    return pygame.transform.smoothscale(supersampled, (2 * radius, 2 * radius))


@lru_cache(maxsize=8)
def _render_pictogram(height: int, left_degrees: float, right_degrees: float) -> Surface:
    unit = height * SUPERSAMPLING_FACTOR / 10
    supersampled = Surface((10 * unit, 10 * unit), pygame.SRCALPHA)
    head, neck, hips = (Vector2(5, y) * unit for y in (2, 3.9, 6))
    shoulder, hip = Vector2(1.1 * unit, -0.2 * unit), Vector2(0.45 * unit, 0)
    limb_roots = (neck + shoulder.reflect((1, 0)), neck + shoulder, hips - hip, hips + hip)
    limbs = zip(limb_roots, (left_degrees, -right_degrees, 8, -8), strict=True)
    lines = [(root, root + Vector2(0, 3.2 * unit).rotate(degrees)) for root, degrees in limbs]
    lines += [limb_roots[:2], (neck - hip, hips - hip), (neck + hip, hips + hip), (neck, hips)]
    supersampled.fill((*palette.TEXT, 0))
    pygame.draw.circle(supersampled, palette.TEXT, head, unit)
    for start, end in lines:
        for fraction in np.linspace(0, 1, 24).tolist():
            pygame.draw.circle(supersampled, palette.TEXT, start.lerp(end, fraction), 0.4 * unit)
    return pygame.transform.smoothscale(supersampled, (height, height))
