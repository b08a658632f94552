"""The dialog that asks whether the game may use the camera."""

import pygame
from pygame import Rect, Surface

from game.ui.input.camera_control import DOWNLOAD_SIZE_MB, CameraControl
from game.ui.screen_stack import Screen, ScreenStack
from game.ui.screens.camera_setup import CameraSetupScreen
from game.ui.toolkit import palette
from game.ui.toolkit.drawing import draw_heading, draw_panel, draw_paragraph
from game.ui.toolkit.layout import CANVAS, layout_row
from game.ui.toolkit.text import FONT_NORMAL, FONT_SMALL, draw_text
from game.ui.toolkit.widgets import Button

DIALOG_RECT = Rect(0, 0, 900, 560).move_to(center=CANVAS.center)
CONTENT_RECT = DIALOG_RECT.inflate(-96, -64)
BULLET_RADIUS, BULLET_INDENT, TERM_GAP = 7, 32, 20
CAMERA_TERMS = {
    "The camera sees how you move": (
        "It is on whenever the game is open, and a badge on every screen says so. You can change your mind in Settings."
    ),
    "Pictures never leave this computer": (
        "They are not saved either, unless you ask for that in Settings. Recordings keep only the players' skeletons."
    ),
}
DOWNLOAD_TERM = {
    f"One download of {DOWNLOAD_SIZE_MB} MB": (
        "Google's pose models come from your Python package index, once. Nothing else uses the network."
    )
}
NO_DOWNLOAD_TERM = {"Nothing to download": "The pose models are already on this computer. Nothing uses the network."}
DECLINED_NOTICE = "The camera stays off. You can switch it on in Settings."


def open_camera_setup(stack: ScreenStack, camera: CameraControl) -> None:
    """Push the set-up screen, or the consent dialog that leads to it. An unsupported camera shows a toast instead."""
    if not camera.sensor.is_supported:
        stack.show_toast(camera.problem or "")
    elif camera.is_permitted:
        stack.push_screen(CameraSetupScreen(stack, camera))
    else:
        stack.push_screen(CameraConsentDialog(stack, camera))


class CameraConsentDialog(Screen):
    """States what `camera` opens, stores and downloads, and stores the answer. Escape stores nothing."""

    is_opaque = False

    def __init__(self, stack: ScreenStack, camera: CameraControl) -> None:
        super().__init__(stack)
        self._camera = camera
        self._terms = CAMERA_TERMS | (DOWNLOAD_TERM if camera.needs_models else NO_DOWNLOAD_TERM)
        decline_rect, accept_rect = layout_row(CONTENT_RECT.move_to(height=72, bottom=CONTENT_RECT.bottom), 2)
        self.widgets = [
            Button(decline_rect, "No thanks", self._decline_camera),
            Button(accept_rect, "Use the camera", self._accept_camera),
        ]

    def draw_content(self, surface: Surface) -> None:
        draw_panel(surface, DIALOG_RECT, edge=palette.GOLD)
        top = draw_heading(surface, "Play with your camera?", 42, midtop=CONTENT_RECT.midtop).bottom + 24
        text_rect = CONTENT_RECT.move_to(width=CONTENT_RECT.width - BULLET_INDENT, right=CONTENT_RECT.right)
        for title, detail in self._terms.items():
            title_rect = draw_text(surface, title, FONT_NORMAL, topleft=(text_rect.left, top))
            bullet_center = CONTENT_RECT.left + BULLET_RADIUS, title_rect.centery - 1
            pygame.draw.aacircle(surface, palette.GOOD, bullet_center, BULLET_RADIUS)
            detail_rect = text_rect.move_to(top=title_rect.bottom + 8)
            top = draw_paragraph(surface, detail, detail_rect, FONT_SMALL, palette.MUTED) + TERM_GAP

    def _decline_camera(self) -> None:
        self._camera.revoke_consent()
        self.stack.pop_screen()
        self.stack.show_toast(DECLINED_NOTICE)

    def _accept_camera(self) -> None:
        self._camera.grant_consent()
        if self.stack.is_sensor_locked:  # the set-up screen releases slots, which a match reserves
            self.stack.pop_screen()
        else:
            self.stack.replace_screen(CameraSetupScreen(self.stack, self._camera))
