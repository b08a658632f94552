import subprocess
import sys
from threading import Event

import pytest

from game.ui.preloader import Preloader, PreloadTask
from game.ui.screens.home import HomeScreen
from recognizer.errors import InputError

DRAW_HOME_SCRIPT = """
import sys, pygame, game.cli
from game.ui.app import HomeScreen, Preloader, PreloadTask, ScreenStack
from threading import Event

stack = ScreenStack()
stack.push_screen(HomeScreen(stack, Preloader([PreloadTask("Blocked", Event().wait)])))
stack.advance_time(0.1)
stack.draw_frame(pygame.Surface((1280, 720)))
print(",".join(sys.modules))
"""

COUNT_COMPILATIONS_SCRIPT = """
import gc
from numba.core.dispatcher import Dispatcher
from pytest import MonkeyPatch
from game.sports import list_sports
from tests.game.ui.camera_driver import CameraGameDriver
from tests.game.ui.driver import GameDriver, get_ready_preloader

def get_compiled_signatures():
    gc.unfreeze()
    kernels = [item for item in gc.get_objects() if issubclass(type(item), Dispatcher)]
    # The lifter runs in the camera's subprocess, except with the fake webcam.
    kernels = [kernel for kernel in kernels if not kernel.py_func.__module__.startswith("recognizer.camera")]
    return {(kernel, signature) for kernel in kernels for signature in kernel.signatures}

get_ready_preloader()
preloaded_signatures = get_compiled_signatures()
assert preloaded_signatures
camera_game = CameraGameDriver(MonkeyPatch())
camera_game.camera.grant_consent()
for game in (GameDriver(has_sensor=True), camera_game):
    game.stack.update_settings(tutorials_seen=())
    game.join_person(-0.7)
    game.click_widgets("One player")
    for sport in list_sports():
        game.click_widgets(sport.title)
        game.screen.config.players[1].level = "hard"
        game.click_widgets("Start", "Skip")
        game.screen.view.is_overlay_visible = True
        for _ in range(12):
            game.advance_time(0.5)
            game.render_frame()
        game.stack.pop_screen(game.stack.screens[1])
        game.render_frame()
new_signatures = get_compiled_signatures() - preloaded_signatures
print(new_signatures, len(new_signatures))
"""


def run_in_new_interpreter(script):
    """Return the last word that `script` prints. The test process has already imported and compiled everything."""
    return subprocess.check_output([sys.executable, "-c", script], text=True).split()[-1]


def test_home_screen_is_drawn_before_slow_imports():
    imported_modules = set(run_in_new_interpreter(DRAW_HOME_SCRIPT).split(","))
    assert not {"numba", "scipy", "sklearn", "matplotlib", "cv2", "ai_edge_litert"} & imported_modules


def test_no_kernel_compiles_after_preloading():
    assert run_in_new_interpreter(COUNT_COMPILATIONS_SCRIPT) == "0"


def test_screen_opened_during_preloading_shows_progress_until_ready(start_game, get_screen_text):
    game, task_released = start_game(), Event()
    preloader = Preloader([PreloadTask("Blocked task", task_released.wait)])
    game.stack.replace_screen(HomeScreen(game.stack, preloader))
    game.click_widgets("Settings", "Back", "Demo")
    game.advance_time(1)
    assert game.screen_name == "LoadingScreen" and "Blocked task" in get_screen_text(game)
    task_released.set()
    preloader.wait_until_ready()
    game.advance_time(0.1)
    assert game.screen_name == "SportSelectionScreen"


def test_task_error_is_shown_as_toast(start_game, get_screen_text):
    def raise_error():
        raise InputError("boxing.npz: is a damaged model")

    game, preloader = start_game(), Preloader([PreloadTask("Loading", raise_error)])
    with pytest.raises(InputError):
        preloader.wait_until_ready()
    game.stack.replace_screen(HomeScreen(game.stack, preloader))
    game.advance_time(0.1)
    assert "boxing.npz: is a damaged model" in get_screen_text(game)
