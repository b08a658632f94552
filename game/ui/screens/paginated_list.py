"""The base class of list screens. They use pages because the hand pointer cannot scroll."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import partial
from typing import Generic, TypeVar

from pygame import Rect, Surface

from game.ui.screen_stack import Screen, ScreenStack
from game.ui.toolkit import palette
from game.ui.toolkit.drawing import draw_paragraph
from game.ui.toolkit.layout import BODY, FOOTER, layout_column
from game.ui.toolkit.text import FONT_LARGE, FONT_NORMAL, draw_text
from game.ui.toolkit.widgets import Button, Widget

ItemT = TypeVar("ItemT")

PAGE_SIZE = 5
ROW_RECTS = layout_column(BODY.move_to(height=82), PAGE_SIZE)
CELL_GAP = 12
PAGE_BUTTON_RECT = FOOTER.move_to(width=180)
PAGE_NUMBER_RECT = FOOTER.move_to(width=130, right=FOOTER.right - PAGE_BUTTON_RECT.width)


def split_row(row_rect: Rect, widths: Sequence[int]) -> list[Rect]:
    """Split `row_rect` into a first cell that takes the remaining width, followed by a cell for each of `widths`."""
    cells = [row_rect.move_to(width=row_rect.width - sum(widths) - CELL_GAP * len(widths))]
    for width in widths:
        cells.append(row_rect.move_to(left=cells[-1].right + CELL_GAP, width=width))
    return cells


class PaginatedListScreen(Screen, ABC, Generic[ItemT]):
    """Shows `PAGE_SIZE` items at a time, and reloads them whenever it becomes the top screen.

    Attributes:
        empty_text: Shown when there are no items.
        page_index: The current page, from 0.
    """

    empty_text = ""

    def __init__(self, stack: ScreenStack) -> None:
        super().__init__(stack)
        self.page_index = 0
        self._page_count = 1
        self._visible_rows: list[tuple[Rect, ItemT]] = []

    @abstractmethod
    def list_items(self) -> Sequence[ItemT]:
        """Return the items of all pages."""

    @abstractmethod
    def make_row_widgets(self, row_rect: Rect, item: ItemT) -> list[Widget]:
        """Create the widgets in the row of `item`."""

    @abstractmethod
    def draw_row(self, surface: Surface, row_rect: Rect, item: ItemT) -> None:
        """Draw the row of `item`, except for its widgets."""

    def make_footer_widgets(self) -> list[Widget]:
        """Create the footer's widgets, except for the page buttons."""
        return [self.make_back_button()]

    def on_enter(self) -> None:
        self.reload_items()

    def reload_items(self) -> None:
        """List the items again and rebuild the widgets. The focus stays at the same position on screen."""
        items = self.list_items()
        focused_rect = self.focus.rect if self.focus else None
        self._page_count = max(1, math.ceil(len(items) / PAGE_SIZE))
        self.page_index = min(self.page_index, self._page_count - 1)
        self._visible_rows = list(zip(ROW_RECTS, items[self.page_index * PAGE_SIZE :], strict=False))
        self.widgets = [widget for rect, item in self._visible_rows for widget in self.make_row_widgets(rect, item)]
        self.widgets += self.make_footer_widgets() + self._make_page_buttons()
        self.focus = next((widget for widget in self.widgets if widget.rect == focused_rect), None)

    def draw_content(self, surface: Surface) -> None:
        if not self._visible_rows:
            draw_paragraph(surface, self.empty_text, BODY.inflate(-320, -300), FONT_LARGE, palette.MUTED, centered=True)
        if self._page_count > 1:
            page_text = f"{self.page_index + 1} / {self._page_count}"
            draw_text(surface, page_text, FONT_NORMAL, center=PAGE_NUMBER_RECT.center)
        for row_rect, item in self._visible_rows:
            self.draw_row(surface, row_rect, item)

    def _make_page_buttons(self) -> list[Widget]:
        if self._page_count == 1:
            return []
        previous_rect = PAGE_BUTTON_RECT.move_to(right=PAGE_NUMBER_RECT.left)
        previous_button = Button(previous_rect, "Previous", partial(self._change_page, -1))
        previous_button.is_enabled = self.page_index > 0
        next_rect = PAGE_BUTTON_RECT.move_to(left=PAGE_NUMBER_RECT.right)
        next_button = Button(next_rect, "Next", partial(self._change_page, 1))
        next_button.is_enabled = self.page_index < self._page_count - 1
        return [previous_button, next_button]

    def _change_page(self, step: int) -> None:
        self.page_index += step
        self.reload_items()
