"""Temporary messages drawn over any screen."""

from pygame import Rect, Surface

from game.ui.toolkit import palette
from game.ui.toolkit.drawing import draw_panel, draw_paragraph
from game.ui.toolkit.layout import CANVAS, SAFE_AREA
from game.ui.toolkit.text import FONT_SMALL, LINE_SPACING, wrap_text

TEXT_WIDTH = 900
MARGIN = 16
MIN_DURATION_S = 4.0
CHARACTERS_PER_S = 15  # a slow reading speed


class ToastQueue:
    """Shows messages one at a time, each for a duration proportional to its length.

    Attributes:
        messages: Queued messages. The first is the one on screen.
    """

    def __init__(self) -> None:
        self.messages: list[str] = []
        self._age_s = 0.0

    def add_message(self, message: str) -> None:
        """Queue `message` unless it is already queued."""
        if message not in self.messages:
            self.messages.append(message)

    def advance_time(self, elapsed_s: float) -> None:
        """Age the current message, and remove it once it expires."""
        if self.messages:
            self._age_s += elapsed_s
            if self._age_s > max(MIN_DURATION_S, len(self.messages[0]) / CHARACTERS_PER_S):
                self.messages.pop(0)
                self._age_s = 0.0

    def draw_message(self, surface: Surface) -> None:
        """Draw the current message, if any, at the top of the canvas."""
        if self.messages:
            line_count = len(wrap_text(self.messages[0], FONT_SMALL, TEXT_WIDTH))
            text_rect = Rect(0, 0, TEXT_WIDTH, line_count * FONT_SMALL * LINE_SPACING)
            text_rect.midtop = CANVAS.centerx, SAFE_AREA.top
            draw_panel(surface, text_rect.inflate(2 * MARGIN, 2 * MARGIN).move(0, -2), palette.PANEL, palette.GOLD)
            draw_paragraph(surface, self.messages[0], text_rect, FONT_SMALL, centered=True)
