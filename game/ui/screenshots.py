"""Periodic screenshots of a match."""

from itertools import count
from pathlib import Path

import pygame
from pygame import Surface

from game.ui.screen_stack import ScreenStack
from game.ui.screens.results import ResultsScreen
from game.ui.toolkit.layout import CANVAS
from recognizer.errors import make_file_error

FIRST_CAPTURE_S = 2.0
MIN_INTERVAL_S = 4.0
INTERVAL_FRACTION = 0.1  # of the elapsed time, so that an hour yields about 50 screenshots instead of 900
RESULTS_DELAY_S = 1.0  # lets the results animation finish


class ScreenshotWriter:
    """Saves numbered PNG files in `output_directory`, skipping numbers that are in use.

    Attributes:
        is_done: Whether the last screenshot, which shows the results, has been saved.

    Raises:
        InputError: If the directory cannot be created or a file cannot be written.
    """

    def __init__(self, output_directory: Path) -> None:
        self.is_done = False
        self._paths = (path for number in count(1) if not (path := output_directory / f"{number:03}.png").exists())
        self._next_capture_s = FIRST_CAPTURE_S
        self._canvas = Surface(CANVAS.size)
        try:
            output_directory.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise make_file_error(output_directory, error) from error

    def capture_if_due(self, stack: ScreenStack) -> None:
        """Save a screenshot of `stack` if one is due. Call this after every time step."""
        if self.is_done or not stack.is_running:
            return
        if isinstance(stack.top_screen, ResultsScreen):
            if stack.top_screen.age_s >= RESULTS_DELAY_S:
                self._save_screenshot(stack)
                self.is_done = True
        elif stack.time_s >= self._next_capture_s:
            self._save_screenshot(stack)
            self._next_capture_s += max(MIN_INTERVAL_S, INTERVAL_FRACTION * stack.time_s)

    def _save_screenshot(self, stack: ScreenStack) -> None:
        stack.draw_frame(self._canvas)
        path = next(self._paths)
        try:
            with path.open("xb") as file:
                pygame.image.save(self._canvas, file, path.name)
        except OSError as error:
            raise make_file_error(path, error) from error
