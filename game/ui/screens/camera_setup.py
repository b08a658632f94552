"""The camera's set-up screen: the model download, the choice of device, framing, light and mirroring."""

from typing import NamedTuple

import pygame
from pygame import Rect, Surface

from game.frames import PLAYER_COUNT
from game.sources.room.body_metrics import detect_raised_hand
from game.sources.room.guidance import AdviceDebouncer
from game.ui.input.camera_control import DOWNLOAD_SIZE_MB, CameraControl
from game.ui.input.gestures import HANGING_DEGREES, RAISED_DEGREES, DwellTimer
from game.ui.screen_stack import Screen, ScreenStack
from game.ui.screens.camera_preview import render_camera_image
from game.ui.sound import SoundEffect
from game.ui.toolkit import palette
from game.ui.toolkit.drawing import draw_gesture_dial, draw_heading, draw_panel, draw_paragraph, draw_progress_bar
from game.ui.toolkit.layout import BODY, FOOTER, layout_column
from game.ui.toolkit.palette import Color
from game.ui.toolkit.text import FONT_NORMAL, FONT_SMALL, draw_text
from game.ui.toolkit.widgets import Button, Choice, Widget
from recognizer.skeleton import Hand

IMAGE_PANEL = BODY.move_to(width=760)
IMAGE_RECT = IMAGE_PANEL.inflate(-12, -12)
MESSAGE_RECT = IMAGE_PANEL.inflate(-120, -220)
PROGRESS_RECT = MESSAGE_RECT.move_to(height=14, top=MESSAGE_RECT.top + 82)
BANNER_RECT = Rect(0, 0, 600, 76).move_to(midbottom=IMAGE_PANEL.move(0, -18).midbottom)
CHECKLIST_PANEL = BODY.move_to(width=BODY.width - IMAGE_PANEL.width - 24, right=BODY.right)
CHECKLIST_RECT = CHECKLIST_PANEL.inflate(-44, -44)
DEVICE_RECT = FOOTER.move_to(width=442)
ACTION_RECT = FOOTER.move_to(width=300, right=IMAGE_PANEL.right)
DONE_RECT = FOOTER.move_to(width=CHECKLIST_PANEL.width, right=FOOTER.right)
DOT_RADIUS = 8
HAND_DWELL_S = 0.6

HAND_PROMPT = "Raise your RIGHT hand above your head"
NOBODY_ADVICE = "Nobody is in view. Face the camera, with your head, shoulders and arms in the picture."
FRAMED_TEXTS = (  # by the number of people, from 1
    "One person in view. For two, stand side by side, two or three big steps from the camera.",
    "Two people in view. Check that your hands stay in the picture when you reach out.",
)
DOWNLOAD_TEXT = (
    f"The game needs Google's pose models to see how you move. It is one download of {DOWNLOAD_SIZE_MB} MB "
    "from your Python package index."
)
KEYBOARD_TEXT = "You can play with the keyboard meanwhile."


class ChecklistItem(NamedTuple):
    """One row of the checklist. `color` is that of its status dot."""

    title: str
    text: str
    color: Color = palette.PANEL_LIGHT


class CameraSetupScreen(Screen):
    """Shows the mirrored image beside a checklist, or why there is no image.

    It asks for the right hand by itself only until that has been answered once, because a left-handed player who
    joins would be taken for a mirrored image.

    Args:
        stack: The screen stack.
        camera: A camera that the player has agreed to.
    """

    title = "Camera set-up"

    def __init__(self, stack: ScreenStack, camera: CameraControl) -> None:
        super().__init__(stack)
        self._camera = camera
        self._is_checking_mirroring = camera.needs_mirroring_check
        self._has_checked_mirroring = False
        self._hand_timer: DwellTimer[tuple[int, Hand]] = DwellTimer(HAND_DWELL_S)
        self._advice_debouncer = AdviceDebouncer()
        self._image: Surface | None = None
        self._image_time_s: float | None = None
        self._device_names: dict[int, str] = {}
        self._device_index = 0
        self._device_choice: list[Widget] = []
        self._done_button = Button(DONE_RECT, "Done", self.go_back)
        self._check_button = Button(ACTION_RECT, "Check left and right", self._start_mirroring_check)
        self._download_button = Button(ACTION_RECT, self._get_download_label, camera.start_download)
        self._update_widgets()

    def on_enter(self) -> None:
        self._camera.sensor.is_previewing = True

    def close(self) -> None:
        self._camera.sensor.is_previewing = False

    def advance_time(self, elapsed_s: float) -> None:
        self._update_widgets()
        self._advice_debouncer.update_advice(self._find_framing_advice(), elapsed_s)
        if self._is_checking_mirroring and self._has_frames:
            self._check_mirroring(elapsed_s)

    def draw_content(self, surface: Surface) -> None:
        draw_panel(surface, IMAGE_PANEL, palette.INK)
        self._update_image()
        if self._image is None:
            self._draw_problem(surface)
        else:
            surface.blit(self._image, self._image.get_rect(center=IMAGE_RECT.center))
            if self._is_checking_mirroring:
                self._draw_hand_prompt(surface)
        draw_panel(surface, CHECKLIST_PANEL, opacity=215)
        items = self._list_checklist_items()
        rows = layout_column(CHECKLIST_RECT.move_to(height=CHECKLIST_RECT.height // len(items)), len(items), gap=0)
        for row, item in zip(rows, items, strict=True):
            title_rect = draw_text(surface, item.title, FONT_NORMAL, topleft=row.move(2 * DOT_RADIUS + 12, 0).topleft)
            pygame.draw.aacircle(surface, item.color, (row.left + DOT_RADIUS, title_rect.centery - 1), DOT_RADIUS)
            text_color = palette.GOLD if item.color == palette.GOLD else palette.MUTED
            draw_paragraph(surface, item.text, row.move_to(top=title_rect.bottom + 8), FONT_SMALL, text_color)

    @property
    def _has_frames(self) -> bool:
        return self._camera.is_selected and self.stack.is_sensor_active

    def _get_download_label(self) -> str:
        return "Try again" if self._camera.download else f"Download {DOWNLOAD_SIZE_MB} MB"

    def _update_widgets(self) -> None:
        self._update_device_choice()
        camera = self._camera
        self._check_button.is_enabled = self._has_frames and not self._is_checking_mirroring
        if camera.is_downloading:
            self.widgets = [self._done_button]
        elif camera.needs_models:
            self.widgets = [self._download_button, self._done_button]
        else:
            self.widgets = [self._done_button, *self._device_choice, self._check_button]

    def _update_device_choice(self) -> None:
        """Recreate the choice when the devices change. It is kept while a restarting camera lists none."""
        sensor = self._camera.sensor
        if not sensor.devices or sensor.device_index is None:
            return
        self._device_index = sensor.device_index
        names = dict(sensor.devices)
        names.setdefault(sensor.device_index, f"Camera {sensor.device_index} (not connected)")
        if names != self._device_names:
            had_focus = self._focus in self._device_choice
            choice = Choice(DEVICE_RECT, "", names, lambda: self._device_index, self._select_device, "Which camera")
            self._device_names, self._device_choice = names, [choice]
            if had_focus:
                self.focus = choice

    def _select_device(self, device_index: int) -> None:
        self._device_index = device_index
        self._camera.select_device(device_index)
        self.stack.release_slots()
        self._start_mirroring_check()

    def _start_mirroring_check(self) -> None:
        self._is_checking_mirroring, self._has_checked_mirroring = True, False

    def _check_mirroring(self, elapsed_s: float) -> None:
        people = self.stack.room.list_people() if self.stack.room else []
        raised_hands = [(body_id, hand) for body_id, _, pose in people if (hand := detect_raised_hand(pose, pose))]
        is_unambiguous = len({hand for _, hand in raised_hands}) == 1
        if self._hand_timer.advance_time(raised_hands[0] if is_unambiguous else None, elapsed_s):
            is_swapped = raised_hands[0][1] == "left"
            self._camera.set_mirroring(self._camera.sensor.is_mirrored != is_swapped)
            if is_swapped:
                self.stack.release_slots()  # everyone is now on the other side of the image
            self._is_checking_mirroring, self._has_checked_mirroring = False, True
            self.stack.play_sound(SoundEffect.SUCCESS)

    def _find_framing_advice(self) -> str | None:
        room = self.stack.room
        if not (room and room.bodies):
            return NOBODY_ADVICE
        nearest_bodies = sorted(room.bodies, key=lambda body: room.find_player(body.id) is None)[:PLAYER_COUNT]
        return next(filter(None, (room.get_body_advice(body.id) for body in nearest_bodies)), None)

    def _list_checklist_items(self) -> list[ChecklistItem]:
        titles = framing, light, sides = "Framing and distance", "Light and speed", "Left and right"
        room, sensor = self.stack.room, self._camera.sensor
        if not (room and self._has_frames):
            return [ChecklistItem(title, "Waiting for a picture.") for title in titles]
        advice = self._advice_debouncer.advice if room.bodies else NOBODY_ADVICE
        framed_text = FRAMED_TEXTS[len(room.bodies) > 1]
        if self._is_checking_mirroring:
            sides_item = ChecklistItem(sides, "Some cameras swap them. Your right hand will tell.", palette.GOLD)
        elif sensor.is_mirrored:
            text = "This camera swaps them, and the game swaps them back. Wrong hand? Check again."
            sides_item = ChecklistItem(sides, text, palette.GOOD)
        elif self._has_checked_mirroring:
            sides_item = ChecklistItem(sides, "That was your right hand. All is well.", palette.GOOD)
        else:
            sides_item = ChecklistItem(sides, "The picture should move like a mirror. If it does not, check them.")
        return [
            ChecklistItem(framing, advice or framed_text, palette.GOLD if advice else palette.GOOD),
            ChecklistItem(light, sensor.warning or "Both are fine.", palette.GOLD if sensor.warning else palette.GOOD),
            sides_item,
        ]

    def _update_image(self) -> None:
        room, preview = self.stack.room, self._camera.sensor.get_preview()
        if room is None or preview is None:
            self._image = self._image_time_s = None
        elif preview.time_s != self._image_time_s:
            players = {body_id: room.find_player(body_id) for body_id in preview.landmarks}
            colors = {
                body_id: palette.GOOD if player is None else palette.PLAYER_COLORS[player]
                for body_id, player in players.items()
            }
            self._image = render_camera_image(preview.image, preview.landmarks, colors, IMAGE_RECT)
            self._image_time_s = preview.time_s

    def _draw_hand_prompt(self, surface: Surface) -> None:
        draw_panel(surface, BANNER_RECT, palette.INK, palette.GOLD, opacity=225)
        dial_rect = BANNER_RECT.move_to(width=BANNER_RECT.height).move(6, 0)
        draw_gesture_dial(surface, dial_rect.center, 32, self._hand_timer.progress, HANGING_DEGREES, RAISED_DEGREES)
        center = (dial_rect.right + BANNER_RECT.right) // 2 - 6, BANNER_RECT.centery + 1
        draw_text(surface, HAND_PROMPT, FONT_NORMAL, palette.GOLD, center=center)

    def _draw_problem(self, surface: Surface) -> None:
        camera, text_rect = self._camera, MESSAGE_RECT.move(0, 76)
        if camera.download and camera.is_downloading:
            title, text = "One moment", f"{camera.problem}. {KEYBOARD_TEXT}"
            draw_progress_bar(surface, PROGRESS_RECT, camera.download.fraction)
            text_rect.top = PROGRESS_RECT.bottom + 24
        elif camera.download:
            title, text = "The download failed", f"{camera.problem} {KEYBOARD_TEXT}"
        elif camera.needs_models:
            title, text = "One download", DOWNLOAD_TEXT
        elif not camera.is_selected and self.stack.is_sensor_active:
            title, text = "Not in use", f"The game uses the {self.stack.sensor_noun}. Unplug it to use the camera."
        else:
            title = "One moment" if camera.is_starting or not camera.problem else "No picture"
            text = camera.problem or ""
        draw_heading(surface, title, 44, palette.GOLD, midtop=MESSAGE_RECT.midtop)
        draw_paragraph(surface, text, text_rect, centered=True)
