"""The overlays of the slow-motion replay and the celebration."""

import numpy as np
import pygame

from game.ui.scene.hud.canvas import HudCanvas
from game.ui.toolkit import palette

LETTERBOX_HEIGHT = 64
CONFETTI_PARTICLES = np.random.default_rng(0).random((140, 4)).tolist()  # x, delay, speed and spin, each in [0, 1)
CONFETTI_COLORS = palette.SHIRTS[:7]


def draw_replay_letterbox(surface: pygame.Surface, progress: float) -> None:
    """Draw the replay's black bars and caption, and a bar for `progress` in [0, 1]."""
    canvas = HudCanvas(surface)
    top_bar = canvas.rect.move_to(height=LETTERBOX_HEIGHT)
    bottom_bar = top_bar.move_to(bottom=canvas.rect.bottom)
    canvas.fill_rect(top_bar, palette.BLACK)
    canvas.fill_rect(bottom_bar, palette.BLACK)
    canvas.draw_text("REPLAY", 38, palette.GOLD, midleft=top_bar.move(28, 2).midleft)
    canvas.draw_bar(bottom_bar.move_to(height=5), progress, palette.GOLD)


def draw_winner_banner(surface: pygame.Surface, winner_name: str | None, verdict: str) -> None:
    """Draw a banner that announces the winner, or a draw if `winner_name` is None, above `verdict`."""
    canvas = HudCanvas(surface)
    banner = canvas.rect.move_to(height=140).move_to(bottom=canvas.rect.bottom - 24)
    headline = "A draw" if winner_name is None else f"{winner_name} wins"
    canvas.draw_panel(banner, radius=0)
    canvas.draw_text(headline, 72, palette.GOLD, banner.width - 60, center=banner.move(0, -20).center)
    canvas.draw_text(verdict, 34, center=banner.move(0, 42).center)


def draw_confetti(surface: pygame.Surface, age_s: float) -> None:
    """Draw falling confetti as it is `age_s` after it started."""
    canvas = HudCanvas(surface)
    for index, (x_fraction, delay, speed, spin) in enumerate(CONFETTI_PARTICLES):
        y_fraction = age_s * (0.25 + 0.2 * speed) + 0.3 - delay
        if y_fraction > 0:
            angle = age_s * (4 + 5 * spin) + index
            position = x_fraction * canvas.rect.width + 16 * np.sin(angle / 2), y_fraction % 1 * canvas.rect.height
            size = 11, 2 + 10 * abs(np.sin(angle))
            canvas.fill_rect((position, size), CONFETTI_COLORS[index % len(CONFETTI_COLORS)])
