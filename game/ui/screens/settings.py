"""The settings screen."""

from collections.abc import Callable
from functools import partial
from typing import Any

from pygame import Rect, Surface

from game.settings import MAX_TIMING_OFFSET_MS
from game.ui.input.camera_control import CameraControl
from game.ui.screen_stack import Screen, ScreenStack
from game.ui.screens.camera_consent import open_camera_setup
from game.ui.screens.confirm import ConfirmDialog
from game.ui.toolkit import palette
from game.ui.toolkit.drawing import draw_panel, draw_paragraph
from game.ui.toolkit.layout import BODY, FOOTER, layout_column
from game.ui.toolkit.text import FONT_NORMAL
from game.ui.toolkit.widgets import Button, Choice, Toggle, Widget

FIRST_ROW_RECT = BODY.move_to(width=700, height=78, top=BODY.top + 6)
HELP_PANEL = Rect(FIRST_ROW_RECT.right + 32, FIRST_ROW_RECT.top, BODY.right - FIRST_ROW_RECT.right - 32, 454)
TIMING_OFFSETS_MS = range(0, MAX_TIMING_OFFSET_MS + 1, 25)
VOLUMES_PERCENT = range(0, 101, 10)
ROW_GAP = 12
SETUP_BUTTON_RECT = FOOTER.move_to(left=FOOTER.left + 218, width=260)

HELP_TEMPLATES = {  # by label
    "TV delay": "A TV shows the picture late, often by 50 to 150 ms outside its game mode. "
    "If your strokes feel on time but count as late, raise this. It applies from the next match.",
    "Volume": "The crowd, the bell and every hit.",
    "Full screen": "F11 does this too, on any screen.",
    "Record matches": "Keeps the two players' skeletons, and nobody else's, on this computer, "
    "to watch again and to teach the game how you move. Switching it off stops it at once.",
    "Record colour and depth": "Also keeps the {sensor}'s colour and depth pictures in recordings. "
    "They show everyone in the room, not just the players, and fill a disk quickly.",
    "Use the camera": "Lets the game open your camera to see how you move. Pictures never leave this computer. "
    "Switching it off closes the camera at once.",
    "Record camera pictures": "Also keeps the camera's pictures in recordings. "
    "They show everyone in the room, not just the players, and fill a disk quickly.",
    "Camera set-up": "See what the camera sees, choose another one, and check the framing and the light.",
}
IMAGE_PRIVACY_TEMPLATE = (
    "{images} show everyone and everything in the room, not just the two players. "
    "They stay on this computer, inside each recording. Ask the others first."
)


class SettingsScreen(Screen):
    """One row per setting, with help for the focused row. Every change is saved at once."""

    title = "Settings"

    def __init__(self, stack: ScreenStack) -> None:
        super().__init__(stack)
        self._build_widgets()

    def on_enter(self) -> None:
        self._build_widgets()

    def draw_content(self, surface: Surface) -> None:
        draw_panel(surface, HELP_PANEL, opacity=215)
        if (focus := self.focus) and (template := HELP_TEMPLATES.get(focus.label)):
            rect = HELP_PANEL.inflate(-56, -56)
            bottom = draw_paragraph(surface, focus.label, rect, FONT_NORMAL, palette.GOLD)
            draw_paragraph(surface, template.format(sensor=self.stack.sensor_noun), rect.move_to(top=bottom + 16))

    def _build_widgets(self) -> None:
        """Create the rows that apply to the sensors in use, keeping the focus on the same label."""
        stack, camera = self.stack, self.stack.camera
        factories: list[Callable[[Rect], Widget]] = [
            lambda rect: self._make_choice(rect, "TV delay", "timing_offset_ms", TIMING_OFFSETS_MS, " ms"),
            lambda rect: self._make_choice(rect, "Volume", "volume_percent", VOLUMES_PERCENT, "%"),
            lambda rect: self._make_toggle(rect, "Full screen", "full_screen"),
            lambda rect: self._make_toggle(rect, "Record matches", "record_matches"),
        ]
        footer_widgets: list[Widget] = [self.make_back_button()]
        if not stack.selected_camera:
            factories.append(
                partial(
                    self._make_image_toggle, "Record colour and depth", "record_images", "Colour and depth pictures"
                )
            )
        if camera and not camera.is_video:
            factories.append(partial(self._make_camera_toggle, camera))
        if camera and camera.is_permitted:
            factories.append(
                partial(self._make_image_toggle, "Record camera pictures", "record_camera_images", "Camera pictures")
            )
            if not stack.is_sensor_locked:  # the set-up screen releases slots, which a match reserves
                footer_widgets.append(
                    Button(SETUP_BUTTON_RECT, "Camera set-up", partial(open_camera_setup, stack, camera))
                )
        row_height = (HELP_PANEL.height + ROW_GAP) // len(factories) - ROW_GAP
        rows = layout_column(FIRST_ROW_RECT.move_to(height=row_height), len(factories), ROW_GAP)
        focus_label = self.focus and self.focus.label
        self.widgets = [*(make_widget(row) for make_widget, row in zip(factories, rows, strict=True)), *footer_widgets]
        self.focus = next((widget for widget in self.widgets if widget.label == focus_label), None)

    def _make_choice(self, rect: Rect, label: str, field: str, values: range, unit: str) -> Choice[int]:
        get_value, set_value = partial(self._get_setting, field), partial(self._set_setting, field)
        # The settings file may hold a value between two steps.
        options = {value: f"{value}{unit}" for value in sorted({*values, get_value()})}
        return Choice(rect, label, options, get_value, set_value, wraps=False)

    def _make_toggle(self, rect: Rect, label: str, field: str) -> Toggle:
        return Toggle(rect, label, partial(self._get_setting, field), partial(self._set_setting, field))

    def _get_setting(self, field: str) -> Any:
        return getattr(self.stack.settings, field)

    def _set_setting(self, field: str, value: object) -> None:
        self.stack.update_settings(**{field: value})

    def _make_camera_toggle(self, camera: CameraControl, rect: Rect) -> Toggle:
        def set_value(is_allowed: bool) -> None:
            if is_allowed:
                open_camera_setup(self.stack, camera)
            else:
                camera.revoke_consent()
                self._build_widgets()

        return Toggle(rect, "Use the camera", lambda: camera.is_permitted, set_value)

    def _make_image_toggle(self, label: str, field: str, images_title: str, rect: Rect) -> Toggle:
        """Return a toggle for an opt-in to recording images, which asks before it is switched on."""

        def set_value(is_enabled: bool) -> None:
            apply_change = partial(self._set_setting, field, is_enabled)
            if is_enabled:
                warning = IMAGE_PRIVACY_TEMPLATE.format(images=images_title)
                self.stack.push_screen(
                    ConfirmDialog(self.stack, "Film the room?", warning, "Record pictures", apply_change)
                )
            else:
                apply_change()

        return Toggle(rect, label, partial(self._get_setting, field), set_value)
