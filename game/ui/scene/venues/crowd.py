"""The spectators, drawn as scaled instances of a few pre-rendered sprites."""

from functools import cache

import numpy as np
import pygame

from game.ui.scene.render.camera import UP, Camera, CameraPose
from game.ui.scene.render.primitives import Material, concatenate_capsules, make_capsules, make_spheres
from game.ui.scene.render.render_target import RenderTarget
from game.ui.scene.venues.venue import Venue
from game.ui.toolkit import palette
from game.ui.toolkit.palette import Color

VARIANT_COUNT = 24
SPRITE_SIZE_PX = 80, 120
SPRITE_WIDTH_M, SPRITE_HEIGHT_M = 0.8, 1.2
SPRITE_CENTER_Y = 0.5  # above the seat
SPRITE_CAMERA = CameraPose((0, 1.2, -6), (0, SPRITE_CENTER_Y, 0), SPRITE_WIDTH_M, SPRITE_HEIGHT_M)
RESTING_ARM = (0.24, 0.14, -0.05), (0.07, 0.2, -0.22)  # elbow and hand
CHEERING_ARM = (0.31, 0.66, -0.03), (0.27, 0.97, -0.05)
MIN_DEPTH_M = 2.5  # nearer spectators are culled
DIMMING_PER_M = 0.33  # exponential falloff of brightness with seat height
SWAY_M = 0.012
JUMP_M = 0.13
JUMP_RANGE_HZ = 1.6, 2.6
PHOTOGRAPHER_FRACTION = 0.12
FLASH_INTERVAL_S = 1.3
FLASH_DURATION_S = 0.07


class Crowd:
    """The spectators of `venue` that are visible to `camera`.

    Attributes:
        bounds: The region of the camera's image that `draw_spectators` can modify.
    """

    def __init__(self, venue: Venue, camera: Camera) -> None:
        seats = venue.seat_positions
        centers, px_per_m = camera.project_points(seats + SPRITE_CENTER_Y * UP)
        half_sizes = np.outer(px_per_m, (SPRITE_WIDTH_M / 2, SPRITE_HEIGHT_M / 2))
        top_lefts, bottom_rights = centers - half_sizes, centers + half_sizes
        on_screen_mask = ((bottom_rights > 0) & (top_lefts < camera.size)).all(axis=1)
        indices = np.flatnonzero(on_screen_mask & (camera.to_camera_space(seats)[:, 2] > MIN_DEPTH_M))
        indices = indices[np.argsort(px_per_m[indices])]  # back to front
        self._top_lefts, self._px_per_m = top_lefts[indices], px_per_m[indices]
        brightnesses = venue.crowd_brightness * np.exp(-DIMMING_PER_M * (seats[indices, 1] - seats[:, 1].min()))
        rng = np.random.default_rng(0)
        variants = rng.integers(VARIANT_COUNT, size=len(indices))
        self._sprites = [
            [_make_sprite(variant, is_cheering, scale, brightness, venue.fog_color) for is_cheering in (False, True)]
            for variant, scale, brightness in zip(variants, self._px_per_m, brightnesses, strict=True)
        ]
        self._excitement_thresholds, self._phases = rng.random((2, len(indices)))
        self._rates_hz = rng.uniform(*JUMP_RANGE_HZ, len(indices))
        top = (self._top_lefts[:, 1] - JUMP_M * self._px_per_m).min(initial=camera.size[1])
        bottom = bottom_rights[indices, 1].max(initial=top)
        self.bounds = pygame.Rect(0, top - 1, camera.size[0], bottom - top + 3)

    def draw_spectators(self, surface: pygame.Surface, time_s: float, excitement: float) -> None:
        """Draw the crowd at animation time `time_s`, with about the fraction `excitement` of it cheering."""
        intensities = np.clip((excitement - self._excitement_thresholds) * 8, 0, 1)
        cycles = time_s * self._rates_hz + self._phases * 10
        top_lefts = self._top_lefts.copy()
        top_lefts[:, 0] += np.sin(cycles) * SWAY_M * self._px_per_m
        top_lefts[:, 1] -= intensities * np.abs(np.sin(cycles * np.pi)) * JUMP_M * self._px_per_m
        cheering_mask = (intensities > 0.3).tolist()
        sprites = [pair[is_cheering] for pair, is_cheering in zip(self._sprites, cheering_mask, strict=True)]
        surface.fblits(list(zip(sprites, top_lefts.tolist(), strict=True)), pygame.BLEND_PREMULTIPLIED)
        flash_mask = (
            (self._phases < PHOTOGRAPHER_FRACTION)
            & (intensities > 0)
            & (cycles / self._rates_hz % FLASH_INTERVAL_S < FLASH_DURATION_S)
        )
        for top_left, px_per_m in zip(top_lefts[flash_mask], self._px_per_m[flash_mask], strict=True):
            pygame.draw.aacircle(surface, palette.LAMP, top_left + px_per_m * 0.3, px_per_m * 0.045)


def _make_sprite(
    variant: int, is_cheering: bool, px_per_m: float, brightness: float, fog_color: Color
) -> pygame.Surface:
    size = SPRITE_WIDTH_M * px_per_m, SPRITE_HEIGHT_M * px_per_m
    sprite = pygame.transform.smoothscale(_render_spectator(variant, is_cheering), size)
    pixels, alpha = pygame.surfarray.pixels3d(sprite), pygame.surfarray.array_alpha(sprite)[..., None] / 255
    pixels[:] = pixels * brightness + alpha * fog_color * (1 - brightness)
    return sprite


@cache
def _render_spectator(variant: int, is_cheering: bool) -> pygame.Surface:
    rng = np.random.default_rng(variant)
    skin, hair = (Material(colors[rng.integers(len(colors))]) for colors in (palette.SKINS, palette.HAIRS))
    shirt = Material(palette.mix_colors(palette.SHIRTS[variant % len(palette.SHIRTS)], palette.PANEL_LIGHT, 0.3))
    black = Material(palette.INK)
    both_sides = np.array([(-1, 1, 1), (1, 1, 1)])
    head = np.array([rng.uniform(-0.03, 0.03), 0.66, 0])
    hairline = 0, -0.7, -0.7, 0.7 * head[1] - rng.uniform(-0.03, 0.02)
    elbows, hands = (both_sides * position for position in (CHEERING_ARM if is_cheering else RESTING_ARM))
    crown, mouth = np.add(head, [(0, 0.02, 0.01), (0, -0.04, -0.125)])
    mouth_scale = 1, 1 if is_cheering else 0.6, 0.5
    parts = [
        make_capsules((0, 0.02, 0), (0, 0.33, 0), (0.19, 0.2), shirt, scale=(1, 0.8, 0.7)),
        make_capsules(both_sides * (0.18, 0.4, 0), elbows, 0.062, shirt),
        make_capsules(elbows, hands, (0.048, 0.055), skin),
        make_spheres(head, 0.15, skin),
        make_capsules(crown, crown, rng.uniform(0.16, 0.18), hair, clip_plane=hairline),
        make_spheres(head + both_sides * (0.052, 0, -0.135), 0.018, black),
        make_capsules(mouth, mouth, 0.055, black, mouth_scale, clip_plane=(0, 1, 0, 0.01 - mouth[1])),
    ]
    target = RenderTarget(Camera(SPRITE_CAMERA, SPRITE_SIZE_PX))
    target.draw_capsules(concatenate_capsules(parts))
    return pygame.transform.box_blur(target.surface, 1)  # depth of field, so that the players stand out
