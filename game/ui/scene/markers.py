"""Icons with optional labels, drawn at the world positions of events."""

import math
from typing import NamedTuple

import pygame

from game.ui.scene.icons import Icon, render_icon
from game.ui.scene.render.camera import Camera, Position, normalize_vectors
from game.ui.toolkit import palette
from game.ui.toolkit.palette import Color
from game.ui.toolkit.text import render_text
from recognizer.skeleton import FloatArray

SIZE_STEP_PX = 4  # icon sizes are quantized so that most hit the cache
# Fractions of the view's height
MAX_ICON_FRACTION = 0.22
LABEL_SIZE_FRACTION = 0.052
LABEL_GAP_FRACTION = 0.12
LABEL_ROW_FRACTION = 0.21


class EventMarker(NamedTuple):
    """An icon anchored in the world.

    Attributes:
        icon: The shape.
        position: World position of the icon's center.
        size_m: Width in world units.
        progress: The icon grows and fades as this runs from 0 to 1; None draws it without animation.
        label: Text shown near the icon.
        label_color: Color of `label`.
        is_horizontal: Whether the icon is foreshortened as if it lay on a horizontal surface.
        viewer: The only player whose view shows the marker; None for every view.
    """

    icon: Icon
    position: Position
    size_m: float
    progress: float | None = None
    label: str = ""
    label_color: Color = palette.GOLD
    is_horizontal: bool = False
    viewer: int | None = None


def draw_marker(
    surface: pygame.Surface, camera: Camera, origin: tuple[int, int], marker: EventMarker, is_label_above: bool
) -> None:
    """Draw `marker`, with its label offset so that it covers neither a face nor the ball.

    Args:
        surface: Shows a window of the camera's image.
        camera: Projects the marker's position.
        origin: The window's top left corner in the camera's image, in pixels.
        marker: What to draw.
        is_label_above: True puts the label above the characters; False puts it beside or below the icon.
    """
    center, px_per_m = camera.project_points(marker.position)
    center -= origin
    width, opacity = min(marker.size_m * float(px_per_m), surface.height * MAX_ICON_FRACTION), 1.0
    if marker.progress is not None:
        width *= min(0.65 + 3 * marker.progress, 1.0)
        opacity = min(1.6 * (1 - marker.progress) ** 2, 1.0)
    height = width * abs(normalize_vectors(camera.eye - marker.position)[1]) if marker.is_horizontal else width
    image = render_icon(marker.icon, _quantize_size(width), _quantize_size(height))
    image.set_alpha(round(255 * opacity))
    surface.blit(image, image.get_rect(center=center))
    image.set_alpha(255)
    if marker.label:
        _draw_label(surface, marker, center, is_label_above)


def _quantize_size(length_px: float) -> int:
    return SIZE_STEP_PX * max(round(length_px / SIZE_STEP_PX), 1)


def _draw_label(surface: pygame.Surface, marker: EventMarker, icon_center: FloatArray, is_above: bool) -> None:
    bounds, font_size = surface.get_rect(), round(surface.height * LABEL_SIZE_FRACTION)
    image = render_text(marker.label, font_size, marker.label_color, palette.INK)
    offset_x = math.copysign(bounds.height * LABEL_GAP_FRACTION + image.width / 2, icon_center[0] - bounds.centerx)
    rect = image.get_rect(center=(icon_center[0] + offset_x, icon_center[1] - font_size / 2))
    if is_above:
        rect.center = icon_center[0], bounds.height * LABEL_ROW_FRACTION
    elif rect.right > bounds.right + font_size or rect.left < -font_size:
        rect.top = icon_center[1] + 1.5 * font_size
    surface.blit(image, rect.move(0, -font_size * (marker.progress or 0.0) / 2).clamp(bounds.inflate(-font_size, 0)))
