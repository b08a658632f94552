"""The table tennis HUD: the scoreboard, announcements and hints."""

import math
from collections.abc import Mapping

import pygame

from game.match import Match
from game.sports.table_tennis.cues import MissCue
from game.sports.table_tennis.simulation import TableTennis
from game.sports.table_tennis.state import TableTennisStage
from game.ui.scene.hud.canvas import HudCanvas
from game.ui.scene.hud.scoreboard import SIDE_SIGNS, draw_scoreboard
from game.ui.scene.icons import Icon
from game.ui.toolkit import palette

MIN_ANNOUNCED_RALLY_LENGTH = 4  # strokes


def draw_table_tennis_hud(
    surface: pygame.Surface, player_rects: Mapping[int, pygame.Rect], match: Match[TableTennis], miss: MissCue | None
) -> None:
    """Draw the HUD of `match`.

    Args:
        surface: The whole window.
        player_rects: By player, the region of `surface` for messages to that player.
        match: Supplies the names and the state.
        miss: The cue that ended the latest point, if any.
    """
    canvas, state = HudCanvas(surface), match.sport.state
    board = draw_scoreboard(canvas, match)
    server_x = board.centerx + SIDE_SIGNS[state.server] * (board.width / 2 - 32)
    canvas.draw_icon(Icon.BALL, 32, (server_x, board.centery))
    below_board = board.centerx, board.bottom + 30
    if state.stage is TableTennisStage.READY:
        countdown = max(math.ceil(state.stage_remaining_s), 1)
        canvas.draw_text(str(countdown), 130, palette.GOLD, center=(board.centerx, canvas.rect.height * 0.4))
    elif state.match_point is not None:
        canvas.draw_notice("MATCH POINT", 28, below_board, palette.INK, palette.GOLD)
    elif state.rally_length >= MIN_ANNOUNCED_RALLY_LENGTH:
        canvas.draw_notice(f"RALLY {state.rally_length}", 28, below_board)
    for player, pixel_rect in player_rects.items():
        rect = canvas.to_units(pixel_rect)
        if hint := _get_hint(match, player):
            canvas.draw_notice(hint, 30, (rect.centerx, rect.bottom - 50))
        if miss and state.stage in (TableTennisStage.POINT, TableTennisStage.OVER):
            text, color = (miss.reason.upper(), palette.BAD) if miss.player == player else ("POINT!", palette.GOOD)
            canvas.draw_notice(text, 54, (rect.centerx, rect.bottom - 90), color)


def _get_hint(match: Match[TableTennis], player: int) -> str | None:
    state = match.sport.state
    if state.stage is TableTennisStage.READY and not match.setup.players[player].puppet:
        return "Raise a hand to take the paddle in it"
    if state.stage is TableTennisStage.SERVE and state.server == player:
        return "Swing!" if state.is_tossed else "Your serve: toss, then swing"
    return None
