"""The real window on a virtual X server, driven by real key presses and clicks."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from queue import Queue
from threading import Thread

import numpy as np
import pygame
import pytest
from PIL import ImageGrab

from game.recording.storage import list_recordings
from game.ui.screen_stack import ScreenStack
from game.ui.screens.home import FIRST_BUTTON_RECT
from game.ui.toolkit import palette
from game.ui.window import compute_window_size, show_frames
from recognizer.errors import InputError
from recognizer.formats import read_clip

requires_x_server = pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="requires Xvfb and xdotool"
)

TIMEOUT_S = 180  # a first run compiles every kernel
PIXEL_TIMEOUT_S = 30

# Runs the whole game with short matches, and prints the class name of each new top screen.
GAME_SCRIPT = """
import itertools
import game.cli, game.ui.app, game.ui.screens.match_config, game.ui.window
from tests.game.ui.driver import get_short_sport

def show_and_log_frames(stack):
    for name, screens in itertools.groupby(game.ui.window.show_frames(stack), lambda screen: type(screen).__name__):
        print(name, flush=True)
        yield from screens

game.ui.screens.match_config.get_sport = get_short_sport
game.ui.app.show_frames = show_and_log_frames
game.cli.main()
"""


@contextmanager
def start_process(*command, **options):
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


class WindowDriver:
    """Sends X11 input to a process that runs `GAME_SCRIPT`, and observes its output and pixels."""

    def __init__(self, process, environment):
        self._environment = environment
        self._output_lines = Queue()
        Thread(target=self._read_output, args=(process,), daemon=True).start()

    def run_xdotool(self, *arguments):
        subprocess.run(["xdotool", *map(str, arguments)], env=self._environment, check=True, timeout=TIMEOUT_S)

    def wait_for_screen(self, name):
        while (line := self._output_lines.get(timeout=TIMEOUT_S)) != f"{name}\n":
            assert line, f"the game exited before showing {name}"

    def wait_for_focus_color(self, x, y):
        deadline_s = time.monotonic() + PIXEL_TIMEOUT_S
        while not np.allclose(color := self._get_pixel(x, y), palette.GOLD, atol=12):
            assert time.monotonic() < deadline_s, f"pixel ({x}, {y}) is {color}, expected {palette.GOLD}"
            time.sleep(0.1)

    def _get_pixel(self, x, y):
        return ImageGrab.grab(xdisplay=self._environment["DISPLAY"]).getpixel((x, y))

    def _read_output(self, process):
        for line in process.stdout:
            self._output_lines.put(line)
        self._output_lines.put(None)


def test_show_frames_raises_without_display(monkeypatch):
    monkeypatch.setattr(pygame.display, "get_driver", lambda: "offscreen")
    with pytest.raises(InputError, match="no display"):
        next(show_frames(ScreenStack()))


@requires_x_server
def test_window_runs_from_home_screen_through_match_to_results():
    with start_process("Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp") as server:
        environment = os.environ | {"DISPLAY": f":{server.stdout.readline().strip()}", "SDL_VIDEODRIVER": "x11"}
        with start_process(sys.executable, "-c", GAME_SCRIPT, env=environment) as game:
            driver, button = WindowDriver(game, environment), FIRST_BUTTON_RECT
            driver.wait_for_screen("HomeScreen")
            driver.wait_for_focus_color(button.left + 20, button.top + 10)

            # A 640×480 window shows the canvas at half size, letterboxed by 60 pixels.
            driver.run_xdotool("search", "--onlyvisible", "--pid", game.pid, ".", "windowsize", 640, 480, "windowfocus")
            driver.wait_for_focus_color(button.left // 2 + 10, button.top // 2 + 65)
            driver.run_xdotool("mousemove", button.centerx // 2, (button.centery + 126) // 2 + 60, "click", 1)
            for name in ("SportSelectionScreen", "LobbyScreen", "TutorialScreen"):
                driver.wait_for_screen(name)
                driver.run_xdotool("key", "Return")
            driver.wait_for_screen("GameplayScreen")
            driver.run_xdotool("sleep", 0.6, "key", "--delay", 400, "Left", "Right")
            driver.wait_for_screen("ResultsScreen")
            game.terminate()  # SDL converts SIGTERM to a QUIT event
            assert game.wait(TIMEOUT_S) == 0

    (recording_path,) = list_recordings()
    punches = [(label.player, label.action) for label in read_clip(recording_path).labels]
    assert punches == [(1, "punch_left"), (1, "punch_right")]


@pytest.mark.parametrize(
    ("desktop_size", "expected_size"),
    [((1920, 1080), (1280, 720)), ((1280, 720), (1280, 720)), ((960, 540), (864, 486))],
)
def test_window_size_fits_desktop(desktop_size, expected_size):
    assert compute_window_size(desktop_size) == pytest.approx(expected_size, abs=1)
