"""Textured quads for static geometry such as floors and walls, which is rasterized once per camera."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pygame

from game.ui.scene.render.camera import NEAR_PLANE_M, Vector3
from recognizer.jit import kernel
from recognizer.skeleton import FloatArray, IntArray

SAMPLE_OFFSETS = ((0.125, 0.625), (0.375, 0.125), (0.625, 0.875), (0.875, 0.375))  # supersampling within a pixel
DEPTH_BIAS = 0.98  # of two quads at nearly equal depth, the later one passes the depth test
OCCLUDING_ALPHA = 200  # texels with alpha up to this value, such as a net's, do not write depth


class TexturedQuad(NamedTuple):
    """A textured parallelogram in world space.

    Attributes:
        origin: Position of the texture's top left corner.
        u_edge: Vector from `origin` to the top right corner.
        v_edge: Vector from `origin` to the bottom left corner.
        texture: Image with straight alpha, or none.
    """

    origin: Vector3
    u_edge: Vector3
    v_edge: Vector3
    texture: pygame.Surface


def make_horizontal_quad(texture: pygame.Surface, width_m: float, length_m: float, y: float) -> TexturedQuad:
    """Create a quad at height `y`, centered on the y axis, whose texture is upright when viewed along +z."""
    return TexturedQuad((-width_m / 2, y, length_m / 2), (width_m, 0, 0), (0, 0, -length_m), texture)


def make_wall_quads(
    texture: pygame.Surface, width_m: float, length_m: float, bottom_y: float, top_y: float
) -> list[TexturedQuad]:
    """Create the four sides of a box centered on the y axis, with the texture facing inward."""
    half_width_m, half_length_m = width_m / 2, length_m / 2
    corners = [(x * half_width_m, z * half_length_m) for x, z in ((-1, 1), (1, 1), (1, -1), (-1, -1), (-1, 1))]
    return [
        TexturedQuad((x, top_y, z), (next_x - x, 0, next_z - z), (0, bottom_y - top_y, 0), texture)
        for (x, z), (next_x, next_z) in pairwise(corners)
    ]


@kernel
def rasterize_quad(pixels: IntArray, depth: FloatArray, texture: IntArray, homography: FloatArray) -> None:
    """Blend a textured quad into `pixels` and update `depth`.

    Args:
        pixels: Premultiplied ARGB target `[height, width]`.
        depth: Depth buffer `[height, width]` in metres.
        texture: Premultiplied ARGB texels `[texture_height, texture_width]`.
        homography: Matrix `[3, 3]` that maps a pixel's `(x, y, 1)` to `(u, v, 1) / z`.
    """
    height, width = pixels.shape
    color_sums, row_depths, occluding_counts = np.zeros((width, 4)), np.zeros(width), np.zeros(width, np.int64)
    u_over_z, v_over_z, inverse_z = homography[0], homography[1], homography[2]
    # Edge functions, all positive inside the quad: its four sides and the near plane.
    near_edge = np.array([0, 0, 1 / NEAR_PLANE_M]) - inverse_z
    edges = np.stack((u_over_z, v_over_z, inverse_z - u_over_z, inverse_z - v_over_z, near_edge))
    for y in range(height):
        for offset_x, offset_y in SAMPLE_OFFSETS:
            for x in range(*_clip_scanline(edges, offset_x, y + offset_y, width)):
                point = x + offset_x, y + offset_y
                z = 1 / _evaluate_affine(inverse_z, point)
                if z * DEPTH_BIAS < depth[y, x]:
                    u, v = _evaluate_affine(u_over_z, point) * z, _evaluate_affine(v_over_z, point) * z
                    texel = _sample_bilinear(texture, u, v)
                    row_depths[x] = z
                    occluding_counts[x] += texel[3] > OCCLUDING_ALPHA
                    for channel, value in enumerate(texel):
                        color_sums[x, channel] += value / len(SAMPLE_OFFSETS)
        for x in range(width):
            if color_sums[x, 3] > 0:
                background, transmittance, blended = pixels[y, x], 1 - color_sums[x, 3] / 255, 0
                for channel in range(4):
                    shift = 8 * channel
                    blended |= int(color_sums[x, channel] + (background >> shift & 255) * transmittance + 0.5) << shift
                    color_sums[x, channel] = 0
                pixels[y, x] = blended
                if 2 * occluding_counts[x] >= len(SAMPLE_OFFSETS):
                    depth[y, x] = row_depths[x]
                occluding_counts[x] = 0


@kernel
def _evaluate_affine(coefficients: FloatArray, point: tuple[float, float]) -> float:
    return coefficients[0] * point[0] + coefficients[1] * point[1] + coefficients[2]


@kernel
def _clip_scanline(edges: FloatArray, x: float, y: float, width: int) -> tuple[int, int]:
    """Return the range of integers `i` in `[0, width)` for which `(x + i, y)` is inside every edge."""
    start, stop = 0.0, float(width)
    for edge in edges:
        value = _evaluate_affine(edge, (x, y))
        if edge[0] > 0:
            start = max(start, -value / edge[0])
        elif edge[0] < 0:
            stop = min(stop, -value / edge[0])
        elif value < 0:
            return 0, 0
    return (math.ceil(start), math.ceil(stop)) if start < stop else (0, 0)


@kernel
def _sample_bilinear(texture: IntArray, u: float, v: float) -> tuple[float, float, float, float]:
    """Return blue, green, red and alpha at the texture coordinates `(u, v)`, clamped to the texture's edges."""
    height, width = texture.shape
    x, y = min(max(u * width - 0.5, 0.0), width - 1), min(max(v * height - 0.5, 0.0), height - 1)
    left, top = int(x), int(y)
    blue = green = red = alpha = 0.0
    for row, row_weight in ((top, 1 + top - y), (min(top + 1, height - 1), y - top)):
        for column, column_weight in ((left, 1 + left - x), (min(left + 1, width - 1), x - left)):
            texel, weight = texture[np.uintp(row), np.uintp(column)], column_weight * row_weight
            blue, green = blue + (texel & 255) * weight, green + (texel >> 8 & 255) * weight
            red, alpha = red + (texel >> 16 & 255) * weight, alpha + (texel >> 24) * weight
    return blue, green, red, alpha
