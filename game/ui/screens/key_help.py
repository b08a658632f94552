"""A dialog that lists a screen's keyboard shortcuts."""

import math
from collections.abc import Mapping

from pygame import Rect, Surface

from game.ui.input.keyboard_layout import format_key_names
from game.ui.screen_stack import Screen, ScreenStack
from game.ui.toolkit import palette
from game.ui.toolkit.drawing import draw_heading, draw_keycap, draw_panel
from game.ui.toolkit.layout import CANVAS, layout_column, layout_row
from game.ui.toolkit.text import FONT_SMALL, draw_text
from game.ui.toolkit.widgets import Button

PANEL_RECT = Rect(0, 0, 1100, 600).move_to(center=CANVAS.center)
CONTENT_RECT = PANEL_RECT.inflate(-72, -56)
BACK_BUTTON_RECT = Rect(0, 0, 200, 64).move_to(midbottom=CONTENT_RECT.midbottom)
ROW_HEIGHT = 42
KEYCAPS_WIDTH = 170
COLUMN_COUNT = 2


class KeyHelpDialog(Screen):
    """Shows `shortcuts`, a mapping from key names or `format_key_names` placeholders to descriptions, in columns."""

    is_opaque = False

    def __init__(self, stack: ScreenStack, shortcuts: Mapping[tuple[str, ...], str]) -> None:
        super().__init__(stack)
        self._shortcuts = shortcuts
        self.widgets = [Button(BACK_BUTTON_RECT, "Back", self.go_back)]

    def draw_content(self, surface: Surface) -> None:
        draw_panel(surface, PANEL_RECT, edge=palette.GOLD)
        title_rect = draw_heading(surface, "Keys", 42, midtop=CONTENT_RECT.midtop)
        top_cells = layout_row(CONTENT_RECT.move_to(top=title_rect.bottom + 14, height=ROW_HEIGHT), COLUMN_COUNT)
        row_count = math.ceil(len(self._shortcuts) / COLUMN_COUNT)
        cells = [cell for top_cell in top_cells for cell in layout_column(top_cell, row_count, gap=0)]
        for cell, (key_names, description) in zip(cells, self._shortcuts.items(), strict=False):
            right = cell.left + KEYCAPS_WIDTH
            draw_text(surface, description, FONT_SMALL, midleft=(right + 14, cell.centery + 2))
            for key_name in reversed(key_names):
                right = draw_keycap(surface, format_key_names(key_name), 16, midright=(right, cell.centery)).left - 6
