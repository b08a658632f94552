"""The table tennis venue: a table on a show court in a sports hall."""

import numpy as np
import pygame

from game.sports.table_tennis.state import NET_HEIGHT_M, TABLE_HEIGHT_M, TABLE_LENGTH_M, TABLE_WIDTH_M
from game.ui.scene.render.camera import UP
from game.ui.scene.render.primitives import CapsuleArray, Material, concatenate_capsules, make_capsules, make_spheres
from game.ui.scene.render.quads import TexturedQuad, make_horizontal_quad, make_wall_quads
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

HALL_COLOR = (34, 46, 74)
WALL_COLOR = (88, 104, 134)
COURT_COLOR = (92, 72, 132)
TABLE_COLOR = (10, 112, 98)
FRAME_COLOR = (52, 56, 70)
BILLBOARD_TEXT_COLOR = (84, 112, 170)

COURT_WIDTH_M, COURT_LENGTH_M = 8.0, 10.4
BARRIER_HEIGHT_M = 0.7
TABLE_THICKNESS_M = 0.06
NET_WIDTH_M = TABLE_WIDTH_M + 0.3
STANDS = Stands(width_m=9.4, length_m=11.8, first_row_y=0.45, row_count=3)
TABLE_PX_PER_M = 200
FLOOR_PX_PER_M = 100
BANNER_POLYGON_PX = ((-18, 50), (18, 50), (18, 230), (0, 256), (-18, 230))


def create_hall() -> Venue:
    """Build the table and its hall, with the origin on the floor below the center of the net."""
    hall_width_m, hall_length_m, top_y = STANDS.get_row_dimensions(STANDS.row_count)
    boards = [(text, BILLBOARD_TEXT_COLOR, palette.BARRIER) for text in (GAME_TITLE, "TABLE TENNIS")]
    billboards = make_billboard_texture(boards * 2, (448, 144))
    table_edge = make_gradient_texture([FRAME_COLOR, palette.INK])
    underside_y = TABLE_HEIGHT_M - TABLE_THICKNESS_M
    net_origin = -NET_WIDTH_M / 2, TABLE_HEIGHT_M + NET_HEIGHT_M, 0
    return Venue(
        fog_color=HALL_COLOR,
        seat_positions=STANDS.generate_seat_positions(),
        crowd_brightness=0.55,
        background_quads=[
            *make_wall_quads(_make_wall_texture(), hall_width_m, hall_length_m, top_y - 0.4, top_y + 4),
            *STANDS.make_tier_quads(HALL_COLOR),
        ],
        foreground_quads=[
            *make_wall_quads(billboards, COURT_WIDTH_M, COURT_LENGTH_M, -0.02, BARRIER_HEIGHT_M),
            make_horizontal_quad(_make_floor_texture(), COURT_WIDTH_M, COURT_LENGTH_M, 0.0),
            *make_wall_quads(table_edge, TABLE_WIDTH_M, TABLE_LENGTH_M, underside_y, TABLE_HEIGHT_M),
            make_horizontal_quad(_make_table_texture(), TABLE_WIDTH_M, TABLE_LENGTH_M, TABLE_HEIGHT_M),
            TexturedQuad(net_origin, (NET_WIDTH_M, 0, 0), (0, -NET_HEIGHT_M, 0), _make_net_texture()),
        ],
        foreground_capsules=_make_table_frame(),
    )


def _make_wall_texture() -> pygame.Surface:
    """Return a row of tall windows, separated by banners."""
    texture = make_gradient_texture([palette.INK, HALL_COLOR, WALL_COLOR], (1536, 384))
    pane = make_gradient_texture([palette.SKY, palette.LAMP], (38, 62))
    for index, left in enumerate(range(0, texture.width, 192)):
        texture.fblits([(pane, (left + 34 + 42 * column, 70 + 66 * row)) for column in range(3) for row in range(3)])
        banner = np.add(BANNER_POLYGON_PX, (left, 0))
        pygame.draw.polygon(texture, palette.PLAYER_COLORS[index % 2], banner.tolist())
        pygame.draw.aacircle(texture, palette.GOLD, (left, 200), 9)
    return texture


def _make_floor_texture() -> pygame.Surface:
    """Return the court's floor, with its boundary line and the table's shadow."""
    size = round(COURT_WIDTH_M * FLOOR_PX_PER_M), round(COURT_LENGTH_M * FLOOR_PX_PER_M)
    texture = make_solid_texture(COURT_COLOR, size)
    bounds = texture.get_rect()
    pygame.draw.rect(texture, palette.mix_colors(COURT_COLOR, palette.TEXT, 0.5), bounds.scale_by(0.8, 0.84), 4)
    table_rect = pygame.Rect(0, 0, TABLE_WIDTH_M * FLOOR_PX_PER_M, TABLE_LENGTH_M * FLOOR_PX_PER_M)
    shadow = pygame.Surface(size, pygame.SRCALPHA)
    shadow.fill((*palette.SHADOW, 150), table_rect.move_to(center=bounds.center).move(10, -6))
    texture.blit(pygame.transform.box_blur(shadow, 12))
    return apply_spotlight(texture, 1.35, 0.6)


def _make_table_texture() -> pygame.Surface:
    """Return the playing surface, with its lines and the net's shadow."""
    size = round(TABLE_WIDTH_M * TABLE_PX_PER_M), round(TABLE_LENGTH_M * TABLE_PX_PER_M)
    texture = make_solid_texture(TABLE_COLOR, size)
    bounds = texture.get_rect()
    texture.fill(palette.mix_colors(TABLE_COLOR, palette.SHADOW, 0.3), (0, bounds.centery - 8, bounds.width, 16))
    pygame.draw.line(texture, palette.TEXT, bounds.midtop, bounds.midbottom, 2)
    pygame.draw.rect(texture, palette.TEXT, bounds, 5)
    return apply_spotlight(texture, 1.25, 1.0, noise_std=0.004)


def _make_net_texture() -> pygame.Surface:
    size = round(NET_WIDTH_M * TABLE_PX_PER_M), round(NET_HEIGHT_M * TABLE_PX_PER_M)
    texture = pygame.Surface(size, pygame.SRCALPHA)
    texture.fill((*palette.INK, 110))
    alpha = pygame.surfarray.pixels_alpha(texture)
    alpha[::5], alpha[:, ::5] = 170, 170
    texture.fill(palette.WHITE, (0, 0, texture.width, 4))
    return texture


def _make_table_frame() -> CapsuleArray:
    """Return the legs, crossbars, casters, net posts and net clamps."""
    material = Material(FRAME_COLOR, gloss=0.4)
    casters = np.array([(x, 0.04, z) for z in (-1.05, -0.25, 0.25, 1.05) for x in (-0.6, 0.6)])
    posts = np.array([(sign * NET_WIDTH_M / 2, TABLE_HEIGHT_M - 0.03, 0) for sign in (-1, 1)])
    return concatenate_capsules(
        [
            make_capsules(casters, casters + 0.62 * UP, 0.028, material),
            make_capsules(casters[::2] + 0.22 * UP, casters[1::2] + 0.22 * UP, 0.018, material),
            make_spheres(casters, 0.045, material),
            make_capsules(posts, posts + (NET_HEIGHT_M + 0.035) * UP, 0.013, material),
            make_capsules(posts, posts * (0.8, 1, 1), 0.016, material),
        ]
    )
