"""The window and the main loop. SDL scales a fixed-size canvas, so drawing cost is independent of window size."""

import os
from collections.abc import Iterator

import pygame
from pygame import Surface
from pygame._sdl2.video import Renderer, Texture

from game.ui.input.keyboard_layout import clear_layout_cache
from game.ui.screen_stack import Screen, ScreenStack
from game.ui.toolkit import palette
from game.ui.toolkit.drawing import draw_panel
from game.ui.toolkit.layout import CANVAS
from game.ui.toolkit.text import draw_text
from recognizer.errors import InputError

WINDOW_TITLE = "Counterpunch"
FRAME_RATE_HZ = 60
MIN_WINDOW_SIZE = (480, 270)
LINEAR_SCALING = 1
ICON_SIZE = 64
MAX_DESKTOP_FRACTION = 0.9  # of its width and height, for a window that would not fit otherwise


def show_frames(stack: ScreenStack) -> Iterator[Screen]:
    """Run `stack` in a window until it is empty.

    Yields:
        The top screen, after each frame is presented.

    Raises:
        InputError: If no window can be opened.
    """
    window = _create_window()
    renderer = Renderer(window)  # no vsync: pygame holds the GIL while it waits, which starves the sensor thread
    renderer.logical_size = CANVAS.size
    texture = Texture(renderer, CANVAS.size, streaming=True, scale_quality=LINEAR_SCALING)
    texture.blend_mode = pygame.BLENDMODE_NONE
    canvas, clock, is_full_screen = Surface(CANVAS.size), pygame.Clock(), False
    try:
        while stack.is_running:
            if is_full_screen != stack.settings.full_screen:
                is_full_screen = stack.settings.full_screen
                _set_full_screen(window, is_full_screen)
            pygame.mouse.set_visible(bool(stack.top_screen.widgets) or not is_full_screen)
            stack.draw_frame(canvas)
            texture.update(canvas)
            renderer.clear()
            texture.draw()
            renderer.present()
            yield stack.top_screen
            elapsed_s, events = clock.tick(FRAME_RATE_HZ) / 1000, pygame.event.get()
            if any(event.type == pygame.KEYMAPCHANGED for event in events):
                clear_layout_cache()
            stack.advance_time(elapsed_s, events)
    finally:
        stack.close()  # finalizes any recording, also after an exception
        window.hide()


def compute_window_size(desktop_size: tuple[int, int]) -> tuple[int, int]:
    """Return the size of the canvas, scaled down if it exceeds `desktop_size`. Both are in DPI-scaled points."""
    scale = min(desktop_size[0] / CANVAS.width, desktop_size[1] / CANVAS.height)
    return CANVAS.size if scale >= 1 else CANVAS.scale_by(scale * MAX_DESKTOP_FRACTION).size


def _create_window() -> pygame.Window:
    # Declares per-monitor DPI awareness on Windows, and makes window sizes DPI-scaled points instead of pixels.
    os.environ.setdefault("SDL_WINDOWS_DPI_SCALING", "1")
    try:
        pygame.display.init()
        # Without a display, SDL silently falls back to its offscreen driver and the game would run invisibly.
        if pygame.display.get_driver() == "offscreen" != os.environ.get("SDL_VIDEODRIVER"):
            raise pygame.error("there is no display")
        window = pygame.Window(WINDOW_TITLE, compute_window_size(pygame.display.get_desktop_sizes()[0]), resizable=True)
    except pygame.error as error:
        raise InputError(f"Cannot open a window: {error}. `demo` and `replay` also run with --headless.") from error
    window.minimum_size = MIN_WINDOW_SIZE
    window.set_icon(_render_icon())
    pygame.key.stop_text_input()  # an active input method would intercept the players' keys
    return window


def _set_full_screen(window: pygame.Window, is_full_screen: bool) -> None:
    if is_full_screen:
        window.set_fullscreen(desktop=True)
    else:
        window.set_windowed()


def _render_icon() -> Surface:
    icon = Surface((ICON_SIZE, ICON_SIZE), pygame.SRCALPHA)
    draw_panel(icon, icon.get_rect(), palette.RED)
    draw_text(icon, WINDOW_TITLE[0], ICON_SIZE * 0.8, center=icon.get_rect().center)
    return icon
