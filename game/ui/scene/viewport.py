"""One camera's view of the scene. The camera is fixed, so the venue is rendered once and reused on every frame."""

import math
from functools import lru_cache

import numpy as np
import pygame

from game.ui.scene.markers import draw_marker
from game.ui.scene.render.camera import UP, Camera, CameraPose, Size
from game.ui.scene.render.primitives import concatenate_capsules
from game.ui.scene.render.render_target import RenderTarget, create_opaque_surface
from game.ui.scene.staging import RenderList
from game.ui.scene.venues.crowd import Crowd
from game.ui.scene.venues.textures import compute_radial_distances
from game.ui.scene.venues.venue import Venue
from game.ui.toolkit import palette

FOLLOW_GAIN = 0.35  # the fraction of the viewer's lateral movement that the view pans by
SHAKE_FREQUENCIES_HZ = (9.0, 13.0)  # in x and y
CROWD_RATE_HZ = 30
# Fractions of the view's height
OVERSCAN_FRACTIONS = (0.15, 0.02)  # rendered beyond each edge in x and y, for panning and shaking
SHAKE_FRACTION = 0.014
CROWD_MARGIN_FRACTION = 0.05  # redrawn around the view, so that a small pan needs no redraw
VIGNETTE_FRACTION = 0.06


class Viewport:
    """Renders a venue from one camera pose, and draws the dynamic objects over it.

    Args:
        venue: The static scenery.
        pose: The camera's placement.
        size: Width and height of the view in pixels.
    """

    def __init__(self, venue: Venue, pose: CameraPose, size: Size) -> None:
        overscan = round(OVERSCAN_FRACTIONS[0] * size[1]), round(OVERSCAN_FRACTIONS[1] * size[1])
        self._camera = Camera(pose, size, overscan)
        background = RenderTarget(self._camera)
        background.draw_quads(venue.background_quads)
        background.draw_capsules(venue.background_capsules)
        self._background = create_opaque_surface(self._camera.size)
        self._background.fill(venue.fog_color)
        self._background.blit(background.surface, special_flags=pygame.BLEND_PREMULTIPLIED)
        self._foreground = RenderTarget(self._camera)
        self._foreground.draw_quads(venue.foreground_quads)
        self._foreground.draw_capsules(venue.foreground_capsules)
        self._scenery = self._background.copy()  # the composite of background, crowd and foreground
        self._scenery.blit(self._foreground.surface, special_flags=pygame.BLEND_PREMULTIPLIED)
        self._crowd = Crowd(venue, self._camera)
        self._crowd_time_s = math.nan
        self._crowd_valid_rect = pygame.Rect()  # the region of `_scenery` that shows the crowd at `_crowd_time_s`
        self._centered_window = pygame.Rect((0, 0), size).move_to(center=self._background.get_rect().center)

    def draw_scene(
        self, surface: pygame.Surface, render_list: RenderList, viewer: int | None, time_s: float, excitement: float
    ) -> None:
        """Fill `surface` with the venue and `render_list`.

        Args:
            surface: Has the viewport's size and passes `has_kernel_format`.
            render_list: The dynamic objects.
            viewer: The player whom the camera is behind, who is drawn translucent; None for a spectator's view.
            time_s: Drives the crowd animation and the camera shake.
            excitement: The fraction of the crowd that is cheering.
        """
        window = self._compute_window(render_list, viewer, time_s)
        # The half-period offset makes the two views of a split screen redraw their crowds on alternate frames.
        crowd_time_s = math.floor(time_s * CROWD_RATE_HZ + 0.25 + (viewer or 0) / 2) / CROWD_RATE_HZ
        self._redraw_crowd(crowd_time_s, excitement, window)
        surface.blit(self._scenery, (0, 0), window)
        characters = render_list.characters
        shadows = [character.shadow_capsules for character in characters]
        bodies = [
            character.opaque_capsules if player == viewer else character.capsules
            for player, character in enumerate(characters)
        ]
        translucent = [] if viewer is None else [characters[viewer].translucent_capsules]
        # Props are the last layer, so that no character occludes the ball.
        for layer in (shadows + bodies, translucent, render_list.props):
            if layer:
                self._foreground.draw_capsules_onto(surface, concatenate_capsules(layer), window.topleft)
        for marker in render_list.markers:
            if marker.viewer in (None, viewer):
                draw_marker(surface, self._camera, window.topleft, marker, is_label_above=viewer is None)
        if viewer is not None and render_list.impacts[viewer]:
            _draw_vignette(surface, render_list.impacts[viewer])

    def _redraw_crowd(self, time_s: float, excitement: float, window: pygame.Rect) -> None:
        if time_s == self._crowd_time_s and self._crowd_valid_rect.contains(window):
            return
        self._crowd_time_s = time_s
        self._crowd_valid_rect = window.inflate([window.height * CROWD_MARGIN_FRACTION] * 2)
        self._scenery.set_clip(self._crowd_valid_rect.clip(self._crowd.bounds))
        self._scenery.blit(self._background)
        self._crowd.draw_spectators(self._scenery, time_s, excitement)
        self._scenery.blit(self._foreground.surface, special_flags=pygame.BLEND_PREMULTIPLIED)

    def _compute_window(self, render_list: RenderList, viewer: int | None, time_s: float) -> pygame.Rect:
        """Return the visible region of the overscanned image, after panning and shaking."""
        window = self._centered_window
        if viewer is None:
            impact, pan_x = max(render_list.impacts, default=0.0) / 3, 0.0
        else:
            viewer_pixel, _ = self._camera.project_points(render_list.characters[viewer].position + UP)
            impact, pan_x = render_list.impacts[viewer], FOLLOW_GAIN * (viewer_pixel[0] - window.centerx)
        amplitude = impact * SHAKE_FRACTION * window.height
        shake_x, shake_y = (amplitude * math.sin(2 * math.pi * hz * time_s) for hz in SHAKE_FREQUENCIES_HZ)
        return window.move(round(pan_x + shake_x), round(shake_y)).clamp(self._background.get_rect())


@lru_cache(maxsize=3)
def get_viewport(venue: Venue, pose: CameraPose, size: Size) -> Viewport:
    """Return a cached `Viewport`. The cache holds one match's, at about 15 MB each, so a rematch starts at once."""
    return Viewport(venue, pose, size)


def _draw_vignette(surface: pygame.Surface, opacity: float) -> None:
    left, right = _render_vignette(surface.height)
    for image, position in ((left, (0, 0)), (right, (surface.width - right.width, 0))):
        image.set_alpha(round(255 * opacity))
        surface.blit(image, position)


@lru_cache(maxsize=2)
def _render_vignette(height: int) -> tuple[pygame.Surface, pygame.Surface]:
    """Return the red damage gradients for the left and right edges of a view."""
    width = math.ceil(height * VIGNETTE_FRACTION) * 2
    image = pygame.Surface((width, height), pygame.SRCALPHA)
    image.fill(palette.RED)
    distances = compute_radial_distances((2 * width, 3 * height))[width:, height:-height]
    pygame.surfarray.pixels_alpha(image)[:] = 230 * np.clip(1 - distances, 0, 1) ** 1.5
    return image, pygame.transform.flip(image, True, False)
