"""The boxing venue: a floodlit ring in a dark arena."""

from itertools import pairwise

import numpy as np
import pygame

from game.ui.scene.render.camera import UP
from game.ui.scene.render.primitives import CapsuleArray, Material, concatenate_capsules, make_capsules, make_spheres
from game.ui.scene.render.quads import make_horizontal_quad, make_wall_quads
from game.ui.scene.venues.stands import Stands
from game.ui.scene.venues.textures import (
    GAME_TITLE,
    apply_spotlight,
    make_billboard_texture,
    make_gradient_texture,
    make_solid_texture,
)
from game.ui.scene.venues.venue import Venue
from game.ui.toolkit import palette
from game.ui.toolkit.palette import Color
from game.ui.toolkit.text import render_text

FOG_COLOR = (16, 18, 42)
WALL_COLOR = (44, 40, 104)
BILLBOARD_COLOR = (140, 26, 40)
CANVAS_COLOR = (168, 182, 212)
APRON_COLOR = (38, 52, 112)
STEEL_COLOR = (150, 158, 176)

CANVAS_SIZE_M = 6.8
POST_OFFSET_M = 3.05  # from the center, along both x and z
FLOOR_Y = -0.9  # the canvas is at y = 0
ROPES = ((0.36, palette.TEXT), (0.68, palette.BLUE), (1.0, palette.TEXT), (1.32, palette.RED))  # height and color
ROPE_RADIUS_M = 0.024
ROPE_SAG_M = 0.045
ROPE_SEGMENT_COUNT = 9
# The signs of x and z, and the pad's color
CORNERS = (((-1, -1), palette.RED), ((-1, 1), palette.TEXT), ((1, 1), palette.BLUE), ((1, -1), palette.TEXT))
STANDS = Stands(width_m=11.6, length_m=11.6, first_row_y=-0.15, row_count=5)
LAMP_SPACING_M = 1.7


def create_ring() -> Venue:
    """Build the ring and its arena, with the origin at the center of the canvas."""
    arena_size_m, _, top_y = STANDS.get_row_dimensions(STANDS.row_count)
    floor_size_m = STANDS.width_m - 1
    boards = [(GAME_TITLE, palette.GOLD, palette.BARRIER), ("FIGHT NIGHT", palette.TEXT, BILLBOARD_COLOR)]
    billboards = apply_spotlight(make_billboard_texture(boards * 2, (416, 128)), 0.5, 0.42)
    wall = make_gradient_texture([palette.INK, palette.INK, WALL_COLOR])
    floor = make_solid_texture(palette.INK)
    corners = [_make_corner(signs, pad_color) for signs, pad_color in CORNERS]
    return Venue(
        fog_color=FOG_COLOR,
        seat_positions=STANDS.generate_seat_positions(),
        crowd_brightness=0.45,
        background_quads=[
            *make_wall_quads(wall, arena_size_m, arena_size_m, top_y - 1, top_y + 5),
            *STANDS.make_tier_quads(palette.PANEL),
        ],
        background_capsules=_make_lamps(arena_size_m / 2 - 0.6, top_y + 1.0),
        foreground_quads=[
            make_horizontal_quad(floor, floor_size_m, floor_size_m, FLOOR_Y),
            *make_wall_quads(billboards, floor_size_m, floor_size_m, FLOOR_Y + 0.2, 0.05),
            *make_wall_quads(floor, floor_size_m, floor_size_m, FLOOR_Y, FLOOR_Y + 0.2),
            make_horizontal_quad(_make_canvas_texture(), CANVAS_SIZE_M, CANVAS_SIZE_M, 0.0),
        ],
        foreground_capsules=concatenate_capsules([*corners, *_make_ropes(), _make_light_beams()]),
    )


def _make_canvas_texture() -> pygame.Surface:
    texture = make_solid_texture(APRON_COLOR, (1024, 1024))
    inner_rect = texture.get_rect().scale_by(2 * POST_OFFSET_M / CANVAS_SIZE_M - 0.03)
    circle_color = palette.mix_colors(CANVAS_COLOR, APRON_COLOR, 0.3)
    texture.fill(palette.TEXT, inner_rect.inflate(14, 14))
    texture.fill(CANVAS_COLOR, inner_rect)
    for radius, color in ((250, palette.TEXT), (240, circle_color), (200, palette.TEXT), (195, circle_color)):
        pygame.draw.aacircle(texture, color, inner_rect.center, radius)
    title = render_text(GAME_TITLE, 58, palette.mix_colors(CANVAS_COLOR, palette.WHITE, 0.75))
    for quarter_turns, direction in enumerate(((0, -1), (-1, 0), (0, 1), (1, 0))):
        rotated = pygame.transform.rotate(title, 90 * quarter_turns)
        texture.blit(rotated, rotated.get_rect(center=np.multiply(direction, 345) + inner_rect.center))
    return apply_spotlight(texture, 1.12, 0.55)


def _make_corner(signs: tuple[int, int], pad_color: Color) -> CapsuleArray:
    """Return one corner's post, turnbuckles and pad."""
    diagonal = np.array([signs[0], 0, signs[1]])
    pad, post = diagonal * POST_OFFSET_M, diagonal * (POST_OFFSET_M + 0.17)
    steel = Material(STEEL_COLOR, gloss=0.6)
    rope_offsets = np.outer([height for height, _ in ROPES], UP)
    return concatenate_capsules(
        [
            make_capsules(post, post + 1.5 * UP, 0.055, steel),
            make_capsules(pad + rope_offsets, post + rope_offsets, 0.018, steel),
            make_capsules(pad + 0.28 * UP, pad + 1.42 * UP, 0.13, Material(pad_color, gloss=0.3), scale=(1, 0.5, 1)),
        ]
    )


def _make_ropes() -> list[CapsuleArray]:
    """Return the ropes of all four sides, and the vertical ties between them."""
    fractions = np.linspace(0, 1, ROPE_SEGMENT_COUNT + 1)
    sag_m = 4 * ROPE_SAG_M * fractions * (1 - fractions)
    tie_indices = [ROPE_SEGMENT_COUNT // 3, -1 - ROPE_SEGMENT_COUNT // 3]
    capsules = []
    for (start, _), (end, _) in pairwise(CORNERS + CORNERS[:1]):
        x, z = np.linspace(start, end, len(fractions)).T * POST_OFFSET_M
        polylines = [np.column_stack([x, height - sag_m, z]) for height, _ in ROPES]
        for points, (_, color) in zip(polylines, ROPES, strict=True):
            capsules.append(make_capsules(points[:-1], points[1:], ROPE_RADIUS_M, Material(color, gloss=0.3)))
        tie_bottoms, tie_tops = polylines[0][tie_indices], polylines[-1][tie_indices]
        capsules.append(make_capsules(tie_bottoms, tie_tops, 0.012, Material(STEEL_COLOR)))
    return capsules


def _make_light_beams() -> CapsuleArray:
    """Return crossing cones of light from the overhead rig to the apron."""
    directions = np.array([(np.sin(angle), 0, np.cos(angle)) for angle in np.radians(np.arange(15, 360, 30))])
    neighbors = np.roll(directions, 1, axis=0)
    neighbors[::2] = np.roll(directions, -1, axis=0)[::2]
    material = Material(palette.SKY, emission=1.0, opacity=0.13, blur=1.0)
    return make_capsules(directions * 4.8 + 5 * UP, (directions + neighbors) * 2.45 - 0.6 * UP, (0.05, 0.6), material)


def _make_lamps(half_size_m: float, y: float) -> CapsuleArray:
    """Return lamps and their glare along the perimeter of a square at height `y`."""
    offsets = np.arange(-half_size_m + LAMP_SPACING_M / 2, half_size_m, LAMP_SPACING_M)
    positions = np.array(
        [
            position
            for offset in offsets
            for edge in (-half_size_m, half_size_m)
            for position in ((offset, y, edge), (edge, y, offset))
        ]
    )
    glare = make_spheres(positions, 0.8, Material(palette.COOL, emission=1.0, opacity=0.3, blur=1.0))
    bulbs = make_spheres(positions * (0.99, 1, 0.99), 0.2, Material(palette.LAMP, emission=1.0, blur=0.8))
    return concatenate_capsules([glare, bulbs])
