"""Name entry with a physical or an on-screen keyboard."""

import unicodedata
from collections.abc import Callable
from functools import partial
from string import ascii_uppercase

import pygame
from pygame import Event, Rect, Surface

from game.names import MAX_NAME_LENGTH
from game.ui.screen_stack import Screen, ScreenStack
from game.ui.toolkit import palette
from game.ui.toolkit.drawing import draw_panel
from game.ui.toolkit.layout import BODY, FOOTER, layout_column, layout_row
from game.ui.toolkit.text import FONT_LARGE, draw_text
from game.ui.toolkit.widgets import Button

FIELD_RECT = BODY.move_to(height=96)
FIRST_KEY_ROW_RECT = Rect(BODY.left, FIELD_RECT.bottom + 24, BODY.width, 106)
KEY_ROW_COUNT, KEYS_PER_ROW, KEY_GAP = 3, 10, 12
CARET_BLINK_HZ, CARET_DUTY_CYCLE = 1.5, 0.6


class NameEntryScreen(Screen):
    """A text field with an on-screen keyboard.

    Args:
        stack: The screen stack.
        accept_name: Receives the stripped name on Done, and must remove this screen. If it raises `InputError`,
            the name stays editable.
        title: The heading.

    Attributes:
        name: The text entered so far.
    """

    accepts_join_key = False

    def __init__(
        self, stack: ScreenStack, accept_name: Callable[[str], object], title: str = "What is your name?"
    ) -> None:
        super().__init__(stack)
        self.title, self.name = title, ""
        done_rect = FOOTER.move_to(width=280, right=FOOTER.right)
        self._done_button = Button(done_rect, "Done", lambda: accept_name(self.name.strip()))
        self._done_button.is_enabled = False
        rows = layout_column(FIRST_KEY_ROW_RECT, KEY_ROW_COUNT, KEY_GAP)
        key_rects = [rect for row in rows for rect in layout_row(row, KEYS_PER_ROW, KEY_GAP)]
        letter_buttons = [
            Button(rect, letter, partial(self._append_letter, letter), size=FONT_LARGE)
            for rect, letter in zip(key_rects, ascii_uppercase, strict=False)
        ]
        space_button = Button(key_rects[-4].union(key_rects[-3]), "Space", partial(self._append_letter, " "))
        erase_button = Button(key_rects[-2].union(key_rects[-1]), "Erase", self._erase_letter)
        self.widgets = [*letter_buttons, space_button, erase_button, self.make_back_button(), self._done_button]

    def on_enter(self) -> None:
        pygame.key.start_text_input()

    def close(self) -> None:
        pygame.key.stop_text_input()

    def handle_event(self, event: Event) -> None:
        key = event.key if event.type == pygame.KEYDOWN else None
        if event.type == pygame.TEXTINPUT:
            self._set_name(self.name + event.text)
            self.focus = self._done_button
        elif key == pygame.K_BACKSPACE:
            self._erase_letter()
        elif key != pygame.K_SPACE:
            super().handle_event(event)

    def draw_content(self, surface: Surface) -> None:
        draw_panel(surface, FIELD_RECT, palette.INK, palette.GOLD)
        text_rect = draw_text(surface, self.name, 44, width=FIELD_RECT.width - 60, center=FIELD_RECT.center)
        if self.stack.time_s * CARET_BLINK_HZ % 1 < CARET_DUTY_CYCLE:
            pygame.draw.rect(surface, palette.GOLD, Rect(0, 0, 4, 52).move_to(midleft=text_rect.move(4, 0).midright))

    def _append_letter(self, letter: str) -> None:
        is_word_start = self.name[-1:] in ("", " ")
        self._set_name(self.name + (letter if is_word_start else letter.lower()))

    def _erase_letter(self) -> None:
        self._set_name(self.name[:-1])

    def _set_name(self, name: str) -> None:
        self.name = unicodedata.normalize("NFC", name).lstrip()[:MAX_NAME_LENGTH]
        self._done_button.is_enabled = bool(self.name)
