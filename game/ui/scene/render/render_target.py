"""The color and depth buffers of one camera, and the draw calls that fill them."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pygame
from pygame.typing import Point

from game.ui.scene.render.camera import Camera, Size
from game.ui.scene.render.primitives import CapsuleArray
from game.ui.scene.render.quads import TexturedQuad, rasterize_quad
from game.ui.scene.render.raycast import TILE_HEIGHT, TILE_WIDTH, render_tiles
from game.ui.scene.render.tiles import END_OF_LIST, bin_capsules
from recognizer.skeleton import IntArray

ARGB_MASKS = (0xFF0000, 0xFF00, 0xFF, 0xFF000000)
FAR_PLANE_M = 1000.0
MIN_PARALLEL_TILE_COUNT = 100  # fewer tiles render in less time than the worker thread takes to wake
ALL_ROWS, EVEN_ROWS, ODD_ROWS = (0, 1), (0, 2), (1, 2)  # the first row of tiles and the stride

_EXECUTOR = ThreadPoolExecutor(1, "renderer")


def create_alpha_surface(size: Size) -> pygame.Surface:
    """Create a transparent surface in the kernels' pixel format, which may differ from the display's."""
    return pygame.Surface(size, pygame.SRCALPHA, 32, ARGB_MASKS)


def create_opaque_surface(size: Size) -> pygame.Surface:
    """Create a surface in the kernels' pixel format without an alpha channel, which blits faster."""
    return pygame.Surface(size, 0, 32, (*ARGB_MASKS[:3], 0))


def has_kernel_format(surface: pygame.Surface) -> bool:
    """Return whether the kernels can write directly to the pixels of `surface`."""
    return surface.get_bytesize() == 4 and surface.get_masks()[:3] == ARGB_MASKS[:3]


class RenderTarget:
    """An image with a depth buffer.

    Attributes:
        camera: Determines the projection and the image size.
        surface: Color buffer with premultiplied alpha; blit it with `BLEND_PREMULTIPLIED`.
        depth: Camera-space z `[height, width]` in metres; `FAR_PLANE_M` where nothing has been drawn.
    """

    def __init__(self, camera: Camera) -> None:
        self.camera = camera
        self.surface = create_alpha_surface(camera.size)
        self.depth = np.full(camera.size[::-1], FAR_PLANE_M, np.float32)

    def draw_capsules(self, capsules: CapsuleArray) -> None:
        """Draw world-space `capsules` into the color and depth buffers."""
        self._render_capsules(capsules, self.surface, self.surface.get_rect(), writes_depth=True)

    def draw_capsules_onto(self, surface: pygame.Surface, capsules: CapsuleArray, origin: Point = (0, 0)) -> None:
        """Draw `capsules` onto another surface, depth-tested against this target, which is not modified.

        Args:
            surface: Destination, which shows a window of this target's image.
            capsules: In world space.
            origin: Position of the window's top left corner in this target's image, in pixels.

        Raises:
            ValueError: If `surface` fails `has_kernel_format`, or the window extends outside the image.
        """
        self._render_capsules(capsules, surface, surface.get_rect(topleft=origin), writes_depth=False)

    def draw_quads(self, quads: Iterable[TexturedQuad]) -> None:
        """Draw `quads` in order into the color and depth buffers. Back-to-front order gives the smoothest edges."""
        camera, (width, height) = self.camera, self.camera.size
        pixel_to_ray = np.array([(1, 0, -width / 2), (0, -1, height / 2), (0, 0, camera.focal_px)]) / camera.focal_px
        for quad in quads:
            basis = np.array(
                [camera.axes @ quad.u_edge, camera.axes @ quad.v_edge, camera.to_camera_space(quad.origin)]
            )
            if abs(np.linalg.det(basis.T)) > 1e-9:  # an edge-on quad has a singular basis
                texture = create_alpha_surface(quad.texture.size)
                texture.blit(quad.texture)
                homography = np.linalg.inv(basis.T) @ pixel_to_ray
                rasterize_quad(_get_pixels(self.surface), self.depth, _get_pixels(texture.premul_alpha()), homography)

    def _render_capsules(
        self, capsules: CapsuleArray, surface: pygame.Surface, window: pygame.Rect, writes_depth: bool
    ) -> None:
        camera = self.camera
        # The kernel does no bounds checking.
        if not has_kernel_format(surface):
            raise ValueError(f"surface must be 32-bit ARGB, got {surface}; use create_opaque_surface")
        if not self.surface.get_rect().contains(window):
            raise ValueError(f"surface must lie within the render target of size {camera.size}, got {window}")
        capsules = _transform_capsules(capsules, camera)
        intrinsics = camera.focal_px, camera.size[0] / 2, camera.size[1] / 2
        bounds = window.topleft + window.bottomright
        bins = bin_capsules(capsules, intrinsics, bounds, (TILE_WIDTH, TILE_HEIGHT))
        pixels, offset = _get_pixels(surface.get_abs_parent()), surface.get_abs_offset()
        render_rows = partial(
            render_tiles, pixels, offset, self.depth, writes_depth, capsules, bins, intrinsics, bounds
        )
        if np.count_nonzero(bins[0] != END_OF_LIST) < MIN_PARALLEL_TILE_COUNT:
            render_rows(ALL_ROWS)
        else:
            _render_in_parallel(render_rows)


def _get_pixels(surface: pygame.Surface) -> IntArray:
    return np.asarray(surface.get_buffer()).view(np.uint32).reshape(surface.height, -1)


def _transform_capsules(capsules: CapsuleArray, camera: Camera) -> CapsuleArray:
    """Return a copy of world-space `capsules` in camera space."""
    transformed = capsules.copy()
    transformed["endpoints"] = camera.to_camera_space(capsules["endpoints"].reshape(-1, 3)).reshape(-1, 2, 3)
    transformed["inverse_scale"] = (capsules["inverse_scale"].reshape(-1, 3) @ camera.axes.T).reshape(-1, 3, 3)
    transformed["clip_plane"][:, :3] = capsules["clip_plane"][:, :3] @ camera.axes.T
    transformed["clip_plane"][:, 3] += capsules["clip_plane"][:, :3] @ camera.eye
    return transformed


def _render_in_parallel(render_rows: Callable[[tuple[int, int]], None]) -> None:
    """Render the even rows here and the odd rows on the worker thread, or here too if it has not started by then."""
    # A cancelled work item stays in the executor's queue. If it still referenced `render_rows`, the pixel buffer would
    # keep its surface locked, so whichever thread renders the odd rows removes the reference.
    pending = [render_rows]
    future = _EXECUTOR.submit(lambda: pending.pop()(ODD_ROWS))
    render_rows(EVEN_ROWS)
    if future.cancel():
        pending.pop()(ODD_ROWS)
    else:
        future.result()
