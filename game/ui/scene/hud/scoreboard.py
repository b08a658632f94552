"""A scoreboard of names and points that suits any sport."""

import pygame

from game.match import Match
from game.ui.scene.hud.canvas import HudCanvas
from game.ui.toolkit import palette

BOARD_RECT = pygame.FRect(0, 10, 820, 76)
POINTS_RECT = pygame.FRect(0, 0, 96, 64)
SIDE_SIGNS = (-1, 1)  # the sign of x from the board's center to each player's half


def draw_scoreboard(canvas: HudCanvas, match: Match) -> pygame.FRect:
    """Draw both players' names and scores at the top of `canvas`, and return the board's bounds."""
    board = BOARD_RECT.move_to(centerx=canvas.rect.centerx)
    canvas.draw_panel(board)
    for player, (sign, points) in enumerate(zip(SIDE_SIGNS, match.sport.score, strict=True)):
        points_rect = POINTS_RECT.move_to(center=(board.centerx + sign * (POINTS_RECT.width / 2 + 3), board.centery))
        canvas.fill_rect(points_rect, palette.PLAYER_COLORS[player], radius=8)
        canvas.draw_text(str(points), 58, center=points_rect.move(0, 3).center)
        anchor = {"midleft" if player else "midright": (points_rect.centerx + sign * 64, board.centery + 2)}
        name = match.setup.players[player].name
        canvas.draw_text(name, 34, palette.PLAYER_TEXT_COLORS[player], max_width=236, **anchor)
    return board
