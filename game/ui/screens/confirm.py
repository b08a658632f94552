"""The confirmation dialog for irreversible actions."""

from collections.abc import Callable

from pygame import Rect, Surface

from game.ui.screen_stack import Screen, ScreenStack
from game.ui.toolkit import palette
from game.ui.toolkit.drawing import draw_heading, draw_panel, draw_paragraph
from game.ui.toolkit.layout import CANVAS, layout_row
from game.ui.toolkit.widgets import Button

DIALOG_RECT = Rect(0, 0, 820, 360).move_to(center=CANVAS.center)
CONTENT_RECT = DIALOG_RECT.inflate(-80, -64)


class ConfirmDialog(Screen):
    """A modal question with two buttons. The focus starts on Cancel.

    Args:
        stack: The screen stack.
        question: The heading.
        detail: The paragraph under the heading.
        confirm_label: The label of the confirming button.
        action: Called on confirmation, after the dialog has closed.
    """

    is_opaque = False

    def __init__(
        self, stack: ScreenStack, question: str, detail: str, confirm_label: str, action: Callable[[], object]
    ) -> None:
        super().__init__(stack)
        self._question, self._detail, self._action = question, detail, action
        cancel_rect, confirm_rect = layout_row(CONTENT_RECT.move_to(height=72, bottom=CONTENT_RECT.bottom), 2)
        self.widgets = [
            Button(cancel_rect, "Cancel", self.go_back),
            Button(confirm_rect, confirm_label, self._confirm_action),
        ]

    def draw_content(self, surface: Surface) -> None:
        draw_panel(surface, DIALOG_RECT, edge=palette.GOLD)
        heading_rect = draw_heading(surface, self._question, 42, midtop=CONTENT_RECT.midtop)
        draw_paragraph(surface, self._detail, CONTENT_RECT.move_to(top=heading_rect.bottom + 22), centered=True)

    def _confirm_action(self) -> None:
        self.stack.pop_screen()
        self._action()
