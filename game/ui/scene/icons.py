"""Vector icons for events. Each has a distinct shape, so none depends on color vision."""

from enum import Enum, auto
from functools import cache, lru_cache
from typing import TypeAlias, assert_never

import numpy as np
import pygame
from numpy.typing import ArrayLike

from game.ui.toolkit import palette
from game.ui.toolkit.palette import Color
from recognizer.skeleton import FloatArray

MASTER_SIZE_PX = 384
MIPMAP_FACTOR = 3  # scaling a small icon from a reduced master is several times faster
BURST_RADII = [1, 0.42, 0.72, 0.4, 0.92, 0.46, 0.66, 0.38] * 3 + [1]
SHIELD_RIGHT_HALF = np.array([(0, -1), (0.4, -0.8), (0.82, -0.74), (0.8, 0), (0.66, 0.42), (0.38, 0.76), (0, 1)])

Layers: TypeAlias = list[tuple[Color, FloatArray]]  # back to front: polygons [vertices, 2] within [-1, 1], y down


class Icon(Enum):
    """An icon's shape."""

    BURST = auto()
    SHIELD = auto()
    SWOOSH = auto()
    STAR = auto()
    RIPPLE = auto()
    RETICLE = auto()
    MESH = auto()
    CROSS = auto()
    BALL = auto()


@lru_cache(maxsize=192)
def render_icon(icon: Icon, width: int, height: int) -> pygame.Surface:
    """Return `icon` at the given size in pixels. The surface is cached, so callers must undo any change to it."""
    master = _render_mipmap(icon) if MIPMAP_FACTOR * width < MASTER_SIZE_PX else _render_master(icon)
    return pygame.transform.smoothscale(master, (width, height))


@cache
def _render_mipmap(icon: Icon) -> pygame.Surface:
    return pygame.transform.smoothscale(_render_master(icon), (MASTER_SIZE_PX // MIPMAP_FACTOR,) * 2)


@cache
def _render_master(icon: Icon) -> pygame.Surface:
    layers = _build_layers(icon)
    image = pygame.Surface((MASTER_SIZE_PX, MASTER_SIZE_PX), pygame.SRCALPHA)
    image.fill((*layers[0][0], 0))  # so that scaling blends the edge with the outline's color, not with black
    for color, polygon in layers:
        pygame.draw.polygon(image, color, ((polygon * 0.98 + 1) * MASTER_SIZE_PX / 2).tolist())
    return image


def _build_layers(icon: Icon) -> Layers:
    match icon:
        case Icon.BURST:
            spikes = _make_polar_points(BURST_RADII, start_turns=0.03)
            return _nest_polygon(spikes, (palette.BALL, 1), (palette.GOLD, 0.8), (palette.WHITE, 0.52))
        case Icon.SHIELD:
            shield = np.vstack([SHIELD_RIGHT_HALF, SHIELD_RIGHT_HALF[::-1] * (-1, 1)])
            return _nest_polygon(shield, (palette.WHITE, 1), (palette.BARRIER, 0.88), (palette.COOL, 0.74))
        case Icon.SWOOSH:
            widths = 0.13 * np.sin(np.linspace(0, np.pi, 40))
            arcs = (palette.WHITE, 1), (palette.GOOD, 0.78), (palette.WHITE, 0.56)
            return [(color, np.add(_make_arc(radius, widths, -0.2, 0.4), (0, 0.55))) for color, radius in arcs]
        case Icon.STAR:
            return _nest_polygon(_make_polar_points([1, 0.45] * 5 + [1]), (palette.INK, 1), (palette.GOLD, 0.8))
        case Icon.RIPPLE:
            return [(palette.WHITE, _make_arc(radius, [0.13] * 60)) for radius in (1, 0.55)]
        case Icon.RETICLE:
            return [(palette.GOLD, _make_arc(1, [0.13] * 12, quadrant / 4 + 0.04, 0.17)) for quadrant in range(4)]
        case Icon.MESH:
            offsets = -0.42, 0, 0.42
            outline = _make_diagonal_bars(palette.INK, 0.8, 0.09, offsets)
            return outline + _make_diagonal_bars(palette.WHITE, 0.76, 0.05, offsets)
        case Icon.CROSS:
            return _make_diagonal_bars(palette.WHITE, 1.05, 0.28) + _make_diagonal_bars(palette.RED, 0.96, 0.19)
        case Icon.BALL:
            return _nest_polygon(_make_polar_points([1] * 60), (palette.INK, 1), (palette.BALL, 0.85))
        case _:
            assert_never(icon)


def _make_polar_points(radii: ArrayLike, start_turns: float = 0.0, span_turns: float = 1.0) -> FloatArray:
    """Return a point per radius at evenly spaced angles, which are measured in turns clockwise from the top."""
    angles = 2 * np.pi * (start_turns + np.linspace(0, span_turns, np.size(radii)))
    return np.column_stack([np.sin(angles), -np.cos(angles)]) * np.array(radii)[:, None]


def _make_arc(outer_radius: float, widths: ArrayLike, start_turns: float = 0.0, span_turns: float = 1.0) -> FloatArray:
    inner = _make_polar_points(outer_radius - np.array(widths), start_turns, span_turns)
    outer = _make_polar_points(np.full(len(inner), outer_radius), start_turns, span_turns)
    return np.vstack([outer, inner[::-1]])


def _nest_polygon(polygon: FloatArray, *colors_and_scales: tuple[Color, float]) -> Layers:
    return [(color, polygon * scale) for color, scale in colors_and_scales]


def _make_diagonal_bars(
    color: Color, half_length: float, half_width: float, offsets: tuple[float, ...] = (0,)
) -> Layers:
    """Return a bar along each diagonal for each perpendicular offset from the center."""
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * (half_length, half_width)
    return [
        (color, np.add(corners, (0, offset)) @ np.array([(1, slope), (-slope, 1)]) / np.sqrt(2))
        for slope in (-1, 1)
        for offset in offsets
    ]
