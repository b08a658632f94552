"""The profiles screen: creates, calibrates and deletes player profiles."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from pygame import Rect, Surface

from game.profiles import create_profile, delete_profile, list_profile_names
from game.ui.screen_stack import Screen, ScreenStack
from game.ui.screens.calibration import (
    CALIBRATION_HINT,
    CalibrationMenuScreen,
    CalibrationScreen,
    list_calibratable_sports,
)
from game.ui.screens.confirm import ConfirmDialog
from game.ui.screens.name_entry import NameEntryScreen
from game.ui.screens.paginated_list import PAGE_SIZE, ROW_RECTS, PaginatedListScreen, split_row
from game.ui.screens.signature import SignatureScreen
from game.ui.toolkit.drawing import draw_panel
from game.ui.toolkit.layout import BODY, FOOTER
from game.ui.toolkit.text import FONT_LARGE, FONT_NORMAL, draw_text, render_text
from game.ui.toolkit.widgets import PADDING, Button, Widget

NEW_PROFILE_BUTTON_RECT = FOOTER.move_to(left=FOOTER.left + 218, width=260)
SIGNATURE_BUTTON_WIDTH = 230
DELETE_BUTTON_WIDTH = 140
BUTTON_WIDTH_STEP = 50  # a calibration button's width is rounded up to a multiple of this
MIN_NAME_CELL_WIDTH = 300
SIGNATURE_HINT = "Show a move of your own once, and do it when you win"


class _CaptureButtonSpec(NamedTuple):
    """A button in each profile's row that opens `create_screen(stack, player_name)`, which needs the sensor."""

    label: str
    width: int
    hint: str
    create_screen: Callable[[ScreenStack, str], Screen]


class ProfilesScreen(PaginatedListScreen[str]):
    """Lists the profiles by name.

    Each row has a calibration button for each sport that has calibration moves. If those do not fit, it has one
    button that opens a `CalibrationMenuScreen`.
    """

    title = "Profiles"
    empty_text = (
        "A profile teaches the game how you move. Make one, do the warm-up, and choose your name before a match."
    )

    def __init__(self, stack: ScreenStack) -> None:
        super().__init__(stack)
        self._capture_buttons = _plan_capture_buttons()

    def list_items(self) -> list[str]:
        return list_profile_names()

    def make_row_widgets(self, row_rect: Rect, item: str) -> list[Widget]:
        _, *capture_rects, delete_rect = _split_profile_row(row_rect, self._capture_buttons)
        widgets: list[Widget] = [
            Button(rect, spec.label, partial(self._open_capture_screen, spec, item), spec.hint)
            for rect, spec in zip(capture_rects, self._capture_buttons, strict=True)
        ]
        return [*widgets, Button(delete_rect, "Delete", partial(self._confirm_deletion, item))]

    def make_footer_widgets(self) -> list[Widget]:
        return [Button(NEW_PROFILE_BUTTON_RECT, "New profile", self._open_name_entry), self.make_back_button()]

    def draw_row(self, surface: Surface, row_rect: Rect, item: str) -> None:
        name_rect = _split_profile_row(row_rect, self._capture_buttons)[0]
        draw_panel(surface, name_rect, opacity=215)
        text_rect = name_rect.inflate(-2 * PADDING, 0)
        draw_text(surface, item, FONT_LARGE, width=text_rect.width, midleft=text_rect.midleft)

    def _open_name_entry(self) -> None:
        self.stack.push_screen(NameEntryScreen(self.stack, self._create_profile))

    def _create_profile(self, name: str) -> None:
        name = create_profile(name)
        row_index = self.list_items().index(name)
        self.page_index = row_index // PAGE_SIZE
        self.stack.pop_screen(down_to=self)
        row_rect = ROW_RECTS[row_index % PAGE_SIZE]
        self.focus = next(widget for widget in self.widgets if row_rect.contains(widget.rect))

    def _open_capture_screen(self, spec: _CaptureButtonSpec, name: str) -> None:
        if self.stack.is_sensor_active:
            self.stack.push_screen(spec.create_screen(self.stack, name))
        else:
            self.stack.show_toast(f"This needs the {self.stack.sensor_noun}. {self.stack.sensor_problem or ''}")

    def _confirm_deletion(self, name: str) -> None:
        detail = f"All that the game has learnt about {name} will be gone for good. Recordings are kept."
        self.stack.push_screen(
            ConfirmDialog(self.stack, "Delete this profile?", detail, "Delete", partial(self._delete_profile, name))
        )

    def _delete_profile(self, name: str) -> None:
        delete_profile(name)
        self.reload_items()


def _plan_capture_buttons() -> list[_CaptureButtonSpec]:
    signature_button = _CaptureButtonSpec("Signature move", SIGNATURE_BUTTON_WIDTH, SIGNATURE_HINT, SignatureScreen)
    sport_buttons = [
        _plan_calibration_button(sport.title, partial(CalibrationScreen, sport=sport))
        for sport in list_calibratable_sports()
    ]
    if _split_profile_row(BODY, [*sport_buttons, signature_button])[0].width >= MIN_NAME_CELL_WIDTH:
        return [*sport_buttons, signature_button]
    return [_plan_calibration_button(CalibrationMenuScreen.title, CalibrationMenuScreen), signature_button]


def _plan_calibration_button(label: str, create_screen: Callable[[ScreenStack, str], Screen]) -> _CaptureButtonSpec:
    min_width = render_text(label, FONT_NORMAL).width + 2 * PADDING
    width = math.ceil(min_width / BUTTON_WIDTH_STEP) * BUTTON_WIDTH_STEP
    return _CaptureButtonSpec(label, width, CALIBRATION_HINT, create_screen)


def _split_profile_row(row_rect: Rect, capture_buttons: list[_CaptureButtonSpec]) -> list[Rect]:
    """Return the cells of the name, each of `capture_buttons` and the delete button."""
    return split_row(row_rect, [*(spec.width for spec in capture_buttons), DELETE_BUTTON_WIDTH])
