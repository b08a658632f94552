"""Character portraits and venue backdrops for the screens outside a match."""

import math
from functools import lru_cache
from itertools import product
from typing import get_args

import numpy as np
import pygame

from game.frames import PLAYER_COUNT
from game.sports import list_sport_names
from game.ui.scene.character.character import Character
from game.ui.scene.character.model import DEFAULT_OUTFIT_FILE, Appearance, Mood, build_character_model
from game.ui.scene.character.rig import STANDING, extract_posture
from game.ui.scene.presentation import SportPresentation, load_presentation
from game.ui.scene.render.camera import Camera, CameraPose, Size
from game.ui.scene.render.quads import make_horizontal_quad
from game.ui.scene.render.render_target import RenderTarget, create_alpha_surface, create_opaque_surface
from game.ui.scene.staging import RenderList
from game.ui.scene.venues.textures import make_solid_texture
from game.ui.scene.viewport import Viewport
from game.ui.toolkit import palette
from recognizer.skeleton import FloatArray, Hand

PORTRAIT_CAMERA = CameraPose((0, 1.5, 4.2), (0, 1.05, 0), 1.45, 2.5)
BACKDROP_DOWNSCALE = 2
BACKDROP_BLUR_PX = 3
BACKDROP_BRIGHTNESS = 0.36
BACKDROP_EXCITEMENT = 0.3


def draw_character(
    surface: pygame.Surface,
    rect: pygame.Rect,
    joints: FloatArray,
    player: int,
    sport: str,
    hand: Hand = "right",
    *,
    mood: Mood = Mood.CALM,
    turn_degrees: float = 0.0,
) -> None:
    """Draw a skeleton as a character, flipped horizontally like a mirror image.

    Args:
        surface: Destination.
        rect: The region of `surface` that frames the character.
        joints: Positions `[25, 3]` on the sensor's axes. Bones with NaN joints take the standing posture.
        player: Selects the colors and the hairstyle.
        sport: The name of the registered sport whose outfit is worn.
        hand: The hand that holds the equipment.
        mood: Facial expression.
        turn_degrees: Rotation about the vertical axis; 0 faces the viewer.
    """
    target = _get_portrait_target((max(rect.width, 1), max(rect.height, 1)))
    appearance = Appearance(player, load_presentation(sport).outfit_file, hand, mood)
    character = Character(appearance, extract_posture(joints), heading=math.radians(turn_degrees))
    image = create_alpha_surface(target.camera.size)
    target.draw_capsules_onto(image, character.capsules_with_shadow)
    surface.blit(pygame.transform.flip(image, True, False), rect, special_flags=pygame.BLEND_PREMULTIPLIED)


def draw_backdrop(surface: pygame.Surface, sport: str) -> None:
    """Fill `surface` with the venue of the sport named `sport`, dimmed and blurred so that text over it is legible."""
    surface.blit(_render_backdrop(load_presentation(sport), surface.size))


def precompile_renderer() -> None:
    """Compile or load the kernels and build every sport's character models. Needs no display; runs on any thread."""
    target = RenderTarget(Camera(PORTRAIT_CAMERA, (16, 16)))
    target.draw_quads([make_horizontal_quad(make_solid_texture(palette.INK), 1, 1, 0)])
    target.draw_capsules(Character(Appearance(0, DEFAULT_OUTFIT_FILE), STANDING).capsules_with_shadow)
    outfit_files = [load_presentation(sport).outfit_file for sport in list_sport_names()]
    for player, outfit_file, hand, mood in product(range(PLAYER_COUNT), outfit_files, get_args(Hand), Mood):
        build_character_model(Appearance(player, outfit_file, hand, mood))


@lru_cache(maxsize=8)
def _get_portrait_target(size: Size) -> RenderTarget:
    return RenderTarget(Camera(PORTRAIT_CAMERA, size))


@lru_cache(maxsize=2)
def _render_backdrop(presentation: SportPresentation, size: Size) -> pygame.Surface:
    image = create_opaque_surface(tuple(np.add(size, 1) // BACKDROP_DOWNSCALE))
    viewport = Viewport(presentation.venue, presentation.staging.side_camera, image.size)
    viewport.draw_scene(image, RenderList(), viewer=None, time_s=0.0, excitement=BACKDROP_EXCITEMENT)
    tint = palette.mix_colors(palette.PANEL, palette.WHITE, BACKDROP_BRIGHTNESS)
    image.fill(tint, special_flags=pygame.BLEND_RGB_MULT)
    return pygame.transform.smoothscale(pygame.transform.gaussian_blur(image, BACKDROP_BLUR_PX), size)
