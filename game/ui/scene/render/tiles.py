"""Tile binning: lists the capsules that may overlap each screen tile, so that ray casting skips the others."""

import math

import numpy as np

from game.ui.scene.render.camera import NEAR_PLANE_M
from game.ui.scene.render.primitives import CapsuleArray
from recognizer.jit import Record, kernel
from recognizer.skeleton import FloatArray, IntArray

END_OF_LIST = -1


@kernel
def bin_capsules(
    capsules: CapsuleArray, intrinsics: tuple, window: tuple, tile_size: tuple
) -> tuple[IntArray, IntArray]:
    """Build a linked list of capsules per tile, sorted back to front so that edges blend correctly.

    Capsules that cross the near plane or have a non-finite position are culled.

    Args:
        capsules: In camera space.
        intrinsics: Focal length and the principal point's x and y, in pixels.
        window: Left, top, right and bottom of the image region to cover, in pixels.
        tile_size: Width and height of a tile in pixels.

    Returns:
        The index of each tile's first node `[rows, columns]`, and the nodes `[nodes, 2]`, each a capsule index and
        the index of the next node. `END_OF_LIST` terminates a list.
    """
    (left, top, right, bottom), (tile_width, tile_height) = window, tile_size
    heads = np.full((-((top - bottom) // tile_height), -((left - right) // tile_width)), END_OF_LIST, np.int32)
    nodes, node_count = np.empty((4 * heads.size, 2), np.int32), 0
    depths = np.array([capsule["endpoints"][0, 2] + capsule["endpoints"][1, 2] for capsule in capsules])
    for index in np.argsort(depths, kind="mergesort"):
        x, y, half_width, half_height, radius = _project_endpoint(capsules[index], 0, intrinsics)
        end_x, end_y, end_half_width, end_half_height, end_radius = _project_endpoint(capsules[index], 1, intrinsics)
        if not math.isfinite(radius + end_radius):
            continue
        if node_count + heads.size > len(nodes):
            nodes = np.concatenate((nodes, nodes))
        rows = _get_tile_range(y - top, half_height, end_y - top, end_half_height, tile_height, heads.shape[0])
        columns = _get_tile_range(x - left, half_width, end_x - left, end_half_width, tile_width, heads.shape[1])
        for row in range(*rows):
            for column in range(*columns):
                tile_center = left + (column + 0.5) * tile_width - x, top + (row + 0.5) * tile_height - y
                if _may_overlap_tile(tile_center, tile_size, (end_x - x, end_y - y), max(radius, end_radius)):
                    nodes[node_count, 0], nodes[node_count, 1] = index, heads[row, column]
                    heads[row, column], node_count = node_count, node_count + 1
    return heads, nodes


@kernel
def _project_endpoint(capsule: Record, endpoint: int, intrinsics: tuple) -> tuple[float, float, float, float, float]:
    """Return an endpoint's x and y and its bounding half width, half height and radius, in pixels.

    The radius is NaN unless the endpoint's sphere lies entirely beyond the near plane.
    """
    focal_px, center_x, center_y = intrinsics
    x, y, z = capsule["endpoints"][endpoint]
    radius, halo_m = capsule["radii"][endpoint], capsule["halo_m"]
    if not z - radius > NEAR_PLANE_M:
        return 0.0, 0.0, 0.0, 0.0, math.nan
    px_per_m, slope_x, slope_y = focal_px / (z - radius), x / z, y / z
    half_width = px_per_m * (radius * _compute_extent(capsule["inverse_scale"], 0, slope_x) + halo_m) + 1
    half_height = px_per_m * (radius * _compute_extent(capsule["inverse_scale"], 1, slope_y) + halo_m) + 1
    bounding_radius = px_per_m * (radius * math.sqrt(1 + slope_x**2 + slope_y**2) + halo_m) + 1
    return center_x + focal_px * slope_x, center_y - focal_px * slope_y, half_width, half_height, bounding_radius


@kernel
def _compute_extent(inverse_scale: FloatArray, axis: int, slope: float) -> float:
    """Return the half extent along screen `axis` of a scaled unit sphere, viewed along a ray of the given `slope`."""
    squared_extent = 0.0
    for row in range(3):
        x, y, z = inverse_scale[row, 0], inverse_scale[row, 1], inverse_scale[row, 2]
        squared_extent += ((inverse_scale[row, axis] - slope * z) / (x * x + y * y + z * z)) ** 2
    return math.sqrt(squared_extent)


@kernel
def _get_tile_range(
    start: float, start_extent: float, end: float, end_extent: float, tile_length: int, tile_count: int
) -> tuple[int, int]:
    lower, upper = min(start - start_extent, end - end_extent), max(start + start_extent, end + end_extent)
    return int(max(lower / tile_length, 0)), int(min(upper / tile_length + 1, tile_count))


@kernel
def _may_overlap_tile(tile_center: tuple, tile_size: tuple, end: tuple, radius: float) -> bool:
    """Test conservatively whether a tile overlaps the 2D capsule from the origin to `end`."""
    projection = (tile_center[0] * end[0] + tile_center[1] * end[1]) / (end[0] ** 2 + end[1] ** 2 + 1e-9)
    fraction = min(max(projection, 0.0), 1.0)
    x, y = abs(tile_center[0] - fraction * end[0]), abs(tile_center[1] - fraction * end[1])
    return x * (x - tile_size[0] / 2) + y * (y - tile_size[1] / 2) <= radius * math.sqrt(x * x + y * y)
