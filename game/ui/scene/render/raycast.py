"""Ray-casts lit, antialiased capsules, one screen tile at a time.

The inner loops are short, branch-free, of fixed length and float32 only, so they compile to SIMD instructions; that is
what makes the renderer fast enough without a GPU. A plane of the tile buffer is updated by adding to it, never by
selecting between its old value and a new one, because a select compiles to a slow masked store.
"""

import math
from typing import Any

import numpy as np
from numba import njit

from game.ui.scene.render.camera import Vector3
from game.ui.scene.render.primitives import CapsuleArray
from recognizer.jit import SAFE_FAST_MATH, Record, kernel
from recognizer.skeleton import FloatArray, IntArray

# `bin_capsules` culls NaNs, and with `nnan` each `min` and `max` compiles to one instruction.
inline_kernel = njit(forceinline=True, fastmath=SAFE_FAST_MATH | {"nnan"}, error_model="numpy")
f32: Any = np.float32  # a single float64 in a loop halves its speed
ZERO, HALF, ONE, EPSILON, CHANNEL_MAX = f32(0), f32(0.5), f32(1), f32(1e-9), f32(255)

TILE_WIDTH, TILE_HEIGHT = 16, 8
TILE_PIXEL_COUNT = TILE_WIDTH * TILE_HEIGHT

# Offsets of the planes in a tile buffer. A vector takes three consecutive planes.
COLOR = 0  # premultiplied RGB
ALPHA = 3 * TILE_PIXEL_COUNT
DEPTH = 4 * TILE_PIXEL_COUNT
MATERIAL_ID = 5 * TILE_PIXEL_COUNT
RAY = 6 * TILE_PIXEL_COUNT  # unit direction
# The remaining planes are scratch space for the current capsule.
NORMAL = 9 * TILE_PIXEL_COUNT
HIT_DEPTH = 12 * TILE_PIXEL_COUNT
EDGE_DISTANCE = 13 * TILE_PIXEL_COUNT  # to the silhouette in metres, positive inside
SWEEP_FRACTION = 14 * TILE_PIXEL_COUNT
COVERAGE = 15 * TILE_PIXEL_COUNT
TILE_BUFFER_LENGTH = 16 * TILE_PIXEL_COUNT

# The lights are fixed in camera space, so that both players' views are lit identically.
KEY_DIRECTION, SPECULAR_DIRECTION, RIM_DIRECTION = (
    tuple(f32(direction) / f32(math.hypot(*direction)))
    for direction in ((-0.5, 0.68, -0.54), (-0.28, 0.42, -0.86), (0.75, 0.6, 0.2))
)
KEY_COLOR = tuple(f32([0.56, 0.6, 0.56]))
AMBIENT_COLOR = tuple(f32([0.54, 0.47, 0.5]))
RIM_INTENSITY = f32(150)
BLEND_DEPTH_M = f32(0.05)  # capsules of the same color cross-fade over this depth difference
HALO_DARKNESS = f32(0.3)
HALO_DEPTH_GAP_M = f32(0.1)  # a halo fades in as the depth gap grows from 0.5 to 1.5 times this


@kernel
def render_tiles(
    pixels: IntArray,
    offset: tuple,
    depth: FloatArray,
    writes_depth: bool,
    capsules: CapsuleArray,
    bins: tuple,
    intrinsics: tuple,
    window: tuple,
    rows: tuple,
) -> None:
    """Render a window of the camera's image into `pixels`, without bounds checks.

    Args:
        pixels: Premultiplied ARGB target `[height, width]`.
        offset: The x and y in `pixels` of the window's top left corner.
        depth: Depth buffer of the whole image, in metres.
        writes_depth: Whether to store the capsules' depths in `depth`.
        capsules: In camera space.
        bins: The result of `bin_capsules`.
        intrinsics: As passed to `bin_capsules`.
        window: As passed to `bin_capsules`.
        rows: The first row of tiles to render and the stride between rows.
    """
    heads, nodes = bins
    tile, focal_px = np.empty(TILE_BUFFER_LENGTH, np.float32), f32(intrinsics[0])
    for row in range(rows[0], heads.shape[0], rows[1]):
        for column in range(heads.shape[1]):
            node, left, top = heads[row, column], window[0] + column * TILE_WIDTH, window[1] + row * TILE_HEIGHT
            if node < 0:
                continue
            width, height = min(TILE_WIDTH, window[2] - left), min(TILE_HEIGHT, window[3] - top)
            _initialize_tile(tile, depth, (left, top, width, height), intrinsics)
            while node >= 0:
                capsule, node = capsules[nodes[node, 0]], nodes[node, 1]
                if _intersect_capsule(tile, capsule) and _apply_coverage(tile, capsule, focal_px):
                    _shade_capsule(tile, capsule)
            target_rect = offset[0] + column * TILE_WIDTH, offset[1] + row * TILE_HEIGHT, width, height
            _composite_tile(tile, pixels, target_rect)
            if writes_depth:
                for pixel in range(TILE_PIXEL_COUNT):
                    if pixel % TILE_WIDTH < width and pixel // TILE_WIDTH < height:
                        depth[top + pixel // TILE_WIDTH, left + pixel % TILE_WIDTH] = tile[DEPTH + pixel]


@inline_kernel
def _initialize_tile(tile: FloatArray, depth: FloatArray, rect: tuple, intrinsics: tuple) -> None:
    """Clear the tile, generate its rays and load its region of the depth buffer."""
    left, top, width, height = rect
    pixel_size = f32(1 / intrinsics[0])
    first_x, first_y = f32(left + 0.5 - intrinsics[1]), f32(intrinsics[2] - top - 0.5)
    for index in range(RAY):
        tile[index] = ZERO
    for pixel in range(TILE_PIXEL_COUNT):
        ray = (
            (first_x + f32(np.int32(pixel % TILE_WIDTH))) * pixel_size,
            (first_y - f32(np.int32(pixel // TILE_WIDTH))) * pixel_size,
            ONE,
        )
        _store_vector(tile, RAY, pixel, _scale_vector(ray, ONE / math.sqrt(_dot_product(ray, ray))))
    for row in range(height):
        for column in range(width):
            tile[DEPTH + row * TILE_WIDTH + column] = depth[np.uintp(top + row), np.uintp(left + column)]


@inline_kernel
def _composite_tile(tile: FloatArray, pixels: IntArray, rect: tuple) -> None:
    left, top, width, height = rect
    for row in range(height):
        for column in range(width):
            pixel, x, y = row * TILE_WIDTH + column, np.uintp(left + column), np.uintp(top + row)
            (red, green, blue), alpha = _load_vector(tile, COLOR, pixel), tile[ALPHA + pixel]
            background, blended = pixels[y, x], np.int32(0)
            for shift, value in ((0, blue), (8, green), (16, red), (24, alpha * CHANNEL_MAX)):
                blended |= np.int32(value + f32(np.int32(background >> shift & 255)) * (ONE - alpha) + HALF) << shift
            pixels[y, x] = blended


@inline_kernel
def _intersect_capsule(tile: FloatArray, capsule: Record) -> bool:
    """Find each ray's first intersection with the capsule, or its closest approach.

    Fills the NORMAL, HIT_DEPTH and EDGE_DISTANCE planes, and leaves the penetration, radius² − distance², in COVERAGE.
    Returns False if every ray misses both the capsule and its halo.
    """
    endpoints, inverse_scale = capsule["endpoints"], capsule["inverse_scale"]
    matrix = _get_row(inverse_scale, 0), _get_row(inverse_scale, 1), _get_row(inverse_scale, 2)
    start = _transform_vector(matrix, _get_row(endpoints, 0))
    axis = _transform_vector(matrix, _add_scaled(_get_row(endpoints, 1), _get_row(endpoints, 0), -ONE))
    start_radius, taper, halo_m = capsule["radii"][0], capsule["radii"][1] - capsule["radii"][0], capsule["halo_m"]
    larger_end = ONE if taper > ZERO else ZERO
    # Until the normals are known, NORMAL holds the rays in sphere space and EDGE_DISTANCE the maximum penetration.
    for pixel in range(TILE_PIXEL_COUNT):
        ray = _transform_vector(matrix, _load_vector(tile, RAY, pixel))
        inverse_length = ONE / math.sqrt(_dot_product(ray, ray))
        _store_vector(tile, NORMAL, pixel, _scale_vector(ray, inverse_length))
        tile[HIT_DEPTH + pixel] = inverse_length * tile[RAY + 2 * TILE_PIXEL_COUNT + pixel]
        tile[SWEEP_FRACTION + pixel], tile[EDGE_DISTANCE + pixel] = larger_end, -CHANNEL_MAX
    if _dot_product(axis, axis) > taper * taper:  # otherwise the larger end's sphere contains the whole capsule
        for pixel in range(TILE_PIXEL_COUNT):
            tile[SWEEP_FRACTION + pixel], tile[EDGE_DISTANCE + pixel] = _solve_sweep(
                _load_vector(tile, NORMAL, pixel), start, axis, start_radius, taper
            )
    for pixel in range(TILE_PIXEL_COUNT):
        ray, fraction = _load_vector(tile, NORMAL, pixel), tile[SWEEP_FRACTION + pixel]
        center, radius = _add_scaled(start, axis, fraction), start_radius + fraction * taper
        center_distance = _dot_product(center, ray)
        perpendicular = _add_scaled(center, ray, -center_distance)
        penetration = radius * radius - _dot_product(perpendicular, perpendicular)
        half_chord = math.sqrt(max(penetration, ZERO))
        x, y, z = _add_scaled(perpendicular, ray, half_chord)
        normal = _add_scaled(_add_scaled(_scale_vector(matrix[0], -x), matrix[1], -y), matrix[2], -z)
        _store_vector(tile, NORMAL, pixel, normal)
        tile[HIT_DEPTH + pixel] *= center_distance - half_chord
        # A ray that grazes the first sphere of the sweep may penetrate a later one deeply.
        tile[COVERAGE + pixel] = max(penetration, tile[EDGE_DISTANCE + pixel])
    is_in_range = False
    for pixel in range(TILE_PIXEL_COUNT):
        normal = _load_vector(tile, NORMAL, pixel)
        inverse_length = ONE / math.sqrt(_dot_product(normal, normal) + EPSILON * EPSILON)
        _store_vector(tile, NORMAL, pixel, _scale_vector(normal, inverse_length))
        tile[EDGE_DISTANCE + pixel] = tile[COVERAGE + pixel] * inverse_length * HALF
        is_in_range |= tile[EDGE_DISTANCE + pixel] > -halo_m - tile[HIT_DEPTH + pixel] / CHANNEL_MAX
    return is_in_range


@inline_kernel
def _solve_sweep(ray: Vector3, start: Vector3, axis: Vector3, radius: float, taper: float) -> tuple[float, float]:
    """Return the sweep fraction of the first sphere that `ray` hits, and the maximum penetration of any sphere."""
    start_parallel, axis_parallel = _dot_product(start, ray), _dot_product(axis, ray)
    start_perpendicular = _add_scaled(start, ray, -start_parallel)
    axis_perpendicular = _add_scaled(axis, ray, -axis_parallel)
    # At sweep fraction t, the penetration is c + 2bt − at².
    a = _dot_product(axis_perpendicular, axis_perpendicular) - taper * taper
    b = radius * taper - _dot_product(start_perpendicular, axis_perpendicular)
    c = radius * radius - _dot_product(start_perpendicular, start_perpendicular)
    slope = axis_parallel * (ONE / math.sqrt(max(_dot_product(axis, axis) - taper * taper, EPSILON)))
    inverse_a, larger_end = ONE / (a if abs(a) > EPSILON else EPSILON), ONE if taper > ZERO else ZERO
    first_hit = _clamp_unit((b - slope * math.sqrt(max(a * c + b * b, ZERO))) * inverse_a)
    # If a < 0, the ray's direction lies within the cone's aperture.
    deepest = larger_end if a < ZERO else _clamp_unit(b * inverse_a)
    fraction = larger_end if (a < ZERO) & (axis_parallel * taper < ZERO) else first_hit
    return fraction, c + deepest * (b + b - a * deepest)


@inline_kernel
def _apply_coverage(tile: FloatArray, capsule: Record, focal_px: float) -> bool:
    """Fill the COVERAGE plane, attenuate the covered color and update the depth. Return False if nothing is covered."""
    clip_normal, clip_offset, blur = _to_vector(capsule["clip_plane"]), capsule["clip_plane"][3], capsule["blur"]
    # An integer, so that the additive update of MATERIAL_ID is exact.
    material_id = ONE + np.floor(_dot_product(_to_vector(capsule["color"]), (ONE, f32(256), f32(65536))))
    inverse_halo = ONE / (capsule["halo_m"] + EPSILON)
    if _dot_product(clip_normal, clip_normal) > ZERO:
        for pixel in range(TILE_PIXEL_COUNT):
            ray = _load_vector(tile, RAY, pixel)
            hit_projection = _dot_product(clip_normal, ray) * tile[HIT_DEPTH + pixel] / ray[2]
            tile[EDGE_DISTANCE + pixel] -= max(tile[EDGE_DISTANCE + pixel] + hit_projection + clip_offset, ZERO)
    is_visible = False
    inverse_blur = ONE / (max(capsule["radii"][0], capsule["radii"][1]) ** f32(2) * blur + EPSILON)
    for pixel in range(TILE_PIXEL_COUNT):
        z, edge_distance_m = tile[HIT_DEPTH + pixel], tile[EDGE_DISTANCE + pixel]
        px_per_m, falloff = focal_px / z, _clamp_unit(tile[COVERAGE + pixel] * inverse_blur)
        shape_coverage = falloff * falloff if blur > ZERO else _clamp_unit(HALF + edge_distance_m * px_per_m)
        depth_gap_m, is_same_material = tile[DEPTH + pixel] - z, tile[MATERIAL_ID + pixel] == material_id
        depth_sharpness = ONE / BLEND_DEPTH_M if is_same_material else px_per_m
        coverage = shape_coverage * _clamp_unit(HALF + depth_gap_m * depth_sharpness)
        halo_falloff = _clamp_unit(ONE + min(edge_distance_m, -EPSILON) * inverse_halo)
        halo = halo_falloff * _clamp_unit(depth_gap_m / HALO_DEPTH_GAP_M - HALF)
        attenuation = (ONE - coverage) * (ONE - halo * halo * HALO_DARKNESS)
        _store_vector(tile, COLOR, pixel, _scale_vector(_load_vector(tile, COLOR, pixel), attenuation))
        is_nearest = (shape_coverage > HALF) & (depth_gap_m > ZERO) & (blur == ZERO)
        tile[DEPTH + pixel] -= depth_gap_m if is_nearest else ZERO
        tile[MATERIAL_ID + pixel] += material_id - tile[MATERIAL_ID + pixel] if is_nearest else ZERO
        tile[COVERAGE + pixel] = coverage
        is_visible |= coverage > ZERO
    return is_visible


@inline_kernel
def _shade_capsule(tile: FloatArray, capsule: Record) -> None:
    """Add the capsule's lit color to the tile, weighted by its coverage."""
    color, gloss = _to_vector(capsule["color"]), capsule["gloss"]
    emission, opacity = capsule["emission"], capsule["opacity"]
    for pixel in range(TILE_PIXEL_COUNT):
        normal, coverage = _load_vector(tile, NORMAL, pixel), tile[COVERAGE + pixel]
        fresnel = ONE - _clamp_unit(-_dot_product(normal, _load_vector(tile, RAY, pixel)))
        diffuse = _clamp_unit(_dot_product(normal, KEY_DIRECTION) * f32(0.8) + f32(0.2))
        ambient = ONE + normal[1] * f32(0.12)
        specular = _clamp_unit(_dot_product(normal, SPECULAR_DIRECTION))
        for _ in range(5):  # exponent 32
            specular *= specular
        highlight = (
            specular * gloss * CHANNEL_MAX
            + fresnel * fresnel * _clamp_unit(_dot_product(normal, RIM_DIRECTION)) * RIM_INTENSITY
        ) * (ONE - emission)
        incident = _add_scaled(_scale_vector(AMBIENT_COLOR, ambient), KEY_COLOR, diffuse)
        light = _add_scaled(_scale_vector(incident, ONE - emission), (ONE, ONE, ONE), emission)
        shaded = (
            min(color[0] * light[0] + highlight, CHANNEL_MAX),
            min(color[1] * light[1] + highlight, CHANNEL_MAX),
            min(color[2] * light[2] + highlight, CHANNEL_MAX),
        )
        # The Fresnel term keeps a translucent capsule's silhouette opaque.
        alpha = (opacity + (ONE - opacity) * fresnel * fresnel * (ONE - emission)) * coverage
        _store_vector(tile, COLOR, pixel, _add_scaled(_load_vector(tile, COLOR, pixel), shaded, alpha))
        tile[ALPHA + pixel] = tile[ALPHA + pixel] * (ONE - coverage) + alpha


@inline_kernel
def _load_vector(tile: FloatArray, plane: int, pixel: int) -> Vector3:
    return tile[plane + pixel], tile[plane + TILE_PIXEL_COUNT + pixel], tile[plane + 2 * TILE_PIXEL_COUNT + pixel]


@inline_kernel
def _store_vector(tile: FloatArray, plane: int, pixel: int, vector: Vector3) -> None:
    tile[plane + pixel], tile[plane + TILE_PIXEL_COUNT + pixel], tile[plane + 2 * TILE_PIXEL_COUNT + pixel] = vector


@inline_kernel
def _clamp_unit(value: float) -> float:
    return min(max(value, ZERO), ONE)


@inline_kernel
def _dot_product(left: Vector3, right: Vector3) -> float:
    return left[0] * right[0] + left[1] * right[1] + left[2] * right[2]


@inline_kernel
def _add_scaled(base: Vector3, vector: Vector3, factor: float) -> Vector3:
    return base[0] + vector[0] * factor, base[1] + vector[1] * factor, base[2] + vector[2] * factor


@inline_kernel
def _scale_vector(vector: Vector3, factor: float) -> Vector3:
    return vector[0] * factor, vector[1] * factor, vector[2] * factor


@inline_kernel
def _transform_vector(matrix: tuple[Vector3, Vector3, Vector3], vector: Vector3) -> Vector3:
    return _dot_product(matrix[0], vector), _dot_product(matrix[1], vector), _dot_product(matrix[2], vector)


@inline_kernel
def _get_row(matrix: FloatArray, row: int) -> Vector3:
    return matrix[row, 0], matrix[row, 1], matrix[row, 2]


@inline_kernel
def _to_vector(values: FloatArray) -> Vector3:
    return values[0], values[1], values[2]
