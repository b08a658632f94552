"""Overlays that show the status of the sensor, the players and the recording during a match."""

from collections.abc import Mapping

import pygame
from pygame import Rect, Surface

from game.frames import PLAYER_COUNT
from game.sources.room.guidance import OUT_OF_VIEW
from game.ui.input.gestures import HANGING_DEGREES, PAUSE_DEGREES
from game.ui.input.key_bindings import JOIN_KEY
from game.ui.screen_stack import ScreenStack
from game.ui.screens.join_prompt import draw_join_dial
from game.ui.toolkit import palette
from game.ui.toolkit.drawing import (
    dim_surface,
    draw_gesture_dial,
    draw_heading,
    draw_panel,
    draw_paragraph,
    draw_progress_bar,
)
from game.ui.toolkit.layout import CANVAS, layout_column, layout_row
from game.ui.toolkit.text import FONT_NORMAL, FONT_SMALL, draw_text, render_text

DIALOG_RECT = Rect(0, 0, 860, 300).move_to(center=CANVAS.center)
ADVICE_RECT = Rect(0, 560, CANVAS.width, 56)
RECORDING_INDICATOR_RECT = Rect(16, 116, 0, 30)  # below the HUD
PAUSE_DIAL_CENTER = (CANVAS.centerx, 250)
DIAL_RADIUS = 76
MIN_VISIBLE_PAUSE_PROGRESS = 0.2  # arms often pass through the gesture briefly during play
JOIN_INSTRUCTION = "Raise a hand above your head to play"
PAUSE_INSTRUCTION = "Anyone can pause, to leave the match or change players: hold one arm out and down, or press Esc."


def draw_sensor_problem(surface: Surface, stack: ScreenStack) -> None:
    """Draw a dialog that explains why the sensor sends no frames."""
    content_rect = _draw_dialog(surface, f"Waiting for the {stack.sensor_noun}")
    draw_paragraph(surface, stack.sensor_problem or "", content_rect.move(0, 16), 28, centered=True)


def draw_absent_players(surface: Surface, stack: ScreenStack, names: Mapping[int, str]) -> None:
    """Draw a dialog that tells each absent player how to return. `names` holds their names by player index."""
    room = stack.room
    content_rect = _draw_dialog(surface, "Waiting for a player" if len(names) == 1 else "Waiting for the players")
    draw_join_dial(surface, (content_rect.left + DIAL_RADIUS, content_rect.centery), stack, DIAL_RADIUS)
    text_rect = content_rect.inflate(-2 * DIAL_RADIUS - 32, 0).move_to(right=content_rect.right)
    rows = layout_column(text_rect.move_to(height=text_rect.height // len(names)), len(names), gap=0)
    for row, (player, name) in zip(rows, names.items(), strict=True):
        advice = room and (room.get_advice(player) if room.has_joined(player) else JOIN_INSTRUCTION)
        draw_text(surface, name, FONT_NORMAL, palette.MUTED, width=row.width, bottomleft=row.move(0, -4).midleft)
        draw_text(surface, advice or OUT_OF_VIEW, 28, width=row.width, topleft=row.midleft)
    for index, line in enumerate((f"Pressing {JOIN_KEY.name} does the same as raising a hand.", PAUSE_INSTRUCTION)):
        draw_text(surface, line, FONT_SMALL, outline=palette.INK, midtop=DIALOG_RECT.move(0, 16 + 30 * index).midbottom)


def draw_resume_countdown(surface: Surface, remaining_fraction: float) -> None:
    """Draw the countdown that ends a pause. `remaining_fraction` runs from 1 to 0."""
    dim_surface(surface, 0.6 * remaining_fraction)
    heading_rect = draw_heading(surface, "Get ready", 84, palette.GOLD, center=CANVAS.center)
    bar_rect = Rect(0, 0, 400, 14).move_to(midtop=heading_rect.move(0, 10).midbottom)
    draw_progress_bar(surface, bar_rect, remaining_fraction)


def draw_position_advice(surface: Surface, advice: Mapping[int, str | None], is_split: bool) -> None:
    """Draw `advice`, which is keyed by player index, in each player's half of the screen if `is_split`."""
    for player, text in advice.items():
        if text:
            center = layout_row(ADVICE_RECT, PLAYER_COUNT)[player].center if is_split else ADVICE_RECT.center
            draw_panel(surface, render_text(text, 28).get_rect(center=center).inflate(44, 26), palette.GOLD)
            draw_text(surface, text, 28, palette.INK, center=center)


def draw_pause_progress(surface: Surface, progress: float, caption: str = "Hold to pause") -> None:
    """Draw the dial of the pause gesture, once `progress` (0 to 1) exceeds `MIN_VISIBLE_PAUSE_PROGRESS`."""
    if progress > MIN_VISIBLE_PAUSE_PROGRESS:
        draw_gesture_dial(surface, PAUSE_DIAL_CENTER, DIAL_RADIUS, progress, PAUSE_DEGREES, HANGING_DEGREES)
        x, y = PAUSE_DIAL_CENTER
        draw_text(surface, caption, FONT_NORMAL, outline=palette.INK, midtop=(x, y + DIAL_RADIUS + 8))


def draw_recording_indicator(surface: Surface, has_images: bool, have_images_failed: bool = False) -> None:
    """Draw the REC badge, which also says whether the recording includes images, or should but receives none."""
    image_text = "no pictures are arriving" if have_images_failed else "with pictures of the room"
    text = f"REC  {image_text}" if has_images else "REC"
    badge = RECORDING_INDICATOR_RECT.copy()
    badge.width = render_text(text, FONT_SMALL).width + badge.height + 14
    draw_panel(surface, badge, palette.INK, opacity=200)
    dot_rect = badge.move_to(width=badge.height)
    pygame.draw.aacircle(surface, palette.BAD, dot_rect.move(2, 0).center, 7)
    draw_text(surface, text, FONT_SMALL, midleft=dot_rect.move(2, 1).midright)


def _draw_dialog(surface: Surface, title: str) -> Rect:
    """Dim `surface`, draw a titled panel, and return the content area below the title."""
    dim_surface(surface, 0.6)
    draw_panel(surface, DIALOG_RECT, edge=palette.GOLD)
    inner_rect = DIALOG_RECT.inflate(-80, -56)
    top = draw_heading(surface, title, 44, palette.GOLD, midtop=inner_rect.midtop).bottom + 24
    return Rect(inner_rect.left, top, inner_rect.width, inner_rect.bottom - top)
